-- Changes the item in a slot. PoB takes more off along with it: the off hand, the jewels in its sockets, and the
-- passives that a jewel connects. They come back with the item, unless something else has taken their place.

local core = require("bridge.core")
local items = require("bridge.build.items")
local memory = require("bridge.pob.memory")
local specs = require("bridge.edit.specs")

local M = {}

---What names the wearing of one item in one slot.
---@param build Build
---@param slot Slot
---@param item Item?
---@return table<string, any>
local function wearing(build, slot, item)
	local item_set = not slot.nodeId and build.itemsTab.activeItemSetId or nil
	return { item_set = item_set, beside = slot.slotName, with = item and item.id or 0 }
end

---Equal for two trees that differ in nothing but the jewel in this socket.
---@param spec Spec
---@param socket integer
---@return string
local function digest(spec, socket)
	local parts = core.map(core.sorted_keys(spec.allocNodes), function(id)
		local node, jewel = spec.allocNodes[id], id ~= socket and spec.jewels[id] or 0
		local choice = node.type == "Mastery" and spec.masterySelections[id] or (spec.hashOverrides[id] or {}).dn
		return ("%d %d %d %s"):format(id, node.allocMode or 0, jewel, choice)
	end)
	return tostring(murmurHash2(table.concat(parts, ","), 0))
end

---@param build Build
---@param slot Slot
---@param change fun() Changes the slot's jewel
---@param note Note
local function in_tree(build, slot, change, note)
	local spec, old = build.spec, wearing(build, slot, items.in_slot(build, slot))
	local allocated, element, found = copyTable(spec.allocNodes, true), specs.saved(spec), digest(spec, slot.nodeId)
	change()
	local new = wearing(build, slot, items.in_slot(build, slot))
	new.left = found
	local entry = memory.take(build, "Passives", new)[1]
	if entry then
		specs.restore(build, entry)
		note("The passives that went with this jewel are allocated again.")
	end
	if specs.missing(allocated, build.spec)[1] then
		old.left = digest(build.spec, slot.nodeId)
		memory.take(build, "Passives", old)
		memory.add(build, "Passives", old, element)
	end
end

---@param build Build
---@param slot Slot
---@param change fun() Changes the slot's item
---@param note Note
local function on_body(build, slot, change, note)
	local tab, old, worn = build.itemsTab, items.in_slot(build, slot), {}
	for _, other in ipairs(tab.orderedSlots) do
		worn[other] = other ~= slot and not other.nodeId and items.in_slot(build, other) or nil
	end
	change()
	local new = items.in_slot(build, slot)
	for _, entry in ipairs(memory.take(build, "Worn", wearing(build, slot, new))) do
		local other, item = tab.slots[entry.attrib.slot or ""], tab.items[tonumber(entry.attrib.itemId) or 0]
		local is_free = item and item ~= new and (entry.attrib.twice or not isValueInTable(worn, item))
		if other and is_free and not items.in_slot(build, other) then
			other:SetSelItemId(item.id)
			other:Populate()
			if items.in_slot(build, other) then
				note("%s is back in %s.", item.name, other.slotName)
			end
		end
	end
	for _, other in ipairs(tab.orderedSlots) do
		if worn[other] and worn[other] ~= new and not items.in_slot(build, other) then
			local facts = wearing(build, slot, old)
			facts.slot, facts.itemId = other.slotName, worn[other].id
			facts.twice = core.map(tab.orderedSlots, function(third)
				return third ~= other and worn[third] == worn[other]
			end)[1]
			memory.add(build, "Worn", facts)
		end
	end
end

---The empty socket in which a jewel would bring passives back. That socket may be among them.
---@param build Build
---@param jewel Item
---@return Slot?
function M.former_socket(build, jewel)
	return core.map(memory.find(build, "Passives", { with = jewel.id }), function(entry)
		local slot = build.itemsTab.slots[entry.attrib.beside or ""]
		local is_empty = slot and slot.nodeId and not items.in_slot(build, slot)
		return is_empty and digest(build.spec, slot.nodeId) == entry.attrib.left and slot or nil
	end)[1]
end

---An item leaves its other slot, unless the build wore it in both, as PoB lets a player do for two equal ones.
---@param build Build
---@param slot Slot
---@param item Item?
local function vacate(build, slot, item)
	local old = items.in_slot(build, slot)
	local stays = memory.take(build, "Twice", wearing(build, slot, item))[1] or old == item
	for _, other in ipairs(build.itemsTab.orderedSlots) do
		if item and other ~= slot and other.selItemId == item.id and not stays then
			other:SetSelItemId(0)
		elseif old and old ~= item and other ~= slot and other.selItemId == old.id then
			memory.add(build, "Twice", wearing(build, slot, old))
		end
	end
end

---@param build Build
---@param slot Slot
---@param item Item? One that the build owns; nil empties the slot
---@param note Note
function M.select(build, slot, item, note)
	vacate(build, slot, item)
	local keeping = slot.nodeId and in_tree or on_body
	keeping(build, slot, function()
		slot:SetSelItemId(item and item.id or 0)
		-- In this order, an item comes off before its own sockets are looked at.
		for _, other in ipairs(slot.nodeId and { slot } or build.itemsTab.orderedSlots) do
			if other == slot or not other.nodeId then
				other:Populate()
			end
		end
	end, note)
end

return M
