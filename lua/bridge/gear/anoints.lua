-- Every notable that a worn item could be anointed with.

local anoints = require("bridge.build.item.anoints")
local moves = require("bridge.probe.moves")
local core = require("bridge.core")
local items = require("bridge.build.items")
local passives = require("bridge.build.passives")
local slots = require("bridge.build.item.slots")

local M = {}

---@param build Build
---@param args { slot: string? }
---@return { moves: Move[], current: string[], obstacle: string? }
function M.moves(build, args)
	local slot = slots.find(build, args.slot or "Amulet")
	local item = items.in_slot(build, slot)
	if not item then
		return { moves = {}, current = {}, obstacle = slot.slotName .. " is empty." }
	end
	local can, obstacle = anoints.can_take(item)
	local allocated = build.calcsTab.mainEnv.allocNodes
	local found = core.map(can and anoints.list(build) or {}, function(anoint)
		-- A timeless jewel rewrites the notables in its radius.
		local node = build.spec.nodes[anoint.id] or anoint.node
		return not allocated[anoint.id]
			and not passives.is_gone(build.spec, anoint.id)
			and {
				id = moves.sortable(anoint.id),
				name = anoint.name,
				details = {
					recipe = table.concat(anoint.recipe, ", "):gsub(" Oil", ""),
					stats = moves.stats(passives.stat_lines(node)),
				},
				buys = moves.ingredients(anoint.recipe),
				probe = { { kind = "anoint", slot = slot.slotName, node = anoint.id } },
				edits = { { op = "anoint", node = anoint.name, slot = args.slot and slot.slotName } },
			}
	end)
	return { moves = found, current = anoints.on(item), obstacle = obstacle }
end

return M
