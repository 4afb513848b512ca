-- Applies a batch of edits. An operation is `function(build, edit, note)`, in one of the modules below;
-- it calls `note` to report a side effect.

local core = require("bridge.core")
local revision = require("bridge.revision")
local session = require("bridge.session")

local M = {}

---@alias Note fun(template: string, ...: any)

local MODULES = { "character" }

---@type table<string, fun(build: Build, edit: table, note: Note)>
local operations = {}
for _, module in ipairs(MODULES) do
	for name, operation in pairs(require("bridge.edit." .. module)) do
		operations[name] = operation
	end
end

---Changes the build in the engine, then saves and loads it, so that its numbers are those of an export.
---A failure needs no rollback: the engine has let go of its revision, and loads it again when asked for it.
---@param build Build
---@param edits table[]
---@return string[] notes
function M.perform(build, edits)
	session.release()
	local notes = {}
	local function note(template, ...)
		table.insert(notes, template:format(...))
	end
	for index, edit in ipairs(edits) do
		local ok, problem = xpcall(operations[edit.op], function(caught)
			return core.is_failure(caught) and caught or debug.traceback(tostring(caught), 2)
		end, build, edit, note)
		if core.is_failure(problem) then
			problem.message = ("Edit %d (%s): %s"):format(index, edit.op, problem.message)
		end
		if not ok then
			error(problem, 0)
		end
	end
	session.reload(build)
	return notes
end

---@param build Build
---@param args { edits: table[], revision: integer }
---@return table
function M.apply(build, args)
	local notes = M.perform(build, args.edits)
	local snapshot = revision.snapshot(build, args.revision)
	snapshot.notes = notes
	return snapshot
end

return M
