-- Makes magic and rare items from modifiers of their pool, or from text.

local affixes = require("bridge.build.item.affixes")
local bases = require("bridge.build.item.bases")
local compat = require("bridge.pob.compat")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local implicits = require("bridge.build.item.implicits")
local items = require("bridge.build.items")
local lines = require("bridge.build.item.lines")
local pool = require("bridge.build.item.pool")
local rules = require("bridge.build.item.rules")

local M = {}

---@class Recipe
---@field base string A key of `data.itemBases`
---@field rarity "NORMAL"|"MAGIC"|"RARE"
---@field name string?
---@field mods PoolMod[]
---@field fractured PoolMod? One of `mods`
---@field texts string[]? Explicit modifiers as text
---@field crafted_text string?
---@field enchants string[]?
---@field item_level integer?
---@field quality integer?
---@field roll number?

local MAX_ITEM_LEVEL = 100
local MAX_QUALITY = 30
local MAX_LINES = 40
local MAX_LINE_BYTES = 300

local SOURCE_TAGS = { crafted = "{crafted}", desecrated = "{desecrated}", eater = "{eater}", exarch = "{exarch}" }
local SOURCE_FLAGS = { corrupted = "Corrupted", eater = "Eater of Worlds Item", exarch = "Searing Exarch Item" }

---@param recipe Recipe
---@return string[]
local function name_lines(recipe)
	if recipe.rarity == "RARE" then
		local title = sanitiseText(recipe.name or ""):gsub("[%c{}]+", " ")
		return { title:find("%w") and core.plain(title:sub(1, 80)) or "New Item", recipe.base }
	end
	local name = recipe.base
	for _, mod in ipairs(recipe.mods) do
		name = mod.kind == "prefix" and mod.name .. " " .. name
			or mod.kind == "suffix" and name .. " " .. mod.name
			or name
	end
	return { name }
end

---@param base string
---@param quality integer
function M.require_quality(base, quality)
	local most = compat_items.full_quality(data.itemBases[base]) and MAX_QUALITY or 0
	if quality > most then
		core.fail("%s can have at most %d%% quality.", base, most)
	end
end

---@param recipe Recipe
---@return string[]
local function property_lines(recipe)
	local base = data.itemBases[recipe.base]
	local item_level, quality, level =
		recipe.item_level or MAX_ITEM_LEVEL, compat_items.full_quality(base), base.req.level
	if item_level < 1 or item_level > MAX_ITEM_LEVEL then
		core.fail("`item_level` is from 1 to %d, not %d.", MAX_ITEM_LEVEL, item_level)
	end
	M.require_quality(recipe.base, recipe.quality or 0)
	for _, mod in ipairs(recipe.mods) do
		level = math.max(level or 0, pool.character_level(mod))
	end
	local properties = { "Item Level: " .. item_level, "LevelReq: " .. (level or 0) }
	properties[#properties + 1] = quality and "Quality: " .. (recipe.quality or quality)
	local sockets = compat_items.ordinary_rune_sockets(base)
	properties[#properties + 1] = sockets > 0 and "Sockets:" .. (" S"):rep(sockets) or nil
	-- Where jewels have a radius by their base, PoB still needs to be told.
	properties[#properties + 1] = base.subType == "Radius" and "Radius: Small" or nil
	return properties
end

---@param recipe Recipe
---@return string
local function write(recipe)
	local roll, text = lines.checked_roll(recipe.roll), { "Rarity: " .. recipe.rarity }
	local function add(list, tag)
		for _, line in ipairs(list) do
			table.insert(text, (tag or "") .. line)
		end
	end
	local function add_mods(kind, tag)
		for _, mod in ipairs(recipe.mods) do
			local marks = (SOURCE_TAGS[mod.source] or "") .. (mod == recipe.fractured and "{fractured}" or "")
			add(mod.kind == kind and pool.rolled(mod, roll) or {}, tag .. marks)
		end
	end
	add(name_lines(recipe))
	add(property_lines(recipe))
	add({ "Implicits: 0" })
	add(recipe.enchants or {}, "{enchant}")
	add_mods("enchant", "{enchant}")
	local before_implicits = #text
	add_mods("implicit", "{implicit}")
	add(#text == before_implicits and bases.implicit_lines(data.itemBases[recipe.base], roll) or {})
	add_mods("prefix", "")
	add_mods("suffix", "")
	-- The tag keeps PoB from reading a line such as "Quality: 90" as a property.
	add(recipe.texts or {}, "{custom}")
	add({ recipe.crafted_text }, "{crafted}")
	for _, mod in ipairs(recipe.mods) do
		add({ mod.influence and mod.influence.display .. " Item" or SOURCE_FLAGS[mod.source] })
	end
	add({ recipe.fractured and not compat_items.has_runes() and "Fractured Item" or nil })
	return table.concat(text, "\n")
end

---Modifiers that someone typed, as PoB needs them.
---@param texts string[]
---@param roll number?
---@param note Note
---@return string[]
function M.typed_lines(texts, roll, note)
	local typed = lines.split(sanitiseText((table.concat(texts, "\n"):gsub("\226\128\153", "'"))))
	if #typed > MAX_LINES then
		core.fail("An item takes at most %d lines of modifiers.", MAX_LINES)
	end
	return core.map(typed, function(line)
		if #line > MAX_LINE_BYTES or line:find("[{}]") or data.itemBases[line] then
			core.fail("%q is not a modifier. Write it as the game shows it.", line:sub(1, 80))
		end
		local signed = lines.signed(line)
		if signed ~= line then
			note("Read %q as %q.", line, signed)
		end
		return lines.rolled(signed, lines.checked_roll(roll))
	end)
end

---What is wrong with the modifiers that were given as text.
---@param item Item
---@param recipe Recipe
---@return string[]
local function doubts_about(item, recipe)
	local found, doubts = affixes.of(item), {}
	local unsupported = items.unsupported_lines(item)
	for _, line in ipairs(found.unknown) do
		local known = lines.is_calculated(line) or not isValueInArray(unsupported, line)
		local problem = known and "%q cannot roll on %s." or "%q is no modifier of %s, and PoB does not calculate it.%s"
		local hint = known and ""
			or core.suggest(
				line,
				core.map(pool.of(item), function(mod)
					return mod.tier == 1 and pool.is_affix(mod) and mod.lines[1]
				end)
			)
		table.insert(doubts, problem:format(line, item.baseName, hint))
	end
	local mods = core.filter(recipe.mods, function(mod)
		return not pool.is_affix(mod)
	end)
	for _, affix in ipairs(found.affixes) do
		table.insert(mods, affix.mod)
		if affix.inexact then
			local given, nearest = table.concat(affix.lines, ", "), table.concat(affix.mod.lines, ", ")
			table.insert(doubts, ("No tier on %s gives %q; the nearest is %q."):format(item.baseName, given, nearest))
		end
	end
	core.append(doubts, rules.problems(item, mods, recipe.fractured))
	return doubts
end

---Fails unless `recipe.mods` can be on one item.
---@param recipe Recipe
---@return Item item, string[] doubts What cannot exist among the modifiers that were given as text
function M.item(recipe)
	local item = compat.new("Item", write(recipe))
	local problems = rules.problems(item, recipe.mods, recipe.fractured)
	if problems[1] then
		core.fail("%s", table.concat(problems, " "))
	end
	local has_text = (recipe.texts or {})[1] or recipe.crafted_text
	return compat.new("Item", item:BuildRaw()), has_text and doubts_about(item, recipe) or {}
end

---A corrupted copy of an item, with these modifiers.
---@param item Item
---@param mods PoolMod[]
---@param roll number?
---@return Item
function M.corrupted(item, mods, roll)
	local copy = compat.new("Item", item:BuildRaw())
	local added = core.map(mods, function(mod)
		return mod.source == "corrupted" and { mod = mod, lines = pool.rolled(mod, roll) }
			or core.fail("%s does not come from corruption.", mod.id)
	end)
	implicits.add(copy, added)
	copy.corrupted = true
	local problem = rules.problems(copy, mods)[1]
	if problem then
		core.fail("%s", problem)
	end
	return compat.new("Item", copy:BuildRaw())
end

return M
