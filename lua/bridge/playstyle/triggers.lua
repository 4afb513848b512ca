-- What feeds a trigger whose rate PoB does not work out. PoB's numbers do not fall when any of it goes.

local core = require("bridge.core")
local items = require("bridge.build.items")
local passives = require("bridge.build.passives")
local skills = require("bridge.build.skills")

local M = {}

---@class Trigger
---@field name string? Nil where the skill or an item holds the trigger
---@field on_crit boolean
---@field supports string[]
---@field passives { id: integer, name: string }[]
---@field slots string[]

---@param lines string[]
---@return boolean
local function feeds_energy(lines)
	return core.filter(lines, function(line)
		return line:gsub("Energy Shield", ""):gsub("Energy Blade", ""):find("%f[%a]Energy%f[%A]")
	end)[1] ~= nil
end

---The skill that gathers energy to trigger the others of its group.
---@param env Env
---@param group Group?
---@return Skill?
local function gatherer(env, group)
	return core.filter(SkillType.GeneratesEnergy and env.player.activeSkillList or {}, function(other)
		return other.socketGroup == group and other.skillTypes[SkillType.GeneratesEnergy]
	end)[1]
end

---@param env Env A calculation of the triggered skill
---@return Trigger
function M.of(env)
	local build, skill = env.build, env.player.mainSkill
	local meta = gatherer(env, skill.socketGroup)
	---@type table?
	local effect = meta and meta.activeEffect.grantedEffect or skill.triggeredBy and skill.triggeredBy.grantedEffect
	local words = table.concat(effect and skills.effect_lines(effect) or {}, " "):lower()
	return {
		name = effect and not effect.hidden and effect.name or nil,
		on_crit = words:find("%f[%a]crit") ~= nil,
		supports = core.map(meta and skills.supports_of(meta) or {}, function(support)
			return table.concat(skills.effect_lines(support), " "):gsub("energy_shield", ""):find("energy")
				and support.name
		end),
		passives = core.map(meta and passives.in_force(build) or {}, function(node)
			return feeds_energy(passives.stat_lines(node)) and { id = node.id, name = node.dn }
		end),
		slots = core.map(meta and items.existing_slots(build) or {}, function(slot)
			local item = items.in_slot(build, slot)
			return item and feeds_energy(core.map(items.mod_lines(item), items.line_text)) and slot.slotName
		end),
	}
end

return M
