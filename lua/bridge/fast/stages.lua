-- Leaves out of a what-if the stages that its metrics do not need.

local calculator = require("bridge.probe.calculator")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local session = require("bridge.pob.session")
local stats = require("bridge.pob.stats")
local subjects = require("bridge.playstyle.subject")

local M = { name = "unneeded stages skipped", needs = { "scripts" } }

local FULL_DPS = { FullDPS = true, FullDotDPS = true }

local function nothing() end

---Numbers that PoB works out apart from its estimates of survival, the last step of defence.
-- stylua: ignore
local APART_FROM_SURVIVAL = {
	"DPS$", "Cost$", "Count$", "Unreserved$", "^Req", "^Str$", "^Dex$", "^Int$", "^Omni$", "^Minion%.", "^Usable$",
	"^Spreads$", "^OpenResistances$", "^Active%a+Limit$", "^ChainMax$", "^ForkCountMax$", "^StrikeTargets$", "Radius$",
	"^Duration$", "^Speed$", "^HitChance$", "^CritChance$", "^AverageDamage$", "LeechGain", "RegenRecovery$",
	"^EnergyShield$", "^EnergyShieldRecharge$", "^TotalDot$",
}

---PoB skips the estimates when asked to, but not in a calculation within the calculation, such as a mirage's.
---@param env Env
---@param survival boolean?
local function perform(env, survival)
	local calcs = compat.calcs()
	local estimate = calcs.buildDefenceEstimations
	calcs.buildDefenceEstimations = survival and estimate or nothing
	local ok, problem = pcall(calcs.perform, env, not survival)
	calcs.buildDefenceEstimations = estimate
	if not ok then
		error(problem, 0)
	end
end

---The numbers of this build that do come out otherwise without that step, such as the DPS of a skill that is
---triggered by damage taken.
---@param build Build
---@return table<string, true>
local function changed_by_survival(build)
	local calcs, changed = compat.calcs(), {}
	local function numbers(survival)
		local env = calcs.initEnv(build, "CALCULATOR")
		perform(env, survival)
		return stats.all(env.player.output)
	end
	local with, without = numbers(true), numbers(false)
	for name, value in pairs(with) do
		changed[name] = without[name] ~= value or nil
	end
	return changed
end

---@param build Build
---@param metrics string[]
---@return { full_dps: boolean?, main_skill: boolean?, survival: boolean? }
local function stages_for(build, metrics)
	local needs = {}
	for _, name in ipairs(metrics) do
		needs[FULL_DPS[name] and "full_dps" or "main_skill"] = true
		needs.survival = needs.survival or not core.matches_any(name, APART_FROM_SURVIVAL)
	end
	for _, name in ipairs(needs.main_skill and not needs.survival and metrics or {}) do
		needs.survival = needs.survival
			or session.derived("changed by survival", function()
				return changed_by_survival(build)
			end)[name]
	end
	return needs
end

---Only Full DPS reads the copies of the base modifiers that PoB makes.
---@param build Build
---@param override table?
---@param full_dps boolean?
---@return Env env, table player_db, table enemy_db, table? minion_db
local function begin(build, override, full_dps)
	local copy_base = _G.specCopy
	_G.specCopy = full_dps and copy_base or nothing
	local ok, env, player_db, enemy_db, minion_db = pcall(compat.calcs().initEnv, build, "CALCULATOR", override)
	_G.specCopy = copy_base
	if not ok then
		error(env, 0)
	end
	return env, player_db, enemy_db, minion_db
end

---The steps of PoB's own what-if calculator.
---@param build Build
---@param metrics string[]
---@return fun(override: table): Output
local function prepare(build, metrics)
	local calcs = compat.calcs()
	local needs = session.derived("stages for " .. table.concat(metrics, " "), function()
		return stages_for(build, metrics)
	end)
	local full_dps, main_skill, survival = needs.full_dps, needs.main_skill, needs.survival
	return function(override)
		local env, player_db, enemy_db, minion_db = begin(build, override, full_dps)
		env.override = env.override or override
		if main_skill then
			perform(env, survival)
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
	calculator.prepare, subjects.begin = prepare, begin
	return true
end

return M
