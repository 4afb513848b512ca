-- The worn rares: the affixes that each has, and those that it could get.

local affixes = require("bridge.build.item.affixes")
local core = require("bridge.core")
local items = require("bridge.build.items")
local moves = require("bridge.probe.moves")
local pool = require("bridge.build.item.pool")
local rolls = require("bridge.gear.rolls")
local rules = require("bridge.build.item.rules")
local slots = require("bridge.build.item.slots")
local tiers = require("bridge.gear.tiers")

local M = {}

---@param slot Slot
---@param item Item
---@param level integer
---@param wanted Tiers
---@return table
local function describe(slot, item, level, wanted)
	local known, chances = affixes.of_worn(item), rolls.chances(item.baseName, level)
	local query = { tiers = wanted, level = level, item_level = item.itemLevel, bench = true }
	local additions = known.modifiable and tiers.one_of_each(item.baseName, query) or {}
	local mods = core.pluck(known.affixes, "mod")
	for _, mod in ipairs(additions) do
		mods[#mods + 1] = not isValueInArray(mods, mod) and mod or nil
	end
	local claims = rules.todays_claims(item, mods)
	local listed = core.map(mods, function(mod, index)
		local worn = known.affixes[index]
		return {
			id = mod.id,
			kind = mod.kind,
			claims = claims[index],
			crafted = mod.source == "crafted",
			-- The other crafts rest on one that allows them.
			fractured = worn ~= nil and (worn.fractured == true or rules.crafts_allowed(mod) ~= nil),
			roll = (worn and rolls.of_worn or rolls.of)(chances, mod),
			text = moves.stats(worn and worn.lines or pool.rolled(mod)),
		}
	end)
	return {
		slot = slot.slotName,
		modifiable = known.modifiable == true,
		affixes = { unpack(listed, 1, #known.affixes) },
		additions = { unpack(listed, #known.affixes + 1) },
		pool = chances.pool,
		taken = rules.unknown_claims(item, known),
		shrinks_resistances = item.raw:find("reduced Explicit Resistance Modifier magnitudes") ~= nil,
	}
end

---@param build Build
---@param args { slot: string?, max_level: integer?, tiers: Tiers }
---@return table[]
function M.list(build, args)
	return core.map(slots.matching(build, args.slot), function(slot)
		local item = items.in_slot(build, slot)
		local is_rare = item and item.rarity == "RARE" and not item.clusterJewel and not items.is_viscera(item)
		return item and is_rare and describe(slot, item, moves.level_limit(build, args.max_level), args.tiers)
	end)
end

---@param build Build
---@param args { changes: AffixChange[] }
---@return string[] texts
function M.texts(build, args)
	return core.map(args.changes, function(change)
		return items.text(affixes.recrafted(build, change))
	end)
end

return M
