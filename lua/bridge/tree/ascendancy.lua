-- Sets of ascendancy passives: the best of each ascendancy of the class, and every single swap in the present one.

local moves = require("bridge.probe.moves")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local items = require("bridge.build.items")
local limits = require("bridge.build.item.limits")
local nodes = require("bridge.edit.nodes")
local routes = require("bridge.build.routes")

local M = {}

---The level by which players have each pair of points.
local LABYRINTH_LEVELS = { 30, 50, 65, 75 }
local SETS_TRIED = 5
local NOTICEABLE = 0.002

---@alias NodeSet table<Node, true>

---@class Ascendancy
---@field name string
---@field is_current boolean
---@field search Search From its start
---@field goals Node[] Its notables and the options of its choices, nearest first
---@field kept NodeSet What the rest of the tree depends on

---Whether passive points, or a part of the tree, hang on this passive.
---@param node Node
---@return boolean
local function carries_tree(node)
	local text = table.concat(node.sd or {}, " "):lower()
	return node.type == "Socket" or (text:find("passive skill point") or text:find("can allocate")) ~= nil
end

---@param build Build
---@param node Node
---@return boolean
local function suits_the_gear(build, node)
	local slot = build.itemsTab.slots[limits.plain_slot(node)]
	return not slot or (items.in_slot(build, slot) or {}).rarity == "NORMAL"
end

---@param ascendancy Ascendancy
---@param set NodeSet
---@param goal Node
---@return NodeSet
local function joined(ascendancy, set, goal)
	local larger = copyTable(set, true)
	for _, node in ipairs(routes.path(ascendancy.search, goal) or {}) do
		larger[node] = true
	end
	return larger
end

---@param build Build
---@return Ascendancy[] all, NodeSet allocated
local function ascendancies(build)
	local spec, all, allocated = build.spec, {}, {}
	for id, class in ipairs(spec.tree.classes[spec.curClassId].classes) do
		local start, is_current = spec.nodes[class.startNodeId or 0], id == spec.curAscendClassId
		-- Two that share one set of passives show only the stats of the one that is chosen.
		if start and (is_current or not (class.replace or start.alloc)) then
			local search = routes.search(spec, { start }, function(node)
				return node.ascendancyName and (node.alloc or suits_the_gear(build, node))
			end)
			local ascendancy = { name = class.name, is_current = is_current, search = search, goals = {}, kept = {} }
			for _, node in ipairs({ unpack(search.order, 2) }) do
				local is_goal = node.isMultipleChoiceOption or node.type == "Notable" and not node.isMultipleChoice
				ascendancy.goals[#ascendancy.goals + 1] = is_goal and node or nil
				if is_current and node.alloc then
					allocated[node] = true
					ascendancy.kept = carries_tree(node) and joined(ascendancy, ascendancy.kept, node)
						or ascendancy.kept
				end
			end
			table.insert(all, ascendancy)
		end
	end
	return all, allocated
end

---@param set NodeSet
---@return integer
local function cost(set)
	local points = 0
	for node in pairs(set) do
		points = points + ((node.isMultipleChoiceOption or node.isFreeAllocate) and 0 or 1)
	end
	return points
end

---@param set NodeSet
---@param other NodeSet
---@return integer[] ids Of what only `set` has
local function beyond(set, other)
	local ids = {}
	for node in pairs(set) do
		ids[#ids + 1] = not other[node] and node.id or nil
	end
	table.sort(ids)
	return ids
end

---@param allocated NodeSet
---@param set NodeSet
---@return table[]
local function probe(allocated, set)
	return {
		{ kind = "remove_nodes", nodes = beyond(allocated, set) },
		{ kind = "add_nodes", nodes = beyond(set, allocated) },
	}
end

---@param ascendancy Ascendancy
---@param set NodeSet
---@param except NodeSet?
---@return string[]
local function goal_names(ascendancy, set, except)
	return core.map(ascendancy.goals, function(goal)
		return set[goal] and not (except and except[goal]) and goal.dn
	end)
end

---@param build Build
---@return table
function M.survey(build)
	local all, allocated = ascendancies(build)
	local current = core.where(all, "is_current")[1]
	return {
		current = current and { current.name, unpack(goal_names(current, allocated)) },
		note = "Gear, tree and configuration stay as they are, which favours the present ascendancy.",
	}
end

---@param build Build
---@return Part[]
function M.parts(build)
	local all, allocated = ascendancies(build)
	local parts = {}
	for _, ascendancy in ipairs(all) do
		table.insert(parts, { id = ascendancy.name, probe = probe(allocated, ascendancy.kept) })
		for _, goal in ipairs(ascendancy.goals) do
			local set = joined(ascendancy, ascendancy.kept, goal)
			table.insert(parts, { id = tostring(goal.id), probe = probe(allocated, set) })
		end
	end
	return parts
end

---What each goal adds to the one before it on its path.
---@param ascendancy Ascendancy
---@param gains table<string, number>
---@return table<Node, number>
local function worths(ascendancy, gains)
	local found = {}
	for _, goal in ipairs(ascendancy.goals) do
		local before = gains[ascendancy.name] or 0
		for _, step in ipairs(routes.path(ascendancy.search, goal) or {}) do
			before = step ~= goal and gains[tostring(step.id)] or before
		end
		found[goal] = (gains[tostring(goal.id)] or before) - before
	end
	return found
end

---Every set that the points buy, with the sum of its goals' worths, best first.
---@param ascendancy Ascendancy
---@param points integer
---@param worth table<Node, number>
---@return { set: NodeSet, worth: number, id: string }[]
local function all_sets(ascendancy, points, worth)
	local found, seen = {}, {}
	local function extend(set, from)
		local id, sum = table.concat(beyond(set, {}), " "), 0
		if seen[id] then
			return
		end
		for _, goal in ipairs(ascendancy.goals) do
			sum = sum + (set[goal] and worth[goal] or 0)
		end
		seen[id], found[#found + 1] = true, { set = set, worth = sum, id = id }
		for index = from, #ascendancy.goals do
			local goal = ascendancy.goals[index]
			local has_rival = core.filter(nodes.rivals(goal), function(rival)
				return set[rival]
			end)[1]
			local larger = not set[goal] and not has_rival and joined(ascendancy, set, goal)
			if larger and cost(larger) <= points then
				extend(larger, index + 1)
			end
		end
	end
	extend(ascendancy.kept, 1)
	table.sort(found, function(a, b)
		return a.worth > b.worth or a.worth == b.worth and (#a.id > #b.id or #a.id == #b.id and a.id < b.id)
	end)
	return found
end

---@param ascendancy Ascendancy
---@param allocated NodeSet
---@param choice { set: NodeSet, id: string }
---@param worth table<Node, number>
---@return Move?
local function choosing(ascendancy, allocated, choice, worth)
	local taken, refunded = beyond(choice.set, allocated), beyond(allocated, choice.set)
	local gained = table.concat(goal_names(ascendancy, choice.set, allocated), ", ")
	local one = {
		id = moves.sortable(#refunded) .. choice.id,
		name = gained,
		details = {},
		probe = probe(allocated, choice.set),
		edits = { { op = "allocate_path", nodes = core.map(taken, tostring) } },
		inexact = not ascendancy.is_current,
	}
	if ascendancy.is_current then
		-- Sets that differ only in what the objective does not see share a row.
		local telling = core.map(ascendancy.goals, function(goal)
			return choice.set[goal] and not allocated[goal] and worth[goal] > NOTICEABLE and goal.dn
		end)
		one.family = telling[1] and table.concat(telling, ", ") or gained
		one.edits[1].remove = core.map(refunded, tostring)
		one.details.replaces = refunded[1] and table.concat(goal_names(ascendancy, allocated, choice.set), ", ")
	else
		one.name, one.family, one.details.stats = ascendancy.name, ascendancy.name, gained
		table.insert(one.edits, 1, { op = "set_ascendancy", ascendancy = ascendancy.name })
		for node in pairs(allocated) do
			one.breaks = carries_tree(node) and { "passives or points depend on the present ascendancy" } or one.breaks
		end
	end
	return gained ~= "" and one or nil
end

---@param build Build
---@param args OptionArgs
---@return Move[]
function M.moves(build, args)
	local all, allocated = ascendancies(build)
	local spent, earned = compat.points(build).ascendancy_used, 0
	for _, level in ipairs(LABYRINTH_LEVELS) do
		earned = earned + (args.level >= level and 2 or 0)
	end
	-- A second ascendancy, such as a bloodline, keeps its points.
	local points, found = math.max(spent, earned) - (spent - cost(allocated)), {}
	for _, ascendancy in ipairs(all) do
		local worth = worths(ascendancy, args.gains)
		for place, choice in ipairs(all_sets(ascendancy, points, worth)) do
			local lost = ascendancy.is_current and #goal_names(ascendancy, allocated, choice.set)
			local is_near = lost and lost <= 1 and #goal_names(ascendancy, choice.set, allocated) == 1
			found[#found + 1] = (place <= SETS_TRIED or is_near) and choosing(ascendancy, allocated, choice, worth)
				or nil
		end
	end
	return found
end

return M
