-- Small helpers that every bridge module uses.

local native = require("native")

local M = { DAMAGE_TYPES = { "Physical", "Fire", "Cold", "Lightning", "Chaos" } }

---@class Failure
---@field is_failure true
---@field message string
---@field missing string[]? Data that PoB lacks, relative to its script folder
---@field needs_update boolean? A newer PoB may know what this one does not

---@param template string
---@return Failure
function M.failure(template, ...)
	return { is_failure = true, message = template:format(...) }
end

---Ends the call with a message for the caller. Users' text goes in the arguments, never the template.
---@param template string
---@return any never So that it can stand after `or`
function M.fail(template, ...)
	return error(M.failure(template, ...), 0)
end

---The same for something of a league that this PoB has not heard of.
---@param template string
function M.fail_as_outdated(template, ...)
	local failure = M.failure(template, ...)
	failure.needs_update = true
	error(failure, 0)
end

---@param problem any What `pcall` caught
---@return boolean
function M.is_failure(problem)
	return type(problem) == "table" and problem.is_failure == true
end

---A sentence, with a leading space, that names the candidates most like `name`; empty if none is.
---@param name string
---@param candidates string[]
---@return string
function M.suggest(name, candidates)
	local closest = native.closest(name, candidates, 5)
	return closest[1] and (" Closest: %s."):format(table.concat(closest, ", ")) or ""
end

---The form in which names are compared: no case, spacing or punctuation.
---@param name string
---@return string
function M.fold(name)
	return (name:lower():gsub("[%s%p]", ""):gsub("\226\128[\152\153]", ""))
end

---Text without colour codes or surrounding space.
---@param text string
---@return string
function M.plain(text)
	return StripEscapes(text):match("^%s*(.*%S)") or ""
end

---@generic K
---@param map table<K, any>
---@return K[]
function M.sorted_keys(map)
	local keys = {}
	for key in pairs(map) do
		keys[#keys + 1] = key
	end
	table.sort(keys)
	return keys
end

---Applies `transform` to a list, leaving out nil and false results.
---@generic T, R
---@param list T[]
---@param transform fun(entry: T, index: integer): R?
---@return R[]
function M.map(list, transform)
	local results = {}
	for index, entry in ipairs(list) do
		results[#results + 1] = transform(entry, index) or nil
	end
	return results
end

---@generic T
---@param list T[]
---@param keep fun(entry: T): any
---@return T[]
function M.filter(list, keep)
	return M.map(list, function(entry)
		return keep(entry) and entry
	end)
end

---One field of each entry that has it.
---@param list table[]
---@param field string|integer
---@return any[]
function M.pluck(list, field)
	return M.map(list, function(entry)
		return entry[field]
	end)
end

---The entries whose field has this value, or without one, any.
---@generic T
---@param list T[]
---@param field string
---@param value any
---@return T[]
function M.where(list, field, value)
	return M.filter(list, function(entry)
		return entry[field] and (value == nil or entry[field] == value)
	end)
end

---@generic K, V
---@param map table<K, V>
---@param keys K[]? By default all, in order
---@return V[]
function M.values(map, keys)
	return M.map(keys or M.sorted_keys(map), function(key)
		return map[key]
	end)
end

---@generic T
---@param list T[]
---@return table<T, true>
function M.set_of(list)
	local set = {}
	for _, member in ipairs(list) do
		set[member] = true
	end
	return set
end

---@generic T
---@param list T[]
---@param more T[]
---@return T[] list
function M.append(list, more)
	return table.move(more, 1, #more, #list + 1, list)
end

---@param text string
---@param patterns string[]
---@return boolean
function M.matches_any(text, patterns)
	for _, pattern in ipairs(patterns) do
		if text:find(pattern) then
			return true
		end
	end
	return false
end

---A text that is the same for equal plain data.
---@param value any
---@return string
function M.key_of(value)
	if type(value) ~= "table" then
		return tostring(value)
	end
	local parts = {}
	for field, member in pairs(value) do
		parts[#parts + 1] = field .. "=" .. M.key_of(member)
	end
	table.sort(parts)
	return "{" .. table.concat(parts, ",") .. "}"
end

---Stands in for the table that `compute` gives, and calls it when it is first read.
---@param compute fun(): table
---@return table
function M.lazily(compute)
	local value
	return setmetatable({}, {
		__index = function(_, key)
			value = value or compute()
			return value[key]
		end,
	})
end

---A cache whose entries go once nothing else holds them.
---@return table
function M.weak_table()
	return setmetatable({}, { __mode = "v" })
end

---The first few of `names`, saying how many more there are.
---@param names string[]
---@param limit integer
---@return string
function M.some(names, limit)
	local shown = table.concat(names, ", ", 1, math.min(limit, #names))
	return #names > limit and ("%s and %d more"):format(shown, #names - limit) or shown
end

---@param count number
---@param noun string
---@return string
function M.counted(count, noun)
	return ("%g %s%s"):format(count, noun, count == 1 and "" or "s")
end

return M
