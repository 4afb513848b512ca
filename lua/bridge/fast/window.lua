-- Leaves out what only PoB's window uses: the Compare tab, and the lists of the gem drop-downs.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")

local M = { name = "no unused controls" }

local function nothing() end

function M.install()
	compat.class("GemSelectControl").PopulateGemList = nothing

	local new = _G.new
	_G.new = function(class, build, ...)
		if class ~= "CompareTab" then
			return new(class, build, ...)
		end
		local function construct(_, owner)
			return core.lazily(function()
				return build and new(class, owner) or new(class):CompareTab(owner)
			end)
		end
		-- Later PoB calls the constructor as a method.
		return build and construct(nil, build) or { CompareTab = construct }
	end
end

return M
