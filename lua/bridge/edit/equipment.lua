-- Puts items on and takes them off, and reports what changes with them.

local bases = require("bridge.build.item.bases")
local batch = require("bridge.edit.batch")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local dependants = require("bridge.edit.dependants")
local granted = require("bridge.edit.granted")
local items = require("bridge.build.items")
local slots = require("bridge.build.item.slots")
local targets = require("bridge.edit.targets")

local M = {}

---Off hands and some slots depend on passives, such as Giant's Blood, that an earlier edit may have allocated.
---@param build Build
---@param item Item
---@param name string?
---@return Slot
function M.slot_for(build, item, name)
	local former = item.id and dependants.former_socket(build, item)
	if former and (not name or slots.named(build, name) == former) then
		return former
	end
	local ok, slot = pcall(slots.choose, build, item, name)
	if ok and not slot.weaponSet then
		return slot
	end
	batch.recalculate(build)
	return slots.choose(build, item, name)
end

---@param build Build
---@param name string
---@return Item item, Slot slot
function M.worn_in(build, name)
	local item, slot = slots.worn(build, name)
	return targets.hit(item), slot
end

---@param build Build
---@return table<string, Item> worn By slot name
local function worn_items(build)
	local worn = {}
	for _, slot in ipairs(items.existing_slots(build)) do
		worn[slot.slotName] = items.in_slot(build, slot)
	end
	return worn
end

---A cluster jewel's passives are numbered by their place, so those of the next jewel stay allocated in their stead.
---@param build Build
---@param before table<integer, Node> The nodes that were allocated
---@param note Note
local function report_swapped_notables(build, before, note)
	local swaps = core.map(core.sorted_keys(before), function(id)
		local old, new = before[id], build.spec.allocNodes[id]
		return new and old.type == "Notable" and old.dn ~= new.dn and ("%s is now %s"):format(old.dn, new.dn)
	end)
	if swaps[1] then
		note("Among the allocated passives, %s.", core.some(swaps, 6))
	end
end

---PoB ties the group of a granted skill to its item's id and name, and drops it and its settings with the item.
---@param build Build
---@param old Item
---@param new Item
local function hand_over_skills(build, old, new)
	for _, skill in ipairs(not granted.is_set_aside(build, new.modSource) and new.grantedSkills or {}) do
		for _, group in ipairs(build.skillsTab.socketGroupList) do
			if group.source == old.modSource and group.gemList[1] and group.gemList[1].skillId == skill.skillId then
				group.source, group.gemList[1].level = new.modSource, skill.level
			end
		end
	end
end

---@param build Build
---@param slot Slot
---@param item Item? One that the build owns; nil empties the slot
---@param note Note
local function select_item(build, slot, item, note)
	local worn, nodes = worn_items(build), copyTable(build.spec.allocNodes, true)
	targets.hit(slot.slotName)
	targets.hit(slot.nodeId and build.spec)
	targets.hit(item or worn[slot.slotName])
	targets.replaces(worn[slot.slotName])
	dependants.select(build, slot, item, note)

	local now = worn_items(build)
	for _, name in ipairs(core.sorted_keys(worn)) do
		local other = build.itemsTab.slots[name]
		if other ~= slot and worn[name] == item and not now[name] then
			note("%s is now empty.", name)
		elseif other ~= slot and not now[name] and not other.nodeId then
			local reason = other.parentSlot and "its socket is gone" or "it does not go with the main hand"
			note("%s came off %s: %s.", worn[name].name, name, reason)
		end
	end
	report_swapped_notables(build, nodes, note)
	if item and worn[slot.slotName] then
		hand_over_skills(build, worn[slot.slotName], item)
	end
end

---Each batch has its own `note`, and is told once.
---@type Note?
local charms_checked_for = nil

---@param build Build
---@param note Note
local function check_charm_slots(build, note)
	if charms_checked_for == note then
		return
	end
	charms_checked_for = note
	local charms = core.map(items.existing_slots(build), function(slot)
		return slot.slotName:find("^Charm") and items.in_slot(build, slot)
	end)
	local limit = charms[1] and compat_items.charm_limit(build)
	if limit and #charms > limit then
		local problem = "Warning: the character has %s (a belt gives them) for %s."
		note(problem, core.counted(limit, "charm slot"), core.counted(#charms, "charm"))
	end
end

---For the finished batch, as its later edits may raise the level or switch a flask on.
---@param build Build
---@param id integer
---@param slot_name string
---@param note Note
local function check_use(build, id, slot_name, note)
	local item, slot = build.itemsTab.items[id], build.itemsTab.slots[slot_name]
	if not item or slot.selItemId ~= id then
		return
	end
	local level = math.max(item.requirements.level or 0, item.requirements.runeLevel or 0)
	if level > build.characterLevel and not build.characterLevelAutoMode then
		note("Warning: %s needs level %d, and the character is level %d.", item.name, level, build.characterLevel)
	end
	if item.classRestriction and item.classRestriction ~= build.spec.curClassName then
		note("Warning: %s needs the class %s.", item.name, item.classRestriction)
	end
	if items.on_other_weapon_set(build, slot) then
		note("%s belongs to the weapon set that is not in use.", slot_name)
	elseif bases.is_flask(item.base) and not slot.active then
		note("%s is switched off; set_flask_active switches it on.", slot_name)
	end
	if item.base.charm or item.type == "Belt" then
		check_charm_slots(build, note)
	end
end

---The item that was in the slot stays among those that the build owns.
---@param build Build
---@param item Item New or owned; it must fit
---@param slot Slot
---@param note Note
---@return string done
function M.put(build, item, slot, note)
	local old = items.in_slot(build, slot)
	if not item.id then
		build.itemsTab:AddItem(item, true)
	end
	select_item(build, slot, item, note)
	local unsupported = core.map(items.lines_to_warn_of(item), function(line)
		-- PoB adds these lines to runes by itself, and they count for one ascendancy only.
		return not line:find("^Bonded:") and ("%q"):format(line)
	end)
	if unsupported[1] then
		local count = core.counted(#unsupported, "line")
		note("Warning: PoB does not calculate %s of %s: %s.", count, item.name, core.some(unsupported, 20))
	end
	batch.finally(function()
		check_use(build, item.id, slot.slotName, note)
	end)
	local replaced = old and old ~= item and ", replacing " .. old.name or ""
	return ("Equipped %s in %s%s."):format(item.name, slot.slotName, replaced)
end

---@param build Build
---@param slot Slot
---@param note Note
function M.take_off(build, slot, note)
	select_item(build, slot, nil, note)
end

---Puts a changed copy in the place of a worn item. Other item sets that wear it keep it as it was.
---@param build Build
---@param changed Item
---@param slot Slot
---@param note Note
function M.alter(build, changed, slot, note)
	local tab, id = build.itemsTab, slot.selItemId
	for _, set in pairs(tab.itemSets) do
		for _, entry in pairs(set ~= tab.activeItemSet and set or {}) do
			id = (type(entry) ~= "table" or entry.selItemId ~= id) and id or nil
		end
	end
	changed.id = id
	tab:AddItem(changed, true)
	select_item(build, slot, changed, note)
end

---@param build Build
---@param slot Slot
---@param active boolean
function M.set_active(build, slot, active)
	targets.hit(items.in_slot(build, slot))
	slot.active, slot.controls.activate.state = active, active
	build.itemsTab.activeItemSet[slot.slotName].active = active
end

return M
