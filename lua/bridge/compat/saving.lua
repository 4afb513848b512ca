-- Mends what PoB forgets when it saves. The result is XML that any PoB reads.

local compat = require("bridge.compat")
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

function M.install()
	keep_second_weapon_set()
	keep_config_numbers()
end

return M
