-- Everything that PoB expects of the program that hosts it.

local files = require("host.files")
local native = require("native")

local M = {}

---Set when PoB swallowed a memory error, after which nothing in this state can be trusted.
M.out_of_memory = false

-- stylua: ignore
local NO_OPS = {
	"AbortSubScript", "ConClear", "ConExecute", "ConPrintf", "ConPrintTable", "Copy", "DrawImage", "DrawImageQuad",
	"DrawString", "Exit", "GetCallback", "GetCloudProvider", "IsKeyDown", "IsSubScriptRunning", "LaunchSubScript",
	"OpenURL", "Paste", "print", "RenderInit", "Restart", "SetBlendMode", "SetCallback", "SetClearColor",
	"SetCursorPos", "SetDPIScaleOverridePercent", "SetDrawColor", "SetDrawLayer", "SetForeground", "SetMainObject",
	"SetProfiling", "SetViewport", "SetWindowTitle", "SetWorkDir", "ShowCursor", "SpawnProcess", "TakeScreenshot",
}

local CONSTANTS = {
	DrawStringCursorIndex = { 0 },
	DrawStringWidth = { 1 },
	GetAsyncCount = { 0 },
	GetCursorPos = { 0, 0 },
	GetDPIScaleOverridePercent = { 0 },
	GetDrawColor = { 1, 1, 1, 1 },
	GetDrawLayer = { 0, 0 },
	GetRuntimePath = { files.ROOT },
	GetScreenScale = { 1 },
	GetScreenSize = { 1920, 1080 },
	GetScriptPath = { files.ROOT },
	GetUserPath = { files.ROOT },
	GetVirtualScreenSize = { 1920, 1080 },
	GetWorkDir = { files.ROOT },
}

local function nothing() end

---@return integer, integer
local function one_pixel()
	return 1, 1
end

local handle_class = { __index = { ImageSize = one_pixel, Size = one_pixel } }
for method in ("IsLoading IsValid Load LoadArtArcBand LoadArtRectangle SetLoadingPriority Unload"):gmatch("%a+") do
	handle_class.__index[method] = nothing
end

---@return table
local function new_handle()
	return setmetatable({}, handle_class)
end

---@param ok boolean
---@return boolean, any ...
local function note_memory_error(ok, ...)
	if not ok and tostring((...)):find("not enough memory", 1, true) then
		M.out_of_memory = true
	end
	return ok, ...
end

---@param protected_call function
---@return function
local function watched(protected_call)
	return function(...)
		return note_memory_error(protected_call(...))
	end
end

---PoB's convention: an error message, or nil followed by the results.
---@param ok boolean
---@return string?, any ...
local function message_first(ok, ...)
	if ok then
		return nil, ...
	end
	return tostring((...))
end

---@param name string
---@return any ...
local function load_module(name, ...)
	local chunk, reason = files.load(name:find("%.lua$") and name or name .. ".lua")
	if not chunk then
		error(("Cannot load %s: %s"):format(name, reason), 0)
	end
	return chunk(...)
end

---Finds PoB's own modules and its libraries for `require`.
---@param name string
---@return function|string
local function search_pob(name)
	local stem = name:gsub("%.", "/")
	for _, load in ipairs({ files.load, native.load_library }) do
		for _, path in ipairs({ stem .. ".lua", stem .. "/init.lua" }) do
			local chunk, reason = load(path)
			if chunk then
				return chunk
			elseif reason and not reason:find(files.NOT_FOUND, 1, true) then
				error(reason, 0)
			end
		end
	end
	return "\n\tnot in Path of Building's folders"
end

---PoB uses lua-utf8 for separators in numbers and for the text cursor, where bytes will do.
---@return table
local function bytewise_utf8()
	return setmetatable({
		next = function(text, position, step)
			local moved = position + (step or 1)
			return moved >= 1 and moved <= #text and moved or nil
		end,
	}, { __index = string })
end

function M.install()
	for _, name in ipairs(NO_OPS) do
		_G[name] = nothing
	end
	for name, values in pairs(CONSTANTS) do
		_G[name] = function()
			return unpack(values)
		end
	end

	_G.arg = {}
	_G.pcall, _G.xpcall, _G.coroutine.resume = watched(pcall), watched(xpcall), watched(coroutine.resume)
	_G.NewImageHandle, _G.NewArtHandle = new_handle, new_handle
	_G.GetTime = native.now
	_G.Deflate = native.deflate
	_G.LoadModule = load_module
	_G.PCall = function(...)
		return message_first(pcall(...))
	end
	_G.PLoadModule = function(...)
		return message_first(pcall(load_module, ...))
	end
	---@param text string
	---@return string
	_G.StripEscapes = function(text)
		return (text:gsub("%^x%x%x%x%x%x%x", ""):gsub("%^%d", ""))
	end

	files.install()
	-- With no environment, PoB never sees a switch such as REGENERATE_MOD_CACHE.
	_G.os.getenv = nothing
	_G.os.execute, _G.os.exit, _G.os.tmpname, _G.package.loadlib = nil, nil, nil, nil

	package.loaded["lua-utf8"] = bytewise_utf8()
	for _, unused in ipairs({ "lcurl.safe", "lzip", "socket" }) do
		package.loaded[unused] = {}
	end
	table.insert(package.loaders, search_pob)
end

return M
