-- What judging a map needs to know of the build and of this PoB.

local compat = require("bridge.pob.compat")
local config = require("bridge.build.config")
local core = require("bridge.core")

local M = {}

local REFLECTED = { Physical = { "Physical" }, Elemental = { "Fire", "Cold", "Lightning" } }

---@param actor table The player or the minion
---@param kind string A key of `REFLECTED`
---@return { hit: number, immune: boolean }
local function reflection(actor, kind)
	local output, hit, immune = actor.output, 0, true
	for _, damage_type in ipairs(REFLECTED[kind]) do
		local dealt = 0
		for _, source in ipairs({ output, output.MainHand or {}, output.OffHand or {} }) do
			dealt = math.max(dealt, source[damage_type .. "HitAverage"] or 0)
		end
		hit, immune = hit + dealt, immune and (dealt == 0 or output[damage_type .. "TakenReflect"] == 0)
	end
	return { hit = hit, immune = immune }
end

---Who takes the damage that is reflected from the main skill. Traps and mines take it for nobody.
---@param env Env
---@return "character"|"minions"|"totems"|nil
local function reflected_to(env)
	local flags = compat.skill_flags(env.player.mainSkill)
	if flags.trap or flags.mine then
		return nil
	end
	return env.minion and "minions" or flags.totem and "totems" or "character"
end

---@param build Build
---@return table
function M.survey(build)
	local env, input = build.calcsTab.mainEnv, compat.config_set(build).input
	local survey = {
		reflected_to = reflected_to(env),
		physical = reflection(env.minion or env.player, "Physical"),
		elemental = reflection(env.minion or env.player, "Elemental"),
		options = {},
		affix_slots = {},
		boss_skills = core.map(core.sorted_keys(data.bossSkills or {}), function(name)
			local skill = data.bossSkills[name]
			-- Only its tooltip says that a skill is several hits in a row.
			local hits = tonumber((skill.tooltip or ""):match("Hits before death should be more than (%d+)"))
			return { name = name, over_time = skill.DamageType == "DamageOverTime", hits = hits or 1 }
		end),
	}
	for _, option in ipairs(config.options()) do
		survey.options[#survey.options + 1] = option.var:find("^playerCursedWith") and option.var or nil
		if option.var:find("^Map%a+fix%d") and (input[option.var] or "NONE") == "NONE" then
			local affixes = core.pluck(option.list, "val")
			table.insert(survey.affix_slots, { key = option.var, affixes = affixes })
		end
	end
	return survey
end

return M
