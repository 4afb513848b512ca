-- What the modules here hand to src/advice/ranking.rs.

local core = require("bridge.core")

local M = {}

---@class Candidate
---@field id string Breaks ties
---@field name string
---@field family string? Of the candidates that share one, only the best gets a row
---@field details table? The fields of `Details` in src/advice/candidate.rs
---@field probe table[]? Tweaks; without them the edits themselves are measured
---@field edits table[]
---@field inexact boolean?
---@field blind boolean?
---@field breaks string[]?
---@field unmeasured string[]?

---Edits take ids as text.
---@param ids integer[]
---@return string[]
function M.texts(ids)
	return core.map(ids, function(id)
		return tostring(id)
	end)
end

---A number that sorts as text in the order that it has as a number.
---@param id integer
---@return string
function M.sortable(id)
	return ("%08d"):format(id)
end

---@param lines string[]
---@return string
function M.stats(lines)
	return (table.concat(lines, " / "):gsub("%s*\n%s*", " "))
end

---The level that advice must stay within: the caller's, or else the character's.
---@param build Build
---@param max_level integer?
---@return integer
function M.level_limit(build, max_level)
	return max_level or build.characterLevelAutoMode and 100 or build.characterLevel
end

return M
