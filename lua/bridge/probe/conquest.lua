-- Tries a timeless jewel in a probe. PoB conquers passives only while it rebuilds a whole tree, so this has it
-- rebuild a sketch: copies of the few passives that matter, without links.

local core = require("bridge.core")
local timeless = require("bridge.build.item.timeless")

local M = {}

local CONQUERABLE = { Normal = true, Notable = true, Keystone = true }

---@param build Build
---@return integer[] sockets The allocated ones that hold a timeless jewel
function M.worn(build)
	return core.filter(core.sorted_keys(build.spec.jewels), function(id)
		local item = build.spec.allocNodes[id] and build.itemsTab.items[build.spec.jewels[id]]
		return item and item.jewelData and item.jewelData.conqueredBy
	end)
end

---@param spec Spec
---@param socket integer
---@param item Item
---@return Node[] nodes By id
function M.in_radius(spec, socket, item)
	local radii = spec.nodes[socket].nodesInRadius
	return core.map(core.sorted_keys(radii and radii[item.jewelRadiusIndex] or {}), function(id)
		local node = spec.nodes[id]
		return node and CONQUERABLE[node.type] and not node.ascendancyName and node
	end)
end

---The passives that a worn jewel has conquered. An Abyss jewel takes its own from a table, and has no radius.
---@param spec Spec
---@param socket integer
---@param item Item
---@return Node[] nodes By id
function M.conquered_by(spec, socket, item)
	if item.jewelRadiusIndex then
		return M.in_radius(spec, socket, item)
	end
	return core.filter(core.values(spec.nodes), function(node)
		return node.conqueredBy
			and CONQUERABLE[node.type]
			and node.conqueredBy.conqueror.type == item.jewelData.conqueredBy.conqueror.type
			and spec.tree.nodes[node.id]
	end)
end

---@param build Build
---@param node Node
---@return boolean
function M.is_held(build, node)
	return build.spec.allocNodes[node.id] ~= nil or build.calcsTab.mainEnv.grantedPassives[node.id] ~= nil
end

---Copies of passives as they are with this jewel alone, or with none.
---@param spec Spec
---@param nodes Node[]
---@param socket integer?
---@param item Item?
---@return table<integer, Node>
function M.redrawn(spec, nodes, socket, item)
	local copies = {}
	for _, node in ipairs({ socket and spec.nodes[socket] or nodes[1], unpack(nodes) }) do
		-- PoB's nodes inherit from the tree's, which no jewel or tattoo has changed.
		copies[node.id] = setmetatable({ sd = {}, depends = {}, linked = {}, alloc = false }, {
			__index = spec.tree.nodes[node.id],
		})
	end
	local sketch = setmetatable({
		nodes = copies,
		-- The socket passes for allocated, yet there is nothing to walk.
		allocNodes = setmetatable({}, { __index = socket and { [socket] = copies[socket] } }),
		jewels = socket and { [socket] = 1 } or {},
		build = setmetatable({ itemsTab = { items = { item } } }, { __index = spec.build }),
		ignoredNodes = {},
	}, { __index = spec })
	sketch:BuildAllDependsAndPaths()
	return copies
end

---@param trial Trial
---@param nodes Node[]
---@param socket integer?
---@param item Item?
local function redraw(trial, nodes, socket, item)
	local spec = trial.build.spec
	local copies = M.redrawn(spec, nodes, socket, item)
	for _, node in ipairs(nodes) do
		local copy = copies[node.id]
		copy.alloc, copy.linked = node.alloc, node.linked
		trial:set(spec.nodes, node.id, copy)
		trial:set(spec.allocNodes, node.id, node.alloc and copy or nil)
	end
end

---@param trial Trial
---@param keep_keystones boolean?
local function take_off(trial, keep_keystones)
	local build = trial.build
	for _, socket in ipairs(M.worn(build)) do
		local item = build.itemsTab.items[build.spec.jewels[socket]]
		local freed = core.filter(M.conquered_by(build.spec, socket, item), function(node)
			return M.is_held(build, node) and not (keep_keystones and node.type == "Keystone")
		end)
		redraw(trial, freed)
		trial:put_item(build.itemsTab.sockets[socket], nil)
	end
end

---Keystones stay conquered, as they decide what the build is.
---@param trial Trial
function M.without_jewel(trial)
	take_off(trial, true)
end

---@class TimelessTweak
---@field socket integer
---@field conqueror string
---@field seed integer
---@field variants string[]
---@field take integer[] Passives to allocate as well
---@field displaced_to integer? Where the jewel that is in the socket goes

---@param trial Trial
---@param tweak TimelessTweak
function M.with_jewel(trial, tweak)
	local build, item = trial.build, timeless.make(tweak)
	local spec, sockets = build.spec, build.itemsTab.sockets
	take_off(trial)
	if tweak.displaced_to then
		trial:put_item(sockets[tweak.displaced_to], build.itemsTab.items[spec.jewels[tweak.socket]])
	end
	trial:put_item(sockets[tweak.socket], item)
	local conquered = core.filter(M.in_radius(spec, tweak.socket, item), function(node)
		return M.is_held(build, node) or isValueInArray(tweak.take, node.id)
	end)
	redraw(trial, conquered, tweak.socket, item)
	local freed = core.map(tweak.take, function(id)
		local node = spec.nodes[id]
		return node.conqueredBy and node.conqueredBy ~= item.jewelData.conqueredBy and node.type ~= "Socket" and node
	end)
	redraw(trial, freed)
	for _, id in ipairs(tweak.take) do
		trial:mark("addNodes", spec.nodes[id])
	end
end

return M
