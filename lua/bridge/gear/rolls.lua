-- What src/means/odds.rs needs to tell how seldom affixes roll together.

local bases = require("bridge.build.item.bases")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local lines = require("bridge.build.item.lines")
local pool = require("bridge.build.item.pool")

local M = {}

---Every tier can be worn from this level on.
local ALL_TIERS_FROM = 70
---Of the weights: what an influenced, veiled or fossil affix is taken to have.
local SHARE_OF_SPECIAL = 0.005
---A worn affix further down its tiers than this is one that nobody paid for.
local DEEPEST_WANTED = 0.4

---@class Roll
---@field kind "prefix"|"suffix"
---@field group integer? From 0
---@field weight number
---@field aid "bench"|"essence"|nil

---@class Chances Of one base, among the tiers that a character's level allows
---@field pool { groups: [string, number][], room: integer }
---@field totals table<string, number> By kind
---@field places table<string, integer> Of each group, from 0
---@field rolls table<PoolMod, Roll>
---@field ranks table<PoolMod, integer> From 1, the best
---@field counts table<string, integer> Of each family's tiers

---@type table<string, Chances>
local known = {}

---The most that an essence gives of each affix.
---@param blank Item
---@return table<string, number>
local function by_essence(blank)
	local best = {}
	for _, essence in pairs(blank.affixes == data.itemMods.Item and data.essences or {}) do
		local mod = select(2, compat_items.essence_mod(essence, blank))
		local shape = mod and mod[1] and lines.shape(table.concat(mod))
		if mod and shape then
			best[shape] = math.max(best[shape] or 0, pool.magnitude({ lines = mod }))
		end
	end
	return best
end

---@param base string
---@param level integer
---@return Chances
local function work_out(base, level)
	local blank, groups, sums = bases.blank(base), {}, {}
	local chances = { totals = { prefix = 0, suffix = 0 }, places = {}, rolls = {}, ranks = {}, counts = {} }
	local essences = by_essence(blank)
	for _, mod in ipairs(pool.of(base)) do
		if mod.weight and pool.character_level(mod) <= level then
			local kind, family = mod.kind, pool.family(mod)
			local place = chances.places[kind .. mod.group] or #groups
			chances.places[kind .. mod.group], chances.totals[kind] = place, chances.totals[kind] + mod.weight
			groups[place + 1] = { kind, (groups[place + 1] or { kind, 0 })[2] + mod.weight }
			sums[family], chances.counts[family] = (sums[family] or 0) + mod.weight, (chances.counts[family] or 0) + 1
			local has_essence = (essences[lines.shape(table.concat(mod.lines))] or -1) >= pool.magnitude(mod)
			chances.rolls[mod] =
				{ kind = kind, group = place, weight = sums[family], aid = has_essence and "essence" or nil }
			chances.ranks[mod] = chances.counts[family]
		end
	end
	chances.pool = { groups = groups, room = blank.type == "Jewel" and 2 or 3 }
	return chances
end

---@param base string
---@param level integer The character's
---@return Chances
function M.chances(base, level)
	local key = ("%p %d"):format(pool.of(base), math.min(level, ALL_TIERS_FROM))
	known[key] = known[key] or work_out(base, level)
	return known[key]
end

---@param chances Chances
---@param mod PoolMod An affix
---@return Roll
function M.of(chances, mod)
	local roll = { kind = mod.kind, group = chances.places[mod.kind .. mod.group] }
	if mod.source == "crafted" then
		roll.weight, roll.aid = 0, "bench"
	elseif not chances.rolls[mod] then
		roll.weight, roll.aid =
			SHARE_OF_SPECIAL * chances.totals[mod.kind], mod.source == "essence" and "essence" or nil
		roll.group = nil
	end
	return chances.rolls[mod] or roll
end

---Which tier lies so far down an affix's tiers.
---@param count integer
---@param depth number From 0 to 1
---@return integer
function M.tier_at(count, depth)
	return 1 + math.ceil((count - 1) * depth - 1e-9)
end

---@param chances Chances
---@param mod PoolMod An affix that an item has
---@return Roll? roll None if a buyer would not look for it
function M.of_worn(chances, mod)
	local rank = chances.ranks[mod]
	local is_low = rank and rank > M.tier_at(chances.counts[pool.family(mod)], DEEPEST_WANTED)
	local counts = core.filter(mod.lines, function(line)
		return not lines.is_trivial(line) and lines.is_calculated(line)
	end)
	return not is_low and counts[1] and M.of(chances, mod) or nil
end

---@param base string
---@param level integer
---@param mods PoolMod[]
---@param are_worn boolean?
---@return Ware
function M.ware(base, level, mods, are_worn)
	local chances, groups = M.chances(base, level), {}
	local wanted = core.map(mods, function(mod)
		-- An old item can have two of a group.
		local is_new = not groups[mod.group]
		groups[mod.group] = true
		return is_new and (are_worn and M.of_worn or M.of)(chances, mod) or nil
	end)
	return { kind = "rare", pool = chances.pool, wanted = wanted }
end

return M
