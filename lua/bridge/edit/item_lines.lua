-- The edit that changes single lines of a worn item.

local affixes = require("bridge.build.item.affixes")
local colours = require("bridge.build.item.colours")
local compat = require("bridge.pob.compat")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local craft = require("bridge.build.item.craft")
local equipment = require("bridge.edit.equipment")
local implicits = require("bridge.build.item.implicits")
local items = require("bridge.build.items")
local lines = require("bridge.build.item.lines")
local names = require("bridge.build.names")
local pool = require("bridge.build.item.pool")
local rules = require("bridge.build.item.rules")
local sockets = require("bridge.build.item.sockets")
local wanted = require("bridge.build.item.wanted")

local M = {}

local MOST_LINES = 12

---@class Work
---@field item Item As it is so far; a copy
---@field added string[]
---@field removed string[]

---@param work Work
---@param old Present
local function remove(work, old)
	table.insert(work.removed, table.concat(old.texts, " / "))
	if old.affix then
		work.item = affixes.changed(work.item, { remove = old.affix })
	elseif old.implicit then
		implicits.remove(work.item, { old.implicit })
	elseif names.is_unique(work.item) then
		core.fail("Every %s has a line like %q. To change its roll, `add` the new one.", work.item.title, old.texts[1])
	else
		work.item.explicitModLines = core.filter(work.item.explicitModLines, function(line)
			return lines.shape(items.line_text(line)) ~= lines.shape(old.texts[1])
		end)
	end
end

---@param work Work
---@param new NewMod One of the item's own lines, with another roll
local function reroll(work, new)
	local item = work.item
	local own =
		core.filter(new.mod.kind == "implicit" and item.implicitModLines or item.explicitModLines, function(line)
			return item:CheckModLineVariant(line) and lines.shape(items.line_text(line)) == lines.shape(new.lines[1])
		end)[1]
	if own then
		table.insert(work.removed, items.line_text(own))
		own.line, own.range = new.lines[1], nil
	elseif new.mod.kind == "implicit" and not item.implicitModLines[1] then
		table.insert(item.implicitModLines, { line = new.lines[1] })
	else
		core.fail("This %s has no line like %q whose roll could change.", item.name, new.lines[1])
	end
end

---In place of another of its group, or of the one bench craft.
---@param work Work
---@param new NewMod
local function add_affix(work, new)
	local item, mod = work.item, new.mod
	if item.rarity ~= "RARE" and item.rarity ~= "MAGIC" then
		core.fail("%s is neither rare nor magic, so it cannot have the affix %s.", item.name, mod.id)
	end
	local present = affixes.of(item).affixes
	local crafts = core.map(core.pluck(present, "mod"), rules.crafts_allowed)[1] and {}
		or core.where(present, "crafted")
	local gone = core.filter(present, function(old)
		return old.mod.group == mod.group or mod.source == "crafted" and old == crafts[1]
	end)
	for _, old in ipairs(gone) do
		remove(work, { kind = "affix", texts = old.lines, affix = old })
	end
	work.item = affixes.changed(work.item, { add = mod, lines = new.lines })
	if mod.influence then
		work.item[mod.influence.key] = true
	end
	work.item.requirements.level = math.max(work.item.requirements.level or 0, pool.character_level(mod))
end

---An item as it was imported may seem to break rules too, and what it did already is no reason to refuse.
---@param before Item
---@param kept PoolMod[] What it still has
---@param added PoolMod[]
local function require_possible(before, kept, added)
	local known = core.set_of(rules.problems(before, kept))
	local all = copyTable(kept, true)
	core.append(all, added)
	local problems = core.filter(rules.problems(before, all), function(problem)
		return not known[problem]
	end)
	local eldritch = core.filter(added, pool.is_eldritch)[1]
	if eldritch and names.is_unique(before) then
		core.fail("A unique cannot have the eldritch implicit %s.", eldritch.id)
	elseif core.filter(added, pool.is_affix)[1] and problems[1] then
		core.fail("%s `remove` takes a line off.", table.concat(problems, " "))
	elseif problems[1] then
		core.fail("%s", table.concat(problems, " "))
	end
end

---@param work Work
---@param all NewMod[]
local function add(work, all)
	local before, present, added, upper = affixes.editable(work.item), wanted.present(work.item), {}, {}
	for _, new in ipairs(all) do
		table.insert(work.added, table.concat(new.lines, " / "))
		if new.mod.source == "own" then
			reroll(work, new)
		elseif pool.is_affix(new.mod) then
			added[#added + 1] = new.mod
			add_affix(work, new)
		else
			added[#added + 1], upper[#upper + 1] = new.mod, new
		end
	end
	core.append(work.removed, core.pluck(implicits.add(work.item, upper), "text"))
	local gone = core.set_of(work.removed)
	local kept = core.map(present, function(old)
		return not gone[table.concat(old.texts, " / ")] and (old.affix or old.implicit or {}).mod
	end)
	require_possible(before, kept, added)
end

---@param item Item A copy, which this changes
---@param text string
---@return Item
local function with_sockets(item, text)
	local typed, present = core.plain(text):upper(), sockets.of(item)
	local letters, most = typed:gsub("[%s-]", ""), math.max(item.selectableSocketCount or 0, present)
	if compat_items.has_runes() then
		core.fail("This game's items have no sockets for gems. set_rune fills a rune's.")
	elseif not letters:find("^[RGBW]+$") then
		core.fail('`sockets` has the letters R, G, B and W, such as "B-B-G R", not %q.', text:sub(1, 40))
	elseif #letters > most then
		core.fail("%s has at most %s for gems.", item.name, core.counted(most, "socket"))
	elseif letters == typed and #letters <= present then
		return colours.painted(item, letters)
	end
	item.sockets = {}
	for group, link in ipairs(lines.split((typed:gsub("%s*%-%s*", ""):gsub("%s+", "\n")))) do
		for colour in link:gmatch(".") do
			table.insert(item.sockets, { color = colour, group = group - 1 })
		end
	end
	return item
end

---@param build Build
---@param edit table The fields of `EditItem`
---@param note Note
---@return string
function M.edit_item(build, edit, note)
	local worn, slot = equipment.worn_in(build, edit.slot)
	local to_add, to_remove, kind = edit.add or {}, edit.remove or {}, edit.kind
	if not (to_add[1] or to_remove[1] or edit.quality or edit.sockets) then
		core.fail("Give lines to `add` or `remove`, a `quality` or `sockets`.")
	elseif #to_add + #to_remove > MOST_LINES then
		core.fail("One edit changes at most %d lines.", MOST_LINES)
	end
	local work, loses_own = { item = affixes.editable(worn), added = {}, removed = {} }, nil
	for _, query in ipairs(to_remove) do
		local old = wanted.to_remove(work.item, query, edit.kind)
		loses_own = loses_own or old.implicit and old.implicit.source == "own" and old.texts[1]
		kind = edit.kind or not to_remove[2] and (old.kind == "crafted" and "affix" or old.kind) or nil
		remove(work, old)
	end
	local roll = lines.checked_roll(edit.roll)
	add(
		work,
		core.map(to_add, function(query)
			-- A line that replaces another is of its kind, if it can be.
			local is_alike, new = pcall(wanted.to_add, work.item, query, kind, roll)
			return is_alike and new or wanted.to_add(work.item, query, edit.kind, roll)
		end)
	)
	if loses_own and worn.base.implicit and not work.item.implicitModLines[1] then
		core.fail("Every %s has a line like %q, or another implicit in its place.", worn.baseName, loses_own)
	elseif worn.implicitModLines[1] then
		implicits.restore_own(work.item)
	end
	if edit.quality then
		craft.require_quality(worn.baseName, edit.quality)
		work.item.quality = edit.quality
	end
	local item = edit.sockets and with_sockets(work.item, edit.sockets) or work.item
	equipment.alter(build, compat.new("Item", item:BuildRaw()), slot, note)

	if (worn.corrupted or worn.mirrored or worn.sanctified) and (to_add[1] or to_remove[1]) then
		note("In the game this takes another item, as yours can no longer be changed.")
	end
	for _, text in ipairs(work.added) do
		if #core.filter(lines.split((text:gsub(" / ", "\n"))), lines.is_calculated) == 0 then
			note("Warning: PoB does not calculate %q.", text)
		end
	end
	local parts = { work.added[1] and "added " .. table.concat(work.added, ", ") or nil }
	parts[#parts + 1] = work.removed[1] and "removed " .. table.concat(work.removed, ", ")
	parts[#parts + 1] = edit.quality and ("set its quality to %d%%"):format(edit.quality)
	parts[#parts + 1] = edit.sockets and "set its sockets"
	return ("On %s: %s."):format(worn.name, table.concat(parts, "; "))
end

return M
