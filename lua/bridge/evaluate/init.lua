-- Measures variants of the build that the engine holds. src/evaluate/ schedules the slices.

local Trial = require("bridge.evaluate.trial")
local calculator = require("bridge.evaluate.calculator")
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
	for _, tweak in ipairs(probe) do
		tweaks[tweak.kind](trial, tweak)
	end
	return pick(calculator.run(trial, metrics), metrics)
end

---Answers for the first variants, as many as fit in the time: one real edit, or some probes.
---@param build Build
---@param args { variants: table[], metrics: string[], budget_ms: number }
---@return { values: number[]?, failure: string? }[]
function M.slice(build, args)
	if args.variants[1].edits then
		edit.perform(build, args.variants[1].edits, { numbers_only = true })
		return { { values = pick(build.calcsTab.mainOutput, args.metrics) } }
	end

	local answers, deadline = {}, native.now() + args.budget_ms
	for index, variant in ipairs(args.variants) do
		local trial = Trial.new(build)
		local ok, result = pcall(measure, trial, variant.probe, args.metrics)
		trial:revert()
		if ok then
			answers[index] = { values = result }
		elseif core.is_failure(result) then
			answers[index] = { failure = result.message }
		else
			-- PoB fails on some odd combinations. That costs the one variant, and a reload of the build.
			answers[index] = { failure = "Path of Building hit an error: " .. tostring(result):match("[^\n]*") }
			session.release()
			break
		end
		if native.now() >= deadline then
			break
		end
	end
	return answers
end

return M
