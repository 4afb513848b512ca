-- The skills that could take the main skill's place. src/gems/alternatives.rs measures them and links them.

local Trial = require("bridge.pob.trial")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local gem_mods = require("bridge.playstyle.gem_mods")
local moves = require("bridge.probe.moves")
local parts = require("bridge.playstyle.parts")
local skills = require("bridge.build.skills")
local subjects = require("bridge.playstyle.subject")
local supports = require("bridge.gems.supports")
local tweaks = require("bridge.probe.tweaks")

local M = {}

---@class Way How a skill is used
---@field part integer?
---@field stages integer?
---@field words string?
---@field handicap number How many times the damage of the first way it must deal

---The first game's PoB counts all stages by itself, also where only another skill builds them, as for Blade Blast.
---@param build Build
---@param effect table
---@return Way[]
local function ways_of(build, effect)
	local names = compat.part_names(effect)
	local most = gem_mods.most_stages(build.calcsTab.mainEnv, effect)
	if most and not effect.statSets and not skills.has_type(effect, { "Channel", "Duration" }) then
		return { { stages = 1, words = "by itself", handicap = 1 } }
	end
	local stages = effect.statSets and most
	local ways = { { words = names[1], handicap = 1 } }
	for _, part in ipairs(parts.worth_trying(names)) do
		table.insert(ways, { part = part, words = names[part], handicap = parts.CLEARLY_MORE })
	end
	for _, way in ipairs(stages and { unpack(ways) } or {}) do
		local words = ("%s%d stages"):format(way.words and way.words .. ", " or "", stages)
		table.insert(ways, { part = way.part, stages = stages, words = words, handicap = way.handicap })
	end
	return ways
end

---The skill of a gem that deals its damage. A crossbow's gem has another that reloads.
---@param gem table
---@return table? effect, integer? position Among the gem's skills
local function damage_skill(gem)
	local effects = core.filter(gem.grantedEffectList, function(effect)
		return not effect.support and not effect.hideFromSideBar
	end)
	local is_ammunition = skills.has_type(gem.grantedEffect, { "CrossbowAmmoSkill" })
	local effect = is_ammunition and core.filter(effects, function(one)
		return one ~= gem.grantedEffect
	end)[1] or gem.grantedEffect
	local is_fit = supports.is_a_skill_gem(gem.grantedEffect) and supports.can_carry_a_build(effect)
	return is_fit and effect or nil, isValueInArray(effects, effect)
end

---Whether a gem of the old link belongs in the new one: a support for totems, traps or mines, or a skill such as an aura.
---@param gem Gem
---@return boolean
local function is_carried_over(gem)
	local effect = gem.enabled and gem.gemData and gem.gemData.grantedEffect
	if effect and effect.support then
		return supports.changes_delivery(effect) and not effect.isTrigger
	end
	return effect and skills.has_type(effect, { "Aura", "Herald", "AppliesCurse", "Guard" }) or false
end

---@param build Build
---@param args { group: integer, max_level: integer?, no_quality: boolean }
---@return { skills: table[], carried_over: integer[] }
function M.list(build, args)
	local limit, main = moves.level_limit(build, args.max_level), build.calcsTab.mainEnv.player.mainSkill.activeEffect
	local found = core.map(core.sorted_keys(data.gems), function(id)
		local gem = data.gems[id]
		local effect, position = damage_skill(gem)
		local is_open = effect and effect ~= main.grantedEffect and supports.first_level(gem) <= limit
		local level = is_open and supports.usable_level(build, gem, limit)
		return effect
			and level
			and {
				gem = id,
				name = gem.name,
				effect = effect.id,
				skill = position,
				level = level,
				quality = args.no_quality and 0 or supports.usual_quality(gem.grantedEffect),
				ware = supports.ware(gem, level, limit),
				ways = ways_of(build, effect),
			}
	end)
	local carried_over = core.map(build.skillsTab.socketGroupList[args.group].gemList, function(gem, index)
		return gem ~= main.srcInstance and is_carried_over(gem) and index or nil
	end)
	return { skills = found, carried_over = carried_over }
end

---For each probe that makes a new group the main one: the supports that could join it, and those in it that do nothing.
---@param build Build
---@param args { probes: table[][], max_level: integer?, no_quality: boolean, known: string[] } With the old link's gems
---@return { options: table[], idle: string[] }[]
function M.supports(build, args)
	local limits = { max_level = args.max_level, no_quality = args.no_quality }
	return core.map(args.probes, function(probe)
		local trial = Trial.new(build)
		for _, tweak in ipairs(probe) do
			tweaks[tweak.kind](trial, tweak)
		end
		local group = build.skillsTab.socketGroupList[build.mainSocketGroup]
		local subject = { group = group, index = group.mainActiveSkill, gem = group.gemList[1] }
		local skill = subjects.calculate(build, subject).player.mainSkill
		local options = core.filter(
			supports.options(build, { displaySkillList = { skill } }, group, limits),
			function(one)
				local effect = data.gems[one.gem].grantedEffect
				local is_of_use = gem_mods.raises_damage(build.calcsTab.mainEnv, effect)
					or isValueInArray(args.known, one.gem)
				return is_of_use and not (one.restricts_use or one.grants_skill)
			end
		)
		local idle = core.map(skills.gems_of_kind(group, true), function(gem)
			return not isValueInArray(skills.supports_of(skill), skills.effect(gem)) and gem.gemId
		end)
		trial:revert()
		return { options = options, idle = idle }
	end)
end

return M
