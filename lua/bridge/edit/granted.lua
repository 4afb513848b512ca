-- PoB drops the group of a granted skill, with its settings, once nothing grants it, and the main skill is then
-- whatever takes its position. This sets such groups aside, and puts them back when they are granted again.

local core = require("bridge.core")
local memory = require("bridge.pob.memory")
local skills = require("bridge.build.skills")

local M = {}

local KIND = "GrantedGroup"

---Tells a group from the others, across a reload too.
---@param group Group
---@return string
local function signature(group)
	local gem = group.gemList[1] or {}
	if group.source and not group.source:find(":") then
		-- Such as "Explode", whose gems come and go.
		return group.source
	end
	return ("%s %s %s %s"):format(group.source, group.slot, gem.skillId, gem.level)
end

---The group as PoB saves it. Its gems get another tag, lest a reader of the file count them.
---@param tab table
---@param group Group
---@return table element
local function saved(tab, group)
	local section, alone = {}, { skillSetOrderList = { 1 }, skillSets = { { socketGroupList = { group } } } }
	tab.Save(setmetatable(alone, { __index = tab }), section)
	local element = section[1][1]
	for _, gem in ipairs(element) do
		gem.elem = "Granted"
	end
	return element
end

---@param tab table
---@param entry Entry
---@return Group group Now the last of the active set
local function load_last(tab, entry)
	local element = copyTable(entry)
	element.elem = "Skill"
	for _, gem in ipairs(element) do
		gem.elem = "Gem"
	end
	tab:LoadSkill(element, tab.activeSkillSetId)
	return tab.socketGroupList[#tab.socketGroupList]
end

---@param build Build
---@param source string
---@return boolean
function M.is_set_aside(build, source)
	return memory.find(build, KIND, { skill_set = build.skillsTab.activeSkillSetId, source = source })[1] ~= nil
end

---@class Offer A group that goes into a calculation
---@field signature string
---@field skill string?
---@field element table? Its XML, if it is granted
---@field entry Entry? If it had been set aside
---@field group Group? What it is afterwards, unless PoB dropped it

---Leaving out the groups of items that are not worn keeps a long history from filling the skill set.
---@param build Build
---@param entry Entry
---@return boolean
local function could_be_granted(build, entry)
	local source, slot = entry.attrib.source, build.itemsTab.slots[entry.attrib.slot or ""]
	local item = source and tonumber(source:match("^Item:(%d+):"))
	return source ~= nil and (not item or not slot or slot.selItemId == item)
end

---The groups of the active set, joined at the end by those that were set aside.
---@param build Build
---@return Offer[]
local function offer(build)
	local tab = build.skillsTab
	local offers = core.map(tab.socketGroupList, function(group)
		local skill = group.gemList[1] and skills.gem_name(group.gemList[1])
		return { signature = signature(group), skill = skill, element = group.source and saved(tab, group) }
	end)
	for _, entry in ipairs(memory.find(build, KIND, { skill_set = tab.activeSkillSetId })) do
		if could_be_granted(build, entry) then
			table.insert(offers, { signature = signature(load_last(tab, entry)), entry = entry })
		end
	end
	return offers
end

---Moves each group that is granted again to where it was, and undoes the change of the main group that it caused.
---@param build Build
---@param returned Offer[] In the order in which they were set aside
---@param main Group?
---@return Group? main
local function put_back(build, returned, main)
	local groups = build.skillsTab.socketGroupList
	for index = #returned, 1, -1 do
		local group, facts = returned[index].group, returned[index].entry.attrib
		table.remove(groups, isValueInArray(groups, group))
		table.insert(groups, math.max(1, math.min(tonumber(facts.position) or math.huge, #groups + 1)), group)
		main = facts.heir == (main and signature(main) or "") and group or main
		memory.take(build, KIND, facts)
	end
	return main
end

---Runs a calculation, and a second one if groups had to be moved.
---@param build Build
---@param calculate fun()
function M.keep(build, calculate)
	local set, main_position, offers = build.skillsTab.activeSkillSetId, build.mainSocketGroup, offer(build)
	calculate()
	-- PoB keeps the order of the groups, and adds new ones at the end.
	local groups, kept = build.skillsTab.socketGroupList, 0
	for _, one in ipairs(offers) do
		local group = groups[kept + 1]
		if group and (signature(group) == one.signature or not (one.element or one.entry)) then
			one.group, kept = group, kept + 1
		end
	end

	local was_main = offers[main_position] and not offers[main_position].entry and offers[main_position] or nil
	local returned = core.filter(offers, function(one)
		return one.entry and one.group
	end)
	local main = put_back(build, returned, was_main and was_main.group)
	main = main or was_main and skills.likeliest_main(groups, was_main.skill)
	for position = #offers, 1, -1 do
		local one = offers[position]
		if one.element and not one.group then
			local heir = one == was_main and (main and signature(main) or "") or nil
			memory.add(build, KIND, { skill_set = set, position = position, heir = heir }, one.element)
		end
	end
	local position = isValueInArray(groups, main) or build.mainSocketGroup
	if returned[1] or position ~= build.mainSocketGroup then
		build.mainSocketGroup = position
		calculate()
	end
end

return M
