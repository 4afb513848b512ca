-- Whether a character is bare, and the kinds of weapon and off hand that its empty hands could hold.

local bases = require("bridge.build.item.bases")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local fitting = require("bridge.gear.fitting")
local items = require("bridge.build.items")
local moves = require("bridge.probe.moves")
local pool = require("bridge.build.item.pool")
local slots = require("bridge.build.item.slots")
local sockets = require("bridge.build.item.sockets")
local tiers = require("bridge.gear.tiers")
local uniques = require("bridge.build.item.uniques")
local usual_bases = require("bridge.gear.usual_bases")

local M = {}

---As shares of the objective: what the affixes of a shield, focus or quiver are taken to add, and what it costs to
---hold a second weapon instead, or none, or to leave gems without sockets.
local OF_AN_OFF_HAND, OF_TWO_WEAPONS, OF_NO_WEAPON, OF_LOST_SOCKETS = 0.15, 0.05, 0.01, 0.5
---@type Tiers
local MIDDLING = { depth = 0.5, rarest = 0.01 }

---@param build Build
---@return Slot main, Slot off
local function hands(build)
	local found = core.filter(slots.matching(build), fitting.hand)
	return found[1], found[2]
end

---@param build Build
---@return table
function M.bareness(build)
	local skill = build.calcsTab.mainEnv.player.mainSkill
	local flags = compat.skill_flags(skill)
	return {
		empty_slots = items.empty_slots(build),
		lacks_weapon = not items.in_slot(build, (hands(build)))
			and skill.socketGroup ~= nil
			and (flags.disable or not flags.attack) == true,
	}
end

---A plain item of each kind that a hand can hold: the highest that the character has the attributes for. PoB2 has bases
---of kinds that the game lacks so far, and no uniques of those.
---@param build Build
---@return table<string, Item> By grip
local function samples(build)
	local released, chosen, held = core.set_of(core.pluck(uniques.list(), "type")), {}, {}
	local names = usual_bases.list(moves.level_limit(build), function(base)
		local is_held = base.tags.onehand or base.tags.twohand or base.weapon
		return released[base.type] and (is_held or isValueInArray({ "Shield", "Focus", "Quiver" }, base.type))
	end)
	-- Only some bases of a kind roll affixes for minions.
	local for_minions = core.filter(build.calcsTab.mainEnv.minion and names or {}, function(name)
		return (data.itemBases[name].implicit or ""):find("^Minions")
	end)
	for _, list in ipairs({ names, for_minions }) do
		local seen = {}
		for _, name in ipairs(list) do
			local kind = data.itemBases[name].type .. (data.itemBases[name].subType or "")
			if not seen[kind] or not usual_bases.has_attributes_for(build, data.itemBases[chosen[kind]]) then
				seen[kind], chosen[kind] = true, name
			end
		end
	end
	for _, name in pairs(chosen) do
		local blank = bases.blank(name)
		held[fitting.shape(blank).grip] = blank
	end
	return held
end

---Weapons differ most in what can roll on them, so each is compared with all of its affixes at once.
---@param build Build
---@param item Item
---@return string
local function with_every_affix(build, item)
	local text = { items.text(item) }
	for _, mod in ipairs((tiers.one_of_each(item.baseName, { level = moves.level_limit(build), tiers = MIDDLING }))) do
		core.append(text, pool.rolled(mod))
	end
	return table.concat(text, "\n")
end

---@param item Item?
---@return boolean
local function is_weapon(item)
	return item ~= nil and item:GetPrimarySlot() == "Weapon 1"
end

---@param build Build
---@param held [Item?, Item?]
---@param texts table<Item, string> Of the weapons so far
---@return Move
local function holding(build, held, texts)
	local move, gems, linked, room, links = { id = "", name = "", probe = {}, edits = {} }, 0, 0, 0, 0
	for hand, slot in ipairs({ hands(build) }) do
		local item, needed, longest = held[hand], sockets.gems_in(build, slot.slotName)
		local count, own_links = sockets.of(item)
		gems, linked, room, links = gems + needed, math.max(linked, longest), room + count, math.max(links, own_links)
		if not items.in_slot(build, slot) then
			local text = item and (hand == 1 and (texts[item] or with_every_affix(build, item)) or items.text(item))
			if item and hand == 1 then
				texts[item] = text
			end
			table.insert(move.probe, { kind = "item", slot = slot.slotName, text = text })
			move.edits[#move.edits + 1] = item and { op = "create_rare", slot = slot.slotName, base = item.baseName }
		end
	end
	local lacks_sockets = room > 0 and (room < gems or links < linked)
	move.least_gain = (lacks_sockets and OF_LOST_SOCKETS or 0)
		+ (held[1] and 0 or OF_NO_WEAPON)
		+ (held[2] and (is_weapon(held[2]) and held[2].base.weapon and OF_TWO_WEAPONS or -OF_AN_OFF_HAND) or 0)
	return move
end

---@param build Build
---@param args { grips: string[] }
---@return Move[]
function M.moves(build, args)
	local main_hand, off_hand = hands(build)
	local held, worn, texts = samples(build), { items.in_slot(build, main_hand), items.in_slot(build, off_hand) }, {}
	for _, item in pairs(worn) do
		held[fitting.shape(item).grip] = item
	end
	local types = build.calcsTab.mainEnv.player.mainSkill.activeEffect.grantedEffect.skillTypes or {}
	local needs_two = SkillType.DualWieldOnly and types[SkillType.DualWieldOnly]
	return core.map(fitting.pairs_of_grips(build, main_hand, held), function(grips)
		local first, second = held[grips[1]], held[grips[2]]
		-- A second weapon is of the first one's kind, unless a skill may ask for more. PoE2's sceptres go beside any other.
		local goes_together = not is_weapon(second)
			or worn[2]
			or first
				and (second.base.weapon and (second == first or needs_two) or not second.base.weapon and second ~= first)
		local is_possible = (not worn[1] or first == worn[1]) and (not worn[2] or second == worn[2])
		local is_wanted = args.grips[1] and table.concat(grips, "|") == table.concat(args.grips, "|")
			or not args.grips[1] and goes_together
		return is_wanted and is_possible and not (worn[1] and worn[2]) and holding(build, { first, second }, texts)
	end)
end

return M
