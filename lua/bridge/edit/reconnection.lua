-- Finds the ways back to the passives that a new version of the tree has cut off.

local choices = require("bridge.edit.choices")
local core = require("bridge.core")
local routes = require("bridge.build.routes")

local M = {}

---How many new passives a cut-off one is worth as a way to it.
local WORTH = { Normal = 1, Notable = 4, Keystone = 8, Socket = 8 }

---@param node Node
---@return integer
local function worth(node)
	return (node.isAttribute or isValueInArray(choices.ATTRIBUTES, node.dn)) and 0 or WORTH[node.type] or 0
end

---@param spec Spec
---@param node Node
---@param set integer? Nil to take it out
local function mark(spec, node, set)
	node.alloc, node.allocMode, spec.allocNodes[node.id] = set ~= nil, spec.allocMode and (set or 0), set and node
end

---Ascendancies and weapon sets have points of their own, which no refund elsewhere brings back.
---@param spec Spec
---@param most integer[] Of the ascendancy, and of each weapon set
---@return boolean
local function is_within(spec, most)
	local _, of_ascendancy, _, _, of_first, of_second = spec:CountAllocNodes()
	return of_ascendancy <= most[1] and (of_first or 0) <= most[2] and (of_second or 0) <= most[3]
end

---@param spec Spec
---@param passives Node[] Each hangs on the tree or on an earlier one
---@param set integer
---@param most integer[]
---@return integer count Of the first ones, for which there were points
local function take(spec, passives, set, most)
	for index, node in ipairs(passives) do
		mark(spec, node, set)
		if not is_within(spec, most) then
			mark(spec, node, nil)
			return index - 1
		end
	end
	return #passives
end

---Joins the nearest cut-off piece of one weapon set to the tree, if it is worth the way.
---@param spec Spec
---@param cut_off table<Node, integer> Loses that piece
---@param set integer
---@param most integer[]
---@return boolean found
local function join_nearest(spec, cut_off, set, most)
	local search = routes.search(spec, routes.connected(spec, set).order, function(node)
		local is_plain = node.type ~= "Keystone" and node.type ~= "Mastery" and not node.isMultipleChoiceOption
		local is_free = not (node.alloc or cut_off[node]) and is_plain and (set == 0 or not routes.is_shared(node))
		return cut_off[node] == set or is_free
	end)
	local nearest = core.filter(search.order, function(node)
		return cut_off[node] == set
	end)[1]
	if not nearest then
		return false
	end
	local piece, way, value =
		routes.search(spec, { nearest }, function(node)
			return cut_off[node] == set
		end).order, routes.path(search, nearest) or {}, 0
	table.remove(way)
	for _, node in ipairs(piece) do
		cut_off[node], value = nil, value + worth(node)
	end
	if #way <= value and take(spec, core.append({ unpack(way) }, piece), set, most) <= #way then
		for _, node in ipairs(way) do
			mark(spec, node, nil)
		end
	end
	return true
end

---The passives that the new tree is to have, each with its weapon set.
---@param old Spec
---@param new Spec As PoB converts it. It is of no use afterwards
---@param points Points Of the old tree
---@return table<integer, integer>
function M.plan(old, new, points)
	local wanted, cut_off, connected = {}, {}, {}
	for id, node in pairs(old.allocNodes) do
		local now, set = new.nodes[id], routes.weapon_set(node)
		connected[set] = connected[set] or routes.connected(old, set).previous
		if not (now and new.tree.nodes[id]) or now.type == "Mastery" or connected[set][node] == nil then
			-- It comes back by itself with its notable, or with the jewel that holds it.
			wanted[id] = set
		elseif not now.alloc and (now.type ~= "Keystone" or node.type == "Keystone") then
			cut_off[now] = routes.is_shared(now) and 0 or set
		end
	end
	for _, node in ipairs(routes.stranded(new)) do
		cut_off[node] = not wanted[node.id] and routes.weapon_set(node) or nil
		mark(new, node, wanted[node.id])
	end
	local of_a_set = points.weapon_set_available or 0
	local most = {
		math.max(points.ascendancy_available, points.ascendancy_used),
		math.max(of_a_set, points.weapon_set_1_used or 0),
		math.max(of_a_set, points.weapon_set_2_used or 0),
	}
	for set = 0, 2 do
		repeat
			local found = join_nearest(new, cut_off, set, most)
		until not found
	end
	for id, node in pairs(new.allocNodes) do
		wanted[id] = routes.weapon_set(node)
	end
	return wanted
end

return M
