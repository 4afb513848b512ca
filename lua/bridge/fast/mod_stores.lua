-- PoB makes hundreds of modifier lists in a calculation, each with a proxy and closures for its parent class.
-- This runs the same two constructors without them.

local compat = require("bridge.pob.compat")

local M = { name = "plain modifier lists" }

function M.install()
	local base = compat.class("ModStore")
	local classes = { ModList = compat.class("ModList"), ModDB = compat.class("ModDB") }
	for _, class in pairs(classes) do
		if compat.has_named_constructors() or #class._parents ~= 1 or class._parents[1] ~= base then
			return false
		end
	end

	local new, construct_base, object = _G.new, base._constructor, nil
	for _, class in pairs(classes) do
		class.ModStore = function(parent)
			construct_base(object, parent)
		end
		-- Or each read of a field that a list lacks would search the parent class.
		for name, method in pairs(base) do
			class[name] = rawget(class, name) or method
		end
		setmetatable(class, nil)
	end
	_G.new = function(name, ...)
		local class = classes[name]
		if not class then
			return new(name, ...)
		end
		local made = setmetatable({}, class)
		object = made
		class._constructor(made, ...)
		return made
	end
	return true
end

return M
