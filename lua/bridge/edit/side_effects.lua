-- What a batch did besides what was asked, found by comparing the build before and after.

local core = require("bridge.core")
local limits = require("bridge.build.item.limits")
local skills = require("bridge.build.skills")

local M = {}

---@class Survey
---@field breaches Breaches
---@field granted table<string, boolean> The skills that items and passives grant
---@field jewels table<integer, string> The jewels in allocated sockets
---@field stage string The active tree and sets

---@param build Build
---@return string
function M.stage(build)
	local items_set, skill_set = build.itemsTab.activeItemSetId, build.skillsTab.activeSkillSetId
	return table.concat({ build.treeTab.activeSpec, items_set, skill_set, build.configTab.activeConfigSetId }, " ")
end

---Needs a build that is calculated.
---@param build Build
---@return Survey
function M.survey(build)
	local survey = { breaches = limits.breaches(build), granted = {}, jewels = {}, stage = M.stage(build) }
	for _, group in ipairs(build.skillsTab.socketGroupList) do
		if group.source and group.gemList[1] then
			survey.granted[skills.gem_name(group.gemList[1])] = true
		end
	end
	for id in pairs(build.spec.allocNodes) do
		local jewel = build.spec:GetJewel(build.spec.jewels[id])
		survey.jewels[id] = jewel and jewel.name
	end
	return survey
end

---Refuses edits that take an item past its limit. A stage of a guide may be past one already.
---@param build Build
---@param before Survey
function M.check_limits(build, before)
	local breaches = M.stage(build) == before.stage and limits.breaches(build) or {}
	for _, kind in ipairs(core.sorted_keys(breaches)) do
		if breaches[kind].excess > (before.breaches[kind] or { excess = 0 }).excess then
			core.fail("The edits go past a limit. %s Take one out in the same batch.", breaches[kind].sentence)
		end
	end
end

---@param these table
---@param those table
---@return any[] keys Those of `these` that `those` lacks
local function only_in(these, those)
	return core.filter(core.sorted_keys(these), function(key)
		return not those[key]
	end)
end

---@param build Build
---@param before Survey
---@param note Note
function M.report(build, before, note)
	local after = M.survey(build)
	-- Another stage of a guide differs in everything.
	if after.stage ~= before.stage then
		return
	end
	local gained, lost = only_in(after.granted, before.granted), only_in(before.granted, after.granted)
	if gained[1] then
		note("Newly granted, in a socket group of its own: %s.", table.concat(gained, ", "))
	end
	if lost[1] then
		note("No longer granted: %s.", table.concat(lost, ", "))
	end
	local idle = core.values(before.jewels, only_in(before.jewels, build.spec.allocNodes))
	if idle[1] then
		note("Jewels that lost their socket: %s.", table.concat(idle, "; "))
	end
end

return M
