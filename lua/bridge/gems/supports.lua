-- The supports that could join a link.

local moves = require("bridge.probe.moves")
local core = require("bridge.core")
local gem_mods = require("bridge.playstyle.gem_mods")
local skills = require("bridge.build.skills")
local sockets = require("bridge.build.item.sockets")

local M = {}

local USUAL_QUALITY = 20
---The area levels from which the uncut gems drop that give each tier of Path of Exile 2's supports.
local SUPPORT_TIER_LEVELS = { 1, 16, 33, 45, 55 }

---A support that adds one of these decides how the skill is used, so swapping it makes another build.
local DELIVERY_TYPES = { "Trapped", "RemoteMined", "SummonsTotem", "UsedByTotem", "Triggered" }

---How a support says that the skill can no longer be used at will. PoB counts its bonus on every use regardless.
-- stylua: ignore
local RESTRICTIONS = {
	"cannot be used un", "can only be used after", "can only be used while", "become unusable", "glory requirement",
	"before use", "gain%a* a [%a ]*cooldown", "giv%a+ [%a ]-a [%a ]*cooldown", "only takes effect if",
	"consume a [%a ]*flask charges",
}

local FOR_SPENT_MANA = { "on_mana_spent", "on_mana_use_threshold" }

---Nobody plays with such a skill alone.
-- stylua: ignore
local AUXILIARY_TYPES = {
	"Vaal", "Aura", "Herald", "Travel", "Warcry", "Hex", "Mark", "AppliesCurse", "Golem", "Offering", "Triggered",
	"HasUsageCondition", "Retaliation", "Meta",
}

---Whether PoB's own list of gems offers it.
---@param effect table
---@return boolean
function M.is_offered(effect)
	return not (effect.hidden or effect.hideFromGemList or effect.hideFromSideBar or effect.unsupported)
end

---Whether it is a skill that comes as a gem in today's game.
---@param effect table
---@return boolean
function M.is_a_skill_gem(effect)
	return M.is_offered(effect) and not (effect.support or effect.fromItem or effect.fromTree or effect.legacy)
end

---@param effect table
---@return boolean
function M.can_carry_a_build(effect)
	return skills.has_type(effect, { "Attack", "Damage", "DamageOverTime", "CreatesMinion" })
		and not skills.has_type(effect, AUXILIARY_TYPES)
end

---Whether the character holds what the skill needs. PoB counts a buff for a shield without one.
---@param build Build
---@param gem_data table
---@return boolean
function M.suits_hands(build, gem_data)
	local effect, player = gem_data.grantedEffect, build.calcsTab.mainEnv.player
	local needs_shield = skills.has_type(effect, { "RequiresShield" })
		or (gem_data.weaponRequirements or ""):find("Shield")
	local main, off = player.itemList["Weapon 1"], player.itemList["Weapon 2"]
	if needs_shield then
		return off ~= nil and off.type == "Shield"
	end
	return not effect.weaponTypes or effect.weaponTypes[main and main.type or "None"] ~= nil
end

---@param effect table
---@return integer
function M.usual_quality(effect)
	return next(effect.qualityStats or {}) and USUAL_QUALITY or 0
end

---From which a character can use it. Path of Exile 2's skill gems come at the level of their tier.
---@param gem_data table
---@return integer
function M.first_level(gem_data)
	local effect = gem_data.grantedEffect
	local lowest = effect.levels[math.max(1, gem_data.Tier or 1)] or effect.levels[1] or {}
	return math.max(1, effect.support and gem_data.Tier and 1 or lowest.levelRequirement or 1)
end

---Our estimate goes by its kind. An ordinary gem is a vendor's or an uncut gem's, once the campaign gets that far.
---@param gem_data table
---@param level integer
---@param level_limit integer The character's
---@return Ware
function M.ware(gem_data, level, level_limit)
	local effect, tags, tier = gem_data.grantedEffect, gem_data.tags, gem_data.Tier or 0
	local is_early = effect.support and (SUPPORT_TIER_LEVELS[tier] or 0) > level_limit
		or not effect.support
			and (effect.levels[tier] or {}).levelRequirement ~= nil
			and effect.levels[tier].levelRequirement > level_limit
	local is_transfigured = effect.baseTypeName ~= nil and effect.id:find("Alt[XYZ]$") ~= nil
	local estimate = (effect.isLineage or tags.awakened or tags.exceptional) and "endgame"
		or (is_early or is_transfigured) and "starter"
		or "campaign"
	return { kind = "gem", name = gem_data.name, level = level, estimate = estimate }
end

---@param effect table
---@return boolean
function M.changes_delivery(effect)
	local added = core.map(DELIVERY_TYPES, function(name)
		return SkillType[name] and isValueInArray(effect.addSkillTypes or {}, SkillType[name])
	end)
	return effect.isTrigger == true or added[1] ~= nil
end

---@param gem_data table
---@return boolean
function M.grants_skill(gem_data)
	return #core.map(gem_data.grantedEffectList or {}, function(effect)
		return not effect.support
	end) > 0
end

---Whether two supports are versions of one, which do not stack.
---@param a table
---@param b table
---@return boolean
local function are_rivals(a, b)
	local shared = core.map(a.gemFamily or {}, function(family)
		return isValueInArray(b.gemFamily or {}, family)
	end)
	local root, other_root = a.plusVersionOf or a.id, b.plusVersionOf or b.id
	return root == other_root or shared[1] ~= nil
end

---The highest level that the character could use, or the highest of all if no level's attributes are met.
---@param build Build
---@param gem_data table
---@param level_limit integer
---@return integer?
function M.usable_level(build, gem_data, level_limit)
	local env, highest = build.calcsTab.mainEnv, nil
	local output = env.player.output
	local is_exempt = env.modDB:Flag(nil, "IgnoreAttributeRequirements", "OmniscienceRequirements")
	for level = gem_data.naturalMaxLevel, 1, -1 do
		local row = gem_data.grantedEffect.levels[level]
		if row and (row.levelRequirement or 1) <= level_limit then
			local gem = { gemId = gem_data.id, nameSpec = gem_data.name, level = level, quality = 0 }
			build.skillsTab:ProcessSocketGroup({ gemList = { gem } })
			local unmet = core.map({ "Str", "Dex", "Int" }, function(key)
				return (gem["req" .. key] or 0) > math.max(output[key], output["Req" .. key] or 0)
			end)
			if is_exempt or not unmet[1] then
				return level
			end
			highest = highest or level
		end
	end
	return highest
end

---PoB counts what a support gives for spending mana, such as Inspiration's charges, on a skill that spends none.
---@param support table
---@param skill Skill
---@return boolean
local function is_starved(support, skill)
	local cost = (skill.activeEffect.grantedEffect.levels[1] or {}).cost or {}
	return next(cost) == nil and core.matches_any(table.concat(skills.effect_lines(support), " "), FOR_SPENT_MANA)
end

---The lineage supports that the build already has as many of as it may.
---@param build Build
---@return table<table, boolean>
local function used_up(build)
	local counts, spent = {}, {}
	local allowed = build.calcsTab.mainEnv.modDB:Sum("BASE", nil, "MaxLineageCount")
	for _, group in ipairs(build.skillsTab.socketGroupList) do
		for _, gem in ipairs(group.enabled and skills.gems_of_kind(group, true) or {}) do
			local effect = skills.effect(gem) --[[@as table]]
			counts[effect] = (counts[effect] or 0) + 1
			spent[effect] = effect.isLineage and counts[effect] >= allowed
		end
	end
	return spent
end

---@param build Build
---@param skill_group Group
---@param holder Group
---@param args { max_level: integer?, legacy: boolean?, no_quality: boolean? }
---@return table[]
function M.options(build, skill_group, holder, args)
	local spent, level_limit, targets = used_up(build), moves.level_limit(build, args.max_level), {}
	local imbued = sockets.imbued(build)
	for _, skill in ipairs(skill_group.displaySkillList or {}) do
		core.append(targets, { skill, unpack(skill.minion and skill.minion.activeSkillList or {}) })
	end
	---@type table[]
	local options = core.map(core.sorted_keys(data.gems), function(id)
		local gem_data = data.gems[id]
		local effect = gem_data.grantedEffect
		if not (effect.support and M.is_offered(effect)) or spent[effect] or (effect.legacy and not args.legacy) then
			return nil
		end
		local supported = core.map(targets, function(target)
			return calcLib.canGrantedEffectSupportActiveSkill(effect, target) and not is_starved(effect, target)
		end)
		local rivals = core.map(holder.gemList, function(gem, index)
			local present = gem.enabled and skills.effect(gem)
			return present and present.support and are_rivals(effect, present) and index
		end)
		local rival = holder.gemList[rivals[1]]
		local is_new = not rivals[2] and not (rival and (imbued[rival] or skills.gem_name(rival) == gem_data.name))
		local level = supported[1]
			and is_new
			and not M.changes_delivery(effect)
			and M.usable_level(build, gem_data, level_limit)
		return level
			and {
				gem = id,
				name = gem_data.name,
				level = level,
				quality = args.no_quality and 0 or M.usual_quality(effect),
				ware = M.ware(gem_data, level, level_limit),
				rival = rivals[1],
				grants_skill = M.grants_skill(gem_data),
				restricts_use = core.matches_any((effect.description or ""):lower(), RESTRICTIONS),
				awaits = gem_mods.awaited(build, effect),
			}
	end)
	for _, option in ipairs(options) do
		option.versions = core.map(options, function(other)
			return other ~= option
				and are_rivals(data.gems[option.gem].grantedEffect, data.gems[other.gem].grantedEffect)
				and other.gem
		end)
	end
	return options
end

return M
