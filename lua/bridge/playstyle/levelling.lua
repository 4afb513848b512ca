-- Warnings of what does not fit a character's level.

local core = require("bridge.core")
local items = require("bridge.build.items")
local skills = require("bridge.build.skills")

local M = {}

---Below this level a character has not yet found something for every slot.
local DRESSED_FROM = 12
---A flask is outgrown when one of its kind recovers this many times as much.
local OUTGROWN_AT = 2

---@param _ Build
---@param warn Warn
---@param stage Stage
function M.settings(_, warn, stage)
	if stage.contradictions[1] then
		local listed = table.concat(stage.contradictions, "; ")
		warn("The settings do not fit level %d: %s. set_level with `fit_settings` mends them.", stage.level, listed)
	end
end

---@param build Build
---@param warn Warn
function M.too_high(build, warn)
	if build.characterLevelAutoMode then
		return
	end
	local function above_level(name, level)
		return (level or 0) > build.characterLevel and ("%s (%d)"):format(name, level) or nil
	end
	local slots = core.map(items.existing_slots(build), function(slot)
		local item = items.in_slot(build, slot)
		return above_level(slot.slotName, item and item.requirements and item.requirements.level)
	end)
	if slots[1] then
		warn("Level %d is too low for the items in: %s.", build.characterLevel, core.some(slots, 6))
	end
	local gems = {}
	for _, group in ipairs(build.skillsTab.socketGroupList) do
		for _, gem in ipairs(group.enabled and group.slotEnabled ~= false and not group.source and group.gemList or {}) do
			gems[#gems + 1] = gem.enabled and gem.gemData and above_level(skills.gem_name(gem), gem.reqLevel) or nil
		end
	end
	if gems[1] then
		warn("Level %d is too low for the gems: %s.", build.characterLevel, core.some(gems, 6))
	end
end

---@param build Build
---@param warn Warn
---@param stage Stage
function M.empty_slots(build, warn, stage)
	local empty = stage.level >= DRESSED_FROM and items.empty_slots(build) or {}
	if empty[1] then
		warn("Nothing is worn in: %s.", table.concat(empty, ", "))
	end
end

---@param base table
---@return number
local function recovery(base)
	return (base.flask.life or 0) + (base.flask.mana or 0)
end

---The base of the same kind that recovers the most at this level.
---@param item Item
---@param level integer
---@return table entry Its name and base
local function best_flask(item, level)
	local best = { name = item.baseName, base = item.base }
	for _, entry in ipairs(data.itemBaseLists[item.base.type .. ": " .. item.base.subType] or {}) do
		local fits = not entry.base.hidden and (entry.base.req.level or 1) <= level
		best = fits and recovery(entry.base) > recovery(best.base) and entry or best
	end
	return best
end

---@param build Build
---@param warn Warn
---@param stage Stage
function M.outgrown_flasks(build, warn, stage)
	local outgrown = core.map(items.existing_slots(build), function(slot)
		local item = items.in_slot(build, slot)
		local recovers = item and item.base.flask and item.base.subType and recovery(item.base) > 0
		-- A unique is worn for its modifiers.
		if not (item and recovers) or item.rarity == "UNIQUE" or item.rarity == "RELIC" then
			return nil
		end
		local best = best_flask(item, stage.level)
		return recovery(best.base) >= OUTGROWN_AT * recovery(item.base)
			and ("%s in %s (the best is the %s)"):format(item.baseName, slot.slotName, best.name)
	end)
	if outgrown[1] then
		warn("Level %d has outgrown these flasks: %s.", stage.level, table.concat(outgrown, "; "))
	end
end

return M
