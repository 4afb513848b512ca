-- What the online tools need to know by name: the uniques that a build wears, and passives.

local core = require("bridge.core")
local items = require("bridge.build.items")
local session = require("bridge.pob.session")
local sockets = require("bridge.build.item.sockets")

local M = {}

---@param item Item
---@return boolean
function M.is_unique(item)
	return item.title ~= nil and (item.rarity == "UNIQUE" or item.rarity == "RELIC")
end

---What sets a unique's price.
---@param item Item
---@return { name: string, base: string, links: integer, mods: string[] }
function M.unique(item)
	return {
		name = item.title,
		base = item.baseName:gsub(" %(.*", ""),
		links = select(2, sockets.of(item)),
		mods = core.map(items.mod_lines(item), items.line_text),
	}
end

---@param build Build
---@return { slot: string, unique: table? }[]
function M.worn(build)
	return core.map(items.existing_slots(build), function(slot)
		local item = items.in_slot(build, slot)
		return item and { slot = slot.slotName, unique = M.is_unique(item) and M.unique(item) or nil }
	end)
end

---The latest tree's keystones and mastery effects.
---@return { keystones: [integer, string][], masteries: [integer, string][] }
function M.passives()
	local tree = session.any_build().latestTree
	local keystones, masteries = {}, {}
	for id, node in pairs(tree.nodes) do
		keystones[#keystones + 1] = node.type == "Keystone" and { id, node.dn } or nil
	end
	for id, effect in pairs(tree.masteryEffects or {}) do
		table.insert(masteries, { id, table.concat(effect.sd, ", ") })
	end
	return { keystones = keystones, masteries = masteries }
end

return M
