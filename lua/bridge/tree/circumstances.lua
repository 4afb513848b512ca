-- What the tree search must know about a build besides its numbers.

local compat = require("bridge.compat")
local core = require("bridge.core")

local M = {}

---An option's field, and the list in which PoB records the modifiers that depend on what it names.
local USES = {
	ifCond = "conditionsUsed",
	ifEnemyCond = "enemyConditionsUsed",
	ifMinionCond = "minionConditionsUsed",
	ifMult = "multipliersUsed",
	ifEnemyMult = "enemyMultipliersUsed",
}

---@param names string|string[]|nil
---@param used table<string, any>?
---@return boolean
local function any_used(names, used)
	for _, name in ipairs(type(names) == "table" and names or { names }) do
		if used and used[name] then
			return true
		end
	end
	return false
end

---@param option table
---@param env Env
---@return boolean
local function is_unused(option, env)
	local conditional = false
	for field, list in pairs(USES) do
		if any_used(option[field], env[list]) then
			return false
		end
		conditional = conditional or option[field] ~= nil
	end
	return conditional
		and not any_used(option.implyCond, env.conditionsUsed)
		and not any_used(option.implyCondList, env.conditionsUsed)
		and not any_used(option.implyMinionCond, env.minionConditionsUsed)
		and not any_used(option.implyEnemyCond, env.enemyConditionsUsed)
end

---@param build Build
---@return { unused_conditions: string[], shield_pays_mana: boolean }
function M.describe(build)
	local env, input = build.calcsTab.mainEnv, compat.config_set(build).input
	return {
		unused_conditions = core.map(compat.module("Modules/ConfigOptions"), function(option)
			local value = option.var and input[option.var]
			local is_on = value == true or type(value) == "number" and value > 0
			return is_on and value ~= build.configTab.defaultState[option.var] and is_unused(option, env) and option.var
		end),
		shield_pays_mana = env.modDB:Flag(nil, "EnergyShieldProtectsMana") == true,
	}
end

---From this level, a character has the points that bandits and ascendancy passives grant.
local EXTRA_POINTS_LEVEL = 75

---@param build Build
---@param args { levels: integer[] }
---@return integer[] points The passive points that the character has at each level
function M.points_at(build, args)
	return core.map(args.levels, function(level)
		local extra = level < EXTRA_POINTS_LEVEL and build.calcsTab.mainOutput.ExtraPoints or 0
		return compat.points(build, level).available - extra
	end)
end

return M
