-- Runs PoB's what-if calculator on a trial.

local leaks = require("bridge.leaks")
local session = require("bridge.session")

local M = {}

---@param metrics string[]
---@return boolean
local function needs_full_dps(metrics)
	return (isValueInArray(metrics, "FullDPS") or isValueInArray(metrics, "FullDotDPS")) ~= nil
end

---The caller reverts the trial afterwards.
---@param trial Trial
---@param metrics string[] Other numbers may be missing from the result
---@return Output
function M.run(trial, metrics)
	local build = trial.build
	local unmark_supports = session.derived("granted supports", leaks.watch_granted_supports)
	local calculate = build.calcsTab:GetMiscCalculator()
	trial:prepare()
	-- On the tree tab, PoB works out Full DPS whether asked to or not.
	trial:set(build, "viewMode", "CALCS")
	wipeTable(GlobalCache.cachedData.CALCULATOR)
	local output = calculate(trial.override, needs_full_dps(metrics))
	unmark_supports()
	return output
end

return M
