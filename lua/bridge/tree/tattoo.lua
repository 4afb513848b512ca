-- Tattoos and runegrafts, each on the passives that give the least among those that it fits.

local moves = require("bridge.probe.moves")
local core = require("bridge.core")
local passives = require("bridge.build.passives")
local tattoos = require("bridge.edit.tattoo_rules")

local M = {}

---The weakest passive may be the one that holds up a requirement.
local PLACES_TRIED = 2

---@param spec Spec
---@return table[]
local function obtainable(spec)
	local all = (spec.tree.tattoo or core.fail("This game has no tattoos.")).nodes
	return core.map(core.sorted_keys(all), function(name)
		-- A keystone tattoo changes the build, and is a random outcome rather than a purchase.
		return not all[name].legacy and all[name].targetType ~= "Keystone" and all[name]
	end)
end

---@param build Build
---@return table
function M.survey(build)
	local spec, seen, offered = build.spec, {}, obtainable(build.spec)
	local places = core.map(core.sorted_keys(spec.allocNodes), function(id)
		local node, original = spec.allocNodes[id], spec.tree.nodes[id]
		local neighbours = core.where(node.linked, "alloc")
		local likeness = table.concat({ node.dn, table.concat(node.sd), (original or node).dn, #neighbours }, "|")
		local is_new = original and not node.ascendancyName and not seen[likeness]
		seen[likeness] = true
		return is_new
			and core.filter(offered, function(tattoo)
				return tattoos.fits(tattoo, original)
			end)[1]
			and { id = tostring(id), probe = { { kind = "remove_nodes", nodes = { id } } } }
	end)
	return { places = places, note = "Each row is one tattoo or runegraft; most tattoos can be repeated." }
end

---@param node Node
---@param tattoo table
---@return Move
local function inking(node, tattoo)
	local stats = core.filter(passives.stat_lines(tattoo), function(line)
		return not line:find("^Limited to")
	end)
	return {
		id = tattoo.dn .. moves.sortable(node.id),
		name = tattoo.dn,
		family = tattoo.dn,
		details = {
			node = node.id,
			replaces = node.isTattoo and node.dn or moves.stats(passives.stat_lines(node)),
			stats = moves.stats(stats),
		},
		buys = moves.ingredients({ tattoo.dn }),
		probe = { { kind = "tattoo", node = node.id, tattoo = tattoo.dn } },
		edits = { { op = "set_tattoo", node = tostring(node.id), tattoo = tattoo.dn } },
		inexact = node.conqueredBy ~= nil or table.concat(stats):find("Skill") ~= nil,
	}
end

---@param build Build
---@param args { places: string[] }
---@return Move[]
function M.moves(build, args)
	local spec, found = build.spec, {}
	for _, tattoo in ipairs(obtainable(spec)) do
		local tried, count = {}, 0
		for _, id in ipairs(args.places) do
			local node = spec.nodes[tonumber(id)]
			local gives = table.concat(node.sd)
			-- Other conquerors replace a tattoo along with the passive.
			local is_erased = node.conqueredBy and not node.isTattoo and node.dn ~= spec.tree.nodes[node.id].dn
			if
				count < PLACES_TRIED
				and not (tried[gives] or is_erased or node.dn == tattoo.dn)
				and tattoos.fits(tattoo, spec.tree.nodes[node.id])
				and pcall(tattoos.check_limits, spec, node, tattoo)
			then
				tried[gives], count = true, count + 1
				table.insert(found, inking(node, tattoo))
			end
		end
	end
	return found
end

return M
