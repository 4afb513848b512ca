-- Which affixes a magic or rare item has, and which are open.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local implicits = require("bridge.build.item.implicits")
local items = require("bridge.build.items")
local lines = require("bridge.build.item.lines")
local pool = require("bridge.build.item.pool")
local recognise = require("bridge.build.item.recognise")
local session = require("bridge.pob.session")

local M = {}

---@param item Item
---@return Item copy
function M.editable(item)
	local copy = compat.new("Item", item:BuildRaw())
	-- PoB's editor would write the lines again from its own list of affixes.
	copy.crafted = false
	return copy
end

---@class Affix
---@field mod PoolMod
---@field kind "prefix"|"suffix"
---@field crafted boolean
---@field fractured boolean
---@field inexact boolean No tier has these values (a catalyst, an old item); `mod` is the nearest
---@field lines string[] Its share of the item's lines
---@field stats Stat[] The stats of the item that `lines` belong to

---@class Affixes
---@field affixes Affix[]
---@field unknown string[] Explicit lines that nothing in the pool explains
---@field open_prefixes integer Certainly open: an unknown line may be a prefix or a suffix, so it counts as both
---@field open_suffixes integer
---@field groups table<string, boolean>
---@field modifiable boolean

---@param item Item
---@return { prefix: integer, suffix: integer }
function M.capacity(item)
	local usual = item.rarity == "MAGIC" and 1 or (item.type == "Jewel" or item.type == "Graft") and 2 or 3
	local capacity = { prefix = usual, suffix = usual }
	for _, line in ipairs(items.mod_lines(item)) do
		local change, kind = line.line:lower():match("^([+-]%d+) (%a+fix) modifiers? allowed")
		if capacity[kind] then
			capacity[kind] = math.max(0, capacity[kind] + tonumber(change))
		end
	end
	return capacity
end

---The explicit lines, with those of one shape added up as the game shows them.
---@param item Item
---@return Stat[]
local function read_stats(item)
	local stats, by_key = {}, {}
	for _, mod_line in ipairs(item.explicitModLines) do
		for _, text in ipairs(item:CheckModLineVariant(mod_line) and lines.split(items.line_text(mod_line)) or {}) do
			local shape, values = lines.shape(text), lines.values(text)
			-- Only where there is a bench does the mark mean one of its modifiers.
			local crafted = mod_line.crafted == true and data.masterMods ~= nil
			local key = shape .. tostring(crafted)
			local stat = by_key[key]
			if stat then
				for index, value in ipairs(values) do
					stat.values[index] = stat.values[index] + value
				end
			else
				stat = { text = text, shape = shape, values = values, crafted = crafted, mod_lines = {} }
				by_key[key], stats[#stats + 1] = stat, stat
			end
			stat.fractured = stat.fractured or mod_line.fractured
			stat.mod_lines[mod_line] = true
		end
	end
	return stats
end

---@param item Item
---@return Affixes
function M.of(item)
	local has_affixes = item.rarity == "MAGIC" or item.rarity == "RARE"
	local capacity = M.capacity(item)
	local affixes, unknown = recognise.affixes(item, read_stats(item), has_affixes and pool.of(item) or {}, capacity)
	local groups = {}
	for _, affix in ipairs(affixes) do
		groups[affix.mod.group], capacity[affix.kind] = true, capacity[affix.kind] - 1
	end
	return {
		affixes = affixes,
		unknown = unknown,
		open_prefixes = has_affixes and math.max(0, capacity.prefix - #unknown) or 0,
		open_suffixes = has_affixes and math.max(0, capacity.suffix - #unknown) or 0,
		groups = groups,
		modifiable = has_affixes and not (item.corrupted or item.mirrored or item.sanctified),
	}
end

---@param item Item
---@param describe fun(affix: Affix): any
---@return table
function M.report(item, describe)
	local known = M.of(item) --[[@as table]]
	known.name, known.affixes, known.unrecognised = item.name, core.map(known.affixes, describe), known.unknown
	return known
end

---@param item Item A copy, which this changes
---@param removed Affix Of the original
local function remove(item, removed)
	local stats = read_stats(item)
	for place, share in ipairs(removed.lines) do
		local stat = core.filter(stats, function(candidate)
			return candidate.shape == removed.stats[place].shape and candidate.crafted == removed.crafted
		end)[1]
		item.explicitModLines = core.filter(item.explicitModLines, function(mod_line)
			return not stat.mod_lines[mod_line]
		end)
		local taken = lines.values(share)
		local rest = core.map(stat.values, function(value, index)
			return value - taken[index]
		end)
		if rest[1] and rest[#rest] > 1e-6 then
			table.insert(
				item.explicitModLines,
				{ line = lines.with_values(stat.text, rest), fractured = stat.fractured }
			)
		end
	end
end

---A copy of the item with one affix taken off, one modifier put on, or both. It does not check that the result can exist.
---@param item Item
---@param change { remove: Affix?, add: PoolMod?, roll: number?, lines: string[]? } `lines` has exact values
---@return Item
function M.changed(item, change)
	local copy, added = M.editable(item), change.add
	if change.remove then
		remove(copy, change.remove)
	end
	local texts = added and (change.lines or pool.rolled(added, change.roll)) or {}
	if added and not pool.is_affix(added) then
		implicits.add(copy, { { mod = added, lines = texts } })
	elseif added then
		for _, line in ipairs(texts) do
			table.insert(copy.explicitModLines, { line = line, crafted = added.source == "crafted" or nil })
		end
	end
	return compat.new("Item", copy:BuildRaw())
end

---@param item Item
---@return Affixes
function M.of_worn(item)
	return session.derived("affixes of " .. item.id, function()
		return M.of(item)
	end)
end

---@class AffixChange
---@field slot string
---@field remove integer[]? Places in the item's `affixes`, from 1
---@field add string[]? Modifier ids
---@field roll number?

---A copy of a worn item with other modifiers.
---@param build Build
---@param change AffixChange
---@return Item
function M.recrafted(build, change)
	local worn = items.in_slot(build, build.itemsTab.slots[change.slot]) --[[@as Item]]
	local removed, added = change.remove or {}, change.add or {}
	-- A search tries the same change beside many others.
	local made, key = session.derived("changed rares", core.weak_table), core.key_of(change)
	local item = made[key] or worn
	for step = 1, item == worn and math.max(#removed, #added, 1) or 0 do
		local mod = added[step]
			and (
				core.where(pool.of(worn), "id", added[step])[1]
				or core.where(pool.enchantments(worn), "id", added[step])[1]
			)
		local old = removed[step] and M.of_worn(worn).affixes[removed[step]]
		item = M.changed(item, { remove = old, add = mod, roll = change.roll })
	end
	made[key] = item
	return item
end

---@param item Item
---@param added string[]
---@param removed string[]? Each goes once
---@return Item
function M.with_custom_lines(item, added, removed)
	local copy = M.editable(item)
	for _, text in ipairs(removed or {}) do
		local line = core.filter(copy.explicitModLines, function(other)
			return other.custom and other.line == text
		end)[1]
		table.remove(copy.explicitModLines, isValueInArray(copy.explicitModLines, line))
	end
	for _, text in ipairs(added) do
		table.insert(copy.explicitModLines, { line = text, custom = true })
	end
	return compat.new("Item", copy:BuildRaw())
end

return M
