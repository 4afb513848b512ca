-- After each change PoB calculates the build four times over: for the sidebar, for the Calcs tab, and for two
-- what-if calculators. This does the first, and the others when they are asked for.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local session = require("bridge.pob.session")

local M = { name = "one pass a calculation", needs = { "scripts" } }

local function nothing() end

function M.install()
	local tab, calcs = compat.class("CalcsTab"), compat.calcs()
	local build_output, build_tab_output = calcs.buildOutput, tab.BuildOutput
	local misc_calculator, node_calculator = calcs.getMiscCalculator, calcs.getNodeCalculator
	local build_skill, perform = calcs.buildActiveSkill, calcs.perform
	if not (build_output and misc_calculator and build_skill and perform) then
		return false
	end

	local function sidebar_only(build, mode)
		if mode == "MAIN" then
			return build_output(build, mode)
		end
		-- PoB2 saves the lists of buffs in this output, for sites that show builds.
		local output = core.lazily(function()
			return session.calcs_env(build).player.output
		end)
		return { player = { output = output } }
	end

	---The sidebar calculates every other skill too, only to warn of those that cost too much.
	local function perform_main_skill_only(...)
		-- Triggers calculate other skills from within, and need them.
		calcs.buildActiveSkill, calcs.perform = build_skill, perform
		perform(...)
		calcs.buildActiveSkill, calcs.perform = nothing, perform_main_skill_only
	end

	tab.BuildOutput = function(self, ...)
		calcs.buildOutput, calcs.getMiscCalculator, calcs.getNodeCalculator = sidebar_only, nothing, nothing
		calcs.perform = session.numbers_only and perform_main_skill_only or perform
		-- An error here retires the state, so nothing needs putting back.
		build_tab_output(self, ...)
		calcs.buildOutput, calcs.getMiscCalculator, calcs.getNodeCalculator =
			build_output, misc_calculator, node_calculator
		calcs.buildActiveSkill, calcs.perform = build_skill, perform
	end

	local get_calculator = tab.GetMiscCalculator
	tab.GetMiscCalculator = function(self)
		if not self.miscCalculator[1] then
			self.miscCalculator = { misc_calculator(self.build) }
		end
		return get_calculator(self)
	end
	return true
end

return M
