-- Starts PoB with the fast paths in place.

local compat = require("bridge.pob.compat")
local fast = require("bridge.fast.init")
local session = require("bridge.pob.session")

local M = {}

function M.start()
	session.boot(fast)
end

---@return { version: string, latest_tree: string, conventions: string[], missing: string[], fast_paths: string[] }
function M.about()
	local about = compat.features(session.any_build()) --[[@as table]]
	about.version, about.latest_tree, about.fast_paths = launch.versionNumber, latestTreeVersion, fast.active
	return about
end

return M
