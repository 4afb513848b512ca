-- Mends what PoB forgets when it saves. The result is XML that any PoB reads.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")

local M = {}

---PoB writes no weapon-set passives at all while only the second set has some.
local function keep_second_weapon_set()
	local class = compat.class("PassiveSpec")
	local save = class.Save
	class.Save = function(spec, xml)
		save(spec, xml)
		for _, child in ipairs(xml) do
			if child.elem == "WeaponSet2" then
				return
			end
		end
		local ids = core.map(core.sorted_keys(spec.allocNodes), function(id)
			return spec.allocNodes[id].allocMode == 2 and id or nil
		end)
		xml[#xml + 1] = ids[1] and { elem = "WeaponSet2", attrib = { nodes = table.concat(ids, ",") } }
	end
end

---PoB leaves out a number that is 0, or that equals the active set's default even when it is in another set.
local function keep_config_numbers()
	local class = compat.class("ConfigTab")
	local save = class.Save
	class.Save = function(tab, xml)
		tab.GetDefaultState = function(self, key, kind)
			if kind ~= "number" then
				return class.GetDefaultState(self, key, kind)
			end
			-- The default of a list may be a number, and is filled in again at loading.
			return self.defaultState[key] ~= 0 and self.defaultState[key] or nil
		end
		save(tab, xml)
		tab.GetDefaultState = nil
	end
end

---@param element table
---@param ids integer[]
---@return integer[] ids With those of the items in and below the element, and of the items that it refers to
local function item_ids(element, ids)
	local attributes = element.attrib or {}
	ids[#ids + 1] = tonumber(element.elem == "Item" and attributes.id or attributes.itemId)
	for _, child in ipairs(element) do
		if type(child) == "table" then
			item_ids(child, ids)
		end
	end
	return ids
end

---A new item takes the first free id, which may be that of an item that PoB does not know and the file still holds.
local function keep_item_ids()
	local class = compat.class("ItemsTab")
	local add = class.AddItem
	class.AddItem = function(tab, item, without_equipping, position)
		if item.id or not without_equipping then
			return add(tab, item, without_equipping, position)
		end
		local taken = core.set_of(item_ids(tab.build.xmlSectionList or {}, {}))
		item.id = 1
		while taken[item.id] or tab.items[item.id] do
			item.id = item.id + 1
		end
		table.insert(tab.itemOrderList, position or #tab.itemOrderList + 1, item.id)
		return add(tab, item, without_equipping)
	end
end

function M.install()
	keep_item_ids()
	keep_second_weapon_set()
	keep_config_numbers()
end

return M
