-- The engine's one entry point: calls `require("bridge.<module>").<function>(build, args)`.

local core = require("bridge.core")
local files = require("host.files")
local heap = require("bridge.pob.heap")
local host = require("host.init")
local session = require("bridge.pob.session")

---@class Reply
---@field value any
---@field failure Failure? An expected failure, worded for the caller
---@field crash string? The message of any other error
---@field traceback string?
---@field absent string[]? The data files that PoB lacked before that error
---@field held integer? The revision that the engine now holds
---@field has_loaded boolean? This state has seen a build
---@field retire boolean? This Lua state must not be used again

---The calls that only make moves and measure them, and so need no tree but the active one.
-- stylua: ignore
local OF_THE_ACTIVE_TREE = {
	"^probe%.", "^formula%.", "^tree%.", "^gear%.", "^gems%.", "^jewels%.", "^character%.", "^build%.config%.",
	"^build%.skills%.", "%.warm$",
}

---@param problem any
---@return Reply
local function describe(problem)
	if type(problem) == "table" and problem.is_failure then
		return { failure = problem }
	end
	return { crash = tostring(problem), traceback = debug.traceback("", 2), absent = files.absent, retire = true }
end

---@param method string
---@param args table
---@param revision integer? The build that the method needs
---@param read_xml fun(): string Its text, fetched only if the engine holds another
---@return Reply
return function(method, args, revision, read_xml)
	files.absent, session.needs_all_trees = {}, not core.matches_any(method, OF_THE_ACTIVE_TREE)
	local ok, result = xpcall(function()
		if revision then
			session.hold(revision, read_xml)
		end
		local module, name = method:match("^(.+)%.([%w_]+)$")
		return require("bridge." .. module)[name](session.build, args)
	end, describe)

	heap.is_scanning = method:find("^probe") ~= nil or method:find("moves$") ~= nil
	local unloaded = next(files.unloaded_jewel_tables)
	if host.out_of_memory then
		return { crash = "not enough memory", retire = true }
	elseif unloaded then
		return { failure = session.missing_jewel_table(unloaded), retire = true }
	elseif ok then
		return { value = result, held = session.held(), has_loaded = session.build.spec ~= nil }
	end
	-- After a load that failed half way, PoB fails later loads too.
	result.retire = result.retire or session.loading
	return result
end
