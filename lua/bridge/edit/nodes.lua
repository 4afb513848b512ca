-- Finds, names, takes and refunds single passives.

local batch = require("bridge.edit.batch")
local core = require("bridge.core")
local lookup = require("bridge.edit.lookup")
local routes = require("bridge.build.routes")
local targets = require("bridge.edit.targets")

local M = {}

local PROMINENCE = { Keystone = 1, Notable = 2, Socket = 3, Mastery = 4 }

---@param node Node
---@return string
function M.label(node)
	return ("%s (%d)"):format(node.dn, node.id)
end

---Names the most prominent of some passives.
---@param nodes Node[]
---@return string
function M.labels(nodes)
	local sorted = { unpack(nodes) }
	table.sort(sorted, function(a, b)
		local first, second = PROMINENCE[a.type] or math.huge, PROMINENCE[b.type] or math.huge
		return first < second or first == second and a.id < b.id
	end)
	return core.some(core.map(sorted, M.label), 12)
end

---Such as "2 passives: Finesse (54142), Dexterity (60)".
---@param nodes Node[]
---@return string
function M.listed(nodes)
	return ("%s: %s"):format(core.counted(#nodes, "passive"), M.labels(nodes))
end

---@param spec Spec
---@return Node[] nodes In the order of their ids
function M.allocated(spec)
	return core.values(spec.allocNodes)
end

---@param node Node
---@return boolean
local function is_real(node)
	return node.dn ~= nil
		and node.linked[1] ~= nil
		and node.type ~= "OnlyImage"
		and (node.type ~= "Mastery" or node.masteryEffects ~= nil)
end

---@param spec Spec
---@param wanted string
---@return Node[] matches By the name that a passive has now, or had before a jewel or tattoo changed it
local function named(spec, wanted)
	local folded, matches, names, verdicts = core.fold(wanted), {}, {}, {}
	local function fits(name)
		if verdicts[name] == nil then
			verdicts[name], names[#names + 1] = core.fold(name) == folded, name
		end
		return verdicts[name]
	end
	for id, node in pairs(spec.nodes) do
		if node.dn and node.type ~= "OnlyImage" and (fits(node.dn) or fits((spec.tree.nodes[id] or node).dn)) then
			table.insert(matches, node)
		end
	end
	if not matches[1] then
		local in_cluster = core.filter(core.sorted_keys(spec.tree.clusterNodeMap or {}), function(name)
			return core.fold(name) == folded
		end)[1]
		local hint = in_cluster and " It comes from a cluster jewel: see create_cluster_jewel."
		core.fail("No passive is named %s.%s", lookup.quoted(wanted), hint or core.suggest(wanted, names))
	end
	table.sort(matches, function(a, b)
		return a.id < b.id
	end)
	return lookup.prefer(matches, is_real)
end

---@param wanted string
---@param matches Node[]
---@param search Search
local function fail_as_ambiguous(wanted, matches, search)
	local costs = {}
	for _, node in ipairs(matches) do
		local path = routes.path(search, node)
		costs[node] = node.alloc and 0 or path and #path or math.huge
	end
	table.sort(matches, function(a, b)
		return costs[a] < costs[b] or costs[a] == costs[b] and a.id < b.id
	end)
	local shown = core.map(matches, function(node)
		local cost = costs[node]
		local state = cost == 0 and "allocated" or cost < math.huge and core.counted(cost, "point") .. " away"
		return ("%d (%s)"):format(node.id, state or "out of reach")
	end)
	core.fail("%d passives are named %s. Give an id: %s.", #matches, lookup.quoted(wanted), core.some(shown, 8))
end

---@param build Build
---@param wanted string|integer A name, an id, or both as `label` writes them
---@param preferred (fun(node: Node): any)? Settles a name that several passives share
---@return Node
function M.find(build, wanted, preferred)
	local spec, text = build.spec, tostring(wanted)
	local id = lookup.number(text) or tonumber(text:match("%((%d+)%)%s*$") or "")
	if id then
		if not spec.nodes[id] then
			core.fail("This tree has no passive with the id %.0f.", id)
		end
		targets.hit(id)
		return spec.nodes[id]
	end
	local matches = named(spec, text)
	if matches[2] then
		local search = routes.outward(spec, 0)
		matches = lookup.prefer(matches, function(node)
			return node.alloc or search.previous[node] ~= nil
		end)
		matches = preferred and lookup.prefer(matches, preferred) or matches
		if matches[2] then
			fail_as_ambiguous(text, matches, search)
		end
	end
	targets.hit(matches[1].id)
	return matches[1]
end

---@param build Build
---@param wanted string
---@return Node
function M.find_allocated(build, wanted)
	local node = M.find(build, wanted, function(match)
		return match.alloc
	end)
	if not node.alloc then
		local granted = build.calcsTab.mainEnv.grantedPassives[node.id]
		core.fail("%s is not allocated%s.", M.label(node), granted and "; an item grants it" or "")
	end
	return node
end

---Whether taking or refunding a passive can change which others may be allocated.
---@param spec Spec
---@param node Node
---@return boolean
function M.changes_reach(spec, node)
	return spec:GetJewel(spec.jewels[node.id]) ~= nil
		or spec.intuitiveLeapLikeNodes ~= nil
			and (node.ascendancyName ~= nil or node.type == "Keystone" and spec.intuitiveLeapLikeNodes[1] ~= nil)
end

---@param spec Spec
---@param node Node
function M.refund(spec, node)
	if routes.is_start(node) then
		core.fail("%s is a starting point, not a passive. set_class and set_ascendancy change it.", M.label(node))
	end
	if node.isAttribute then
		spec.hashOverrides[node.id] = nil
	end
	spec:DeallocSingleNode(node)
	batch.changed_tree()
end

---Refunds the passives that an edit has left without a connection.
---@param spec Spec
---@param tolerated table<Node, boolean>
---@return Node[]
function M.refund_stranded(spec, tolerated)
	local lost = {}
	-- A refunded socket can strand the passives that its jewel held.
	repeat
		local stranded = routes.stranded(spec, tolerated)
		for _, node in ipairs(stranded) do
			M.refund(spec, node)
			table.insert(lost, node)
		end
	until not stranded[1]
	return lost
end

---The other options of a choice, such as those of the Ascendant.
---@param node Node
---@return Node[]
function M.rivals(node)
	local rivals = {}
	for _, parent in ipairs(node.isMultipleChoiceOption and node.linked or {}) do
		for _, other in ipairs(parent.isMultipleChoice and parent.linked or {}) do
			rivals[#rivals + 1] = other.isMultipleChoiceOption and other ~= node and other or nil
		end
	end
	return rivals
end

---Marks one passive as allocated, connected or not.
---@param spec Spec
---@param node Node
---@param set integer
---@param note Note
function M.take(spec, node, set, note)
	if routes.is_start(node) then
		core.fail("%s is a starting point, not a passive. set_class and set_ascendancy change it.", M.label(node))
	elseif set ~= 0 and routes.is_shared(node) then
		core.fail("%s cannot belong to one weapon set: no keystone, socket or ascendancy passive can.", M.label(node))
	end
	for _, rival in ipairs(M.rivals(node)) do
		if rival.alloc then
			M.refund(spec, rival)
			note("Refunded %s, as only one of these options can be taken.", M.label(rival))
		end
	end
	node.alloc, spec.allocNodes[node.id] = true, node
	node.allocMode = spec.allocMode and set
	batch.changed_tree()
end

---@param spec Spec
---@param node Node
---@param set integer
---@return string
function M.why_unreachable(spec, node, set)
	local key = routes.missing_key(spec, node)
	if key then
		return ("it needs %s"):format(M.label(key))
	elseif node.ascendancyName then
		return ("it belongs to the ascendancy %s, which set_ascendancy chooses"):format(node.ascendancyName)
	elseif not node.linked[1] then
		return "it has no connections, so only an anoint or a jewel can grant it"
	elseif set ~= 0 then
		return ("no path for weapon set %d leads to it"):format(set)
	end
	return "no path leads to it"
end

---Allocates a passive by the shortest path, or fails.
---@param build Build
---@param node Node
---@param note Note
---@param set integer? The weapon set; both by default
---@return Node[] taken In the order walked
function M.allocate(build, node, note, set)
	local spec = build.spec
	set = set or 0
	if node.alloc and routes.weapon_set(node) == set then
		return {}
	end
	local alone = routes.can_leap_to(node)
		or routes.is_start(node)
		or set ~= 0 and (node.alloc or routes.is_shared(node))
	local path = alone and { node } or routes.path(routes.outward(spec, set), node)
	if not path then
		core.fail("%s cannot be allocated: %s.", M.label(node), M.why_unreachable(spec, node, set))
	end
	---@cast path Node[]
	local promoted = core.filter(path, function(step)
		return step ~= node and routes.weapon_set(step) ~= 0 and set == 0
	end)
	if promoted[1] then
		note("The path to %s made weapon-set passives count for both sets: %s.", node.dn, M.labels(promoted))
	end
	local rebuild = false
	for _, step in ipairs(path) do
		M.take(spec, step, set, note)
		rebuild = rebuild or M.changes_reach(spec, step)
	end
	if rebuild then
		batch.rebuild_tree(build)
	end
	return path
end

return M
