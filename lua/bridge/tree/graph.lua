-- The build's passive tree as plain data, for src/tree/graph.rs.

local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local effects = require("bridge.build.effects")
local limits = require("bridge.build.item.limits")
local passives = require("bridge.build.passives")

local M = {}

local KINDS = {
	ClassStart = "start",
	AscendClassStart = "start",
	Keystone = "keystone",
	Notable = "notable",
	Mastery = "mastery",
	Socket = "socket",
	Normal = "small",
}

---What a node can be allocated as, and which of those it is.
---@param spec Spec
---@param node Node
---@return table[] choices, integer? chosen
local function choices_of(spec, node)
	local choices, chosen = {}, nil
	local override = spec.hashOverrides[node.id]
	-- A runegraft takes the place of a mastery's effects.
	if node.type == "Mastery" and not (node.alloc and override) then
		for index, option in ipairs(node.masteryEffects) do
			local taken = spec.masterySelections[node.id] == option.effect
			choices[index] = passives.lines_of(spec.tree.masteryEffects[option.effect])
			choices[index].id, chosen = option.effect, taken and index or chosen
		end
		if override then
			local runegraft = setmetatable({ sd = copyTable(override.sd) }, { __index = node })
			spec.tree:ProcessStats(runegraft)
			table.insert(choices, passives.lines_of(runegraft))
			choices[#choices].id = effects.runegraft_of(spec, node)
		end
	elseif node.isAttribute and not node.conqueredBy and (override or not node.alloc) then
		for index, option in ipairs(node.options) do
			choices[index] = passives.lines_of(option)
			choices[index].id, chosen = index, override and override.dn == option.dn and index or chosen
		end
	end
	if not choices[1] or (node.alloc and not chosen) then
		return { passives.lines_of(node) }, node.alloc and 1 or nil
	end
	return choices, node.alloc and chosen or nil
end

---The centre of the circle that the link from `node` to `other` follows, if it is curved.
---@param tree table
---@param node Node
---@param other Node
---@return number? x, number? y
local function arc_centre(tree, node, other)
	local scale, bend = tree.scaleImage or 1, 0
	for sign, pair in pairs({ [1] = { node, other }, [-1] = { other, node } }) do
		for _, connection in ipairs(pair[1].connections or {}) do
			bend = connection.id == pair[2].id and sign * connection.orbit or bend
		end
	end
	if bend == 0 then
		if node.group == other.group and node.o == other.o then
			return node.group.x * scale, node.group.y * scale
		end
		return nil
	end
	local radius = (tree.orbitRadii[math.abs(bend) + 1] or 0) * scale
	local dx, dy = other.x - node.x, other.y - node.y
	local length = math.sqrt(dx * dx + dy * dy)
	if length == 0 or length >= 2 * radius then
		return nil
	end
	local aside = math.sqrt(radius * radius - length * length / 4) * (bend > 0 and 1 or -1) / length
	return node.x + dx / 2 + aside * dy, node.y + dy / 2 - aside * dx
end

---@param item Item
---@return table
local function describe_jewel(item)
	local facts = item.jewelData or {}
	return {
		name = item.title or item.name,
		text = table.concat(core.map(item.rawLines or {}, core.plain), "\n"),
		shapes_tree = (
			facts.conqueredBy
			or facts.intuitiveLeapLike
			or facts.impossibleEscapeKeystone
			or facts.fromNothingKeystone
			or facts.alternateClassStart
			or facts.jewelIncEffectFromClassStart
		)
				and true
			or nil,
		scales_with_distance = compat_items.follows_the_way(item) or nil,
	}
end

---Adds the jewels, and what they do to the nodes around them.
---@param build Build
---@param nodes table<integer, table>
local function add_jewels(build, nodes)
	local spec = build.spec
	for _, id in ipairs(core.sorted_keys(spec.jewels)) do
		local item = nodes[id] and build.itemsTab.items[spec.jewels[id]]
		if item then
			local facts, socket = item.jewelData or {}, spec.nodes[id]
			nodes[id].jewel = describe_jewel(item)
			local radius = facts.funcList and socket.nodesInRadius and socket.nodesInRadius[item.jewelRadiusIndex]
			for near_id in pairs(radius or {}) do
				local near = nodes[near_id]
				if near and near.kind ~= "mastery" then
					near.altered_by = near.altered_by or {}
					table.insert(near.altered_by, id)
				end
			end
			local start = socket.alloc and facts.alternateClassStart
			local start_id = start and spec.tree.classStartNodeNameMap[start]
			if nodes[start_id] then
				nodes[start_id].extra_start = true
			end
		end
	end
end

---@param build Build
---@param node Node
---@return boolean
local function is_locked(build, node)
	if node.alloc then
		return passives.is_unmeasured(node)
	end
	local socket = build.itemsTab.sockets[node.id]
	return passives.is_gone(build.spec, node.id)
		or socket ~= nil and not limits.allow(build, build.itemsTab.items[build.spec.jewels[node.id]], socket)
end

---PoB also makes a skill of the explosions that a passive causes.
---@param node Node
---@return boolean
local function grants_skill(node)
	local key = (node.alloc or node.type ~= "Mastery") and node.modKey or ""
	return core.matches_any(key, { "ExtraSkill|", node.alloc and "CanExplode|" or nil })
end

---@param build Build
---@param node Node
---@return table
local function describe(build, node)
	local spec = build.spec
	local choices, chosen = choices_of(spec, node)
	local needs = core.map(node.unlockConstraint and node.unlockConstraint.nodes or {}, function(id)
		return id
	end)
	local anchors = core.pluck(node.intuitiveLeapLikesAffecting or {}, "id")
	local classes = node.classesStart and table.concat(node.classesStart, "/")
		or node.classStartIndex and spec.tree.classes[node.classStartIndex].name
	-- Choosing an effect removes the runegraft that a refunded mastery is still named after.
	local plain = node.type == "Mastery" and not node.alloc and spec.tree.nodes[node.id] or node
	return {
		id = node.id,
		name = classes or plain.dn or "",
		kind = KINDS[node.type],
		x = node.x,
		y = node.y,
		links = core.pluck(node.linked, "id"),
		choices = choices,
		chosen = chosen and chosen - 1,
		ascendancy = node.ascendancyName,
		weapon_set = node.alloc and node.allocMode ~= 0 and node.allocMode or nil,
		needs = needs[1] and needs,
		anchors = anchors[1] and anchors,
		granted = build.calcsTab.mainEnv.grantedPassives[node.id],
		grants_skill = grants_skill(node) or nil,
		tattooed = spec.hashOverrides[node.id] and not choices[1].id or nil,
		locked = is_locked(build, node) or nil,
		free = (node.isFreeAllocate or node.ascendancyName and node.isMultipleChoiceOption) and true or nil,
	}
end

---@param build Build
---@param args { curves: boolean? }
---@return table
function M.export(build, args)
	local spec, own_ascendancies, nodes = build.spec, {}, {}
	for _, node in pairs(spec.allocNodes) do
		own_ascendancies[node.ascendancyName or ""] = true
	end
	for id, node in pairs(spec.nodes) do
		local is_decoration = node.type == "Mastery" and not (node.masteryEffects and node.masteryEffects[1])
		if KINDS[node.type] and node.x and not is_decoration and own_ascendancies[node.ascendancyName or ""] then
			nodes[id] = describe(build, node)
		end
	end
	add_jewels(build, nodes)

	local ids, curves = core.sorted_keys(nodes), {}
	for _, id in ipairs(args.curves and ids or {}) do
		for _, other in ipairs(spec.nodes[id].linked) do
			if id < other.id and nodes[other.id] then
				local x, y = arc_centre(spec.tree, spec.nodes[id], other)
				curves[#curves + 1] = x and { from = id, to = other.id, x = x, y = y }
			end
		end
	end
	return {
		start = spec.curClass.startNodeId,
		nodes = core.values(nodes, ids),
		curves = curves,
	}
end

return M
