-- What a batch did besides what was asked, found by comparing the build before and after.

local core = require("bridge.core")
local gems = require("bridge.edit.gems")
local items = require("bridge.items")
local skills = require("bridge.skills")

local M = {}

local LONGEST_LINK = 6
local MOST_SUPPORTS = 5
local GEM_COLOURS = { R = true, G = true, B = true, W = true }

---In PoE2 a skill has its sockets by itself.
---@param build Build
---@return boolean
local function items_hold_gems(build)
	return not build.skillsTab.UpdateGlobalGemCountAssignments
end

---@alias Excess table<string, { gems: integer, sentence: string }> By slot or group

---Where a build has more gems than sockets.
---@param build Build
---@return Excess
local function excess_gems(build)
	local excess, socketed = {}, {}
	local function check(place, count, room, template, ...)
		if count > room then
			excess[place] = { gems = count - room, sentence = template:format(...) }
		end
	end
	for _, group in ipairs(build.skillsTab.socketGroupList) do
		local supports, name = #gems.of_kind(group, true), skills.group_name(group)
		local all = supports + #gems.of_kind(group, false)
		if group.enabled and not group.source then
			if not items_hold_gems(build) then
				check(
					name,
					supports,
					MOST_SUPPORTS,
					"%s has %d supports, and a skill has room for %d.",
					name,
					supports,
					MOST_SUPPORTS
				)
			elseif group.slot then
				socketed[group.slot] = (socketed[group.slot] or 0) + all
			else
				check(
					name,
					all,
					LONGEST_LINK,
					"%s has %d gems, and no item links more than %d.",
					name,
					all,
					LONGEST_LINK
				)
			end
		end
	end
	for name, count in pairs(socketed) do
		local slot = build.itemsTab.slots[name]
		local item = slot and items.in_slot(build, slot)
		local sockets = #core.filter(item and item.sockets or {}, function(socket)
			return GEM_COLOURS[socket.color]
		end)
		local cause = item and ("%s has %s"):format(item.name, core.counted(sockets, "socket")) or "the slot is empty"
		local template = "%s in %s left without a socket, as %s. PoB still counts all its gems."
		check(name, count, sockets, template, core.counted(count - sockets, "gem"), name, cause)
	end
	return excess
end

---@class Survey
---@field excess Excess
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
	local survey = { excess = excess_gems(build), granted = {}, jewels = {}, stage = M.stage(build) }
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
	for _, place in ipairs(core.sorted_keys(after.excess)) do
		if after.excess[place].gems > (before.excess[place] and before.excess[place].gems or 0) then
			note("%s", after.excess[place].sentence)
		end
	end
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
	local idle = core.map(only_in(before.jewels, build.spec.allocNodes), function(id)
		return before.jewels[id]
	end)
	if idle[1] then
		note("Jewels that lost their socket: %s.", table.concat(idle, "; "))
	end
end

return M
