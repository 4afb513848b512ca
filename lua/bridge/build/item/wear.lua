-- What a new item takes over from the one that it replaces.

local anoints = require("bridge.build.item.anoints")
local colours = require("bridge.build.item.colours")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local items = require("bridge.build.items")
local runes = require("bridge.build.item.runes")

local M = {}

---Path of Exile 2's items need the level of the skill that they grant, which is made at its highest.
---@param build Build
---@param item Item
---@return Item item With the highest level of that skill that the character can use
local function within_level(build, item)
	local granted = (item.grantedSkills or {})[1]
	if not granted or build.characterLevelAutoMode or (item.requirements.level or 0) <= build.characterLevel then
		return item
	end
	local raw, levels, level = item:BuildRaw(), data.skills[granted.skillId].levels, granted.level or 1
	local varying = item.rarity == "UNIQUE" and "Grants Skill: Level %((%d+)%-%d+%)" or "Grants Skill: Level %d+"
	local lowest = tonumber(raw:match(varying) or level) or 1
	while level > lowest and levels[level] and (levels[level].levelRequirement or 0) > build.characterLevel do
		level = level - 1
	end
	return level == granted.level and item or compat.new("Item", (raw:gsub(varying, "Grants Skill: Level " .. level)))
end

---A new item with what a player would put on it at once: the colours that its gems need, and the anointment and the runes
---of the one that it replaces. Does not change the build.
---@param build Build
---@param item Item
---@param slot Slot
---@return Item item, string[] kept Names of the notables and runes
function M.inherit(build, item, slot)
	item = within_level(build, item)
	local suited = colours.suited(build, item, slot)
	item = suited and colours.painted(item, suited) or item
	local worn, kept = items.in_slot(build, slot), {}
	if not worn then
		return item, kept
	end
	local anointed = anoints.on(worn)[1]
	if anointed and anoints.can_take(item) and not anoints.on(item)[1] then
		item = anoints.with(item, { dn = anointed })
		table.insert(kept, anointed)
	end
	if runes.on(worn)[1] and not item.runeModLines[1] and not item.corrupted then
		local fitting, names = {}, {}
		for _, rune in ipairs(runes.list(item)) do
			fitting[rune.name] = true
		end
		local movable = core.filter(runes.on(worn), function(name)
			return fitting[name] and not runes.is_bound(name)
		end)
		for index in ipairs(runes.sockets(item)) do
			names[index], kept[#kept + 1] = movable[index] or runes.EMPTY, movable[index]
		end
		item = movable[1] and names[1] and runes.with(item, names) or item
	end
	return item, kept
end

return M
