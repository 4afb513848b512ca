-- Appended to Modules/Common.lua. PoB's own modifier lists get the constructors of PoB 2.68 and later, which check
-- that their parent's has run; its Compare tab too. Also a list for all nodes to share.

local make = _G.new

local base

local function give_constructors()
	base = common.classes.ModStore
	local construct_base = base._constructor
	function base.ModStore(object, parent)
		construct_base(object, parent)
		return object
	end
	for _, name in ipairs({ "ModList", "ModDB" }) do
		common.classes[name][name] = function(object, parent)
			object:ModStore(parent)
			object.mods = name == "ModDB" and {} or nil
			assert(object._parentInit[base], "the parent class must be initialised")
			return object
		end
	end
end

local require_module = _G.require
_G.require = function(name)
	local module = require_module(name)
	if not base and common.classes.ModStore and (name == "Classes.ModList" or name == "Classes.ModDB") then
		require_module("Classes.ModList")
		require_module("Classes.ModDB")
		give_constructors()
	end
	return module
end

_G.new = function(class, ...)
	if class == "ModList" or class == "ModDB" then
		_G.require("Classes." .. class)
		assert(not ..., "new() takes only the name of a class")
		local object = setmetatable({ _parentInit = {} }, common.classes[class])
		function object.ModStore(_, parent)
			base.ModStore(object, parent)
			object._parentInit[base] = true
		end
		return object
	elseif class == "CompareTab" then
		assert(not ..., "new() takes only the name of a class")
		return {
			CompareTab = function(_, build)
				return _G.new_positional(class, build)
			end,
		}
	end
	return make(class, ...)
end

local shared_list

function _G.scratch_list()
	shared_list = shared_list or _G.new("ModList"):ModList()
	return shared_list
end

function _G.scrub(list)
	for index = #list, 1, -1 do
		list[index] = nil
	end
	return rawget(list, "parent") ~= nil and list or nil
end
