-- Edits of the Configuration and Notes tabs.

local affixes = require("bridge.build.item.affixes")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local equipment = require("bridge.edit.equipment")
local lookup = require("bridge.edit.lookup")
local options = require("bridge.edit.options")

local M = {}

local LONGEST_NOTES = 1000000

---@param build Build
---@param edit { key: string, value: any }
---@param note Note
---@return string
function M.set_config(build, edit, note)
	return options.set(build, edit.key, edit.value, note)
end

---@param build Build
---@param edit { text: string, slot: string? }
---@param note Note
---@return string
function M.add_custom_mod(build, edit, note)
	local lines = edit.slot and options.mod_lines(edit.text, note) or options.global_lines(build, edit.text, note)
	if not lines[1] then
		core.fail("`text` is empty. Give a modifier, such as +50 to maximum Life.")
	elseif edit.slot then
		local item, slot = equipment.worn_in(build, edit.slot)
		equipment.alter(build, affixes.with_custom_lines(item, lines), slot, note)
		return ("Added to %s in %s: %s."):format(item.name, slot.slotName, table.concat(lines, "; "))
	end
	compat.add_custom_mods(build, table.concat(lines, "\n"))
	return ("Added to the custom modifiers: %s."):format(table.concat(lines, "; "))
end

---@param text string
---@param lines string[] Those that there are; this uses them up
---@param owner string
---@return string[] lines Those that `text` names
local function named_in(text, lines, owner)
	local named = {}
	for wanted in text:gmatch("[^\r\n]*%S[^\r\n]*") do
		local position = isValueInArray(lines, wanted) or lookup.position("custom modifier of " .. owner, wanted, lines)
		table.insert(named, table.remove(lines, position))
	end
	return named[1] and named or core.fail("`text` is empty. get_config lists the custom modifiers.")
end

---@param build Build
---@param edit { text: string, slot: string? }
---@param note Note
---@return string
function M.remove_custom_mod(build, edit, note)
	if edit.slot then
		local item, slot = equipment.worn_in(build, edit.slot)
		local custom = core.map(item.explicitModLines, function(line)
			return line.custom and line.line
		end)
		local removed = named_in(edit.text, custom, item.name)
		equipment.alter(build, affixes.with_custom_lines(item, {}, removed), slot, note)
		return ("Removed from %s in %s: %s."):format(item.name, slot.slotName, table.concat(removed, "; "))
	end
	local removed = named_in(edit.text, compat.custom_mods(build), "this build")
	for _, line in ipairs(removed) do
		compat.remove_custom_mod(build, line)
	end
	return ("Removed from the custom modifiers: %s."):format(table.concat(removed, "; "))
end

---@param build Build
---@param edit { text: string, append: boolean? }
---@return string
function M.set_notes(build, edit)
	local control = build.notesTab.controls.edit
	-- XML has no way to hold the other control characters.
	local text = edit.text:gsub("\r\n?", "\n"):gsub("[^%C\t\n]", "")
	local had_notes = control.buf:find("%S")
	text = edit.append and had_notes and control.buf .. "\n" .. text or text
	-- PoB drops the blank space around the notes when it reads them.
	text = text:match("^.*%S") or ""
	text = text:sub(text:find("%S") or 1)
	if #text > LONGEST_NOTES then
		core.fail("Notes take at most %d bytes.", LONGEST_NOTES)
	end
	control:SetText(text)
	return had_notes and not edit.append and "Replaced the notes." or "Wrote the notes."
end

return M
