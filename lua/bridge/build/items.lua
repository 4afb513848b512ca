-- Reads items and slots.

local core = require("bridge.core")
local mod_text = require("bridge.build.item.lines")
local weapon_sets = require("bridge.pob.compat.weapon_sets")

local M = {}

---An item's lists of modifier lines in the order that PoB writes them; each game has some of them.
local IMPLICIT_LISTS =
	{ "runeModLines", "enchantModLines", "scourgeModLines", "classRequirementModLines", "implicitModLines" }
local EXPLICIT_LISTS = { "explicitModLines", "crucibleModLines" }

-- stylua: ignore
local LINE_TAGS = {
	"crafted", "crucible", "custom", "desecrated", "eater", "enchant", "exarch", "fractured", "mutated", "rune",
	"scourge", "synthesis", "disabled",
}

---Header lines that only serve PoB's item editor.
-- stylua: ignore
local EDITOR_HEADERS = {
	"^Unique ID:", "^Variant:", "^Selected .*Variant", "^Has Alt Variant", "^Crafted:", "^Prefix:", "^Suffix:",
	"^League:", "^Source:", "^Upgrade:", "^Allow Duplicate Variants", "^{variant:", "^{version:", "^{group:",
	"^Version:", "^Selected Version:", "^Base Variant:",
}

local FOOTERS = { "Split", "Mirrored", "Sanctified", "Twice Corrupted", "Corrupted" }

---@param item Item
---@param lists string[]
---@param into table[]
---@return table[]
local function collect_lines(item, lists, into)
	for _, list in ipairs(lists) do
		for _, line in ipairs(item[list] or {}) do
			into[#into + 1] = item:CheckModLineVariant(line) and line or nil
		end
	end
	return into
end

---@param item Item
---@return table[]
local function all_lines(item)
	return collect_lines(item, EXPLICIT_LISTS, collect_lines(item, IMPLICIT_LISTS, {}))
end

---The modifier lines of the item's selected variants, but for those that the player has switched off.
---@param item Item
---@return table[]
function M.mod_lines(item)
	return core.filter(all_lines(item), function(line)
		return not line.disabled
	end)
end

---A modifier line as the game would show it, with its roll filled in.
---@param line table
---@return string
function M.line_text(line)
	return line.range and itemLib.applyRange(line.line, line.range, line.valueScalar, line.corruptedRange) or line.line
end

---@param item Item
---@return string[] lines Those that PoB does not calculate
function M.unsupported_lines(item)
	return core.map(M.mod_lines(item), function(line)
		local is_uncounted = line.extra or mod_text.is_idle(line.modList or {})
		return is_uncounted and not line.line:find("^Requires Class") and M.line_text(line):gsub("\n", " ")
	end)
end

---Every charm says when it is used, and that takes nothing from the numbers: they count it while it is switched on.
---@param item Item
---@return string[] lines The unsupported ones, without those that say when a flask or charm is used, and a rune's
---for one ascendancy
function M.lines_to_warn_of(item)
	return core.filter(M.unsupported_lines(item), function(line)
		return not core.matches_any(line, { "^Used when ", "^Reused at the end ", "^Bonded:" })
	end)
end

---@param line table
---@return string
local function tagged(line)
	local tags = core.map(LINE_TAGS, function(tag)
		return line[tag] and "{" .. tag .. "}"
	end)
	return table.concat(tags) .. M.line_text(line)
end

---The item in PoB's format with its variants and rolls resolved: short, and fit to edit and equip again.
---@param item Item
---@return string
function M.text(item)
	local raw = item:BuildRaw()
	local lines = {}
	for line in raw:match("^(.-)\nImplicits: %d+"):gmatch("[^\n]+") do
		local for_editor = core.matches_any(line, EDITOR_HEADERS)
		lines[#lines + 1] = not for_editor and line or nil
	end
	-- The header above already names a required class.
	local function is_modifier(line)
		return not line.line:find("^Requires Class")
	end
	table.insert(lines, "Implicits: " .. #core.filter(collect_lines(item, IMPLICIT_LISTS, {}), is_modifier))
	for _, line in ipairs(core.filter(all_lines(item), is_modifier)) do
		table.insert(lines, tagged(line))
	end
	for _, footer in ipairs(FOOTERS) do
		lines[#lines + 1] = (raw .. "\n"):find("\n" .. footer .. "\n", 1, true) and footer or nil
	end
	return table.concat(lines, "\n")
end

---@param build Build
---@param slot Slot
---@return Item?
function M.in_slot(build, slot)
	return build.itemsTab.items[slot.selItemId]
end

---@param build Build
---@param slot Slot
---@return boolean
function M.on_other_weapon_set(build, slot)
	return slot.weaponSet ~= nil and slot.weaponSet ~= weapon_sets.in_hand(build)
end

---A body part for the Wickerman. It has no affixes, and PoB counts it even on a tree that hides its slot.
---@param item Item? Or a base
---@return boolean
function M.is_viscera(item)
	return item ~= nil and item.type == "Viscera"
end

---@param slot Slot
---@return boolean
local function is_shown(slot)
	return type(slot.shown) ~= "function" or not not slot.shown()
end

---Whether the character has this slot: its socket is allocated, its parent item has that socket, and so on.
---@param build Build
---@param slot Slot
---@return boolean
function M.slot_exists(build, slot)
	if slot.nodeId then
		local env = build.calcsTab.mainEnv
		return build.spec.allocNodes[slot.nodeId] ~= nil or env.grantedPassives[slot.nodeId] ~= nil
	elseif slot.parentSlot then
		return not slot.inactive
	elseif slot.weaponSet then
		return true
	end
	return is_shown(slot) or M.is_viscera(build.calcsTab.mainEnv.player.itemList[slot.slotName])
end

---@param build Build
---@return Slot[] slots Those that the character has, in PoB's order
function M.existing_slots(build)
	return core.map(build.itemsTab.orderedSlots, function(slot)
		return M.slot_exists(build, slot) and slot
	end)
end

---Weapons, armour and jewellery, without what is on the other weapon set.
---@param build Build
---@return { slot: string, item: Item }[]
function M.worn_gear(build)
	return core.map(M.existing_slots(build), function(slot)
		local is_gear = not (slot.nodeId or slot.parentSlot or slot.controls.activate)
		local item = is_gear and not M.on_other_weapon_set(build, slot) and M.in_slot(build, slot)
		return item and not M.is_viscera(item) and { slot = slot.slotName, item = item }
	end)
end

local ALWAYS_WORN = { "Helmet", "Body Armour", "Gloves", "Boots", "Amulet", "Ring 1", "Ring 2", "Belt" }

---The slots for armour and jewellery that are empty, though nothing of the build asks for that.
---@param build Build
---@return string[]
function M.empty_slots(build)
	local env, meant = build.calcsTab.mainEnv, {}
	local empty = core.filter(ALWAYS_WORN, function(name)
		return not M.in_slot(build, build.itemsTab.slots[name])
	end)
	for _, mods in pairs(empty[1] and env.modDB.mods or {}) do
		for _, mod in ipairs(mods) do
			for _, tag in ipairs(mod) do
				meant[tag.type == "DisablesItem" and tag.slotName or ""] = true
			end
		end
	end
	meant.Gloves = meant.Gloves or env.modDB.conditions.Unencumbered and (env.conditionsUsed or {}).Unencumbered
	return core.filter(empty, function(name)
		return not meant[name]
	end)
end

---Whether a slot that the character has is still there on the latest tree. Grafts, for one, lasted a league.
---@param build Build
---@param slot Slot
---@return boolean
function M.exists_today(build, slot)
	local spec, version = build.spec, build.spec.treeVersion
	spec.treeVersion = latestTreeVersion
	local exists = M.slot_exists(build, slot) and (not M.is_viscera(M.in_slot(build, slot)) or is_shown(slot))
	spec.treeVersion = version
	return exists
end

---@param build Build
---@return Slot[] slots Those that advice may be about
function M.todays_slots(build)
	return core.filter(M.existing_slots(build), function(slot)
		return M.exists_today(build, slot)
	end)
end

---@param build Build
---@param slot Slot
---@return table
local function describe_slot(build, slot)
	local item = M.in_slot(build, slot)
	local row = {
		slot = slot.slotName,
		item = item and item.name,
		on_other_weapon_set = M.on_other_weapon_set(build, slot) or nil,
	}
	if item and slot.controls.activate then
		row.active = slot.active == true
	end
	return row
end

---@param build Build
---@return table[]
function M.slots(build)
	return core.map(M.existing_slots(build), function(slot)
		return describe_slot(build, slot)
	end)
end

---@param build Build
---@return { items: table[], unworn: table[] }
function M.list(build)
	local worn = {}
	local function describe(item, row)
		row.id, row.name, row.text, row.unsupported = item.id, item.name, M.text(item), M.unsupported_lines(item)
		return row
	end
	local items = core.map(M.existing_slots(build), function(slot)
		local item = M.in_slot(build, slot)
		if item then
			worn[item] = true
			return describe(item, describe_slot(build, slot))
		end
		return nil
	end)
	local unworn = core.map(build.itemsTab.itemOrderList, function(id)
		local item = build.itemsTab.items[id]
		return not worn[item] and describe(item, {})
	end)
	return { items = items, unworn = unworn }
end

return M
