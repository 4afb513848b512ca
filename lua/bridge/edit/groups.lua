-- Edits of socket groups and their gems.

local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local gems = require("bridge.edit.gems")
local granted_groups = require("bridge.pob.compat.granted_groups")
local lookup = require("bridge.edit.lookup")
local native = require("native")
local sets = require("bridge.pob.sets")
local skills = require("bridge.build.skills")
local weapon_sets = require("bridge.pob.compat.weapon_sets")

local M = {}

local MOST_GEMS = native.most.gems_in_group

---Checked at each edit, as a later one of the batch may have PoB calculate.
---@param build Build
---@param new_groups integer
---@param new_gems integer
local function require_room(build, new_groups, new_gems)
	local groups, count = build.skillsTab.socketGroupList, new_gems
	for _, group in ipairs(groups) do
		count = count + #group.gemList
	end
	if #groups + new_groups > native.most.groups or count > native.most.gems then
		core.fail("A skill set takes at most %d socket groups and %d gems.", native.most.groups, native.most.gems)
	end
end

---PoB rewrites a granted group at every calculation. Later PoB2 rewrites only its first gem.
---@param build Build
---@param group Group
---@param position integer? Of the gem that is to change
local function refuse_if_granted(build, group, position)
	if not group.source then
		return
	end
	local gem, has_supports = group.gemList[1], granted_groups.holds_supports(build, group)
	local way_out = has_supports and " Its supports can be changed."
		or gem and gem.gemData and " To support it, create a group of the same skill and the supports."
		or group.slot and (" To support it, create a group of supports in the slot %s."):format(group.slot)
	if not (has_supports and position and position > 1) then
		core.fail(
			"An item or a passive grants %s, which set_group_enabled can only switch off.%s",
			gems.group_label(build, group),
			way_out or ""
		)
	end
end

---@param build Build
---@param group Group
---@param set integer 0 for both
---@return string
local function tie_to_weapons(build, group, set)
	if not compat_items.has_runes() then
		core.fail("Only Path of Exile 2 ties a skill to a weapon set. Give `slot` to move its gems to a weapon.")
	elseif set > 2 then
		core.fail("`weapon_set` is 1, 2, or 0 for both; not %d.", set)
	elseif weapon_sets.is_fixed(build, group) then
		core.fail("The weapon set of %s follows from what it is or what grants it.", gems.group_label(build, group))
	end
	weapon_sets.tie(build, group, set > 0 and set or nil)
	return set > 0 and ("on weapon set %d"):format(set) or "on both weapon sets"
end

---@param build Build
---@param group Group
---@param wanted string
---@return string
local function move_to_slot(build, group, wanted)
	local is_tied = weapon_sets.are_per_skill(build)
	local names = is_tied and weapon_sets.SLOTS or core.pluck(build.skillsTab.controls.groupSlot.list, "slotName")
	local position = not lookup.is_none(wanted)
		and lookup.position("slot that holds gems", lookup.number(wanted) and "" or wanted, names)
	if is_tied then
		return tie_to_weapons(build, group, position or 0)
	end
	refuse_if_granted(build, group)
	group.slot = names[position]
	return "in " .. (group.slot or "no slot")
end

---@param group Group
---@return Gem? gem The gem of the group's chosen skill, as far as PoB last calculated
local function chosen_gem(group)
	local skill = group.displaySkillList and group.displaySkillList[group.mainActiveSkill or 1]
	return skill and skill.activeEffect.srcInstance
end

---Keeps the group's choice of skill on the same skill when one before it goes.
---@param group Group
---@param gem Gem
local function forget_skills_of(group, gem)
	local chosen = group.displaySkillList and group.displaySkillList[group.mainActiveSkill or 1]
	group.displaySkillList = core.filter(group.displaySkillList or {}, function(skill)
		return skill.activeEffect.srcInstance ~= gem
	end)
	group.mainActiveSkill = chosen and isValueInArray(group.displaySkillList, chosen) or 1
end

---@param build Build
---@param edit { gems: table[], slot: string?, label: string?, set_main: boolean?, full_dps: boolean? }
---@param note Note
---@return string
function M.create_socket_group(build, edit, note)
	if not edit.gems[1] or #edit.gems > MOST_GEMS then
		core.fail("A socket group takes 1 to %d gems.", MOST_GEMS)
	end
	require_room(build, 1, #edit.gems)
	local groups = build.skillsTab.socketGroupList
	local group = {
		label = edit.label and edit.label:find("%S") and lookup.title(edit.label) or "",
		enabled = true,
		includeInFullDPS = edit.full_dps == true,
		mainActiveSkill = 1,
		mainActiveSkillCalcs = 1,
		gemList = core.map(edit.gems, function(gem)
			return gems.new(build, gem.name, gem, note)
		end),
	}
	weapon_sets.tie(build, group, nil)
	if edit.slot then
		move_to_slot(build, group, edit.slot)
	end
	local has_own_skill = core.filter(groups, function(other)
		return not other.source and skills.gems_of_kind(other, false)[1]
	end)[1]
	table.insert(groups, group)
	build.skillsTab:ProcessSocketGroup(group)
	if edit.set_main then
		sets.get(build, "skill_set").main_is_unchosen = nil
	end
	local is_main = edit.set_main
		or edit.set_main == nil and not has_own_skill and skills.gems_of_kind(group, false)[1] ~= nil
	if is_main then
		build.mainSocketGroup = #groups
	end
	return ("Created group %d%s%s: %s."):format(
		#groups,
		group.slot and " in " .. group.slot or "",
		is_main and ", with the main skill" or "",
		table.concat(core.map(group.gemList, gems.label), ", ")
	)
end

---@param build Build
---@param edit { group: string }
---@param note Note
---@return string
function M.delete_socket_group(build, edit, note)
	local groups, group = build.skillsTab.socketGroupList, gems.find_group(build, edit.group)
	refuse_if_granted(build, group)
	local label, position = gems.group_label(build, group), isValueInArray(groups, group)
	table.remove(groups, position)
	if position == build.mainSocketGroup then
		gems.guess_main_group(build, nil, note)
	elseif position < build.mainSocketGroup then
		build.mainSocketGroup = build.mainSocketGroup - 1
	end
	return ("Deleted %s.%s"):format(label, groups[position] and " The groups after it moved up by one." or "")
end

---@param build Build
---@param edit { group: string?, gem: string, level: integer?, quality: integer? }
---@param note Note
---@return string
function M.add_gem(build, edit, note)
	local group = gems.find_group(build, edit.group)
	refuse_if_granted(build, group, #group.gemList + 1)
	if #group.gemList >= MOST_GEMS then
		core.fail("A socket group takes 1 to %d gems.", MOST_GEMS)
	end
	require_room(build, 0, 1)
	local gem = gems.new(build, edit.gem, edit, note)
	table.insert(group.gemList, gem)
	build.skillsTab:ProcessSocketGroup(group)
	return ("Added %s to %s."):format(gems.label(gem), gems.group_label(build, group))
end

---@param build Build
---@param edit { group: string?, gem: string }
---@return string
function M.remove_gem(build, edit)
	local group, position = gems.find_socketed(build, edit)
	refuse_if_granted(build, group, position)
	local label, gem = gems.group_label(build, group), table.remove(group.gemList, position)
	forget_skills_of(group, gem)
	return ("Removed %s from %s."):format(gems.label(gem), label)
end

---@param build Build
---@param edit { group: string?, gem: string, with: string, level: integer?, quality: integer? }
---@param note Note
---@return string
function M.replace_gem(build, edit, note)
	local group, position = gems.find_socketed(build, edit)
	refuse_if_granted(build, group, position)
	local label, old, new =
		gems.group_label(build, group), group.gemList[position], gems.new(build, edit.with, edit, note)
	if skills.effect(new).support and chosen_gem(group) ~= old then
		forget_skills_of(group, old)
	end
	group.gemList[position] = new
	build.skillsTab:ProcessSocketGroup(group)
	return ("Replaced %s with %s in %s."):format(gems.label(old), gems.label(new), label)
end

---@param build Build
---@param edit { group: string?, gem: string, level: integer?, quality: integer?, enabled: boolean?, count: integer? }
---@param note Note
---@return string
function M.set_gem(build, edit, note)
	local group, position = gems.find_socketed(build, edit)
	local gem, label = group.gemList[position], gems.group_label(build, group)
	if not (edit.level or edit.quality or edit.count) and edit.enabled == nil then
		core.fail("Give `level`, `quality`, `enabled` or `count`.")
	elseif edit.level then
		refuse_if_granted(build, group, position)
	end
	if edit.enabled == false then
		forget_skills_of(group, gem)
	end
	gems.adjust(build, gem, edit, note)
	build.skillsTab:ProcessSocketGroup(group)
	local count = edit.count and (", counted %d times"):format(edit.count) or ""
	return ("In %s: %s%s%s."):format(label, gems.label(gem), gem.enabled and "" or ", switched off", count)
end

---@param build Build
---@param edit { group: string, enabled: boolean?, full_dps: boolean?, slot: string?, weapon_set: integer? }
---@param note Note
---@return string
function M.set_group_enabled(build, edit, note)
	local group, said = gems.find_group(build, edit.group), {}
	if edit.enabled ~= nil then
		group.enabled = edit.enabled
		table.insert(said, edit.enabled and "switched on" or "switched off")
	end
	if edit.full_dps ~= nil then
		group.includeInFullDPS = edit.full_dps
		table.insert(said, edit.full_dps and "counted in Full DPS" or "left out of Full DPS")
	end
	said[#said + 1] = edit.slot and move_to_slot(build, group, edit.slot)
	said[#said + 1] = edit.weapon_set and tie_to_weapons(build, group, edit.weapon_set)
	if not said[1] then
		core.fail("Give `enabled`, `full_dps`, `slot` or `weapon_set`.")
	elseif edit.enabled == false and group == build.skillsTab.socketGroupList[build.mainSocketGroup] then
		note("PoB calculates the main skill even while its group is off; set_main_skill chooses another.")
	end
	return ("Socket %s is %s."):format(gems.group_label(build, group), table.concat(said, " and "))
end

return M
