-- Runs PoB's what-if calculator on a trial.

local leaks = require("bridge.leaks")
local session = require("bridge.session")

local M = {}

---Call before the build is tweaked. A fast path replaces this.
---@param build Build
---@param metrics string[] Other numbers may be missing from the output
---@return fun(override: table): Output
function M.prepare(build, metrics)
	local calculate = build.calcsTab:GetMiscCalculator()
	local full_dps = (isValueInArray(metrics, "FullDPS") or isValueInArray(metrics, "FullDotDPS")) ~= nil
	return function(override)
		return calculate(override, full_dps)
	end
end

---The caller reverts the trial afterwards.
---@param trial Trial
---@param metrics string[]
---@param tweak fun() Makes the trial's changes
---@return Output
function M.run(trial, metrics, tweak)
	local build = trial.build
	local unmark_supports = session.derived("granted supports", leaks.watch_granted_supports)
	local calculate = M.prepare(build, metrics)
	tweak()
	trial:prepare()
	-- On the tree tab, PoB works out Full DPS whether asked to or not.
	trial:set(build, "viewMode", "CALCS")
	wipeTable(GlobalCache.cachedData.CALCULATOR)
	local output = calculate(trial.override)
	if trial.may_grant_supports then
		unmark_supports()
	end
	return output
end

return M
