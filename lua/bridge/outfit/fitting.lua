-- What it takes to wear an item in a slot: sockets, hands, limits, and the skills that the worn item grants.

local Trial = require("bridge.evaluate.trial")
local core = require("bridge.core")
local items = require("bridge.items")
local limits = require("bridge.gear.limits")
local skills = require("bridge.skills")
local sockets = require("bridge.gear.sockets")

local M = {}

---@class Shape What src/advice/gear/rack.rs needs to tell whether items go together
---@field grip string Items with the same one go with the same items in the other hand
---@field sockets integer
---@field links integer
---@field limited_as string? Items with the same one count towards one limit
---@field limit integer?

---@param item Item?
---@return Shape
function M.shape(item)
	local count, links = sockets.of(item)
	local kind, limit = limits.of(item)
	return {
		grip = item and ("%s %s %s"):format(item.type, item.base.subType, item.rarity == "UNIQUE") or "",
		sockets = count,
		links = links,
		limited_as = kind,
		limit = limit,
	}
end

---@param slot Slot
---@return "main"|"off"|nil
function M.hand(slot)
	return slot.weaponSet and not slot.parentSlot and (slot.slotName:find("^Weapon 1") and "main" or "off") or nil
end

---The sockets and links that the gems in a slot use. Gems that the build assigns to no slot have to be somewhere, so
---the longest such group is taken to be in the body armour.
---@param build Build
---@param slot Slot
---@return { sockets: integer, links: integer }
function M.needs(build, slot)
	local gems, linked = sockets.gems_in(build, slot.slotName)
	if gems == 0 and slot.slotName == "Body Armour" then
		linked = select(2, sockets.gems_in(build, nil))
		gems = linked
	end
	local count, links = sockets.of(items.in_slot(build, slot))
	return { sockets = math.min(gems, count), links = math.min(linked, links) }
end

---@param item Item?
---@return table<string, true>
local function granted_by(item)
	local ids = {}
	for _, skill in ipairs(item and item.grantedSkills or {}) do
		ids[skill.skillId] = true
	end
	return ids
end

---@class Handover
---@field tweaks table[] Switch off the skills that go with the worn item, which a probe would go on counting
---@field lost string[] Those skills, and jewels that lose their socket, in words
---@field loses_main_skill boolean?
---@field grants_new boolean? A probe cannot see that skill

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
			table.insert(result.lost, "loses the skill " .. skills.gem_name(gem))
			result.loses_main_skill = result.loses_main_skill or index == build.mainSocketGroup
		end
	end
	local jewel_sockets = item and (item.abyssalSocketCount or 0) + (item.jewelSocketCount or 0) or 0
	for _, inner in ipairs(items.existing_slots(build)) do
		local jewel = inner.parentSlot == slot and inner.slotNum > jewel_sockets and items.in_slot(build, inner)
		result.lost[#result.lost + 1] = jewel and "loses the socket of " .. (jewel.title or jewel.name) or nil
	end
	for id in pairs(new) do
		result.grants_new = result.grants_new or not old[id]
	end
	return result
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

---Whether the character has the attributes for an item, give or take `slack` and what the item itself adds.
---@param build Build
---@param item Item
---@param slack number
---@return boolean
function M.is_within_reach(build, item, slack)
	local output = build.calcsTab.mainOutput
	-- With Omniscience, or requirements ignored, PoB has none of these.
	local applies = (output.ReqStr or 0) + (output.ReqDex or 0) + (output.ReqInt or 0) > 0
	for _, name in ipairs(applies and { "Str", "Dex", "Int" } or {}) do
		local have = math.max(output[name], output["Req" .. name] or 0) + item.baseModList:Sum("BASE", nil, name)
		if (item.requirements[name:lower() .. "Mod"] or 0) > have + slack then
			return false
		end
	end
	return true
end

return M
