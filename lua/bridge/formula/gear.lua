-- An item's slot as a holder of variables. They sit in the item's own list, before PoB takes the local modifiers out of
-- it, so PoB's own arithmetic turns them into armour and weapon damage, and whatever scales the item scales them.

local bases = require("bridge.build.item.bases")
local core = require("bridge.core")
local items = require("bridge.build.items")
local sources = require("bridge.formula.sources")

local M = {}

---An item's own numbers: the path to the table that holds them, and their names or a pattern for those.
---@type { path: string[], names: string[]?, pattern: string? }[]
local NUMBERS = {
	{ path = {}, names = { "quality", "socketedJewelEffectModifier" } },
	{ path = { "requirements" }, names = { "strMod", "dexMod", "intMod" } },
	{ path = { "armourData" }, pattern = "Percentile$" },
	{ path = { "base" }, names = { "spirit" } },
	{ path = { "base", "armour" }, pattern = "" },
	{ path = { "base", "weapon" }, pattern = "" },
}

-- stylua: ignore
local MARKS = {
	"type", "rarity", "corrupted", "foulborn", "shaper", "elder", "adjudicator", "basilisk", "crusader", "eyrie",
	"abyssalSocketCount", "jewelSocketCount", "classRestriction", "limit",
}

---Flasks, and jewels that reach into the tree, do their work apart from their list.
---@param item Item
---@return boolean
local function is_opaque(item)
	local is_special_jewel = item.jewelRadiusIndex or item.clusterJewel or next(item.jewelData or {})
	return (bases.is_flask(item.base) or is_special_jewel or sources.names[item.title]) and true or false
end

---All that PoB may read of an item but its modifiers and numbers. Each is learnt to be harmless on its own.
---@param item Item?
---@return string[]
local function marks_of(item)
	if not item or is_opaque(item) then
		return { item and item.raw or "nothing" }
	end
	local marks = core.map(MARKS, function(field)
		return item[field] and item[field] ~= 0 and field .. " " .. tostring(item[field])
	end)
	local is_abyssal = item.type == "Jewel" and item.base.subType == "Abyss"
	table.insert(marks, "kind " .. tostring(is_abyssal and item.baseName or item.base.weapon and item.base.subType))
	for _, socket in ipairs(item.sockets or {}) do
		table.insert(marks, "socket " .. tostring(socket.color))
	end
	return core.append(marks, core.pluck(item.grantedSkills or {}, "skillId"))
end

---@param item Item
---@param path string[]
---@return table?
local function table_at(item, path)
	---@type table?
	local found = item
	for _, field in ipairs(path) do
		found = found and found[field]
	end
	return found
end

---Adds what wearing an item does to a change.
---@param variables Variables
---@param change Change
---@param slot Slot
---@param item Item?
---@param times number
function M.add(variables, change, slot, item, times)
	for _, mark in ipairs(marks_of(item)) do
		variables:add(change, slot.slotName, mark, { kind = "shape" }, times)
	end
	if not item or is_opaque(item) then
		return
	end
	variables:add_mods(change, slot.slotName, item.baseModList, times)
	for _, numbers in ipairs(NUMBERS) do
		local held = table_at(item, numbers.path) or {}
		for _, name in ipairs(numbers.names or core.sorted_keys(held)) do
			if type(held[name]) == "number" and name:find(numbers.pattern or "") then
				local number = { kind = "number", path = numbers.path, name = name }
				variables:add(
					change,
					slot.slotName,
					table.concat(numbers.path, ".") .. name,
					number,
					times * held[name]
				)
			end
		end
	end
end

---@param item Item
---@return Item copy In which the tables that PoB and we write to are its own
local function writable_copy(item)
	local copy = setmetatable(copyTable(item, true), getmetatable(item))
	copy.Object = copy
	for _, numbers in ipairs(NUMBERS) do
		local parent = table_at(copy, { unpack(numbers.path, 1, #numbers.path - 1) })
		local field = numbers.path[#numbers.path]
		if field and parent and parent[field] then
			parent[field] = copyTable(parent[field], true)
		end
	end
	copy.weaponData, copy.jewelData = item.weaponData and {}, item.jewelData and {}
	-- PoB would work the roll of the base out again from these.
	for name in pairs(copy.armourData or {}) do
		copy.armourData[name] = name:find("Percentile$") and copy.armourData[name] or nil
	end
	return copy
end

---@param variables Variables
---@param slot_name string
---@param item Item
---@return Item
local function traced_copy(variables, slot_name, item)
	local copy = writable_copy(item)
	for _, variable in ipairs(variables.holders[slot_name].list) do
		local held = variable.path and table_at(copy, variable.path)
		if held then
			held[variable.name] = variables:at(variable, held[variable.name] or 0)
		end
	end
	copy.baseModList = variables:traced_list(slot_name, item.baseModList, item.modSource)
	copy.modList = item.modList and copy:BuildModListForSlotNum(copy.baseModList)
	copy.slotModList = item.slotModList
		and core.map(item.slotModList, function(_, number)
			return copy:BuildModListForSlotNum(copy.baseModList, number)
		end)
	return copy
end

---Has the trial's calculations trace the variables of each slot.
---@param variables Variables
---@param trial Trial
function M.trace(variables, trial)
	local tab = trial.build.itemsTab
	for _, name in ipairs(core.sorted_keys(variables.holders)) do
		local item = tab.slots[name] and items.in_slot(trial.build, tab.slots[name])
		if item and not is_opaque(item) then
			trial:put_item(tab.slots[name], traced_copy(variables, name, item))
		elseif item then
			variables:fix(name)
		end
	end
end

return M
