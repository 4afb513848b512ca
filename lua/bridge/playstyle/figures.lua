-- Which of PoB's numbers is a skill's damage, how many deal it at once, and which is the build's DPS.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local correction = require("bridge.playstyle.correction")

local M = {}

---How a gem's stats give a number of minions that PoB has no limit for.
local PACK_SIZES = { "pack_size$", "^base_number_of_.+_allowed$", "^base_max_number_of_.+_normal_monsters$" }

---A higher limit is the game's safeguard on minions that die as they strike, and no army that a player keeps.
local LARGEST_ARMY = 99

---@class Figure The damage of a skill itself, or of one of its minions
---@field metric string PoB's name for it
---@field value number
---@field by_minion boolean
---@field per_use boolean It is the damage of one use
---@field count number How many deal it at once
---@field counted "minion"|"totem"|"grenade"|"brand"|nil
---@field limit string? What bounds the count, which other skills may share
---@field count_is_set boolean The player gave the count; otherwise it is the most that there can be

---Whether something triggers the skill, at a rate that PoB does not work out.
---@param env Env
---@return boolean
function M.lacks_trigger_rate(env)
	local skill, output = env.player.mainSkill, env.player.output
	local known = skill.skillData
	local is_triggered = skill.triggeredBy or known.triggered or skill.skillTypes[SkillType.Triggered]
	local has_rate = output.SkillTriggerRate or known.triggerRate or known.triggerTime or known.triggeredByGeneralsCry
	-- A pulse and a lasting effect have a pace of their own.
	local needs_rate = not output.HitSpeed
		and (output.TotalDPS or 0) + (output.AverageDamage or 0) > (output.TotalDot or 0)
	return is_triggered and needs_rate and not has_rate and true or false
end

---For a skill that the game shows by its average damage, CombinedDPS is that of one use, even where PoB has a rate.
---@param actor table
---@param has_rate boolean
---@return string name, boolean per_use
local function damage_stat(actor, has_rate)
	local output = actor.output
	if not actor.mainSkill.skillData.showAverage then
		return "CombinedDPS", false
	end
	local hits = has_rate and output.TotalDPS or 0
	if (output.TotalDotDPS or 0) > (hits > 0 and hits or output.CombinedDPS or 0) then
		return "TotalDotDPS", false
	end
	return hits > 0 and "TotalDPS" or "CombinedDPS", hits == 0
end

---@param skill Skill
---@return number
local function pack_size(skill)
	local effect = skill.activeEffect
	local stats =
		calcLib.buildSkillInstanceStats(effect, effect.grantedEffect, effect.statSet and effect.statSet.statSet)
	local sizes = core.map(core.sorted_keys(stats), function(name)
		return core.matches_any(name, PACK_SIZES) and stats[name]
	end)
	return sizes[1] or 0
end

---@param env Env
---@param by_minion boolean
---@return string? noun, number most Zero where PoB knows no limit
local function at_once(env, by_minion)
	local skill, output = env.player.mainSkill, env.player.output
	if by_minion then
		local limit = output.ActiveMinionLimit or 0
		-- A skill's other minions, such as its rare ones, are fewer.
		local is_usual = env.minion.type == (skill.minionList or {})[1]
		return "minion", limit > LARGEST_ARMY and 0 or limit > 0 and limit or is_usual and pack_size(skill) or 0
	elseif compat.skill_flags(skill).totem then
		return "totem", output.TotemsSummoned or output.ActiveTotemLimit or 0
	elseif SkillType.Grenade and skill.skillTypes[SkillType.Grenade] then
		return "grenade", output.ProjectileCount or 0
	elseif SkillType.Brand and skill.skillTypes[SkillType.Brand] and not output.AttachedBrandCount then
		-- Later PoE1 has the attached brands in its DPS already.
		return "brand", skill.skillModList:Sum("BASE", skill.skillCfg, "BrandsAttachedLimit")
	end
	return nil, 0
end

---@param env Env
---@param by_minion boolean
---@return Figure
local function figure_of(env, by_minion)
	local skill, actor = env.player.mainSkill, by_minion and env.minion or env.player
	local name, per_use = damage_stat(actor, by_minion or not M.lacks_trigger_rate(env))
	local noun, most = at_once(env, by_minion)
	local group, gem = skill.socketGroup or {}, skill.activeEffect.srcInstance or {}
	-- On a skill that summons, a count is that of its minions.
	local is_counted = by_minion or not (env.minion or env.player.output.AttachedBrandCount)
	local corrected = is_counted and (correction.of(env.build, group, skill.activeEffect.grantedEffect) or {}).count
	local set = is_counted and (group.groupCount or gem.count) or 1
	return {
		metric = (by_minion and "Minion." or "") .. name,
		value = actor.output[name] or 0,
		by_minion = by_minion,
		per_use = per_use,
		count = corrected or set > 1 and (most > 0 and math.min(set, most) or set) or math.max(most, 1),
		counted = noun,
		limit = by_minion and env.minion.minionData.limit or noun == "totem" and noun or nil,
		count_is_set = corrected and true or set > 1,
	}
end

---The figures of a calculation's main skill, the one that adds up to the most first.
---@param env Env
---@return Figure[]
function M.of(env)
	local own, minion = figure_of(env, false), env.minion and figure_of(env, true)
	if not minion or minion.value <= 0 then
		return { own }
	elseif own.value <= 0 then
		return { minion }
	end
	return minion.value * minion.count > own.value * own.count and { minion, own } or { own, minion }
end

---The stat that holds the damage a second in this calculation, where `name` did in another.
---@param env Env
---@param name string
---@return string
function M.in_place_of(env, name)
	if name:find("^Minion%.") then
		return env.minion and "Minion." .. damage_stat(env.minion, true) or name
	end
	return (damage_stat(env.player, not M.lacks_trigger_rate(env)))
end

---How often the player pays for a skill.
---@param env Env
---@return "repeated"|"triggered"|"lasting"|"summoned"
function M.usage(env)
	local skill, output = env.player.mainSkill, env.player.output
	local flags, types = compat.skill_flags(skill), skill.skillTypes
	if flags.totem or M.of(env)[1].by_minion then
		return "summoned"
	elseif skill.triggeredBy or skill.skillData.triggered or types[SkillType.Triggered] then
		return "triggered"
	end
	local is_over_time = (output.TotalDot or 0) > (output.TotalDPS or 0) and not flags.DotCanStack
	local lingers = is_over_time or output.HitSpeed or (output.AverageDamage or 0) == 0
	return lingers and not types[SkillType.Channel] and "lasting" or "repeated"
end

---The numbers of a skill that PoB's output lacks.
---@type table<string, fun(env: Env): number?>
M.OURS = {
	Count = function(env)
		return figure_of(env, false).count
	end,
	["Minion.Count"] = function(env)
		return env.minion and figure_of(env, true).count
	end,
	-- The damage a second of all that deal it at once; nothing where PoB has no rate.
	CountedDPS = function(env)
		local figure = M.of(env)[1]
		return figure.per_use and 0 or figure.value * figure.count
	end,
	-- A second, for a skill that is used over and over.
	RepeatedManaCost = function(env)
		return M.usage(env) == "repeated" and env.player.output.ManaPerSecondCost or 0
	end,
	Usable = function(env)
		return compat.skill_flags(env.player.mainSkill).disable and 0 or 1
	end,
	-- Its projectiles go out together, and not one after another.
	Spreads = function(env)
		local skill = env.player.mainSkill
		return skill.skillModList:Flag(skill.skillCfg, "SequentialProjectiles") and 0 or 1
	end,
	-- A second, without kills. PoB shows it only on its Calcs tab.
	FlaskChargeGain = function(env)
		return env.modDB:Sum(
			"BASE",
			nil,
			"FlaskChargesGenerated",
			"LifeFlaskChargesGenerated",
			"UtilityFlaskChargesGenerated"
		)
	end,
	-- How many elemental resistances gear and passives can still change.
	OpenResistances = function(env)
		return #core.filter({ "FireResist", "ColdResist", "LightningResist" }, function(name)
			return not env.modDB:Override(nil, name)
		end)
	end,
}

---@param env Env
---@return boolean
function M.main_skill_deals_damage(env)
	return M.of(env)[1].value > 0
end

---@param env Env
---@return boolean
function M.full_dps_includes_main_skill(env)
	local group = env.player.mainSkill.socketGroup
	return group ~= nil and group.includeInFullDPS == true
end

local MEANINGS = {
	CombinedDPS = "hits, ailments and damage over time combined",
	TotalDPS = "hits at PoB's rate, without the lesser damage over time",
	TotalDotDPS = "damage over time, without the lesser hits",
}

---@param env Env
---@param figure Figure
---@return string
local function meaning_of(env, figure)
	local meaning = figure.per_use and "average damage per use, as PoB has no rate for this skill"
		or figure.by_minion and "the minion's DPS"
		or M.lacks_trigger_rate(env) and "as if used by hand, as PoB has no rate for its trigger"
		or MEANINGS[figure.metric]
	local several = figure.count > 1 and (", of %s%g"):format(figure.count_is_set and "" or "up to ", figure.count)
	return figure.counted and ("%s, per %s%s"):format(meaning, figure.counted, several or "") or meaning
end

---What `DPS` means for this build.
---@param env Env
---@return { metric: string, meaning: string, per_use: boolean }
function M.dps(env)
	local output = env.player.output
	if (output.FullDPS or 0) > 0 and (M.full_dps_includes_main_skill(env) or not M.main_skill_deals_damage(env)) then
		local names, seen = {}, {}
		for _, part in ipairs(output.SkillDPS or {}) do
			local name = part.count and part.count ~= 1 and ("%gx %s"):format(part.count, part.name) or part.name
			names[#names + 1] = not seen[name] and name or nil
			seen[name] = true
		end
		table.sort(names)
		return { metric = "FullDPS", meaning = "Full DPS, the sum of " .. table.concat(names, ", "), per_use = false }
	end
	local figure = M.of(env)[1]
	return { metric = figure.metric, meaning = meaning_of(env, figure), per_use = figure.per_use }
end

return M
