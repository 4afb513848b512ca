-- Measures variants of the build that the engine holds. src/evaluate/ schedules the slices.

local Trial = require("bridge.pob.trial")
local calculator = require("bridge.probe.calculator")
local config = require("bridge.build.config")
local core = require("bridge.core")
local edit = require("bridge.edit.init")
local lasting = require("bridge.probe.lasting")
local metrics = require("bridge.probe.metrics")
local native = require("native")
local session = require("bridge.pob.session")
local subjects = require("bridge.playstyle.subject")
local tweaks = require("bridge.probe.tweaks")
local worst_day = require("bridge.playstyle.worst_day")

local M = {}

---The numbers of the build as it stands.
---@param build Build
---@param wanted string[]
---@return number[]
local function read(build, wanted)
	local values = metrics.zeros(wanted)
	for _, reading in ipairs(metrics.readings(build, wanted)) do
		local env = reading.subject and subjects.calculate(build, reading.subject) or build.calcsTab.mainEnv
		metrics.record(values, reading, reading.is_worst_day and worst_day.output(build) or env.player.output, env)
	end
	return values
end

---@param trial Trial
---@param probe table[]
---@param wanted string[]
---@return number[]
local function measure(trial, probe, wanted)
	return calculator.run(trial, wanted, function()
		for _, tweak in ipairs(probe) do
			tweaks[tweak.kind](trial, tweak)
		end
	end)
end

---@class Answer
---@field values number[]?
---@field failure string?

---@param build Build
---@param probe table[]
---@param wanted string[] Metrics
---@return Answer
function M.probe(build, probe, wanted)
	local trial = Trial.new(build)
	local ok, result = pcall(measure, trial, probe, wanted)
	trial:revert()
	if ok then
		return { values = result }
	elseif core.is_failure(result) then
		return {
			failure = (result --[[@as Failure]]).message,
		}
	end
	-- PoB fails on some odd combinations. That costs the one variant, and a reload of the build.
	session.release()
	return { failure = "Path of Building hit an error: " .. tostring(result):match("[^\n]*") }
end

---The answers that need no calculation, by position. A fast path finds some.
---@type fun(build: Build, variants: table[], metrics: string[]): table<integer, Answer>
function M.known_answers()
	return {}
end

---Answers for the first variants, as many as fit in the time: one that needs a reload, or some probes.
---@param build Build
---@param args { variants: table[], metrics: string[], budget_ms: number }
---@return Answer[]
function M.slice(build, args)
	local reloaded = args.variants[1].reloaded
	if reloaded then
		lasting.make(build, reloaded.saved)
		local rest = reloaded.after[1] and M.probe(build, reloaded.after, args.metrics)
		return { rest or { values = read(build, args.metrics) } }
	elseif args.variants[1].edits then
		if edit.may_name_other_trees(args.variants[1].edits) then
			session.hold_all_trees()
		end
		local enemy = config.scaling_enemy(build)
		edit.perform(build, args.variants[1].edits, { numbers_only = true })
		local now = config.scaling_enemy(build)
		-- An automatic level moves with the points spent, and would take the enemy's with it.
		if enemy and now and now.kind == enemy.kind and now.level ~= enemy.level then
			edit.perform(
				build,
				{ { op = "set_config", key = "enemyLevel", value = enemy.level } },
				{ numbers_only = true }
			)
		end
		return { { values = read(build, args.metrics) } }
	end

	local answers, deadline = {}, native.now() + args.budget_ms
	local known = M.known_answers(build, args.variants, args.metrics)
	for index, variant in ipairs(args.variants) do
		if index > 1 and not known[index] and (native.now() >= deadline or not session.held()) then
			break
		end
		answers[index] = known[index] or M.probe(build, variant.probe, args.metrics)
	end
	return answers
end

return M
