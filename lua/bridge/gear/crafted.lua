-- What jewels and flasks share: slots to fill, and the uniques that compete with them.

local core = require("bridge.core")
local inspect = require("bridge.probe.inspect")
local items = require("bridge.build.items")
local uniques = require("bridge.gear.uniques")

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
---@return Move[]
function M.uniques(build, args)
	local wanted = { slots = args.places, wide = true, every_slot = true, max_level = args.level, always_on = true }
	return uniques.moves(build, wanted).moves
end

return M
