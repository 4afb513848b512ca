-- Item bases, and new items on them.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local lines = require("bridge.build.item.lines")

local M = {}

---@param name string
---@return string name, table base
function M.find(name)
	if data.itemBases[name] then
		return name, data.itemBases[name]
	end
	local names, folded = core.sorted_keys(data.itemBases), core.fold(name)
	for _, candidate in ipairs(names) do
		if core.fold(candidate) == folded then
			return candidate, data.itemBases[candidate]
		end
	end
	error(core.failure("No item base is named %q.%s", name:sub(1, 80), core.suggest(name, names)), 0)
end

---The base's own implicit modifiers in PoB's format.
---@param base table
---@param roll number?
---@return string[]
function M.implicit_lines(base, roll)
	return core.map(lines.split(base.implicit or ""), function(line)
		-- The level of a granted skill is no roll: it grows with the item's level.
		return "{implicit}" .. lines.rolled(line, line:find("^Grants Skill:") and 1 or roll)
	end)
end

---A rare with only its implicit modifiers.
---@param name string A key of `data.itemBases`
---@return Item
function M.blank(name)
	local implicits = table.concat(M.implicit_lines(data.itemBases[name]), "\n")
	return compat.new("Item", ("Rarity: RARE\nBlank\n%s\nImplicits: 0\n%s"):format(name, implicits))
end

---Flasks, charms and tinctures: they are switched on and off, and are at most magic.
---@param base table
---@return boolean
function M.is_flask(base)
	return (base.flask or base.charm or base.tincture) ~= nil
end

---Whether it is a life or mana flask.
---@param item Item
---@return boolean
function M.recovers(item)
	return item.base.flask ~= nil and (item.base.flask.life or item.base.flask.mana) ~= nil
end

return M
