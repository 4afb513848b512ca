-- Classes, passives and mastery effects: of a build's tree with path costs, or of the latest tree.

local core = require("bridge.core")
local passives = require("bridge.build.passives")
local session = require("bridge.pob.session")

local M = {}

local KINDS = { Keystone = "keystone", Notable = "notable", Normal = "small", Mastery = "mastery", Socket = "socket" }

---@param build Build
---@param args { in_build: boolean? }
---@return table tree, table<integer, Node> nodes
local function tree_for(build, args)
	if args.in_build then
		session.paths(build)
		return build.spec.tree, build.spec.nodes
	end
	local tree, nodes = main:LoadTree(latestTreeVersion), {}
	for id, node in pairs(tree.nodes) do
		local in_cluster = node.isProxy or node.expansionJewel and node.expansionJewel.parent
		nodes[id] = node.group and not node.group.isProxy and not in_cluster and node or nil
	end
	return tree, nodes
end

---@param node Node Of a build's tree
---@return integer? points
local function path_cost(node)
	return node.alloc and 0 or node.path and node.path[1] and #node.path or nil
end

---@return table
function M.classes()
	local tree = main:LoadTree(latestTreeVersion)
	local function names(ascendancies)
		return core.pluck(ascendancies or {}, "name")
	end
	local classes = core.map(core.sorted_keys(tree.classes), function(id)
		local class = tree.classes[id]
		return {
			name = class.name,
			strength = class.base_str,
			dexterity = class.base_dex,
			intelligence = class.base_int,
			ascendancies = names(class.classes),
		}
	end)
	return { classes = classes, secondary_ascendancies = names(tree.alternate_ascendancies) }
end

---@param tree table
---@return table<string, string> names By the id that nodes carry, which is an old name for some
local function ascendancy_names(tree)
	local names = {}
	local function add(ascendancies)
		for _, ascendancy in ipairs(ascendancies or {}) do
			names[ascendancy.id or ascendancy.name] = ascendancy.name
		end
	end
	for _, class in pairs(tree.classes) do
		add(class.classes)
	end
	add(tree.alternate_ascendancies)
	return names
end

---@param build Build
---@param args { in_build: boolean? }
---@return table[]
function M.nodes(build, args)
	local tree, nodes = tree_for(build, args)
	if args.in_build then
		session.paths(build)
	end
	local ascendancies = ascendancy_names(tree)
	return core.map(core.sorted_keys(nodes), function(id)
		local node = nodes[id]
		local kind = node.isMultipleChoiceOption and "notable" or KINDS[node.type]
		return kind
			and node.dn
			and {
				id = id,
				name = node.dn,
				type = kind,
				ascendancy = node.ascendancyName and (ascendancies[node.ascendancyName] or node.ascendancyName),
				cost = args.in_build and path_cost(node) or nil,
				anoint_only = node.recipe and node.recipe[1] and not (node.linkedId or {})[1] or nil,
				stats = kind ~= "mastery" and passives.stat_lines(node) or {},
			}
	end)
end

---One row for each effect, with the nearest mastery that offers it.
---@param build Build
---@param args { in_build: boolean? }
---@return table[]
function M.mastery_effects(build, args)
	local tree, nodes = tree_for(build, args)
	local rows, taken = {}, {}
	for node_id, effect_id in pairs(args.in_build and build.spec.masterySelections or {}) do
		taken[effect_id] = nodes[node_id] and nodes[node_id].alloc and node_id or nil
	end
	for _, id in ipairs(core.sorted_keys(nodes)) do
		local node = nodes[id]
		for _, effect in ipairs(node.type == "Mastery" and node.masteryEffects or {}) do
			local row = rows[effect.effect]
				or {
					mastery = node.dn,
					effect = effect.effect,
					stats = passives.stat_lines(tree.masteryEffects[effect.effect]),
				}
			local cost = args.in_build and not node.alloc and path_cost(node)
			if taken[effect.effect] then
				row.node, row.cost = taken[effect.effect], 0
			elseif cost and cost < (row.cost or math.huge) then
				row.node, row.cost = id, cost
			end
			rows[effect.effect] = row
		end
	end
	return core.values(rows)
end

return M
