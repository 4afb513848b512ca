-- The player's own word on which skills deal the damage. It is an `Input` of the config set, which PoB keeps without
-- knowing it: `skill id,group,part,count,share` for each skill, joined by semicolons.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local skills = require("bridge.build.skills")

local M = {}

local INPUT = "playstyleSkills"

M.MOST_SKILLS = 20
---Of a count or a share.
M.LARGEST = 1000

---@class Choice
---@field id string The skill's id in PoB's data
---@field group integer The position that its group had
---@field part integer?
---@field count number?
---@field share number?

---@param text string
---@param least number
---@return number?
local function number(text, least)
	local value = tonumber(text)
	return value and value >= least and value <= M.LARGEST and value or nil
end

---@param build Build
---@return Choice[]
function M.read(build)
	local saved, choices = compat.config_set(build).input[INPUT], {}
	for entry in (type(saved) == "string" and saved or ""):gmatch("[^;]+") do
		local id, group, part, count, share = entry:match("^([^,]+),(%d+),(%d*),([^,]*),([^,]*)$")
		if data.skills[id or ""] and #choices < M.MOST_SKILLS then
			local numbers = { part = number(part, 1), count = number(count, 1), share = number(share, 0) }
			numbers.id, numbers.group = id, tonumber(group)
			table.insert(choices, numbers)
		end
	end
	return choices
end

---@param build Build
---@param choices Choice[]
function M.write(build, choices)
	local entries = core.map(choices, function(one)
		return table.concat({ one.id, one.group, one.part or "", one.count or "", one.share or "" }, ",")
	end)
	compat.config_set(build).input[INPUT] = entries[1] and table.concat(entries, ";")
end

---What the player has said of this skill.
---@param build Build
---@param group Group
---@param effect table
---@return Choice?
function M.of(build, group, effect)
	return core.filter(M.read(build), function(choice)
		return choice.id == effect.id and skills.group_with(build, choice.id, choice.group) == group
	end)[1]
end

---The names of the chosen skills that no enabled group has any more.
---@param build Build
---@return string[]
function M.missing(build)
	return core.map(M.read(build), function(choice)
		local is_gone = choice.share ~= 0 and not skills.group_with(build, choice.id, choice.group)
		return is_gone and skills.name_of(data.skills[choice.id])
	end)
end

return M
