-- Leaves out what only PoB's window uses: the Compare tab, and the lists of the gem drop-downs.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")

local M = { name = "no unused controls" }

local function nothing() end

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
		return core.lazily(function()
			return new(class, build)
		end)
	end
end

return M
