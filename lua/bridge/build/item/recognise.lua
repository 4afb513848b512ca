-- Explains an item's lines by modifiers of its pool. The game adds up the lines that affixes share,
-- so this is a search for the most ordinary set of affixes whose ranges cover every value.

local core = require("bridge.core")
local lines = require("bridge.build.item.lines")
local pool = require("bridge.build.item.pool")

local M = {}

---@class Stat
---@field text string
---@field shape string
---@field values number[]
---@field crafted boolean
---@field fractured boolean?
---@field mod_lines table<table, boolean>

---@class Move
---@field mod PoolMod
---@field stats Stat[] One for each of its lines
---@field bounds { low: number, high: number }[][] Likewise
---@field cost number
---@field distance number How far the item's values are from its ranges

---How unlikely each part of an explanation is.
local COST = { affix = 1, special_source = 0.6, absent_influence = 1.2, inexact = 1.5, no_room = 4, unknown = 10 }
---Real items take some hundred steps.
local MAX_STEPS = 20000
local EPSILON = 1e-6

---@type table<PoolMod, string[]>
local shapes = setmetatable({}, { __mode = "k" })

---@param item Item
---@param mod PoolMod
---@param by_shape table<string, Stat>
---@return Move?
local function candidate_for(item, mod, by_shape)
	shapes[mod] = shapes[mod] or core.map(mod.lines, lines.shape)
	local stats = core.values(by_shape, shapes[mod])
	if #stats < #mod.lines then
		return nil
	end
	local bounds, distance = core.map(mod.lines, lines.bounds), 0
	for place, stat in ipairs(stats) do
		if #bounds[place] ~= #stat.values then
			return nil
		end
		for index, bound in ipairs(bounds[place]) do
			local value = stat.values[index]
			distance = distance + math.max(bound.low - value, value - bound.high, 0) / math.max(value, 1)
		end
	end
	local cost = COST.affix
	if mod.influence then
		cost = cost + (item[mod.influence.key] and 0.1 or COST.absent_influence)
	elseif mod.source ~= "explicit" and mod.source ~= "crafted" then
		cost = cost + COST.special_source
	end
	return { mod = mod, stats = stats, bounds = bounds, cost = cost, distance = distance }
end

---@param item Item
---@param stats Stat[]
---@param mods PoolMod[]
---@return table<Stat, Move[]> candidates The nearest first
local function find_candidates(item, stats, mods)
	local by_shape, candidates = { [true] = {}, [false] = {} }, {}
	for _, stat in ipairs(stats) do
		by_shape[stat.crafted][stat.shape], candidates[stat] = stat, {}
	end
	for _, mod in ipairs(mods) do
		local candidate = pool.is_affix(mod) and candidate_for(item, mod, by_shape[mod.source == "crafted"])
		for _, stat in ipairs(candidate and candidate.stats or {}) do
			table.insert(candidates[stat], candidate)
		end
	end
	for _, list in pairs(candidates) do
		table.sort(list, function(a, b)
			if a.distance ~= b.distance then
				return a.distance < b.distance
			end
			return a.cost < b.cost or a.cost == b.cost and a.mod.id < b.mod.id
		end)
	end
	return candidates
end

---@class Choice
---@field candidate Move?
---@field inexact boolean?
---@field unknown Stat?

---The sums of the chosen affixes' ranges for one value of a stat.
---@param choices Choice[]
---@param stat Stat
---@param index integer
---@return number low, number high, integer count, boolean settled
local function coverage(choices, stat, index)
	local low, high, count, settled = 0, 0, 0, false
	for _, choice in ipairs(choices) do
		local place = choice.candidate and isValueInArray(choice.candidate.stats, stat)
		local bound = place and choice.candidate.bounds[place][index]
		low, high = low + (bound and bound.low or 0), high + (bound and bound.high or 0)
		count = count + (place and 1 or 0)
		settled = settled or choice.unknown == stat or place ~= nil and choice.inexact == true
	end
	return low, high, count, settled
end

---@param choices Choice[]
---@param stat Stat
---@return "untouched"|"short"|"met"|"exceeded"
local function state_of(choices, stat)
	local _, _, count, settled = coverage(choices, stat, 0)
	if settled or count == 0 then
		return settled and (count > 1 and "exceeded" or "met") or "untouched"
	end
	local state = "met"
	for index, value in ipairs(stat.values) do
		local low, high = coverage(choices, stat, index)
		if low > value + EPSILON then
			return "exceeded"
		end
		state = high < value - EPSILON and "short" or state
	end
	return state
end

---@param stats Stat[]
---@param candidates table<Stat, Move[]>
---@param capacity table<string, integer>
---@return Choice[]
local function search(stats, candidates, capacity)
	local choices, used, groups = {}, { prefix = 0, suffix = 0 }, {}
	local best, best_cost, steps = nil, math.huge, 0
	local function visit(cost)
		steps = steps + 1
		local open, untouched = nil, false
		for _, stat in ipairs(stats) do
			local state = state_of(choices, stat)
			if state == "exceeded" then
				return
			elseif state ~= "met" and (not open or untouched and state == "short") then
				open, untouched = stat, state == "untouched"
			end
		end
		if not open then
			best, best_cost = { unpack(choices) }, cost
			return
		end
		local function try(choice, added)
			if cost + added < best_cost - EPSILON and steps < MAX_STEPS then
				table.insert(choices, choice)
				visit(cost + added)
				table.remove(choices)
			end
		end
		local tried_inexact = {}
		for _, candidate in ipairs(candidates[open]) do
			local mod = candidate.mod
			local group_taken = groups[mod.group]
			if untouched or not group_taken then
				local added = candidate.cost
					+ ((group_taken or used[mod.kind] >= capacity[mod.kind]) and COST.no_room or 0)
				groups[mod.group], used[mod.kind] = true, used[mod.kind] + 1
				try({ candidate = candidate }, added)
				if untouched and candidate.distance > 0 and not tried_inexact[mod.group .. mod.source] then
					tried_inexact[mod.group .. mod.source] = true
					try(
						{ candidate = candidate, inexact = true },
						added + COST.inexact + math.min(candidate.distance, 1)
					)
				end
				groups[mod.group], used[mod.kind] = group_taken, used[mod.kind] - 1
			end
		end
		if untouched then
			try({ unknown = open }, COST.unknown)
		end
	end
	visit(0)
	return best or core.map(stats, function(stat)
		return { unknown = stat }
	end)
end

---An affix's part of a stat: all affixes that share it are taken to have rolled equally well.
---@param choices Choice[]
---@param candidate Move
---@param place integer
---@return string
local function share(choices, candidate, place)
	local stat = candidate.stats[place]
	local values = core.map(stat.values, function(value, index)
		local low, high, count = coverage(choices, stat, index)
		local bound = candidate.bounds[place][index]
		local roll = high > low and (value - low) / (high - low) or 0
		return count == 1 and value or round(bound.low + roll * (bound.high - bound.low), value % 1 == 0 and 0 or 2)
	end)
	return lines.with_values(stat.text, values)
end

---@param item Item
---@param stats Stat[]
---@param mods PoolMod[]
---@param capacity table<string, integer>
---@return Affix[] affixes, string[] unknown
function M.affixes(item, stats, mods, capacity)
	local candidates = find_candidates(item, stats, mods)
	local unknown = {}
	local explicable = core.map(stats, function(stat)
		unknown[#unknown + 1] = not candidates[stat][1] and stat.text or nil
		return candidates[stat][1] and stat
	end)
	local choices = search(explicable, candidates, capacity)
	local affixes = core.map(choices, function(choice)
		local candidate = choice.candidate
		unknown[#unknown + 1] = choice.unknown and choice.unknown.text
		return candidate
			and {
				mod = candidate.mod,
				kind = candidate.mod.kind,
				crafted = candidate.mod.source == "crafted",
				fractured = #core.pluck(candidate.stats, "fractured") == #candidate.stats,
				inexact = choice.inexact == true,
				stats = candidate.stats,
				lines = core.map(candidate.stats, function(_, place)
					return share(choices, candidate, place)
				end),
			}
	end)
	return affixes, unknown
end

return M
