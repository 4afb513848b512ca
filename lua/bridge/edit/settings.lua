-- Edits of the Configuration and Notes tabs.

local compat = require("bridge.compat")
local core = require("bridge.core")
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
---@param edit { text: string }
---@param note Note
---@return string
function M.add_custom_mod(build, edit, note)
	local lines = options.mod_lines(edit.text, note)
	if not lines[1] then
		core.fail("`text` is empty. Give a modifier, such as +50 to maximum Life.")
	end
	compat.add_custom_mods(build, table.concat(lines, "\n"))
	return ("Added to the custom modifiers: %s."):format(table.concat(lines, "; "))
end

---@param build Build
---@param edit { text: string }
---@return string
function M.remove_custom_mod(build, edit)
	local lines, removed = compat.custom_mods(build), {}
	for wanted in edit.text:gmatch("[^\r\n]*%S[^\r\n]*") do
		local position = isValueInArray(lines, wanted)
			or lookup.position("custom modifier of this build", wanted, lines)
		compat.remove_custom_mod(build, lines[position])
		table.insert(removed, table.remove(lines, position))
	end
	if not removed[1] then
		core.fail("`text` is empty. get_config lists the custom modifiers.")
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
