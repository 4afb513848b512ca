-- Rewrites an item as the game copies it, plain or advanced, in PoB's own format.
-- PoB reads such text itself, but takes some properties, hints and flavour text for modifiers,
-- and rebuilds some rolls of an advanced copy from their ranges, wrongly.

local core = require("bridge.core")
local lines = require("bridge.build.item.lines")

local M = {}

-- stylua: ignore
local KEPT_PROPERTIES = core.set_of({
	"Armour", "Energy Shield", "Evasion", "Evasion Rating", "Item Level", "League", "LevelReq", "Limited to", "Quality",
	"Radius", "Rune", "Sockets", "Talisman Tier", "Unique ID", "Ward",
})

---PoB works these out from the base and the modifiers.
-- stylua: ignore
local DERIVED_PROPERTIES = core.set_of({
	"Attacks per Second", "Block chance", "Chance to Block", "Chaos Damage", "Charm Slots", "Cold Damage",
	"Critical Hit Chance", "Critical Strike Chance", "Dex", "Dexterity", "Elemental Damage", "Fire Damage", "Int",
	"Intelligence", "Lightning Damage", "Memory Strands", "Note", "Physical Damage", "Reload Time", "Requirements",
	"Source", "Spirit", "Str", "Strength", "Weapon Range",
})

-- stylua: ignore
local FLAGS = core.set_of({
	"Corrupted", "Crusader Item", "Eater of Worlds Item", "Elder Item", "Fractured Item", "Hunter Item", "Mirrored",
	"Redeemer Item", "Sanctified", "Searing Exarch Item", "Shaper Item", "Split", "Synthesised Item", "Twice Corrupted",
	"Warlord Item",
})

-- stylua: ignore
local HINTS = {
	"^Place into ", "^Right [Cc]lick ", "^Used automatically ", "^Unidentified", "^Unmodifiable$", "^Foil Unique",
	"^Relic Unique$", "^Has .* Skin%f[%A]", "^Has .* Effect%. ", "^Can only be equipped if ", "^Currently has %d+ Charges",
	"^Consumes .* Charges on use", "^Lasts .* Seconds?$", "^Recovers .* over .* Seconds?$", "^Quality %(",
	"^Take this to the Wickerman",
}

---Words of an advanced copy's headers, and of the marks behind lines, with PoB's tag for each.
-- stylua: ignore
local TAGS = {
	crafted = "crafted", crucible = "crucible", desecrated = "desecrated", eater = "eater", enchant = "enchant",
	enhancement = "enchant", exarch = "exarch", foulborn = "mutated", fractured = "fractured", implicit = "implicit",
	mutated = "mutated", rune = "rune", scourge = "scourge",
}

---Tags of the modifiers that stand above the explicit ones, in PoB's order.
local UPPER_TAGS = { "rune", "enchant", "scourge", "implicit" }

local NO_NAME = "^You cannot use this item"

---@param line string
---@return boolean
local function is_separator(line)
	return line:find("^%-%-%-+$") ~= nil
end

---@param line string
---@return boolean
local function is_hint(line)
	return core.matches_any(line, HINTS)
end

---Whether the line states a fact about the whole item. Each game's PoB knows only some of them.
---@param line string
---@return boolean
function M.is_flag(line)
	return FLAGS[line] == true
end

---@param line string?
---@return string? name As PoB knows it
local function base_named(line)
	local name = line and line:gsub("^Superior ", ""):gsub("^Exceptional ", ""):gsub("^Synthesised ", "")
	return name and (data.itemBases[name] or name == "Two-Toned Boots") and name or nil
end

---How a copy begins in the languages with Latin letters. Those of the others have all become question marks.
-- stylua: ignore
local FOREIGN_STARTS = {
	"^Classe d'objet ?:", "^Gegenstandsklasse:", "^Clase de objeto:", "^Classe d[eo] [Ii]tem:", "^%?%?[%? ]*:",
}

---@param line string
---@return boolean
function M.starts_foreign_copy(line)
	return core.matches_any(line, FOREIGN_STARTS)
end

---Whether the lines above the first separator are labelled in another language than English.
---@param source string[]
---@return boolean
function M.is_foreign(source)
	local head = table.concat(source, "\n"):match("^(.-)\n%-%-%-") or source[1]
	local is_english = head:find("^Item Class: *%a") or head:find("^Rarity: *%a")
	return not is_english and (head:find("^[^\n]*:") or head:find("^%?%?")) ~= nil
end

---Takes the class, rarity and names off the front of `source`.
---@param source string[]
---@param is_unique fun(title: string): boolean
---@return string[] head, string rarity, string? class
local function take_head(source, is_unique)
	local function take(pattern)
		local found = source[1] and source[1]:match(pattern)
		return found and table.remove(source, 1) and found
	end
	local class, rarity = take("^Item Class: *(.*)"), take("^Rarity: *(.*)")
	take(NO_NAME)
	take("^%-%-%-+$")
	local first = table.remove(source, 1) or ""
	if not rarity then
		rarity = not base_named(source[1]) and (base_named(first) and "normal" or "magic")
			or is_unique(first) and "unique"
			or "rare"
	end
	rarity = rarity:upper()
	if rarity ~= "RARE" and rarity ~= "UNIQUE" and rarity ~= "RELIC" then
		return { "Rarity: " .. rarity, base_named(first) or first }, rarity, class
	elseif base_named(first) and not base_named(source[1]) then
		return { "Rarity: " .. rarity, "Unidentified", base_named(first) }, rarity, class
	end
	local base = source[1] and not is_separator(source[1]) and table.remove(source, 1) or first
	return { "Rarity: " .. rarity, first, base_named(base) or base }, rarity, class
end

---@param line string
---@return string? kept What PoB needs of it
---@return boolean is_property
local function read_property(line)
	-- As players type them.
	line = line:gsub("^Quality (%+?%d+%%?)$", "Quality: %1"):gsub("^Item Level (%d+)$", "Item Level: %1")
	line = line:gsub("^[Ii][Ll]vl:? ?(%d+)$", "Item Level: %1")
	local key, value = line:match("^(%u[%a ]*): *(.*)")
	local level = (key == "Level" and value or key == "Requires" and value:match("Level (%d+)"))
		or line:match("^Requires Level (%d+)")
	if level then
		return "LevelReq: " .. level, true
	elseif KEPT_PROPERTIES[key] then
		return key .. ": " .. value:gsub("(%d),(%d%d%d)", "%1%2"):gsub(" %(%l+%)", ""), true
	elseif key == "Class" or line:find("^Class:: ") or line:find("^Requires Class ") then
		return "Requires Class " .. line:gsub(" %(%l+%)", ""):match("(%a*)%A*$"), true
	end
	return nil, DERIVED_PROPERTIES[key] or key == "Requires" or is_hint(line)
end

---@class Header
---@field tags table<string, boolean>
---@field scale number? An advanced copy shows values before catalysts and the like

---@param line string Such as `{ Fractured Suffix Modifier "of Haast" (Tier: 1) - Cold - 20% Increased }`
---@return Header
local function read_header(line)
	local tags = {}
	for word in line:match("^{ ([%a ]*)"):lower():gmatch("%a+") do
		tags[TAGS[word] or ""] = true
	end
	local increase, reduction = line:match("(%d+)%% [Ii]ncreased }$"), line:match("(%d+)%% [Rr]educed }$")
	return { tags = tags, scale = (increase or reduction) and 1 + ((increase or 0) - (reduction or 0)) / 100 }
end

---@param line string
---@param header Header?
---@return { text: string, tags: table<string, boolean> }
local function read_mod(line, header)
	local tags = copyTable(header and header.tags or {})
	local text, unscalable = line:gsub(" %- Unscalable Value", "")
	text = text:gsub(" %((%l[%l ]*)%)", function(mark)
		local tag = TAGS[mark:match("%l+$")]
		tags[tag or ""] = true
		return (tag or mark == "augmented") and "" or nil
	end)
	local scale = unscalable == 0 and header and header.scale
	text = text:gsub("([%d.]+)%(%-?[%d.]+%-?%-?[%d.]*%)", scale and "(%1-%1)" or "%1")
	-- A range of names, such as "Arc(Fireball-Mana-Infused Staff)".
	text = text:gsub(" ?%(%u[^()]*%-[^()]*%)", ""):gsub("(%w)%(%a[^()]*%)", "%1")
	tags.implicit = tags.implicit or text:find("^Grants Skill:") ~= nil
	tags[""] = nil
	return { text = scale and itemLib.applyRange(text, 1, scale) or text, tags = tags }
end

---@class Section
---@field marked boolean? Has a header or a mark, which flavour text never has
---@field [integer] { text: string, tags: table<string, boolean> }

---Sorts the lines below the names into properties, flags and sections of what may be modifiers.
---@param source string[]
---@param scales_itself boolean PoB applies the increased effect that the headers show
---@return string[] properties, string[] flags, Section[] sections
local function read_body(source, scales_itself)
	local properties, flags, sections = {}, {}, { {} }
	local header, in_reminder, section_start, first_mod = nil, false, 1, 1
	for index, line in ipairs(source) do
		section_start = is_separator(line) and index or section_start
		first_mod = line:find("^Item Level:") and section_start > 1 and index or first_mod
	end
	for index, line in ipairs(source) do
		local section = sections[#sections]
		local property, is_property = read_property(line)
		if is_separator(line) then
			header, in_reminder, sections[#sections + 1] = nil, false, {}
		elseif line:find("^{ .*}$") then
			header, in_reminder = read_header(line), false
			header.scale = not scales_itself and header.scale or nil
		elseif in_reminder or line:find("^%(") and not line:find("^%(%-?[%d.]+%-") then
			in_reminder = not line:find("%)$")
		elseif FLAGS[line] then
			table.insert(flags, line)
		elseif is_property and not header then
			properties[#properties + 1] = property
		elseif index >= first_mod or line:find("^Grants Skill:") then
			local mod = read_mod(line, header)
			section.marked = section.marked or header ~= nil or #core.values(mod.tags) > 0
			table.insert(section, mod)
		end
	end
	return properties, flags, core.filter(sections, function(section)
		return section[1]
	end)
end

---@param section Section
---@return string? tag
local function upper_tag(section)
	return core.filter(UPPER_TAGS, function(tag)
		return section[1].tags[tag]
	end)[1]
end

---Flavour text is the last section, below the explicit modifiers if the item has any, and means nothing to PoB.
---@param sections Section[]
---@param has_explicits boolean
local function drop_flavour(sections, has_explicits)
	local last, explicit_sections =
		sections[#sections], core.map(sections, function(section)
			return not upper_tag(section)
		end)
	if not last or last.marked then
		return
	end
	local is_prose = false
	for _, mod in ipairs(last) do
		if lines.is_calculated(mod.text) then
			return
		end
		is_prose = is_prose or mod.text:find('[.!?"]$') ~= nil
	end
	if is_prose or #explicit_sections > (has_explicits and 1 or 0) then
		table.remove(sections)
	end
end

---@param source string[] The lines of the copy, which this uses up
---@param is_unique fun(title: string): boolean For a copy that does not give its rarity
---@return string[] lines, string? class The game's name for the kind of item
function M.to_pob_format(source, is_unique)
	local unidentified = core.map(source, function(line)
		return line:find("^Unidentified")
	end)[1]
	local result, rarity, class = take_head(source, is_unique)
	local base = result[#result]
	local scales_itself = (base:find(" Tincture") or base:find(" Flask") or base:find(" Charm")) ~= nil
	local properties, flags, sections = read_body(source, scales_itself)
	local is_advanced = table.concat(source, "\n"):find("\n{ [^\n]*}\n") ~= nil
	if rarity == "UNIQUE" or rarity == "RELIC" or base:find("Talisman") then
		-- In an advanced copy, explicit modifiers are marked.
		drop_flavour(sections, rarity ~= "NORMAL" and not unidentified and not is_advanced)
	end
	local function add(list)
		core.append(result, list)
	end
	add(properties)
	table.insert(result, "Implicits: 0")
	for _, section in ipairs(sections) do
		add(core.map(section, function(mod)
			return table.concat(core.map(core.sorted_keys(mod.tags), function(tag)
				return mod.tags[tag] and "{" .. tag .. "}"
			end)) .. mod.text
		end))
	end
	add(flags)
	return result, class
end

return M
