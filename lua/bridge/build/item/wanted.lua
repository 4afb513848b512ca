-- Finds the modifier that someone means by an id or a text, among those that an item has or can have.

local affixes = require("bridge.build.item.affixes")
local core = require("bridge.core")
local implicits = require("bridge.build.item.implicits")
local items = require("bridge.build.items")
local lines = require("bridge.build.item.lines")
local names = require("bridge.build.names")
local pool = require("bridge.build.item.pool")
local uniques = require("bridge.build.item.uniques")

local M = {}

---@alias LineKind "affix"|"crafted"|"implicit"|"corruption"|"enchantment"

---@class Present One modifier of an item
---@field kind LineKind
---@field texts string[]
---@field text string? All of them
---@field id string?
---@field affix Affix?
---@field implicit Implicit?

---Of those that give the same line, the likelier come first.
local LIKELIER = { own = 1, explicit = 2, crafted = 3 }

---@param mod { kind: string, source: string }
---@return LineKind
function M.kind_of(mod)
	return mod.source == "corrupted" and "corruption"
		or mod.source == "crafted" and "crafted"
		or mod.kind == "enchant" and "enchantment"
		or mod.kind == "implicit" and "implicit"
		or "affix"
end

---@param kind LineKind
---@param wanted LineKind?
---@return boolean
local function is_of(kind, wanted)
	return not wanted or kind == wanted or kind == "crafted" and wanted == "affix"
end

---@param query string
---@return string[]
local function lines_of(query)
	return lines.split((sanitiseText(query:gsub("\226\128\153", "'")):gsub(" / ", "\n"):gsub(" %(%a+%)%f[%z\r\n]", "")))
end

---@param item Item
---@return Present[]
function M.present(item)
	local known = affixes.of(item)
	local all = core.map(known.affixes, function(affix)
		return { kind = M.kind_of(affix.mod), texts = affix.lines, id = affix.mod.id, affix = affix }
	end)
	for _, text in ipairs(known.unknown) do
		table.insert(all, { kind = "affix", texts = { text } })
	end
	for _, one in ipairs(implicits.on(item)) do
		local is_enchantment = one.source == "enchantment" or one.source == "anoint"
		local kind = M.kind_of({ kind = is_enchantment and "enchant" or "implicit", source = one.source })
		local texts = core.map(one.mod_lines, items.line_text)
		table.insert(all, { kind = kind, texts = texts, id = one.mod and one.mod.id, implicit = one })
	end
	return all
end

---@param item Item
---@param query string
---@param kind LineKind?
---@return Present
function M.to_remove(item, query, kind)
	local typed = table.concat(lines_of(query), " / ")
	local all = core.filter(M.present(item), function(one)
		one.text = table.concat(one.texts, " / ")
		return is_of(one.kind, kind)
	end)
	local tests = {
		function(one)
			return core.fold(one.id or "") == core.fold(typed) or core.fold(one.text) == core.fold(typed)
		end,
		function(one)
			return lines.shape(one.text) == lines.shape(typed)
		end,
		function(one)
			return lines.has_words(one.text, typed)
		end,
	}
	local function listed(list)
		return table.concat(
			core.map(list, function(one)
				return ("%q (%s)"):format(one.text, one.kind)
			end),
			", "
		)
	end
	for _, test in ipairs(core.fold(typed) ~= "" and tests or {}) do
		local found = core.filter(all, test)
		if found[2] then
			core.fail("%q could be any of %s. Give its whole text, or its `kind`.", query:sub(1, 80), listed(found))
		elseif found[1] then
			return found[1]
		end
	end
	return core.fail(
		"%s has no line like %q. It has %s.",
		item.name,
		query:sub(1, 80),
		all[1] and listed(all) or "none"
	)
end

---The lines that the item has by its base, or as a unique, whose rolls can be others.
---@param item Item
---@return PoolMod[]
local function own_mods(item)
	local mods = {}
	local function add(texts, kind)
		for _, text in ipairs(texts) do
			table.insert(mods, { id = text, kind = kind, source = "own", name = "", lines = { text } })
		end
	end
	add(lines.split(item.base.implicit or ""), "implicit")
	local is_listed, unique = pcall(uniques.find, item.name)
	add(names.is_unique(item) and is_listed and core.pluck(unique.explicitModLines, "line") or {}, "unique")
	return mods
end

---@param item Item
---@param typed string[]
---@param alike PoolMod[] Those with its words
local function refuse_text(item, typed, alike)
	local text = table.concat(typed, " / "):sub(1, 120)
	local function ranges(mod)
		return table.concat(mod.lines, " / ")
	end
	if alike[1] then
		core.fail(
			"No tier on %s gives %q. It can have: %s.",
			item.baseName,
			text,
			core.some(core.map(alike, ranges), 6)
		)
	end
	local hint = core.suggest(
		text,
		core.map(pool.of(item), function(mod)
			return mod.tier == 1 and ranges(mod)
		end)
	)
	core.fail("%s cannot have %q.%s", names.is_unique(item) and item.title or item.baseName, text, hint)
end

---@param item Item
---@param query string
---@param kind LineKind?
---@param roll number?
---@return NewMod
function M.to_add(item, query, kind, roll)
	local all = pool.with_enchantments(item)
	if not query:find("%S%s+%S") then
		local mod = pool.find(all, query, item.baseName)
		return { mod = mod, lines = pool.rolled(mod, roll) }
	end
	core.append(all, own_mods(item))
	local typed = core.map(lines_of(query), function(line)
		return lines.rolled(line, roll)
	end)
	local function each_line(mod, fits)
		return #mod.lines == #typed
			and #core.map(typed, function(line, index)
				return fits(line, mod.lines[index])
			end) == #typed
	end
	local alike = core.filter(all, function(mod)
		local is_possible = not names.is_unique(item) or not (pool.is_affix(mod) or pool.is_eldritch(mod))
		return is_possible
			and is_of(M.kind_of(mod), kind)
			and each_line(mod, function(line, ranged)
				return lines.shape(line) == lines.shape(ranged)
			end)
	end)
	local best, kinds = nil, {}
	for _, mod in ipairs(alike) do
		if each_line(mod, lines.is_roll_of) then
			kinds[mod.source == "crafted" and "affix" or M.kind_of(mod)] = true
			best = best and (LIKELIER[best.source] or 9) <= (LIKELIER[mod.source] or 9) and best or mod
		end
	end
	local choices = core.sorted_keys(kinds)
	if not best then
		refuse_text(item, typed, alike)
	elseif choices[2] then
		core.fail(
			"On %s, %q could be of any `kind` of these: %s.",
			item.baseName,
			typed[1],
			table.concat(choices, ", ")
		)
	end
	---@cast best PoolMod
	-- The modifier's own wording has the signs and the letter case that PoB needs.
	return {
		mod = best,
		lines = core.map(pool.rolled(best), function(line, index)
			return lines.with_values(line, lines.values(typed[index]))
		end),
	}
end

return M
