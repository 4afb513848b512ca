-- New cluster jewels: one with its best notables, or a large one with medium ones in its sockets.

local bases = require("bridge.build.item.bases")
local belongings = require("bridge.gear.belongings")
local clusters = require("bridge.build.item.clusters")
local core = require("bridge.core")
local crafted = require("bridge.gear.crafted")
local lines = require("bridge.build.item.lines")
local moves = require("bridge.probe.moves")
local passives = require("bridge.build.passives")
local routes = require("bridge.build.routes")
local rules = require("bridge.build.item.rules")

local M = {}

local SOCKET_SIZES = { Small = 0, Medium = 1, Large = 2 }
---A third notable is dear, and lies at the back.
local NOTABLES = 2
---Which of the sockets behind a large one a large jewel opens.
local INNER_SOCKETS = { 0, 2 }
---Together, a jewel's notables must gain this much to be worth its points.
local LEAST_GAIN = 0.06

---@class Site A socket that holds nothing
---@field socket Node
---@field path Node[]

---@param build Build
---@param size string
---@return Site?
function M.nearest_site(build, size)
	local search = routes.outward(build.spec, 0)
	local socket = core.filter(search.order, function(node)
		local is_taken = node.alloc and build.itemsTab.items[build.spec.jewels[node.id]]
		return node.expansionJewel and node.expansionJewel.size >= SOCKET_SIZES[size] and not is_taken
	end)[1]
	return socket and { socket = socket, path = routes.path(search, socket) or {} }
end

---The probe has one small passive for each notable. src/character/options.rs counts the points.
---@param site Site
---@param enchant ClusterEnchant
---@param notables Node[]
---@return Move
function M.new_jewel(site, enchant, notables)
	local names, stats, socket = core.pluck(notables, "dn"), {}, site.socket.id
	local way = core.filter(core.pluck(site.path, "id"), function(id)
		return id ~= socket
	end)
	local probe = { { kind = "add_nodes", nodes = way } }
	for _, node in ipairs(notables) do
		core.append(stats, passives.stat_lines(node))
		table.insert(probe, { kind = "mods", lines = core.filter(enchant.skill.stats, lines.is_calculated) })
	end
	table.insert(probe, { kind = "mods", lines = core.filter(stats, lines.is_calculated) })
	local name = table.concat(names, " + ")
	return {
		id = name .. enchant.id,
		name = name,
		family = name,
		details = {
			slot = "Jewel " .. socket,
			variant = enchant.base,
			how = "small passives: " .. moves.stats(enchant.skill.stats),
			stats = moves.stats(stats),
		},
		probe = probe,
		edits = { { op = "create_cluster_jewel", socket = tostring(socket), enchant = enchant.id, notables = names } },
		buys = { belongings.cluster_jewel(#notables) },
		inexact = true,
		claims = moves.path_claims(site.path),
	}
end

---@param build Build
---@return Node[]
function M.notables(build)
	return core.values(build.spec.tree.clusterNodeMap)
end

---@class Design
---@field enchant ClusterEnchant
---@field notables Node[]
---@field gain number

---The best jewel of this size, if one is worth its points.
---@param build Build
---@param args OptionArgs
---@param size string
---@return Design?
local function best_design(build, args, size)
	local function gain_of(node)
		return args.gains[tostring(node.id)] or 0
	end
	local designs = core.map(clusters.enchants(), function(enchant)
		local design, mods = { enchant = enchant, notables = {}, gain = 0 }, {}
		local names = enchant.jewel.size == size and core.sorted_keys(enchant.notables) or {}
		for _, node in ipairs(crafted.best_first(core.values(build.spec.tree.clusterNodeMap, names), gain_of)) do
			local mod = enchant.notables[node.dn]
			if #mods < NOTABLES and not rules.problems(bases.blank(enchant.base), { mod, unpack(mods) })[1] then
				mods[#mods + 1], design.notables[#mods + 1], design.gain = mod, node, design.gain + gain_of(node)
			end
		end
		return design
	end)
	return crafted.best_first(designs, function(design)
		return design.gain - LEAST_GAIN
	end)[1]
end

---@param build Build
---@param site Site
---@param large Design
---@param medium Design
---@return Move
local function with_mediums(build, site, large, medium)
	local all = M.new_jewel(site, large.enchant, large.notables)
	for _, node in ipairs(core.values(build.spec.tree.nodes)) do
		local place = node.expansionJewel or {}
		if tonumber(place.parent) == site.socket.id and isValueInArray(INNER_SOCKETS, place.index) then
			local one = M.new_jewel({ socket = node, path = {} }, medium.enchant, medium.notables)
			for _, list in ipairs({ "probe", "edits", "buys" }) do
				core.append(all[list], one[list])
			end
		end
	end
	all.name = ("%s, with two of %s"):format(all.name, table.concat(core.pluck(medium.notables, "dn"), " + "))
	all.id, all.family, all.details.variant = all.name, all.name, all.details.variant .. " with two medium ones"
	return all
end

---@param build Build
---@param args OptionArgs
---@return Move[]
function M.moves(build, args)
	local large, medium = best_design(build, args, "Large"), best_design(build, args, "Medium")
	local outer, inner, found = M.nearest_site(build, "Large"), M.nearest_site(build, "Medium"), {}
	found[#found + 1] = large and outer and M.new_jewel(outer, large.enchant, large.notables)
	found[#found + 1] = medium and inner and M.new_jewel(inner, medium.enchant, medium.notables)
	found[#found + 1] = large and medium and outer and with_mediums(build, outer, large, medium)
	return found
end

return M
