-- Whether a set of modifiers can be on one item. The rules are claims, so that a search only has to count them.

local affixes = require("bridge.build.item.affixes")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local pool = require("bridge.build.item.pool")

local M = {}

local MAX_INFLUENCES = 2
local MAX_ADDED_IMPLICITS = 2

---@class Claim One place among a limited number
---@field key string
---@field room integer
---@field kind "group"|"pair"|nil Otherwise the key is the noun for what is counted

---@param mod PoolMod
---@return integer? count How many bench crafts it allows
function M.crafts_allowed(mod)
	return tonumber(mod.lines[1]:match("^Can have up to (%d+) Crafted")) --[[@as integer?]]
end

---Some modifiers give their item tags that keep others from rolling.
---@param item Item
---@param mods PoolMod[]
---@return table<PoolMod, Claim[]>
local function pair_claims(item, mods)
	local claims = {}
	for _, giver in ipairs(mods) do
		local tags = giver.data.tags and pool.tags(item)
		local blocks = core.filter(tags and mods or {}, function(mod)
			return mod ~= giver and mod.source == "explicit" and item:GetModSpawnWeight(mod.data, tags) > 0
		end)
		for _, tag in ipairs(giver.data.tags or {}) do
			tags[tag] = true
		end
		for _, mod in ipairs(blocks) do
			local is_blocked = item:GetModSpawnWeight(mod.data, tags) == 0
			for _, one in ipairs(is_blocked and { mod, giver } or {}) do
				claims[one] = claims[one] or {}
				table.insert(
					claims[one],
					{ key = ("%s cannot roll beside %s."):format(mod.id, giver.id), room = 1, kind = "pair" }
				)
			end
		end
	end
	return claims
end

---What each of these modifiers takes up on the item. A fractured one counts towards no source's limit.
---@param item Item
---@param mods PoolMod[]
---@param fractured PoolMod?
---@return Claim[][]
function M.claims(item, mods, fractured)
	local capacity, pairs_of = affixes.capacity(item), pair_claims(item, mods)
	local limits = { essence = compat_items.essence_limit(), veiled = 1, desecrated = 1, eater = 1, exarch = 1 }
	limits.crafted = core.map(mods, M.crafts_allowed)[1] or 1
	return core.map(mods, function(mod)
		local claims, is_affix = pairs_of[mod] or {}, pool.is_affix(mod)
		table.insert(claims, 1, { key = (is_affix and "" or "implicit ") .. mod.group, room = 1, kind = "group" })
		local is_enchantment = mod.kind == "enchant" and mod.source ~= "corrupted"
		local place = is_affix and mod.kind or is_enchantment and "enchanted" or "added implicit"
		table.insert(
			claims,
			{ key = place .. " modifier", room = capacity[place] or is_enchantment and 1 or MAX_ADDED_IMPLICITS }
		)
		local limit = mod ~= fractured and limits[mod.source]
		claims[#claims + 1] = limit and { key = mod.source .. " modifier", room = limit } or nil
		return claims
	end)
end

---Today's game puts some modifiers in one group that PoB's data tells apart. Older items may have both.
---@param mod PoolMod
---@return string?
local function todays_group(mod)
	local group = mod.group
	local is_typed = core.matches_any(group, core.DAMAGE_TYPES)
	if group:find("GemLevel") and group:find("^Global") and (is_typed or mod.kind == "suffix") then
		return "skill levels"
	elseif group:find("WeaponSpellDamage$") or group:find("DamageWeaponPrefix") then
		return "caster damage"
	end
	return group:find("^SpellAdded") and is_typed and "added spell damage" or nil
end

---The claims for an item that is yet to be made or bought.
---@param item Item
---@param mods PoolMod[]
---@return Claim[][]
function M.todays_claims(item, mods)
	local all = M.claims(item, mods)
	for index, mod in ipairs(mods) do
		local group = todays_group(mod)
		all[index][#all[index] + 1] = group and { key = group, room = 1 }
	end
	return all
end

---What the lines of an item take up that no known affix explains. Each may be a prefix or a suffix.
---@param item Item
---@param known Affixes
---@return Claim[]
function M.unknown_claims(item, known)
	local claims = {}
	for index = 1, 2 * #known.unknown do
		claims[index] = { key = index % 2 == 0 and "prefix modifier" or "suffix modifier", room = 0 }
	end
	local has_craft = data.masterMods and core.where(item.explicitModLines, "crafted")[1]
	if has_craft and not core.where(known.affixes, "crafted")[1] then
		table.insert(claims, { key = "crafted modifier", room = 0 })
	end
	return claims
end

---@param item Item
---@param mods PoolMod[]
---@param fractured PoolMod?
---@param report Note
local function check_claims(item, mods, fractured, report)
	local holders, distinct = {}, {}
	for index, claims in ipairs(M.claims(item, mods, fractured)) do
		for _, claim in ipairs(claims) do
			distinct[#distinct + 1] = not holders[claim.key] and claim or nil
			holders[claim.key] = holders[claim.key] or {}
			table.insert(holders[claim.key], mods[index].id)
		end
	end
	for _, claim in ipairs(distinct) do
		local found = holders[claim.key]
		if #found > claim.room and claim.kind == "group" then
			report("%s and %s are of one group, %s; an item has only one.", found[1], found[2], claim.key)
		elseif #found > claim.room and claim.kind == "pair" then
			report("%s", claim.key)
		elseif #found > claim.room then
			local room = core.counted(claim.room, claim.key)
			report("%s has room for %s, not %d (%s).", item.baseName, room, #found, table.concat(found, ", "))
		end
	end
end

---@param item Item
---@param mods PoolMod[]
---@param fractured PoolMod?
---@param report Note
local function check_influence(item, mods, fractured, report)
	local influences = {}
	for _, influence in ipairs(compat_items.influences()) do
		influences[influence.display] = item[influence.key] or nil
	end
	for _, mod in ipairs(mods) do
		influences[mod.influence and mod.influence.display or ""] = true
	end
	influences[""] = nil
	local names = core.sorted_keys(influences)
	local eldritch = core.pluck(core.filter(mods, pool.is_eldritch), "id")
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
	check_claims(item, mods, fractured, report)
	check_influence(item, mods, fractured, report)
	return problems
end

return M
