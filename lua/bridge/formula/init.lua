-- The recorder: has PoB calculate a what-if on traced numbers, which gives its arithmetic for that build as a formula.
-- It runs in a Lua state of its own, whose numbers reach no reply. docs/formula.md has the method.

local Trial = require("bridge.pob.trial")
local Variables = require("bridge.formula.variables")
local calculator = require("bridge.probe.calculator")
local core = require("bridge.core")
local gear = require("bridge.formula.gear")
local hits = require("bridge.formula.hits")
local items = require("bridge.build.items")
local mod_text = require("bridge.build.item.lines")
local passives = require("bridge.formula.passives")
local session = require("bridge.pob.session")
local tape = require("bridge.formula.tape")
local tweaks = require("bridge.probe.tweaks")
local unread = require("bridge.fast.unread")

local M = {}

---Whether we can tell which modifiers this PoB looks for. If not, every switch is a branch.
M.can_watch = false

---So many searches can take turns at the recorder.
local MOST_FORMULAS = 8
---The tweaks that do nothing but change the item in their slot.
local OF_ITEMS = { item = true, affixes = true, rune = true }

---@class Formula
---@field id integer
---@field variables Variables
---@field loops table<string, Loop> The latest of each signature

---The one that was begun last comes first.
---@type Formula[]
local formulas = {}

---@param args { formula: integer, variables: integer } With how many variables the caller knows of
---@return Formula
local function formula_of(args)
	local formula = core.where(formulas, "id", args.formula)[1]
	if not formula then
		formula = { id = args.formula, variables = Variables.new(), loops = {} }
		table.insert(formulas, 1, formula)
		formulas[MOST_FORMULAS + 1] = nil
	end
	return formula.variables.count == args.variables and formula or core.fail("The recorder has lost this formula.")
end

---@param variables Variables
---@param trial Trial
---@param tweak table
---@return Change
local function change_of(variables, trial, tweak)
	local build, change = trial.build, {}
	local slot = build.itemsTab.slots[tweak.slot]
	local worn = slot and items.in_slot(build, slot)
	if tweak.kind == "item_mods" then
		variables:add_mods(change, tweak.slot, mod_text.mods_of(tweak.lines[1]) or {}, 1)
	elseif tweak.kind == "anoint" then
		passives.add(variables, change, build, build.spec.nodes[tweak.node], 1, true)
		variables:add(change, "others", "anoint " .. tweak.slot, { kind = "shape" }, 1)
	elseif OF_ITEMS[tweak.kind] then
		tweaks[tweak.kind](trial, tweak)
		gear.add(variables, change, slot, worn, -1)
		gear.add(variables, change, slot, items.in_slot(build, slot), 1)
	elseif tweak.kind == "mods" or tweak.nodes or tweak.kind == "mastery" or tweak.kind == "attribute" then
		tweaks[tweak.kind](trial, tweak)
		variables:add_mods(change, passives.HOLDER, trial.mods, 1)
		for _, side in ipairs({ { "removeNodes", -1 }, { "addNodes", 1 } }) do
			local node = next(trial.override[side[1]] or {})
			if node then
				passives.add(variables, change, build, node, side[2])
			end
		end
	else
		variables:add(change, "others", core.key_of(tweak), { kind = "shape" }, 1)
	end
	return change
end

---What each tweak does to the variables. It has one passive or one line at most.
---@param build Build
---@param args { formula: integer, variables: integer, tweaks: table[] }
---@return { variables: integer, changes: Change[] }
function M.describe(build, args)
	local variables = formula_of(args).variables
	local changes = core.map(args.tweaks, function(tweak)
		local trial = Trial.new(build)
		local ok, change = pcall(change_of, variables, trial, tweak)
		trial:revert()
		if not ok then
			-- A plain calculation will say what is wrong with it.
			change = {}
			variables:add(change, "others", core.key_of(tweak), { kind = "shape" }, 1)
		end
		return change
	end)
	return { variables = variables.count, changes = changes }
end

---@param trial Trial
---@param variables Variables
---@param args { probe: table[], metrics: string[], point: number[] }
---@return any[] values
local function trace(trial, variables, args)
	local values
	local function calculate()
		values = calculator.run(trial, args.metrics, function()
			for _, tweak in ipairs(args.probe) do
				tweaks[tweak.kind](trial, tweak)
			end
			gear.trace(variables, trial)
			passives.trace(variables, trial)
		end)
	end
	-- What PoB works out once for a build must not be traced.
	calculator.ready(trial.build, args.metrics)
	tape.begin()
	hits.loops = {}
	variables:begin(args.point)
	if M.can_watch then
		unread.watch(variables.watches, true, calculate)
	else
		calculate()
	end
	for _, switch in ipairs(variables.watches) do
		if switch.read or not M.can_watch then
			tape.fixed(switch.count)
		end
	end
	return values
end

---@param build Build
---@param args { formula: integer, variables: integer, probe: table[], metrics: string[], point: number[] }
---@return { tape: userdata, roots: integer[], values: number[], loops: table[] }
function M.record(build, args)
	local formula, trial = formula_of(args), Trial.new(build)
	local ok, values = pcall(trace, trial, formula.variables, args)
	local roots = ok and core.map(values, tape.entry_of)
	local recorded, loops = tape.finish(), hits.loops or {}
	hits.loops = nil
	trial:revert()
	if not ok then
		session.release()
		core.fail("PoB's calculation cannot be recorded.")
	end
	loops = core.map(loops, function(loop)
		formula.loops[loop.signature] = loop
		return { signature = loop.signature, inputs = loop.inputs }
	end)
	return { tape = recorded, roots = roots, values = core.map(values, tape.value_of), loops = loops }
end

---The hits to death for each set of inputs, by PoB's own loop.
---@param _ Build
---@param args { formula: integer, variables: integer, signature: string, samples: number[][] }
---@return number[]
function M.count_hits(_, args)
	return core.map(args.samples, formula_of(args).loops[args.signature].run)
end

return M
