-- The part of a skill that its player counts on. PoB starts on the first, such as one projectile of many or a strike
-- without its balls, and most exports are saved so.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local figures = require("bridge.playstyle.figures")
local subjects = require("bridge.playstyle.subject")

local M = {}

---Another part must deal this many times as much. Less is a variation, and no other way to play.
M.CLEARLY_MORE = 1.5

---Each costs every load a calculation. PoB lists the fuller parts last.
local MOST_TRIED = 2

---How PoB names a part that needs luck, a condition or a rare use.
-- stylua: ignore
local OCCASIONAL = {
	"[Aa]ll waves", "All explosions", "Maximum Hits", "Multi Target", "5th", "Third Strike", "Fourth Strike",
	"Final Strike", "Infused", "^Vs ", "Charged$", "Empowered", "Enraged", "Improve", "Stronger", "Large ", "Ground$",
	"bad placement",
}

---Where PoB offers averages, its last is the most complete, and the only one worth a calculation.
---@param names string[]
---@return integer[]
function M.worth_trying(names)
	local usual = core.map(names, function(name, position)
		return not core.matches_any(name, OCCASIONAL) and position
	end)
	local averages = core.filter(usual, function(position)
		return names[position]:find("Average")
	end)
	local tried = averages[1] and { averages[#averages] } or { unpack(usual, math.max(1, #usual - MOST_TRIED + 1)) }
	return core.filter(tried, function(position)
		return position > 1
	end)
end

---@param subject Subject
---@param env Env The calculation of its saved part
---@return integer? part Nil for the saved one
---@return Env env
function M.played(subject, env)
	local names, saved = compat.skill_parts(env.player.mainSkill)
	local first = figures.of(env)[1]
	-- A later part, or a place in Full DPS, is the player's own choice.
	local is_chosen = saved > 1 or subject.group.includeInFullDPS
	local best, best_env, least = nil, env, first.value * M.CLEARLY_MORE
	for _, part in ipairs(not (is_chosen and first.value > 0) and M.worth_trying(names) or {}) do
		local tried = subjects.calculate(env.build, setmetatable({ part = part }, { __index = subject }))
		local figure = figures.of(tried)[1]
		if figure.value > least and (figure.per_use == first.per_use or first.value == 0) then
			best, best_env, least = part, tried, figure.value
		end
	end
	return best, best_env
end

return M
