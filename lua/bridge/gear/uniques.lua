-- The uniques, and their variants, that are worth trying in each slot.

local bases = require("bridge.build.item.bases")
local belongings = require("bridge.gear.belongings")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local fitting = require("bridge.gear.fitting")
local inspect = require("bridge.probe.inspect")
local items = require("bridge.build.items")
local limits = require("bridge.build.item.limits")
local moves = require("bridge.probe.moves")
local skills = require("bridge.build.skills")
local slots = require("bridge.build.item.slots")
local sockets = require("bridge.build.item.sockets")
local uniques = require("bridge.build.item.uniques")

local M = {}

---In a scan of every slot, a unique with more variants than this that could matter is left out.
M.MOST_VARIANTS = 60

---@param build Build
---@param args { names: string[] } Slots, or kinds of them; without any, all
---@return table[]
function M.places(build, args)
	local named = fitting.slots_named(build, args.names)
	return core.map(named, function(slot)
		local worn = items.in_slot(build, slot)
		-- Replacing a cluster or timeless jewel is a respec, not a purchase.
		return not (named[2] and inspect.shapes_tree(worn))
			and {
				slot = slot.slotName,
				kind = slots.kind_of(slot),
				empty = not worn,
				is_unmeasured = inspect.is_unmeasured(worn),
			}
	end)
end

---PoB counts buffs that take turns all at once, and takes flasks that are switched off to be never used.
---@param build Build
---@param unique Item
---@return boolean
local function is_flattered(build, unique)
	if not unique.raw:find("affected by no Flasks") then
		return unique.raw:find("one of the following") ~= nil
	end
	return core.map(items.existing_slots(build), function(slot)
		local worn = items.in_slot(build, slot)
		return worn and worn.base.flask and not bases.recovers(worn)
	end)[1] ~= nil
end

---@param build Build
---@param unique Item
---@param slot Slot
---@return boolean
local function suits_main_skill(build, unique, slot)
	local skill, worn = build.calcsTab.mainEnv.player.mainSkill, items.in_slot(build, slot)
	if slot.slotName:find("^Weapon 2") and worn then
		return (unique.base.weapon == nil) == (worn.base.weapon == nil)
	end
	local types = compat.skill_flags(skill).weapon1Attack and skill.activeEffect.grantedEffect.weaponTypes
	return not (types and worn and types[worn.type] and unique.base.weapon) or types[unique.type] ~= nil
end

---@param build Build
---@param unique Item
---@param slot Slot
---@param wide boolean Keeps to the way that the build is armed, and to its life and mana flasks
---@return boolean
local function is_worth_trying(build, unique, slot, wide)
	local worn = items.in_slot(build, slot)
	if not build.itemsTab:IsItemValidForSlot(unique, slot.slotName) then
		return false
	elseif worn and worn.title == unique.title and not uniques.current_variants(unique)[2] then
		return false
	elseif wide and worn and worn.base.flask and bases.recovers(worn) ~= bases.recovers(unique) then
		return false
	elseif wide and slot.weaponSet and not slot.parentSlot and not suits_main_skill(build, unique, slot) then
		return false
	end
	return not sockets.are_lost(build, { { slot = slot, old = worn, new = unique } })
end

---Tells whether a variant that is named after a gem could do anything for this build in a slot.
---@param build Build
---@return fun(variant: string, slot: Slot): boolean
local function variant_filter(build)
	local is_support, used = {}, {}
	for _, gem in pairs(data.gems) do
		is_support[gem.name] = gem.grantedEffect.support == true
	end
	for _, skill in ipairs(build.calcsTab.mainEnv.player.activeSkillList) do
		local gem = skill.activeEffect.gemData
		used[skill.activeEffect.grantedEffect.name] = true
		used[gem and gem.baseTypeName or ""], used[gem and skills.gem_name({ gemData = gem }) or ""] = true, true
	end
	local main_group = build.calcsTab.mainEnv.player.mainSkill.socketGroup
	return function(variant, slot)
		local gem = variant:gsub(":.*", ""):gsub(" %(.*", "")
		if is_support[gem] then
			return main_group ~= nil and main_group.slot == slot.slotName
		end
		return is_support[gem] == nil or used[gem] == true
	end
end

---@param build Build
---@param unique Item
---@param slot Slot
---@param variants string[]
---@param always_on boolean?
---@return Move?
local function trying(build, unique, slot, variants, always_on)
	local name, worn, variant = slot.slotName, items.in_slot(build, slot), table.concat(variants, " + ")
	local chosen = variants[1] and variants or nil
	local tweak = { kind = "unique", name = unique.name, variants = chosen }
	local edit = { op = "equip_unique", name = unique.name, variants = chosen }
	local place = fitting.place(build, { item = unique, tweak = tweak, edit = edit }, slot, always_on)
	return place
		and {
			id = ("%s|%s|%s"):format(unique.name, variant, name),
			name = unique.title,
			family = unique.title,
			details = {
				slot = name,
				variant = chosen and variant,
				replaces = worn and (worn.title or worn.name),
				sockets = place.sockets,
			},
			buys = { belongings.unique(unique, chosen, sockets.needs(build, slot, worn).links) },
			probe = place.probe,
			edits = place.edits,
			unmeasured_lost = place.losses,
		}
end

---@param unique Item
---@return boolean
local function works_alone(unique)
	-- Forbidden Flame and Flesh work only as a matching pair, and a jewel that reshapes the tree needs a respec.
	return not inspect.shapes_tree(unique) and not (unique.type == "Jewel" and unique.title:find("^Forbidden F"))
end

---@class UniqueArgs
---@field slots string[] Of several of one kind, the first that fits is tried, unless `only` is given
---@field wide boolean No one slot was asked for
---@field every_slot boolean Every slot was asked for
---@field max_level integer?
---@field legacy boolean?
---@field always_on boolean? A flask counts as active, whatever the worn one does
---@field only { name: string, variants: string[] }[]? These, in every slot

---@param build Build
---@param args UniqueArgs
---@return { moves: Move[], left_out: string[] }
function M.moves(build, args)
	local found, left_out = {}, {}
	local level_limit, could_matter = moves.level_limit(build, args.max_level), variant_filter(build)

	---@return Slot[]
	local function places_for(unique, every)
		local tried = {}
		return core.map(args.slots, function(name)
			local slot = build.itemsTab.slots[name]
			local kind = slots.kind_of(slot)
			local fits = (every or not tried[kind]) and is_worth_trying(build, unique, slot, args.wide)
			fits = fits and limits.allow(build, unique, slot)
			tried[kind] = tried[kind] or fits
			return fits and slot
		end)
	end

	local function add_variants(unique, slot)
		local variants = args.legacy and uniques.variants(unique) or uniques.current_variants(unique)
		local names = core.map(variants, function(variant)
			return (#variants < 8 or could_matter(variant.name, slot)) and variant.name or nil
		end)
		if not variants[2] then
			found[#found + 1] = trying(build, unique, slot, {}, args.always_on)
		elseif args.every_slot and #names > M.MOST_VARIANTS then
			table.insert(left_out, unique.title)
		else
			for _, name in ipairs(names) do
				found[#found + 1] = trying(build, unique, slot, { name }, args.always_on)
			end
		end
	end

	for _, wanted in ipairs(args.only or {}) do
		local unique = uniques.find(wanted.name)
		for _, slot in ipairs(places_for(unique, true)) do
			found[#found + 1] = trying(build, unique, slot, wanted.variants or {})
		end
	end
	for _, unique in ipairs(args.only and {} or uniques.list()) do
		local is_usable = (unique.requirements.level or 0) <= level_limit
			and (args.legacy or uniques.obtainable(unique))
			and not is_flattered(build, unique)
		-- What a jewel with a radius gives depends on its socket.
		local every = not args.every_slot and unique.jewelRadiusIndex ~= nil
		for _, slot in ipairs(is_usable and works_alone(unique) and places_for(unique, every) or {}) do
			add_variants(unique, slot)
		end
	end
	return { moves = found, left_out = left_out }
end

---Those of these uniques that are jewels with two or more modifiers from a list, such as Watcher's Eye.
---@param _ Build
---@param args { names: string[] }
---@return string[]
function M.combinable(_, args)
	return core.map(args.names, function(name)
		local unique = uniques.find(name)
		return unique.type == "Jewel" and uniques.variant_slots(unique) > 1 and name
	end)
end

return M
