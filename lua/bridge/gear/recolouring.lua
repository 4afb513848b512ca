-- Where a socket of its colour gives a gem quality: the worn items that other colours would suit better.

local colours = require("bridge.build.item.colours")
local core = require("bridge.core")

local M = {}

---@return table
function M.survey()
	return {}
end

---@param build Build
---@return Move[]
function M.moves(build)
	return core.map(colours.give_quality(build) and colours.mismatches(build) or {}, function(one)
		return {
			id = one.slot,
			name = "Sockets " .. one.suited,
			details = { slot = one.slot, how = "recolour it, or move its gems" },
			edits = { { op = "edit_item", slot = one.slot, sockets = one.suited } },
		}
	end)
end

return M
