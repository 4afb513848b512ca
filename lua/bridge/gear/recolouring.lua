-- The worn items that other colours would suit better. They are advice where a socket of its colour gives a gem quality.

local colours = require("bridge.build.item.colours")
local core = require("bridge.core")

local M = {}

---@return table
function M.survey()
	return {}
end

---@param build Build
---@param is_wanted fun(mismatch: table): any
---@return Move[]
local function recolourings(build, is_wanted)
	return core.map(core.filter(colours.mismatches(build), is_wanted), function(one)
		return {
			id = one.slot,
			name = "Sockets " .. one.suited,
			details = { slot = one.slot, how = "recolour it, or move its gems" },
			edits = { { op = "edit_item", slot = one.slot, sockets = one.suited } },
		}
	end)
end

---@param build Build
---@return Move[]
function M.moves(build)
	return recolourings(build, function()
		return colours.give_quality(build)
	end)
end

---Of the items that lack a colour.
---@param build Build
---@return Move[]
function M.of_all(build)
	return recolourings(build, function(one)
		return one.lacking > 0
	end)
end

return M
