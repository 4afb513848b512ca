-- Opens a build without the rest of the window: nothing is drawn, and the item databases wait until something needs them.

local session = require("bridge.pob.session")

local M = { name = "no drawing" }

local function open_build()
	local build = session.build
	main.screenW, main.screenH = _G.GetVirtualScreenSize()
	main.viewPort = { x = 0, y = 0, width = main.screenW, height = main.screenH }
	if main.mode then
		main:CallMode("Shutdown")
	end
	-- Setting up the new Items tab would rebuild the old tree once for each of its jewels.
	build.spec = nil
	main.mode, main.newMode = main.newMode, nil
	launch.promptMsg = _G.PCall(main.CallMode, main, "Init", unpack(main.newModeArgs)) or launch.promptMsg
	launch.promptMsg = launch.promptMsg or not main.newMode and _G.PCall(session.frame, build) or nil
end

function M.install()
	if not (main.CallMode and main.newModeArgs and main.onFrameFuncs.LoadItems) then
		return false
	end
	session.open_build = open_build
	return true
end

return M
