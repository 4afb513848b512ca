-- Edits of the active passive tree.

local batch = require("bridge.edit.batch")
local choices = require("bridge.edit.choices")
local core = require("bridge.core")
local lookup = require("bridge.edit.lookup")
local nodes = require("bridge.edit.nodes")
local routes = require("bridge.build.routes")

local M = {}

---@param node Node
---@return boolean
local function is_free(node)
	return not node.alloc
end

---@param node Node
---@return boolean
local function is_next_to_tree(node)
	return core.where(node.linked, "alloc")[1] ~= nil
end

---Masteries of one name offer the same effects, so of those next to the tree any free one will do.
---@param build Build
---@param wanted string
---@param may_swap boolean Whether an allocated mastery could be meant
---@return Node
local function find_target(build, wanted, may_swap)
	local first_free
	return nodes.find(build, wanted, function(node)
		if node.alloc or node.type ~= "Mastery" then
			return node.alloc and may_swap or not node.alloc and not may_swap
		end
		first_free = first_free or is_next_to_tree(node) and node
		return node == first_free
	end)
end

---@param spec Spec
---@param loose Node[]
local function fail_if_any_loose(spec, loose)
	if #loose == 1 and not routes.path(routes.outward(spec, 0), loose[1]) then
		core.fail("%s cannot be allocated: %s.", nodes.label(loose[1]), nodes.why_unreachable(spec, loose[1], 0))
	elseif loose[1] then
		core.fail("This would leave nothing to connect %s.", nodes.listed(loose))
	end
end

---@param build Build
---@param node Node
---@param edit table With any of effect, weapon_set and attribute
---@param note Note
---@return string
local function allocate(build, node, edit, note)
	local spec = build.spec
	local for_set = choices.check_weapon_set(spec, edit.weapon_set)
	local attribute = choices.find_attribute(spec, edit.attribute)
	local was_allocated, label, effect = node.alloc, nodes.label(node), ""
	if edit.effect or node.type == "Mastery" and not was_allocated then
		local id, old = choices.find_effect(spec, node, edit.effect), spec.masterySelections[node.id]
		choices.choose_effects(spec, { [node.id] = id }, note)
		effect = (' with "%s"'):format(choices.effect_text(spec, id))
		if was_allocated and old ~= id then
			return ('%s now gives "%s" instead of "%s".'):format(
				label,
				choices.effect_text(spec, id),
				choices.effect_text(spec, old)
			)
		end
	end

	local tolerated = was_allocated and edit.weapon_set and routes.tolerated(spec)
	local taken = nodes.allocate(build, node, note, edit.weapon_set or routes.weapon_set(node))
	local attributes = choices.choose_attributes(build, taken[1] and taken or { node }, attribute)
	if tolerated and taken[1] then
		fail_if_any_loose(spec, routes.stranded(spec, tolerated))
		return ("%s is now allocated%s."):format(label, for_set ~= "" and for_set or " for both weapon sets")
	elseif was_allocated then
		return ("%s was already allocated%s."):format(label, attributes)
	end
	table.remove(taken)
	local notable = core.filter(taken, function(step)
		return step.type ~= "Normal"
	end)
	local way = taken[1] and (" and %s on the way"):format(core.counted(#taken, "passive")) or ""
	local among = notable[1] and (" (%s among them)"):format(nodes.labels(notable)) or ""
	return ("Allocated %s%s%s%s%s%s."):format(label, effect, way, among, for_set, attributes)
end

---@param build Build
---@param edit { node: string, effect: string?, weapon_set: integer?, attribute: string? }
---@param note Note
---@return string
function M.allocate_node(build, edit, note)
	return allocate(build, find_target(build, edit.node, false), edit, note)
end

---@param build Build
---@param edit { node: string, effect: string }
---@param note Note
---@return string
function M.set_mastery(build, edit, note)
	return allocate(build, find_target(build, edit.node, true), edit, note)
end

---@param build Build
---@param edit { nodes: string[]?, masteries: table<string, string>? }
---@return Node[] wanted, table<integer, integer> effects
local function find_wanted(build, edit)
	local wanted, seen, effects = {}, {}, {}
	local function add(node)
		wanted[#wanted + 1], seen[node] = not seen[node] and node or nil, true
	end
	for _, name in ipairs(edit.nodes or {}) do
		add(nodes.find(build, name, is_free))
	end
	for _, name in ipairs(core.sorted_keys(edit.masteries or {})) do
		local node = find_target(build, name, true)
		effects[node.id] = choices.find_effect(build.spec, node, edit.masteries[name])
		add(node)
	end
	for _, node in ipairs(wanted) do
		if node.type == "Mastery" and not node.alloc and not effects[node.id] then
			choices.find_effect(build.spec, node, nil)
		end
		for _, rival in ipairs(nodes.rivals(node)) do
			if seen[rival] then
				core.fail("Only one of %s and %s can be taken.", nodes.label(node), nodes.label(rival))
			end
		end
	end
	return wanted, effects
end

---@param build Build
---@param edit { nodes: string[]?, remove: string[]?, masteries: table?, weapon_set: integer?, attribute: string? }
---@param note Note
---@return string
function M.allocate_path(build, edit, note)
	local spec = build.spec
	local for_set = choices.check_weapon_set(spec, edit.weapon_set)
	local attribute = choices.find_attribute(spec, edit.attribute)
	local tolerated, rebuild = routes.tolerated(spec), false

	local removed = core.map(edit.remove or {}, function(name)
		return nodes.find_allocated(build, name)
	end)
	for _, node in ipairs(removed) do
		nodes.refund(spec, node)
		rebuild = rebuild or nodes.changes_reach(spec, node)
	end
	local wanted, effects = find_wanted(build, edit)
	if not wanted[1] and not removed[1] then
		core.fail("Give `nodes`, `remove` or `masteries`.")
	end
	choices.choose_effects(spec, effects, note)
	local taken = core.filter(wanted, function(node)
		local moves = edit.weapon_set and edit.weapon_set ~= routes.weapon_set(node) and not routes.is_shared(node)
		return not node.alloc or moves and not routes.is_start(node)
	end)
	for _, node in ipairs(taken) do
		nodes.take(spec, node, edit.weapon_set or 0, note)
		rebuild = rebuild or nodes.changes_reach(spec, node)
	end
	local attributes = choices.choose_attributes(build, taken, attribute)

	if rebuild then
		local expected = core.sorted_keys(spec.allocNodes)
		batch.rebuild_tree(build)
		fail_if_any_loose(
			spec,
			core.map(expected, function(id)
				return not spec.allocNodes[id] and spec.nodes[id] or nil
			end)
		)
	end
	fail_if_any_loose(spec, routes.stranded(spec, tolerated))

	local said = {}
	said[#said + 1] = removed[1] and ("Refunded %s."):format(nodes.listed(removed))
	said[#said + 1] = taken[1] and ("Allocated %s%s%s."):format(nodes.listed(taken), for_set, attributes)
	for _, id in ipairs(core.sorted_keys(effects)) do
		table.insert(
			said,
			('%s gives "%s".'):format(nodes.label(spec.nodes[id]), choices.effect_text(spec, effects[id]))
		)
	end
	return said[1] and table.concat(said, " ") or "These passives were already allocated."
end

---@param build Build
---@param edit { node: string }
---@param note Note
---@return string
function M.deallocate_node(build, edit, note)
	local spec, node = build.spec, nodes.find_allocated(build, edit.node)
	local tolerated = routes.tolerated(spec)
	nodes.refund(spec, node)
	local lost = nodes.refund_stranded(spec, tolerated)
	if lost[1] then
		note("Also lost, as they hung on %s, %s.", node.dn, nodes.listed(lost))
	end
	if spec.intuitiveLeapLikeNodes and node.ascendancyName then
		batch.rebuild_tree(build)
	end
	return ("Refunded %s."):format(nodes.label(node))
end

---The allocated travel nodes that an id, an attribute's name or "all" stands for.
---@param build Build
---@param wanted string
---@return Node[]
local function find_travel_nodes(build, wanted)
	local spec, folded = build.spec, core.fold(wanted)
	local matches = core.map(core.sorted_keys(spec.allocNodes), function(id)
		local node = spec.allocNodes[id]
		return node.isAttribute
			and (folded == "all" or core.fold((spec.hashOverrides[id] or node).dn) == folded)
			and node
	end)
	if matches[1] then
		return matches
	elseif not lookup.number(wanted) then
		core.fail("No allocated travel node is named %s.", lookup.quoted(wanted))
	end
	local node = nodes.find_allocated(build, wanted)
	if not node.isAttribute then
		core.fail("%s is not a travel node with a choice of attribute.", nodes.label(node))
	end
	return { node }
end

---@param build Build
---@param edit { nodes: string[], attribute: string, count: integer? }
---@return string
function M.set_attribute(build, edit)
	local spec, attribute = build.spec, choices.find_attribute(build.spec, edit.attribute)
	local name, travel = choices.ATTRIBUTES[attribute], {}
	for _, wanted in ipairs(edit.nodes) do
		for _, node in ipairs(find_travel_nodes(build, wanted)) do
			local has_it = spec.hashOverrides[node.id] and spec.hashOverrides[node.id].dn == name
			travel[#travel + 1] = not has_it and not isValueInArray(travel, node) and node or nil
		end
	end
	if not edit.nodes[1] then
		core.fail('`nodes` is empty. Give ids, the name of an attribute, or "all".')
	elseif #travel < (edit.count or 0) then
		core.fail("Only %d of these travel nodes can change to %s.", #travel, name)
	end
	travel = { unpack(travel, 1, edit.count) }
	choices.choose_attributes(build, travel, attribute)
	local ids = core.map(travel, function(node)
		return tostring(node.id)
	end)
	return ("Changed %s to %s%s%s."):format(
		core.counted(#ids, "travel node"),
		name,
		ids[1] and ": " or "",
		core.some(ids, 12)
	)
end

return M
