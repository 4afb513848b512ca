-- What a build has that today's game no longer gives, as far as PoB's data says so.

local core = require("bridge.core")
local items = require("bridge.build.items")
local names = require("bridge.build.names")
local skills = require("bridge.build.skills")
local uniques = require("bridge.build.item.uniques")

local M = {}

---@param build Build
---@param slot Slot
---@param item Item
---@return string? reason
local function of_an_item(build, slot, item)
	if not items.exists_today(build, slot) then
		return "its slot is gone"
	end
	local unique = names.is_unique(item) and uniques.original(item)
	if unique and not uniques.obtainable(unique) then
		return "no longer drops"
	end
	local line = unique and uniques.legacy_lines(item, unique)[1]
	return line and ('an earlier version, with "%s"'):format(line) or nil
end

---@param build Build
---@return string[]
function M.list(build)
	local found, seen = {}, {}
	local function add(text)
		found[#found + 1], seen[text] = not seen[text] and text or nil, true
	end
	for _, group in ipairs(core.where(build.skillsTab.socketGroupList, "enabled")) do
		for _, gem in ipairs(core.where(group.gemList, "enabled")) do
			if (skills.effect(gem) or {}).legacy then
				add(("%s: the gem no longer drops"):format(skills.gem_name(gem)))
			end
		end
	end
	for _, slot in ipairs(items.existing_slots(build)) do
		local item = items.in_slot(build, slot)
		local reason = item and of_an_item(build, slot, item)
		if item and reason then
			add(("%s (%s): %s"):format(item.title or item.name, slot.slotName, reason))
		end
	end
	for _, node in
		ipairs(core.where(core.values(build.spec.hashOverrides, core.sorted_keys(build.spec.allocNodes)), "legacy"))
	do
		add(("%s: the tattoo no longer drops"):format(node.dn))
	end
	return found
end

return M
