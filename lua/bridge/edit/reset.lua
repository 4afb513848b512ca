-- Refunds a tree, down to what a player would want to build on.

local core = require("bridge.core")
local nodes = require("bridge.edit.nodes")
local routes = require("bridge.build.routes")
local specs = require("bridge.edit.specs")

local M = {}

---@param node Node
---@return boolean
local function is_common(node)
	return node.alloc and routes.weapon_set(node) == 0
end

---Adds the targets to `kept`, nearest first, each with its shortest route through allocated passives.
---@param spec Spec
---@param kept Node[]
---@param targets table<Node, boolean>
local function keep_routes(spec, kept, targets)
	repeat
		local search = routes.search(spec, kept, is_common)
		local nearest = core.filter(search.order, function(node)
			return targets[node] and search.previous[node]
		end)[1]
		core.append(kept, nearest and routes.path(search, nearest) or {})
	until not nearest
end

---@param build Build
---@param edit { keep_ascendancy: boolean?, keep_keystones: boolean?, keep_jewels: boolean? }
---@param note Note
---@return string
function M.reset_tree(build, edit, note)
	local spec = build.spec
	specs.fix_level(build, note)

	local allocated = nodes.allocated(spec)
	local from_class = routes.search(spec, { spec.nodes[spec.curClass.startNodeId] }, is_common)
	local kept, targets = {}, {}
	for _, node in ipairs(allocated) do
		local jewel = edit.keep_jewels ~= false and spec:GetJewel(spec.jewels[node.id])
		if routes.is_start(node) or node.ascendancyName then
			kept[#kept + 1] = (routes.is_start(node) or edit.keep_ascendancy ~= false) and node or nil
		elseif jewel or node.type == "Keystone" and edit.keep_keystones ~= false then
			targets[node] = true
		end
		-- Split Personality grows with the length of its route.
		for _, step in
			ipairs(jewel and jewel.jewelData.jewelIncEffectFromClassStart and routes.path(from_class, node) or {})
		do
			table.insert(kept, step)
		end
	end
	keep_routes(spec, kept, targets)
	-- What is left hangs on a start that a jewel opens, or on no connection at all.
	local connected = routes.connected(spec, 0)
	for _, node in ipairs(allocated) do
		if targets[node] and not isValueInArray(kept, node) then
			core.append(kept, routes.path(connected, node) or { node })
		end
	end

	for _, node in ipairs(allocated) do
		if not isValueInArray(kept, node) then
			nodes.refund(spec, node)
		end
	end
	nodes.refund_stranded(spec, {})
	local left = core.filter(allocated, function(node)
		return node.alloc and targets[node]
	end)
	local refunded = core.counted(#allocated - #core.sorted_keys(spec.allocNodes), "passive")
	local routes_kept = left[1] and (" Kept the routes to %s."):format(nodes.labels(left)) or ""
	return ("Refunded %s.%s"):format(refunded, routes_kept)
end

return M
