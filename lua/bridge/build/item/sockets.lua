-- The sockets that gems need and that items have. PoB counts a gem whether or not it has one.

local core = require("bridge.core")
local items = require("bridge.build.items")
local skills = require("bridge.build.skills")

local M = {}

local LONGEST_LINK = 6
---Of a helmet, gloves or boots.
local USUAL_LINK = 4
local MOST_SUPPORTS = 5

---@param item Item?
---@return integer sockets, integer links
function M.of(item)
	local count, links, groups = 0, 0, {}
	for _, socket in ipairs(item and item.sockets or {}) do
		if socket.color and socket.color ~= "A" then
			count, groups[socket.group] = count + 1, (groups[socket.group] or 0) + 1
			links = math.max(links, groups[socket.group])
		end
	end
	return count, links
end

---@param group Group
---@return integer
local function gems_of(group)
	return #core.map(group.enabled and not group.source and group.gemList or {}, function(gem)
		return gem.gemData and gem.enabled
	end)
end

---An imbued skill gem holds a support of its own, which sites export as one more gem, at level 1 without quality.
---@param build Build
---@param group Group
---@return Gem?
local function may_be_imbued(build, group)
	local plain = core.filter(skills.gems_of_kind(group, true), function(gem)
		return build.skillsTab.controls.imbuedSupport and gem.level == 1 and (gem.quality or 0) == 0
	end)
	return plain[#plain]
end

---@param build Build
---@param group Group
---@return integer
local function sockets_needed(build, group)
	return math.max(0, gems_of(group) - (may_be_imbued(build, group) and 1 or 0))
end

---@param build Build
---@param slot_name string? Without one, the groups that are in no slot
---@return integer gems, integer links, Group[] groups
function M.gems_in(build, slot_name)
	local count, links, groups = 0, 0, {}
	for _, group in ipairs(build.skillsTab.socketGroupList) do
		local gems = group.slot == slot_name and gems_of(group) or 0
		count, links, groups[#groups + 1] = count + gems, math.max(links, gems), gems > 0 and group or nil
	end
	return count, links, groups
end

---Gems that the build assigns to no slot have to be somewhere, so the longest such group is taken to be in the body
---armour.
---@param build Build
---@param slot Slot
---@return Group[] groups, integer gems, integer links
function M.groups_in(build, slot)
	local gems, linked, groups = M.gems_in(build, slot.slotName)
	if gems > 0 or slot.slotName ~= "Body Armour" then
		return groups, gems, linked
	end
	local _, most, unplaced = M.gems_in(build, nil)
	local longest = core.filter(unplaced, function(group)
		return gems_of(group) == most
	end)
	return { longest[1] }, most, most
end

---The sockets and links that the gems in a slot use of this item's.
---@param build Build
---@param slot Slot
---@param item Item?
---@return { sockets: integer, links: integer }
function M.needs(build, slot, item)
	local _, gems, linked = M.groups_in(build, slot)
	local count, links = M.of(item)
	return { sockets = math.min(gems, count), links = math.min(linked, links) }
end

---@class Swap
---@field slot Slot
---@field old Item?
---@field new Item?

---Both hands count together, as gems can move.
---@param build Build
---@param swaps Swap[]
---@return boolean
function M.are_lost(build, swaps)
	local needed, offered, links_needed, links_offered = 0, 0, 0, 0
	for _, swap in ipairs(swaps) do
		local needs, sockets, links = M.needs(build, swap.slot, swap.old), M.of(swap.new)
		needed, offered = needed + needs.sockets, offered + sockets
		links_needed, links_offered = math.max(links_needed, needs.links), math.max(links_offered, links)
	end
	return offered < needed or links_offered < links_needed
end

---@class Shortfall
---@field place string A slot, or a group that is in none
---@field gems integer How many lack a socket, or a link to their skill
---@field loss string What the character goes without, such as "Arc" or "2 gems of Arc"
---@field cause string

---@param place string
---@param groups Group[]
---@param count integer
---@param room integer
---@param cause string
---@return Shortfall?
local function shortfall(place, groups, count, room, cause)
	if count <= room then
		return nil
	end
	local names = core.map(groups, function(group)
		return table.concat(core.map(skills.gems_of_kind(group, false), skills.gem_name), ", "):match(".+")
	end)
	local lost = names[1] and table.concat(names, ", ") or "its supports"
	local part = room > 0 and core.counted(count - room, "gem") .. " of " or ""
	return { place = place, gems = count - room, loss = part .. lost, cause = cause }
end

---@param build Build
---@param slot Slot
---@return Shortfall?
local function in_slot(build, slot)
	local name, item = slot.slotName, items.in_slot(build, slot)
	local gems, linked, groups = 0, 0, select(3, M.gems_in(build, name))
	for _, group in ipairs(groups) do
		gems, linked = gems + sockets_needed(build, group), math.max(linked, sockets_needed(build, group))
	end
	local sockets, links = M.of(item)
	if not item then
		return shortfall(name, groups, gems, 0, name .. " is empty")
	elseif gems - sockets >= linked - links then
		local cause = ("%s in %s has %s for %d"):format(item.name, name, core.counted(sockets, "socket"), gems)
		return shortfall(name, groups, gems, sockets, cause .. (gems == 1 and " gem" or " gems"))
	end
	local longest = core.filter(groups, function(group)
		return sockets_needed(build, group) == linked
	end)
	return shortfall(
		name,
		longest,
		linked,
		links,
		("%s in %s links %d of %d gems"):format(item.name, name, links, linked)
	)
end

---The longest link that a group without a slot could have.
---@param build Build
---@return integer
local function longest_link(build)
	local longest = items.in_slot(build, build.itemsTab.slots["Body Armour"]) and USUAL_LINK or LONGEST_LINK
	for _, slot in ipairs(items.existing_slots(build)) do
		longest = math.max(longest, (select(2, M.of(items.in_slot(build, slot)))))
	end
	return longest
end

---The supports that are imbued, as there is no socket for them. They cannot be levelled.
---@param build Build
---@return table<Gem, true>
function M.imbued(build)
	local found = {}
	for _, group in ipairs(build.skillsTab.socketGroupList) do
		local gem, slot = may_be_imbued(build, group), build.itemsTab.slots[group.slot or ""]
		if gem then
			local sockets, links = M.of(slot and items.in_slot(build, slot))
			local is_beyond = slot and (M.gems_in(build, group.slot) > sockets or gems_of(group) > links)
			found[gem] = (is_beyond or not slot and gems_of(group) > longest_link(build)) or nil
		end
	end
	return found
end

---@param build Build
---@return string[]
function M.imbued_names(build)
	local imbued, names = M.imbued(build), {}
	for _, group in ipairs(build.skillsTab.socketGroupList) do
		names[#names + 1] = group.enabled and group.imbuedSupport and core.plain(group.imbuedSupport) or nil
		for _, gem in ipairs(group.gemList) do
			names[#names + 1] = imbued[gem] and skills.gem_name(gem)
		end
	end
	return names
end

---Where a build has more gems than room for them.
---@param build Build
---@return Shortfall[]
function M.shortfalls(build)
	-- In PoE2 a skill has its sockets by itself.
	local items_hold_gems = not build.skillsTab.UpdateGlobalGemCountAssignments
	local found = core.map(items_hold_gems and build.itemsTab.orderedSlots or {}, function(slot)
		return not slot.nodeId and not slot.parentSlot and in_slot(build, slot) or nil
	end)
	local link = items_hold_gems and longest_link(build)
	for _, group in ipairs(build.skillsTab.socketGroupList) do
		local name = skills.group_name(group)
		if link and not group.slot then
			local cause = ("no item links more than %d gems"):format(link)
			found[#found + 1] = shortfall(name, { group }, sockets_needed(build, group), link, cause)
		elseif not link and group.enabled then
			local cause = ("a skill has room for %d supports"):format(MOST_SUPPORTS)
			found[#found + 1] = shortfall(name, { group }, #skills.gems_of_kind(group, true), MOST_SUPPORTS, cause)
		end
	end
	return found
end

return M
