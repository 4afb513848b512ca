-- Tells which modifier lines work on the item that bears them, and so not as a global modifier would.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local items = require("bridge.build.items")
local lines = require("bridge.build.item.lines")
local session = require("bridge.pob.session")
local slots = require("bridge.build.item.slots")

local M = {}

---Modifiers that PoB reads from items alone.
local OF_ITEMS = { "^Local", "^ExtraSkill$", "^Quality$", "^WeaponData$", "^ArmourData$", "^JewelData$", "^JewelFunc$" }

---@param mod table
---@return boolean
local function needs_item(mod)
	for _, tag in ipairs(mod) do
		-- An item fills in blanks such as {SlotName} and {Hand}.
		if modLib.formatTag(tag):find("{%u%a+}") then
			return true
		end
	end
	return core.matches_any(mod.name, OF_ITEMS)
end

---A weapon's or an armour's own numbers, with this line alone.
---@param base_name string
---@param line string
---@return string
local function own_numbers(base_name, line)
	return session.derived(("own numbers %s %s"):format(base_name, line), function()
		local item = compat.new("Item", ("Rarity: RARE\nTrial\n%s\nImplicits: 0\n%s"):format(base_name, line))
		return core.key_of({ weapon = item.weaponData, armour = item.armourData })
	end)
end

---@param build Build
---@param line string
---@return string[] slots Those whose item would take the line for its own
local function local_in(build, line)
	return core.map(items.existing_slots(build), function(slot)
		local item = not items.on_other_weapon_set(build, slot) and items.in_slot(build, slot)
		local has_numbers = item and (item.base.weapon or item.base.armour)
		return item
			and has_numbers
			and own_numbers(item.baseName, line) ~= own_numbers(item.baseName, "")
			and slot.slotName
	end)
end

---Refuses a line that only works on an item.
---@param build Build
---@param texts string[] Lines that are to count as global
---@return string[] remarks One for each that a worn item would take for its own
function M.as_global(build, texts)
	return core.map(texts, function(line)
		local mods = lines.mods_of(line)
		if mods and core.filter(mods, needs_item)[1] then
			core.fail('"%s" only works on an item. Give the `slot` of the item that is to have it.', line)
		end
		local places = mods and local_in(build, line) or {}
		return places[1]
			and ('"%s" was counted as global. It would be local on: %s; `slot` puts it there.'):format(
				line,
				table.concat(places, ", ")
			)
	end)
end

---@param build Build
---@param args { lines: string[], slot: string? }
---@return { slot: string?, remarks: string[] } place With PoB's name for the slot
function M.place(build, args)
	if not args.slot then
		return { remarks = M.as_global(build, args.lines) }
	end
	local _, slot = slots.worn(build, args.slot)
	return { slot = slot.slotName, remarks = {} }
end

return M
