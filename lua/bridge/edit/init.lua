-- Applies a batch of edits. An operation is `function(build, edit, note)`, in one of the modules below. It calls
-- `note` to report a side effect, and may return a sentence on what it did.

local batch = require("bridge.edit.batch")
local core = require("bridge.core")
local nodes = require("bridge.edit.nodes")
local revision = require("bridge.revision")
local session = require("bridge.session")
local side_effects = require("bridge.edit.side_effects")
local skills = require("bridge.skills")
local specs = require("bridge.edit.specs")

local M = {}

---@alias Note fun(template: string, ...: any)

local MODULES =
	{ "character", "tree", "reset", "tattoos", "groups", "main_skill", "settings", "sets", "items", "jewels" }

---These name the passives that they refund.
local REPORTS_PASSIVES = { character = true, tree = true, reset = true }

---A longer batch reports only its side effects.
local MOST_DESCRIBED = 30

---@type table<string, { run: (fun(build: Build, edit: table, note: Note): string?), module: string }>
local operations = {}
for _, module in ipairs(MODULES) do
	for name, operation in pairs(require("bridge.edit." .. module)) do
		operations[name] = { run = operation, module = module }
	end
end

---@param build Build
---@param expected table<integer, Node>
---@param note Note
local function report_lost_passives(build, expected, note)
	local lost = specs.missing(expected, build.spec)
	if lost[1] then
		note("Nothing connects these any more, so the tree lost %s.", nodes.listed(lost))
	end
end

---@param build Build
---@param edit table
---@param note Note
---@return string?
local function run(build, edit, note)
	local operation = operations[edit.op]
	if operation.module ~= "tree" then
		batch.rebuild_tree(build)
	end
	local spec, allocated = build.spec, copyTable(build.spec.allocNodes, true)
	local done = operation.run(build, edit, note)
	batch.changed()
	if spec == build.spec and not REPORTS_PASSIVES[operation.module] then
		report_lost_passives(build, allocated, note)
	end
	return done
end

---@param group Group?
---@return string?
local function signature(group)
	return group
		and ("%s %s %s"):format(group.source, group.slot, table.concat(core.map(group.gemList, skills.gem_name)))
end

---PoB keeps the main group's position when it drops a granted group before it.
---@param build Build
---@param numbers_only boolean?
local function reload_with_main_group(build, numbers_only)
	local main_group = signature(build.skillsTab.socketGroupList[build.mainSocketGroup])
	session.reload(build, numbers_only)
	local signatures = core.map(build.skillsTab.socketGroupList, signature)
	local position = isValueInArray(signatures, main_group)
	if position and signatures[build.mainSocketGroup] ~= main_group then
		build.mainSocketGroup = position
		session.reload(build, numbers_only)
	end
end

---Changes the build in the engine, then saves and loads it, so that its numbers are those of an export.
---A failure needs no rollback: the engine has let go of its revision, and loads it again when asked for it.
---@param build Build
---@param edits table[]
---@param options { unnumbered: boolean?, numbers_only: boolean? } Errors name no edit; no warnings will be read
---@return string[] notes
function M.perform(build, edits, options)
	local before = side_effects.survey(build)
	session.release()
	batch.begin()
	local notes = {}
	local function note(template, ...)
		table.insert(notes, template:format(...))
	end
	for index, edit in ipairs(edits) do
		local first_note = #notes + 1
		local ok, outcome = xpcall(run, function(caught)
			return core.is_failure(caught) and caught or debug.traceback(tostring(caught), 2)
		end, build, edit, note)
		if core.is_failure(outcome) and not options.unnumbered then
			local failure = outcome --[[@as any]]
			failure.message = ("Edit %d (%s): %s"):format(index, edit.op, failure.message)
		end
		if not ok then
			error(outcome, 0)
		elseif type(outcome) == "string" and #edits <= MOST_DESCRIBED then
			table.insert(notes, first_note, outcome)
		end
	end
	local allocated, stage = copyTable(build.spec.allocNodes, true), side_effects.stage(build)
	reload_with_main_group(build, options.numbers_only)
	if stage ~= side_effects.stage(build) then
		note("PoB took the titles of the active sets for a loadout, and switched to all of that loadout's sets.")
	end
	report_lost_passives(build, allocated, note)
	side_effects.report(build, before, note)
	batch.finish()
	return notes
end

---@param build Build
---@param args { edits: table[], revision: integer }
---@return table
function M.apply(build, args)
	local notes = session.attempt(build, function()
		return M.perform(build, args.edits, {})
	end)
	local snapshot = revision.snapshot(build, args.revision)
	snapshot.notes = notes
	return snapshot
end

---@param build Build
---@param args { class: string?, ascendancy: string?, level: integer?, revision: integer }
---@return table
function M.create(build, args)
	session.load(nil)
	local edits = {}
	edits[#edits + 1] = args.class and { op = "set_class", class = args.class }
	edits[#edits + 1] = args.ascendancy
		and { op = "set_ascendancy", ascendancy = args.ascendancy, keep_class = args.class ~= nil }
	edits[#edits + 1] = args.level and { op = "set_level", level = args.level }
	M.perform(build, edits, { unnumbered = true })
	return revision.snapshot(build, args.revision)
end

return M
