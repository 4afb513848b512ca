-- The skills that reserve mana, life or Spirit: those that the build runs, and those that it could.

local moves = require("bridge.probe.moves")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local gem_sockets = require("bridge.build.item.sockets")
local items = require("bridge.build.items")
local skills = require("bridge.build.skills")
local supports = require("bridge.gems.supports")

local M = {}

local FULL_SOCKETS, HANDS = 24, 2

---These reserve in order to deal damage or to host other gems, so they are the build rather than a choice in it.
local NO_BUFFS = { "RemoteMined", "Meta", "Triggers", "Companion", "Vaal" }

---@param effect table
---@return boolean
local function is_reserving_buff(effect)
	local level, types = effect.levels[1] or {}, effect.skillTypes or {}
	local reserved = level.manaReservationPercent or level.manaReservationFlat or level.spiritReservationFlat or 0
	local is_other = core.filter(NO_BUFFS, function(name)
		return SkillType[name] and types[SkillType[name]]
	end)[1]
	local is_army = level.spiritReservationFlat and types[SkillType.Minion]
	return not effect.support and reserved > 0 and not is_other and not is_army
end

---@param effect table
---@param name string Of a modifier
---@return boolean
local function gives(effect, name)
	local stats = core.append(core.pluck(effect.constantStats or {}, 1), effect.stats or {})
	return core.filter(stats, function(stat)
		return core.where((effect.statMap or {})[stat] or data.skillStatMap[stat] or {}, "name", name)[1]
	end)[1] ~= nil
end

---@param group Group
---@return boolean
local function is_in_use(group)
	return group.enabled and group.slotEnabled ~= false and not group.source
end

---@param group Group
---@return number factor By which its supports change a reservation
local function reservation_factor(group)
	local factor = 1
	for _, gem in ipairs(skills.gems_of_kind(group, true)) do
		local level = (skills.effect(gem) or {}).levels[gem.level] or {}
		factor = factor * (1 + (level.manaMultiplier or 0) / 100)
	end
	return factor
end

---@param build Build
---@return table[]
local function present(build)
	local found = {}
	for number, group in ipairs(build.skillsTab.socketGroupList) do
		local is_free = is_in_use(group) and number ~= build.mainSocketGroup
		for index, gem in ipairs(is_free and group.gemList or {}) do
			local effect = gem.enabled
				and core.filter((gem.gemData or {}).grantedEffectList or {}, is_reserving_buff)[1]
			found[#found + 1] = effect
					and {
						name = skills.gem_name(gem),
						group = number,
						index = index,
						factor = reservation_factor(group),
						alone = #skills.gems_of_kind(group, false) == 1,
					}
				or nil
		end
	end
	return found
end

---How many more skill gems the character has a skill slot or a socket for.
---@param build Build
---@return integer
local function room(build)
	local slots = build.calcsTab.mainEnv.modDB:Sum("BASE", nil, "SkillSlots")
	local groups = core.filter(build.skillsTab.socketGroupList, is_in_use)
	local sockets, used = 0, 0
	if slots > 0 then
		return slots
			- #core.filter(groups, function(group)
				local effect = skills.gems_of_kind(group, false)[1]
					and skills.effect(skills.gems_of_kind(group, false)[1])
				return effect and not effect.fromItem and not effect.fromTree
			end)
	end
	for _, slot in ipairs(items.existing_slots(build)) do
		local is_worn = not items.on_other_weapon_set(build, slot)
		sockets = sockets + (is_worn and gem_sockets.of(items.in_slot(build, slot)) or 0)
	end
	for _, group in ipairs(groups) do
		used = used + #skills.gems_of_kind(group, true) + #skills.gems_of_kind(group, false)
	end
	-- A build that is planned without gear, or with only some, says nothing about its sockets.
	local is_planned = used >= sockets or #items.worn_gear(build) <= HANDS
	return (sockets < FULL_SOCKETS / 2 and is_planned and FULL_SOCKETS or sockets) - used
end

---@param build Build
---@param args { max_level: integer?, low_life: boolean }
---@return table
function M.survey(build, args)
	local running, level_limit = {}, moves.level_limit(build, args.max_level)
	for _, skill in ipairs(build.calcsTab.mainEnv.player.activeSkillList) do
		running[skill.activeEffect.grantedEffect.name] = not compat.skill_flags(skill).disable or nil
	end
	---@param is_wanted fun(effect: table): any
	local function gems(is_wanted)
		return core.map(core.sorted_keys(data.gems), function(id)
			local gem = data.gems[id]
			local level = not running[gem.grantedEffect.name]
				and is_wanted(gem.grantedEffect)
				and supports.suits_hands(build, gem)
				and supports.usable_level(build, gem, level_limit)
			return level and { gem = id, name = gem.name, level = level, ware = supports.ware(gem, level, level_limit) }
		end)
	end
	local function is_option(effect)
		return supports.is_a_skill_gem(effect) and is_reserving_buff(effect)
	end
	-- PoB counts all of the life with such a skill, though only flasks can fill the upper half.
	local function is_for_low_life(effect)
		return is_option(effect) and gives(effect, "LifeLossBelowHalfPrevented")
	end
	local is_on_low_life = build.calcsTab.mainEnv.modDB:GetCondition("LowLife")
	return {
		present = present(build),
		options = gems(function(effect)
			return is_option(effect) and (is_on_low_life or not is_for_low_life(effect))
		end),
		low_life = args.low_life and not is_on_low_life and {
			shelters = gems(is_for_low_life),
			supports = gems(function(effect)
				return effect.support and supports.is_offered(effect) and gives(effect, "BloodMagicReserved")
			end),
		} or nil,
		room = math.max(0, room(build)),
		groups = #build.skillsTab.socketGroupList,
		shares_links = build.calcsTab.mainEnv.modDB:Sum("BASE", nil, "SkillSlots") == 0,
	}
end

return M
