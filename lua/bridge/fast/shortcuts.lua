-- Some fast paths hold only while the build stands still, so they are switched on for each what-if. If they change
-- any number of the build itself, PoB is not as they expect, and that build goes without them.

local Trial = require("bridge.pob.trial")
local calculator = require("bridge.probe.calculator")
local compat = require("bridge.pob.compat")
local session = require("bridge.pob.session")
local stats = require("bridge.pob.stats")

local M = { name = "what-if shortcuts checked", needs = { "scripts" } }

---Each makes its changes through the trial.
---@type fun(trial: Trial)[]
M.list = {}

---For a caller that must see all that PoB does.
M.paused = false

---@generic T
---@param build Build
---@param calculate fun(override: table): T
---@param override table
---@return T
local function with_shortcuts(build, calculate, override)
	local trial = Trial.new(build)
	for _, switch_on in ipairs(M.list) do
		switch_on(trial)
	end
	local ok, result = pcall(calculate, override)
	trial:revert()
	return ok and result or error(result, 0)
end

---@param build Build
---@return boolean
function M.hold_for(build)
	return session.derived("shortcuts hold", function()
		local calcs = compat.calcs()
		local function numbers(override)
			wipeTable(GlobalCache.cachedData.CALCULATOR)
			local env = calcs.initEnv(build, "CALCULATOR", override)
			calcs.perform(env)
			return stats.all(env.player.output)
		end
		local without = numbers({})
		local ok, with = pcall(with_shortcuts, build, numbers, {})
		for name, value in pairs(without) do
			ok = ok and with[name] == value
		end
		return ok
	end)
end

function M.install()
	local prepare = calculator.prepare
	calculator.prepare = function(build, metrics)
		local calculate = prepare(build, metrics)
		if M.paused or not M.hold_for(build) then
			return calculate
		end
		return function(override)
			return with_shortcuts(build, calculate, override)
		end
	end
end

return M
