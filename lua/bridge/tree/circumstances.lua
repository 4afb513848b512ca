-- What the tree search must know about a build besides its numbers.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local inspect = require("bridge.probe.inspect")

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
	return core.values(used or {}, type(names) == "table" and names or { names })[1] ~= nil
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

---@param passive table A node, or a mastery's effect
---@param names table<string, true>
---@return boolean
local function misleads(passive, names)
	for _, mod in ipairs(passive.modList or {}) do
		for _, tag in ipairs(mod) do
			if (tag.neg or tag.upper) and any_used(tag.varList or tag.var, names) then
				return true
			end
		end
	end
	return inspect.has_drawback(passive)
end

---What a guarded search must not take: what pays only because an option counts as off, or has an uncalculated drawback.
---@param spec Spec
---@param options table[]
---@return { nodes: integer[], effects: integer[] }
local function opposed_to(spec, options)
	local names = {}
	for _, option in ipairs(options) do
		for _, field in ipairs({ "implyCond", "implyCondList", unpack(core.sorted_keys(USES)) }) do
			for _, name in ipairs(type(option[field]) == "table" and option[field] or { option[field] }) do
				names[name] = true
			end
		end
	end
	return {
		nodes = core.filter(core.sorted_keys(spec.nodes), function(id)
			return spec.nodes[id].type ~= "Mastery" and misleads(spec.nodes[id], names)
		end),
		effects = core.filter(core.sorted_keys(spec.tree.masteryEffects or {}), function(id)
			return misleads(spec.tree.masteryEffects[id], names)
		end),
	}
end

---@param build Build
---@return { unused_conditions: string[], opposed: table }
function M.describe(build)
	local env, input = build.calcsTab.mainEnv, compat.config_set(build).input
	local unused = core.filter(compat.module("Modules/ConfigOptions"), function(option)
		local value = option.var and input[option.var]
		local is_on = value == true or type(value) == "number" and value > 0
		return is_on and value ~= build.configTab.defaultState[option.var] and is_unused(option, env)
	end)
	return { unused_conditions = core.pluck(unused, "var"), opposed = opposed_to(build.spec, unused) }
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
