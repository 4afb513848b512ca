-- The bases and affixes from which src/gear/design.rs makes a rare.

local affixes = require("bridge.build.item.affixes")
local bases = require("bridge.build.item.bases")
local moves = require("bridge.probe.moves")
local core = require("bridge.core")
local craft = require("bridge.build.item.craft")
local fitting = require("bridge.gear.fitting")
local inspect = require("bridge.probe.inspect")
local items = require("bridge.build.items")
local lines = require("bridge.build.item.lines")
local pool = require("bridge.build.item.pool")
local rules = require("bridge.build.item.rules")
local slots = require("bridge.build.item.slots")
local sockets = require("bridge.build.item.sockets")
local tiers = require("bridge.gear.tiers")
local wear = require("bridge.build.item.wear")

local M = {}

---Bases with these tags do not drop, or only in content of their own. They are tried when worn or named.
local RARE_TAGS = { "demigods", "talisman", "trade_market_legacy_item", "experimental_base", "runeforged" }
local NO_ORDINARY_RARE = { Cluster = true, Timeless = true, Radius = true, Charm = true }
local MOST_WEAPON_BASES = 12

---@param name string
---@return boolean
local function takes_ordinary_affixes(name)
	local base = data.itemBases[name]
	local implicit = (base.implicit or ""):lower()
	return not (
			bases.is_flask(base)
			or items.is_viscera(base)
			or NO_ORDINARY_RARE[base.subType]
			or name:find("^Energy Blade")
		) and not (implicit:find("modifiers? allowed") or implicit:find("magnitude") and implicit:find("modifier"))
end

---@param name string
---@return boolean
local function is_common(name)
	local base = data.itemBases[name]
	local has_rare_tag = core.values(base.tags, RARE_TAGS)[1]
	-- Among its prizes and relics, PoB lists a plain "Ring" and PoE2's "Diamond" jewel.
	return not (base.hidden or has_rare_tag or name == base.type or name == "Diamond" or name:find("^Runemastered"))
end

---Names of bases like the worn item's, the highest level first.
---@param build Build
---@param slot Slot
---@param level_limit integer
---@return string[]
local function similar_bases(build, slot, level_limit)
	local worn = items.in_slot(build, slot)
	if not worn and fitting.hand(slot) then
		core.fail("%s is empty, so name the `base`, such as a wand or a shield.", slot.slotName)
	end
	local found = core.filter(core.sorted_keys(data.itemBases), function(name)
		local base = data.itemBases[name]
		local stub = { type = base.type, base = base, baseName = name, rarity = "RARE" }
		return (not worn or base.type == worn.type and (not base.weapon or base.subType == worn.base.subType))
			and (base.req.level or 0) <= level_limit
			and (is_common(name) or worn and worn.baseName == name and not base.hidden)
			and takes_ordinary_affixes(name)
			and build.itemsTab:IsItemValidForSlot(stub, slot.slotName)
	end)
	table.sort(found, function(a, b)
		local level_a, level_b = data.itemBases[a].req.level or 0, data.itemBases[b].req.level or 0
		return level_a > level_b or level_a == level_b and a < b
	end)
	return found
end

---@param build Build
---@param base table
---@return boolean
local function has_attributes_for(build, base)
	local output = build.calcsTab.mainOutput
	return (base.req.str or 0) <= output.Str and (base.req.dex or 0) <= output.Dex and (base.req.int or 0) <= output.Int
end

---Of the bases that differ only in size: the highest, and the highest that the character has the attributes for.
---@param build Build
---@param names string[] The highest level first
---@param worn Item?
---@return string[]
local function distinct_bases(build, names, worn)
	local highest, wearable, count = {}, {}, 0
	return core.filter(names, function(name)
		local base = data.itemBases[name]
		local weapon = base.weapon or {}
		local speed = ("%s %s"):format(weapon.AttackRateBase, weapon.CritChanceBase)
		local family = (base.subType or "") .. lines.shape(base.implicit or "") .. speed
		local can_wear = has_attributes_for(build, base)
		local is_kept = base.type == "Jewel" or not highest[family] or can_wear and not wearable[family]
		highest[family], wearable[family] = true, wearable[family] or can_wear
		count = count + (is_kept and 1 or 0)
		local has_room = not base.weapon or count <= MOST_WEAPON_BASES or can_wear and not wearable[""]
		wearable[""] = wearable[""] or can_wear
		return is_kept and has_room or worn and worn.baseName == name
	end)
end

---The worn item's eldritch implicit modifiers, which a player would put on its successor too.
---@param worn Item?
---@return PoolMod[]
local function eldritch_mods(worn)
	if not (worn and worn.rarity == "RARE" and worn.base.armour and worn.implicitModLines[1]) then
		return {}
	end
	-- An imported item does not say which implicit modifiers are eldritch.
	local texts, found, sources = core.map(worn.implicitModLines, items.line_text), {}, {}
	for _, mod in ipairs(pool.of(worn)) do
		local matched = (mod.source == "eater" or mod.source == "exarch")
			and not sources[mod.source]
			and core.filter(texts, function(text)
				return lines.is_roll_of(text, mod.lines[1])
			end)[1]
		if matched then
			sources[mod.source], found[#found + 1] = true, mod
			table.remove(texts, isValueInArray(texts, matched))
		end
	end
	return found
end

---@param item Item
---@param mod PoolMod
---@return integer tier, integer tiers Among the modifiers of its source that give the same stats
local function tier_of(item, mod)
	local peers = core.filter(pool.of(item), function(other)
		return other.group == mod.group and tiers.family(other) == tiers.family(mod)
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
---@param implicits PoolMod[]
---@return table? base, string? obstacle
local function without_affixes(build, slot, name, implicits)
	local item, kept = wear.inherit(build, craft.item({ base = name, rarity = "RARE", mods = implicits }), slot)
	local worn, handover = items.in_slot(build, slot), fitting.handover(build, item, slot)
	local fits, misfit = slots.fits(build, item, slot)
	if not fits then
		return nil, tostring(misfit):sub(1, -2)
	elseif handover.loses_main_skill then
		return nil, "the main skill comes from the worn item"
	elseif sockets.are_lost(build, { { slot = slot, old = worn, new = item } }) then
		return nil, "the gems there need more sockets"
	end
	kept[#kept + 1] = implicits[1] and "the eldritch implicit modifiers" or nil
	return {
		name = name,
		text = items.text(item),
		family = item.base.armour and item.base.subType or "",
		is_worn = worn ~= nil and worn.baseName == name,
		tweaks = handover.tweaks,
		losses = handover.lost,
		implicit_ids = core.pluck(implicits, "id"),
		carried_over = kept,
	}
end

---@param build Build
---@param args { slot: string, base: string?, keeps_skills: boolean }
---@return table
function M.bases(build, args)
	local slot = slot_to_fill(build, args.slot)
	local worn = items.in_slot(build, slot)
	local names = args.base and { (bases.find(args.base)) }
		or distinct_bases(build, similar_bases(build, slot, moves.level_limit(build)), worn)
	if args.base and not takes_ordinary_affixes(names[1]) then
		core.fail("%s does not take the affixes of an ordinary rare. Use create_rare for it.", names[1])
	end
	local implicits, found, obstacle = eldritch_mods(worn), {}, "no base for it is within the character's level"
	for _, name in ipairs(names) do
		local own = core.filter(implicits, function(mod)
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
	local keeping = core.filter(found, function(base)
		return args.keeps_skills and not base.tweaks[1]
	end)
	return { slot = slot.slotName, bases = keeping[1] and keeping or found, worn = describe_worn(worn) }
end

---@param build Build
---@param args { bases: string[], tier: integer }
---@return table[]
function M.affixes(build, args)
	local found, by_id, wanted = {}, {}, { level = moves.level_limit(build), tier = args.tier, bench = true }
	for _, name in ipairs(args.bases) do
		local rolls, mods, tier = {}, tiers.one_of_each(name, wanted)
		for _, mod in ipairs(mods) do
			rolls[mod.group] = rolls[mod.group] or mod.source == "explicit"
		end
		-- The bench gives less of what also rolls.
		mods = core.filter(mods, function(mod)
			return mod.source == "explicit" or not rolls[mod.group]
		end)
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
					bases = {},
				}
				table.insert(found, by_id[mod.id])
			end
			table.insert(by_id[mod.id].bases, name)
		end
	end
	return found
end

return M
