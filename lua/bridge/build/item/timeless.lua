-- Timeless jewels, by conqueror and seed.

local core = require("bridge.core")
local lines = require("bridge.build.item.lines")
local uniques = require("bridge.build.item.uniques")

local M = {}

---@class Conqueror
---@field name string
---@field jewel Item The unique in PoB's list
---@field variant integer
---@field line string With the range of seeds

---@return Conqueror[]
function M.conquerors()
	local conquerors = {}
	for _, unique in ipairs(uniques.list()) do
		for _, variant in ipairs(unique.baseName == "Timeless Jewel" and uniques.variants(unique) or {}) do
			local line = uniques.variant_lines(unique, variant.index)[1] or ""
			local name = variant.name:match("^%a+")
			if lines.has_range(line) and name and line:find(name, 1, true) then
				table.insert(conquerors, { name = name, jewel = unique, variant = variant.index, line = line })
			end
		end
	end
	return conquerors
end

---@param conqueror Conqueror
---@return number low, number high, number step
function M.seeds(conqueror)
	local range = lines.bounds(conqueror.line)[1]
	-- PoB's table for a jewel whose seeds are far apart counts them in steps.
	local entries = (data.timelessJewelSeedMax or {})[isValueInArray(
		data.timelessJewelTypes or {},
		conqueror.jewel.title
	)]
	return range.low, range.high, entries and range.high / entries or 1
end

---@param choices { seed: integer, conqueror: string, jewel: string?, variants: string[]? }
---@return Item
function M.make(choices)
	local jewel = choices.jewel and uniques.find(choices.jewel)
	local offered = core.filter(M.conquerors(), function(conqueror)
		return (not jewel or conqueror.jewel == jewel)
	end)
	local conqueror = core.filter(offered, function(candidate)
		return core.fold(candidate.name) == core.fold(choices.conqueror)
	end)[1]
	if jewel and not offered[1] then
		core.fail("%s is no timeless jewel.", jewel.title)
	elseif not conqueror then
		local names = core.pluck(offered, "name")
		local whose = jewel and jewel.title or "a timeless jewel"
		core.fail(
			"%q is no conqueror of %s. Choices: %s.",
			choices.conqueror:sub(1, 80),
			whose,
			table.concat(names, ", ")
		)
	end
	local low, high, step = M.seeds(conqueror)
	if choices.seed < low or choices.seed > high or choices.seed % step ~= 0 then
		local steps = step > 1 and (" in steps of %d"):format(step) or ""
		core.fail(
			"The seeds of %s run from %d to %d%s; %d is none.",
			conqueror.jewel.title,
			low,
			high,
			steps,
			choices.seed
		)
	end
	return uniques.make(conqueror.jewel.name, {
		variants = { conqueror.variant, unpack(choices.variants or {}) },
		rolls = { (conqueror.line:gsub("%b()", ("%d"):format(choices.seed), 1)) },
	})
end

return M
