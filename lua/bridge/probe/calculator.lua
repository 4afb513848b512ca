-- Runs PoB's what-if calculator on a trial.

local core = require("bridge.core")
local leaks = require("bridge.pob.leaks")
local metrics = require("bridge.probe.metrics")
local session = require("bridge.pob.session")
local subjects = require("bridge.playstyle.subject")
local worst_day = require("bridge.playstyle.worst_day")

local M = {}

---Call before the build is tweaked. A fast path replaces this.
---@param build Build
---@param names string[] Other numbers may be missing from the output
---@return fun(override: table): Output
function M.prepare(build, names)
	local calculator = build.calcsTab:GetMiscCalculator()
	local full_dps = (isValueInArray(names, "FullDPS") or isValueInArray(names, "FullDotDPS")) ~= nil
	return function(override)
		return calculator(override, full_dps)
	end
end

---PoB's calculator returns the output alone, so this notes the first calculation that it begins.
---@param trial Trial
---@return { env: Env? }
local function watch_calculation(trial)
	local calcs, seen = trial.build.calcsTab.calcs, {}
	local perform = calcs.perform
	trial:set(calcs, "perform", function(env, ...)
		seen.env, calcs.perform = env, perform
		return perform(env, ...)
	end)
	return seen
end

---@param trial Trial
---@param reading Reading
---@param calculator fun(override: table): Output
---@return Output, Env?
local function calculate(trial, reading, calculator)
	wipeTable(GlobalCache.cachedData.CALCULATOR)
	local calculation = reading.needs_env and watch_calculation(trial) or {}
	return calculator(trial.override), calculation.env
end

---The calculations that give these metrics. Call before the build is tweaked.
---@param build Build
---@param wanted string[]
---@return Reading[], (fun(override: table): Output)[]
function M.ready(build, wanted)
	local readings = session.derived("readings of " .. table.concat(wanted, " "), function()
		return metrics.readings(build, wanted)
	end)
	return readings, core.map(readings, function(reading)
		return M.prepare(build, reading.names)
	end)
end

---Measures the build with the changes of a trial. The caller reverts the trial afterwards.
---@param trial Trial
---@param wanted string[] Metrics
---@param tweak fun() Makes the trial's changes
---@return number[]
function M.run(trial, wanted, tweak)
	local build, values = trial.build, metrics.zeros(wanted)
	local unmark_supports = session.derived("granted supports", leaks.watch_granted_supports)
	local readings, calculators = M.ready(build, wanted)
	tweak()
	trial:prepare()
	-- On the tree tab, PoB works out Full DPS whether asked to or not.
	trial:set(build, "viewMode", "CALCS")
	for index, reading in ipairs(readings) do
		local subject, mark = reading.subject, trial:checkpoint()
		if reading.is_worst_day then
			local output = worst_day.calculate(trial, function()
				return (calculate(trial, reading, calculators[index]))
			end)
			metrics.record(values, reading, output)
		elseif not subject or subjects.is_there(build, subject) then
			if subject then
				subjects.select(trial, subject)
			end
			local output, env = calculate(trial, reading, calculators[index])
			local moved = env and reading.expects and subjects.moved_to(env, reading.expects)
			if moved then
				trial:set(reading.expects.group, "mainActiveSkill", moved)
				output, env = calculate(trial, reading, calculators[index])
			end
			metrics.record(values, reading, output, env)
		end
		trial:revert(mark)
	end
	if trial.may_grant_supports then
		unmark_supports()
	end
	return values
end

return M
