-- A Lua table that grows is rebuilt at each doubling. In a what-if, the tables that PoB fills most often get their
-- room at once: copies of modifiers, and the databases that hold them.

local compat = require("bridge.pob.compat")
local new_table = require("table.new")
local shortcuts = require("bridge.fast.shortcuts")

local M = { name = "tables sized ahead", needs = { "shortcuts" } }

local FIELDS_OF_A_MOD = 7
local NAMES_IN_A_DATABASE = 255

function M.install()
	local database, copy_table = compat.class("ModDB"), _G.copyTable
	local add_list = database.AddList
	if table.concat(compat.parameters(copy_table), ",") ~= "noRecurse" then
		return false
	end

	local function copy_sized(source, is_shallow)
		if not rawget(source, "keywordFlags") then
			return copy_table(source, is_shallow)
		end
		local copy = new_table(#source, FIELDS_OF_A_MOD)
		for key, value in pairs(source) do
			if not is_shallow and type(value) == "table" then
				value = copy_sized(value)
			end
			copy[key] = value
		end
		return copy
	end

	local function add_sized(store, list)
		if not next(store.mods) then
			store.mods = new_table(0, NAMES_IN_A_DATABASE)
		end
		local by_name = store.mods
		for index = 1, #list do
			local name = list[index].name
			by_name[name] = by_name[name] or new_table(4, 0)
		end
		return add_list(store, list)
	end

	table.insert(shortcuts.list, function(trial)
		trial:set(_G, "copyTable", copy_sized)
		trial:set(database, "AddList", add_sized)
	end)
	return true
end

return M
