-- PoB's output as named numbers.

local M = {}

---JSON has no infinity, which is PoB's max hit for a damage type that the build is immune to.
local LARGEST = 1.7976931348623157e308

local NESTED = { "MainHand", "OffHand", "Minion" }

---@param value any
---@return number?
local function as_number(value)
	if type(value) == "boolean" then
		return value and 1 or 0
	elseif type(value) == "number" and value == value then
		return math.max(-LARGEST, math.min(LARGEST, value))
	end
	return nil
end

---@param into table<string, number>
---@param output Output
---@param prefix string
local function flatten(into, output, prefix)
	for name, value in pairs(output) do
		into[prefix .. name] = as_number(value)
	end
	for _, name in ipairs(NESTED) do
		if type(output[name]) == "table" then
			flatten(into, output[name], prefix .. name .. ".")
		end
	end
end

---Every number of an output; flags count as 0 or 1.
---@param output Output
---@return table<string, number>
function M.all(output)
	local stats = {}
	flatten(stats, output, "")
	return stats
end

---One number, by a name such as `Minion.CombinedDPS`.
---@param output Output
---@param name string
---@return number?
function M.get(output, name)
	---@type any
	local value = output[name]
	if value == nil and name:find(".", 1, true) then
		value = output
		for key in name:gmatch("[^.]+") do
			value = type(value) == "table" and value[key] or nil
		end
	end
	return as_number(value)
end

return M
