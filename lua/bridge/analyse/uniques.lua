-- The uniques, and their variants, that are worth trying in each slot.

local bases = require("bridge.gear.bases")
local candidate = require("bridge.analyse.candidate")
local compat = require("bridge.compat")
local core = require("bridge.core")
local inspect = require("bridge.analyse.inspect")
local items = require("bridge.items")
local limits = require("bridge.gear.limits")
local skills = require("bridge.skills")
local slots = require("bridge.gear.slots")
local sockets = require("bridge.gear.sockets")
local uniques = require("bridge.gear.uniques")

local M = {}

---In a scan of every slot, a unique with more variants than this that could matter is left out.
M.MOST_VARIANTS = 60
local PLURALS = { ring = "Ring", flask = "Flask", charm = "Charm", jewel = "Jewel" }

---Slots of one kind take the same items.
---@param slot Slot
---@return string
function M.kind_of(slot)
	if slot.parentSlot then
		return "Socket"
	end
	return slot.weaponSet and slot.slotName or slot.slotName:gsub(" %d+$", "")
end

---The slots that `slot` stands for: one, all of a kind such as "rings", or all that are in use.
---@param build Build
---@param name string?
---@return Slot[]
function M.slots_named(build, name)
	local kind = name and PLURALS[core.fold(name):gsub("s$", "")]
	if name and not kind then
		local slot = slots.find(build, name)
		return { items.exists_today(build, slot) and slot or core.fail("Today's game has no %s.", slot.slotName) }
	end
	return core.map(items.todays_slots(build), function(slot)
		return not items.on_other_weapon_set(build, slot.parentSlot or slot)
			and (not kind or M.kind_of(slot) == kind)
			and slot
	end)
end

---@param build Build
---@param args { slot: string? }
---@return { slot: string, kind: string, empty: boolean }[]
function M.places(build, args)
	local named = M.slots_named(build, args.slot)
	return core.map(named, function(slot)
		local worn = items.in_slot(build, slot)
		-- Replacing a cluster or timeless jewel is a respec, not a purchase.
		return not (named[2] and inspect.shapes_tree(worn))
			and { slot = slot.slotName, kind = M.kind_of(slot), empty = not worn }
	end)
end

---@param item Item
---@return boolean
function M.recovers(item)
	return item.base.flask ~= nil and (item.base.flask.life or item.base.flask.mana) ~= nil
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
	elseif wide and worn and worn.base.flask and M.recovers(worn) ~= M.recovers(unique) then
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
---@return Candidate
local function trying(build, unique, slot, variants)
	local name, worn, variant = slot.slotName, items.in_slot(build, slot), table.concat(variants, " + ")
	local chosen = variants[1] and variants or nil
	local one = {
		id = ("%s|%s|%s"):format(unique.name, variant, name),
		name = unique.title,
		family = unique.title,
		details = { slot = name, variant = chosen and variant, replaces = worn and (worn.title or worn.name) },
		probe = { { kind = "unique", slot = name, name = unique.name, variants = chosen } },
		edits = { { op = "equip_unique", slot = name, name = unique.name, variants = chosen } },
	}
	if bases.is_flask(unique.base) and not slot.active then
		table.insert(one.probe, { kind = "flask", slot = name, active = true })
		table.insert(one.edits, { op = "set_flask_active", slot = name, active = true })
	end
	return one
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
---@field only { name: string, variants: string[] }[]? These, in every slot

---@param build Build
---@param args UniqueArgs
---@return { candidates: Candidate[], left_out: string[] }
function M.candidates(build, args)
	local found, left_out = {}, {}
	local level_limit, could_matter = candidate.level_limit(build, args.max_level), variant_filter(build)

	---@return Slot[]
	local function places_for(unique, every)
		local tried = {}
		return core.map(args.slots, function(name)
			local slot = build.itemsTab.slots[name]
			local kind = M.kind_of(slot)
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
			table.insert(found, trying(build, unique, slot, {}))
		elseif args.every_slot and #names > M.MOST_VARIANTS then
			table.insert(left_out, unique.title)
		else
			for _, name in ipairs(names) do
				table.insert(found, trying(build, unique, slot, { name }))
			end
		end
	end

	for _, wanted in ipairs(args.only or {}) do
		local unique = uniques.find(wanted.name)
		for _, slot in ipairs(places_for(unique, true)) do
			table.insert(found, trying(build, unique, slot, wanted.variants or {}))
		end
	end
	for _, unique in ipairs(args.only and {} or uniques.list()) do
		local is_usable = (unique.requirements.level or 0) <= level_limit
			and (args.legacy or uniques.obtainable(unique))
		-- What a jewel with a radius gives depends on its socket.
		local every = not args.every_slot and unique.jewelRadiusIndex ~= nil
		for _, slot in ipairs(is_usable and works_alone(unique) and places_for(unique, every) or {}) do
			add_variants(unique, slot)
		end
	end
	return { candidates = found, left_out = left_out }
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
