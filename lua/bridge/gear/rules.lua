-- Whether a set of modifiers can be on one item.

local affixes = require("bridge.gear.affixes")
local compat_items = require("bridge.compat.items")
local core = require("bridge.core")
local pool = require("bridge.gear.pool")

local M = {}

local MAX_INFLUENCES = 2
local MAX_ADDED_IMPLICITS = 2

---@param mods PoolMod[]
---@param matches fun(mod: PoolMod): any
---@return string[] ids
local function ids(mods, matches)
	return core.map(mods, function(mod)
		return matches(mod) and mod.id
	end)
end

---@param mods PoolMod[]
---@return table<string, integer> limits By source
local function source_limits(mods)
	local crafted = 1
	for _, mod in ipairs(mods) do
		crafted = tonumber(mod.lines[1]:match("^Can have up to (%d+) Crafted")) or crafted
	end
	return {
		crafted = crafted,
		essence = compat_items.essence_limit(),
		veiled = 1,
		desecrated = 1,
		eater = 1,
		exarch = 1,
	}
end

---@param item Item
---@param mods PoolMod[]
---@param fractured PoolMod?
---@param report Note
local function check_counts(item, mods, fractured, report)
	local function at_most(limit, what, matches)
		local found = ids(mods, matches)
		if #found > limit then
			local problem = "%s has room for %s, not %d (%s)."
			report(problem, item.baseName, core.counted(limit, what), #found, table.concat(found, ", "))
		end
	end
	local capacity, limits = affixes.capacity(item), source_limits(mods)
	for _, kind in ipairs({ "prefix", "suffix" }) do
		at_most(capacity[kind], kind .. " modifier", function(mod)
			return mod.kind == kind
		end)
	end
	for _, source in ipairs(core.sorted_keys(limits)) do
		at_most(limits[source], source .. " modifier", function(mod)
			return mod.source == source and mod ~= fractured
		end)
	end
	at_most(item.base.flask and 1 or MAX_ADDED_IMPLICITS, "added implicit or enchanted modifier", function(mod)
		return not pool.is_affix(mod)
	end)
end

---Some modifiers give their item tags that keep others from rolling.
---@param item Item
---@param mod PoolMod
---@param mods PoolMod[]
---@return PoolMod? other
function M.excluded_by(item, mod, mods)
	for _, other in ipairs(mod.source == "explicit" and mods or {}) do
		local tags = pool.tags(item)
		for _, tag in ipairs(other ~= mod and other.data.tags or {}) do
			tags[tag] = true
		end
		if other ~= mod and other.data.tags and item:GetModSpawnWeight(mod.data, tags) == 0 then
			return other
		end
	end
	return nil
end

---@param item Item
---@param mods PoolMod[]
---@param report Note
local function check_pairs(item, mods, report)
	local by_group = {}
	for _, mod in ipairs(mods) do
		local group = (pool.is_affix(mod) and "" or "implicit ") .. mod.group
		local other = M.excluded_by(item, mod, mods)
		if by_group[group] then
			report("%s and %s are of one group, %s; an item has only one.", by_group[group].id, mod.id, mod.group)
		elseif other then
			report("%s cannot roll beside %s.", mod.id, other.id)
		end
		by_group[group] = mod
	end
end

---@param mods PoolMod[]
---@param fractured PoolMod?
---@param report Note
local function check_influence(mods, fractured, report)
	local influences = {}
	for _, mod in ipairs(mods) do
		influences[mod.influence and mod.influence.display or ""] = true
	end
	influences[""] = nil
	local names = core.sorted_keys(influences)
	local eldritch = ids(mods, function(mod)
		return mod.source == "eater" or mod.source == "exarch"
	end)
	if #names > MAX_INFLUENCES then
		report("An item has at most %d influences, not %s.", MAX_INFLUENCES, table.concat(names, ", "))
	elseif names[1] and eldritch[1] then
		report("An item with %s influence cannot have the eldritch implicit %s.", names[1], eldritch[1])
	elseif names[1] and fractured then
		report("An item with %s influence cannot be fractured.", names[1])
	elseif fractured and not pool.is_affix(fractured) then
		report("Only a prefix or a suffix can be fractured, not %s.", fractured.id)
	end
end

---@param item Item Gives the base, the rarity and the item level
---@param mods PoolMod[] All that it would have
---@param fractured PoolMod? One of them
---@return string[] problems Empty if such an item can exist
function M.problems(item, mods, fractured)
	local problems = {}
	local function report(template, ...)
		table.insert(problems, template:format(...))
	end
	for _, mod in ipairs(mods) do
		-- The bench and essences give their modifiers at any item level.
		if item.itemLevel and mod.level > item.itemLevel and mod.source ~= "crafted" and mod.source ~= "essence" then
			report("%s needs item level %d, not %d.", mod.id, mod.level, item.itemLevel)
		end
	end
	check_pairs(item, mods, report)
	check_counts(item, mods, fractured, report)
	check_influence(mods, fractured, report)
	return problems
end

return M
