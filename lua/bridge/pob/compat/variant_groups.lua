-- Later PoB gives some uniques versions, one for each patch that changed them, and sorts their variants into groups.
-- Such an item has one variant of each group at once.

local core = require("bridge.core")

local M = {}

---@param item Item
---@return integer[] groups Those that offer a choice in the item's version
function M.of(item)
	return core.filter(core.sorted_keys(item.variantGroups or {}), function(group)
		return item:GetVariantGroupOptions(group, false)[1]
	end)
end

---@param item Item
---@return boolean
function M.are_used(item)
	return next(item.variantGroups or {}) ~= nil
end

---@param item Item
---@param index integer A variant
---@return integer[] groups
function M.offering(item, index)
	return core.filter(M.of(item), function(group)
		return isValueInArray(item:GetVariantGroupOptions(group, false), index)
	end)
end

---@param item Item
---@param line table
---@return boolean
function M.is_in_version(item, line)
	return not line.versionList or line.versionList[item.selectedVersion] == true
end

---Selects the version that one of the queries names, or else today's.
---@param item Item
---@param queries string[]
---@return string[] others
function M.select_version(item, queries)
	local names = core.map(item.versionList or {}, core.fold)
	item.selectedVersion = names[1] and #names
	return core.filter(queries, function(query)
		local version = isValueInArray(names, core.fold(query))
		item.selectedVersion = version or item.selectedVersion
		return not version
	end)
end

---Gives each variant a group of its own.
---@param item Item
---@param chosen integer[]
---@param from integer
---@param taken table<integer, integer> The variant of each group
---@return boolean fits
local function place(item, chosen, from, taken)
	for _, group in ipairs(chosen[from] and M.offering(item, chosen[from]) or {}) do
		if not taken[group] then
			taken[group] = chosen[from]
			if place(item, chosen, from + 1, taken) then
				return true
			end
			taken[group] = nil
		end
	end
	return not chosen[from]
end

---The groups that are left keep their variants.
---@param item Item
---@param chosen integer[]
function M.select(item, chosen)
	local taken = {}
	if #chosen > #M.of(item) or not place(item, chosen, 1, taken) then
		local names = table.concat(core.values(item.variantList, chosen), " and ")
		core.fail("%s cannot have %s%s.", item.title, names, chosen[2] and " at once" or " in this version")
	end
	for group, index in pairs(item.variantGroupSelections) do
		taken[group] = taken[group] or not isValueInArray(chosen, index) and index or nil
	end
	item.variantGroupSelections = taken
	item:NormaliseVariantSelections()
end

return M
