-- Eldritch implicits, corruptions and enchantments for the worn items.

local belongings = require("bridge.gear.belongings")
local core = require("bridge.core")
local implicits = require("bridge.build.item.implicits")
local items = require("bridge.build.items")
local moves = require("bridge.probe.moves")
local names = require("bridge.build.names")
local pool = require("bridge.build.item.pool")
local rules = require("bridge.build.item.rules")
local slots = require("bridge.build.item.slots")
local tiers = require("bridge.gear.tiers")

local M = {}

local HOW = {
	eater = "Eater of Worlds implicit, by Eldritch Ichors",
	exarch = "Searing Exarch implicit, by Eldritch Embers",
	corrupted = "corruption: buy it so, or gamble the item on a Vaal Orb",
	harvest = "Harvest enchantment",
	heist = "Heist enchantment",
	instilling = "Instilling Orb",
	enkindling = "Enkindling Orb",
}
local GRADES = { harvest = "modest", heist = "endgame", instilling = "starter", enkindling = "starter" }
---By tier, from the best.
local ELDRITCH_GRADES = { "any", "any", "endgame", "modest", "modest", "starter" }

---@param build Build
---@param args OptionArgs
---@return table
function M.survey(build, args)
	local worn = args.slot
			and core.map(slots.matching(build, args.slot), function(slot)
				local item = items.in_slot(build, slot)
				return item and { slot = slot.slotName, item = item }
			end)
		or items.worn_gear(build)
	local places, current = {}, {}
	for index, one in ipairs(worn) do
		places[index] = { id = one.slot, probe = { { kind = "item", slot = one.slot } } }
		for _, present in ipairs(implicits.on(one.item)) do
			local is_added = present.source ~= "own" and present.source ~= "anoint"
			current[#current + 1] = is_added and ("%s: %s"):format(one.slot, present.text) or nil
		end
	end
	return { places = places, current = current, note = worn[1] and "Rolls are middling." or "Nothing is worn there." }
end

---@param mod PoolMod
---@return integer?
local function eldritch_tier(mod)
	return tonumber(mod.data.weightKey[1]:match("^no_tier_(%d)")) --[[@as integer?]]
end

---@param item Item
---@param mod PoolMod
---@param wanted Tiers
---@return boolean
local function is_on_offer(item, mod, wanted)
	local is_fixed = item.corrupted or item.mirrored or item.sanctified
	if pool.is_eldritch(mod) then
		-- Those for the presence of a boss are rare rolls, and do nothing in the rest of a map.
		local is_wanted = eldritch_tier(mod) == wanted.eldritch
			and (wanted.eldritch == 1 or not mod.id:find("Presence"))
		-- PoB's data has them for amulets too, for the sake of one unique.
		return is_wanted and not is_fixed and not names.is_unique(item) and item.base.armour ~= nil
	end
	return HOW[mod.source] ~= nil and (mod.source == "corrupted" or not is_fixed)
end

---@param build Build
---@param item Item
---@param mod PoolMod
---@return Ware[]
local function wares(build, item, mod)
	if mod.source ~= "corrupted" then
		return { { kind = "craft", grade = GRADES[mod.source] or ELDRITCH_GRADES[eldritch_tier(mod)] } }
	end
	return { { kind = "special", of = belongings.wares(build, item)[1] or { kind = "craft", grade = "campaign" } } }
end

---@param build Build
---@param args OptionArgs
---@return Move[]
function M.moves(build, args)
	local found = {}
	for _, slot in ipairs(args.places) do
		local item = items.in_slot(build, build.itemsTab.slots[slot]) --[[@as Item]]
		local present, tried = implicits.on(item), {}
		for _, mod in ipairs(pool.with_enchantments(item)) do
			local is_new = is_on_offer(item, mod, args.tiers) and not tried[pool.family(mod)]
			if is_new and tiers.is_worth_trying(mod) and not rules.problems(item, { mod })[1] then
				local text, gone = moves.stats(pool.rolled(mod)), core.pluck(implicits.displaced(present, mod), "text")
				tried[pool.family(mod)] = true
				table.insert(found, {
					id = slot .. mod.id,
					name = text,
					details = { slot = slot, how = HOW[mod.source], replaces = gone[1] and moves.stats(gone) },
					buys = wares(build, item, mod),
					probe = { { kind = "affixes", slot = slot, remove = {}, add = { mod.id } } },
					edits = { { op = "edit_item", slot = slot, add = { mod.id } } },
					inexact = core.matches_any(text, { "^Grants Level", "^Trigger", "^Curse Enemies" }),
				})
			end
		end
	end
	return found
end

return M
