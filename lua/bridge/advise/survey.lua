-- What scoring must know about a build besides its numbers.

local compat = require("bridge.compat")
local conditions = require("bridge.analyse.conditions")
local config = require("bridge.config")
local core = require("bridge.core")
local items = require("bridge.items")
local routes = require("bridge.edit.routes")
local skills = require("bridge.skills")

local M = {}

local TOP_LEVEL = 100
---By this level the campaign is over, and its penalty to resistances is no choice.
local CAMPAIGN_END = 70
local ALWAYS_WORN = { "Helmet", "Body Armour", "Gloves", "Boots", "Amulet", "Ring 1", "Ring 2", "Belt" }

---@param build Build
---@return { slot: string, item: Item }[]
local function worn_gear(build)
	return core.map(items.existing_slots(build), function(slot)
		local is_gear = not (slot.nodeId or slot.parentSlot or slot.controls.activate)
		local item = is_gear and not items.on_other_weapon_set(build, slot) and items.in_slot(build, slot)
		return item and { slot = slot.slotName, item = item }
	end)
end

---Planners leave the level at 1, and an automatic level falls with the tree, so gear and points count too.
---@param build Build
---@return integer
local function level_of(build)
	local level = build.characterLevel
	for _, worn in ipairs(worn_gear(build)) do
		level = math.max(level, worn.item.requirements and worn.item.requirements.level or 1)
	end
	local used = compat.points(build).used
	while level < TOP_LEVEL and compat.points(build, level).available + 2 < used do
		level = level + 1
	end
	return math.min(level, TOP_LEVEL)
end

---How far monsters have grown at a level, from 0 at level 1 to 1 at `top`, in logarithms.
---@param by_level number[]
---@param level integer
---@param top integer
---@return number
local function growth(by_level, level, top)
	return math.min(1, math.log(by_level[level] / by_level[1]) / math.log(by_level[top] / by_level[1]))
end

---The options that the build sets, but for its own choices and the conditions that it has a source for.
---@param build Build
---@param level integer
---@return string[]
local function assumed(build, level)
	local sourced = {}
	for _, condition in ipairs(conditions.enabled(build)) do
		sourced[condition.key] = condition.verdict == "sourced"
	end
	return core.map(config.options(), function(option)
		local key = option.var
		local is_choice = key == "bandit"
			or key:find("^pantheon")
			or option.section == "Quest Rewards"
			or (key == "resistancePenalty" and level < CAMPAIGN_END)
		return config.changed_value(build, option) ~= nil and not is_choice and not sourced[key] and key
	end)
end

---@param build Build
---@return integer[] ids Without keystones and sockets, whose loss makes another build
local function plain_passives(build)
	return core.map(core.sorted_keys(build.spec.allocNodes), function(id)
		local node = build.spec.allocNodes[id]
		local is_plain = node.type == "Normal" or node.type == "Notable" or node.type == "Mastery"
		return is_plain and not node.ascendancyName and not routes.is_start(node) and id
	end)
end

---@param build Build
---@return integer
local function count_supports(build)
	local count = 0
	for _, group in ipairs(build.skillsTab.socketGroupList) do
		count = count + (group.enabled and group.slotEnabled ~= false and #skills.gems_of_kind(group, true) or 0)
	end
	return count
end

---@param build Build
---@return string[]
function M.custom_mods(build)
	return compat.custom_mods(build)
end

---@param build Build
---@param args { reference_level: integer }
---@return table
function M.describe(build, args)
	local level = level_of(build)
	return {
		level = level,
		life_growth = growth(data.monsterLifeTable, level, args.reference_level),
		damage_growth = growth(data.monsterDamageTable, level, args.reference_level),
		points = compat.points(build, level),
		assumed = assumed(build, level),
		unsourced = core.map(conditions.enabled(build), function(condition)
			return condition.verdict == "unsourced" and condition.key
		end),
		passives = plain_passives(build),
		bases = core.map(worn_gear(build), function(worn)
			return { kind = "item", slot = worn.slot, text = "Rarity: NORMAL\n" .. worn.item.baseName }
		end),
		empty_slots = core.filter(ALWAYS_WORN, function(name)
			return not items.in_slot(build, build.itemsTab.slots[name])
		end),
		supports = count_supports(build),
	}
end

return M
