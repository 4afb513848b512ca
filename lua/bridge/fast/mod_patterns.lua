-- To read one modifier line, PoB tries thousands of patterns on it. This hands PoB's own search only
-- the patterns whose fixed text occurs in the line.

local compat = require("bridge.pob.compat")

local M = { name = "indexed modifier patterns" }

local KEY_LENGTH = 4

---@class PatternIndex
---@field by_key table<string, string[]> Patterns by a piece of the text that they need
---@field always string[] Those without such a piece

---The stretches of text that a Lua pattern must match as they stand.
---@param pattern string
---@return fun(): string?
local function fixed_texts(pattern)
	if pattern:find("%%[bf]") then
		return (""):gmatch(".")
	end
	local marked = pattern:gsub("%%.", "\0"):gsub("%[.[^%]]*%]", "\0"):gsub(".[?*-]", "\0")
	return marked:gmatch("[^%z^$().+?*-]+")
end

---@param patterns table<string, any>
---@param plain boolean?
---@return PatternIndex
local function build_index(patterns, plain)
	local by_key, always = {}, {}
	for pattern in pairs(patterns) do
		local longest = plain and pattern or ""
		if not plain then
			for text in fixed_texts(pattern) do
				longest = #text > #longest and text or longest
			end
		end
		local list = always
		if #longest >= KEY_LENGTH then
			local from = math.floor((#longest - KEY_LENGTH) / 2) + 1
			local key = longest:sub(from, from + KEY_LENGTH - 1)
			list = by_key[key] or {}
			by_key[key] = list
		end
		list[#list + 1] = pattern
	end
	return { by_key = by_key, always = always }
end

function M.install()
	local parse = compat.upvalue(modLib.parseMod, "parseMod")
	local scan, position = compat.upvalue(parse or print, "scan")
	if
		not position
		or type(scan) ~= "function"
		or table.concat(compat.parameters(scan), ",") ~= "patternList,plain"
	then
		return false
	end

	---PoB's lists of patterns are complete once its parser has loaded.
	---@type table<boolean, table<table, PatternIndex>>
	local indexes = { [true] = setmetatable({}, { __mode = "k" }), [false] = setmetatable({}, { __mode = "k" }) }
	debug.setupvalue(parse, position, function(line, patterns, plain)
		local known = indexes[not not plain]
		known[patterns] = known[patterns] or build_index(patterns, plain)
		local index, lower, candidates = known[patterns], line:lower(), {}
		for _, pattern in ipairs(index.always) do
			candidates[pattern] = patterns[pattern]
		end
		for from = 1, #lower - KEY_LENGTH + 1 do
			local list = index.by_key[lower:sub(from, from + KEY_LENGTH - 1)]
			for at = 1, list and #list or 0 do
				candidates[list[at]] = patterns[list[at]]
			end
		end
		return scan(line, candidates, plain)
	end)
	return true
end

return M
