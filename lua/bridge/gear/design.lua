-- The bases and affixes from which src/gear/design.rs makes a rare.

local affixes = require("bridge.build.item.affixes")
local bases = require("bridge.build.item.bases")
local colours = require("bridge.build.item.colours")
local core = require("bridge.core")
local craft = require("bridge.build.item.craft")
local fitting = require("bridge.gear.fitting")
local implicits = require("bridge.build.item.implicits")
local inspect = require("bridge.probe.inspect")
local items = require("bridge.build.items")
local limits = require("bridge.build.item.limits")
local lines = require("bridge.build.item.lines")
local moves = require("bridge.probe.moves")
local pool = require("bridge.build.item.pool")
local rolls = require("bridge.gear.rolls")
local rules = require("bridge.build.item.rules")
local slots = require("bridge.build.item.slots")
local sockets = require("bridge.build.item.sockets")
local tiers = require("bridge.gear.tiers")
local usual_bases = require("bridge.gear.usual_bases")
local wear = require("bridge.build.item.wear")

local M = {}

---@class Brief src/bridge/gear.rs explains the fields
---@field slot string
---@field base string?
---@field grade string
---@field keeps_skills boolean
---@field keeps_implicits boolean
---@field is_for_a_new_character boolean

---The worn item's eldritch implicit modifiers, which a player would put on its successor too.
---@param worn Item?
---@return PoolMod[]
local function eldritch_mods(worn)
	return core.filter(worn and worn.rarity == "RARE" and core.pluck(implicits.on(worn), "mod") or {}, pool.is_eldritch)
end

---@param item Item
---@param mod PoolMod
---@return integer tier, integer tiers Among the modifiers of its source that give the same stats
local function tier_of(item, mod)
	local peers = core.filter(pool.of(item), function(other)
		return other.group == mod.group and pool.family(other) == pool.family(mod)
	end)
	return isValueInArray(peers, mod), #peers
end

---@param item Item?
---@return table?
local function describe_worn(item)
	if not (item and (item.rarity == "RARE" or item.rarity == "MAGIC")) then
		return nil
	end
	return affixes.report(item, function(affix)
		local tier, count = tier_of(item, affix.mod)
		return {
			kind = affix.kind,
			stats = moves.stats(affix.lines),
			tier = ("%s%d of %d"):format(affix.inexact and "about " or "", tier, count),
			source = affix.fractured and "fractured" or affix.mod.source ~= "explicit" and affix.mod.source or nil,
		}
	end)
end

---@param build Build
---@param name string
---@return Slot
local function slot_to_fill(build, name)
	local named = slots.matching(build, name)
	if named[2] then
		core.fail("Name one slot: %s.", core.some(slots.names(named), 20))
	end
	local slot = named[1] or slots.find(build, name)
	if slot.controls.activate then
		core.fail("Flasks and charms cannot be rare. rank_options with kind flask compares them.")
	elseif items.on_other_weapon_set(build, slot.parentSlot or slot) then
		core.fail("%s is not in use. Swap weapons first.", slot.slotName)
	elseif inspect.shapes_tree(items.in_slot(build, slot)) then
		core.fail("The jewel in %s shapes the passive tree. Name another socket.", slot.slotName)
	end
	return slot
end

---A rare with only what a player would carry over from the worn item.
---@param build Build
---@param slot Slot
---@param name string Of the base
---@param eldritch PoolMod[]
---@return table? base, string? obstacle
local function without_affixes(build, slot, name, eldritch)
	local rarity = limits.keeping_plain(build, slot) and "NORMAL" or "RARE"
	local item, kept = wear.inherit(build, craft.item({ base = name, rarity = rarity, mods = eldritch }), slot)
	local worn, handover = items.in_slot(build, slot), fitting.handover(build, item, slot)
	local fits, misfit = slots.fits(build, item, slot)
	if not fits then
		return nil, tostring(misfit):sub(1, -2)
	elseif handover.loses_main_skill then
		return nil, "the main skill comes from the worn item"
	elseif sockets.are_lost(build, { { slot = slot, old = worn, new = item } }) then
		return nil, "the gems there need more sockets"
	end
	kept[#kept + 1] = eldritch[1] and "the eldritch implicit modifiers" or nil
	return {
		name = name,
		text = items.text(item),
		family = item.base.armour and item.base.subType or "",
		is_normal = rarity == "NORMAL",
		is_worn = worn ~= nil and worn.baseName == name,
		tweaks = handover.tweaks,
		losses = handover.lost,
		implicit_ids = core.pluck(eldritch, "id"),
		carried_over = kept,
		sockets = colours.advice(build, item, slot),
		is_calculated = not items.lines_to_warn_of(item)[1],
		holds_gems = sockets.of(item) >= select(2, sockets.groups_in(build, slot)),
	}
end

---@param build Build
---@param args Brief
---@return table
function M.bases(build, args)
	local slot = slot_to_fill(build, args.slot)
	local worn = items.in_slot(build, slot)
	local is_early = args.grade == "campaign" or args.grade == "starter"
	local similar = core.filter(
		args.base and {} or usual_bases.similar(build, slot, moves.level_limit(build)),
		function(name)
			local is_foreign = args.is_for_a_new_character and not usual_bases.suits_class(build, name)
			return not is_foreign
				and (not (is_early and usual_bases.is_special(name)) or worn and worn.baseName == name)
		end
	)
	local names = args.base and { (bases.find(args.base)) } or usual_bases.distinct(build, similar, worn)
	if args.base and not usual_bases.takes_ordinary_affixes(names[1]) then
		core.fail("%s does not take the affixes of an ordinary rare. Use create_rare for it.", names[1])
	end
	local eldritch = args.keeps_implicits and eldritch_mods(worn) or {}
	local found, obstacle = {}, "no base for it is within the character's level"
	for _, name in ipairs(names) do
		local own = core.filter(eldritch, function(mod)
			return bases.blank(name):GetModSpawnWeight(mod.data) > 0
		end)
		-- Eldritch modifiers take the place of a base's own.
		for _, mods in ipairs({ own, own[1] and data.itemBases[name].implicit and {} or nil }) do
			local base, why_not = without_affixes(build, slot, name, mods)
			found[#found + 1], obstacle = base, why_not or obstacle
		end
	end
	if not found[1] then
		core.fail("No rare can go in %s: %s.", slot.slotName, obstacle)
	end
	local calculated = args.is_for_a_new_character and core.where(found, "is_calculated") or {}
	found = calculated[1] and calculated or found
	local holding = worn and {} or core.where(found, "holds_gems")
	found = holding[1] and holding or found
	local keeping = core.filter(found, function(base)
		return args.keeps_skills and not base.tweaks[1]
	end)
	return { slot = slot.slotName, bases = keeping[1] and keeping or found, worn = describe_worn(worn) }
end

---The bench gives less of what also rolls, which is worth having only for the better odds. Its other crafts mostly have
---to be unveiled first.
---@param grade string
---@param also_rolls boolean
---@return boolean
local function is_craft_for(grade, also_rolls)
	return also_rolls and grade ~= "any" or not also_rolls and grade ~= "campaign" and grade ~= "starter"
end

---@param build Build
---@param args { bases: string[], tiers: Tiers, grade: string }
---@return table
function M.affixes(build, args)
	local found, by_id, pools = {}, {}, {}
	local wanted = { level = moves.level_limit(build), tiers = args.tiers, bench = true }
	for place, name in ipairs(args.bases) do
		local chances, mods, tier = rolls.chances(name, wanted.level), tiers.one_of_each(name, wanted)
		mods, pools[place] =
			core.filter(mods, function(mod)
				return mod.source == "explicit" or is_craft_for(args.grade, rolls.of(chances, mod).group ~= nil)
			end), chances.pool
		local claims = rules.todays_claims(bases.blank(name), mods)
		for index, mod in ipairs(mods) do
			if not by_id[mod.id] then
				by_id[mod.id] = {
					id = mod.id,
					kind = mod.kind,
					claims = claims[index],
					tier = tier[mod],
					crafted = mod.source == "crafted",
					lines = pool.rolled(mod),
					least = pool.rolled(mod, 0),
					is_calculated = #core.filter(pool.rolled(mod), lines.is_calculated) == #mod.lines,
					rolls = {},
				}
				table.insert(found, by_id[mod.id])
			end
			by_id[mod.id].rolls[name] = rolls.of(chances, mod)
		end
	end
	return { affixes = found, pools = pools }
end

return M
