-- Rewrites PoB's calculation as it loads, at the few places where Lua itself takes only plain numbers. No file changes.

local files = require("host.files")
local hits = require("bridge.formula.hits")
local native = require("native")
local tape = require("bridge.formula.tape")

local M = {}

---All that the calculation knows by name, such as a few uniques.
---@type table<string, true>
M.names = {}

---@param limits string Of a numeric `for`
---@return string
local function with_fixed_limits(limits)
	local masked = limits:gsub("%b()", function(call)
		return (call:gsub(",", "\0"))
	end)
	return (masked:gsub("[^,]+", "__fixed(%0)"):gsub("%z", ","))
end

---@param text string
---@return string
local function rewritten(text)
	text = text:gsub("(\n[ \t]*for [%w_]+ ?= ?)([^\n]-)( do%f[%W])", function(head, limits, tail)
		return head .. with_fixed_limits(limits) .. tail
	end)
	-- As a key, a traced number would find nothing, in silence.
	text = text:gsub("%[([%w_%.]*[Ll]evel)%]", "[__fixed(%1)]")
	text = text:gsub("function numberOfHitsToDie%(", "function numberOfHitsToDie (")
	return (text:gsub("numberOfHitsToDie%(DamageIn%)", "__hits(numberOfHitsToDie, DamageIn)"))
end

function M.install()
	_G.__fixed, _G.__hits = tape.fixed, hits.cut_out
	local load = files.load
	files.load = function(path)
		local text = path:find("^Modules/Calc") and native.read(path)
		if not text then
			return load(path)
		end
		for name in text:gmatch('"(%u[^",\n]*)') do
			M.names[name] = true
		end
		return native.compile(rewritten(text), path .. " (recorded)")
	end
end

return M
