-- Has PoB calculate a skill other than the main one.

local Trial = require("bridge.pob.trial")
local core = require("bridge.core")
local skills = require("bridge.build.skills")

local M = {}

---What a calculation may clear on a gem when its part has no use for it.
local GEM_CHOICES = { "skillPart", "skillStageCount", "skillStageCountCalcs", "skillMineCount", "skillMineCountCalcs" }

---@class Subject A skill, and how it is used
---@field group Group
---@field index integer Its place among the group's skills
---@field effect table
---@field gem Gem
---@field skill Skill? As PoB listed it; it lists none on the other weapon set
---@field part integer? In place of the saved one
---@field swapped boolean? With the other weapon set in hand

---@param group Group
---@return Subject[]
function M.in_group(group)
	local listed = core.map(group.displaySkillList or {}, function(skill, index)
		local active = skill.activeEffect
		return {
			group = group,
			index = index,
			effect = active.grantedEffect,
			gem = active.srcInstance or {},
			skill = skill,
		}
	end)
	local gem = not listed[1] and skills.gems_of_kind(group, false)[1]
	return gem and { { group = group, index = 1, effect = skills.effect(gem), gem = gem } } or listed
end

---Names a subject in a way that outlasts an edit.
---@param build Build
---@param subject Subject
---@return string
function M.key(build, subject)
	local position = isValueInArray(build.skillsTab.socketGroupList, subject.group)
	return table.concat({ subject.effect.id, position, subject.part or "", subject.swapped and "swapped" or "" }, ",")
end

---@param build Build
---@param key string
---@return Subject? subject Nil if the build no longer has that skill
function M.find(build, key)
	local id, position, part, swapped = key:match("^(.+),(%d+),(%d*),(%a*)$")
	local group = skills.group_with(build, id, tonumber(position))
	local found = core.filter(group and M.in_group(group) or {}, function(subject)
		return subject.effect.id == id
	end)[1]
	if found then
		found.part, found.swapped = tonumber(part), swapped ~= ""
	end
	return found
end

---Whether it is the main skill, in whatever part.
---@param build Build
---@param subject Subject
---@return boolean
function M.is_chosen(build, subject)
	local group = build.skillsTab.socketGroupList[build.mainSocketGroup]
	return subject.group == group and subject.index == (group.mainActiveSkill or 1)
end

---Whether PoB's usual calculation is that of this subject.
---@param build Build
---@param subject Subject
---@return boolean
function M.is_main(build, subject)
	return M.is_chosen(build, subject) and not subject.part and not subject.swapped
end

---Whether a what-if has left the skill switched on.
---@param build Build
---@param subject Subject
---@return boolean
function M.is_there(build, subject)
	local position = isValueInArray(build.skillsTab.socketGroupList, subject.group)
	return skills.group_with(build, subject.effect.id, position) == subject.group
end

---Its place among its group's skills, if a what-if has added or removed one before it.
---@param env Env In which it was to be the main skill
---@param subject Subject
---@return integer?
function M.moved_to(env, subject)
	if env.player.mainSkill.activeEffect.grantedEffect == subject.effect then
		return nil
	end
	local effects = core.map(env.player.activeSkillList, function(skill)
		return skill.socketGroup == subject.group and skill.activeEffect.grantedEffect
	end)
	return isValueInArray(effects, subject.effect)
end

---Makes it the main skill until the trial ends.
---@param trial Trial
---@param subject Subject
function M.select(trial, subject)
	local build, gem = trial.build, subject.gem
	local groups = build.skillsTab.socketGroupList
	trial:set(build, "mainSocketGroup", isValueInArray(groups, subject.group))
	trial:set(subject.group, "mainActiveSkill", subject.index)
	if subject.part then
		-- A what-if may have put a copy in the gem's place.
		for _, held in ipairs(subject.group.gemList) do
			gem = held.skillId == subject.gem.skillId and not isValueInArray(subject.group.gemList, gem) and held or gem
		end
		for _, choice in ipairs(GEM_CHOICES) do
			trial:set(gem, choice, gem[choice])
		end
		if subject.effect.statSets then
			trial:set(gem, "statSet", setmetatable({ [subject.effect.id] = subject.part }, { __index = gem.statSet }))
		else
			gem.skillPart = subject.part
		end
	end
	if subject.swapped then
		local set = build.itemsTab.activeItemSet
		trial:set(set, "useSecondWeaponSet", not set.useSecondWeaponSet)
		for _, group in ipairs(groups) do
			trial:set(group, "slotEnabled", group.slotEnabled)
		end
	end
end

---Sets up a calculation. A fast path replaces this.
---@param build Build
---@return Env
function M.begin(build)
	return (build.calcsTab.calcs.initEnv(build, "CALCULATOR"))
end

---A calculation of the build as it stands, without the estimates of survival.
---@param build Build
---@param subject Subject
---@return Env
function M.calculate(build, subject)
	local trial, calcs = Trial.new(build), build.calcsTab.calcs
	M.select(trial, subject)
	wipeTable(GlobalCache.cachedData.CALCULATOR)
	local env = M.begin(build)
	calcs.perform(env, true)
	trial:revert()
	return env
end

return M
