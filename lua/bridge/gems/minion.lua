-- The spectres or companions that a skill could summon, each with each of its skills.

local core = require("bridge.core")
local main_skill = require("bridge.edit.main_skill")
local moves = require("bridge.probe.moves")

local M = {}

---Of several, the main one, or else the first.
---@param build Build
---@return Skill
local function summoner(build)
	local player = build.calcsTab.mainEnv.player
	local able = core.filter({ player.mainSkill, unpack(player.activeSkillList) }, function(skill)
		return skill.socketGroup and main_skill.library_of(build, skill)
	end)
	return able[1] or core.fail("No skill of this build summons a spectre or a companion.")
end

---@param build Build
---@return table
function M.survey(build)
	local minion = summoner(build).minion
	return {
		current = { minion and minion.minionData.name },
		note = "PoB counts the one skill of a minion as if it were used all the time, and not how the minion behaves.",
	}
end

---@param build Build
---@return Move[]
function M.moves(build)
	local skill, found = summoner(build), {}
	local group = isValueInArray(build.skillsTab.socketGroupList, skill.socketGroup)
	local index = isValueInArray(skill.socketGroup.gemList, skill.activeEffect.srcInstance)
	local back = group ~= build.mainSocketGroup and { op = "set_main_skill", group = tostring(build.mainSocketGroup) }
	local main = build.calcsTab.mainEnv.player.mainSkill.socketGroup
	for _, id in ipairs((select(2, main_skill.library_of(build, skill)))) do
		local minion = data.minions[id]
		for place, effect in ipairs(core.values(data.skills, minion.skillList)) do
			local choice =
				{ op = "set_main_skill", group = tostring(group), minion = id, minion_skill = tostring(place) }
			found[#found + 1] = not effect.support
					and {
						id = id .. moves.sortable(place),
						name = minion.name,
						family = minion.name,
						details = {
							how = "with " .. effect.name,
							replaces = skill.minion and skill.minion.minionData.name,
						},
						-- These come as corpses from a league's own content.
						buys = id:find("LeagueAzmeri") and { { kind = "craft", grade = "endgame" } } or nil,
						probe = { { kind = "minion", group = group, index = index, minion = id, skill = place } },
						edits = { choice, main and back or nil },
					}
				or nil
		end
	end
	return found
end

return M
