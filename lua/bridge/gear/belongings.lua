-- What a character has, as wares to be graded.

local affixes = require("bridge.build.item.affixes")
local anoints = require("bridge.build.item.anoints")
local bases = require("bridge.build.item.bases")
local core = require("bridge.core")
local items = require("bridge.build.items")
local moves = require("bridge.probe.moves")
local names = require("bridge.build.names")
local rolls = require("bridge.gear.rolls")
local skills = require("bridge.build.skills")
local slots = require("bridge.build.item.slots")
local supports = require("bridge.gems.supports")
local uniques = require("bridge.build.item.uniques")

local M = {}

---@class Belonging
---@field name string
---@field slot string?
---@field wares Ware[]
---@field stand_in Move?
---@field is_anoint boolean

---By the number of its notables.
local CLUSTER_GRADES = { "starter", "modest", "endgame" }

---@param notables integer
---@return Ware
function M.cluster_jewel(notables)
	return { kind = "craft", grade = CLUSTER_GRADES[math.max(1, math.min(notables, #CLUSTER_GRADES))] }
end

---@param unique Item
---@param variants string[]? Those that are chosen
---@param links integer?
---@return Ware
function M.unique(unique, variants, links)
	local has_choices = uniques.variant_slots(unique) > 1 or unique.baseName == "Prismatic Jewel" and unique.limit == 1
	local varies = unique.type == "Jewel" and (has_choices or unique.jewelData.conqueredBy ~= nil)
	local variant = variants and table.concat(variants, " + ")
	local ware = { kind = "unique", name = unique.title, variant = variant, links = links, varies = varies }
	return varies and variants and variants[2] and { kind = "special", of = ware } or ware
end

---@param build Build
---@param item Item One that exists
---@return Ware[]
function M.wares(build, item)
	if names.is_unique(item) then
		return { M.unique(item) }
	elseif item.clusterJewel then
		return { M.cluster_jewel(#(item.jewelData.clusterJewelNotables or {})) }
	elseif item.rarity ~= "RARE" or items.is_viscera(item) then
		return {}
	end
	local known = item.id and affixes.of_worn(item) or affixes.of(item)
	return { rolls.ware(item.baseName, moves.level_limit(build), core.pluck(known.affixes, "mod"), true) }
end

---@param build Build
---@param item Item?
---@return Ware[] wares The oils or emotions of its first anoint
function M.anoint_of(build, item)
	local name = item and anoints.on(item)[1]
	local anoint = name and core.where(anoints.list(build), "name", name)[1]
	return moves.ingredients(anoint and anoint.recipe or {})
end

---@param name string
---@param details table
---@param edit table
---@return Move
local function stand_in(name, details, edit)
	return { id = name, name = name, details = details, edits = { edit } }
end

---@param build Build
---@param slot Slot
---@param item Item
---@return Belonging[]
local function in_slot(build, slot, item)
	local name, place = names.is_unique(item) and item.title or item.name, slot.slotName
	local own = { name = name, slot = place, wares = M.wares(build, item), is_anoint = false }
	if bases.is_flask(item.base) then
		local edit = { op = "create_flask", slot = place, base = item.baseName }
		own.stand_in = stand_in("a magic " .. item.baseName, { slot = place, replaces = name }, edit)
		own.stand_in.edits[2] = not slot.active and { op = "set_flask_active", slot = place, active = false } or nil
	end
	local oils, anointed = M.anoint_of(build, item), anoints.on(item)[1]
	local none = oils[1]
		and anoints.can_take(item)
		and stand_in("no anoint", { slot = place, replaces = anointed }, { op = "anoint", slot = place, node = "none" })
	return { own, none and { name = anointed, slot = place, wares = oils, stand_in = none, is_anoint = true } or nil }
end

---An awakened or greater gem gives way to its plain version.
---@param build Build
---@return Belonging[]
local function gems(build)
	local found, level_limit = {}, moves.level_limit(build)
	for number, group in ipairs(build.skillsTab.socketGroupList) do
		for index, gem in ipairs(group.enabled and not group.source and group.gemList or {}) do
			local own, name = gem.enabled and gem.gemData, skills.gem_name(gem)
			local plain = own and data.gems[data.gemForSkill[data.skills[own.grantedEffect.plusVersionOf]]]
			local level = plain and supports.usable_level(build, plain, level_limit)
			local edit = { op = "replace_gem", group = tostring(number), gem = tostring(index), level = level }
			edit.with, edit.quality = plain and plain.id, gem.quality
			found[#found + 1] = own
					and {
						name = name,
						wares = { supports.ware(own, gem.level, level_limit) },
						stand_in = level and stand_in(plain.name, { slot = "Group " .. number, replaces = name }, edit)
							or nil,
						is_anoint = false,
					}
				or nil
		end
	end
	return found
end

---@param build Build
---@param args { everything: boolean } Without it, only weapons, armour and jewellery
---@return Belonging[]
function M.list(build, args)
	if not args.everything then
		return core.map(items.worn_gear(build), function(worn)
			return { name = worn.item.name, slot = worn.slot, wares = M.wares(build, worn.item), is_anoint = false }
		end)
	end
	local found = gems(build)
	for _, slot in ipairs(slots.matching(build)) do
		local item = items.in_slot(build, slot)
		core.append(found, item and in_slot(build, slot, item) or {})
	end
	return found
end

return M
