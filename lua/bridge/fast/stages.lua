-- Leaves out of a what-if the stages that its metrics do not need.

local calculator = require("bridge.evaluate.calculator")
local compat = require("bridge.compat")
local session = require("bridge.session")
local stats = require("bridge.stats")

local M = { name = "unneeded stages skipped" }

local FULL_DPS = { FullDPS = true, FullDotDPS = true }

local function nothing() end

---Which of PoB's numbers come out the same without its estimates of survival, the last step of defence.
---@param build Build
---@return table<string, boolean>
local function independent_of_survival(build)
	local calcs, independent = compat.calcs(), {}
	local function numbers(skip_survival)
		local env = calcs.initEnv(build, "CALCULATOR")
		calcs.perform(env, skip_survival)
		return stats.all(env.player.output)
	end
	local with, without = numbers(false), numbers(true)
	for name, value in pairs(with) do
		-- A number that is 0 now tells nothing.
		independent[name] = value ~= 0 and without[name] == value
	end
	return independent
end

---@param build Build
---@param metrics string[]
---@return boolean full_dps, boolean main_skill, boolean survival
local function needs(build, metrics)
	local full_dps, main_skill, survival = false, false, false
	for _, name in ipairs(metrics) do
		full_dps, main_skill = full_dps or FULL_DPS[name] == true, main_skill or not FULL_DPS[name]
		survival = survival or not name:find("DPS$")
	end
	for _, name in ipairs(main_skill and not survival and metrics or {}) do
		local independent = session.derived("independent of survival", function()
			return independent_of_survival(build)
		end)
		survival = survival or not (FULL_DPS[name] or independent[name])
	end
	return full_dps, main_skill, survival
end

---The steps of PoB's own what-if calculator.
---@param build Build
---@param metrics string[]
---@return fun(override: table): Output
local function prepare(build, metrics)
	local calcs = compat.calcs()
	local full_dps, main_skill, survival = needs(build, metrics)
	return function(override)
		-- Only Full DPS reads the copies of the base modifiers that PoB makes.
		local copy_base = _G.specCopy
		_G.specCopy = full_dps and copy_base or nothing
		local ok, env, player_db, enemy_db, minion_db = pcall(calcs.initEnv, build, "CALCULATOR", override)
		_G.specCopy = copy_base
		if not ok then
			error(env, 0)
		end
		env.override = env.override or override
		if main_skill then
			calcs.perform(env, not survival)
		end
		local output = env.player.output or {}
		if full_dps then
			local base = { cachedPlayerDB = player_db, cachedEnemyDB = enemy_db, cachedMinionDB = minion_db }
			local full = calcs.calcFullDPS(build, "CALCULATOR", override, base)
			output.FullDPS, output.FullDotDPS = full.combinedDPS, full.TotalDotDPS
		end
		return output
	end
end

function M.install()
	local calcs = compat.calcs()
	local function takes(fn, parameters)
		return fn and table.concat(compat.parameters(fn), ","):find(parameters, 1, true) == 1
	end
	if
		not (
			_G.specCopy
			and takes(calcs.initEnv, "mode,override")
			and takes(calcs.calcFullDPS, "mode,override,specEnv")
		)
	then
		return false
	elseif not takes(calcs.perform, "skipEHP") then
		return false
	end
	calculator.prepare = prepare
	return true
end

return M
