-- What a gem's modifiers say of it: whether it is there for damage, and which settings it waits for.

local compat = require("bridge.pob.compat")
local config = require("bridge.build.config")
local core = require("bridge.core")
local skills = require("bridge.build.skills")

local M = {}

local USUAL_LEVEL = 20
---More than any count that an option accepts.
local BEYOND_ANY_CAP = 1e6

-- stylua: ignore
local DAMAGE_MODS = {
	"Damage$", "Max$", "GainAs", "Penetration$", "^CritChance$", "^CritMultiplier$", "DotMultiplier$", "Magnitude$",
	"^Speed$", "^DPS$", "^RepeatCount$", "^ProjectileCount$", "DamageChance$", "^ImpaleChance$", "ThrowingSpeed$",
	"LayingSpeed$", "ThrowCount$", "^SupportedGemProperty$", "^FistOfWar", "^RuthlessBlow", "^Seal", "^Mirage",
	"TotemLimit$", "BallistaLimit$", "StackLimit$", "AftershockChance$", "ActivateTwice$",
}

---How the game's data names a gain in damage. PoB makes no modifier of many such stats.
-- stylua: ignore
local DAMAGE_STATS = {
	"damage_%+%%_final", "ignite_effect", "poison_effect", "bleeding_effect", "cascade", "ancestral", "aftershock",
}
local NOT_DAMAGE = { "taken", "stun", "hit_damage_freeze", "armour" }

---What the name of a modifier begins with that satisfies each kind of tag.
local TAG_PREFIXES = {
	Condition = "Condition:",
	ActorCondition = "Condition:",
	Multiplier = "Multiplier:",
	MultiplierThreshold = "Multiplier:",
}

---By skill id. Kept from build to build, as they depend on PoB's data alone.
---@type table<string, { mods: table[], raises_damage: boolean }>
local known = {}

---@param effect table
---@param instance table
---@return boolean
local function has_damage_stat(effect, instance)
	local stats = calcLib.buildSkillInstanceStats(instance, effect, effect.statSets and effect.statSets[1])
	return core.filter(core.sorted_keys(stats), function(name)
		return stats[name] > 0 and core.matches_any(name, DAMAGE_STATS) and not core.matches_any(name, NOT_DAMAGE)
	end)[1] ~= nil
end

---@param env Env
---@param effect table
---@return table mods, table instance At a usual level
local function modifiers_of(env, effect)
	local list = compat.new("ModList")
	local instance = { grantedEffect = effect, level = math.min(USUAL_LEVEL, #effect.levels), quality = 0 }
	env.build.calcsTab.calcs.mergeSkillInstanceMods(env, list, instance)
	return list, instance
end

---@param env Env
---@param effect table A skill
---@return integer? stages Nil for a skill without any
function M.most_stages(env, effect)
	local name = ("Multiplier:%sMaxStages"):format((effect.name:gsub("%s+", "")))
	return core.pluck(core.where((modifiers_of(env, effect)), "name", name), "value")[1]
end

---@param env Env
---@param effect table A support
---@return { mods: table[], raises_damage: boolean } With those of its modifiers that raise damage
local function inspect(env, effect)
	if not known[effect.id] then
		local list, instance = modifiers_of(env, effect)
		local mods = core.map(list, function(outer)
			local mod = outer.name == "MinionModifier" and outer.value.mod or outer
			local is_gain = type(mod.value) ~= "number" or mod.value > 0
			return is_gain and core.matches_any(mod.name, DAMAGE_MODS) and mod
		end)
		known[effect.id] = { mods = mods, raises_damage = mods[1] ~= nil or has_damage_stat(effect, instance) }
	end
	return known[effect.id]
end

---@param env Env
---@param effect table A support
---@return boolean
function M.raises_damage(env, effect)
	return inspect(env, effect).raises_damage
end

---@class Setting
---@field key string
---@field value number|boolean

---@class Sources
---@field by_mod table<string, table> The option that gives each modifier; the enemy's have "enemy " before them
---@field by_gem table<string, Setting[]> The counts that belong to a gem, each at its cap

---@type Sources?
local sources

---Learns what each option gives by applying it. Those that need a build fail, and are of no interest here.
---@return Sources
local function find_sources()
	local found = { by_mod = {}, by_gem = {} }
	for _, option in ipairs(config.options()) do
		local own, enemy, is_count = compat.new("ModList"), compat.new("ModList"), option.type == "count"
		local applies = (is_count or option.type == "check") and option.apply
		local mod = applies
			and pcall(option.apply, is_count and BEYOND_ANY_CAP or true, own, enemy)
			and (own[1] or enemy[1])
		if mod then
			local name = (own[1] and "" or "enemy ") .. mod.name
			found.by_mod[name] = found.by_mod[name] or option
			local has_cap = is_count and type(mod.value) == "number" and mod.value > 0 and mod.value < BEYOND_ANY_CAP
			for _, gem in
				ipairs(has_cap and (type(option.ifSkill) == "table" and option.ifSkill or { option.ifSkill }) or {})
			do
				found.by_gem[gem] = { { key = option.var, value = mod.value }, unpack(found.by_gem[gem] or {}) }
			end
		end
	end
	return found
end

---The unset options that may be all that keeps a gem from adding damage, each at the value where it gives its all.
---@param build Build
---@param effect table
---@return Setting[]
function M.awaited(build, effect)
	sources = sources or find_sources()
	local settings, input, seen = { unpack(sources.by_gem[effect.name] or {}) }, compat.config_set(build).input, {}
	for _, mod in ipairs(effect.support and inspect(build.calcsTab.mainEnv, effect).mods or {}) do
		for _, tag in ipairs(mod) do
			local prefix, variable = TAG_PREFIXES[tag.type], tag.var or tag.varList and tag.varList[1]
			local name = prefix and variable and (tag.actor == "enemy" and "enemy " or "") .. prefix .. variable
			local option = not tag.neg and not tag.upper and sources.by_mod[name]
			local value = option and (option.type == "check" or tag.limit or tag.threshold)
			settings[#settings + 1] = option and value and { key = option.var, value = value } or nil
		end
	end
	return core.filter(settings, function(setting)
		local is_open = not seen[setting.key] and (input[setting.key] or 0) == 0
		seen[setting.key] = true
		return is_open
	end)
end

---Every enabled gem that waits for a setting.
---@param build Build
---@return { group: integer, index: integer, gem: string, support: boolean, settings: Setting[] }[]
function M.waiting(build)
	local found = {}
	for position, group in ipairs(build.skillsTab.socketGroupList) do
		for index, gem in ipairs(group.enabled and group.gemList or {}) do
			local effect = gem.enabled and skills.effect(gem)
			local settings = effect and M.awaited(build, effect) or {}
			found[#found + 1] = settings[1]
				and {
					group = position,
					index = index,
					gem = skills.gem_name(gem),
					support = effect and effect.support == true,
					settings = settings,
				}
		end
	end
	return found
end

return M
