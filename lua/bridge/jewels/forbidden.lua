-- Forbidden Flame and Flesh, which grant an ascendancy notable as a matching pair.

local belongings = require("bridge.gear.belongings")
local core = require("bridge.core")
local crafted = require("bridge.gear.crafted")
local moves = require("bridge.probe.moves")
local passives = require("bridge.build.passives")
local uniques = require("bridge.build.item.uniques")

local M = {}

local TITLES = { "Forbidden Flame", "Forbidden Flesh" }

---Where a pair is worn, its own sockets; otherwise the two that give the least.
---@param build Build
---@param places string[]
---@return string[]
local function sockets_for(build, places)
	local chosen = {}
	local open = core.filter(places, function(slot)
		local at = isValueInArray(TITLES, crafted.worn_name(build, slot))
		chosen[at or 0] = slot
		return not at and build.itemsTab.slots[slot].nodeId
	end)
	return { chosen[1] or table.remove(open, 1), chosen[2] or open[1] }
end

---@param build Build
---@param args OptionArgs
---@return Move[]
function M.moves(build, args)
	local spec, sockets = build.spec, sockets_for(build, args.places)
	if not (sockets[1] and sockets[2] and uniques.is_title(TITLES[1])) then
		return {}
	end
	local pair = core.map(TITLES, uniques.find)
	return core.map(pair[1].variantList, function(variant)
		local class, name = variant:match("^%((.-)%) (.+)")
		local node = class == spec.curClassName and spec.tree.ascendancyMap[name:lower()]
		if not node or build.calcsTab.mainEnv.allocNodes[node.id] then
			return nil
		end
		local one = {
			id = variant,
			name = "Forbidden Flame and Flesh: " .. name,
			details = { slot = sockets[1], variant = name, stats = moves.stats(passives.stat_lines(node)) },
			probe = {},
			edits = {},
			buys = {},
			unmeasured = passives.is_unmeasured(node) and passives.unsupported(node) or nil,
			-- PoB makes no group for a skill that a what-if grants.
			inexact = (node.grantedSkills or {})[1] ~= nil,
		}
		local replaced = {}
		for index, unique in ipairs(pair) do
			local slot, variants = sockets[index], { variant }
			one.probe[index] = { kind = "unique", slot = slot, name = unique.name, variants = variants }
			one.edits[index] = { op = "equip_unique", slot = slot, name = unique.name, variants = variants }
			one.buys[index], replaced[#replaced + 1] =
				belongings.unique(unique, variants), crafted.worn_name(build, slot)
			one.buys[index].varies = true
		end
		one.details.replaces = replaced[1] and table.concat(replaced, " + ")
		return one
	end)
end

return M
