-- Edits that equip, make and change items.

local anoints = require("bridge.build.item.anoints")
local bases = require("bridge.build.item.bases")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local craft = require("bridge.build.item.craft")
local equipment = require("bridge.edit.equipment")
local items = require("bridge.build.items")
local parse = require("bridge.build.item.parse")
local pool = require("bridge.build.item.pool")
local runes = require("bridge.build.item.runes")
local slots = require("bridge.build.item.slots")
local uniques = require("bridge.build.item.uniques")
local wear = require("bridge.build.item.wear")

local M = {}

---@param build Build
---@param query string An id or a name
---@return Item
local function find_owned(build, query)
	local tab, folded = build.itemsTab, core.fold(query)
	local owned = core.values(tab.items, tab.itemOrderList)
	local found = core.filter(owned, function(item)
		return (
			item.id == tonumber(query)
			or core.fold(item.name) == folded
			or item.title and core.fold(item.title) == folded
		)
	end)
	local function describe(item)
		return ("%s (id %d)"):format(item.name, item.id)
	end
	if found[2] then
		core.fail(
			"The build owns several such items. Give the id of one: %s.",
			core.some(core.map(found, describe), 12)
		)
	elseif not found[1] then
		core.fail("The build owns no item %q.%s", query:sub(1, 80), core.suggest(query, core.map(owned, describe)))
	end
	return found[1]
end

---Equips an item that was just made, with the anointment and the runes of the one that it replaces.
---@param build Build
---@param item Item
---@param slot Slot
---@param note Note
---@return string
local function wear_new(build, item, slot, note)
	local finished, kept = wear.inherit(build, item, slot)
	if kept[1] then
		note("Carried over from the old item: %s.", table.concat(kept, ", "))
	end
	return equipment.put(build, finished, slot, note)
end

---@param base_name string
---@param ids string[]?
---@return PoolMod[]
local function find_mods(base_name, ids)
	return core.map(ids or {}, function(id)
		return pool.find(pool.of(base_name), id, base_name)
	end)
end

---@param recipe Recipe
---@param edit { mods: string[]?, strict: boolean? }
---@param note Note
---@return Item
local function craft_item(recipe, edit, note)
	recipe.texts = craft.typed_lines(edit.mods or {}, recipe.roll, note)
	local item, doubts = craft.item(recipe)
	local unsupported = edit.strict
			and core.map(items.unsupported_lines(item), function(line)
				return isValueInArray(recipe.texts, line) and ("%q"):format(line)
			end)
		or {}
	if doubts[1] and (edit.strict or not recipe.texts[1]) then
		core.fail("%s", table.concat(doubts, " "))
	elseif unsupported[1] then
		core.fail("PoB does not calculate %s.", table.concat(unsupported, ", "))
	elseif doubts[1] then
		note("Warning: this item cannot exist. %s", table.concat(doubts, " "))
	end
	return item
end

---@param build Build
---@param edit { slot: string?, text: string?, item: string? }
---@param note Note
---@return string
function M.equip_item(build, edit, note)
	if (edit.text == nil) == (edit.item == nil) then
		core.fail("Give either `text`, a copied item, or `item`, the id or name of one that the build owns.")
	end
	if edit.item then
		local owned = find_owned(build, edit.item)
		return equipment.put(build, owned, equipment.slot_for(build, owned, edit.slot), note)
	end
	local item, differences = parse.item(edit.text)
	if differences[1] then
		note("From its base and modifiers, PoB gives %s %s.", item.name, table.concat(differences, " and "))
	end
	if edit.text:find("\n%s*Unidentified") then
		note("Warning: the item is unidentified, so only its base counts.")
	end
	return equipment.put(build, item, equipment.slot_for(build, item, edit.slot), note)
end

---@param build Build
---@param edit { name: string, slot: string?, variants: string[]?, roll: number?, rolls: string[]?, implicits: string[]? }
---@param note Note
---@return string
function M.equip_unique(build, edit, note)
	local unique, item = uniques.find(edit.name), uniques.make(edit.name, edit)
	local slot = equipment.slot_for(build, item, edit.slot)
	if edit.implicits then
		item = craft.corrupted(item, find_mods(item.baseName, edit.implicits), edit.roll)
	end
	local choices = #uniques.current_variants(unique)
	if edit.variants or choices > 1 then
		local hint = not edit.variants and (" It has %d; search_uniques lists them for `variants`."):format(choices)
		note("Variant: %s.%s", table.concat(uniques.selected_variants(item), "; "), hint or "")
	end
	if not uniques.obtainable(unique) then
		note("Warning: %s cannot be obtained in today's game.", unique.title)
	end
	return wear_new(build, item, slot, note)
end

---@param build Build
---@param edit { slot: string }
---@param note Note
---@return string
function M.unequip_slot(build, edit, note)
	local slot = slots.find(build, edit.slot)
	local item = items.in_slot(build, slot)
	if not item then
		return ("%s was empty already."):format(slot.slotName)
	end
	equipment.take_off(build, slot, note)
	return ("Took %s off %s. The build still owns it, as item %d."):format(item.name, slot.slotName, item.id)
end

---@param item Item
---@param names string[]
---@param note Note
---@return Item
local function with_runes(item, names, note)
	local ordinary, limit = compat_items.ordinary_rune_sockets(item.base), item.base.socketLimit
	local found = core.map(names, function(name)
		return runes.find(item, name)
	end)
	if #found > limit then
		core.fail("%s has at most %s.", item.baseName, core.counted(limit, "socket"))
	elseif #found > ordinary then
		note("Only an exceptional or corrupted %s has more than %s.", item.baseName, core.counted(ordinary, "socket"))
	end
	for index = #found + 1, ordinary do
		found[index] = runes.EMPTY
	end
	return runes.with(item, found)
end

---@param build Build
---@param edit table The fields of `CreateRare`
---@param note Note
---@return string
function M.create_rare(build, edit, note)
	if not edit.base and not edit.slot then
		core.fail("Give a `base`, or the `slot` of an item whose base to use.")
	end
	local base_name, base = bases.find(edit.base or equipment.worn_in(build, edit.slot).baseName)
	if bases.is_flask(base) then
		core.fail("%s cannot be rare. Use create_flask.", base_name)
	elseif base.subType == "Cluster" then
		core.fail("Use create_cluster_jewel for a %s.", base_name)
	end
	local mods = find_mods(base_name, edit.affixes)
	---@type Recipe
	local recipe = {
		base = base_name,
		rarity = "RARE",
		name = edit.name,
		mods = mods,
		fractured = find_mods(base_name, { edit.fractured })[1],
		item_level = edit.item_level,
		quality = edit.quality,
		roll = edit.roll,
	}
	mods[#mods + 1] = not isValueInArray(mods, recipe.fractured) and recipe.fractured or nil
	if edit.crafted and not data.masterMods then
		core.fail("This game has no crafting bench. Give the modifier in `affixes` or `mods`.")
	elseif edit.crafted and edit.crafted:find("%S%s+%S") then
		recipe.crafted_text = table.concat(craft.typed_lines({ edit.crafted }, edit.roll, note), "\n{crafted}")
	elseif edit.crafted then
		table.insert(mods, find_mods(base_name, { edit.crafted })[1])
		if mods[#mods].source ~= "crafted" then
			core.fail("%s is not from the crafting bench. Give it in `affixes`.", edit.crafted)
		end
	end
	local item = craft_item(recipe, edit, note)
	local slot = equipment.slot_for(build, item, edit.slot)
	if edit.runes then
		return equipment.put(build, with_runes(item, edit.runes, note), slot, note)
	end
	return wear_new(build, item, slot, note)
end

---@param build Build
---@param edit table The fields of `CreateFlask`
---@param note Note
---@return string
function M.create_flask(build, edit, note)
	local base_name, base = bases.find(edit.base)
	if not bases.is_flask(base) then
		core.fail("%s (%s) is no flask, charm or tincture. Use create_rare.", base_name, base.type)
	end
	local mods = find_mods(base_name, edit.affixes)
	local recipe = { base = base_name, rarity = "MAGIC", mods = mods, quality = edit.quality, roll = edit.roll }
	local item = craft_item(recipe, edit, note)
	local slot = equipment.slot_for(build, item, edit.slot)
	equipment.set_active(build, slot, true)
	return equipment.put(build, item, slot, note)
end

---@param build Build
---@param edit { slot: string, active: boolean }
---@return string
function M.set_flask_active(build, edit)
	local by_name = core.filter(slots.named(build, edit.slot) and {} or items.existing_slots(build), function(slot)
		local item = slot.controls.activate and items.in_slot(build, slot)
		return item and core.fold(edit.slot) ~= "" and core.fold(item.name):find(core.fold(edit.slot), 1, true)
	end)
	if by_name[2] then
		core.fail("%q could be any of %s.", edit.slot:sub(1, 80), table.concat(slots.names(by_name), ", "))
	end
	local item, slot = equipment.worn_in(build, by_name[1] and by_name[1].slotName or edit.slot)
	if not slot.controls.activate then
		core.fail("%s holds no flask, charm or tincture.", slot.slotName)
	end
	equipment.set_active(build, slot, edit.active)
	return ("Switched %s %s (%s)."):format(edit.active and "on" or "off", item.name, slot.slotName)
end

---@param build Build
---@param edit { node: string, slot: string? }
---@param note Note
---@return string
function M.anoint(build, edit, note)
	local anoint = core.fold(edit.node) ~= "none" and anoints.find(build, edit.node) or nil
	local item, slot = equipment.worn_in(build, edit.slot or "Amulet")
	local can, reason = anoints.can_take(item)
	if not can then
		core.fail("%s", reason)
	end
	local changed = anoints.with(item, anoint and anoint.node)
	local lost = core.filter(anoints.on(item), function(name)
		return not isValueInArray(anoints.on(changed), name)
	end)
	equipment.alter(build, changed, slot, note)
	if not anoint then
		return ("%s has no anointment now%s."):format(
			item.name,
			lost[1] and "; it had " .. table.concat(lost, ", ") or ""
		)
	end
	local replaced = lost[1] and ", replacing " .. table.concat(lost, ", ") or ""
	if item.corrupted or item.mirrored then
		note("It also takes a %s Oil.", item.corrupted and "Tainted" or "Reflective")
	end
	if build.spec.allocNodes[anoint.id] then
		note("Warning: %s is allocated on the tree too, and counts once.", anoint.name)
	end
	return ("Anointed %s with %s (%s)%s."):format(item.name, anoint.name, table.concat(anoint.recipe, ", "), replaced)
end

---@param build Build
---@param edit { slot: string, rune: string, socket: integer? }
---@param note Note
---@return string
function M.set_rune(build, edit, note)
	if not compat_items.has_runes() then
		core.fail("Only Path of Exile 2 has runes.")
	end
	local item, slot = equipment.worn_in(build, edit.slot)
	local rune, names, room = runes.find(item, edit.rune), runes.on(item), #runes.sockets(item)
	local socket = edit.socket or room == 1 and 1 or isValueInArray(names, runes.EMPTY) or #names + 1
	if not edit.socket and room > 1 and (socket > room or rune == runes.EMPTY) then
		core.fail(
			"Say which `socket` of %s to change, from 1. It holds %s.",
			item.name,
			names[1] and table.concat(names, ", ") or "nothing"
		)
	elseif socket < 1 or socket > room then
		core.fail("%s has room for %s.", item.name, core.counted(room, "rune"))
	end
	local old, had_unknown = names[socket] or runes.EMPTY, not runes.all_known(item)
	if old ~= rune and runes.is_bound(old) then
		note("Warning: %s is bound to its socket, so in the game this takes another item.", old)
	end
	for index = 1, math.max(socket, #names) do
		names[index] = index == socket and rune
			or data.itemMods.Runes[names[index] or ""] and names[index]
			or runes.EMPTY
	end
	local changed = runes.with(item, names)
	equipment.alter(build, changed, slot, note)
	if had_unknown then
		note(
			"Warning: PoB did not know all of its runes, and their lines are gone. It holds %s.",
			table.concat(names, ", ")
		)
	end
	local replaced = old ~= runes.EMPTY and ", in place of " .. old or ""
	return ("Socket %d of %s now holds %s%s."):format(
		socket,
		item.name,
		rune == runes.EMPTY and "nothing" or rune,
		replaced
	)
end

return M
