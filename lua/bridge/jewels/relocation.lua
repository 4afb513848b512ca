-- A worn jewel in a better socket: one that takes fewer points, or one with other passives in its radius.

local core = require("bridge.core")
local crafted = require("bridge.gear.crafted")
local inspect = require("bridge.probe.inspect")
local items = require("bridge.build.items")
local moves = require("bridge.probe.moves")
local passives = require("bridge.build.passives")
local routes = require("bridge.build.routes")
local tree_moves = require("bridge.tree.passives")

local M = {}

---The socket and the small passives that serve only to reach it.
---@param socket Node
---@return Node[]
local function stem_of(socket)
	local stem, node = {}, socket
	while node do
		local onward = core.filter(node.linked, function(other)
			return other.alloc and not isValueInArray(stem, other)
		end)
		local is_plain = node == socket or node.type == "Normal" and not passives.is_unmeasured(node)
		local is_stem = is_plain and #onward == 1 and routes.weapon_set(node) == 0
		stem[#stem + 1] = is_stem and node or nil
		node = is_stem and onward[1] or nil
	end
	return stem
end

---@param build Build
---@param from string
---@param to string
---@return Move move The jewels of both change places
local function exchanging(build, from, to)
	local one =
		{ id = from .. to, name = ("%s in %s"):format(crafted.worn_name(build, from), to), probe = {}, edits = {} }
	one.details, one.family, one.inexact = { how = "move it from " .. from }, from, true
	for index, pair in ipairs({ { from, to }, { to, from } }) do
		local item = items.in_slot(build, build.itemsTab.slots[pair[1]])
		one.probe[index] = { kind = "item", slot = pair[2], text = item and item:BuildRaw() }
		one.edits[#one.edits + 1] = item and { op = "equip_item", slot = pair[2], item = tostring(item.id) }
	end
	return one
end

---@param build Build
---@param from string
---@param stem Node[]
---@param to { slot: string, path: Node[] }
---@return Move?
local function moving(build, from, stem, to)
	for _, node in ipairs(to.path[1].linked) do
		if isValueInArray(stem, node) then
			return nil
		end
	end
	local one, way, gone = exchanging(build, from, to.slot), core.pluck(to.path, "id"), core.pluck(stem, "id")
	core.append(one.probe, { { kind = "add_nodes", nodes = way }, { kind = "remove_nodes", nodes = gone } })
	table.insert(one.edits, 1, { op = "allocate_path", nodes = core.map(way, tostring) })
	table.insert(one.edits, { op = "allocate_path", remove = core.map(gone, tostring) })
	one.points, one.claims = #way - #gone, moves.path_claims(to.path)
	return one
end

---@param build Build
---@param args OptionArgs
---@return Move[]
function M.moves(build, args)
	local found = {}
	local sockets = core.filter(args.places, function(name)
		return build.itemsTab.slots[name].nodeId
	end)
	for _, from in ipairs(sockets) do
		local slot = build.itemsTab.slots[from]
		local item = items.in_slot(build, slot)
		if item and not inspect.shapes_tree(item) then
			local stem = stem_of(build.spec.nodes[slot.nodeId])
			for _, to in ipairs(tree_moves.empty_sockets(build, #stem - 1)) do
				found[#found + 1] = moving(build, from, stem, to)
			end
			for _, to in ipairs(item.jewelRadiusIndex and sockets or {}) do
				found[#found + 1] = to ~= from and exchanging(build, from, to) or nil
			end
		end
	end
	return found
end

return M
