-- The rewards of the bandit quest.

local core = require("bridge.core")
local settings = require("bridge.character.settings")

local M = {}

local KILL_ALL = "None"

---@param build Build
---@return table
function M.survey(build)
	return { current = { (settings.choices(build, "bandit", "bandits")).label } }
end

---@param build Build
---@return Move[]
function M.moves(build)
	local current, others = settings.choices(build, "bandit", "bandits")
	return core.map(others, function(choice)
		local one = settings.move("bandit", choice, current)
		one.details.stats = settings.tooltip("bandit", choice)
		one.unmeasured = choice.val == KILL_ALL and { "a passive point to spend" } or nil
		one.unmeasured_lost = current.val == KILL_ALL and { "a passive point" } or nil
		one.points = current.val == KILL_ALL and 1 or 0
		return one
	end)
end

return M
