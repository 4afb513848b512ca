-- The slots in use and the items on offer for them, as src/advice/gear/rack.rs reads them.

local bases = require("bridge.gear.bases")
local candidate = require("bridge.analyse.candidate")
local compat = require("bridge.compat")
local core = require("bridge.core")
local fitting = require("bridge.outfit.fitting")
local guess = require("bridge.outfit.guess")
local inspect = require("bridge.analyse.inspect")
local items = require("bridge.items")
local names = require("bridge.online.names")
local pasted = require("bridge.outfit.pasted")
local scan = require("bridge.analyse.uniques")
local uniques = require("bridge.gear.uniques")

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
---@field promise number?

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

---A new flask is on if the one that it replaces is, so that switching flasks on does not pass for a gain.
---@param build Build
---@param slot Slot
---@param in_use Slot[]
---@return boolean
local function is_switched_on(build, slot, in_use)
	local flasks = core.filter(items.in_slot(build, slot) and { slot } or in_use, function(other)
		local item = other.controls.activate and items.in_slot(build, other)
		return item and (other == slot or not scan.recovers(item))
	end)
	return not flasks[1] or core.map(flasks, function(other)
		return other.active
	end)[1] ~= nil
end

---@param build Build
---@param offer Offer
---@param slot Slot
---@param in_use Slot[]
---@return table? place, string? obstacle
local function place_for(build, offer, slot, in_use)
	local item, name, worn = offer.item, slot.slotName, items.in_slot(build, slot)
	local fits = build.itemsTab:IsItemValidForSlot(item, name)
		or fitting.hand(slot) == "off" and fitting.suits_off_hand(item)
	if not fits or inspect.shapes_tree(worn) then
		return nil, nil
	elseif worn and bases.is_flask(worn.base) and scan.recovers(worn) ~= scan.recovers(item) then
		return nil, "recovery and utility flasks do not replace each other"
	end
	local handover = fitting.handover(build, item, slot)
	if handover.loses_main_skill then
		return nil, "the main skill comes from the worn item"
	end
	local tweak, edit = copyTable(offer.tweak), copyTable(offer.edit)
	tweak.slot, edit.slot = name, name
	local probe, edits = { tweak, unpack(handover.tweaks) }, { edit }
	if bases.is_flask(item.base) then
		local active = is_switched_on(build, slot, in_use)
		table.insert(probe, { kind = "flask", slot = name, active = active })
		table.insert(edits, { op = "set_flask_active", slot = name, active = active })
	end
	return { slot = name, probe = probe, edits = edits, losses = handover.lost, grants_new = handover.grants_new }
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
---@param rack table
---@return Offer[]
local function own_and_given(build, texts, rack)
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
		rack.given = number
		if not entry.item then
			table.insert(rack.left_out, { name = entry.name, number = number, reason = entry.problem, unread = true })
		elseif known[signature(entry.item)] then
			rack.repeated = rack.repeated + 1
		else
			local offer = as_it_is(entry.item, "given")
			offer.number, offer.price = number, entry.price
			table.insert(offers, offer)
		end
	end
	return offers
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
		return worn and worn.base.flask and not scan.recovers(worn)
	end)[1] ~= nil
end

---So that the variants of one unique do not fill a shortlist, each counts for less than the one before it.
---@param offers Offer[]
---@return Offer[]
local function thin_out_variants(offers)
	table.sort(offers, function(a, b)
		if a.promise ~= b.promise then
			return a.promise > b.promise
		end
		return a.item.name .. (a.variant or "") .. a.edit.slot < b.item.name .. (b.variant or "") .. b.edit.slot
	end)
	local shares = {}
	for _, offer in ipairs(offers) do
		local share = shares[offer.item] or 1
		offer.promise, shares[offer.item] = offer.promise * share, share * 0.85
	end
	return offers
end

---@param build Build
---@param open Slot[]
---@param wanted { slack: number, focus: Focus? }
---@return Offer[]
local function from_catalogue(build, open, wanted)
	local found = scan.candidates(build, {
		slots = core.map(open, function(slot)
			return slot.slotName
		end),
		wide = true,
		every_slot = wanted.focus ~= nil,
	})
	local seen = {}
	local offers = core.map(found.candidates, function(one)
		local tweak, slot = one.probe[1], build.itemsTab.slots[one.details.slot]
		local item, kind = uniques.find(tweak.name), scan.kind_of(slot)
		local key = ("%s|%s|%s"):format(tweak.name, one.details.variant, kind)
		local is_new = not seen[key]
		seen[key] = true
		return is_new
			and not is_flattered(build, item)
			and fitting.is_within_reach(build, item, wanted.slack)
			and {
				item = item,
				source = "unique",
				variant = one.details.variant,
				promise = wanted.focus and guess.item(build, uniques.to_try(tweak.name, tweak.variants), wanted.focus),
				tweak = tweak,
				edit = one.edits[1],
				only = core.filter(open, function(other)
					return scan.kind_of(other) == kind
				end),
			}
	end)
	return wanted.focus and thin_out_variants(offers) or offers
end

---@param build Build
---@param args { names: string[] } Slots, or kinds such as "rings"; with none, all that are in use
---@return table[]
function M.slots(build, args)
	local wanted = {}
	for _, name in ipairs(args.names) do
		for _, slot in ipairs(scan.slots_named(build, name)) do
			if items.on_other_weapon_set(build, slot.parentSlot or slot) then
				core.fail("%s is not in use. Swap weapons first.", slot.slotName)
			end
			wanted[slot] = true
		end
	end
	return core.map(scan.slots_named(build), function(slot)
		local worn = items.in_slot(build, slot)
		local without = fitting.handover(build, nil, slot)
		return {
			name = slot.slotName,
			kind = scan.kind_of(slot),
			wanted = wanted[slot] or not args.names[1],
			hand = fitting.hand(slot),
			parent = slot.parentSlot and slot.parentSlot.slotName,
			takes_flasks = slot.controls.activate ~= nil,
			takes_jewels = (slot.nodeId or slot.parentSlot) ~= nil,
			needs = fitting.needs(build, slot),
			worn = worn and name_of(worn),
			shape = fitting.shape(worn),
			is_unique = worn ~= nil and names.is_unique(worn),
			has_unmeasured = worn ~= nil and inspect.has_unmeasured(worn),
			emptied = { { kind = "item", slot = slot.slotName }, unpack(without.tweaks) },
		}
	end)
end

---@class RackArgs
---@field slots string[] Those that may change
---@field texts PastedText[]? Given items; with them come those that the build owns
---@field uniques { slack: number, focus: Focus? }?
---@field rares { slot: string, text: string, edit: table }[]?

---@param build Build
---@param args RackArgs
---@return table
function M.offers(build, args)
	local rack = { pieces = {}, left_out = {}, grips = {}, given = 0, repeated = 0 }
	local in_use, level_limit = scan.slots_named(build), candidate.level_limit(build)
	local open = core.filter(in_use, function(slot)
		return isValueInArray(args.slots, slot.slotName)
	end)
	local offers = args.texts and own_and_given(build, args.texts, rack) or {}
	for number, rare in ipairs(args.rares or {}) do
		local offer = as_it_is(compat.new("Item", rare.text), "rare", rare.edit)
		offer.number, offer.only = number, { build.itemsTab.slots[rare.slot] }
		table.insert(offers, offer)
	end
	for _, offer in ipairs(args.uniques and from_catalogue(build, open, args.uniques) or {}) do
		table.insert(offers, offer)
	end

	local held = {}
	for _, offer in ipairs(offers) do
		local item, shape = offer.item, fitting.shape(offer.item)
		local obstacle = obstacle_to(build, item, level_limit)
		local places = core.map(obstacle and {} or offer.only or open, function(slot)
			local place, why_not = place_for(build, offer, slot, in_use)
			obstacle = obstacle or why_not
			held[shape.grip] = place and fitting.hand(slot) and item or held[shape.grip]
			return place
		end)
		local piece = { name = name_of(item), source = offer.source, number = offer.number, shape = shape }
		piece.price, piece.variant, piece.places = offer.price, offer.variant, places
		piece.has_radius, piece.promise = item.jewelRadiusIndex ~= nil, offer.promise
		if places[1] then
			table.insert(rack.pieces, piece)
		elseif offer.source == "given" then
			local reason = obstacle or "fits none of the slots that may change"
			table.insert(rack.left_out, { name = piece.name, number = offer.number, reason = reason })
		end
	end

	local hands = core.filter(in_use, fitting.hand)
	for _, slot in ipairs(hands) do
		local worn = items.in_slot(build, slot)
		held[fitting.shape(worn).grip] = worn
	end
	rack.grips = fitting.pairs_of_grips(build, hands[1], held)
	return rack
end

return M
