-- Notables of cluster jewels: in place of the weakest on each worn jewel, or on a first jewel.

local affixes = require("bridge.build.item.affixes")
local belongings = require("bridge.gear.belongings")
local cluster_setup = require("bridge.jewels.cluster_setup")
local clusters = require("bridge.build.item.clusters")
local core = require("bridge.core")
local items = require("bridge.build.items")
local lines = require("bridge.build.item.lines")
local moves = require("bridge.probe.moves")
local passives = require("bridge.build.passives")
local rules = require("bridge.build.item.rules")

local M = {}

local NOTABLE_LINE = "1 Added Passive Skill is "

---@class WornCluster
---@field socket integer
---@field item Item
---@field enchant ClusterEnchant
---@field affixes Affix[]? Recognised when first needed
---@field notables Node[] In the order of their places on the jewel

---@param a string
---@param b string
---@return boolean
local function comes_first(a, b)
	return data.clusterJewels.notableSortOrder[a] < data.clusterJewels.notableSortOrder[b]
end

---@param build Build
---@return table<string, WornCluster> clusters By the id of each allocated notable
local function worn_clusters(build)
	local enchants, found = clusters.enchants(), {}
	for _, graph in pairs(build.spec.subGraphs) do
		local item = build.itemsTab.items[build.spec.jewels[graph.parentSocket.id]]
		local enchant = core.filter(item and item.rarity ~= "UNIQUE" and enchants or {}, function(one)
			return one.base == item.baseName and one.id == item.jewelData.clusterJewelSkill
		end)[1]
		local notables = core.where(enchant and graph.nodes or {}, "type", "Notable")
		table.sort(notables, function(a, b)
			return comes_first(a.dn, b.dn)
		end)
		local cluster = { socket = graph.parentSocket.id, item = item, enchant = enchant, notables = notables }
		for _, node in ipairs(notables) do
			found[tostring(node.id)] = build.spec.allocNodes[node.id] and cluster
		end
	end
	return found
end

---@param build Build
---@return table
function M.survey(build)
	local ids = core.sorted_keys(worn_clusters(build))
	return {
		places = core.map(ids, function(id)
			return { id = id, probe = { { kind = "remove_nodes", nodes = { tonumber(id) } } } }
		end),
		current = core.map(ids, function(id)
			return build.spec.nodes[tonumber(id)].dn
		end),
		note = ids[1] and "Each row is a worn jewel with one notable changed, and the same passives allocated."
			or "No notable of a cluster jewel is allocated, so each row is a new jewel, with the passives on the way.",
	}
end

---A notable's place follows from its name, so a new one can push another onto a place that is not allocated.
---@param spec Spec
---@param cluster WornCluster
---@param old Node
---@param name string
---@return boolean
local function keeps_places(spec, cluster, old, name)
	local names, wanted = {}, { [name] = true }
	for index, node in ipairs(cluster.notables) do
		names[index] = node == old and name or node.dn
		wanted[node.dn] = spec.allocNodes[node.id] ~= nil
	end
	table.sort(names, comes_first)
	return not core.map(cluster.notables, function(node, index)
		return wanted[names[index]] ~= (spec.allocNodes[node.id] ~= nil)
	end)[1]
end

---@param cluster WornCluster
---@param old Node
---@param mod PoolMod
---@return boolean
local function can_exist(cluster, old, mod)
	cluster.affixes = cluster.affixes or affixes.of(cluster.item).affixes
	local mods = core.map(cluster.affixes, function(affix)
		return affix.mod.lines[1] ~= NOTABLE_LINE .. old.dn and affix.mod or nil
	end)
	local any_level = setmetatable({ itemLevel = false }, { __index = cluster.item })
	return not rules.problems(any_level, { mod, unpack(mods) })[1]
end

---@param cluster WornCluster
---@param old Node
---@param new Node
---@return Move
local function swapping(cluster, old, new)
	local text = core.map(lines.split(items.text(cluster.item)), function(line)
		return line:gsub("^%b{}", "") == NOTABLE_LINE .. old.dn and NOTABLE_LINE .. new.dn
			or not line:find("^Item Level:") and line
	end)
	local slot = "Jewel " .. cluster.socket
	return {
		id = new.dn .. slot,
		name = new.dn,
		family = new.dn,
		details = { slot = slot, replaces = old.dn, stats = moves.stats(passives.stat_lines(new)) },
		buys = { belongings.cluster_jewel(#cluster.notables) },
		probe = { { kind = "remove_nodes", nodes = { old.id } }, { kind = "add_nodes", nodes = { new.id } } },
		edits = { { op = "equip_item", slot = slot, text = table.concat(text, "\n") } },
	}
end

---@param build Build
---@param args OptionArgs
---@return Move[]
local function swaps(build, args)
	local spec, worn, found, placed = build.spec, worn_clusters(build), {}, {}
	for _, id in ipairs(args.places) do
		local cluster, old = worn[id], spec.nodes[tonumber(id)]
		for _, name in ipairs(core.sorted_keys(cluster.enchant.notables)) do
			local key, new = name .. cluster.socket, spec.tree.clusterNodeMap[name]
			if
				new
				and not placed[key]
				and not isValueInArray(cluster.item.jewelData.clusterJewelNotables, name)
				and keeps_places(spec, cluster, old, name)
				and can_exist(cluster, old, cluster.enchant.notables[name])
			then
				placed[key] = true
				table.insert(found, swapping(cluster, old, new))
			end
		end
	end
	return found
end

---@param build Build
---@return Move[]
local function first_jewels(build)
	local site, found = cluster_setup.nearest_site(build, "Large"), {}
	for _, enchant in ipairs(site and clusters.enchants() or {}) do
		for _, name in ipairs(core.sorted_keys(enchant.notables)) do
			local new = build.spec.tree.clusterNodeMap[name]
			found[#found + 1] = new and cluster_setup.new_jewel(site --[[@as Site]], enchant, { new })
		end
	end
	return found
end

---@param build Build
---@param args OptionArgs
---@return Move[]
function M.moves(build, args)
	return args.places[1] and swaps(build, args) or first_jewels(build)
end

return M
