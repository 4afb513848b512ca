-- Most of PoB is long, branchy code that runs a few times in a calculation: compiling it takes LuaJIT longer than
-- it saves, and doubles the time of a load. This leaves the trace compiler only the small functions that run
-- thousands of times, and the tight loops that set up a tree.

local files = require("host.files")

local M = { name = "hot code compiled", is_harmless = true }

local HOT = {
	["Classes/ModDB.lua"] = true,
	["Classes/ModList.lua"] = true,
	["Classes/ModStore.lua"] = true,
	["Classes/PassiveTree.lua"] = true,
	["Data/Global.lua"] = true,
	["Modules/CalcTools.lua"] = true,
	["Modules/Common.lua"] = true,
	["Modules/ModTools.lua"] = true,
}

function M.install()
	local load = files.load
	files.load = function(path)
		local chunk, reason = load(path)
		if chunk and not HOT[path] then
			jit.off(chunk, true)
		end
		return chunk, reason
	end
end

return M
