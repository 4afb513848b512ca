-- PoB's tables of the trade site's categories and stats, which differ between games and generations.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local files = require("host.files")

local M = {}

local HELPERS = { "Classes/TradeHelpers", "Classes/CompareTradeHelpers" }
local OPPOSITES = { increased = "reduced", reduced = "increased", more = "less", less = "more" }

---@class TradeStat
---@field id string The site's
---@field implicit boolean
---@field template string With `#` for each number
---@field roll number A middling roll, negative where the site counts it so
---@field line string? That roll as a mod line, if PoB calculates it

---@return table<string, table<string, table>>
local function query_mods()
	-- Without this file PoB would download the stats and write them into its own folder.
	if not files.exists("Data/QueryMods.lua") then
		core.fail("This Path of Building lacks Data/QueryMods.lua, its list of trade stats. Update or reinstall it.")
	end
	local loaded = compat.module("Data/QueryMods")
	return type(loaded) == "function" and loaded() or loaded
end

---@param key string
---@return boolean
local function has_mods(key)
	for _, entry in pairs(query_mods().Explicit) do
		if entry[key] then
			return true
		end
	end
	return false
end

---@param slot Slot
---@param item Item
---@return string? category, string? key
local function pobs_category(slot, item)
	for _, path in ipairs(HELPERS) do
		local helpers = files.exists(path .. ".lua") and compat.module(path) or {}
		local categorise = helpers.getTradeCategoryInfo or helpers.getTradeCategory
		if categorise then
			return categorise(slot.slotName, item)
		end
	end
	error(core.failure("This Path of Building has no table of trade categories where one is expected."), 0)
end

---The site's category for such an item, and its key in PoB's list of stats.
---@param slot Slot
---@param item Item
---@return string? category, string? key
function M.category(slot, item)
	if item.type == "Jewel" then
		if item.base.subType == "Abyss" then
			return "jewel.abyss", "AbyssJewel"
		elseif has_mods("RadiusJewel") then
			return "jewel", item.baseName:find("Time-Lost", 1, true) and "RadiusJewel" or "BaseJewel"
		end
		return "jewel.base", "BaseJewel"
	end
	local category, key = pobs_category(slot, item)
	-- PoB2 spells some keys differently in its two tables.
	for _, candidate in ipairs({ (key or ""):gsub(" ", ""), item.type }) do
		if type(candidate) == "string" and has_mods(candidate) then
			return item.type == "Charm" and "flask.charm" or category, candidate
		end
	end
	return category, item.type == "Buckler" and "Shield" or nil
end

---@param template string
---@param roll number
---@return string[] lines The ways in which the game may write that roll
local function spellings(template, roll)
	local bare, size = template:gsub("%+#", "#"), ("%g"):format(math.abs(roll))
	local function written(text, number)
		return (text:gsub("#", number))
	end
	if roll >= 0 then
		return { written(template, size), written(bare, "+" .. size) }
	end
	return { written(bare:gsub("%a+", OPPOSITES), size), written(bare, "-" .. size) }
end

---@param entry table
---@param range { min: number, max: number }
---@return TradeStat
local function describe(entry, range)
	local special, roll = entry.specialCaseData or {}, (range.min + range.max) / 2
	roll = (range.min % 1 == 0 and range.max % 1 == 0) and math.ceil(roll) or round(roll, 2)
	roll = entry.sign == "-" and -roll or roll
	local text = math.abs(roll) == 1 and special.overrideModLineSingular
		or special.overrideModLinePlural
		or special.overrideModLine
		or entry.tradeMod.text
	local template = text:gsub(" ?%(Local%)", ""):gsub(" %(Shields%)", "")
	local lines = spellings(template, roll)
	if roll < 0 and template:gsub("%a+", OPPOSITES) == template then
		table.remove(lines, 1)
	end
	local calculated = core.map(lines, function(line)
		local mods, extra = modLib.parseMod(line)
		return mods and mods[1] and not extra and line
	end)
	local implicit = entry.tradeMod.id:find("^implicit") ~= nil
	return { id = entry.tradeMod.id, implicit = implicit, template = template, roll = roll, line = calculated[1] }
end

---The explicit and implicit stats that items of one category can have.
---@param key string
---@return TradeStat[]
function M.stats(key)
	local stats, seen = {}, {}
	for _, source in ipairs({ "Explicit", "Implicit" }) do
		local entries = query_mods()[source] or {}
		for _, name in ipairs(core.sorted_keys(entries)) do
			local entry, range = entries[name], entries[name][key]
			if range and range.subType ~= "Talisman" and not seen[entry.tradeMod.id] then
				seen[entry.tradeMod.id] = true
				table.insert(stats, describe(entry, range))
			end
		end
	end
	return stats
end

return M
