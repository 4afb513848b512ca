-- PoB walks its slots four or five times in a calculation, and most of them are empty jewel sockets.
-- A what-if gets the list without those.

local shortcuts = require("bridge.fast.shortcuts")
local weapon_sets = require("bridge.pob.compat.weapon_sets")

local M = { name = "empty sockets skipped", needs = { "shortcuts" } }

---@param trial Trial
local function hide_empty_sockets(trial)
	local tab, slots = trial.build.itemsTab, {}
	local may_swap = tab.activeItemSet.useSecondWeaponSet or weapon_sets.are_per_skill(trial.build)
	for _, slot in ipairs(tab.orderedSlots) do
		local parent = rawget(slot, "parentSlot")
		-- PoB moves what is on the second weapon set to the slots of the first, so those count even when empty.
		local is_stand_in = rawget(slot, "weaponSet") == 1 and may_swap
		if slot.selItemId ~= 0 or is_stand_in or not (parent or rawget(slot, "nodeId")) then
			slots[#slots + 1] = slot
		end
	end
	trial:set(tab, "orderedSlots", slots)
end

function M.install()
	table.insert(shortcuts.list, hide_empty_sockets)
end

return M
