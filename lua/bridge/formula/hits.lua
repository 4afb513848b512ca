-- PoB counts the hits to death in a loop, whose path changes with every input. This cuts the loop out of a recording:
-- it becomes one entry, whose inputs are the traced numbers that it reads. src/formula/fit.rs stands in for it.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local tape = require("bridge.formula.tape")

local M = {}

---@class Loop
---@field signature string Equal for loops that give the same for the same inputs
---@field inputs integer[] Entries of the tape
---@field run (fun(inputs: number[]): number)? PoB's own loop on other inputs

---Those of the recording under way, if one is.
---@type Loop[]?
M.loops = nil

---@param count function
---@param stand_ins table<string, any> For its upvalues of these names
---@param damage table
---@return number
local function count_with(count, stand_ins, damage)
	local originals = {}
	for name, stand_in in pairs(stand_ins) do
		local original, place = compat.upvalue(count, name)
		assert(place, "PoB's count of hits has changed")
		originals[place] = original
		debug.setupvalue(count, place, stand_in)
	end
	local ok, hits = pcall(count, damage)
	for place, original in pairs(originals) do
		debug.setupvalue(count, place, original)
	end
	assert(ok, hits)
	return hits
end

---@param count fun(damage: table): number PoB's loop
---@param damage table
---@return any hits
function M.cut_out(count, damage)
	if not M.loops then
		return count(damage)
	end
	local output, database = compat.upvalue(count, "output"), compat.upvalue(count, "modDB")
	local read, found = {}, {}

	---@param input fun(name: string, value: any): any
	---@return number hits, table written
	local function run(input)
		local own, written = {}, {}
		for name, value in pairs(damage) do
			own[name] = input("damage." .. name, value)
		end
		local figures = setmetatable({}, {
			__index = function(_, name)
				return written[name] or input(name, output[name])
			end,
			__newindex = written,
		})
		local modifiers = setmetatable({}, {
			__index = function(methods, method)
				methods[method] = function(_, ...)
					local name = select(-1, ...)
					found[name] = found[name] or { database[method](database, ...) }
					return input(name, found[name][1])
				end
				return methods[method]
			end,
		})
		local actor = { output = figures, modDB = modifiers }
		return count_with(count, { output = figures, modDB = modifiers, actor = actor }, own), written
	end

	local hits, written = run(function(name, value)
		read[name] = value
		return tape.value_of(value)
	end)
	local loop, places, parts = { inputs = {} }, {}, {}
	for _, name in ipairs(core.sorted_keys(read)) do
		if tape.is_live(read[name]) then
			table.insert(loop.inputs, tape.entry_of(read[name]))
			places[name] = #loop.inputs
		end
		table.insert(parts, places[name] and name or name .. "=" .. tostring(read[name]))
	end
	loop.signature = table.concat(parts, ",")
	loop.run = function(inputs)
		return (run(function(name, value)
			return inputs[places[name]] or tape.value_of(value)
		end))
	end
	-- What it adds up on the way, such as the damage that can be recouped, stays as it is here.
	for name, value in pairs(written) do
		output[name] = value
	end
	table.insert(M.loops, loop)
	return tape.input("hits", #M.loops, hits)
end

return M
