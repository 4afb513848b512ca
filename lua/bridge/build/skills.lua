-- Reads socket groups and gems.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local sets = require("bridge.pob.sets")
local weapon_sets = require("bridge.pob.compat.weapon_sets")

local M = {}

---@param gem Gem
---@return table? effect What the gem grants, if PoB knows the gem
function M.effect(gem)
	return gem.gemData and gem.gemData.grantedEffect or gem.grantedEffect
end

---What a gem says of itself: its description and the ids of its stats.
---@param effect table
---@return string[]
function M.effect_lines(effect)
	local lines = { effect.description }
	for _, set in ipairs(effect.statSets or { effect }) do
		core.append(lines, set.stats or {})
		for _, stat in ipairs(set.constantStats or {}) do
			table.insert(lines, stat[1])
		end
	end
	return lines
end

---@param effect table
---@return string
function M.name_of(effect)
	-- A spectre's skill is named by a template until it has a minion.
	return (effect.name:gsub(": {%d}.*", ""))
end

---@param gem Gem
---@return string
function M.gem_name(gem)
	local name = gem.gemData and gem.gemData.name or gem.grantedEffect and gem.grantedEffect.name or gem.nameSpec
	return core.plain(name ~= "" and name or gem.skillId or "")
end

---Why PoB leaves a gem out of its calculation, if it does.
---@param group Group
---@param gem Gem
---@return string?
function M.gem_problem(group, gem)
	local effect = M.effect(gem)
	if not effect then
		return M.gem_name(gem) ~= "" and "unknown to this Path of Building, or not supported by it" or nil
	elseif effect.support and gem.enabled and group.enabled and group.slotEnabled ~= false and gem.displayEffect then
		if gem.displayEffect.superseded then
			return "superseded by another support"
		elseif gem.displayEffect.isSupporting and not next(gem.displayEffect.isSupporting) then
			return "supports none of the linked skills"
		end
	end
	return nil
end

---@param group Group
---@param supports boolean
---@return Gem[] gems The enabled supports, or the enabled skill gems
function M.gems_of_kind(group, supports)
	return core.filter(group.gemList, function(gem)
		local effect = M.effect(gem)
		return effect and gem.enabled and (effect.support == true) == supports
	end)
end

---The enabled group that has a skill: the one at `position` if it does, or else that with the most gems.
---@param build Build
---@param id string The skill's id in PoB's data
---@param position integer?
---@return Group?
function M.group_with(build, id, position)
	local groups, best = build.skillsTab.socketGroupList, nil
	for index, group in ipairs(groups) do
		for _, gem in ipairs((group.enabled or index == build.mainSocketGroup) and group.gemList or {}) do
			local effects = gem.gemData and gem.gemData.grantedEffectList or { gem.grantedEffect }
			if gem.enabled and isValueInArray(effects, data.skills[id]) then
				if index == position then
					return group
				end
				best = best and #best.gemList >= #group.gemList and best or group
			end
		end
	end
	return best
end

---The group with the gem named, or else that with the most supports.
---@param groups Group[]
---@param gem_name string?
---@param favourite Group? Wins a tie
---@return Group?
function M.likeliest_main(groups, gem_name, favourite)
	local function score(group)
		return (M.gems_of_kind(group, false)[1] and group.enabled and 1000 or 0)
			+ (isValueInArray(core.map(group.gemList, M.gem_name), gem_name) and 100 or 0)
			+ (group.includeInFullDPS and 10 or 0)
			+ #M.gems_of_kind(group, true)
	end
	local best = favourite or groups[1]
	for _, group in ipairs(groups) do
		best = score(group) > score(best) and group or best
	end
	return best
end

---@param group Group
---@return string
function M.group_name(group)
	local names = core.map(group.displaySkillList or {}, function(skill)
		return skill.activeEffect.grantedEffect.name:match(".+")
	end)
	return names[1] and table.concat(names, ", ") or core.plain(group.displayLabel or group.label or "")
end

---@param skill Skill
---@return table[] effects
function M.supports_of(skill)
	return core.map(skill.effectList, function(effect)
		return effect.grantedEffect.support and not effect.grantedEffect.hidden and effect.grantedEffect
	end)
end

---@param build Build
---@return table?
function M.main_skill(build)
	local env = build.calcsTab.mainEnv
	local skill = env.player.mainSkill
	local parts, selected = compat.skill_parts(skill)
	return {
		name = skill.activeEffect.grantedEffect.name,
		group = skill.socketGroup and build.mainSocketGroup,
		part = parts[selected],
		minion = env.minion and env.minion.minionData.name,
		minion_skill = env.minion and env.minion.mainSkill.activeEffect.grantedEffect.name,
		supports = core.pluck(M.supports_of(skill), "name"),
	}
end

---@param build Build
---@param group Group
---@param index integer
---@param imbued table<Gem, true>
---@return table
local function describe_group(build, group, index, imbued)
	local shown = group.displaySkillList and group.displaySkillList[group.mainActiveSkill or 1]
	local label = core.plain(group.label or "")
	return {
		group = index,
		name = M.group_name(group),
		label = label ~= "" and label or nil,
		slot = group.slot,
		granted_by = group.source and core.plain(group.sourceItem and group.sourceItem.name or group.source),
		main = index == build.mainSocketGroup or nil,
		disabled = not group.enabled or nil,
		weapon_set = weapon_sets.of(group),
		on_other_weapon_set = group.slotEnabled == false or nil,
		in_full_dps = group.includeInFullDPS or nil,
		imbued_support = group.imbuedSupport and core.plain(group.imbuedSupport),
		parts = shown and compat.skill_parts(shown) or {},
		gems = core.map(group.gemList, function(gem, gem_index)
			local effect = M.effect(gem)
			return M.gem_name(gem) ~= ""
				and {
					index = gem_index,
					name = M.gem_name(gem),
					level = gem.level or 1,
					quality = gem.quality or 0,
					support = effect and effect.support or nil,
					disabled = not gem.enabled or nil,
					imbued = imbued[gem],
					colour = effect and ({ "red", "green", "blue" })[effect.color],
					count = gem.count ~= 1 and gem.count or nil,
					problem = M.gem_problem(group, gem),
				}
		end),
	}
end

---@param build Build
---@return table
function M.list(build)
	-- Required here, as that module leads back to this one.
	local imbued = require("bridge.build.item.sockets").imbued(build)
	return {
		main_skill = M.main_skill(build),
		skill_sets = sets.list(build, { kind = "skill_set" }),
		groups = core.map(build.skillsTab.socketGroupList, function(group, index)
			return describe_group(build, group, index, imbued)
		end),
	}
end

---@param effect table
---@param types string[] PoB's names, of which each game lacks some
---@return boolean
function M.has_type(effect, types)
	return core.values(effect.skillTypes or {}, core.values(SkillType, types))[1] ~= nil
end

return M
