-- One link: the supports in it, the room that it has, and the supports that could join it.

local candidate = require("bridge.analyse.candidate")
local core = require("bridge.core")
local figures = require("bridge.playstyle.figures")
local gem_mods = require("bridge.playstyle.gem_mods")
local gems = require("bridge.edit.gems")
local items = require("bridge.items")
local skills = require("bridge.skills")
local sockets = require("bridge.gear.sockets")

local M = {}

local MOST_LINKS = 6
local USUAL_QUALITY = 20

---A support that adds one of these decides how the skill is used, so swapping it makes another build.
local DELIVERY_TYPES = { "Trapped", "RemoteMined", "SummonsTotem", "UsedByTotem", "Triggered" }

---@param effect table
---@return boolean
local function changes_delivery(effect)
	local added = core.map(DELIVERY_TYPES, function(name)
		return SkillType[name] and isValueInArray(effect.addSkillTypes or {}, SkillType[name])
	end)
	return effect.isTrigger == true or added[1] ~= nil
end

---@param gem_data table
---@return boolean
local function grants_skill(gem_data)
	return #core.map(gem_data.grantedEffectList or {}, function(effect)
		return not effect.support
	end) > 0
end

---Whether two supports are versions of one, which do not stack.
---@param a table
---@param b table
---@return boolean
function M.are_rivals(a, b)
	local shared = core.map(a.gemFamily or {}, function(family)
		return isValueInArray(b.gemFamily or {}, family)
	end)
	local root, other_root = a.plusVersionOf or a.id, b.plusVersionOf or b.id
	return root == other_root or shared[1] ~= nil
end

---The group whose skill deals the build's DPS.
---@param build Build
---@return Group?
local function damage_group(build)
	local env, groups = build.calcsTab.mainEnv, build.skillsTab.socketGroupList
	local best = groups[build.mainSocketGroup]
	if figures.dps(env).metric == "FullDPS" and not figures.main_skill_deals_damage(env) then
		for _, group in ipairs(groups) do
			local counts = group.enabled and group.includeInFullDPS
			best = counts and (not best.includeInFullDPS or #group.gemList > #best.gemList) and group or best
		end
	end
	return best
end

---The supports of a skill that an item grants are those of another group in that item.
---@param build Build
---@param group Group
---@return Group?
local function holder_of_supports(build, group)
	return not group.source and group
		or core.filter(build.skillsTab.socketGroupList, function(other)
			return other.enabled and not other.source and group.slot and other.slot == group.slot
		end)[1]
end

---@param build Build
---@param group Group
---@return integer
local function free_sockets(build, group)
	local slot = build.itemsTab.slots[group.slot or ""]
	local item = slot and items.in_slot(build, slot)
	local actives, supports = #skills.gems_of_kind(group, false), #skills.gems_of_kind(group, true)
	if sockets.of(item) == 0 then
		return math.max(0, MOST_LINKS - math.max(actives, 1) - supports)
	end
	local count, links = sockets.of(item)
	return math.max(0, math.min(count - sockets.gems_in(build, group.slot), links - actives - supports))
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
---@param link table What `M.link` has found so far
---@param skill_group Group
---@param holder Group
---@param args { max_level: integer?, legacy: boolean? }
---@return table[]
local function options(build, link, skill_group, holder, args)
	local spent, level_limit = used_up(build), candidate.level_limit(build, args.max_level)
	local skill = skill_group.displaySkillList[skill_group.mainActiveSkill or 1]
	local targets = { skill, unpack(skill and skill.minion and skill.minion.activeSkillList or {}) }
	return core.map(core.sorted_keys(data.gems), function(id)
		local gem_data = data.gems[id]
		local effect = gem_data.grantedEffect
		local is_hidden = effect.hidden or effect.hideFromGemList or effect.hideFromSideBar or effect.unsupported
		if not effect.support or is_hidden or spent[effect] or (effect.legacy and not args.legacy) then
			return nil
		end
		local supported = core.map(targets, function(target)
			return calcLib.canGrantedEffectSupportActiveSkill(effect, target)
		end)
		local rivals = core.filter(link.present, function(present)
			return M.are_rivals(effect, skills.effect(holder.gemList[present.index]) or {})
		end)
		local is_new = not rivals[2] and not (rivals[1] and rivals[1].name == gem_data.name)
		local level = supported[1]
			and is_new
			and not changes_delivery(effect)
			and M.usable_level(build, gem_data, level_limit)
		return level
			and {
				gem = id,
				name = gem_data.name,
				level = level,
				quality = effect.qualityStats and next(effect.qualityStats) and USUAL_QUALITY or 0,
				rival = rivals[1] and rivals[1].index,
				grants_skill = grants_skill(gem_data),
				awaits = gem_mods.awaited(build, effect),
			}
	end)
end

---@param build Build
---@param args { group: string?, max_level: integer?, legacy: boolean?, present_only: boolean? }
---@return table? link None for a build without gems
function M.link(build, args)
	local groups = build.skillsTab.socketGroupList
	local group = args.group and gems.find_group(build, args.group) or damage_group(build)
	if not group then
		return nil
	end
	local holder = holder_of_supports(build, group)
	local link = {
		name = skills.group_name(group),
		skill_group = isValueInArray(groups, group),
		skill = group.mainActiveSkill or 1,
		in_full_dps = group.includeInFullDPS == true,
		group = holder and isValueInArray(groups, holder),
		free = holder and free_sockets(build, holder) or 0,
	}
	link.room = link.free > 0
	link.present = core.map(holder and holder.gemList or {}, function(gem, index)
		local effect = skills.effect(gem)
		return effect
			and effect.support
			and gem.enabled
			and {
				index = index,
				name = skills.gem_name(gem),
				level = gem.level,
				fixed = changes_delivery(effect) or effect.hidden == true,
				grants_skill = grants_skill(gem.gemData or {}),
				awaits = gem_mods.awaited(build, effect),
			}
	end)
	link.options = holder and not args.present_only and options(build, link, group, holder, args) or {}
	return link
end

return M
