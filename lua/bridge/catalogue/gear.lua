-- Uniques, bases, and what can roll on them.

local affixes = require("bridge.build.item.affixes")
local bases = require("bridge.build.item.bases")
local clusters = require("bridge.build.item.clusters")
local core = require("bridge.core")
local items = require("bridge.build.items")
local lines = require("bridge.build.item.lines")
local passives = require("bridge.build.passives")
local pool = require("bridge.build.item.pool")
local runes = require("bridge.build.item.runes")
local slots = require("bridge.build.item.slots")
local uniques = require("bridge.build.item.uniques")

local M = {}

---@param base table
---@return string
local function type_of(base)
	return base.subType and ("%s (%s)"):format(base.type, base.subType) or base.type
end

---@param unique Item
---@return table
local function describe_unique(unique)
	local current, common = uniques.current_variants(unique), {}
	local own_lines = {}
	for _, line in ipairs(uniques.all_lines(unique)) do
		local text, owners = line.line:gsub("\n", " "), {}
		for _, variant in ipairs(line.variantList and current or {}) do
			owners[#owners + 1] = line.variantList[variant.index] and variant or nil
		end
		if not line.variantList or #owners == #current or line.variantList[uniques.version_variant(unique)] then
			table.insert(common, text)
		else
			for _, variant in ipairs(owners) do
				own_lines[variant] = own_lines[variant] or {}
				table.insert(own_lines[variant], text)
			end
		end
	end
	return {
		name = unique.title,
		base = unique.baseName,
		type = unique.type,
		level = unique.requirements.level,
		obtainable = uniques.obtainable(unique),
		mods = common,
		variants_at_once = uniques.variant_slots(unique),
		variants = core.map(current[2] and current or {}, function(variant)
			return { name = variant.name, mods = own_lines[variant] or {} }
		end),
	}
end

---@return table[]
function M.uniques()
	return core.map(uniques.list(), describe_unique)
end

-- stylua: ignore
local DEFENCES = { { "Armour", "Armour" }, { "Evasion", "Evasion" }, { "EnergyShield", "Energy Shield" }, { "Ward", "Ward" } }

---@param base table
---@return string[]
local function base_stats(base)
	local stats = {}
	local function add(value, template, ...)
		stats[#stats + 1] = value and value ~= 0 and template:format(value, ...) or nil
	end
	local armour, weapon, flask = base.armour or {}, base.weapon or {}, base.flask or base.charm or {}
	for _, defence in ipairs(DEFENCES) do
		add(armour[defence[1] .. "BaseMax"] or armour[defence[1]], "%g %s", defence[2])
	end
	add(armour.BlockChance, "%g%% Block")
	for _, damage in ipairs(core.DAMAGE_TYPES) do
		add(weapon[damage .. "Min"], "%g-%g %s", weapon[damage .. "Max"], damage)
	end
	add(weapon.AttackRateBase, "%g attacks/s")
	add(weapon.CritChanceBase, "%g%% crit")
	add(base.spirit, "%g Spirit")
	add(flask.life, "%g Life")
	add(flask.mana, "%g Mana")
	add(flask.duration, "%g s")
	for _, line in ipairs(flask.buff or {}) do
		add(line, "%s")
	end
	return stats
end

---@return table[]
function M.bases()
	return core.map(core.sorted_keys(data.itemBases), function(name)
		local base = data.itemBases[name]
		return {
			name = name,
			type = type_of(base),
			level = base.req.level or 1,
			needs = core.map({ "Str", "Dex", "Int" }, function(attribute)
				local value = base.req[attribute:lower()]
				return value and value > 0 and ("%d %s"):format(value, attribute)
			end),
			stats = base_stats(base),
			implicit = lines.split(base.implicit or ""),
			hidden = base.hidden or nil,
		}
	end)
end

---@param build Build
---@param args { base: string?, slot: string } The slot counts only without a base
---@return table
function M.mods(build, args)
	local item = args.base and bases.blank((bases.find(args.base)))
		or items.in_slot(build, slots.find(build, args.slot))
		or error(core.failure("%s is empty. Give a `base`.", args.slot), 0)
	local worn = not args.base
		and affixes.report(item, function(affix)
			return ("%s (%s, tier %d%s)"):format(
				affix.mod.id,
				affix.kind,
				affix.mod.tier,
				affix.inexact and ", nearest" or ""
			)
		end)
	local mods = core.map(pool.with_enchantments(item), function(mod)
		local row = copyTable(mod, true)
		row.data, row.influence = nil, nil
		return mod.source ~= "labyrinth" and row
	end)
	for _, rune in ipairs(runes.list(item)) do
		table.insert(mods, {
			id = rune.name,
			kind = "rune",
			group = rune.name,
			tier = 1,
			level = 1,
			source = "rune",
			name = "",
			lines = rune.lines,
		})
	end
	return { base = item.baseName, mods = mods, worn = worn or nil }
end

---@return table[]
function M.cluster_enchants()
	local tree = main:LoadTree(latestTreeVersion)
	return core.map(clusters.enchants(), function(enchant)
		return {
			id = enchant.id,
			name = enchant.name,
			size = enchant.jewel.size:lower(),
			passives = ("%d-%d"):format(enchant.jewel.minNodes, enchant.jewel.maxNodes),
			grants = enchant.skill.stats,
			notables = core.map(core.sorted_keys(enchant.notables), function(name)
				local mod, node = enchant.notables[name], tree.clusterNodeMap[name]
				return { name = name, kind = mod.kind, item_level = mod.level, stats = passives.stat_lines(node or {}) }
			end),
		}
	end)
end

return M
