-- Chooses the skill that the numbers are for, and how it is used.

local batch = require("bridge.edit.batch")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local gems = require("bridge.edit.gems")
local lookup = require("bridge.edit.lookup")
local sets = require("bridge.pob.sets")
local skills = require("bridge.build.skills")
local targets = require("bridge.edit.targets")

local M = {}

---@param skill Skill
---@return string
local function name_of(skill)
	return skills.name_of(skill.activeEffect.grantedEffect)
end

---@param build Build
---@return Skill
local function main_skill(build)
	batch.recalculate(build)
	return build.calcsTab.mainEnv.player.mainSkill
end

---Sets a choice for both the side bar and the Calcs tab.
---@param skill Skill
---@param field string
---@param value any
local function choose(skill, field, value)
	local gem = skill.activeEffect.srcInstance
	gem[field], gem[field .. "Calcs"] = value, value
	batch.changed()
end

---Of several groups with one skill, the player means the one with the most supports.
---@param build Build
---@param edit { group: string?, skill: string? }
---@return Group
local function find_group(build, edit)
	if edit.group or not edit.skill or lookup.number(edit.skill) then
		return gems.find_group(build, edit.group)
	end
	local matches = lookup.prefer(gems.find_groups(build, edit.skill), function(group)
		return group.enabled
	end)
	local best = matches[1]
	for _, group in ipairs(matches) do
		best = #skills.gems_of_kind(group, true) > #skills.gems_of_kind(best, true) and group or best
	end
	return targets.hit(best)
end

---@param build Build
---@param group Group
---@param wanted string?
local function choose_skill(build, group, wanted)
	batch.list_skills(build)
	local offered = group.displaySkillList or {}
	if not offered[1] or not isValueInArray(build.skillsTab.socketGroupList, group) then
		core.fail("That group has no active skill that is switched on.")
	elseif not wanted then
		return
	end
	local name = wanted --[[@as string]]
	local by_gem = core.filter(offered, function(skill)
		return gems.answers_to(skill.activeEffect.srcInstance, name)
	end)
	local match = lookup.prefer(by_gem, function(skill)
		return core.fold(name_of(skill)) == core.fold(name)
	end)[1]
	local position = match and isValueInArray(offered, match)
		or lookup.position("active skill of " .. gems.group_label(build, group), name, core.map(offered, name_of))
	if position ~= group.mainActiveSkill then
		group.mainActiveSkill, group.mainActiveSkillCalcs = position, position
		batch.chose_skill()
	end
end

---@param skill Skill
---@param wanted string
local function choose_part(skill, wanted)
	local effect, names = skill.activeEffect.grantedEffect, compat.skill_parts(skill)
	if not names[1] then
		core.fail("%s has no parts to choose from.", name_of(skill))
	end
	local position = lookup.position("part of " .. name_of(skill), wanted, names)
	if effect.parts and effect.parts[2] then
		return choose(skill, "skillPart", position)
	end
	local chosen = copyTable(skill.activeEffect.srcInstance.statSet or {})
	chosen[effect.id] = position
	choose(skill, "statSet", chosen)
end

---@param skill Skill
---@param stages integer
---@param note Note
local function choose_stages(skill, stages, note)
	local parts = skill.activeEffect.grantedEffect.parts
	local part = parts and parts[2] and parts[skill.activeEffect.srcInstance.skillPart or 1]
	if not (part and part.stages or not part and compat.skill_flags(skill).multiStage) then
		core.fail("%s has no stages%s.", name_of(skill), part and (' in its part "%s"'):format(part.name) or "")
	end
	local most = skill.skillData.stagesMax
	if most and stages > most then
		note("%s has at most %d stages.", name_of(skill), most)
	end
	choose(skill, "skillStageCount", stages)
end

---The build's list of spectres or beasts, if the skill takes its minion from one, and what may join that list.
---@param build Build
---@param skill Skill
---@return string[]? library, string[] candidates
function M.library_of(build, skill)
	local own = skill.activeEffect.grantedEffect.minionList
	if not own or own[1] then
		return nil, skill.minionList or {}
	end
	local is_companion = build.beastList and name_of(skill):find("^Companion")
	local library = is_companion and build.beastList or build.spectreList
	local candidates = core.filter(core.sorted_keys(data.spectres), function(id)
		return not is_companion or data.spectres[id].monsterCategory == "Beast"
	end)
	-- Monsters can share a name, so those that the build has come first.
	for position, id in ipairs(library) do
		table.insert(candidates, position, id)
	end
	return library, candidates
end

---@param build Build
---@param skill Skill
---@param wanted string
---@param note Note
local function choose_minion(build, skill, wanted, note)
	if skill.activeEffect.grantedEffect.minionHasItemSet then
		local rows = sets.list(build, { kind = "item_set" })
		local names = core.pluck(rows, "name")
		return choose(skill, "skillMinionItemSet", rows[lookup.position("item set for the minion", wanted, names)].id)
	end
	local library, candidates = M.library_of(build, skill)
	if not candidates[1] then
		core.fail("%s has no minion.", name_of(skill))
	end
	local names = core.map(candidates, function(id)
		return data.minions[id].name
	end)
	local id = candidates[isValueInArray(candidates, wanted) or lookup.position("minion of this skill", wanted, names)]
	if library and not isValueInArray(library, id) then
		table.insert(library, id)
		if library[2] then
			note("%s joined the build's list of %d such minions.", data.minions[id].name, #library)
		end
	end
	choose(skill, "skillMinion", id)
end

---@param skill Skill
---@param wanted string
local function choose_minion_skill(skill, wanted)
	if not skill.minion then
		core.fail("%s has no minion.", name_of(skill))
	end
	local names = core.map(skill.minion.activeSkillList, name_of)
	choose(skill, "skillMinionSkill", lookup.position("skill of " .. skill.minion.minionData.name, wanted, names))
end

---@class SetMainSkill
---@field group string?
---@field skill string?
---@field part string?
---@field stages integer?
---@field mines integer?
---@field minion string?
---@field minion_skill string?

---@param build Build
---@param edit SetMainSkill
---@param note Note
---@return string
function M.set_main_skill(build, edit, note)
	if #core.sorted_keys(edit) == 1 then
		core.fail("Give `skill`, `group`, or how the main skill is used.")
	end
	local group = find_group(build, edit)
	local position = isValueInArray(build.skillsTab.socketGroupList, group)
	if not group.enabled then
		note("Switched on %s.", gems.group_label(build, group))
	end
	-- PoB lists the skills of a group in the other weapon set only while it is the main one.
	if not group.enabled or position ~= build.mainSocketGroup and not (group.displaySkillList or {})[1] then
		batch.changed()
	elseif position ~= build.mainSocketGroup then
		batch.chose_skill()
	end
	build.mainSocketGroup, group.enabled = position, true
	sets.get(build, "skill_set").main_is_unchosen = nil
	choose_skill(build, group, edit.skill)
	if group.slotEnabled == false then
		note("Its gems are in the other weapon set, which swap_weapons takes in hand.")
	end
	local name = name_of(group.displaySkillList[group.mainActiveSkill or 1])

	if edit.part then
		choose_part(main_skill(build), edit.part)
	end
	if edit.stages then
		choose_stages(main_skill(build), edit.stages, note)
	end
	if edit.mines then
		if not compat.skill_flags(main_skill(build)).mine then
			core.fail("%s is not a mine.", name)
		end
		choose(main_skill(build), "skillMineCount", edit.mines)
	end
	if edit.minion then
		choose_minion(build, main_skill(build), edit.minion, note)
	end
	if edit.minion_skill then
		choose_minion_skill(main_skill(build), edit.minion_skill)
	end
	return ("The main skill is %s, in group %d."):format(name, build.mainSocketGroup)
end

return M
