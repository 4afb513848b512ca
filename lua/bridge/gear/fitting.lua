-- What it takes to wear an item in a slot: sockets, hands, limits, and the skills that the worn item grants.

local Trial = require("bridge.pob.trial")
local bases = require("bridge.build.item.bases")
local colours = require("bridge.build.item.colours")
local core = require("bridge.core")
local items = require("bridge.build.items")
local limits = require("bridge.build.item.limits")
local skills = require("bridge.build.skills")
local slots = require("bridge.build.item.slots")
local sockets = require("bridge.build.item.sockets")

local M = {}

---@class Shape What src/gear/wardrobe.rs needs to tell whether items go together
---@field grip string Items with the same one go with the same items in the other hand
---@field sockets integer
---@field links integer
---@field limit Claim?

---@param item Item?
---@return Shape
function M.shape(item)
	local count, links = sockets.of(item)
	return {
		grip = item and ("%s %s %s"):format(item.type, item.base.subType, item.rarity == "UNIQUE") or "",
		sockets = count,
		links = links,
		limit = limits.of(item),
	}
end

---@param slot Slot
---@return "main"|"off"|nil
function M.hand(slot)
	return slot.weaponSet and not slot.parentSlot and (slot.slotName:find("^Weapon 1") and "main" or "off") or nil
end

---@param build Build
---@param names string[] Slots, or kinds such as "rings"; without any, all that are in use
---@return Slot[]
function M.slots_named(build, names)
	local found = names[1] and {} or slots.matching(build)
	for _, name in ipairs(names) do
		for _, slot in ipairs(slots.matching(build, name)) do
			found[#found + 1] = not isValueInArray(found, slot) and slot or nil
		end
	end
	return found
end

---@param item Item?
---@return table<string, true>
local function granted_by(item)
	return core.set_of(core.pluck(item and item.grantedSkills or {}, "skillId"))
end

---@class Handover
---@field tweaks table[] Switch off the skills that go with the worn item, which a probe would go on counting
---@field lost string[] Those skills, and jewels that lose their socket, in words
---@field loses_main_skill boolean?

---@param build Build
---@param item Item? In place of the worn one
---@param slot Slot
---@return Handover
function M.handover(build, item, slot)
	local worn, result = items.in_slot(build, slot), { tweaks = {}, lost = {} }
	local old, new = granted_by(worn), granted_by(item)
	for index, group in ipairs(worn and build.skillsTab.socketGroupList or {}) do
		local gem = group.sourceItem == worn and group.enabled and group.gemList[1]
		if gem and old[gem.skillId] and not new[gem.skillId] then
			table.insert(result.tweaks, { kind = "group", group = index, enabled = false })
			table.insert(result.lost, "the skill " .. skills.gem_name(gem))
			result.loses_main_skill = result.loses_main_skill or index == build.mainSocketGroup
		end
	end
	local jewel_sockets = item and (item.abyssalSocketCount or 0) + (item.jewelSocketCount or 0) or 0
	local has_jewels = worn and (worn.abyssalSocketCount or 0) + (worn.jewelSocketCount or 0) > 0
	for _, inner in ipairs(has_jewels and items.existing_slots(build) or {}) do
		local jewel = inner.parentSlot == slot and inner.slotNum > jewel_sockets and items.in_slot(build, inner)
		result.lost[#result.lost + 1] = jewel and "the socket of " .. (jewel.title or jewel.name) or nil
	end
	return result
end

---A new flask is on if the one that it replaces is, so that switching flasks on does not pass for a gain.
---@param build Build
---@param slot Slot
---@return boolean
local function is_switched_on(build, slot)
	local flasks = core.filter(items.in_slot(build, slot) and { slot } or items.existing_slots(build), function(other)
		local item = other.controls.activate and items.in_slot(build, other)
		return item and (other == slot or not bases.recovers(item))
	end)
	return not flasks[1] or core.pluck(flasks, "active")[1] ~= nil
end

---@class Placement
---@field slot string
---@field probe table[]
---@field edits table[]
---@field losses string[]
---@field sockets string? The colours that it has to be given

---The probe and the edits for wearing an item in a slot.
---@param build Build
---@param offer { item: Item, tweak: table, edit: table } Those two without their slot
---@param slot Slot
---@param always_on boolean? For a flask
---@return Placement? place None if it would take the main skill
function M.place(build, offer, slot, always_on)
	local name, handover = slot.slotName, M.handover(build, offer.item, slot)
	local tweak, edit = copyTable(offer.tweak), copyTable(offer.edit)
	tweak.slot, edit.slot = name, name
	local probe, edits = { tweak, unpack(handover.tweaks) }, { edit }
	if bases.is_flask(offer.item.base) then
		local active = always_on or is_switched_on(build, slot)
		probe[#probe + 1] = active ~= (slot.active == true) and { kind = "flask", slot = name, active = active } or nil
		table.insert(edits, { op = "set_flask_active", slot = name, active = active })
	end
	local is_suited = edit.op == "equip_item" and colours.lacking(build, offer.item, slot) == 0
	local place = { slot = name, probe = probe, edits = edits, losses = handover.lost }
	place.sockets = not is_suited and colours.advice(build, offer.item, slot) or nil
	return not handover.loses_main_skill and place or nil
end

---Whether some main hand goes with this item in the off hand; `pairs_of_grips` says which.
---@param item Item
---@return boolean
function M.suits_off_hand(item)
	return item.base.tags.onehand
		or item.base.tags.twohand
		or item.type == "Focus"
		or item:GetPrimarySlot() == "Weapon 2"
end

---The grips that go together, the main hand's first.
---@param build Build
---@param main_slot Slot
---@param held table<string, Item> One item of each grip
---@return [string, string][]
function M.pairs_of_grips(build, main_slot, held)
	local off_hand, grips, found = main_slot.slotName:gsub("1", "2"), core.sorted_keys(held), {}
	local mains = core.filter(grips, function(grip)
		return build.itemsTab:IsItemValidForSlot(held[grip], main_slot.slotName)
	end)
	for _, grip in ipairs({ "", unpack(mains) }) do
		local trial = Trial.new(build)
		trial:put_item(main_slot, held[grip])
		table.insert(found, { grip, "" })
		for _, off in ipairs(grips) do
			found[#found + 1] = build.itemsTab:IsItemValidForSlot(held[off], off_hand) and { grip, off } or nil
		end
		trial:revert()
	end
	return found
end

return M
