-- The lines above an item's affixes: its own implicits, eldritch ones, corruptions and enchantments.

local bases = require("bridge.build.item.bases")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local items = require("bridge.build.items")
local lines = require("bridge.build.item.lines")
local pool = require("bridge.build.item.pool")

local M = {}

local ELDRITCH_FLAGS = { eater = "tangle", exarch = "cleansing" }

---@class Implicit
---@field source "own"|"eater"|"exarch"|"corrupted"|"enchantment"|"anoint"
---@field mod PoolMod? If it is a known one
---@field mod_lines table[] The item's
---@field text string

---@class NewMod
---@field mod PoolMod
---@field lines string[] With their values

---An imported item does not say where its implicits come from, so its values have to.
---@param item Item
---@param mod_line table
---@param taken table<string, boolean> The sources that other lines have
---@return PoolMod?
local function recognise(item, mod_line, taken)
	local text = items.line_text(mod_line)
	local function is_rolled_from(ranged)
		return lines.is_roll_of(text, ranged)
	end
	local marked = mod_line.eater and "eater" or mod_line.exarch and "exarch"
	if not marked and core.filter(lines.split(item.base.implicit or ""), is_rolled_from)[1] then
		return nil
	end
	local may_be_eldritch = item.rarity ~= "UNIQUE" and item.base.armour ~= nil
	return core.filter((item.corrupted or may_be_eldritch) and pool.of(item) or {}, function(mod)
		local is_possible = pool.is_eldritch(mod) and may_be_eldritch and not taken[mod.source]
			or mod.source == "corrupted" and item.corrupted
		return is_possible and (not marked or mod.source == marked) and is_rolled_from(mod.lines[1])
	end)[1]
end

---@param item Item
---@return Implicit[]
function M.on(item)
	local found, taken = {}, {}
	for _, list in ipairs({ "enchantModLines", "implicitModLines" }) do
		for _, mod_line in ipairs(item[list]) do
			local text, last = items.line_text(mod_line), found[#found]
			local is_enchant = list == "enchantModLines"
			local goes_on = last and last.mod and last.mod.lines[#last.mod_lines + 1]
			if goes_on and lines.shape(goes_on) == lines.shape(text) then
				last.mod_lines[#last.mod_lines + 1], last.text = mod_line, last.text .. " / " .. text
			elseif item:CheckModLineVariant(mod_line) then
				local mod = is_enchant == compat_items.corruption_enchants() and recognise(item, mod_line, taken) or nil
				local source = mod and mod.source
					or is_enchant and (text:find("^Allocates ") and "anoint" or "enchantment")
					or mod_line.eater and "eater"
					or mod_line.exarch and "exarch"
					or "own"
				taken[source] = true
				table.insert(found, { source = source, mod = mod, mod_lines = { mod_line }, text = text })
			end
		end
	end
	return found
end

---What has to go for a new modifier. A corruption takes the place of one eldritch implicit at random; here, the last.
---@param present Implicit[]
---@param mod PoolMod
---@return Implicit[]
function M.displaced(present, mod)
	local is_corruption = mod.source == "corrupted"
	local source = (is_corruption or pool.is_eldritch(mod)) and mod.source or "enchantment"
	local gone = core.filter(present, function(old)
		return old.source == source or old.source == "own" and mod.kind == "implicit"
	end)
	return is_corruption
			and mod.kind == "implicit"
			and not gone[1]
			and {
				core.filter(present, function(old)
					return ELDRITCH_FLAGS[old.source]
				end)[2],
			}
		or gone
end

---@param item Item A copy, which this changes
---@param gone Implicit[] Of that copy
function M.remove(item, gone)
	for _, old in ipairs(gone) do
		for _, list in ipairs({ "enchantModLines", "implicitModLines" }) do
			item[list] = core.filter(item[list], function(mod_line)
				return not isValueInArray(old.mod_lines, mod_line)
			end)
		end
		if ELDRITCH_FLAGS[old.source] then
			item[ELDRITCH_FLAGS[old.source]] = nil
		end
	end
end

---Those that are added together do not displace each other.
---@param item Item A copy, which this changes
---@param added NewMod[]
---@return Implicit[] gone
function M.add(item, added)
	local present, gone = M.on(item), {}
	for _, new in ipairs(added) do
		for _, old in ipairs(M.displaced(present, new.mod)) do
			gone[#gone + 1] = not isValueInArray(gone, old) and old or nil
		end
	end
	M.remove(item, gone)
	for _, new in ipairs(added) do
		local mod = new.mod
		for _, text in ipairs(new.lines) do
			local mod_line = mod.kind == "enchant" and compat_items.enchant_line(text) or { line = text }
			mod_line.eater, mod_line.exarch = mod.source == "eater" or nil, mod.source == "exarch" or nil
			table.insert(mod.kind == "enchant" and item.enchantModLines or item.implicitModLines, mod_line)
		end
		item.corrupted = item.corrupted or mod.source == "corrupted"
		if ELDRITCH_FLAGS[mod.source] then
			item[ELDRITCH_FLAGS[mod.source]] = true
		end
	end
	return gone
end

---An item always has its base's implicits, or others in their place.
---@param item Item A copy, which this changes
function M.restore_own(item)
	for _, text in ipairs(item.implicitModLines[1] and {} or bases.implicit_lines(item.base)) do
		table.insert(item.implicitModLines, { line = (text:gsub("^%b{}", "")) })
	end
end

return M
