-- Measures variants of the build that the engine holds. src/evaluate/ schedules the slices.

local Trial = require("bridge.evaluate.trial")
local calculator = require("bridge.evaluate.calculator")
local config = require("bridge.config")
local core = require("bridge.core")
local edit = require("bridge.edit.init")
local native = require("native")
local session = require("bridge.session")
local stats = require("bridge.stats")
local tweaks = require("bridge.evaluate.tweaks")

local M = {}

---@param output Output
---@param metrics string[]
---@return number[]
local function pick(output, metrics)
	local values = {}
	for index, name in ipairs(metrics) do
		values[index] = stats.get(output, name) or 0
	end
	return values
end

---@param trial Trial
---@param probe table[]
---@param metrics string[]
---@return number[]
local function measure(trial, probe, metrics)
	local output = calculator.run(trial, metrics, function()
		for _, tweak in ipairs(probe) do
			tweaks[tweak.kind](trial, tweak)
		end
	end)
	return pick(output, metrics)
end

---@class Answer
---@field values number[]?
---@field failure string?

---@param build Build
---@param probe table[]
---@param metrics string[]
---@return Answer
function M.probe(build, probe, metrics)
	local trial = Trial.new(build)
	local ok, result = pcall(measure, trial, probe, metrics)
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

---Answers for the first variants, as many as fit in the time: one real edit, or some probes.
---@param build Build
---@param args { variants: table[], metrics: string[], budget_ms: number }
---@return Answer[]
function M.slice(build, args)
	if args.variants[1].edits then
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
		return { { values = pick(build.calcsTab.mainOutput, args.metrics) } }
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
