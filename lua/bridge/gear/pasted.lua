-- Reads a pile of pasted items, each with its price note.

local core = require("bridge.core")
local items = require("bridge.build.items")
local lines = require("bridge.build.item.lines")
local parse = require("bridge.build.item.parse")
local slots = require("bridge.build.item.slots")
local uniques = require("bridge.build.item.uniques")

local M = {}

local MOST_ITEMS = 500
---A stash also holds what is no gear.
local MOST_TEXTS = 5000

---@class Pasted
---@field item Item?
---@field price string? As it was written, such as "2 divine"
---@field name string
---@field problem string? Why there is no item

---@param line string
---@return string?
local function price_in(line)
	local text = line:lower()
	return text:match("^price: *(.+)")
		or (text:find("^note:") or text:find("^~")) and text:match("~[%a/]+ +(.+)")
		or nil
end

---@param text string Of one item
---@return Pasted
local function read_one(text)
	local price, name = nil, nil
	local kept = core.filter(lines.split(text), function(line)
		price = price_in(line) or price
		name = name or not (line:find(":") or line:find("^%-%-")) and line or nil
		return not price_in(line)
	end)
	local entry = { price = price, name = (name or kept[1] or ""):sub(1, 60) }
	local ok, item = pcall(parse.item, table.concat(kept, "\n"))
	if not ok then
		entry.problem = core.is_failure(item) and item.message or error(item, 0)
	elseif text:find("\nUnidentified") then
		entry.problem = "is unidentified"
	else
		entry.item = item
	end
	return entry
end

---@class PastedText
---@field text string Of one or more items
---@field file string? The path that it was read from

---@param texts PastedText[]
---@return Pasted[]
function M.read(texts)
	local entries, gear = {}, 0
	for _, given in ipairs(texts) do
		for _, one in ipairs(parse.split(given.text)) do
			table.insert(entries, read_one(one))
			-- The file may be any of the user's, so nothing of it is repeated.
			if
				given.file
				and not entries[#entries].item
				and not one:find("^Item Class:")
				and not one:find("^Rarity:")
			then
				core.fail(
					"%s holds no items. Give items as the game copies them in English, or a stash tab's JSON.",
					given.file
				)
			end
			gear = gear + (entries[#entries].item and 1 or 0)
			if gear > MOST_ITEMS or #entries > MOST_TEXTS then
				core.fail("`items` takes at most %d pieces of gear, among %d items.", MOST_ITEMS, MOST_TEXTS)
			end
		end
	end
	return entries
end

---An item without a slot replaces the first ring once none is empty. These are the other rings.
---@param build Build
---@param args { edit: { text: string?, name: string? } }
---@return string[]
function M.other_places(build, args)
	local edit = args.edit
	local item = edit.text and parse.item(edit.text) or edit.name and uniques.find(edit.name)
	local fitting = item and item.type == "Ring" and slots.fitting(build, item) or {}
	local worn = core.filter(fitting, function(slot)
		return items.in_slot(build, slot)
	end)
	return { unpack(slots.names(#worn == #fitting and worn or {}), 2) }
end

return M
