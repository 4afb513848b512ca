-- Where the supports of a granted skill are. Later PoB2 keeps them in the skill's own group; before, PoB emptied that
-- group at every calculation.

local core = require("bridge.core")

local M = {}

---Has PoB set up a calculation on copies of the groups, one of them with a support added.
---@param build Build
---@param granted Group
---@return boolean
local function try(build, granted)
	local groups = core.map(build.skillsTab.socketGroupList, function(group)
		local copy = copyTable(group, true)
		copy.gemList = core.map(group.gemList, function(gem)
			return copyTable(gem, true)
		end)
		return copy
	end)
	local tried = groups[isValueInArray(build.skillsTab.socketGroupList, granted)]
	local id = core.filter(core.sorted_keys(data.gems), function(key)
		return data.gems[key].grantedEffect.support
	end)[1]
	local support = { gemId = id, nameSpec = data.gems[id].name, level = 1, quality = 0, enabled = false }
	table.insert(tried.gemList, support)
	local tab = setmetatable({ socketGroupList = groups }, { __index = build.skillsTab })
	tab:ProcessSocketGroup(tried)
	build.calcsTab.calcs.initEnv(setmetatable({ skillsTab = tab }, { __index = build }), "MAIN")
	return isValueInArray(groups, tried) ~= nil and isValueInArray(tried.gemList, support) ~= nil
end

---@param build Build
---@param group Group One that is granted
---@return boolean
function M.holds_supports(build, group)
	-- A group such as "Explode" has one gem for each source.
	return group.gemList[1] ~= nil and not group.explodeSources and try(build, group)
end

return M
