-- The skills that a character uses beside its damage skill: a curse or mark, a guard skill, and a way to travel.

local core = require("bridge.core")
local items = require("bridge.build.items")
local moves = require("bridge.probe.moves")
local skills = require("bridge.build.skills")
local sockets = require("bridge.build.item.sockets")
local supports = require("bridge.gems.supports")

local M = {}

---PoB's types of skill.
local ROLES = { curse = { "Hex", "Mark", "AppliesCurse" }, guard = { "Guard" }, travel = { "Travel" } }
local UNFIT = { "Vaal", "HasReservation", "Minion", "Trapped", "RemoteMined", "HasUsageCondition", "Channel" }

---@param build Build
---@param effect table
---@return boolean
local function can_be_used(build, effect)
	local held = core.map({ "Weapon 1", "Weapon 2" }, function(name)
		return items.in_slot(build, build.itemsTab.slots[name])
	end)
	local lacks_shield = skills.has_type(effect, { "RequiresShield" }) and not core.where(held, "type", "Shield")[1]
	local is_dear = ((effect.levels[1] or {}).cost or {}).ManaPercent
	return not (lacks_shield or is_dear)
		and (not effect.weaponTypes or held[1] and held[1].base.weapon and effect.weaponTypes[held[1].type])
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
		return skill.socketGroup and skills.has_type(skill.activeEffect.grantedEffect, ROLES[args.role])
	end)[1]
	---@type Move[]
	local found = core.map(has_one and {} or core.values(data.gems), function(gem)
		local effect = gem.grantedEffect
		local is_fit = supports.is_a_skill_gem(effect)
			and skills.has_type(effect, ROLES[args.role])
			and not skills.has_type(effect, UNFIT)
		local level = is_fit and can_be_used(build, effect) and supports.usable_level(build, gem, level_limit)
		local ware = level and supports.ware(gem, level, level_limit)
		return ware
			and ware.estimate == "campaign"
			and {
				id = preference(build, gem),
				name = gem.name,
				buys = { ware },
				probe = { { kind = "new_group" }, { kind = "gem", group = #groups + 1, gem = gem.id, level = level } },
				edits = {
					{ op = "create_socket_group", gems = { { name = gem.id, level = level } }, set_main = false },
				},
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
