-- Which tier of each affix is advised.

local core = require("bridge.core")
local lines = require("bridge.build.item.lines")
local pool = require("bridge.build.item.pool")
local rolls = require("bridge.gear.rolls")

local M = {}

---@class Tiers src/model/ware.rs explains the fields
---@field tier integer?
---@field depth number
---@field rarest number
---@field eldritch integer?

---@class WantedTiers
---@field tiers Tiers
---@field level integer The character's
---@field item_level integer?
---@field bench boolean?

---@param mod PoolMod
---@return boolean
function M.is_worth_trying(mod)
	local rolled = pool.rolled(mod)
	-- What holds only while Focused is up for a few seconds at a time.
	return not table.concat(rolled):find("Focus") and core.map(rolled, lines.is_calculated)[1] ~= nil
end

---The wanted tier, or a lower one where that is too rare. A tier that the caller names is never too rare.
---@param family PoolMod[] The best first
---@param chances Chances
---@param wanted WantedTiers
---@return PoolMod?
local function chosen_of(family, chances, wanted)
	local tiers = wanted.tiers
	for tier = math.min(#family, tiers.tier or rolls.tier_at(#family, tiers.depth)), #family do
		local mod = family[tier]
		local is_allowed = mod.level <= (wanted.item_level or math.huge) and chances.rolls[mod]
		if
			is_allowed
			and (tiers.tier and #family >= tiers.tier or is_allowed.weight >= tiers.rarest * chances.totals[mod.kind])
		then
			return mod
		end
	end
	return nil
end

---One tier of each affix that PoB calculates and the levels allow. Of a bench craft, always the best.
---@param base string
---@param wanted WantedTiers
---@return PoolMod[] mods, table<PoolMod, integer> tiers
function M.one_of_each(base, wanted)
	local families, order, tiers, chances = {}, {}, {}, rolls.chances(base, wanted.level)
	for _, mod in ipairs(pool.of(base)) do
		if pool.is_affix(mod) and (mod.source == "explicit" or wanted.bench and mod.source == "crafted") then
			local name = pool.family(mod)
			local family = families[name] or { count = 0 }
			order[#order + 1], families[name] = not families[name] and family or nil, family
			family.count = family.count + 1
			tiers[mod] = family.count
			-- The caller's tier counts from the best of all.
			local is_counted = pool.character_level(mod) <= wanted.level
				or wanted.tiers.tier and mod.source == "explicit"
			family[#family + 1] = is_counted and mod or nil
		end
	end
	local mods = core.map(order, function(family)
		local mod = family[1] and (family[1].source == "crafted" and family[1] or chosen_of(family, chances, wanted))
		return mod and M.is_worth_trying(mod) and mod
	end)
	return mods, tiers
end

return M
