-- The bases that a new rare is worth trying on.

local bases = require("bridge.build.item.bases")
local core = require("bridge.core")
local fitting = require("bridge.gear.fitting")
local items = require("bridge.build.items")
local lines = require("bridge.build.item.lines")

local M = {}

---Bases with these tags do not drop, or only in content of their own. They are tried when worn or named.
local RARE_TAGS =
	{ "demigods", "talisman", "trade_market_legacy_item", "experimental_base", "runeforged", "ward_armour" }
local ONLY_UNIQUE = { ["Prismatic Jewel"] = true, Diamond = true }
local NO_ORDINARY_RARE = { Cluster = true, Timeless = true, Radius = true, Charm = true }
local MOST_WEAPON_BASES = 12
local DEFENCES = { base_str = "Armour", base_dex = "Evasion", base_int = "Energy Shield" }

---@param name string
---@return boolean
function M.takes_ordinary_affixes(name)
	local base = data.itemBases[name]
	local implicit = (base.implicit or ""):lower()
	return not (
			bases.is_flask(base)
			or items.is_viscera(base)
			or NO_ORDINARY_RARE[base.subType]
			or base.type == "Transcendent Limb"
			or name:find("^Energy Blade")
		) and not (implicit:find("modifiers? allowed") or implicit:find("magnitude") and implicit:find("modifier"))
end

---@param name string
---@return boolean
local function is_common(name)
	local base = data.itemBases[name]
	local has_rare_tag = core.values(base.tags, RARE_TAGS)[1]
	-- Among its prizes and relics, PoB lists a plain "Ring".
	return not (base.hidden or has_rare_tag or ONLY_UNIQUE[name] or name == base.type or name:find("^Runemastered"))
end

---Whether it drops only in a league's own content, as a Stygian Vise does.
---@param name string
---@return boolean
function M.is_special(name)
	local tags = data.itemBases[name].tags
	return tags.not_for_sale == true and not (tags.top_tier_base_item_type or tags.atlas_base_type)
end

---Their names, the highest level first.
---@param level_limit integer
---@param is_wanted fun(base: table, name: string): any
---@param worn Item? Its base counts even if it is no common one
---@return string[]
function M.list(level_limit, is_wanted, worn)
	local found = core.filter(core.sorted_keys(data.itemBases), function(name)
		local base = data.itemBases[name]
		return (base.req.level or 0) <= level_limit
			and is_wanted(base, name)
			and (is_common(name) or worn and worn.baseName == name and not base.hidden and not ONLY_UNIQUE[name])
			and M.takes_ordinary_affixes(name)
	end)
	table.sort(found, function(a, b)
		local level_a, level_b = data.itemBases[a].req.level or 0, data.itemBases[b].req.level or 0
		return level_a > level_b or level_a == level_b and a < b
	end)
	return found
end

---Those like the worn item's.
---@param build Build
---@param slot Slot
---@param level_limit integer
---@return string[]
function M.similar(build, slot, level_limit)
	local worn = items.in_slot(build, slot)
	if not worn and fitting.hand(slot) then
		core.fail("%s is empty, so name the `base`, such as a wand or a shield.", slot.slotName)
	end
	return M.list(level_limit, function(base, name)
		local stub = { type = base.type, base = base, baseName = name, rarity = "RARE" }
		return (not worn or base.type == worn.type and (not base.weapon or base.subType == worn.base.subType))
			and build.itemsTab:IsItemValidForSlot(stub, slot.slotName)
	end, worn)
end

---@param build Build
---@param base table
---@return boolean
function M.has_attributes_for(build, base)
	local output = build.calcsTab.mainOutput
	return (base.req.str or 0) <= output.Str and (base.req.dex or 0) <= output.Dex and (base.req.int or 0) <= output.Int
end

---Whether it has a defence that the passives near the class's start raise. All but armour pieces do.
---@param build Build
---@param name string
---@return boolean
function M.suits_class(build, name)
	local base, class = data.itemBases[name], build.spec.curClass
	local most = math.max(class.base_str, class.base_dex, class.base_int)
	local own = core.map(core.sorted_keys(DEFENCES), function(attribute)
		return class[attribute] == most and DEFENCES[attribute]
	end)
	return not base.armour or base.type == "Shield" or core.matches_any(base.subType or "", own)
end

---Of the bases that differ only in size: the highest, and the highest that the character has the attributes for.
---@param build Build
---@param names string[] The highest level first
---@param worn Item?
---@return string[]
function M.distinct(build, names, worn)
	local highest, wearable, count = {}, {}, 0
	return core.filter(names, function(name)
		local base = data.itemBases[name]
		local weapon = base.weapon or {}
		local speed = ("%s %s"):format(weapon.AttackRateBase, weapon.CritChanceBase)
		local family = (base.subType or "") .. lines.shape(base.implicit or "") .. speed
		local can_wear = M.has_attributes_for(build, base)
		local is_kept = base.type == "Jewel" or not highest[family] or can_wear and not wearable[family]
		highest[family], wearable[family] = true, wearable[family] or can_wear
		count = count + (is_kept and 1 or 0)
		local has_room = not base.weapon or count <= MOST_WEAPON_BASES or can_wear and not wearable[""]
		wearable[""] = wearable[""] or can_wear
		return is_kept and has_room or worn and worn.baseName == name
	end)
end

return M
