-- The skills that a character uses beside its damage skill: a curse or mark, a guard skill, a way to travel, and more.

local core = require("bridge.core")
local items = require("bridge.build.items")
local moves = require("bridge.probe.moves")
local skills = require("bridge.build.skills")
local sockets = require("bridge.build.item.sockets")
local supports = require("bridge.gems.supports")

local M = {}

---PoB's types of skill.
local ROLES = {
	curse = { "Hex", "Mark", "AppliesCurse" },
	golem = { "Golem" },
	guard = { "Guard" },
	offering = { "Offering" },
	travel = { "Travel" },
}
local DAMAGE_TAGS = { "physical", "fire", "cold", "lightning", "chaos" }
local UNFIT = { "Vaal", "HasReservation", "Trapped", "RemoteMined", "HasUsageCondition", "Channel" }
---The support that players give such a skill, by the first type of it that is here. PoB has no number for its worth.
local COMFORTS = {
	guard = { { "Duration", "More Duration" } },
	travel = { { "Attack", "Faster Attacks" }, { "Cooldown", "Second Wind" }, { "Spell", "Faster Casting" } },
}
---Before this level, sockets are scarce.
local LEVEL_FOR_COMFORTS = 68

---@param build Build
---@param gem table
---@param role string
---@return boolean
local function is_fit_for(build, gem, role)
	local effect = gem.grantedEffect
	local is_of_minions = skills.has_type(effect, { "Minion" }) and role ~= "golem" and role ~= "offering"
	-- PoB counts the buff of a mark that only an ailment sets off as always up.
	local awaits_an_ailment = (effect.description or ""):find("When the Marked target is %a+,")
	-- PoB counts such a guard as always up, and the charges that it spends too.
	local spends_charges = role == "guard" and (effect.description or ""):find("Endurance Charge")
	return supports.is_a_skill_gem(effect)
		and skills.has_type(effect, ROLES[role])
		and not (skills.has_type(effect, UNFIT) or is_of_minions or awaits_an_ailment or spends_charges)
		and not ((effect.levels[1] or {}).cost or {}).ManaPercent
		and supports.suits_hands(build, gem)
end

---Whether the gem's spell deals the main skill's kind of damage over time, so that all which scales the one scales both.
---@param build Build
---@param gem table
---@return boolean
local function burns_alike(build, gem)
	local effect, own = gem.grantedEffect, build.calcsTab.mainEnv.player.mainSkill.activeEffect.gemData
	local shared = core.filter(own and own ~= gem and DAMAGE_TAGS or {}, function(tag)
		return own.tags[tag] and gem.tags[tag]
	end)
	return shared[1] ~= nil
		and gem.tags.spell
		and supports.is_a_skill_gem(effect)
		and supports.can_carry_a_build(effect)
		and skills.has_type(effect, { "DamageOverTime" })
		and not skills.has_type(effect, { "Vaal", "HasReservation", "Minion", "Channel", "SummonsTotem" })
end

---The gem at the highest level that the character can pay for, with its support if that can be paid for too.
---@param build Build
---@param gem table
---@param role string
---@return { name: string, level: integer }[]
local function link_of(build, gem, role)
	local effect, limit = gem.grantedEffect, moves.level_limit(build)
	local level, mana = supports.usable_level(build, gem, limit), build.calcsTab.mainOutput.ManaUnreserved
	local function cost()
		return (effect.levels[level].cost or {}).Mana or 0
	end
	while level and cost() > mana do
		level = effect.levels[level - 1] and level - 1 or nil
	end
	local comfort = core.filter(level and limit >= LEVEL_FOR_COMFORTS and COMFORTS[role] or {}, function(one)
		return skills.has_type(effect, { one[1] })
	end)[1]
	---@type table
	local support = comfort and core.where(core.values(data.gems), "name", comfort[2])[1]
	local its_level = support and supports.usable_level(build, support, limit)
	local factor = its_level and 1 + (support.grantedEffect.levels[its_level].manaMultiplier or 0) / 100
	return {
		level and { name = gem.id, level = level },
		factor and cost() * factor <= mana and { name = support.id, level = its_level } or nil,
	}
end

---Of a skill that PoB has no number for: how far the character's attributes suit it, and how plain it is.
---@param build Build
---@param gem table
---@return string
local function preference(build, gem)
	local output, suits = build.calcsTab.mainOutput, 0
	for _, key in ipairs({ "Str", "Dex", "Int" }) do
		suits = suits + (gem["req" .. key] or 0) * output[key]
	end
	return moves.sortable(1e7 - math.floor(suits)) .. moves.sortable(supports.first_level(gem)) .. gem.id
end

---@param build Build
---@param args { role: string }
---@return Move[]
function M.moves(build, args)
	local groups, level_limit = build.skillsTab.socketGroupList, moves.level_limit(build)
	local has_one = core.filter(build.calcsTab.mainEnv.player.activeSkillList, function(skill)
		return skill.socketGroup and skills.has_type(skill.activeEffect.grantedEffect, ROLES[args.role] or {})
	end)[1]
	---@type Move[]
	local found = core.map(has_one and {} or core.values(data.gems), function(gem)
		local is_fit = ROLES[args.role] and is_fit_for(build, gem, args.role)
			or args.role == "second" and burns_alike(build, gem)
		local link = is_fit and link_of(build, gem, args.role) or {}
		local ware = link[1] and supports.ware(gem, link[1].level, level_limit)
		local probe = core.map(link, function(one)
			return { kind = "gem", group = #groups + 1, gem = one.name, level = one.level }
		end)
		return ware
			and ware.estimate == "campaign"
			and {
				id = preference(build, gem),
				name = gem.name,
				buys = { ware },
				probe = { { kind = "new_group" }, unpack(probe) },
				edits = { { op = "create_socket_group", gems = link, set_main = false } },
			}
	end)
	table.sort(found, function(a, b)
		return a.id < b.id
	end)
	return found
end

---@param build Build
---@return table[] edits
function M.seats(build)
	local worn, room = items.worn_gear(build), {}
	for _, one in ipairs(worn) do
		room[one.slot] = one.slot ~= "Body Armour" and sockets.of(one.item) - sockets.gems_in(build, one.slot) or 0
	end
	return core.map(build.skillsTab.socketGroupList, function(group, index)
		local count = #skills.gems_of_kind(group, true) + #skills.gems_of_kind(group, false)
		local seat = core.filter(group.enabled and not (group.slot or group.source) and worn or {}, function(one)
			return room[one.slot] >= count and not one.slot:find("^Weapon")
		end)[1]
		if seat then
			room[seat.slot] = room[seat.slot] - count
		end
		return seat and { op = "set_group_enabled", group = tostring(index), slot = seat.slot }
	end)
end

return M
