-- The variables of one formula. Each belongs to a holder, which is the tree or an item's slot, and stands for the
-- modifiers of one kind in it, for one of an item's own numbers, or for something that changes the formula's shape.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local tape = require("bridge.formula.tape")

---@alias VariableKind
---| "sum" # Modifiers whose values add up; it is their total
---| "copies" # A modifier with a number that does not add up, such as "10% more"; it is how many there are
---| "switch" # A modifier without a number; it is how many there are, and a branch if PoB looks for it
---| "number" # One of an item's own
---| "shape" # Always a branch

---@class Variable
---@field kind VariableKind
---@field index integer? Set once it is in use
---@field mod table?
---@field name string? Of a number
---@field path string[]? From the item to the table that holds its number

---@class Holder
---@field by_key table<string, Variable>
---@field list Variable[]

---@alias Change table<integer, number> By the variables' indexes

---@class Variables
---@field count integer
---@field holders table<string, Holder>
---@field point number[] Where the recording under way is meant to be
---@field traced any[] The same, traced
---@field watches (Watch|{ count: any })[] Its switches
local Variables = {}
Variables.__index = Variables

---Modifiers that only pass another one on.
local CARRIERS = { MinionModifier = true, EnemyModifier = true }
---With one of these on a tag, two modifiers do not give what one of twice the value gives.
local LIMITS = { "limitTotal", "limitNegTotal", "floor" }
local LIMITING_TAGS = { Limit = true, PercentStat = true }
---More copies than this are a branch.
local USUAL_COPIES = 2

---@param mod table
---@return table
local function carried(mod)
	return CARRIERS[mod.name] and type(mod.value) == "table" and mod.value.mod and carried(mod.value.mod) or mod
end

---@param mod table
---@return VariableKind
local function kind_of(mod)
	local inner = carried(mod)
	local adds_up = inner.type == "BASE" or inner.type == "INC"
	local is_number = type(inner.value) == "number" and (adds_up or inner.type == "MORE")
	for _, tag in ipairs(inner == mod and mod or core.append({ unpack(mod) }, inner)) do
		if tag.type == "DisablesItem" then
			return "shape"
		end
		is_number = is_number and not tag.base
		adds_up = adds_up and not LIMITING_TAGS[tag.type] and not core.values(tag, LIMITS)[1]
	end
	return not is_number and "switch" or adds_up and "sum" or "copies"
end

---@param mod table
---@param without table? The modifier whose value is left out
---@return string
local function key_of(mod, without)
	local key, value = mod.name .. " " .. mod.type .. " " .. mod.flags .. " " .. mod.keywordFlags, mod.value
	for _, tag in ipairs(mod) do
		key = key .. core.key_of(tag)
	end
	if type(value) == "table" and value.mod then
		local rest = copyTable(value, true)
		rest.mod = key_of(value.mod, without)
		value = rest
	end
	return mod == without and key or key .. " " .. core.key_of(value)
end

---@type table<table, { key: string, kind: VariableKind, tags: integer }>
local described = setmetatable({}, { __mode = "k" })

---@param mod table
---@return string key, VariableKind kind, number amount
local function describe(mod)
	local known = described[mod]
	-- PoB2 adds a weapon set's condition to a passive's modifiers.
	if not known or known.tags ~= #mod then
		local kind = kind_of(mod)
		known = { key = key_of(mod, kind == "sum" and carried(mod) or nil), kind = kind, tags = #mod }
		described[mod] = known
	end
	return known.key, known.kind, known.kind == "sum" and carried(mod).value or 1
end

---@param mod table
---@param value any
---@return table
local function with_value(mod, value)
	local copy = copyTable(mod, true)
	if carried(mod) == mod then
		copy.value = value
	else
		copy.value = copyTable(mod.value, true)
		copy.value.mod = with_value(mod.value.mod, value)
	end
	return copy
end

---Without the tags that PoB fills in as it puts an item in a slot, such as that of "socketed gems".
---@param mod table
---@return table
local function in_any_slot(mod)
	local copy = copyTable(mod, true)
	for position = #mod, 1, -1 do
		if mod[position].type == "InSlot" or core.key_of(mod[position]):find("{%a+}") then
			table.remove(copy, position)
		end
	end
	return copy
end

---@return Variables
function Variables.new()
	return setmetatable({ count = 0, holders = {} }, Variables)
end

---Adds to a variable in a change.
---@param change Change
---@param holder_name string
---@param key string
---@param new Variable For a key that the holder lacks
---@param amount number
function Variables:add(change, holder_name, key, new, amount)
	local holder = self.holders[holder_name] or { by_key = {}, list = {} }
	if not holder.by_key[key] then
		self.count = self.count + 1
		self.holders[holder_name], holder.by_key[key] = holder, new
		new.index, new.mod = self.count, new.mod and copyTable(new.mod)
		table.insert(holder.list, new)
	end
	local index = holder.by_key[key].index --[[@as integer]]
	change[index] = (change[index] or 0) + amount
end

---@param change Change
---@param holder_name string
---@param mods table[]
---@param times number
function Variables:add_mods(change, holder_name, mods, times)
	for _, mod in ipairs(mods) do
		local key, kind, amount = describe(mod)
		self:add(change, holder_name, key, { kind = kind, mod = mod }, times * amount)
	end
end

---@param mod table
---@return boolean
function Variables.adds_up(mod)
	return select(2, describe(mod)) == "sum"
end

---Begins a recording. A variable is the difference from the build as it is.
---@param point number[]
function Variables:begin(point)
	self.point, self.traced, self.watches = point, {}, {}
	for index = 1, self.count do
		self.traced[index] = tape.input("variable", index, point[index])
	end
	for _, name in ipairs(core.sorted_keys(self.holders)) do
		for _, variable in ipairs(self.holders[name].list) do
			local count = self.traced[variable.index]
			if variable.kind == "shape" then
				tape.fixed(count)
			elseif variable.kind == "switch" then
				table.insert(self.watches, { mods = { in_any_slot(variable.mod) }, count = count })
			end
		end
	end
end

---A variable as a number that is `actual` in this recording. So a recording is right at its own point, even where
---changes do not add up as they were described.
---@param variable Variable
---@param actual number
---@return any
function Variables:at(variable, actual)
	local offset = actual - self.point[variable.index]
	-- Or rounding in the last digit would tell equal recordings apart.
	return self.traced[variable.index] + math.floor(offset * 1e9 + 0.5) / 1e9
end

---Makes a branch of each of a holder's variables, where they cannot be traced.
---@param holder_name string
function Variables:fix(holder_name)
	for _, variable in ipairs(self.holders[holder_name].list) do
		tape.fixed(self.traced[variable.index])
	end
end

---@param first table
---@param second table
---@return boolean
local function is_before(first, second)
	local first_key, _, first_amount = describe(first)
	local second_key, _, second_amount = describe(second)
	return first_key < second_key or first_key == second_key and first_amount < second_amount
end

---A holder's list, with variables in place of the modifiers that they stand for.
---@param holder_name string
---@param mods table[]
---@param source string?
---@return table
function Variables:traced_list(holder_name, mods, source)
	local holder, list, amounts = self.holders[holder_name] or { by_key = {}, list = {} }, compat.new("ModList"), {}
	for _, mod in ipairs(mods) do
		local key, kind, amount = describe(mod)
		local variable = holder.by_key[key]
		if variable and (kind == "sum" or kind == "copies") then
			amounts[variable] = (amounts[variable] or 0) + amount
		else
			list:AddMod(mod)
		end
	end
	-- PoB's order varies, and equal sums must be written alike.
	table.sort(list, is_before)
	local function add(variable, value)
		local mod = with_value(variable.mod, value)
		list:AddMod(source and modLib.setSource(mod, source) or mod)
	end
	for _, variable in ipairs(holder.list) do
		local actual = amounts[variable] or 0
		if variable.kind == "sum" then
			add(variable, self:at(variable, actual))
		elseif variable.kind == "copies" then
			local count, copies = self:at(variable, actual), math.max(actual, USUAL_COPIES)
			for before = 0, copies - 1 do
				add(variable, carried(variable.mod).value * math.max(math.min(count - before, 1), 0))
			end
			tape.fixed(math.max(count, copies))
		end
	end
	return list
end

return Variables
