-- Items and runes that are "Limited to" a number, and slots that a passive limits to normal items. Past a number PoB
-- counts some and not others, and not the same ones on each run.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local items = require("bridge.build.items")
local runes = require("bridge.build.item.runes")

local M = {}

---@type table<string, integer>?
local by_title

---The text of a unique jewel often lacks its limit. PoB's list of parsed uniques would take seconds to wait for.
---@param title string
---@return integer?
local function limit_of_unique(title)
	if not by_title then
		by_title = {}
		for _, texts in pairs(data.uniques) do
			for _, text in ipairs(texts) do
				local limit = text:find("Limited to: ", 1, true) and text:match("Limited to: (%d+)")
				by_title[core.fold(text:match("[^\r\n]+"))] = limit and tonumber(limit) or nil
			end
		end
	end
	return by_title[core.fold(title)]
end

---@param item Item?
---@return Claim?
function M.of(item)
	if not item or item.type ~= "Jewel" then
		return nil
	elseif item.base.subType == "Timeless" or (item.jewelData or {}).conqueredBy then
		return { key = "timeless", room = 1 }
	end
	local limit = item.limit or (item.rarity == "UNIQUE" or item.rarity == "RELIC") and limit_of_unique(item.title)
	-- The game and PoB spell some titles with other capitals.
	return limit and { key = core.fold(item.title or item.name), room = limit } or nil
end

---@param build Build
---@param claim Claim
---@param except Slot?
---@return Slot[]
local function holding(build, claim, except)
	return core.filter(items.existing_slots(build), function(slot)
		local is_worn = slot ~= except and not items.on_other_weapon_set(build, slot.parentSlot or slot)
		return is_worn and (M.of(items.in_slot(build, slot)) or {}).key == claim.key
	end)
end

---PoB does not read this line.
---@param node Node
---@return string? slot In which it allows only a normal item
function M.plain_slot(node)
	return core.map(node.ascendancyName and node.sd or {}, function(line)
		return core.plain(line):match("^Can only use a Normal (.+)")
	end)[1]
end

---@param build Build
---@param slot Slot
---@return Node? passive That allows only a normal item there
function M.keeping_plain(build, slot)
	for _, node in pairs(build.spec.allocNodes) do
		if M.plain_slot(node) == slot.slotName then
			return node
		end
	end
	return nil
end

---Whether the item would be within the limits in this slot.
---@param build Build
---@param item Item?
---@param slot Slot
---@return boolean
function M.allow(build, item, slot)
	local claim = M.of(item)
	if claim then
		return #holding(build, claim, slot) < claim.room
	end
	return not item or item.rarity == "NORMAL" or not M.keeping_plain(build, slot)
end

---@param build Build
---@return table<string, { room: integer, names: string[] }> worn By the key of each limit
local function limited_runes(build)
	local worn = {}
	for _, piece in ipairs(items.worn_gear(build)) do
		for _, name in ipairs(runes.on(piece.item)) do
			local claim = runes.limit(name)
			if claim then
				worn[claim.key] = worn[claim.key] or { room = claim.room, names = {} }
				table.insert(worn[claim.key].names, name)
			end
		end
	end
	return worn
end

---Whether a rune would be within its limit in the place of another.
---@param build Build
---@param name string
---@param replaced string
---@return boolean
function M.allow_rune(build, name, replaced)
	local claim = runes.limit(name)
	local worn = claim and limited_runes(build)[claim.key]
	return not (claim and worn) or #worn.names < claim.room or (runes.limit(replaced) or {}).key == claim.key
end

---@alias Breaches table<string, { excess: integer, sentence: string }> By kind

---None if the build has told PoB to ignore limits.
---@param build Build
---@return Breaches
function M.breaches(build)
	local found = {}
	for _, slot in ipairs(not compat.config_set(build).input.ignoreJewelLimits and items.existing_slots(build) or {}) do
		local item = items.in_slot(build, slot)
		local claim = M.of(item)
		local names = core.pluck(claim and holding(build, claim) or {}, "slotName")
		if item and claim and #names > claim.room then
			local what = claim.key == "timeless" and "Timeless jewels are" or (item.title or item.name) .. " is"
			local sentence = ("%s limited to %d, with %d in: %s."):format(
				what,
				claim.room,
				#names,
				table.concat(names, ", ")
			)
			found[claim.key] = { excess = #names - claim.room, sentence = sentence }
		end
	end
	for key, worn in pairs(limited_runes(build)) do
		local sentence = ("%s share a limit of %d."):format(table.concat(worn.names, " and "), worn.room)
		found[key] = #worn.names > worn.room and { excess = #worn.names - worn.room, sentence = sentence } or nil
	end
	return found
end

return M
