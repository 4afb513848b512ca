-- Turns the text of an item, in any form that players paste, into one of PoB's items.

local compat = require("bridge.pob.compat")
local copied = require("bridge.build.item.copied")
local core = require("bridge.core")
local lines = require("bridge.build.item.lines")
local runes = require("bridge.build.item.runes")
local uniques = require("bridge.build.item.uniques")

local M = {}

---PoB's own text for a unique with hundreds of variants is the longest that is real.
local MAX_BYTES = 256 * 1024
local MAX_LINE_BYTES = 1000
---PoB tries every combination of runes that fills the sockets.
local MAX_SOCKETS = 12

local DEFENCE_TOLERANCE = 0.02

local NOT_ENGLISH = "This is not the English text of an item. Copy it with Ctrl+C in the game, set to English."

local GEAR_RARITIES = { NORMAL = true, MAGIC = true, RARE = true, UNIQUE = true, RELIC = true }

---@param text string
---@return string[]
local function clean_lines(text)
	-- Marks of byte order and zero width, no-break spaces and curly apostrophes come from editors and web pages.
	text = text:gsub("\239\187\191", ""):gsub("\226\128\139", ""):gsub("\194\160", " "):gsub("\226\128\153", "'")
	if not text:find("[\r\n]") then
		text = text:gsub("\\r", ""):gsub("\\n", "\n")
	end
	return core.map(lines.split(text), function(line)
		-- Our own replies quote an item's text.
		line = line:gsub("^> *", "")
		if #line > MAX_LINE_BYTES then
			core.fail(
				"A line of an item takes at most %d characters. Keep the line breaks of the copy.",
				MAX_LINE_BYTES
			)
		elseif line:find("^Sockets:") and #line:gsub("^Sockets:", ""):gsub("%A", "") > MAX_SOCKETS then
			core.fail("No item has more than %d sockets.", MAX_SOCKETS)
		end
		return line ~= "" and not line:find("^```") and sanitiseText(line):gsub("[%c ]+", " ")
	end)
end

---@param line string?
---@return boolean
local function is_heading(line)
	return line ~= nil and (line:find("^%-%-%-") ~= nil or copied.starts_foreign_copy(line))
end

---@param line string
---@param previous string?
---@return boolean
local function starts_item(line, previous)
	return line:find("^Item Class:") ~= nil
		or line:find("^Rarity:") ~= nil and not (previous or ""):find("^Item Class:")
		or copied.starts_foreign_copy(line) and not is_heading(previous)
end

---The texts of several items that were pasted one after the other. What comes before the first is left out.
---@param text string
---@return string[]
function M.split(text)
	local source, texts = clean_lines(text), {}
	for index, line in ipairs(source) do
		if starts_item(line, source[index - 1]) then
			table.insert(texts, {})
		end
		table.insert(texts[#texts] or {}, line)
	end
	return core.map(texts[1] and texts or { source }, function(item_lines)
		return table.concat(item_lines, "\n")
	end)
end

---@param source string[] In PoB's format
---@param class string?
local function refuse_unknown_base(source, class)
	local rarity = source[1]:match("^Rarity: (%a+)")
	local has_title = not rarity or rarity:upper() ~= "NORMAL" and rarity:upper() ~= "MAGIC"
	local base = (source[(rarity and 2 or 1) + (has_title and 1 or 0)] or ""):sub(1, 80)
	if base:find("Waystone") or (base .. " "):find(" Map ") or class == "Maps" then
		core.fail("%q is a map or a waystone, not gear.", base)
	elseif base == "" or base:find("??", 1, true) then
		core.fail(NOT_ENGLISH)
	end
	core.fail(
		"Path of Building %s has no gear on the base %q.%s It may be no gear, of the other game, "
			.. "or newer than this Path of Building; only English text is read.",
		launch.versionNumber,
		base,
		core.suggest(base, core.sorted_keys(data.itemBases))
	)
end

---@param text string
---@return boolean
local function is_pob_format(text)
	return (text:find("\nImplicits: ") or text:find("\nVariant: ") or text:find("\nCrafted: ")) ~= nil
end

---The item as it would be after a save and a load, without an id.
---@param item Item
---@return Item
function M.copy(item)
	return compat.new("Item", item:BuildRaw())
end

---PoB works out defences from its own data for the base, which an old or very new item may not have.
---@param source string[]
---@param item Item
---@return string[]
local function differing_defences(source, item)
	return core.map(source, function(line)
		local name, stated = line:match("^([%a ]+): (%d+)$")
		local own = name and (item.armourData or {})[(name:gsub(" Rating", ""):gsub(" ", ""))]
		local differs = own and math.abs(own - stated) > math.max(1, DEFENCE_TOLERANCE * stated)
		return differs and ("%d %s where the text says %d"):format(own, name, stated)
	end)
end

---@param text string
---@return Item item, string[] differences From the values that the text states
function M.item(text)
	if #text > MAX_BYTES then
		core.fail("The text of an item takes at most %d KB.", MAX_BYTES / 1024)
	end
	local texts = M.split(text)
	if copied.starts_foreign_copy(texts[1]) then
		core.fail(NOT_ENGLISH)
	elseif texts[2] then
		core.fail("This is the text of %d items. Equip them one at a time.", #texts)
	elseif texts[1] == "" then
		core.fail("The text of the item is empty.")
	end
	local source, class = lines.split(texts[1]), nil
	if not is_pob_format(texts[1]) then
		if copied.is_foreign(source) then
			core.fail(NOT_ENGLISH)
		end
		source, class = copied.to_pob_format(source, uniques.is_title)
		if not GEAR_RARITIES[source[1]:match("^Rarity: (.*)")] then
			core.fail("%q is not gear: its rarity is %s.", source[2]:sub(1, 80), source[1]:sub(9, 40):lower())
		end
	end
	local ok, item = pcall(function()
		-- PoB tells an Energy Blade's base by its class.
		local parsed =
			compat.new("Item", (class and ("Item Class: %s\n"):format(class) or "") .. table.concat(source, "\n"))
		if parsed.base and parsed.crafted and not parsed.explicitModLines[1] then
			-- PoB's own templates name their affixes and leave out the lines.
			parsed:Craft()
		end
		parsed.explicitModLines = core.filter(parsed.explicitModLines, function(line)
			return not copied.is_flag(line.line)
		end)
		return parsed.base and M.copy(runes.settle(parsed))
	end)
	if not ok then
		core.fail("Path of Building could not read this item (%s).", tostring(item):match("[^:]*$"):sub(2, 120))
	elseif not item then
		refuse_unknown_base(source, class)
	end
	return item, differing_defences(source, item)
end

return M
