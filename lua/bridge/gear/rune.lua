-- Runes, soul cores and idols, each in the socket of each item that gives the least.

local limits = require("bridge.build.item.limits")
local moves = require("bridge.probe.moves")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local items = require("bridge.build.items")
local lines = require("bridge.build.item.lines")
local runes = require("bridge.build.item.runes")
local slots = require("bridge.build.item.slots")

local M = {}

---@param build Build
---@param args OptionArgs
---@return table
function M.survey(build, args)
	if not compat_items.has_runes() then
		core.fail("This game has no runes.")
	end
	local places, unknown = {}, {}
	for _, slot in ipairs(args.slot and slots.matching(build, args.slot) or items.existing_slots(build)) do
		local item, name, seen =
			not items.on_other_weapon_set(build, slot) and items.in_slot(build, slot), slot.slotName, {}
		if item and item.base.socketLimit and not runes.all_known(item) then
			table.insert(unknown, name)
		elseif item and item.base.socketLimit then
			for socket, rune in ipairs(runes.sockets(item)) do
				local emptied = { kind = "rune", slot = name, socket = socket, rune = runes.EMPTY }
				places[#places + 1] = not (seen[rune] or runes.is_bound(rune))
						and { id = name .. "|" .. socket, probe = { emptied } }
					or nil
				seen[rune] = true
			end
		end
	end
	local note = unknown[1] and ("Left out, as PoB does not know their runes: %s."):format(table.concat(unknown, ", "))
	return { places = places, note = note }
end

---Of runes that differ only in their numbers, the strongest that the character can use.
---@param item Item
---@param is_usable fun(rune: Rune): boolean
---@return Rune[]
local function strongest(item, is_usable)
	local best, sizes = {}, {}
	for _, rune in ipairs(runes.list(item)) do
		rune.lines = core.filter(rune.lines, function(line)
			return not line:find("^Bonded:")
		end)
		local text, size = table.concat(rune.lines, " "), 0
		for _, value in ipairs(lines.values(text)) do
			size = size + value
		end
		local shape = lines.shape(text)
		if is_usable(rune) and core.filter(rune.lines, lines.is_calculated)[1] and size > (sizes[shape] or -1) then
			best[shape], sizes[shape] = rune, size
		end
	end
	return core.values(best)
end

---@param build Build
---@param args OptionArgs
---@return Move[]
function M.moves(build, args)
	local found, done = {}, {}
	for _, place in ipairs(args.places) do
		local slot, number = place:match("^(.+)|(%d+)$")
		local item, socket = items.in_slot(build, build.itemsTab.slots[slot]), tonumber(number)
		---@cast item Item
		local old = runes.on(item)[socket] or runes.EMPTY
		local function is_usable(rune)
			return rune.level <= args.level and limits.allow_rune(build, rune.name, old)
		end
		for _, rune in ipairs(done[slot] and {} or strongest(item, is_usable)) do
			found[#found + 1] = rune.name ~= old
					and {
						id = rune.name .. place,
						name = rune.name,
						family = rune.name,
						details = {
							slot = slot,
							replaces = old ~= runes.EMPTY and old or nil,
							stats = moves.stats(rune.lines),
						},
						buys = moves.ingredients({ rune.name }),
						probe = { { kind = "rune", slot = slot, socket = socket, rune = rune.name } },
						edits = { { op = "set_rune", slot = slot, socket = socket, rune = rune.name } },
					}
				or nil
		end
		done[slot] = true
	end
	return found
end

return M
