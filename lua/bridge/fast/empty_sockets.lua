-- PoB walks its slots four or five times in a calculation, and most of them are empty jewel sockets.
-- A what-if gets the list without those.

local shortcuts = require("bridge.fast.shortcuts")

local M = { name = "empty sockets skipped" }

---@param trial Trial
local function hide_empty_sockets(trial)
	local tab, slots = trial.build.itemsTab, {}
	for _, slot in ipairs(tab.orderedSlots) do
		local parent = rawget(slot, "parentSlot")
		-- PoB moves what is on the second weapon set to the slots of the first, so those count even when empty.
		local is_stand_in = rawget(slot, "weaponSet") == 1 and tab.activeItemSet.useSecondWeaponSet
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
