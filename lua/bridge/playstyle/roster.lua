-- Every skill that the build has switched on, with what src/judge/ needs to tell how it is played.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local correction = require("bridge.playstyle.correction")
local figures = require("bridge.playstyle.figures")
local gem_mods = require("bridge.playstyle.gem_mods")
local parts = require("bridge.playstyle.parts")
local skills = require("bridge.build.skills")
local stats = require("bridge.pob.stats")
local subjects = require("bridge.playstyle.subject")
local triggers = require("bridge.playstyle.triggers")
local weapon_sets = require("bridge.pob.compat.weapon_sets")

local M = {}

---With fewer supports for damage, a skill is not worth a calculation of its other parts or weapon set.
local INVESTED = 2

---The numbers that a revision keeps for each skill, and that a metric can name.
-- stylua: ignore
local KEPT = {
	"CombinedDPS", "TotalDPS", "TotalDotDPS", "TotalDot", "AverageDamage", "Speed", "HitChance", "CritChance", "Cooldown",
	"Duration", "AreaOfEffectRadius", "ProjectileCount", "ManaCost", "LifeCost", "ESCost", "ManaPerSecondCost",
	"LifePerSecondCost", "ESPerSecondCost", "ManaLeechGainRate", "LifeLeechGainRate", "EnergyShieldLeechGainRate",
	"ManaLeechGainPerHit", "LifeLeechGainPerHit", "EnergyShieldLeechGainPerHit", "Minion.CombinedDPS",
	"Minion.TotalDPS", "Minion.TotalDotDPS", "Minion.Life", "Minion.EnergyShield", "Minion.FireResist",
	"Minion.ColdResist", "Minion.LightningResist", "PierceCount", "ChainMax", "ForkCountMax", "StrikeTargets",
	"ActiveMinionLimit", "ActiveTotemLimit", "ActiveBrandLimit",
}

---PoB's types of skill that are used for something besides their damage, each with our name for that.
-- stylua: ignore
local ROLES = {
	{ "Vaal", "burst" }, { "CrossbowAmmoSkill", "reload" }, { "Travel", "travel" }, { "Herald", "buff" },
	{ "Warcry", "buff" }, { "Guard", "buff" }, { "Meta", "buff" },
}

local COSTS = { "Life", "Mana", "ES", "Rage", "Ward", "LifePercentCostPercent", "ManaPercentCostPercent" }

---@class Member: Subject
---@field label string Its name; of several with one name, all but the best supported add their group

---@param build Build
---@return boolean
local function swaps_weapons_by_itself(build)
	return build.spec.allocMode ~= nil
end

---@param build Build
---@return Member[]
function M.members(build)
	local found, best = {}, {}
	for position, group in ipairs(build.skillsTab.socketGroupList) do
		local is_on = group.enabled and (group.slotEnabled ~= false or swaps_weapons_by_itself(build))
		local seen = {}
		for _, member in ipairs((is_on or position == build.mainSocketGroup) and subjects.in_group(group) or {}) do
			local name = skills.name_of(member.effect)
			-- A hidden part of a skill may have no name.
			if name ~= "" and not seen[name] or subjects.is_main(build, member) then
				---@cast member Member
				member.label, seen[name] = ("%s (group %d)"):format(name, position), true
				table.insert(found, member)
				local rival = best[name] and #best[name].group.gemList or -1
				best[name] = #group.gemList + (subjects.is_main(build, member) and 0.5 or 0) > rival and member
					or best[name]
			end
		end
	end
	for name, member in pairs(best) do
		member.label = name
	end
	return found
end

---To warn of costs, PoB has calculated each skill already, as it is saved.
---@param build Build
---@param member Member
---@return Env
local function calculation(build, member)
	if subjects.is_main(build, member) then
		return build.calcsTab.mainEnv
	end
	for _, cached in pairs(not (member.part or member.swapped) and GlobalCache.cachedData.MAIN or {}) do
		-- PoB2 keeps other things here too, and a trigger's source may have been calculated only in part.
		local active = cached.Env
			and not next(cached.Env.limitedSkills or {})
			and cached.Env.player.mainSkill.activeEffect
		if active and active.srcInstance == member.gem and active.grantedEffect == member.effect then
			return cached.Env
		end
	end
	return subjects.calculate(build, member)
end

---@param env Env
---@return integer
local function damage_supports(env)
	return #core.filter(skills.supports_of(env.player.mainSkill), function(effect)
		return gem_mods.raises_damage(env, effect)
	end)
end

---@param env Env
---@return string?
local function problem_of(env)
	local skill = env.player.mainSkill
	return compat.skill_flags(skill).disable and core.plain(skill.disableReason or "PoB gives no reason") or nil
end

---The calculation of a skill as it is played. Sets the member's weapon set and part to match.
---@param build Build
---@param member Member
---@param choice Choice?
---@return Env
local function as_played(build, member, choice)
	local is_main = subjects.is_main(build, member)
	member.swapped = not member.skill and member.group.slotEnabled == false
	local env = calculation(build, member)
	local matters = is_main or choice or damage_supports(env) >= INVESTED
	if matters and problem_of(env) and not member.swapped and swaps_weapons_by_itself(build) then
		member.swapped = true
		local swapped = calculation(build, member)
		member.swapped = not problem_of(swapped)
		env = member.swapped and swapped or env
	end
	local names, saved = compat.skill_parts(env.player.mainSkill)
	if choice and names[choice.part] then
		member.part = choice.part ~= saved and choice.part or nil
		env = member.part and calculation(build, member) or env
	elseif matters and not problem_of(env) then
		member.part, env = parts.played(member, env)
	end
	return env
end

---@param skill Skill
---@return string?
local function role_of(skill)
	return core.map(ROLES, function(role)
		return skill.skillTypes[SkillType[role[1]] or ""] and role[2]
	end)[1]
end

---@param build Build
---@param member Member
---@param numbers table<string, number> Gets the skill's, under its label
---@param is_settled boolean Its part and weapon set are known
---@return table
local function describe(build, member, numbers, is_settled)
	local is_main, choice = subjects.is_chosen(build, member), correction.of(build, member.group, member.effect)
	local env = is_settled and calculation(build, member) or as_played(build, member, choice)
	local skill, own = env.player.mainSkill, figures.of(env)
	for _, name in ipairs(KEPT) do
		numbers[member.label .. "." .. name] = stats.get(env.player.output, name)
	end
	numbers[member.label .. ".DPS"] = stats.get(env.player.output, own[1].metric) or 0
	for name, read in pairs(figures.OURS) do
		numbers[member.label .. "." .. name] = read(env)
	end
	for _, figure in ipairs(own) do
		figure.value = nil
	end
	local names, saved = compat.skill_parts(member.skill or skill)
	return {
		label = member.label,
		name = skills.name_of(member.effect),
		key = subjects.key(build, member),
		group = isValueInArray(build.skillsTab.socketGroupList, member.group),
		is_main = is_main,
		in_full_dps = member.group.includeInFullDPS == true,
		part = names[member.part or saved],
		saved_part = member.part and names[saved],
		on_other_weapon_set = env.weaponSet and env.weaponSet ~= weapon_sets.in_hand(build) or member.swapped == true,
		weapons = core.sorted_keys(member.effect.weaponTypes or {}),
		problem = problem_of(env),
		is_affordable = not core.filter(COSTS, function(cost)
			return isValueInArray(build.calcsTab.mainOutput[cost .. "CostWarningList"] or {}, member.effect.name)
		end)[1],
		supports = #skills.supports_of(skill),
		damage_supports = damage_supports(env),
		role = role_of(skill),
		needs_build_up = skill.skillTypes[SkillType.HasUsageCondition or ""] == true,
		usage = figures.usage(env),
		unrated_trigger = figures.lacks_trigger_rate(env) and triggers.of(env) or nil,
		figures = own,
		correction = choice and { share = choice.share },
	}
end

---@param build Build
---@param numbers table<string, number> Gets each skill's, as `label.stat`
---@param only table<string, string>? By label, the keys of the skills that are wanted besides the main one
---@return table[]
function M.read(build, numbers, only)
	return core.map(M.members(build), function(member)
		local known = only and only[member.label] and subjects.find(build, only[member.label])
		member.part, member.swapped = known and known.part, known and known.swapped
		return (not only or known or subjects.is_main(build, member)) and describe(build, member, numbers, only ~= nil)
	end)
end

return M
