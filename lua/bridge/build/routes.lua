-- Routes and connections in the passive tree, by PoB's rules. PoB works these out for every node after each
-- change, which is too slow for a batch, and breaks ties by the order of a hash table.

local core = require("bridge.core")

local M = {}

---@param node Node
---@return boolean
function M.is_start(node)
	return node.type == "ClassStart" or node.type == "AscendClassStart"
end

---Whether a passive counts for both weapon sets whatever the player chooses.
---@param node Node
---@return boolean
function M.is_shared(node)
	return not not (node.ascendancyName or node.type == "Keystone" or node.type == "Socket" or node.containJewelSocket)
end

---@param node Node
---@return integer set 0 for both
function M.weapon_set(node)
	return node.allocMode or 0
end

---@param spec Spec
---@param node Node
---@return Node? key A passive that must be allocated first, and is not
function M.missing_key(spec, node)
	for _, id in ipairs(node.unlockConstraint and node.unlockConstraint.nodes or {}) do
		if not spec.allocNodes[id] then
			return spec.nodes[id]
		end
	end
	return nil
end

---The class and ascendancy starts, and those of other classes that a jewel opens.
---@param spec Spec
---@return Node[]
local function starts(spec)
	return core.map(core.sorted_keys(spec.allocNodes), function(id)
		local node, jewel = spec.allocNodes[id], spec:GetJewel(spec.jewels[id])
		local class = jewel and jewel.jewelData.alternateClassStart
		local other_start = class and spec.nodes[(spec.tree.classStartNodeNameMap or {})[class]]
		return M.is_start(node) and node or other_start
	end)
end

---@class Search
---@field order Node[] Nearest first
---@field previous table<Node, Node|false> False for a node that the search began at

---Searches breadth first.
---@param spec Spec
---@param roots Node[]
---@param may_enter fun(node: Node): any
---@return Search
function M.search(spec, roots, may_enter)
	local order, previous = {}, {}
	for _, root in ipairs(roots) do
		order[#order + 1], previous[root] = root, false
	end
	for _, node in ipairs(order) do
		for _, link in ipairs(node.type ~= "Mastery" and node.linked or {}) do
			-- Links to cluster jewel nodes can outlive the node.
			local other = spec.nodes[link.id]
			if
				other
				and previous[other] == nil
				and not M.is_start(other)
				and (node.ascendancyName == other.ascendancyName or (node.alloc and not other.ascendancyName))
				and not M.missing_key(spec, other)
				and may_enter(other)
			then
				order[#order + 1], previous[other] = other, node
			end
		end
	end
	return { order = order, previous = previous }
end

---The way to a node, in the order walked and without the root; nil if the search did not reach it.
---@param search Search
---@param target Node
---@return Node[]?
function M.path(search, target)
	if search.previous[target] == nil then
		return nil
	end
	local path, node = {}, target
	while search.previous[node] do
		table.insert(path, 1, node)
		node = search.previous[node] --[[@as Node]]
	end
	return path
end

---The allocated passives that lead back to a start with this weapon set in hand.
---@param spec Spec
---@param set integer
---@return Search
function M.connected(spec, set)
	return M.search(spec, starts(spec), function(node)
		return node.alloc and (M.weapon_set(node) == 0 or M.weapon_set(node) == set)
	end)
end

---The shortest ways out from the allocated tree. A way for both weapon sets may take over the passives of one.
---@param spec Spec
---@param set integer
---@return Search
function M.outward(spec, set)
	return M.search(spec, M.connected(spec, set).order, function(node)
		return set == 0 or not M.is_shared(node) and (not node.alloc or M.weapon_set(node) == set)
	end)
end

---Whether a jewel such as Thread of Hope lets a passive stand without a connection.
---@param node Node
---@return boolean
function M.can_leap_to(node)
	for _, provider in ipairs(node.type ~= "Mastery" and node.intuitiveLeapLikesAffecting or {}) do
		if provider.alloc and provider ~= node then
			return true
		end
	end
	return false
end

---The allocated passives that nothing holds in place.
---@param spec Spec
---@param except table<Node, boolean>?
---@return Node[]
function M.stranded(spec, except)
	local connected = {}
	return core.map(core.sorted_keys(spec.allocNodes), function(id)
		local node = spec.allocNodes[id]
		local set = M.weapon_set(node)
		connected[set] = connected[set] or M.connected(spec, set).previous
		return connected[set][node] == nil and not M.can_leap_to(node) and not (except and except[node]) and node or nil
	end)
end

---The passives that PoB accepts though these rules do not, for `stranded` to leave alone.
---@param spec Spec
---@return table<Node, boolean>
function M.tolerated(spec)
	return core.set_of(M.stranded(spec))
end

return M
