-- Finds the entry of a list that a caller named, or fails with the alternatives.

local core = require("bridge.core")
local targets = require("bridge.edit.targets")

local M = {}

local LISTED = 12
local LONGEST_TITLE = 100

---A caller's text, fit to repeat in a message.
---@param text any
---@return string
function M.quoted(text)
	text = tostring(text)
	return ('"%s"'):format(#text > 120 and text:sub(1, 120):gsub("[\128-\255]+$", "") .. "..." or text)
end

---@param text string
---@return integer?
function M.number(text)
	return tonumber(text:match("^%s*#?(%d+)%s*$") or "")
end

---@param text string
---@return boolean
function M.is_none(text)
	return core.fold(text) == "none" or not text:find("%S")
end

---All of a short list of names, or the closest of a long one, as a sentence with a leading space.
---@param wanted string
---@param names string[]
---@return string
function M.alternatives(wanted, names)
	if #names > LISTED then
		return core.suggest(wanted, names)
	end
	return names[1] and (" Choices: %s."):format(table.concat(names, "; ")) or ""
end

---The entries that pass the test, or all of them if none does.
---@generic T
---@param list T[]
---@param test fun(entry: T): any
---@return T[]
function M.prefer(list, test)
	local passed = core.filter(list, test)
	return passed[1] and passed or list
end

---The position of a name in a list: by the whole name, by its number, or by a part that only it has.
---@param what string Such as "part of Ice Nova"
---@param wanted string
---@param names string[]
---@return integer
function M.position(what, wanted, names)
	local folded, number = core.fold(wanted), M.number(wanted)
	local partial = {}
	for index, name in ipairs(names) do
		if core.fold(name) == folded then
			targets.hit(name)
			return index
		elseif
			(number and not names[number] or not number and #folded > 2) and core.fold(name):find(folded, 1, true)
		then
			table.insert(partial, index)
		end
	end
	if not (names[number] or #partial == 1) then
		core.fail("%s is no %s.%s", M.quoted(wanted), what, M.alternatives(wanted, names))
	end
	targets.hit(names[partial[1] or number])
	return partial[1] or number --[[@as integer]]
end

---A name for a set or a group, as PoB can save it.
---@param text string
---@return string
function M.title(text)
	local title = text:gsub("[%s%c]+", " "):match("^ ?(.-) ?$")
	if core.plain(title) == "" or select(2, title:gsub("[^\128-\191]", "")) > LONGEST_TITLE then
		core.fail("A name needs 1 to %d characters.", LONGEST_TITLE)
	end
	return title
end

return M
