-- The slots in use and the items on offer for them, as src/gear/wardrobe.rs reads them.

local bases = require("bridge.build.item.bases")
local belongings = require("bridge.gear.belongings")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local fitting = require("bridge.gear.fitting")
local inspect = require("bridge.probe.inspect")
local items = require("bridge.build.items")
local limits = require("bridge.build.item.limits")
local moves = require("bridge.probe.moves")
local names = require("bridge.build.names")
local pasted = require("bridge.gear.pasted")
local slots = require("bridge.build.item.slots")
local sockets = require("bridge.build.item.sockets")
local uniques = require("bridge.build.item.uniques")

local M = {}

---@class Offer
---@field item Item
---@field source "given"|"owned"|"unique"|"rare"
---@field tweak table Without its slot
---@field edit table Likewise
---@field only Slot[]? Default: any slot that it fits
---@field number integer? Its place among the given items, or the designed rares
---@field price string?
---@field variant string?
---@field buys Ware[]?

---@param item Item
---@return string
local function name_of(item)
	return names.is_unique(item) and item.title or item.name
end

---@param item Item
---@return string
local function signature(item)
	local lines = core.map(items.mod_lines(item), items.line_text)
	table.sort(lines)
	return item.name .. "\n" .. table.concat(lines, "\n")
end

---@param build Build
---@param offer Offer
---@param slot Slot
---@param keeps_skills boolean
---@return table? place, string? obstacle
local function place_for(build, offer, slot, keeps_skills)
	local item, worn = offer.item, items.in_slot(build, slot)
	local fits = build.itemsTab:IsItemValidForSlot(item, slot.slotName)
		or fitting.hand(slot) == "off" and fitting.suits_off_hand(item)
	if not fits or inspect.shapes_tree(worn) then
		return nil, nil
	elseif worn and bases.is_flask(worn.base) and bases.recovers(worn) ~= bases.recovers(item) then
		return nil, "recovery and utility flasks do not replace each other"
	elseif item.rarity ~= "NORMAL" and limits.keeping_plain(build, slot) then
		return nil, "is no normal item, and a passive allows no other there"
	elseif keeps_skills and fitting.handover(build, item, slot).tweaks[1] then
		return nil, "lacks a skill that the worn item grants"
	end
	local place = fitting.place(build, offer, slot)
	return place, not place and "the main skill comes from the worn item" or nil
end

---@param build Build
---@param item Item
---@param level_limit integer
---@return string?
local function obstacle_to(build, item, level_limit)
	local level = math.max(item.requirements.level or 0, item.requirements.runeLevel or 0)
	if level > level_limit then
		return ("needs level %d"):format(level)
	elseif item.classRestriction and item.classRestriction ~= build.spec.curClassName then
		return "needs the class " .. item.classRestriction
	end
	return inspect.shapes_tree(item) and "reshapes the passive tree, so it needs a respec" or nil
end

---@param item Item
---@param source string
---@param edit table?
---@return Offer
local function as_it_is(item, source, edit)
	local text = items.text(item)
	return {
		item = item,
		source = source,
		tweak = { kind = "item", text = text },
		edit = edit or { op = "equip_item", text = text },
	}
end

---What the build owns but does not wear, then the given items that it does not have yet.
---@param build Build
---@param texts PastedText[]
---@param result table
---@return Offer[]
local function own_and_given(build, texts, result)
	local tab, worn, known = build.itemsTab, {}, {}
	for _, slot in ipairs(items.existing_slots(build)) do
		worn[slot.selItemId] = true
	end
	local offers = core.map(tab.itemOrderList, function(id)
		local item = tab.items[id]
		known[item.base and signature(item) or ""] = true
		return item.base and not worn[id] and as_it_is(item, "owned", { op = "equip_item", item = tostring(id) })
	end)
	for number, entry in ipairs(pasted.read(texts)) do
		result.given = number
		if not entry.item then
			table.insert(result.left_out, { name = entry.name, number = number, reason = entry.problem, unread = true })
		elseif known[signature(entry.item)] then
			result.repeated = result.repeated + 1
		else
			local offer = as_it_is(entry.item, "given")
			offer.number, offer.price = number, entry.price
			table.insert(offers, offer)
		end
	end
	return offers
end

---@param build Build
---@param open Slot[]
---@param wanted { name: string, variants: string[], slot: string }[]
---@return Offer[]
local function from_catalogue(build, open, wanted)
	local seen = {}
	return core.map(wanted, function(one)
		local slot, unique = build.itemsTab.slots[one.slot], uniques.find(one.name)
		local kind, variant = slots.kind_of(slot), table.concat(one.variants, " + ")
		local key, variants = ("%s|%s|%s"):format(one.name, variant, kind), one.variants[1] and one.variants
		local is_new = not seen[key]
		seen[key] = true
		return is_new
			and {
				item = unique,
				buys = {
					belongings.unique(unique, variants, sockets.needs(build, slot, items.in_slot(build, slot)).links),
				},
				source = "unique",
				variant = variants and variant,
				tweak = { kind = "unique", name = one.name, variants = variants },
				edit = { op = "equip_unique", name = one.name, variants = variants },
				only = core.filter(open, function(other)
					return slots.kind_of(other) == kind
				end),
			}
	end)
end

---@param build Build
---@param args { names: string[] } Slots, or kinds such as "rings"; with none, all that are in use
---@return table[]
function M.slots(build, args)
	local wanted = {}
	for _, slot in ipairs(fitting.slots_named(build, args.names)) do
		wanted[slot] = not items.on_other_weapon_set(build, slot.parentSlot or slot)
			or core.fail("%s is not in use. Swap weapons first.", slot.slotName)
	end
	return core.map(slots.matching(build), function(slot)
		local worn = items.in_slot(build, slot)
		local without = fitting.handover(build, nil, slot)
		return {
			name = slot.slotName,
			kind = slots.kind_of(slot),
			wanted = wanted[slot] == true,
			hand = fitting.hand(slot),
			parent = slot.parentSlot and slot.parentSlot.slotName,
			takes_flasks = slot.controls.activate ~= nil,
			takes_jewels = (slot.nodeId or slot.parentSlot) ~= nil,
			needs = sockets.needs(build, slot, worn),
			worn = worn and name_of(worn),
			shape = fitting.shape(worn),
			is_unique = worn ~= nil and names.is_unique(worn),
			is_unmeasured = inspect.is_unmeasured(worn),
			anoint = belongings.anoint_of(build, worn),
			emptied = { { kind = "item", slot = slot.slotName }, unpack(without.tweaks) },
		}
	end)
end

---@class Sources
---@field slots string[] Those that may change
---@field texts PastedText[]? Given items; with them come those that the build owns
---@field uniques { name: string, variants: string[], slot: string }[]
---@field keeps_skills boolean
---@field grades_given boolean
---@field rares { slot: string, text: string, edit: table }[]?

---@param build Build
---@param args Sources
---@return table
function M.offers(build, args)
	local result = { pieces = {}, left_out = {}, grips = {}, given = 0, repeated = 0 }
	local in_use, level_limit = slots.matching(build), moves.level_limit(build)
	local open = core.filter(in_use, function(slot)
		return isValueInArray(args.slots, slot.slotName)
	end)
	local offers = args.texts and own_and_given(build, args.texts, result) or {}
	for number, rare in ipairs(args.rares or {}) do
		local offer = as_it_is(compat.new("Item", rare.text), "rare", rare.edit)
		offer.number, offer.only = number, { build.itemsTab.slots[rare.slot] }
		table.insert(offers, offer)
	end
	core.append(offers, from_catalogue(build, open, args.uniques))

	local held = {}
	for _, offer in ipairs(offers) do
		local item, shape = offer.item, fitting.shape(offer.item)
		local obstacle = obstacle_to(build, item, level_limit)
		local places = core.map(obstacle and {} or offer.only or open, function(slot)
			local place, why_not = place_for(build, offer, slot, args.keeps_skills)
			obstacle = obstacle or why_not
			held[shape.grip] = place and fitting.hand(slot) and item or held[shape.grip]
			return place
		end)
		local name = offer.source == "rare" and ("a %s %s"):format(item.rarity:lower(), item.baseName) or name_of(item)
		local piece = { name = name, source = offer.source, number = offer.number, shape = shape }
		piece.price, piece.variant, piece.places = offer.price, offer.variant, places
		piece.buys = offer.buys or args.grades_given and offer.source == "given" and belongings.wares(build, item) or {}
		piece.has_radius = item.jewelRadiusIndex ~= nil
		if places[1] then
			table.insert(result.pieces, piece)
		elseif offer.source == "given" then
			local reason = obstacle or "fits none of the slots that may change"
			table.insert(result.left_out, { name = piece.name, number = offer.number, reason = reason })
		end
	end

	local hands = core.filter(in_use, fitting.hand)
	for _, slot in ipairs(hands) do
		local worn = items.in_slot(build, slot)
		held[fitting.shape(worn).grip] = worn
	end
	result.grips = fitting.pairs_of_grips(build, hands[1], held)
	return result
end

return M
