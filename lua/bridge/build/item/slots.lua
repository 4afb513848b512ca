-- Finds slots, and tells what fits them.

local core = require("bridge.core")
local items = require("bridge.build.items")

local M = {}

local PLURALS = { ring = "Ring", flask = "Flask", charm = "Charm", jewel = "Jewel" }

---What players call slots, folded. A weapon slot stands for that of the weapon set in use.
-- stylua: ignore
local NICKNAMES = {
	weapon = "Weapon 1", mainhand = "Weapon 1", bow = "Weapon 1",
	offhand = "Weapon 2", shield = "Weapon 2", quiver = "Weapon 2", focus = "Weapon 2",
	helm = "Helmet", head = "Helmet", hat = "Helmet",
	body = "Body Armour", chest = "Body Armour", bodyarmor = "Body Armour", armour = "Body Armour", armor = "Body Armour",
	glove = "Gloves", boot = "Boots", neck = "Amulet", necklace = "Amulet",
	leftring = "Ring 1", ringleft = "Ring 1", rightring = "Ring 2", ringright = "Ring 2",
}

---@param slots Slot[]
---@return string[]
function M.names(slots)
	return core.pluck(slots, "slotName")
end

---Any of PoB's slots, even one that the character does not have now.
---@param build Build
---@param name string
---@return Slot?
function M.named(build, name)
	local tab, folded = build.itemsTab, core.fold(name)
	for slot_name, slot in pairs(tab.slots) do
		-- Viscera have the slots Head and Body, which are also what players call two others.
		if
			core.fold(slot_name) == folded
			and (not NICKNAMES[folded] or slot_name == name and items.slot_exists(build, slot))
		then
			return slot
		end
	end
	local slot = tab.slots[NICKNAMES[folded] or ""]
	if slot and items.on_other_weapon_set(build, slot) then
		return tab.slots[slot.slotName .. " Swap"]
	end
	local node = folded:gsub("^jewel", ""):gsub("^socket", ""):match("^%d+$")
	return slot or node and tab.sockets[tonumber(node)] or nil
end

---A slot that the character has.
---@param build Build
---@param name string
---@return Slot
function M.find(build, name)
	local slot = M.named(build, name)
	if not slot then
		local names = M.names(items.existing_slots(build))
		local hint = core.suggest(name, names)
		error(
			core.failure(
				"No slot is named %q.%s",
				name:sub(1, 80),
				hint ~= "" and hint or " list_item_slots shows them."
			),
			0
		)
	elseif items.slot_exists(build, slot) then
		return slot
	elseif slot.nodeId then
		core.fail("The socket %s is not allocated. Use allocate_node on node %d first.", slot.slotName, slot.nodeId)
	elseif slot.parentSlot then
		core.fail("The item in %s has no such socket as %s.", slot.parentSlot.slotName, slot.slotName)
	end
	error(core.failure("This character does not have the slot %s.", slot.slotName), 0)
end

---@param build Build
---@param item Item
---@param slot Slot
---@return boolean fits, string? reason
function M.fits(build, item, slot)
	local tab = build.itemsTab
	if tab:IsItemValidForSlot(item, slot.slotName) then
		return true, nil
	end
	local reason = ("%s (%s) does not fit %s"):format(item.name, item.type, slot.slotName)
	local is_off_hand = slot.weaponSet and not slot.parentSlot and slot.slotName:find("^Weapon 2")
	if is_off_hand and item:GetPrimarySlot():find("^Weapon") then
		local main_hand = items.in_slot(build, tab.slots[slot.slotName:gsub("2", "1")])
		reason = reason .. (main_hand and " beside " .. main_hand.name or " while the main hand is empty")
	end
	return false, reason .. "."
end

---The slots that take this item, leaving out the weapon set that is not in use.
---@param build Build
---@param item Item
---@return Slot[]
function M.fitting(build, item)
	return core.filter(items.existing_slots(build), function(slot)
		local swapped_out = items.on_other_weapon_set(build, slot.parentSlot or slot)
		return not swapped_out and build.itemsTab:IsItemValidForSlot(item, slot.slotName)
	end)
end

---The slot that `name` names, if the item fits it; without a name, the first empty one that it fits.
---@param build Build
---@param item Item
---@param name string?
---@return Slot
function M.choose(build, item, name)
	local fitting = M.fitting(build, item)
	if name then
		local slot = M.find(build, name)
		for _, other in ipairs(M.fits(build, item, slot) and {} or fitting) do
			slot = (other.slotName == NICKNAMES[core.fold(name)] or core.fold(other.slotName) == core.fold(name))
					and other
				or slot
		end
		local fits, reason = M.fits(build, item, slot)
		if not fits then
			core.fail("%s%s", reason, fitting[1] and (" It fits %s."):format(core.some(M.names(fitting), 6)) or "")
		end
		return slot
	end
	for _, slot in ipairs(fitting) do
		if not items.in_slot(build, slot) then
			return slot
		end
	end
	if item.type == "Jewel" and not fitting[1] then
		core.fail("No allocated socket takes %s. Use allocate_node on one first.", item.name)
	elseif item.type == "Jewel" and fitting[2] then
		core.fail("Every socket that takes %s is in use. Name one: %s.", item.name, core.some(M.names(fitting), 20))
	elseif not fitting[1] then
		local usual = build.itemsTab.slots[item:GetPrimarySlot()]
		local reason = usual and select(2, M.fits(build, item, usual))
		core.fail("%s", reason or ("No slot of this character takes %s (%s)."):format(item.name, item.type))
	end
	return fitting[1]
end

---@param build Build
---@param name string
---@return Item item, Slot slot
function M.worn(build, name)
	local slot = M.find(build, name)
	return items.in_slot(build, slot) or core.fail("%s is empty.", slot.slotName), slot
end

---Slots of one kind take the same items.
---@param slot Slot
---@return string
function M.kind_of(slot)
	if slot.parentSlot then
		return "Socket"
	end
	return slot.weaponSet and slot.slotName or slot.slotName:gsub(" %d+$", "")
end

---The slots that `name` stands for: one, all of a kind such as "rings", or all that are in use.
---@param build Build
---@param name string?
---@return Slot[]
function M.matching(build, name)
	local kind = name and PLURALS[core.fold(name):gsub("s$", "")]
	if name and not kind then
		local slot = M.find(build, name)
		return { items.exists_today(build, slot) and slot or core.fail("Today's game has no %s.", slot.slotName) }
	end
	return core.map(items.todays_slots(build), function(slot)
		return not items.on_other_weapon_set(build, slot.parentSlot or slot)
			and (not kind or M.kind_of(slot) == kind)
			and slot
	end)
end

return M
