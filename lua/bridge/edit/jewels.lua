-- Edits that make the jewels which change the passive tree.

local batch = require("bridge.edit.batch")
local clusters = require("bridge.build.item.clusters")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local equipment = require("bridge.edit.equipment")
local nodes = require("bridge.edit.nodes")
local slots = require("bridge.build.item.slots")
local timeless = require("bridge.build.item.timeless")

local M = {}

---@param build Build
---@param edit { seed: integer, conqueror: string, jewel: string?, socket: string?, variants: string[]? }
---@param note Note
---@return string
function M.equip_timeless(build, edit, note)
	local item = timeless.make(edit)
	local slot = slots.choose(build, item, edit.socket)
	local socket = slot.nodeId and build.spec.nodes[slot.nodeId]
	if not socket or socket.expansionJewel and socket.expansionJewel.size < 2 then
		core.fail("%s has no radius, so a timeless jewel does nothing there. Name another `socket`.", slot.slotName)
	end
	local done = equipment.put(build, item, slot, note)
	local conquered = core.filter(core.sorted_keys(build.spec.allocNodes), function(id)
		return build.spec.allocNodes[id].conqueredBy and build.spec.allocNodes[id].type ~= "Socket"
	end)
	local keystones = core.map(conquered, function(id)
		local node = build.spec.allocNodes[id]
		return node.type == "Keystone" and ("%s becomes %s"):format(build.spec.tree.nodes[node.id].dn, node.dn)
	end)
	if keystones[1] then
		note("%s.", table.concat(keystones, "; "))
	end
	if not compat_items.knows_seeds(item.title) then
		note("Warning: PoB does not calculate what the seed of %s does to notables.", item.title)
	end
	return ("%s It conquers %s."):format(done, core.counted(#conquered, "allocated passive"))
end

---@param build Build
---@param edit { socket: string?, enchant: string, count: integer?, notables: string[]?, affixes: string[]?, allocate: boolean? }
---@param note Note
---@return string
function M.create_cluster_jewel(build, edit, note)
	local item, spec = clusters.make(edit), build.spec
	local named, taken = edit.socket and slots.named(build, edit.socket), {}
	local function allocate(node)
		core.append(taken, nodes.allocate(build, node, note))
	end
	local socket = named and named.nodeId and spec.nodes[named.nodeId]
	if socket then
		allocate(socket)
		batch.rebuild_tree(build)
	end
	local slot = slots.choose(build, item, edit.socket)
	local done = equipment.put(build, item, slot, note)

	local sockets = {}
	for _, graph in pairs(spec.subGraphs) do
		for _, node in ipairs(graph.parentSocket.id == slot.nodeId and graph.nodes or {}) do
			if node.type == "Notable" and edit.allocate ~= false then
				allocate(spec.nodes[node.id])
			end
			sockets[#sockets + 1] = node.type == "Socket" and tostring(node.id) or nil
		end
	end
	return done
		.. (taken[1] and (" Allocated %s."):format(nodes.listed(taken)) or "")
		.. (sockets[1] and (" Its own sockets: %s."):format(table.concat(sockets, ", ")) or "")
end

return M
