-- Applies a batch of edits. An operation is `function(build, edit, note)`, in one of the modules below. It calls
-- `note` to report a side effect, and may return a sentence on what it did.

local batch = require("bridge.edit.batch")
local core = require("bridge.core")
local granted = require("bridge.edit.granted")
local native = require("native")
local nodes = require("bridge.edit.nodes")
local original = require("bridge.pob.original")
local revision = require("bridge.playstyle.revision")
local session = require("bridge.pob.session")
local sets = require("bridge.pob.sets")
local side_effects = require("bridge.edit.side_effects")
local specs = require("bridge.edit.specs")
local stage = require("bridge.playstyle.stage")
local targets = require("bridge.edit.targets")

local M = {}

---@alias Note fun(template: string, ...: any)

-- stylua: ignore
local MODULES = {
	"character", "tree", "reset", "tattoos", "groups", "main_skill", "playstyle", "settings", "sets", "items",
	"item_lines", "jewels", "conversion",
}

---These name the passives that they refund.
local REPORTS_PASSIVES = { character = true, tree = true, reset = true }

---What an operation, or each of a module, changes without naming it: the active tree, or the active set of that kind.
-- stylua: ignore
local WORKS_ON = {
	character = "tree_spec", tree = "tree_spec", reset = "tree_spec", tattoos = "tree_spec", jewels = "tree_spec",
	groups = "skill_set", main_skill = "skill_set", playstyle = "config_set", items = "item_set", item_lines = "item_set",
	set_config = "config_set", add_custom_mod = "config_set", remove_custom_mod = "config_set",
	conversion = "tree_spec", swap_weapons = "item_set", set_level = false,
}

---Of the time that a request has, what its edits may take. The rest is for the reload.
local EDITS_SHARE = 0.5

---A longer batch reports only its side effects.
local MOST_DESCRIBED = 30

---@type table<string, { run: (fun(build: Build, edit: table, note: Note): string?), module: string }>
local operations = {}
for _, module in ipairs(MODULES) do
	for name, operation in pairs(require("bridge.edit." .. module)) do
		operations[name] = { run = operation, module = module }
	end
end

---@param edits table[]
---@return boolean
function M.may_name_other_trees(edits)
	return core.filter(edits, function(edit)
		return isValueInArray({ "sets", "conversion" }, operations[edit.op].module)
	end)[1] ~= nil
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
	local kind = WORKS_ON[edit.op] == nil and WORKS_ON[operation.module] or WORKS_ON[edit.op]
	kind = kind == "config_set" and edit.slot and "item_set" or kind
	if kind then
		targets.hit(sets.get(build, kind))
	end
	local done = operation.run(build, edit, note)
	if operation.module ~= "main_skill" then
		batch.changed()
	end
	if spec == build.spec and not REPORTS_PASSIVES[operation.module] then
		report_lost_passives(build, allocated, note)
	end
	return done
end

---@class BatchOptions
---@field unnumbered boolean? Errors name no edit
---@field numbers_only boolean? No warnings will be read
---@field original Original? What to carry over from
---@field after_each fun()?

---Changes the build in the engine.
---@param build Build
---@param edits table[]
---@param options BatchOptions
---@return string[] notes, Note note
local function run_all(build, edits, options)
	session.release()
	batch.begin()
	local notes, deadline = {}, native.now() + EDITS_SHARE * native.time_limit
	local function note(template, ...)
		table.insert(notes, template:format(...))
	end
	for index, edit in ipairs(edits) do
		if native.is_cancelled() or native.now() > deadline then
			core.fail("The batch ran out of time after %d of its %d edits. Send several batches.", index - 1, #edits)
		end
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
		if options.after_each then
			options.after_each()
		end
	end
	return notes, note
end

---Changes the build in the engine, then saves and loads it, so that its numbers are those of an export.
---A failure needs no rollback: the engine has let go of its revision, and loads it again when asked for it.
---@param build Build
---@param edits table[]
---@param options BatchOptions
---@return string[] notes
function M.perform(build, edits, options)
	local before = side_effects.survey(build)
	local notes, note = run_all(build, edits, options)
	side_effects.check_limits(build, before)
	local allocated = copyTable(build.spec.allocNodes, true)
	granted.keep(build, function()
		original.reload(build, options.original, options.numbers_only)
	end)
	if before.stage ~= side_effects.stage(build) and sets.passes_for_loadout(build) then
		note("Warning: PoB's own window takes these sets' titles for a loadout, and switches to it on opening.")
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
	local before = original.of(build)
	local notes = session.attempt(build, before.saved, function()
		return M.perform(build, args.edits, { original = before })
	end)
	local snapshot = revision.snapshot(build, args.revision, before)
	snapshot.notes = notes
	return snapshot
end

---What each edit refers to once the `given` ones have been made.
---@param build Build
---@param args { given: table[], edits: table[], replaced: boolean }
---@return string[]
function M.targets(build, args)
	local found = {}
	local ok, problem = pcall(function()
		if args.given[1] then
			run_all(build, args.given, {})
			batch.recalculate(build)
			original.reload(build, nil, true)
		end
		targets.begin(build, args.replaced)
		run_all(build, args.edits, {
			after_each = function()
				table.insert(found, targets.take())
			end,
		})
	end)
	targets.finish()
	return ok and found or error(problem, 0)
end

---@param build Build
---@param args { class: string?, ascendancy: string?, level: integer?, revision: integer }
---@return table
function M.create(build, args)
	session.load(nil)
	stage.guess(build, stage.TOP_LEVEL)
	local edits = {}
	edits[#edits + 1] = args.class and { op = "set_class", class = args.class }
	edits[#edits + 1] = args.ascendancy
		and { op = "set_ascendancy", ascendancy = args.ascendancy, keep_class = args.class ~= nil }
	edits[#edits + 1] = args.level and { op = "set_level", level = args.level }
	M.perform(build, edits, { unnumbered = true })
	return revision.snapshot(build, args.revision)
end

return M
