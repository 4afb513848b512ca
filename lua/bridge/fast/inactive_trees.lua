-- Half of a guide's load goes to its inactive trees, which no calculation reads. A call that measures does without them.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local session = require("bridge.pob.session")

local M = { name = "inactive trees left out" }

function M.install()
	local class = compat.class("TreeTab")
	local load = class.Load
	if not load then
		return false
	end
	class.Load = function(tab, section, ...)
		local specs = core.where(section, "elem", "Spec")
		local active = not session.needs_all_trees and specs[2] and specs[tonumber(section.attrib.activeSpec)]
		if not active then
			return load(tab, section, ...)
		end
		local alone = { elem = section.elem, attrib = { activeSpec = "1" } }
		alone[1], session.lacks_trees = active, true
		return load(tab, alone, ...)
	end
	return true
end

return M
