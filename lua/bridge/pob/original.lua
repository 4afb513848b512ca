-- Keeps what PoB does not know of a build. Its saves leave that out, so it is carried over from the XML that it read.

local core = require("bridge.core")
local native = require("native")
local session = require("bridge.pob.session")

local M = {}

---@class Original
---@field xml string What PoB read
---@field saved string PoB's save of that, before any edit

---Call before changing the build.
---@param build Build
---@return Original
function M.of(build)
	local saved = session.save(build)
	return { xml = session.source or saved, saved = saved }
end

---The XML of the build as it stands.
---@param build Build
---@param original Original? Without one, the build is as it was loaded
---@return string xml, string[] dropped What could not be carried over
function M.complete(build, original)
	local saved = session.save(build)
	original = original or { xml = session.source or saved, saved = saved }
	return native.carry_over(original.xml, original.saved, saved)
end

---Saves and loads again, so that the numbers are those that an export would give.
---@param build Build
---@param original Original? Without one, only what PoB knows is kept
---@param numbers_only boolean?
function M.reload(build, original, numbers_only)
	local saved = session.save(build)
	local excess = native.excess(saved)
	if excess then
		core.fail("The build would have %s.", excess)
	end
	session.load(original and native.carry_over(original.xml, original.saved, saved) or saved, numbers_only)
end

return M
