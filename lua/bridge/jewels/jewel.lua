-- The best rare jewel on each base, and unique jewels, in the socket that gives the least.

local bases = require("bridge.build.item.bases")
local core = require("bridge.core")
local craft = require("bridge.build.item.craft")
local crafted = require("bridge.gear.crafted")
local items = require("bridge.build.items")
local lines = require("bridge.build.item.lines")
local moves = require("bridge.probe.moves")
local pool = require("bridge.build.item.pool")
local rolls = require("bridge.gear.rolls")
local routes = require("bridge.build.routes")
local rules = require("bridge.build.item.rules")
local slots = require("bridge.build.item.slots")
local tiers = require("bridge.gear.tiers")
local usual_bases = require("bridge.gear.usual_bases")

local M = {}

---The passives to allocate for a socket, itself included; none if the character has it.
---@param build Build
---@param slot string
---@return Node[]
local function way_to(build, slot)
	local socket = build.spec.nodes[build.itemsTab.slots[slot].nodeId]
	return not items.slot_exists(build, build.itemsTab.slots[slot])
			and routes.path(routes.outward(build.spec, 0), socket)
		or {}
end

---@param build Build
---@return table
function M.survey(build)
	local places = crafted.places(build, slots.matching(build, "jewels"))
	if places[1] then
		return { places = places, note = "Rares have middle rolls. For Watcher's Eye, use rank_uniques on `jewels`." }
	end
	local nearest = core.map(routes.outward(build.spec, 0).order, function(node)
		return not node.alloc and not node.ascendancyName and build.itemsTab.sockets[node.id]
	end)[1]
	return {
		places = { nearest and { id = nearest.slotName, probe = {} } },
		note = "No socket is free, so these are rares with middle rolls in the nearest, with the passives on the way.",
	}
end

---@param base table
---@return boolean
local function is_plain_jewel(base)
	return base.type == "Jewel" and (not base.subType or base.subType == "Abyss")
end

---@param build Build
---@param args OptionArgs
---@return table<string, string> slots By base, the weakest that it fits
local function slots_by_base(build, args)
	local found = {}
	for _, name in ipairs(usual_bases.list(args.level, is_plain_jewel)) do
		local blank = bases.blank(name)
		found[name] = core.filter(args.places, function(slot)
			return build.itemsTab:IsItemValidForSlot(blank, slot)
		end)[1]
	end
	return found
end

---@param base string
---@param args OptionArgs
---@return PoolMod[]
local function affixes_of(base, args)
	return (tiers.one_of_each(base, { tiers = args.tiers, level = args.level, item_level = args.level }))
end

---@param mod PoolMod
---@return string[]
local function calculated_lines(mod)
	return core.filter(pool.rolled(mod), lines.is_calculated)
end

---@param build Build
---@param args OptionArgs
---@return Part[]
function M.parts(build, args)
	local emptied, by_text = { kind = "item", slot = args.places[1] }, {}
	for base in pairs(slots_by_base(build, args)) do
		for _, mod in ipairs(affixes_of(base, args)) do
			by_text[table.concat(calculated_lines(mod))] = calculated_lines(mod)
		end
	end
	local parts = core.map(core.sorted_keys(by_text), function(text)
		return { id = text, probe = { emptied, { kind = "mods", lines = by_text[text] } } }
	end)
	return parts[1] and { { id = "", probe = { emptied } }, unpack(parts) } or {}
end

---@param build Build
---@param base string
---@param slot string
---@param mods PoolMod[]
---@return Move
local function rare(build, base, slot, mods)
	local ids, texts = {}, {}
	for index, mod in ipairs(mods) do
		ids[index], texts[index] = mod.id, table.concat(pool.rolled(mod), ", ")
	end
	local item = craft.item({ base = base, rarity = "RARE", mods = mods })
	local one = {
		id = base .. #mods,
		name = ("%s with %s"):format(base, core.counted(#mods, "mod")),
		details = { slot = slot, replaces = crafted.worn_name(build, slot), stats = moves.stats(texts) },
		buys = { rolls.ware(base, moves.level_limit(build), mods) },
		probe = { { kind = "item", slot = slot, text = item:BuildRaw() } },
		edits = { { op = "create_rare", slot = slot, base = base, affixes = ids } },
	}
	local path = way_to(build, slot)
	if path[1] then
		local way = core.pluck(path, "id")
		table.insert(one.probe, { kind = "add_nodes", nodes = way })
		table.insert(one.edits, 1, { op = "allocate_path", nodes = core.map(way, tostring) })
		one.details.points, one.points, one.claims, one.inexact = #way, #way, moves.path_claims(path), true
	end
	return one
end

---@param build Build
---@param args OptionArgs
---@return Move[]
function M.moves(build, args)
	local found, places = {}, slots_by_base(build, args)
	for _, base in ipairs(core.sorted_keys(places)) do
		local blank, chosen = bases.blank(base), {}
		local best = crafted.best_first(affixes_of(base, args), function(mod)
			local gain = args.gains[table.concat(calculated_lines(mod))]
			return gain and gain - (args.gains[""] or 0) or 0
		end)
		for _, mod in ipairs(best) do
			chosen[#chosen + 1] = not rules.problems(blank, { mod, unpack(chosen) })[1] and mod or nil
		end
		-- Four useful modifiers are dear, so the best three and the best two get a row too.
		for count = #chosen, math.min(#chosen, 2), -1 do
			found[#found + 1] = count > 0 and rare(build, base, places[base], { unpack(chosen, 1, count) }) or nil
		end
	end
	local uniques = args.places[1] and not way_to(build, args.places[1])[1] and crafted.uniques(build, args) or {}
	return table.move(uniques, 1, #uniques, #found + 1, found)
end

return M
