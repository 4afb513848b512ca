-- PoB's list of uniques, and copies of them with chosen variants and rolls.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local items = require("bridge.build.items")
local lines = require("bridge.build.item.lines")
local session = require("bridge.pob.session")
local variant_groups = require("bridge.pob.compat.variant_groups")

local M = {}

---@class Variant
---@field index integer
---@field name string

---The fields of an item that hold a selected variant, and the flag that says that it has the field.
local VARIANT_FIELDS = {
	{ "variant", "variantList" },
	{ "variantAlt", "hasAltVariant" },
	{ "variantAlt2", "hasAltVariant2" },
	{ "variantAlt3", "hasAltVariant3" },
	{ "variantAlt4", "hasAltVariant4" },
	{ "variantAlt5", "hasAltVariant5" },
}

local LINE_LISTS = { "enchantModLines", "implicitModLines", "explicitModLines" }

---@type Item[]?
local sorted = nil

---PoB's own objects, by name. Never change them.
---@return Item[]
function M.list()
	if not sorted then
		session.finish_item_databases()
		sorted = core.values(main.uniqueDB.list)
	end
	return sorted
end

---@param name string
---@return Item[]
local function named(name)
	local folded = core.fold(name):gsub("^the", "")
	return core.filter(M.list(), function(unique)
		return (core.fold(unique.title):gsub("^the", "") == folded or core.fold(unique.name):gsub("^the", "") == folded)
	end)
end

---@param title string
---@return boolean
function M.is_title(title)
	return named(title)[1] ~= nil
end

---PoB's own object for a unique that a build has.
---@param item Item
---@return Item?
function M.original(item)
	local namesakes = named(item.title)
	return main.uniqueDB.list[item.name] or core.filter(namesakes, M.obtainable)[1] or namesakes[1]
end

---@param name string With or without its base
---@return Item
function M.find(name)
	session.finish_item_databases()
	local found = main.uniqueDB.list[name] and { main.uniqueDB.list[name] } or named(name)
	if found[2] then
		local names = core.map(found, function(unique)
			return ("%q"):format(unique.name)
		end)
		core.fail("Several uniques are named %s. Choose from %s.", found[1].title, table.concat(names, ", "))
	elseif not found[1] then
		local titles = core.pluck(M.list(), "title")
		core.fail("No unique is named %q.%s", name:sub(1, 80), core.suggest(name, titles))
	end
	return found[1]
end

---@param unique Item
---@return boolean
function M.obtainable(unique)
	return not unique.unreleased
		and not (unique.source or ""):find("No longer obtainable")
		and unique.league ~= "Race Events"
end

---@param name string
---@return boolean
local function is_legacy(name)
	return (name:find("%f[%a]Pre[ -]?%d") or name:find("^%d+%.%d+%.%d+") or name:find("%(Legacy%)")) ~= nil
end

---@param unique Item
---@return Variant[]
function M.variants(unique)
	return core.map(unique.variantList or {}, function(name, index)
		return { index = index, name = name }
	end)
end

---@param item Item
---@return string[]
local function variant_fields(item)
	return core.map(VARIANT_FIELDS, function(field)
		return item[field[2]] and item[field[1]] and not variant_groups.are_used(item) and field[1]
	end)
end

---Some uniques with several variants at once spend the first on the game version, which is no choice of the player's.
---@param unique Item
---@return integer? index
function M.version_variant(unique)
	return unique.hasAltVariant and isValueInArray(unique.variantList, "Current") or nil
end

---@param unique Item
---@return Variant[] variants Those of today's game; the newest if all are older
function M.current_variants(unique)
	local all, version = M.variants(unique), M.version_variant(unique)
	local current = core.filter(all, function(variant)
		local is_offered = not variant_groups.are_used(unique) or variant_groups.offering(unique, variant.index)[1]
		return is_offered and not is_legacy(variant.name) and variant.name ~= "None" and variant.index ~= version
	end)
	return current[1] and current or { all[#all] }
end

---@param unique Item
---@return integer count How many of `current_variants` it has at once
function M.variant_slots(unique)
	return #variant_groups.of(unique) + #variant_fields(unique) - (M.version_variant(unique) and 1 or 0)
end

---@param item Item
---@return string[] names
function M.selected_variants(item)
	local names, selected = {}, core.values(item, variant_fields(item))
	core.append(selected, core.values(item.variantGroupSelections or {}, variant_groups.of(item)))
	for _, index in ipairs(selected) do
		local name = item.variantList[index]
		names[#names + 1] = name ~= "None" and not isValueInArray(names, name) and name or nil
	end
	return names
end

---The lines of all its variants, in today's version.
---@param unique Item
---@return table[]
function M.all_lines(unique)
	local all = {}
	for _, list in ipairs(LINE_LISTS) do
		core.append(all, unique[list])
	end
	return core.filter(all, function(line)
		return variant_groups.is_in_version(unique, line)
	end)
end

---The lines that a variant brings, with their ranges.
---@param unique Item
---@param index integer
---@return string[]
function M.variant_lines(unique, index)
	return core.map(M.all_lines(unique), function(line)
		return line.variantList and line.variantList[index] and line.line:gsub("\n", " ")
	end)
end

---The lines of a copy that only earlier versions of the unique can roll.
---@param item Item
---@param unique Item
---@return string[]
function M.legacy_lines(item, unique)
	local current = core.pluck(M.current_variants(unique), "index")
	current[#current + 1] = M.version_variant(unique)
	return core.filter(core.map(items.mod_lines(item), items.line_text), function(text)
		local sources = core.filter(M.all_lines(unique), function(line)
			return lines.is_roll_of(text, line.line)
		end)
		return sources[1]
			and not core.filter(sources, function(line)
				return not line.variantList or core.values(line.variantList, current)[1]
			end)[1]
	end)
end

---A scan looks up each variant of a unique among all the others.
---@type table<string, string>
local folded_names = {}

---@param unique Item
---@param query string
---@return integer index
local function find_variant(unique, query)
	local all, current, folded = M.variants(unique), M.current_variants(unique), core.fold(query)
	local function has_name(variant)
		folded_names[variant.name] = folded_names[variant.name] or core.fold(variant.name)
		return folded_names[variant.name] == folded
	end
	local function has_number(variant)
		return variant.index == tonumber(query)
	end
	local function name_has_words(variant)
		return lines.has_words(variant.name, query)
	end
	local function has_line(variant)
		return core.map(M.variant_lines(unique, variant.index), function(line)
			return lines.shape(line) == lines.shape(query)
		end)[1]
	end
	local function lines_have_words(variant)
		return lines.has_words(variant.name .. table.concat(M.variant_lines(unique, variant.index)), query)
	end
	local function names(variants)
		return core.map(variants, function(variant)
			return ("%q"):format(variant.name)
		end)
	end
	for _, matches in ipairs({ has_name, has_number, name_has_words, has_line, lines_have_words }) do
		for _, variants in ipairs({ current, all }) do
			local found = core.filter(variants, matches)
			if found[2] and matches ~= has_name then
				core.fail(
					"%q fits several variants of %s: %s.",
					query:sub(1, 80),
					unique.title,
					core.some(names(found), 12)
				)
			elseif found[1] then
				return found[#found].index
			end
		end
	end
	local hint = #all > 12 and core.suggest(query, unique.variantList)
		or (" It has %s."):format(core.some(names(all), 12))
	error(core.failure("%s has no variant %q.%s", unique.title, query:sub(1, 80), hint), 0)
end

---@param item Item
---@param queries string[]
local function select_variants(item, queries)
	queries = variant_groups.select_version(item, queries)
	local fields, is_grouped = variant_fields(item), variant_groups.are_used(item)
	local chosen = core.map((fields[1] or is_grouped) and queries or {}, function(query)
		return find_variant(item, query)
	end)
	if is_grouped then
		return variant_groups.select(item, chosen)
	end
	local versions = core.map(chosen, function(index)
		return item.variantList[index] == "Current" or item.variantList[index]:find("^Pre [%d.]+$")
	end)
	if chosen[1] and M.version_variant(item) and not versions[1] then
		table.insert(chosen, 1, M.version_variant(item))
	end
	if math.max(#chosen, #queries) > #fields then
		local limit = ("at most %s at once"):format(core.counted(M.variant_slots(item), "variant"))
		core.fail("%s has %s.", item.title, fields[1] and limit or "no variants")
	end
	-- A variant that is selected twice counts once, so the first one leaves the other places empty.
	local filler = isValueInArray(item.variantList or {}, "None") or not item.allowDuplicateVariants and chosen[1]
	for place, field in ipairs(fields) do
		if chosen[1] then
			item[field] = chosen[place] or filler or item[field]
		elseif is_legacy(item.variantList[item[field]]) then
			local current = M.current_variants(item)
			item[field] = current[#current].index
		end
	end
end

---@param item Item
---@param text string One of its lines with exact values
local function set_exact_roll(item, text)
	local ranged = core.filter(items.mod_lines(item), function(line)
		return lines.has_range(line.line)
	end)
	local alike = nil
	for _, line in ipairs(ranged) do
		if lines.is_roll_of(text, line.line) then
			local low = lines.rolled(line.line, 0)
			-- The item's own wording has the signs and the letter case that PoB needs.
			line.line = lines.shape(low) == lines.shape(text) and lines.with_values(low, lines.values(text)) or text
			return
		end
		alike = lines.shape(line.line) == lines.shape(text) and line.line or alike
	end
	if alike then
		core.fail("%s rolls %q, so it cannot have %q.", item.title, alike, text)
	end
	local texts = core.map(ranged, function(line)
		return ("%q"):format((line.line:gsub("\n", " ")))
	end)
	core.fail(
		"%s has no roll like %q. Its rolls: %s.",
		item.title,
		text:sub(1, 120),
		texts[1] and core.some(texts, 12) or "none"
	)
end

---@alias UniqueChoices { variants: (string|integer)[]?, roll: number?, rolls: string[]? }

---@param item Item Gives the new item its text, and is changed
---@param choices UniqueChoices
---@return Item
local function with_rolls(item, choices)
	local roll = lines.checked_roll(choices.roll)
	for _, line in ipairs(items.mod_lines(item)) do
		-- The level of a granted skill is no roll: it grows with the item's level.
		line.range = line.line:find("^Grants Skill:") and 1 or choices.roll or line.range or roll
	end
	for _, text in ipairs(choices.rolls or {}) do
		set_exact_roll(item, text)
	end
	return compat.new("Item", item:BuildRaw())
end

---@param name string
---@param choices UniqueChoices?
---@return Item
function M.make(name, choices)
	choices = choices or {}
	local item = compat.new("Item", M.find(name):BuildRaw())
	select_variants(item, core.map(choices.variants or {}, tostring))
	return with_rolls(item, choices)
end

---Without the lines of its other variants, of which some uniques have hundreds to parse.
---@param unique Item
---@param variants string[]
---@return Item
local function make_lean(unique, variants)
	local draft = setmetatable(copyTable(unique, true), getmetatable(unique))
	select_variants(draft, variants)
	for _, list in ipairs(LINE_LISTS) do
		draft[list] = core.map(unique[list], function(line)
			return draft:CheckModLineVariant(line) and copyTable(line, true)
		end)
	end
	return with_rolls(draft, {})
end

---What `make` gives for these variants, only to calculate with and never to change: PoB's own object if that will do.
---@param name string
---@param variants string[]?
---@return Item
function M.to_try(name, variants)
	local unique = M.find(name)
	if #core.sorted_keys(unique.baseLines or {}) > 1 then
		-- PoB may settle on another of its bases when it reads the item again.
		return M.make(name, { variants = variants })
	end
	local differs = variants ~= nil or unique.versionList ~= nil and unique.selectedVersion ~= #unique.versionList
	for _, field in ipairs(variant_fields(unique)) do
		differs = differs or is_legacy(unique.variantList[unique[field]])
	end
	for _, line in ipairs(items.mod_lines(unique)) do
		differs = differs or line.line:find("^Grants Skill:") ~= nil or not line.range and lines.has_range(line.line)
	end
	return differs and make_lean(unique, variants or {}) or unique
end

return M
