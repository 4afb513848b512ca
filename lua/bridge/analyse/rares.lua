-- The worn rares: the affixes that each has, and those that it could get.

local affixes = require("bridge.gear.affixes")
local candidate = require("bridge.analyse.candidate")
local core = require("bridge.core")
local items = require("bridge.items")
local lines = require("bridge.gear.lines")
local pool = require("bridge.gear.pool")
local session = require("bridge.session")
local uniques = require("bridge.analyse.uniques")

local M = {}

---An affix asks for this share of its item level as a character level.
local LEVEL_SHARE = 0.8

---@param item Item A worn one
---@return Affixes
local function affixes_of(item)
	return session.derived("affixes of " .. item.id, function()
		return affixes.of(item)
	end)
end

---The best tier of each ordinary and bench modifier that the item's level allows and PoB calculates.
---@param item Item
---@param level_limit integer
---@return table[]
local function additions(item, level_limit)
	local seen = {}
	return core.map(pool.of(item), function(mod)
		local crafted = mod.source == "crafted"
		local fits = (crafted or mod.level <= (item.itemLevel or 100))
			and math.floor(mod.level * LEVEL_SHARE) <= level_limit
		if not (fits and pool.is_affix(mod) and (crafted or mod.source == "explicit")) then
			return nil
		end
		local key = mod.source .. mod.group .. lines.shape(table.concat(mod.lines))
		if seen[key] then
			return nil
		end
		seen[key] = true
		local rolled = pool.rolled(mod)
		return core.map(rolled, lines.is_calculated)[1]
			and { id = mod.id, kind = mod.kind, group = mod.group, crafted = crafted, text = candidate.stats(rolled) }
	end)
end

---@param build Build
---@param args { slot: string?, max_level: integer? }
---@return table[]
function M.list(build, args)
	local level_limit = candidate.level_limit(build, args.max_level)
	return core.map(uniques.slots_named(build, args.slot), function(slot)
		local item = items.in_slot(build, slot)
		if not item or item.rarity ~= "RARE" or item.clusterJewel then
			return nil
		end
		local known = affixes_of(item)
		return {
			slot = slot.slotName,
			modifiable = known.modifiable == true,
			open_prefixes = known.open_prefixes,
			open_suffixes = known.open_suffixes,
			affixes = core.map(known.affixes, function(affix)
				return {
					id = affix.mod.id,
					kind = affix.kind,
					group = affix.mod.group,
					crafted = affix.crafted,
					fractured = affix.fractured == true,
					text = candidate.stats(affix.lines),
				}
			end),
			has_crafted = data.masterMods ~= nil and core.map(item.explicitModLines, function(line)
				return line.crafted
			end)[1] ~= nil,
			shrinks_resistances = item.raw:find("reduced Explicit Resistance Modifier magnitudes") ~= nil,
			additions = known.modifiable and additions(item, level_limit) or {},
		}
	end)
end

---@class AffixChange
---@field slot string
---@field remove integer[]? Places in the item's `affixes`, from 1
---@field add string[]? Modifier ids
---@field roll number?

---A copy of a worn rare with other affixes.
---@param build Build
---@param change AffixChange
---@return Item
function M.changed(build, change)
	local worn = items.in_slot(build, build.itemsTab.slots[change.slot]) --[[@as Item]]
	local removed, added = change.remove or {}, change.add or {}
	-- A search tries the same change beside many others.
	local made = session.derived("changed rares", function()
		return setmetatable({}, { __mode = "v" })
	end)
	local key = ("%s %s %s %s"):format(worn.id, table.concat(removed, ","), table.concat(added, ","), change.roll)
	local item = made[key] or worn
	for step = 1, item == worn and math.max(#removed, #added, 1) or 0 do
		local mod = core.filter(pool.of(worn), function(other)
			return other.id == added[step]
		end)[1]
		local old = removed[step] and affixes_of(worn).affixes[removed[step]]
		item = affixes.changed(item, { remove = old, add = mod, roll = change.roll })
	end
	made[key] = item
	return item
end

---@param build Build
---@param args { changes: AffixChange[] }
---@return string[] texts
function M.texts(build, args)
	return core.map(args.changes, function(change)
		return items.text(M.changed(build, change))
	end)
end

return M
