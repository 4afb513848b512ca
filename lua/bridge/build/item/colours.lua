-- The socket colours that gems need. On older PoB a gem fits only its own; on newer, any, and its own gives quality.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local items = require("bridge.build.items")
local sockets = require("bridge.build.item.sockets")

local M = {}

local COLOURS = { "R", "G", "B" }
local ATTRIBUTES = { R = "str", G = "dex", B = "int" }
---Stands for a white gem, which fits any socket.
local ANY = "W"
---Colours are hard to roll from so many Chromatic Orbs on.
local HARD_FROM = 200

---@param build Build
---@return boolean
function M.give_quality(build)
	return build.skillsTab.UpdateSocketGroups ~= nil
end

---One string for each link of the gems in a slot, such as "BBG".
---@param build Build
---@param slot Slot
---@return string[]
local function links_in(build, slot)
	local groups = sockets.groups_in(build, slot)
	local imbued = groups[1] and items.in_slot(build, slot) and sockets.imbued(build) or {}
	return core.map(groups, function(group)
		return table.concat(core.map(group.gemList, function(gem)
			return gem.gemData and gem.enabled and not imbued[gem] and (COLOURS[gem.gemData.grantedEffect.color] or ANY)
		end))
	end)
end

---@param item Item
---@return table[]
local function gem_sockets(item)
	return core.filter(item.sockets or {}, function(socket)
		return socket.color and socket.color ~= "A"
	end)
end

---@param text string
---@param letter string
---@return integer
local function count(text, letter)
	return (select(2, text:gsub(letter, "")))
end

---@param build Build
---@param item Item
---@param slot Slot
---@return string needed, string present One letter each; none are needed of an item that takes any gem anywhere
local function compared(build, item, slot)
	local present = table.concat(core.pluck(gem_sockets(item), "color"))
	local is_free = not present:find("[RGB]") or item.raw:find("ignoring Socket Colou?r")
	return is_free and "" or table.concat(links_in(build, slot)):sub(1, #present), present
end

---How many of a slot's gems would have no socket of their colour in this item.
---@param build Build
---@param item Item
---@param slot Slot
---@return integer
function M.lacking(build, item, slot)
	local needed, present = compared(build, item, slot)
	local short = -count(present, ANY)
	for _, colour in ipairs(COLOURS) do
		short = short + math.max(0, count(needed, colour) - count(present, colour))
	end
	return math.max(0, short)
end

---The colours of the item's sockets once they suit the gems, which sit in them in order. White ones stay.
---@param build Build
---@param item Item
---@param slot Slot
---@return string? colours One letter each; none if they are so already
function M.suited(build, item, slot)
	local needed, present = compared(build, item, slot)
	local index = 0
	local suited = present:gsub(".", function(colour)
		index = index + 1
		return colour ~= ANY and needed:sub(index, index):match("[RGB]") or colour
	end)
	return suited ~= present and suited or nil
end

---Parsing an item costs a scan as much as calculating it, so that is left out where no modifier counts colours.
---@param item Item
---@param colours string One letter for each socket of a gem
---@return Item copy
function M.painted(item, colours)
	local copy = setmetatable(copyTable(item, true), getmetatable(item))
	copy.sockets = copyTable(item.sockets)
	for index, socket in ipairs(gem_sockets(copy)) do
		socket.color = index <= #colours and colours:sub(index, index) or socket.color
	end
	return (item.type == "Staff" or item.raw:find("%l Socket%f[%A]")) and compat.new("Item", copy:BuildRaw()) or copy
end

---The chance that a socket rolls in each colour, which follows the base's attribute requirements. Players measured this.
---@param base table
---@return table<string, number>
local function chances_on(base)
	local total, required, chances = 0, 0, {}
	for _, attribute in pairs(ATTRIBUTES) do
		local value = base.req[attribute] or 0
		total, required = total + value, required + (value > 0 and 1 or 0)
	end
	for colour, attribute in pairs(ATTRIBUTES) do
		local value = base.req[attribute] or 0
		local on_one = value > 0 and 0.9 * (10 + total) / (20 + total) or 0.05 + 4.5 / (20 + total)
		chances[colour] = required == 1 and on_one
			or required == 2 and (value > 0 and 0.9 * value / total or 0.1)
			or 1 / 3
	end
	return chances
end

---The colours that the item needs, in words.
---@param build Build
---@param item Item
---@param slot Slot
---@return string? advice None if any will do
function M.advice(build, item, slot)
	local needed = compared(build, item, slot):gsub(ANY, "")
	if needed == "" then
		return nil
	end
	local chances, chance, seen = chances_on(item.base), 1, {}
	for index = 1, #needed do
		local colour = needed:sub(index, index)
		seen[colour] = (seen[colour] or 0) + 1
		chance = chance * chances[colour] * index / seen[colour]
	end
	local parts = core.map(COLOURS, function(colour)
		return seen[colour] and seen[colour] .. colour
	end)
	local words = table.concat(parts, " ")
	if M.give_quality(build) then
		return words .. " for the gems' quality"
	end
	local orbs = tonumber(("%.1g"):format(1 / chance))
	return orbs >= HARD_FROM and ("%s, hard to roll on this base (we estimate 1 in %d)"):format(words, orbs) or words
end

---The worn items whose colours do not suit their gems.
---@param build Build
---@return { slot: string, item: Item, lacking: integer, suited: string }[]
function M.mismatches(build)
	return core.map(build.itemsTab.orderedSlots, function(slot)
		local item = not slot.nodeId and items.in_slot(build, slot)
		local suited = item and M.suited(build, item, slot)
		return item
			and suited
			and { slot = slot.slotName, item = item, lacking = M.lacking(build, item, slot), suited = suited }
	end)
end

return M
