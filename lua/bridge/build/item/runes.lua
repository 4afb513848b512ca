-- Runes, soul cores and idols in the sockets of Path of Exile 2's items.

local compat = require("bridge.pob.compat")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local session = require("bridge.pob.session")

local M = {}

M.EMPTY = "None"

---PoB keeps an item's rune lines as they are while one of its runes has a name that it does not know.
local UNRECOGNISED = "Unrecognised Rune"

---@class Rune
---@field name string
---@field level integer The character level that it needs
---@field lines string[] What it gives on this kind of item

---@param item Item
---@return Rune[] runes Those that the item can take, by name
function M.list(item)
	if not compat_items.has_runes() or not item.base.socketLimit then
		return {}
	end
	local by_name = {}
	for _, entry in ipairs(session.any_build().itemsTab:GetValidRunesForItem(item)) do
		local mod = (data.itemMods.Runes[entry.name] or {})[entry.slot]
		if mod then
			local rune = by_name[entry.name] or { name = entry.name, level = entry.req or 0, lines = {} }
			for _, line in ipairs(mod) do
				rune.lines[#rune.lines + 1] = not isValueInArray(rune.lines, line) and line or nil
			end
			by_name[entry.name] = rune
		end
	end
	return core.values(by_name)
end

---What later PoB2 says of a rune besides its modifiers, which is the same for every kind of item.
---@param name string
---@return { limit: integer?, limitId: string?, isSocketBound: boolean? }
local function facts_of(name)
	return core.values((data.itemMods.Runes or {})[name] or {})[1] or {}
end

---@param name string
---@return Claim? claim For a rune of which a character can have only so many, or of whose kind
function M.limit(name)
	local facts = facts_of(name)
	return facts.limit and { key = "rune " .. (facts.limitId or name), room = facts.limit }
end

---Whether it can never leave its socket.
---@param name string
---@return boolean
function M.is_bound(name)
	return facts_of(name).isSocketBound == true
end

---@param item Item
---@param name string
---@return string name As PoB spells it
function M.find(item, name)
	if not compat_items.has_runes() then
		core.fail("Only Path of Exile 2 has runes.")
	elseif not item.base.socketLimit then
		core.fail("%s cannot have rune sockets.", item.name)
	end
	local folded = core.fold(name)
	if folded == "none" then
		return M.EMPTY
	end
	local names = core.pluck(M.list(item), "name")
	for _, candidate in ipairs(names) do
		if core.fold(candidate) == folded then
			return candidate
		end
	end
	for candidate in pairs(data.itemMods.Runes) do
		if core.fold(candidate) == folded then
			core.fail("%s cannot be socketed in %s (%s).", candidate, item.name, item.type)
		end
	end
	error(core.failure("No rune is named %q.%s", name:sub(1, 80), core.suggest(name, names)), 0)
end

---@param item Item
---@return string[] names One for each socket
function M.on(item)
	local names = {}
	for index = 1, item.itemSocketCount or 0 do
		names[index] = item.runes[index] or M.EMPTY
	end
	return names
end

---@param item Item
---@return string[] names One for each socket that the item has or can be given
function M.sockets(item)
	local names = M.on(item)
	local is_fixed = item.corrupted or item.mirrored or item.sanctified or (item.jewelSocketCount or 0) > 0
	for index = #names + 1, is_fixed and 0 or compat_items.ordinary_rune_sockets(item.base) do
		names[index] = M.EMPTY
	end
	return names
end

---@param item Item
---@return boolean
function M.all_known(item)
	return not core.map(M.on(item), function(name)
		return name ~= M.EMPTY and not data.itemMods.Runes[name]
	end)[1]
end

---A copy of the item with one socket for each of these names.
---@param item Item
---@param names string[]
---@return Item
function M.with(item, names)
	local changed = compat.new("Item", item:BuildRaw())
	changed.runes, changed.itemSocketCount = names, #names
	changed:UpdateRunes()
	return compat.new("Item", changed:BuildRaw())
end

---@param item Item
---@return string
local function rune_text(item)
	local texts = core.map(item.runeModLines, function(line)
		return not line.line:find("^Bonded:") and line.line
	end)
	table.sort(texts)
	return table.concat(texts, "\n")
end

---The game shows only what runes give. PoB guesses their names and from then on goes by the names,
---which loses or changes the lines when the guess is wrong. This keeps the lines in that case.
---@param item Item Just parsed
---@return Item item The same one
function M.settle(item)
	if not (item.runeModLines and item.runeModLines[1]) or item.raw:find("\nRune: ") then
		return item
	end
	local rescaled = core.pluck(item.runeModLines, "socketedRuneEffectAlreadyApplied")[1]
	if not rescaled and rune_text(compat.new("Item", item:BuildRaw())) ~= rune_text(item) then
		for _, line in ipairs(item.runeModLines) do
			if not line.runeCount and not line.bonded then
				table.insert(item.runes, UNRECOGNISED)
			end
		end
		item.itemSocketCount = math.max(item.itemSocketCount, 1)
		item.runes[math.max(1, math.min(#item.runes, item.itemSocketCount))] = UNRECOGNISED
	end
	return item
end

return M
