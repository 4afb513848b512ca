-- Where items differ between the games.

local M = {}

---Exceptional and corrupted items have two sockets more than currency can add, and PoB's limit counts them.
local EXTRAORDINARY_SOCKETS = 2

---@return boolean
function M.has_runes()
	return data.itemMods.Runes ~= nil
end

---@return boolean
function M.has_cluster_jewels()
	return data.itemBases["Large Cluster Jewel"] ~= nil
end

---@param base table
---@return integer
function M.ordinary_rune_sockets(base)
	return M.has_runes() and base.socketLimit and math.max(1, base.socketLimit - EXTRAORDINARY_SOCKETS) or 0
end

---A line for an item's `enchantModLines`; one game's PoB marks it as crafted, the other's as an enchantment.
---@param text string
---@return table
function M.enchant_line(text)
	return { line = text, [M.has_runes() and "enchant" or "crafted"] = true }
end

---Whether corruption adds an enchantment, rather than replacing the implicit modifiers.
---@return boolean
function M.corruption_enchants()
	return data.itemMods.Corruption ~= nil
end

---Whether there are oils that anoint corrupted and mirrored items.
---@return boolean
function M.anoints_corrupted_items()
	return not M.has_runes()
end

---How many modifiers that only essences give an item can have, besides a fractured one.
---@return integer
function M.essence_limit()
	return M.has_runes() and 2 or 1
end

---@return { key: string, display: string }[] influences Those that bring prefixes and suffixes
function M.influences()
	return itemLib.influenceInfo and itemLib.influenceInfo.default or {}
end

---@param essence table
---@param item Item
---@return string? id, table? mod What the essence gives this item
function M.essence_mod(essence, item)
	local id = essence.mods[item.base.subType] or essence.mods[item.type]
	return id, id and (item.affixes[id] or data.itemMods.Exclusive and data.itemMods.Exclusive[id])
end

---@param base table
---@return integer? percent The most that currency gives, on a base that takes quality
function M.full_quality(base)
	if M.has_runes() then
		return base.type ~= "Charm" and base.quality or nil
	end
	return (base.armour or base.weapon or base.flask or base.tincture) and 20 or nil
end

---Whether PoB has a table of what each seed of this timeless jewel does.
---@param title string
---@return boolean
function M.knows_seeds(title)
	return isValueInArray(data.timelessJewelTypes or {}, title) ~= nil
end

---Whether what a jewel does depends on the allocated way from its socket to the class's start, as with Split
---Personality and Zorath's Abyss jewel. PoB finds that way only when it rebuilds the tree.
---@param item Item?
---@return boolean
function M.follows_the_way(item)
	local jewel = item and item.jewelData or {}
	local conqueror = jewel.conqueredBy and jewel.conqueredBy.conqueror or {}
	return jewel.jewelIncEffectFromClassStart ~= nil or conqueror.type == "abyss_special"
end

---@param build Build
---@return integer
function M.charm_limit(build)
	local mods = build.calcsTab.mainEnv.modDB
	return mods:Override(nil, "CharmLimit") or mods:Sum("BASE", nil, "CharmLimit")
end

return M
