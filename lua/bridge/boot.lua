-- Starts PoB with the fast paths in place.

local compat = require("bridge.pob.compat")
local fast = require("bridge.fast.init")
local native = require("native")
local session = require("bridge.pob.session")

local M = {}

function M.start()
	session.boot(native.is_recorder and require("bridge.formula.setup").hooks(fast) or fast)
end

---@return { latest_tree: string, conventions: string[], missing: string[], fast_paths: table[] }
function M.about()
	local about = compat.features(session.any_build()) --[[@as table]]
	about.latest_tree, about.fast_paths = latestTreeVersion, fast.list()
	return about
end

return M
