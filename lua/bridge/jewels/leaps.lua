-- Jewels that let passives be taken unconnected, such as Thread of Hope and Impossible Escape, each with the best
-- notables in its reach.

local belongings = require("bridge.gear.belongings")
local core = require("bridge.core")
local crafted = require("bridge.gear.crafted")
local limits = require("bridge.build.item.limits")
local moves = require("bridge.probe.moves")
local passives = require("bridge.build.passives")
local uniques = require("bridge.build.item.uniques")

local M = {}

---A notable that gains less is not worth the point that another passive has to give up.
local LEAST_GAIN = 0.025
local MOST_NOTABLES, MOST_MOVES = 4, 8

---@param build Build
---@param node Node?
---@return boolean
local function is_open(build, node)
	return node ~= nil
		and node.type == "Notable"
		and not (node.alloc or node.ascendancyName or node.unlockConstraint)
		and node.linked[1] ~= nil
		and build.spec.tree.nodes[node.id] ~= nil
		and not build.calcsTab.mainEnv.grantedPassives[node.id]
		and not passives.is_gone(build.spec, node.id)
end

---@param build Build
---@return Node[]
function M.notables(build)
	return core.filter(core.values(build.spec.nodes), function(node)
		return is_open(build, node)
	end)
end

---@class Leap
---@field unique Item
---@field variant string?
---@field slot string
---@field notables Node[]
---@field gain number

---The passives that this jewel reaches from a socket.
---@param spec Spec
---@param item Item
---@param socket Node
---@return table<integer, any>
local function reach_of(spec, item, socket)
	local facts = item.jewelData
	local keystones = core.sorted_keys(facts.impossibleEscapeKeystones or facts.fromNothingKeystones or {})
	local centre = facts.intuitiveLeapLike and not facts.intuitiveLeapKeystoneOnly and socket
		or not keystones[2] and spec.tree.keystoneMap[keystones[1]]
	return centre and (centre.nodesInRadius or {})[item.jewelRadiusIndex] or {}
end

---@param build Build
---@param args OptionArgs
---@param unique Item
---@param variant string?
---@return Leap[]
local function leaps_of(build, args, unique, variant)
	local spec, item = build.spec, uniques.to_try(unique.name, variant and { variant })
	local function gain_of(node)
		return (args.gains[tostring(node.id)] or 0) - LEAST_GAIN
	end
	local found = {}
	for _, name in ipairs(args.places) do
		local slot = build.itemsTab.slots[name]
		local socket = slot.nodeId and spec.nodes[slot.nodeId]
		if socket and socket.nodesInRadius and limits.allow(build, item, slot) then
			local open = core.map(core.sorted_keys(reach_of(spec, item, socket)), function(id)
				return is_open(build, spec.nodes[id]) and spec.nodes[id]
			end)
			local leap = { unique = unique, variant = variant, slot = name, gain = 0 }
			leap.notables = { unpack(crafted.best_first(open, gain_of), 1, MOST_NOTABLES) }
			for _, node in ipairs(leap.notables) do
				leap.gain = leap.gain + gain_of(node)
			end
			table.insert(found, leap)
			-- Around a keystone, the socket makes no difference.
			if not item.jewelData.intuitiveLeapLike then
				break
			end
		end
	end
	return found
end

---@param build Build
---@param leap Leap
---@return Move
local function leaping(build, leap)
	local name, slot, variants = leap.unique.name, leap.slot, leap.variant and { leap.variant }
	local ids = core.pluck(leap.notables, "id")
	return {
		id = ("%s|%s|%s"):format(name, leap.variant, slot),
		name = leap.unique.title,
		family = leap.unique.title,
		details = {
			slot = slot,
			variant = leap.variant,
			replaces = crafted.worn_name(build, slot),
			points = #ids,
			stats = moves.stats(core.pluck(leap.notables, "dn")),
		},
		points = #ids,
		buys = { belongings.unique(leap.unique, variants) },
		probe = {
			{ kind = "unique", slot = slot, name = name, variants = variants },
			{ kind = "add_nodes", nodes = ids },
		},
		edits = {
			{ op = "equip_unique", slot = slot, name = name, variants = variants },
			{ op = "allocate_path", nodes = core.map(ids, tostring) },
		},
		inexact = true,
	}
end

---@param build Build
---@param args OptionArgs
---@return Move[]
function M.moves(build, args)
	local all = {}
	for _, unique in ipairs(uniques.list()) do
		local facts = unique.type == "Jewel" and unique.jewelData or {}
		local does_leap = facts.intuitiveLeapLike or facts.impossibleEscapeKeystone or facts.fromNothingKeystone
		if does_leap and uniques.obtainable(unique) and (unique.requirements.level or 0) <= args.level then
			local variants = core.pluck(uniques.current_variants(unique), "name")
			for _, variant in ipairs(variants[2] and variants or { false }) do
				core.append(all, leaps_of(build, args, unique, variant or nil))
			end
		end
	end
	local best = crafted.best_first(all, function(leap)
		return leap.gain
	end)
	return core.map({ unpack(best, 1, MOST_MOVES) }, function(leap)
		return leaping(build, leap)
	end)
end

return M
