-- Appended to Modules/Common.lua. Gives everything but PoB's own scripts the `new` of PoB 2.68 and later.

local positional = _G.new
_G.new_positional = positional

local function is_pob(source)
	return source:find("^@Classes/") or source:find("^@Modules/") or source:find("^@Data/")
end

_G.new = function(class, ...)
	if is_pob(debug.getinfo(2, "S").source) then
		return positional(class, ...)
	end
	assert(not ..., "new() takes only the name of a class")
	local function construct(_, ...)
		local object = positional(class, ...)
		return object
	end
	return setmetatable({ [class] = construct }, {
		__index = function()
			error(class .. " is used before its constructor has run")
		end,
	})
end

require("Classes.ControlHost")
common.classes.ControlHost.ControlHost = function() end

local load_module = _G.LoadModule
_G.LoadModule = function(name, ...)
	assert(not package.loaded[name:gsub("/", ".")], name .. " is shared through require, and must not load twice")
	return load_module(name, ...)
end
