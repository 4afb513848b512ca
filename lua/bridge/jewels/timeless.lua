-- What a search of timeless jewels needs to know: the layout of PoB's tables, and the sockets of this tree.
-- src/bridge/jewels.rs declares the same shapes.

local conquest = require("bridge.probe.conquest")
local core = require("bridge.core")
local inspect = require("bridge.probe.inspect")
local lines = require("bridge.build.item.lines")
local passives = require("bridge.build.passives")
local routes = require("bridge.build.routes")
local timeless = require("bridge.build.item.timeless")
local uniques = require("bridge.build.item.uniques")

local M = {}

---The conquerors whose tables have a known layout. Those of the Vaal hold rolls as well.
local LEGIONS = { vaal = true, karui = true, maraketh = true, templar = true, eternal = true, kalguur = true }

---@param entry table One of PoB's additions or replacements
---@return table[]
local function effect_lines(entry)
	return core.map(entry.sd, function(line, index)
		local key = entry.sortedStats[index] or ""
		local stat, best = entry.stats[key], lines.rolled(line, 1)
		-- Whether there is enough Devotion depends on the socket, so the line is measured without that clause.
		local text, devotion = best:match("^(.-) %a+ you have at least (%d+) Devotion$")
		text = text or best
		local values = lines.values(text)
		local size = #values == 1 and values[1] > 0 and values[1] or nil
		return lines.is_calculated(text)
			and {
				text = text,
				shape = size and text:gsub("[%d.]+", "#") or text,
				size = size or 1,
				devotion = tonumber(devotion or 0),
				roll = stat and lines.has_range(line) and stat.index or nil,
				best_roll = stat and stat.max * (key:find("per_minute") and 60 or 1),
			}
	end)
end

---@param tree table
---@param kind integer PoB's number for the jewel
---@param legion string
---@return table[] effects By the byte that stands for each in the jewel's table
local function effects_of(tree, kind, legion)
	local global_ids, effects = (data.nodeIDList.localIdToGlobalId or {})[kind] or {}, {}
	for byte = 0, 255 do
		local id = global_ids[byte] or byte
		local replaces = id >= data.timelessJewelAdditions
		local entry = tree.legion.additions[id + 1]
		if replaces then
			entry = tree.legion.nodes[id + 1 - data.timelessJewelAdditions]
		end
		local name = entry and entry.id or ""
		if
			name:find(legion, 1, true) == 1 and (name:find("_notable_") or legion == "vaal" and name:find("_small_"))
		then
			table.insert(effects, { byte = byte, replaces = replaces, lines = effect_lines(entry) })
		end
	end
	return effects
end

---@param tree table
---@param conquerors Conqueror[] Those of one jewel
---@return table jewel, Item sample
local function describe_jewel(tree, conquerors)
	local unique, first_seed, last_seed, step = conquerors[1].jewel, timeless.seeds(conquerors[1])
	local sample = timeless.make({ conqueror = conquerors[1].name, seed = first_seed })
	local legion = sample.jewelData.conqueredBy and sample.jewelData.conqueredBy.conqueror.type
	local kind = LEGIONS[legion or ""] and isValueInArray(data.timelessJewelTypes, unique.title)
	local jewel = {
		name = unique.title,
		first_seed = first_seed,
		seed_step = step,
		seed_count = (last_seed - first_seed) / step + 1,
		has_rolls = legion == "vaal",
		effects = kind and effects_of(tree, kind, legion) or {},
		conquerors = {},
		variants = {},
	}
	for _, variant in ipairs(uniques.current_variants(unique)) do
		local conqueror = core.where(conquerors, "variant", variant.index)[1]
		local line = uniques.variant_lines(unique, variant.index)[1]
		if conqueror then
			table.insert(jewel.conquerors, { name = conqueror.name, keystone = variant.name:match("%((.-)%)") or "" })
		elseif line then
			table.insert(jewel.variants, { name = variant.name, text = line })
		end
	end
	return jewel, sample
end

---@param tree table
---@return table[] jewels, Item sample
local function all_jewels(tree)
	local by_title, sample = {}, nil
	for _, conqueror in ipairs(timeless.conquerors()) do
		by_title[conqueror.jewel.title] = by_title[conqueror.jewel.title] or {}
		table.insert(by_title[conqueror.jewel.title], conqueror)
	end
	local jewels = core.map(core.sorted_keys(by_title), function(title)
		local jewel, item = describe_jewel(tree, by_title[title])
		sample = jewel.effects[1] and item or sample
		return jewel
	end)
	return jewels, sample or core.fail("This Path of Building has no timeless jewel whose seeds can be searched.")
end

---@param nodes Node[]
---@return integer[]
local function ids(nodes)
	return core.pluck(nodes, "id")
end

---@param build Build
---@param node Node
---@param path Node[]
---@return table?
local function describe_passive(build, node, path)
	local original, column = build.spec.tree.nodes[node.id], data.nodeIDList[node.id]
	return column
		and {
			id = node.id,
			name = original.dn,
			column = column.index,
			notable = node.type == "Notable",
			allocated = node.alloc == true,
			lines = node.type == "Notable" and core.filter(passives.stat_lines(original), lines.is_calculated) or {},
			path = ids(path),
		}
end

---@param build Build
---@param site table
---@param in_radius Node[]
---@param way Node[] To the socket
---@param max_points integer
local function add_passives(build, site, in_radius, way, max_points)
	local spec, roots = build.spec, routes.connected(build.spec, 0).order
	table.move(way, 1, #way, #roots + 1, roots)
	local onward = routes.search(spec, roots, function(node)
		return not node.alloc and node.type ~= "Keystone"
	end)
	for _, node in ipairs(in_radius) do
		local is_held = conquest.is_held(build, node) or isValueInArray(way, node)
		if is_held and node.type == "Keystone" then
			table.insert(site.keystones, node.dn)
		elseif is_held then
			site.held[#site.held + 1] = describe_passive(build, node, {})
		elseif node.type == "Notable" then
			local path = routes.can_leap_to(node) and { node } or routes.path(onward, node)
			site.open[#site.open + 1] = path and #path <= max_points and describe_passive(build, node, path) or nil
		end
	end
end

---The keystone, or else the notable, by which a player would find the socket.
---@param spec Spec
---@param socket Node
---@param in_radius Node[]
---@return string?
local function landmark(spec, socket, in_radius)
	local best, least = nil, math.huge
	for _, node in ipairs(in_radius) do
		local distance = math.sqrt((node.x - socket.x) ^ 2 + (node.y - socket.y) ^ 2)
		distance = node.type == "Keystone" and distance or node.type == "Notable" and distance + 1e6 or math.huge
		if distance < least then
			best, least = spec.tree.nodes[node.id].dn, distance
		end
	end
	return best
end

---@param node Node
---@return boolean
local function has_radius(node)
	local is_inner = node.expansionJewel and node.expansionJewel.size < 2
	return node.type == "Socket" and node.nodesInRadius ~= nil and not (is_inner or node.ascendancyName)
end

---@param build Build
---@param id integer
---@return table
local function describe_worn(build, id)
	local item = build.itemsTab.items[build.spec.jewels[id]]
	local conquered = core.map(conquest.in_radius(build.spec, id, item), function(node)
		return node.alloc and node.type == "Keystone" and { node.dn, build.spec.tree.nodes[node.id].dn }
	end)
	return {
		socket = id,
		item = item.id,
		jewel = item.title,
		seed = item.jewelData.conqueredBy.id,
		text = item:BuildRaw(),
		conqueror = core.map(timeless.conquerors(), function(conqueror)
			local named = core.filter(item.explicitModLines, function(line)
				return item:CheckModLineVariant(line) and line.line:find(conqueror.name, 1, true)
			end)[1]
			return named and conqueror.name
		end)[1] or "",
		keystones = conquered,
	}
end

---@param build Build
---@param args { max_points: integer }
---@return table
function M.survey(build, args)
	local spec = build.spec
	if not (data.timelessJewelTypes and data.nodeIDList and spec.tree.legion) then
		core.fail("This Path of Building has no tables of what the seeds of timeless jewels do.")
	end
	local jewels, sample = all_jewels(spec.tree)
	local worn, outward = conquest.worn(build), routes.outward(spec, 0)
	local sockets = core.filter(core.sorted_keys(build.itemsTab.sockets), function(id)
		return spec.nodes[id] and has_radius(spec.nodes[id])
	end)
	local spare = worn[1]
		or core.filter(sockets, function(id)
			return spec.allocNodes[id] and not build.itemsTab.items[spec.jewels[id]]
		end)[1]
	local sites = core.map(sockets, function(id)
		local socket = spec.nodes[id]
		local way = socket.alloc and {} or routes.path(outward, socket)
		local item = socket.alloc and not isValueInArray(worn, id) and build.itemsTab.items[spec.jewels[id]] or nil
		local in_radius = conquest.in_radius(spec, id, sample)
		local site = {
			socket = id,
			near = landmark(spec, socket, in_radius),
			path = ids(way or {}),
			holds = item
				and { item = item.id, name = item.title or item.name, shapes_tree = inspect.shapes_tree(item) },
			keystones = {},
			held = {},
			open = {},
		}
		-- What a jewel with a radius does depends on its socket.
		site.displaced_to = item and not item.jewelRadiusIndex and spare or nil
		add_passives(build, site, in_radius, way or {}, args.max_points)
		return way and site
	end)
	return {
		jewels = jewels,
		sites = sites,
		worn = core.map(worn, function(id)
			return describe_worn(build, id)
		end),
		columns = data.nodeIDList.size,
		notable_columns = data.nodeIDList.sizeNotable,
	}
end

return M
