-- Most of PoB's look-ups are for modifiers that the build does not have, yet each walks every list of the skill.
-- In a what-if, a look-up ends at once if no list holds a modifier of those names.

local compat = require("bridge.pob.compat")
local shortcuts = require("bridge.fast.shortcuts")
local unread = require("bridge.fast.unread")

local M = { name = "absent modifiers not searched for", needs = { "shortcuts" } }

---A shorter list is searched faster than it is indexed.
local FEWEST_INDEXED = 6

---The names in a list, and maybe some that have left it. PoB adds at the end, and replaces a modifier by its like.
---@param list table
---@param length integer
---@return table<string, true>
local function index(list, length)
	local names, indexed = list.held_names, list.indexed_length
	if not names or list[indexed] ~= list.last_indexed then
		names, indexed = {}, 0
	end
	for position = indexed + 1, length do
		names[list[position].name] = true
	end
	list.held_names, list.indexed_length, list.last_indexed = names, length, list[length]
	return names
end

---@param store table A list or a database, with its parents
---@param name string?
---@return boolean
local function may_hold(store, name)
	if unread.watched[name] then
		return true
	end
	repeat
		local names, indexed = store.mods, store.indexed_length
		if not names and indexed and store[indexed] == store.last_indexed and not store[indexed + 1] then
			names = store.held_names
		elseif not names and store[FEWEST_INDEXED] then
			names = index(store, #store)
		end
		if names and names[name] then
			return true
		end
		for position = 1, names and 0 or #store do
			if store[position].name == name then
				return true
			end
		end
		store = store.parent
	until not store
	return false
end

---@param store table
---@param ... string? Names, of which the first has been tried
---@return boolean
local function may_hold_later(store, ...)
	for position = 2, select("#", ...) do
		if may_hold(store, (select(position, ...))) then
			return true
		end
	end
	return false
end

---Written out for each look-up, as LuaJIT shares what it learns among the closures of one function.
---@param stock table<string, function>
---@return table<string, function>
local function look_ups(stock)
	local sum, more, flag, override = stock.Sum, stock.More, stock.Flag, stock.Override
	return {
		Sum = function(store, kind, cfg, ...)
			if may_hold(store, (...)) or (select("#", ...) > 1 and may_hold_later(store, ...)) then
				return sum(store, kind, cfg, ...)
			end
			return 0
		end,
		More = function(store, cfg, ...)
			if may_hold(store, (...)) or (select("#", ...) > 1 and may_hold_later(store, ...)) then
				return more(store, cfg, ...)
			end
			return 1
		end,
		Flag = function(store, cfg, ...)
			if may_hold(store, (...)) or (select("#", ...) > 1 and may_hold_later(store, ...)) then
				return flag(store, cfg, ...)
			end
		end,
		Override = function(store, cfg, ...)
			if may_hold(store, (...)) or (select("#", ...) > 1 and may_hold_later(store, ...)) then
				return override(store, cfg, ...)
			end
		end,
	}
end

function M.install()
	local stock, list, database = compat.class("ModStore"), compat.class("ModList"), compat.class("ModDB")
	local faster = look_ups(stock)
	for method in pairs(faster) do
		local parameters = table.concat(compat.parameters(stock[method]), ",")
		if parameters ~= (method == "Sum" and "modType,cfg" or "cfg") or list[method] ~= database[method] then
			return false
		end
	end

	-- The one method that renames a modifier in its place.
	local convert = list.ConvertModInternal
	list.ConvertModInternal = convert
		and function(self, ...)
			self.held_names, self.indexed_length = nil, nil
			return convert(self, ...)
		end
	table.insert(shortcuts.list, function(trial)
		for method, look_up in pairs(faster) do
			trial:set(list, method, look_up)
			trial:set(database, method, look_up)
		end
	end)
	return true
end

return M
