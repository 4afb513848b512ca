-- Every calculation gives the player, the enemy and a minion the same hundred or so modifiers, made anew for each.
-- This makes them once.

local compat = require("bridge.pob.compat")

local M = { name = "base modifiers made once", needs = { "scripts" } }

---The fields of a calculation that PoB copies into conditions along with them.
local MODES = { "mode_buffs", "mode_combat", "mode_effective" }

function M.install()
	local calcs, base = compat.calcs(), compat.new("ModList")
	-- Each mode stands for its own name, so the conditions show where it goes.
	local env = setmetatable({}, {
		__index = function(_, field)
			return isValueInArray(MODES, field) and field or error("the modifiers depend on " .. field)
		end,
	})
	if not pcall(calcs.initModDB, env, base) or next(base.multipliers) then
		return false
	end
	for _, mode in pairs(base.conditions) do
		if not isValueInArray(MODES, mode) then
			return false
		end
	end

	calcs.initModDB = function(calculation, store)
		store:AddList(base)
		for condition, mode in pairs(base.conditions) do
			store.conditions[condition] = calculation[mode]
		end
	end
	return true
end

return M
