-- Compiles each of PoB's scripts once: trees through the bytecode cache, as modules are, and the modules
-- that PoB loads anew for every build from memory.

local files = require("host.files")
local native = require("native")

local M = { name = "scripts compiled once" }

local LARGE_CHUNK = 100000

function M.install()
	-- PoB reads its trees as text and compiles them itself.
	local compile = loadstring
	_G.loadstring = function(text, name)
		if #text > LARGE_CHUNK and files.last_read and not name then
			return native.compile(text, files.last_read)
		end
		return compile(text, name)
	end

	local load, chunks = files.load, {}
	files.load = function(path)
		if chunks[path] then
			return chunks[path]
		end
		local chunk, reason = load(path)
		-- Data is loaded once, and its chunks are large.
		chunks[path] = path:find("^Modules/Calc") and chunk or nil
		return chunk, reason
	end

	-- These fill one table that holds no state of a build, or return data that nothing changes.
	local load_module = _G.LoadModule
	---@type table<string, table|false>
	local shared = { ["Modules/Calcs"] = false, ["Modules/CalcSections"] = false }
	_G.LoadModule = function(name, ...)
		if shared[name] == nil then
			return load_module(name, ...)
		end
		shared[name] = shared[name] or { load_module(name, ...) }
		return unpack(shared[name])
	end
end

return M
