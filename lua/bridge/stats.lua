-- PoB's output as named numbers, and which of them is this build's DPS.

local compat = require("bridge.compat")

local M = {}

---JSON has no infinity, which is PoB's max hit for a damage type that the build is immune to.
local LARGEST = 1.7976931348623157e308

local NESTED = { "MainHand", "OffHand", "Minion" }

---@param value any
---@return number?
local function as_number(value)
	if type(value) == "boolean" then
		return value and 1 or 0
	elseif type(value) == "number" and value == value then
		return math.max(-LARGEST, math.min(LARGEST, value))
	end
	return nil
end

---@param into table<string, number>
---@param output Output
---@param prefix string
local function flatten(into, output, prefix)
	for name, value in pairs(output) do
		into[prefix .. name] = as_number(value)
	end
	for _, name in ipairs(NESTED) do
		if type(output[name]) == "table" then
			flatten(into, output[name], prefix .. name .. ".")
		end
	end
end

---Every number of an output; flags count as 0 or 1.
---@param output Output
---@return table<string, number>
function M.all(output)
	local stats = {}
	flatten(stats, output, "")
	return stats
end

---One number, by a name such as `Minion.CombinedDPS`.
---@param output Output
---@param name string
---@return number?
function M.get(output, name)
	---@type any
	local value = output[name]
	if value == nil and name:find(".", 1, true) then
		value = output
		for key in name:gmatch("[^.]+") do
			value = type(value) == "table" and value[key] or nil
		end
	end
	return as_number(value)
end

---@class Dps
---@field metric string
---@field meaning string

---@param count number?
---@param noun string
---@return string
local function per(count, noun)
	return count and count > 0 and ("per %s, of up to %d"):format(noun, count) or "per " .. noun
end

---The figure that the main skill has by itself.
---@param env Env
---@return Dps
local function own_dps(env)
	local output, skill = env.player.output, env.player.mainSkill
	local own, minion = output.CombinedDPS or 0, env.minion and env.minion.output.CombinedDPS or 0
	-- A support can give any skill a minion, which does not make it a minion skill.
	if minion > own or (minion > 0 and skill.activeEffect.grantedEffect.minionList) then
		local unit = env.minion.mainSkill.skillData.showAverage and "damage per use" or "DPS"
		local meaning = ("the minion's %s, %s"):format(unit, per(output.ActiveMinionLimit, "minion"))
		return { metric = "Minion.CombinedDPS", meaning = meaning }
	end
	local meaning = skill.skillData.showAverage and "average damage per use, as PoB has no rate for this skill"
		or "hits, ailments and damage over time combined"
	if compat.skill_flags(skill).totem then
		meaning = meaning .. ", " .. per(output.ActiveTotemLimit, "totem")
	end
	return { metric = "CombinedDPS", meaning = meaning }
end

---@param env Env
---@return boolean
function M.main_skill_deals_damage(env)
	return (M.get(env.player.output, own_dps(env).metric) or 0) > 0
end

---@param env Env
---@return boolean
function M.full_dps_includes_main_skill(env)
	local group = env.player.mainSkill.socketGroup
	return group ~= nil and group.includeInFullDPS == true
end

---What `DPS` means for this build.
---@param env Env
---@return Dps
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
		return { metric = "FullDPS", meaning = "Full DPS, the sum of " .. table.concat(names, ", ") }
	end
	return own_dps(env)
end

return M
