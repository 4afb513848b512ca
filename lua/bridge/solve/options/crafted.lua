-- What jewels and flasks share: slots to fill, affixes to choose from, and the uniques that compete with them.

local analyse_uniques = require("bridge.analyse.uniques")
local core = require("bridge.core")
local inspect = require("bridge.analyse.inspect")
local items = require("bridge.items")
local lines = require("bridge.gear.lines")
local pool = require("bridge.gear.pool")

local M = {}

---@param build Build
---@param slots Slot[]
---@return Place[] places Empty ones first, so that they win ties
function M.places(build, slots)
	local places = {}
	for _, slot in ipairs(slots) do
		local worn = items.in_slot(build, slot)
		-- Replacing a cluster or timeless jewel is a respec, not a purchase.
		if not inspect.shapes_tree(worn) then
			local place = { id = slot.slotName, probe = { { kind = "item", slot = slot.slotName } } }
			table.insert(places, worn and #places + 1 or 1, place)
		end
	end
	return places
end

---The best tier of each ordinary affix that PoB calculates and a character of this level finds.
---@param base string
---@param level integer
---@return PoolMod[]
function M.affixes(base, level)
	local seen = {}
	return core.filter(pool.of(base), function(mod)
		local shape = lines.shape(table.concat(mod.lines))
		local is_usable = pool.is_affix(mod) and mod.source == "explicit" and mod.level <= level and not seen[shape]
		seen[shape] = seen[shape] or is_usable
		return is_usable and core.filter(pool.rolled(mod), lines.is_calculated)[1]
	end)
end

---@generic T
---@param list T[]
---@param gain_of fun(entry: T): number
---@return T[] helpful Those that gain anything, best first
function M.best_first(list, gain_of)
	local gains, order = {}, {}
	local helpful = core.map(list, function(entry, index)
		gains[entry], order[entry] = gain_of(entry), index
		return gains[entry] > 1e-7 and entry
	end)
	table.sort(helpful, function(a, b)
		return gains[a] > gains[b] or gains[a] == gains[b] and order[a] < order[b]
	end)
	return helpful
end

---@param build Build
---@param slot string
---@return string?
function M.worn_name(build, slot)
	local worn = items.in_slot(build, build.itemsTab.slots[slot])
	return worn and (worn.title or worn.name)
end

---@param build Build
---@param args OptionArgs
---@return Candidate[]
function M.uniques(build, args)
	local wanted = { slots = args.places, wide = true, every_slot = true, max_level = args.level }
	return analyse_uniques.candidates(build, wanted).candidates
end

return M
