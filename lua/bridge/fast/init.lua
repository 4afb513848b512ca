-- Fast paths: each wraps or skips some of PoB's work, gives equal output, and stays off when PoB
-- does not look as it expects.

local files = require("host.files")
local native = require("native")

local M = {}

---The names of the fast paths that are on.
---@type string[]
M.active = {}

local LARGE_CHUNK = 100000

function M.before_launch()
	if not native.fast_paths then
		return
	end
	-- PoB reads its trees as text and compiles them itself.
	local compile = loadstring
	_G.loadstring = function(text, name)
		if #text > LARGE_CHUNK and files.last_read and not name then
			return native.compile(text, files.last_read)
		end
		return compile(text, name)
	end
	table.insert(M.active, "cached bytecode")
end

function M.after_launch()
	if not native.fast_paths then
		require("bridge.session").finish_item_databases()
	end
end

---Opens the build that `main:SetMode` asked for.
---@param run_frame fun() PoB's own way to do it
function M.open_build(run_frame)
	if not native.fast_paths then
		return run_frame()
	end
	main.screenW, main.screenH = 1920, 1080
	if main.mode then
		main:CallMode("Shutdown")
	end
	main.mode, main.newMode = main.newMode, nil
	launch.promptMsg = _G.PCall(main.CallMode, main, "Init", unpack(main.newModeArgs)) or launch.promptMsg
	local build = main.modes.BUILD
	if build.buildFlag and not launch.promptMsg then
		wipeGlobalCache()
		build.buildFlag = false
		build.calcsTab:BuildOutput()
		build:RefreshStatList()
	end
end

return M
