-- Which tier of each affix is advised.

local core = require("bridge.core")
local lines = require("bridge.build.item.lines")
local pool = require("bridge.build.item.pool")

local M = {}

---The modifiers of one source that give the same stats are the tiers of one affix.
---@param mod PoolMod
---@return string
function M.family(mod)
	mod.family = mod.family or mod.source .. mod.group .. lines.shape(table.concat(mod.lines))
	return mod.family
end

---One tier of each affix that PoB calculates: the wanted one, or the nearest that the levels allow. Of a bench craft,
---always the best.
---@param item Item|string Or a base's name
---@param wanted { level: integer, item_level: integer?, tier: integer?, bench: boolean? } `level` is the character's
---@return PoolMod[] mods, table<PoolMod, integer> tiers
function M.one_of_each(item, wanted)
	local chosen, order, counts, tiers = {}, {}, {}, {}
	for _, mod in ipairs(pool.of(item)) do
		local is_ordinary = mod.source == "explicit"
		if pool.is_affix(mod) and (is_ordinary or wanted.bench and mod.source == "crafted") then
			local family = M.family(mod)
			counts[family] = (counts[family] or 0) + 1
			local is_better = not chosen[family] or is_ordinary and tiers[chosen[family]] < (wanted.tier or 1)
			local rolls = not is_ordinary or mod.level <= (wanted.item_level or math.huge)
			if is_better and rolls and pool.character_level(mod) <= wanted.level then
				order[#order + 1] = not chosen[family] and family or nil
				chosen[family], tiers[mod] = mod, counts[family]
			end
		end
	end
	local mods = core.map(order, function(family)
		local rolled = pool.rolled(chosen[family])
		-- What holds only while Focused is up for a few seconds at a time.
		return not table.concat(rolled):find("Focus") and core.map(rolled, lines.is_calculated)[1] and chosen[family]
	end)
	return mods, tiers
end

return M
