-- The rewards of the bandit quest.

local compat = require("bridge.compat")
local core = require("bridge.core")
local settings = require("bridge.solve.options.settings")

local M = {}

local KILL_ALL = "None"

---@param build Build
---@return table
function M.survey(build)
	return { current = { (settings.choices(build, "bandit", "bandits")).label } }
end

---@param build Build
---@return Candidate[]
function M.candidates(build)
	local current, others = settings.choices(build, "bandit", "bandits")
	local points = compat.points(build)
	return core.map(others, function(choice)
		local one = settings.candidate("bandit", choice, current)
		one.details.stats = settings.tooltip("bandit", choice)
		if choice.val == KILL_ALL then
			one.unmeasured = { "a passive point to spend" }
		elseif current.val == KILL_ALL and points.used >= points.available then
			one.breaks = { ("points overspent by %d"):format(points.used - points.available + 1) }
		elseif current.val == KILL_ALL then
			one.unmeasured = { "loses an unspent passive point" }
		end
		return one
	end)
end

return M
