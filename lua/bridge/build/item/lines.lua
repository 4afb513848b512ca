-- The text of modifier lines: their numbers, their ranges, and whether PoB calculates them.

local core = require("bridge.core")

local M = {}

local RANGE = "%(%-?([%d.]+)%-%-?([%d.]+)%)"
local NUMBER = "%d+%.?%d*"

M.DEFAULT_ROLL = 0.5

---The lines of a text that are not blank, trimmed.
---@param text string
---@return string[]
function M.split(text)
	local lines = {}
	for line in text:gmatch("[^\r\n]+") do
		lines[#lines + 1] = line:match("%S") and line:match("^%s*(.*%S)")
	end
	return lines
end

---@param line string
---@return boolean
function M.has_range(line)
	return line:find(RANGE) ~= nil
end

---What all rolls and tiers of a line have in common.
---@param line string
---@return string
function M.shape(line)
	return (line:lower():gsub(RANGE, "#"):gsub(NUMBER, "#"):gsub("[+-]#", "#"):gsub("%s+", " "))
end

---The least and the most of each value in a line, without signs.
---@param line string
---@return { low: number, high: number }[]
function M.bounds(line)
	local bounds = {}
	for first, second in line:gsub(RANGE, "%1~%2"):gmatch("(" .. NUMBER .. ")~?([%d.]*)") do
		local a = tonumber(first) or 0
		local b = tonumber(second) or a
		table.insert(bounds, { low = math.min(a, b), high = math.max(a, b) })
	end
	return bounds
end

---@param line string One without ranges
---@return number[]
function M.values(line)
	return core.pluck(M.bounds(line), "low")
end

---@param line string One without ranges
---@param values number[]
---@return string
function M.with_values(line, values)
	local index = 0
	return (line:gsub(NUMBER, function()
		index = index + 1
		return ("%.10g"):format(values[index])
	end))
end

---Whether a line with exact values is one of the rolls of a line with ranges.
---@param line string
---@param ranged string
---@return boolean
function M.is_roll_of(line, ranged)
	if M.shape(line) ~= M.shape(ranged) then
		return false
	end
	local values = M.values(line)
	for index, bound in ipairs(M.bounds(ranged)) do
		if not values[index] or values[index] < bound.low or values[index] > bound.high then
			return false
		end
	end
	return true
end

---@param roll number?
---@return number
function M.checked_roll(roll)
	if roll and (roll < 0 or roll > 1) then
		core.fail("`roll` is from 0 (the low end of every range) to 1 (the high end), not %g.", roll)
	end
	return roll or M.DEFAULT_ROLL
end

---@param line string
---@param roll number?
---@return string
function M.rolled(line, roll)
	return M.has_range(line) and (itemLib.applyRange(line, roll or M.DEFAULT_ROLL)) or line
end

---@type table<string, boolean>
local names_gems = setmetatable({}, {
	__index = function(known, keyword)
		known[keyword] = false
		for _, gem in pairs(data.gems) do
			if calcLib.gemIsType(setmetatable({ corrupted = true }, { __index = gem }), keyword, true) then
				known[keyword] = true
				break
			end
		end
		return known[keyword]
	end,
})

---PoB parses "+3 to Level of all ... Gems" whatever stands there, though no gem may answer to it.
---@param mods table[]
---@return boolean
function M.is_idle(mods)
	for _, mod in ipairs(mods) do
		for _, keyword in ipairs(mod.name == "GemProperty" and (mod.value.keywordList or { mod.value.keyword }) or {}) do
			if not names_gems[keyword] then
				return true
			end
		end
	end
	return false
end

---@param line string One without ranges
---@return table[]? mods None unless PoB calculates the line
function M.mods_of(line)
	local mods, rest = modLib.parseMod(line)
	return mods and not rest and not M.is_idle(mods) and mods or nil
end

---@param line string
---@return boolean
function M.is_calculated(line)
	return M.mods_of(M.rolled(line)) ~= nil
end

-- stylua: ignore
local TRIVIAL = {
	"^Has %d", "^Has no Sockets", "Light Radius", "Rarity of Items", "Quantity of Items", "Can have up to %d Crafted",
	"^Can be Anointed", "^Limited to", "Footprints", "^Item sells", "^Bonded:", "^Used when", "^Grants Skill",
	"Modifier magnitudes", "Character Size",
}

---Whether no player would miss this line, which PoB does not parse.
---@param line string
---@return boolean
function M.is_trivial(line)
	return core.matches_any(line, TRIVIAL)
end

---The line with the plus sign that PoB needs, if that is all it lacks.
---@param line string
---@return string
function M.signed(line)
	if not M.is_calculated(line) then
		local signed = line:gsub("%(?%d", "+%0", 1)
		return M.is_calculated(signed) and signed or line
	end
	return line
end

---Whether `text` has all the words of `query`, in any order and case.
---@param text string
---@param query string
---@return boolean
function M.has_words(text, query)
	local folded = core.fold(text)
	for word in query:gmatch("%S+") do
		if not folded:find(core.fold(word), 1, true) then
			return false
		end
	end
	return core.fold(query) ~= ""
end

return M
