-- Numbers that write down what is done to them. src/formula/graph.rs reads the tape.

local ffi = require("ffi")
local native = require("native")

local M = {}

---In the order of `Operation` in src/formula/graph.rs.
-- stylua: ignore
local OPERATIONS = {
	"constant", "variable", "hits", "add", "sub", "mul", "div", "pow", "min", "max", "floor", "ceil", "trunc", "abs",
	"exp", "log", "lt", "le", "eq",
}
local CODES = {}
for position, name in ipairs(OPERATIONS) do
	CODES[name] = position - 1
end

---An entry is an operation and two operands. One skill and the defences take about 11,000.
local MOST_ENTRIES = 500000

local entries = ffi.new("double[?]", 3 * MOST_ENTRIES)
local length, constants = 0, {}
---PoB keeps some numbers from one calculation to the next. Those of another recording than this count as plain.
local recording, recordings = 0, 0

---LuaJIT compares a number with a struct through its metamethods, but not with a table.
local Traced = ffi.typeof("struct { double value; int32_t entry; int32_t recording; }")

local plain_type, is_type = type, ffi.istype
local plain_math = {}
for name, member in pairs(math) do
	plain_math[name] = member
end

---@param value any
---@return boolean
local function is_traced(value)
	return plain_type(value) == "cdata" and is_type(Traced, value)
end

---@param number any
---@return any
local function value_of(number)
	if is_traced(number) then
		return number.value
	end
	return number
end

---@param number any
---@return boolean
local function is_live(number)
	return is_traced(number) and number.recording == recording
end

---@param operation string
---@param first number
---@param second number
---@return integer entry
local function write(operation, first, second)
	if length == MOST_ENTRIES then
		error("the calculation is too long to record")
	end
	entries[3 * length], entries[3 * length + 1], entries[3 * length + 2] = CODES[operation], first, second
	length = length + 1
	return length - 1
end

---@param number any
---@return integer
local function entry_of(number)
	if is_live(number) then
		return number.entry
	end
	local value = value_of(number) + 0
	local key = value == value and value or "nan"
	constants[key] = constants[key] or write("constant", value, 0)
	return constants[key]
end

---@param operation string
---@param first any
---@param second any
---@param value number
---@return any
local function result(operation, first, second, value)
	if not (is_live(first) or is_live(second)) then
		return value
	end
	return Traced(value, write(operation, entry_of(first), entry_of(second)), recording)
end

---@param operation string
---@param first any
---@param second any
---@param outcome boolean
---@return boolean outcome
local function branch(operation, first, second, outcome)
	if is_live(first) or is_live(second) then
		write(operation, entry_of(first), entry_of(second))
	end
	return outcome
end

---@param number any
---@param constant number
---@return boolean
local function is_plainly(number, constant)
	return plain_type(number) == "number" and number == constant
end

---For where only a plain number will do. Its value becomes a branch.
---@param number any
---@return any
function M.fixed(number)
	if is_traced(number) then
		branch("eq", number, number.value, true)
	end
	return value_of(number)
end

ffi.metatype(Traced, {
	__add = function(a, b)
		return is_plainly(a, 0) and b or is_plainly(b, 0) and a or result("add", a, b, value_of(a) + value_of(b))
	end,
	__sub = function(a, b)
		return is_plainly(b, 0) and a or result("sub", a, b, value_of(a) - value_of(b))
	end,
	__mul = function(a, b)
		local product = value_of(a) * value_of(b)
		if product == 0 and (is_plainly(a, 0) or is_plainly(b, 0)) then
			return 0
		end
		return is_plainly(a, 1) and b or is_plainly(b, 1) and a or result("mul", a, b, product)
	end,
	__div = function(a, b)
		local quotient = value_of(a) / value_of(b)
		return is_plainly(a, 0) and quotient == 0 and 0 or is_plainly(b, 1) and a or result("div", a, b, quotient)
	end,
	__mod = function(a, b)
		return a - math.floor(a / b) * b
	end,
	__pow = function(a, b)
		return result("pow", a, b, value_of(a) ^ value_of(b))
	end,
	__unm = function(a)
		return result("mul", -1, a, -a.value)
	end,
	__lt = function(a, b)
		return branch("lt", a, b, value_of(a) < value_of(b))
	end,
	__le = function(a, b)
		return branch("le", a, b, value_of(a) <= value_of(b))
	end,
	__eq = function(a, b)
		local first, second = value_of(a), value_of(b)
		return plain_type(first) == plain_type(second) and branch("eq", a, b, first == second)
	end,
	__concat = function(a, b)
		return value_of(a) .. value_of(b)
	end,
	__tostring = function(a)
		return tostring(a.value)
	end,
})

M.value_of, M.is_live, M.entry_of = value_of, is_live, entry_of

function M.begin()
	recordings = recordings + 1
	recording, length, constants = recordings, 0, {}
end

---@return userdata tape
function M.finish()
	recording = 0
	return native.bytes(ffi.string(entries, 24 * length))
end

---A number that the formula takes from outside.
---@param kind "variable"|"hits"
---@param index integer From 1
---@param value number
---@return any
function M.input(kind, index, value)
	return Traced(value, write(kind, index - 1, 0), recording)
end

---@param fn function
---@param plain fun(value: any): any
---@return function
local function on_plain_numbers(fn, plain)
	return function(...)
		local arguments, count = { ... }, select("#", ...)
		for position = 1, count do
			arguments[position] = plain(arguments[position])
		end
		return fn(unpack(arguments, 1, count))
	end
end

---@param name string
---@return fun(number: any): any
local function of_one(name)
	local plain = plain_math[name] or function(number)
		return (plain_math.modf(number))
	end
	return function(number)
		if is_traced(number) then
			return result(name, number, number, plain(number.value))
		end
		return plain(number)
	end
end

---@param name string
---@return fun(a: any, b: any, ...: any): any
local function of_many(name)
	local plain = plain_math[name]
	local function of_two(a, b)
		if is_traced(a) or is_traced(b) then
			return result(name, a, b, plain(value_of(a), value_of(b)))
		end
		return plain(a, b)
	end
	return function(best, ...)
		for position = 1, select("#", ...) do
			best = of_two(best, (select(position, ...)))
		end
		return best
	end
end

---Lets the standard library take traced numbers. PoB keeps these functions in locals, so this must come before it loads.
function M.install()
	local math, trunc, log, plain_tonumber = _G.math, of_one("trunc"), of_one("log"), tonumber
	for name, member in pairs(plain_math) do
		math[name] = plain_type(member) == "function" and on_plain_numbers(member, M.fixed) or member
	end
	for _, name in ipairs({ "floor", "ceil", "abs", "exp" }) do
		math[name] = of_one(name)
	end
	math.min, math.max = of_many("min"), of_many("max")
	math.pow = function(number, power)
		return number ^ power
	end
	math.sqrt = function(number)
		return is_traced(number) and number ^ 0.5 or plain_math.sqrt(number)
	end
	math.log = function(number, base)
		return base and log(number) / log(base) or log(number)
	end
	math.modf = function(number)
		if is_traced(number) then
			local whole = trunc(number)
			return whole, number - whole
		end
		return plain_math.modf(number)
	end
	_G.string.format = on_plain_numbers(string.format, value_of)
	_G.type = function(value)
		return is_traced(value) and "number" or plain_type(value)
	end
	_G.tonumber = function(value, base)
		return is_traced(value) and value or plain_tonumber(value, base)
	end
end

return M
