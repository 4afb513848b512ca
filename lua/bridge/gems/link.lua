-- One link: the gems in it, the room that it has, and the supports that could join it.

local conditions = require("bridge.playstyle.conditions")
local core = require("bridge.core")
local gem_mods = require("bridge.playstyle.gem_mods")
local gems = require("bridge.edit.gems")
local granted_groups = require("bridge.pob.compat.granted_groups")
local items = require("bridge.build.items")
local moves = require("bridge.probe.moves")
local skills = require("bridge.build.skills")
local sockets = require("bridge.build.item.sockets")
local supports = require("bridge.gems.supports")

local M = {}

local MOST_LINKS = 6
local CORRUPTED_QUALITY = 23

---The supports of a skill that an item grants may be those of another group in that item.
---@param build Build
---@param group Group
---@return Group?
local function holder_of_supports(build, group)
	return (not group.source or granted_groups.holds_supports(build, group)) and group
		or core.filter(build.skillsTab.socketGroupList, function(other)
			return other.enabled and not other.source and group.slot and other.slot == group.slot
		end)[1]
end

---@param build Build
---@param group Group
---@return integer
local function free_sockets(build, group)
	local slot = build.itemsTab.slots[group.slot or ""]
	local count, links = sockets.of(slot and items.in_slot(build, slot))
	local actives, supporting = #skills.gems_of_kind(group, false), #skills.gems_of_kind(group, true)
	if count == 0 then
		return math.max(0, MOST_LINKS - math.max(actives, 1) - supporting)
	end
	return math.max(0, math.min(count - sockets.gems_in(build, group.slot), links - actives - supporting))
end

---Each enabled gem, with the level and quality that it could have.
---@param build Build
---@param group Group
---@param level_limit integer
---@return table[]
local function socketed(build, group, level_limit)
	local imbued = sockets.imbued(build)
	return core.map(group.gemList, function(gem, index)
		local known = gem.enabled and gem.gemData
		local effect, quality = known and known.grantedEffect, gem.quality or 0
		local is_support, is_fixed = known and effect.support == true, imbued[gem] or group.source and index == 1
		local usable = known and not is_fixed and supports.usable_level(build, known, level_limit) or 1
		local top = known and known.naturalMaxLevel
		local next_row = top and top > 1 and usable == top and gem.level <= top and effect.levels[top + 1]
		return known
			and {
				index = index,
				name = skills.gem_name(gem),
				level = gem.level,
				quality = quality,
				best_level = math.max(gem.level, usable),
				best_quality = math.max(quality, is_fixed and 0 or supports.usual_quality(effect)),
				corrupted_level = next_row and (next_row.levelRequirement or 1) <= level_limit and top + 1 or nil,
				corrupted_quality = not is_fixed
						and supports.usual_quality(effect) > 0
						and quality < CORRUPTED_QUALITY
						and CORRUPTED_QUALITY
					or nil,
				ware = supports.ware(known, gem.level, level_limit),
				support = is_support,
				fixed = imbued[gem] and "is imbued, with no socket of its own"
					or is_support and (supports.changes_delivery(effect) or effect.hidden) and "decides how the skill is used"
					or nil,
				grants_skill = is_support and supports.grants_skill(known),
				is_not_for_damage = is_support
					and not gem_mods.raises_damage(build.calcsTab.mainEnv, effect)
					and not skills.gem_problem(group, gem),
				awaits = is_support and gem_mods.awaited(build, effect) or {},
			}
	end)
end

---@param build Build
---@param args { group: string?, max_level: integer?, legacy: boolean?, present_only: boolean?, no_quality: boolean? }
---@return table? link None for a build without gems
function M.describe(build, args)
	local groups = build.skillsTab.socketGroupList
	local group = args.group and gems.find_group(build, args.group) or groups[build.mainSocketGroup]
	local holder = group and holder_of_supports(build, group)
	return group
		and {
			name = skills.group_name(group),
			skill_group = isValueInArray(groups, group),
			group = holder and isValueInArray(groups, holder),
			free = holder and free_sockets(build, holder) or 0,
			gems = holder and socketed(build, holder, moves.level_limit(build, args.max_level)) or {},
			options = holder and not args.present_only and supports.options(build, group, holder, args) or {},
			conditions = core.filter(args.present_only and {} or conditions.enabled(build), function(condition)
				return not conditions.has_second_source(build, condition)
			end),
		}
end

return M
