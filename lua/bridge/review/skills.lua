-- The skills that make up Full DPS.

local M = {}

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
