-- What scoring must know about a build besides its numbers.

local compat = require("bridge.pob.compat")
local conditions = require("bridge.playstyle.conditions")
local config = require("bridge.build.config")
local core = require("bridge.core")
local items = require("bridge.build.items")
local losses = require("bridge.pob.losses")
local party = require("bridge.build.party")
local passives = require("bridge.build.passives")
local routes = require("bridge.build.routes")
local skills = require("bridge.build.skills")

local M = {}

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
---@return string[]
local function assumed(build)
	local sourced = {}
	for _, condition in ipairs(conditions.enabled(build)) do
		sourced[condition.key] = condition.verdict == "sourced"
	end
	---@type string[]
	local keys = core.map(config.options(), function(option)
		local key = option.var
		local is_choice = key == "bandit"
			or key:find("^pantheon")
			or option.section == "Quest Rewards"
			or key == "resistancePenalty"
		return config.changed_value(build, option) ~= nil and not is_choice and not sourced[key] and key or nil
	end)
	keys[#keys + 1] = party.buffs(build)[1] and party.KEY
	return keys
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

---How many of the item modifiers, passives and gems PoB does not calculate, and how many there are.
---@param build Build
---@return table<string, { unknown: integer, all: integer }>
local function coverage(build)
	local lines, gems, nodes = { unknown = 0, all = 0 }, { unknown = 0, all = 0 }, passives.in_force(build)
	for _, slot in ipairs(items.existing_slots(build)) do
		local item = not items.on_other_weapon_set(build, slot) and items.in_slot(build, slot)
		lines.unknown = lines.unknown + (item and #items.lines_to_warn_of(item) or 0)
		lines.all = lines.all + (item and #items.mod_lines(item) or 0)
	end
	for _, group in ipairs(build.skillsTab.socketGroupList) do
		for _, gem in ipairs(group.enabled and group.gemList or {}) do
			local counts = gem.enabled and skills.gem_name(gem) ~= "" and 1 or 0
			gems.unknown, gems.all = gems.unknown + (skills.effect(gem) and 0 or counts), gems.all + counts
		end
	end
	local lost = losses.passives(build)
	local unmeasured = #core.filter(nodes, passives.is_unmeasured) + lost
	return { ["item modifiers"] = lines, passives = { unknown = unmeasured, all = #nodes + lost }, gems = gems }
end

---@param build Build
---@return string[]
function M.custom_mods(build)
	return compat.custom_mods(build)
end

---@param build Build
---@param args { level: integer, reference_level: integer }
---@return table
function M.describe(build, args)
	local level = args.level
	return {
		life_growth = growth(data.monsterLifeTable, level, args.reference_level),
		damage_growth = growth(data.monsterDamageTable, level, args.reference_level),
		points = compat.points(build, level),
		assumed = assumed(build),
		unsourced = core.map(conditions.enabled(build), function(condition)
			return condition.verdict == "unsourced" and condition.key
		end),
		passives = plain_passives(build),
		bases = core.map(items.worn_gear(build), function(worn)
			return { kind = "item", slot = worn.slot, text = "Rarity: NORMAL\n" .. worn.item.baseName }
		end),
		empty_slots = items.empty_slots(build),
		coverage = coverage(build),
		supports = count_supports(build),
	}
end

return M
