-- From which level each gem can be used, and which skills a character can level with on the way to its own.

local core = require("bridge.core")
local supports = require("bridge.gems.supports")

local M = {}

---PoB's types of skill. A skill that differs in one of these needs other passives and another weapon.
-- stylua: ignore
local TELLING = {
	"Attack", "Spell", "Minion", "Melee", "Projectile", "Trapped", "RemoteMined", "SummonsTotem", "Brand",
	"Physical", "Fire", "Cold", "Lightning", "Chaos", "DamageOverTime",
}
local OF_A_TELLING_TYPE = 4
---Of the likeness, from 0 to 1: what each level later counts, as later skills are stronger.
local OF_A_LEVEL = 0.003

---The share of their types that two skills have in common.
---@param effect table
---@param other table
---@return number
local function likeness(effect, other)
	local telling, shared, all = core.set_of(core.values(SkillType, TELLING)), 0, 0
	for _, kind in pairs(SkillType) do
		local weight, own, others =
			telling[kind] and OF_A_TELLING_TYPE or 1, effect.skillTypes[kind], other.skillTypes[kind]
		shared, all = shared + (own and others and weight or 0), all + ((own or others) and weight or 0)
	end
	return shared / math.max(all, 1)
end

---@param effect table
---@param final table
---@return boolean
local function can_stand_in(effect, final)
	local shares_weapon = not (effect.weaponTypes and final.weaponTypes)
		or core.values(effect.weaponTypes, core.sorted_keys(final.weaponTypes))[1] ~= nil
	return supports.can_carry_a_build(effect) and shares_weapon and not (effect.levels[1] or {}).cooldown
end

---@class Timetabled
---@field id string
---@field game_id string
---@field name string
---@field level integer
---@field ware Ware
---@field is_final boolean The gem of the main skill
---@field delivers boolean A support that makes the main skill a totem, a trap or a mine
---@field suitability number? For a skill to level with; the higher the better

---@param build Build
---@return Timetabled[]
function M.list(build)
	local main = build.calcsTab.mainEnv.player.mainSkill
	local final, linked = main.activeEffect.grantedEffect, core.set_of(core.pluck(main.effectList, "grantedEffect"))
	return core.map(core.sorted_keys(data.gems), function(id)
		local gem = data.gems[id]
		local effect, level = gem.grantedEffect, supports.first_level(gem)
		local is_skill = supports.is_a_skill_gem(effect)
		return (is_skill or effect.support)
			and {
				id = id,
				game_id = gem.gameId or id,
				name = gem.name,
				level = level,
				ware = supports.ware(gem, 1, level),
				is_final = is_skill and effect == final,
				delivers = not is_skill
					and linked[effect] ~= nil
					and supports.changes_delivery(effect)
					and not effect.isTrigger,
				suitability = is_skill and can_stand_in(effect, final) and likeness(effect, final) + OF_A_LEVEL * level
					or nil,
			}
	end)
end

return M
