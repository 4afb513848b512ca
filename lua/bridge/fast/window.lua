-- Leaves out what only PoB's window uses: the Compare tab, the gem drop-downs' lists, the lines between passives.

local compat = require("bridge.compat")

local M = { name = "no unused controls" }

local function nothing() end

---Stands in for the Compare tab, and makes the real one if anything touches it.
---@param make fun(): table
---@return table
local function compare_tab_on_demand(make)
	local tab
	return setmetatable({}, {
		__index = function(_, key)
			tab = tab or make()
			return tab[key]
		end,
	})
end

function M.install()
	compat.class("GemSelectControl").PopulateGemList = nothing

	if compat.has_named_constructors() then
		return
	end
	local new = _G.new
	_G.new = function(class, build, ...)
		if class ~= "CompareTab" then
			return new(class, build, ...)
		end
		return compare_tab_on_demand(function()
			return new(class, build)
		end)
	end
end

return M
