-- Jewels that work only with something else: with their twin, with new passives, or in another socket.

local cluster_setup = require("bridge.jewels.cluster_setup")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local crafted = require("bridge.gear.crafted")
local forbidden = require("bridge.jewels.forbidden")
local leaps = require("bridge.jewels.leaps")
local relocation = require("bridge.jewels.relocation")
local slots = require("bridge.build.item.slots")

local M = {}

---@param build Build
---@return table
function M.survey(build)
	return { places = crafted.places(build, slots.matching(build, "jewels")) }
end

---Each notable that such a jewel could bring, alone.
---@param build Build
---@return Part[]
function M.parts(build)
	local nodes = leaps.notables(build)
	core.append(nodes, compat_items.has_cluster_jewels() and cluster_setup.notables(build) or {})
	return core.map(nodes, function(node)
		return { id = tostring(node.id), probe = { { kind = "add_nodes", nodes = { node.id } } } }
	end)
end

---@param build Build
---@param args OptionArgs
---@return Move[]
function M.moves(build, args)
	local found = forbidden.moves(build, args)
	core.append(found, leaps.moves(build, args))
	core.append(found, relocation.moves(build, args))
	return core.append(found, compat_items.has_cluster_jewels() and cluster_setup.moves(build, args) or {})
end

return M
