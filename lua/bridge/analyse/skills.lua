-- The skills that a build could use as its main one.

local compat = require("bridge.compat")

local M = {}

---@param build Build
---@return { name: string, group: integer, skill: integer, main: boolean, in_full_dps: boolean, per_use: boolean }[]
function M.list(build)
	local list = {}
	for group_index, group in ipairs(build.skillsTab.socketGroupList) do
		local usable = group_index == build.mainSocketGroup or (group.enabled and group.slotEnabled ~= false)
		for index, skill in ipairs(usable and group.displaySkillList or {}) do
			local is_main = group_index == build.mainSocketGroup and index == (group.mainActiveSkill or 1)
			if is_main or not compat.skill_flags(skill).disable then
				table.insert(list, {
					name = skill.activeEffect.grantedEffect.name,
					group = group_index,
					skill = index,
					main = is_main,
					in_full_dps = group.includeInFullDPS == true,
					per_use = skill.skillData.showAverage == true,
				})
			end
		end
	end
	return list
end

---@param build Build
---@return { name: string, count: number, dps: number }[]
function M.full_dps(build)
	local parts = {}
	for index, part in ipairs(build.calcsTab.mainOutput.SkillDPS or {}) do
		parts[index] = { name = part.name, count = part.count or 1, dps = part.dps }
	end
	table.sort(parts, function(a, b)
		return a.dps * a.count > b.dps * b.count or (a.dps * a.count == b.dps * b.count and a.name < b.name)
	end)
	return parts
end

return M
