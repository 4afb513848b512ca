-- PoB makes hundreds of modifier lists in a calculation, each with a proxy and closures for its parent class.
-- This runs the same two constructors without them.

local compat = require("bridge.pob.compat")

local M = { name = "plain modifier lists" }

---@param base table
---@param classes table<string, table>
local function with_positional_constructors(base, classes)
	local new, construct_base, object = _G.new, base._constructor, nil
	for _, class in pairs(classes) do
		class.ModStore = function(parent)
			construct_base(object, parent)
		end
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
end

---Here a constructor is a method, which calls its parent's and then asks the object whether it has.
---@param base table
---@param classes table<string, table>
local function with_named_constructors(base, classes)
	local new = _G.new
	for _, class in pairs(classes) do
		class._parentInit = { [base] = true }
	end
	_G.new = function(name, ...)
		if classes[name] then
			return setmetatable({}, classes[name])
		end
		return new(name, ...)
	end
end

function M.install()
	local base = compat.class("ModStore")
	local classes = { ModList = compat.class("ModList"), ModDB = compat.class("ModDB") }
	local is_named = rawget(base, "ModStore") ~= nil
	for name, class in pairs(classes) do
		if
			#class._parents ~= 1
			or class._parents[1] ~= base
			or not rawget(class, is_named and name or "_constructor")
		then
			return false
		end
	end

	for _, class in pairs(classes) do
		-- Or each read of a field that a list lacks would search the parent class.
		for name, method in pairs(base) do
			rawset(class, name, rawget(class, name) or method)
		end
		setmetatable(class, nil)
	end
	(is_named and with_named_constructors or with_positional_constructors)(base, classes)
	return true
end

return M
