-- PoB's character importer, whose arguments and item format differ between games and generations.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")

local M = {}

---The lists in which older importers expect the lines that now carry these flags.
local FLAGGED_LISTS = { "fractured", "desecrated", "crafted", "mutated" }

---Whether the importer reads mod lines as objects, as GGG has sent them since game version 3.29.
---@param build Build
---@return boolean
local function reads_mod_objects(build)
	local reads = pcall(build.importTab.ImportItem, build.importTab, {
		id = "probe",
		name = "",
		typeLine = "Iron Ring",
		frameType = 0,
		ilvl = 1,
		inventoryId = "Ring",
		explicitMods = { { description = "+1 to Strength", flags = {} } },
	})
	local probe = build.itemsTab.items[build.itemsTab.slots["Ring 1"].selItemId]
	if probe then
		build.itemsTab:DeleteItem(probe)
	end
	return reads
end

---@param item table GGG's item, changed in place
local function mods_to_strings(item)
	local explicit = item.explicitMods
	item.explicitMods = {}
	for _, mod in ipairs(explicit) do
		local flag = core.map(FLAGGED_LISTS, function(name)
			return mod.flags[name] and name
		end)[1]
		local list = (flag or "explicit") .. "Mods"
		item[list] = item[list] or {}
		table.insert(item[list], mod.description)
	end
	item.implicitMods = core.pluck(item.implicitMods, "description")
	core.map(item.socketedItems, mods_to_strings)
end

---A copy with keys such as "12" as numbers, which is what the importer's own JSON reader gives.
---@param value any
---@return any
local function with_number_keys(value)
	if type(value) ~= "table" then
		return value
	end
	local copy = {}
	for key, entry in pairs(value) do
		copy[type(key) == "string" and key:find("^%d+$") and tonumber(key) or key] = with_number_keys(entry)
	end
	return copy
end

---This generation takes JSON text and runs it as Lua. It gets tables instead, past its reader.
---@param tab table
---@param character table
local function import_as_replies(tab, character)
	tab.ProcessJSON = function(_, parsed)
		return parsed
	end
	local tree = with_number_keys(character.passives)
	tree.items = character.jewels
	tab:ImportPassiveTreeAndJewels(tree, character)
	tab:ImportItemsAndSkills({ items = character.equipment, character = character })
end

---@param build Build
---@return boolean
function M.reads_guardian(build)
	return build.importTab.GetOrCreateGuardianItemSet ~= nil
end

---Imports into an empty build.
---@param build Build
---@param character table In the shape of GGG's OAuth API, with the class also by number
---@param on_dropped fun(item: table) Called for each item that PoB could not take
function M.character(build, character, on_dropped)
	local tab = build.importTab
	if not reads_mod_objects(build) then
		for _, list in ipairs({ character.equipment, character.jewels, character.skills, character.guardian }) do
			core.map(list, mods_to_strings)
		end
	end
	-- Without this the importer reads a control that exists only once an account has been listed.
	tab.lastLeague = character.league

	local import_item = tab.ImportItem
	tab.ImportItem = function(self, item, ...)
		local ok, problem = pcall(import_item, self, item, ...)
		if not ok and core.is_failure(problem) then
			error(problem, 0)
		end
		for _, imported in pairs(build.itemsTab.items) do
			if ok and imported.uniqueID == item.id then
				return
			end
		end
		on_dropped(item)
	end

	if compat.parameters(tab.ImportItemsAndSkills)[1] == "json" then
		import_as_replies(tab, character)
	else
		tab:ImportPassiveTreeAndJewels(character, true)
		tab:ImportItemsAndSkills(character, true, true, false)
	end
end

return M
