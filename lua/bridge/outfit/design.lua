-- The bases and affixes from which src/advice/gear/design.rs makes a rare.

local affixes = require("bridge.gear.affixes")
local bases = require("bridge.gear.bases")
local candidate = require("bridge.analyse.candidate")
local core = require("bridge.core")
local craft = require("bridge.gear.craft")
local fitting = require("bridge.outfit.fitting")
local guess = require("bridge.outfit.guess")
local inspect = require("bridge.analyse.inspect")
local items = require("bridge.items")
local lines = require("bridge.gear.lines")
local pool = require("bridge.gear.pool")
local rules = require("bridge.gear.rules")
local scan = require("bridge.analyse.uniques")
local slots = require("bridge.gear.slots")
local wear = require("bridge.gear.wear")

local M = {}

---An affix asks for this share of its item level as a character level.
local LEVEL_SHARE = 0.8
---Bases with these tags do not drop, or only in content of their own. They are tried when worn or named.
local RARE_TAGS = { "demigods", "talisman", "trade_market_legacy_item", "experimental_base", "runeforged" }
local NO_ORDINARY_RARE = { Cluster = true, Timeless = true, Radius = true, Charm = true }
local MOST_WEAPON_BASES = 12
local DAMAGE_TYPES = { "Physical", "Fire", "Cold", "Lightning", "Chaos" }

---@param name string
---@return boolean
local function takes_ordinary_affixes(name)
	local base = data.itemBases[name]
	local implicit = (base.implicit or ""):lower()
	return not (bases.is_flask(base) or NO_ORDINARY_RARE[base.subType] or name:find("^Energy Blade"))
		and not (implicit:find("modifiers? allowed") or implicit:find("magnitude") and implicit:find("modifier"))
end

---@param name string
---@return boolean
local function is_common(name)
	local base = data.itemBases[name]
	local has_rare_tag = core.map(RARE_TAGS, function(tag)
		return base.tags[tag]
	end)[1]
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

---For a quick search: armour with the worn item's defences, and jewellery whose implicit modifier could matter.
---@param build Build
---@param names string[]
---@param worn Item?
---@return string[]
local function promising_bases(build, names, worn)
	local found = core.filter(names, function(name)
		local base = data.itemBases[name]
		if base.armour then
			local is_plain = not base.implicit or guess.could_matter(build, lines.split(lines.rolled(base.implicit)))
			return is_plain and (not worn or worn.rarity == "UNIQUE" or worn.base.subType == base.subType)
		end
		return base.weapon or not base.implicit or guess.could_matter(build, lines.split(lines.rolled(base.implicit)))
	end)
	if worn and isValueInArray(names, worn.baseName) and not isValueInArray(found, worn.baseName) then
		table.insert(found, worn.baseName)
	end
	return found[1] and found or names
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

---@param mod PoolMod
---@return string
local function family_of(mod)
	mod.family = mod.family or mod.group .. lines.shape(table.concat(mod.lines))
	return mod.family
end

---@param item Item
---@param mod PoolMod
---@return integer tier, integer tiers Among the modifiers of its source that give the same stats
local function tier_of(item, mod)
	local peers = core.filter(pool.of(item), function(other)
		return other.source == mod.source and other.group == mod.group and family_of(other) == family_of(mod)
	end)
	return isValueInArray(peers, mod), #peers
end

---@param item Item?
---@return table?
local function describe_worn(item)
	if not (item and (item.rarity == "RARE" or item.rarity == "MAGIC")) then
		return nil
	end
	local known = affixes.of(item)
	return {
		name = item.name,
		affixes = core.map(known.affixes, function(affix)
			local tier, tiers = tier_of(item, affix.mod)
			return {
				kind = affix.kind,
				stats = candidate.stats(affix.lines),
				tier = ("%s%d of %d"):format(affix.inexact and "about " or "", tier, tiers),
				source = affix.fractured and "fractured" or affix.mod.source ~= "explicit" and affix.mod.source or nil,
			}
		end),
		unrecognised = known.unknown,
		open_prefixes = known.open_prefixes,
		open_suffixes = known.open_suffixes,
		modifiable = known.modifiable == true,
	}
end

---@param build Build
---@param name string
---@return Slot
local function slot_to_fill(build, name)
	local named = scan.slots_named(build, name)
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
	local shape, needs = fitting.shape(item), fitting.needs(build, slot)
	local fits, misfit = slots.fits(build, item, slot)
	if not fits then
		return nil, tostring(misfit):sub(1, -2)
	elseif handover.loses_main_skill then
		return nil, "the main skill comes from the worn item"
	elseif shape.sockets < needs.sockets or shape.links < needs.links then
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
		room = affixes.capacity(item).prefix,
		implicit_ids = core.map(implicits, function(mod)
			return mod.id
		end),
		carried_over = kept,
	}
end

---@param build Build
---@param args { slot: string, base: string?, quick: boolean }
---@return table
function M.bases(build, args)
	local slot = slot_to_fill(build, args.slot)
	local worn = items.in_slot(build, slot)
	local names = args.base and { (bases.find(args.base)) }
		or distinct_bases(build, similar_bases(build, slot, candidate.level_limit(build)), worn)
	if args.base and not takes_ordinary_affixes(names[1]) then
		core.fail("%s does not take the affixes of an ordinary rare. Use create_rare for it.", names[1])
	end
	names = args.quick and promising_bases(build, names, worn) or names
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
	return { slot = slot.slotName, bases = found, worn = describe_worn(worn) }
end

---An item has one modifier of a group. The game puts some in one that PoB's data tells apart.
---@param mod PoolMod
---@return string
local function group_of(mod)
	local group = mod.group
	local is_typed = core.map(DAMAGE_TYPES, function(name)
		return group:find(name)
	end)[1]
	if group:find("GemLevel") and group:find("^Global") and (is_typed or mod.kind == "suffix") then
		return "skill levels"
	elseif group:find("WeaponSpellDamage$") or group:find("DamageWeaponPrefix") then
		return "caster damage"
	end
	return group:find("^SpellAdded") and is_typed and "added spell damage" or group
end

---One tier of each modifier that PoB calculates: the wanted one, or the nearest that the level allows.
---@param base_name string
---@param tier integer
---@param level_limit integer
---@param bench boolean
---@return { mod: PoolMod, tier: integer }[]
local function one_of_each(base_name, tier, level_limit, bench)
	local chosen, order, counts, rolls = {}, {}, {}, {}
	for _, mod in ipairs(pool.of(base_name)) do
		local is_ordinary = mod.source == "explicit"
		rolls[mod.group] = rolls[mod.group] or is_ordinary
		if pool.is_affix(mod) and (is_ordinary or bench and mod.source == "crafted" and not rolls[mod.group]) then
			local family = family_of(mod)
			counts[family] = (counts[family] or 0) + 1
			local is_better = not chosen[family] or is_ordinary and chosen[family].tier < tier
			if is_better and math.floor(mod.level * LEVEL_SHARE) <= level_limit then
				order[#order + 1] = not chosen[family] and family or nil
				chosen[family] = { mod = mod, tier = counts[family] }
			end
		end
	end
	return core.map(order, function(family)
		local text = table.concat(chosen[family].mod.lines, " ")
		-- What holds only while Focused is up for a few seconds at a time.
		return not text:find("Focus") and core.map(chosen[family].mod.lines, lines.is_calculated)[1] and chosen[family]
	end)
end

---What the worn item has may be there for a reason that the guess does not know.
---@param build Build
---@param worn Item?
---@param mod PoolMod
---@return boolean
local function is_promising(build, worn, mod)
	local shape = lines.shape(mod.lines[1])
	return guess.could_matter(build, pool.rolled(mod))
		or core.map(worn and worn.explicitModLines or {}, function(line)
				return lines.shape(line.line) == shape
			end)[1]
			~= nil
end

---@param build Build
---@param args { slot: string, bases: string[], tier: integer, quick: boolean }
---@return table[]
function M.affixes(build, args)
	local found, by_id, mods = {}, {}, {}
	local level_limit, worn = candidate.level_limit(build), items.in_slot(build, slot_to_fill(build, args.slot))
	for _, name in ipairs(args.bases) do
		for _, entry in ipairs(one_of_each(name, args.tier, level_limit, not args.quick)) do
			local mod = entry.mod
			if not by_id[mod.id] and (not args.quick or is_promising(build, worn, mod)) then
				by_id[mod.id] = {
					id = mod.id,
					kind = mod.kind,
					group = group_of(mod),
					tier = entry.tier,
					crafted = mod.source == "crafted",
					lines = pool.rolled(mod),
					least = pool.rolled(mod, 0),
					bases = {},
					excludes = {},
				}
				found[#found + 1], mods[#mods + 1] = by_id[mod.id], mod
			end
			table.insert(by_id[mod.id] and by_id[mod.id].bases or {}, name)
		end
	end
	for index, mod in ipairs(mods) do
		for _, base in ipairs(mod.data.tags and { bases.blank(found[index].bases[1]) } or {}) do
			found[index].excludes = core.map(mods, function(other, place)
				local is_on_base = isValueInArray(found[place].bases, base.baseName)
				return is_on_base and rules.excluded_by(base, other, { mod }) and other.id
			end)
		end
	end
	return found
end

return M
