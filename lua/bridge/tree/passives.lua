-- Passives that could be taken or refunded, each with its path or with what hangs on it.

local Trial = require("bridge.pob.trial")
local moves = require("bridge.probe.moves")
local choices = require("bridge.edit.choices")
local core = require("bridge.core")
local passives = require("bridge.build.passives")
local routes = require("bridge.build.routes")

local M = {}

---@param spec Spec
---@return Search
local function search_outward(spec)
	return routes.search(spec, routes.connected(spec, 0).order, function(node)
		return not node.alloc
	end)
end

---@param search Search
---@param node Node
---@return Node[]?
local function path_to(search, node)
	return routes.can_leap_to(node) and { node } or routes.path(search, node)
end

---New travel nodes take the attribute that the character has most of.
---@param build Build
---@return integer
local function usual_attribute(build)
	local output, best = build.calcsTab.mainOutput, 1
	for index, name in ipairs(choices.ATTRIBUTES) do
		best = output[name:sub(1, 3)] > output[choices.ATTRIBUTES[best]:sub(1, 3)] and index or best
	end
	return best
end

---@param node Node
---@return boolean
local function is_keystone(node)
	return node.type == "Keystone"
end

---@param nodes Node[]
---@param test fun(node: Node): any
---@return boolean
local function has(nodes, test)
	return core.filter(nodes, test)[1] ~= nil
end

---@param node Node
---@param path Node[] Empty for a mastery that only changes its effect
---@param attribute integer
---@param effect integer?
---@return Move
local function taking(node, path, attribute, effect)
	local probe, plain, all = {}, {}, {}
	local edit = { op = "allocate_path" }
	for _, step in ipairs(path) do
		if step.isAttribute then
			table.insert(probe, { kind = "attribute", node = step.id, choice = attribute })
			edit.attribute = choices.ATTRIBUTES[attribute]
		elseif step.type ~= "Mastery" then
			table.insert(plain, step.id)
		end
		all[#all + 1] = step.type ~= "Mastery" and step.id or nil
	end
	probe[#probe + 1] = plain[1] and { kind = "add_nodes", nodes = plain } or nil
	if effect then
		table.insert(probe, { kind = "mastery", node = node.id, effect = effect })
		edit.masteries = { [tostring(node.id)] = tostring(effect) }
	end
	edit.nodes = all[1] and core.map(all, tostring)
	return {
		id = moves.sortable(node.id) .. (effect and " " .. moves.sortable(effect) or ""),
		name = node.dn,
		details = { node = node.id, points = #path, stats = moves.stats(passives.stat_lines(node)) },
		probe = probe,
		edits = { edit },
		points = #path,
		claims = moves.path_claims(path[1] and path or { node }),
		is_keystone = has(path, is_keystone),
	}
end

---Each effect that is not taken yet: on the nearest mastery that has it, and in place of each allocated one's.
---@param spec Spec
---@param search Search
---@param attribute integer
---@param wanted fun(effect: integer, points: integer): any
---@return Move[]
local function mastery_moves(spec, search, attribute, wanted)
	local taken, nearest, found = {}, {}, {}
	local function add(node, path, effect)
		local one = taking(node, path, attribute, effect)
		one.family, one.details.stats = "effect " .. effect, choices.effect_text(spec, effect)
		one.details.replaces = node.alloc and moves.stats(passives.stat_lines(node)) or nil
		table.insert(found, one)
	end
	for id, effect in pairs(spec.masterySelections) do
		taken[effect] = taken[effect] or spec.allocNodes[id]
	end
	for _, id in ipairs(core.sorted_keys(spec.nodes)) do
		local node = spec.nodes[id]
		local path = node.type == "Mastery"
			and not spec.hashOverrides[id]
			and (node.alloc and {} or path_to(search, node))
		for _, option in ipairs(path and node.masteryEffects or {}) do
			local effect = option.effect
			if not taken[effect] and wanted(effect, #path) then
				if node.alloc then
					add(node, path, effect)
				elseif not nearest[effect] or #path < #nearest[effect].path then
					nearest[effect] = { node = node, path = path }
				end
			end
		end
	end
	for _, effect in ipairs(core.sorted_keys(nearest)) do
		add(nearest[effect].node, nearest[effect].path, effect)
	end
	return found
end

---@class AdditionArgs
---@field max_points integer
---@field small boolean? Small passives too
---@field only "notable"|"keystone"|"mastery"|nil
---@field nodes integer[]? Only these
---@field effects integer[]? Only these mastery effects
---@field attribute integer? For new travel nodes

---Notables, keystones and mastery effects, nearest first.
---@param build Build
---@param args AdditionArgs
---@return Move[]
function M.additions(build, args)
	local spec, granted = build.spec, build.calcsTab.mainEnv.grantedPassives
	local search, attribute = search_outward(spec), args.attribute or usual_attribute(build)
	local nodes, effects = args.nodes and core.set_of(args.nodes), args.effects and core.set_of(args.effects)
	local found = mastery_moves(spec, search, attribute, function(effect, points)
		return points <= args.max_points and (not effects or effects[effect]) and (args.only or "mastery") == "mastery"
	end)
	for id, node in pairs(spec.nodes) do
		local counts = node.type == "Notable" or node.type == "Keystone" or (args.small and node.type == "Normal")
		counts = counts and (not args.only or args.only == node.type:lower())
		local is_open = not node.alloc
			and not granted[id]
			and not node.ascendancyName
			and not passives.is_gone(spec, id)
		local path = counts and is_open and (not nodes or nodes[id]) and path_to(search, node)
		if path and #path <= args.max_points then
			local one = taking(node, path, attribute)
			one.details.kind = node.type == "Keystone" and "keystone" or nil
			one.details.stats = node.isAttribute and choices.ATTRIBUTES[attribute] or one.details.stats
			table.insert(found, one)
		end
	end
	table.sort(found, function(a, b)
		return a.details.points < b.details.points or (a.details.points == b.details.points and a.id < b.id)
	end)
	return found
end

---Every allocated passive outside the ascendancy, with those that would be refunded along with it.
---@param build Build
---@return Move[]
function M.removals(build)
	local spec = build.spec
	local tolerated = routes.tolerated(spec)
	return core.map(core.sorted_keys(spec.allocNodes), function(id)
		local node = spec.allocNodes[id]
		if routes.is_start(node) or node.ascendancyName then
			return nil
		end
		local trial = Trial.new(build)
		trial:set(node, "alloc", false)
		trial:set(spec.allocNodes, id, nil)
		local gone = routes.stranded(spec, tolerated)
		trial:revert()
		table.insert(gone, node)
		local lost = core.pluck(gone, "id")
		local jewel = build.itemsTab.items[spec.jewels[id]]
		return {
			id = moves.sortable(id),
			name = node.dn,
			details = {
				kind = node.type == "Keystone" and "keystone" or nil,
				node = id,
				points = #lost,
				stats = jewel and jewel.name or moves.stats(passives.stat_lines(node)),
			},
			points = -#lost,
			claims = core.map(lost, function(other)
				return moves.passive_claim(other, 1)
			end),
			is_keystone = has(gone, is_keystone),
			blind = has(gone, passives.is_unmeasured),
			-- A weapon set's passive frees a point only if the other set has fewer.
			inexact = has(gone, function(other)
				return build.itemsTab.items[spec.jewels[other.id]] or routes.weapon_set(other) ~= 0
			end),
			probe = { { kind = "remove_nodes", nodes = lost } },
			edits = { { op = "deallocate_node", node = tostring(id) } },
		}
	end)
end

---The nearest first.
---@param build Build
---@param max_points integer
---@return { slot: string, path: Node[] }[]
function M.empty_sockets(build, max_points)
	local spec, search = build.spec, search_outward(build.spec)
	return core.map(search.order, function(node)
		local slot = not node.alloc and not node.ascendancyName and build.itemsTab.sockets[node.id]
		local path = slot and not build.itemsTab.items[spec.jewels[node.id]] and routes.path(search, node)
		local is_near = path and #path <= max_points and not has(path, is_keystone)
		return slot and is_near and { slot = slot.slotName, path = path } or nil
	end)
end

---@param build Build
---@param args { max_points: integer }
---@return [string[], integer[]]
function M.spare_sockets(build, args)
	local sockets, way = M.empty_sockets(build, args.max_points), {}
	for _, socket in ipairs(sockets) do
		for _, node in ipairs(socket.path) do
			way[node.id] = true
		end
	end
	return { core.pluck(sockets, "slot"), core.sorted_keys(way) }
end

---The allocated travel nodes whose attribute can be chosen, with the choice that each has.
---@param build Build
---@return { node: integer, choice: integer }[]
function M.travel_nodes(build)
	return core.map(core.sorted_keys(build.spec.allocNodes), function(id)
		local node = build.spec.allocNodes[id]
		local choice = node.isAttribute and routes.weapon_set(node) == 0 and isValueInArray(choices.ATTRIBUTES, node.dn)
		return choice and { node = id, choice = choice }
	end)
end

return M
