-- Utility flasks or charms: new magic ones, another suffix on a worn one, and uniques.

local affixes = require("bridge.build.item.affixes")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local craft = require("bridge.build.item.craft")
local crafted = require("bridge.gear.crafted")
local items = require("bridge.build.items")
local pool = require("bridge.build.item.pool")
local slots = require("bridge.build.item.slots")
local tiers = require("bridge.gear.tiers")

local M = {}

local BASES_TRIED, SUFFIXES_TRIED = 5, 3

---@param base table
---@return boolean
local function is_utility(base)
	return base.charm ~= nil or base.flask ~= nil and not base.flask.life and not base.flask.mana
end

---@param build Build
---@return table
function M.survey(build)
	local flasks, charms = slots.matching(build, "flasks"), slots.matching(build, "charms")
	table.move(charms, 1, charms[1] and math.min(#charms, compat_items.charm_limit(build)) or 0, #flasks + 1, flasks)
	return {
		places = crafted.places(build, flasks),
		note = "A flask or charm counts as always active. Life and mana flasks give way only to their own kind.",
	}
end

---@param build Build
---@param args OptionArgs
---@return string[] bases, string? slot The weakest that takes them
local function utility_bases(build, args)
	local names = core.filter(core.sorted_keys(data.itemBases), function(name)
		local base = data.itemBases[name]
		return is_utility(base) and not base.hidden and (base.req.level or 0) <= args.level
	end)
	local sample = names[1] and craft.item({ base = names[1], rarity = "MAGIC", mods = {} })
	return names,
		core.filter(sample and args.places or {}, function(slot)
			local worn = items.in_slot(build, build.itemsTab.slots[slot])
			return build.itemsTab:IsItemValidForSlot(sample, slot) and (not worn or is_utility(worn.base))
		end)[1]
end

---@param base string
---@param args OptionArgs
---@return PoolMod[]
local function suffixes(base, args)
	return core.where(
		tiers.one_of_each(base, { tiers = args.tiers, level = args.level, item_level = args.level }),
		"kind",
		"suffix"
	)
end

---@param slot string
---@param item Item
---@return table[]
local function drinking(slot, item)
	return { { kind = "item", slot = slot, text = item:BuildRaw() }, { kind = "flask", slot = slot, active = true } }
end

---@param base string
---@param suffix PoolMod?
---@return Item
local function magic(base, suffix)
	return (craft.item({ base = base, rarity = "MAGIC", mods = { suffix } }))
end

---Each base bare, and each suffix on the first base.
---@param build Build
---@param args OptionArgs
---@return Part[]
function M.parts(build, args)
	local bases, slot = utility_bases(build, args)
	if not slot then
		return {}
	end
	local parts = { { id = "", probe = { { kind = "item", slot = slot } } } }
	for _, base in ipairs(bases) do
		table.insert(parts, { id = base, probe = drinking(slot, magic(base)) })
	end
	for _, suffix in ipairs(suffixes(bases[1], args)) do
		table.insert(parts, { id = suffix.id, probe = drinking(slot, magic(bases[1], suffix)) })
	end
	return parts
end

---@param build Build
---@param slot string
---@param base string
---@param suffix PoolMod?
---@return Move
local function new_flask(build, slot, base, suffix)
	local item = magic(base, suffix)
	return {
		id = item.name,
		name = item.name,
		family = base,
		details = {
			slot = slot,
			replaces = crafted.worn_name(build, slot),
			stats = suffix and table.concat(pool.rolled(suffix), " / "),
		},
		probe = drinking(slot, item),
		edits = { { op = "create_flask", slot = slot, base = base, affixes = suffix and { suffix.id } } },
	}
end

---@param slot Slot
---@param worn Item
---@param suffix PoolMod
---@return Move?
local function rerolled(slot, worn, suffix)
	local has = affixes.of(worn)
	local old = core.where(has.affixes, "kind", "suffix")[1]
	if not has.modifiable or not old and has.open_suffixes == 0 or old and old.mod.group == suffix.group then
		return nil
	end
	local changed, name = affixes.changed(worn, { remove = old, add = suffix }), slot.slotName
	return {
		id = name .. suffix.id,
		name = ("%s %s"):format(worn.baseName, suffix.name),
		family = suffix.id,
		details = {
			slot = name,
			how = "reroll the suffix",
			replaces = old and table.concat(old.lines, " / "),
			stats = table.concat(pool.rolled(suffix), " / "),
		},
		probe = { drinking(name, changed)[1] },
		edits = { { op = "equip_item", slot = name, text = changed:BuildRaw() } },
	}
end

---@param slot Slot
---@param worn Item
---@return Move
local function switched_on(slot, worn)
	return {
		id = slot.slotName,
		name = worn.title or worn.name,
		details = { slot = slot.slotName, how = "worn, but switched off in PoB" },
		probe = { { kind = "flask", slot = slot.slotName, active = true } },
		edits = { { op = "set_flask_active", slot = slot.slotName, active = true } },
	}
end

---@param build Build
---@param args OptionArgs
---@return Move[]
function M.moves(build, args)
	local found, bases, weakest = crafted.uniques(build, args), utility_bases(build, args)
	local function gain_over(reference, id)
		return args.gains[id] and args.gains[id] - (args.gains[reference] or 0) or 0
	end
	local best_suffixes = crafted.best_first(weakest and suffixes(bases[1], args) or {}, function(suffix)
		return gain_over(bases[1], suffix.id)
	end)
	local best_bases = crafted.best_first(bases, function(base)
		return gain_over("", base)
	end)
	best_suffixes = { unpack(best_suffixes, 1, SUFFIXES_TRIED) }
	for _, base in ipairs(weakest and { best_bases[1] or bases[1], unpack(best_bases, 2, BASES_TRIED) } or {}) do
		for index = 1, math.max(1, #best_suffixes) do
			table.insert(found, new_flask(build, weakest --[[@as string]], base, best_suffixes[index]))
		end
	end
	for _, name in ipairs(args.places) do
		local slot = build.itemsTab.slots[name]
		local worn = items.in_slot(build, slot)
		if worn and is_utility(worn.base) and not slot.active then
			table.insert(found, switched_on(slot, worn))
		elseif worn and is_utility(worn.base) then
			for _, suffix in ipairs(best_suffixes) do
				found[#found + 1] = rerolled(slot, worn, suffix)
			end
		end
	end
	return found
end

return M
