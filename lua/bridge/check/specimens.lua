-- Builds for the self-check, made from this PoB's own data. They name no skill, item or passive, as those come and go.

local bases = require("bridge.build.item.bases")
local compat = require("bridge.pob.compat")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local lines = require("bridge.build.item.lines")
local pool = require("bridge.build.item.pool")
local session = require("bridge.pob.session")
local uniques = require("bridge.build.item.uniques")

local M = {}

---@class SpecimenPlan
---@field types string[] Of the main skill
---@field weapon string? That it must be usable with
---@field hands string[] The types of item in each

---@type SpecimenPlan[]
local PLANS = {
	{ types = { "Attack", "Projectile" }, weapon = "Bow", hands = { "Bow", "Quiver" } },
	{ types = { "Spell", "Damage", "Area" }, hands = { "Wand", "Shield" } },
}

---A skill of one of these types needs more than a gem to deal damage.
-- stylua: ignore
local ODD_TYPES = {
	"Vaal", "Triggered", "Trapped", "RemoteMined", "SummonsTotem", "Minion", "Meta", "Cooldown", "HasReservation",
	"HasUsageCondition", "Brand", "Orb", "Channel",
}

local ARMOUR_AND_JEWELLERY = { "Helmet", "Body Armour", "Gloves", "Boots", "Amulet", "Ring 1", "Ring 2", "Belt" }
local LEVEL, NOTABLES, SUPPORTS = 95, 14, 3

---The entry that lies this far along a list.
---@generic T
---@param list T[]
---@param share number
---@return T
function M.pick(list, share)
	return list[math.max(1, math.ceil(#list * share))]
end

---@param effect table
---@param names string[]
---@return integer
local function count_types(effect, names)
	return #core.filter(names, function(name)
		return (effect.skillTypes or {})[SkillType[name] or ""]
	end)
end

---@param is_wanted fun(effect: table): any
---@return table[] gems
function M.gems(is_wanted)
	return core.filter(core.values(data.gems), function(gem)
		local effect = gem.grantedEffect
		local is_hidden = effect.hidden or effect.legacy or effect.unsupported or effect.fromItem or effect.fromTree
		return not is_hidden and gem.name ~= "" and is_wanted(effect)
	end)
end

---@param types string[]
---@param weapon string?
---@return table[] gems
function M.skills(types, weapon)
	return M.gems(function(effect)
		return not effect.support
			and count_types(effect, types) == #types
			and count_types(effect, ODD_TYPES) == #core.filter(types, function(name)
				return isValueInArray(ODD_TYPES, name)
			end)
			and (not weapon or (effect.weaponTypes or {})[weapon])
	end)
end

---Supports that fit a skill and leave its kind as it is.
---@param skill table A gem
---@return table[] gems
function M.supports(skill)
	local effect = skill.grantedEffect
	local active = {
		activeEffect = { grantedEffect = effect, gemData = skill },
		skillTypes = effect.skillTypes,
		actor = { enemy = {} },
	}
	return M.gems(function(support)
		return support.support
			and not (support.addSkillTypes or {})[1]
			and (support.requireSkillTypes or {})[1]
			and select(2, pcall(calcLib.canGrantedEffectSupportActiveSkill, support, active)) == true
	end)
end

---An edit that puts on a rare with two prefixes and two suffixes.
---@param slot string
---@param kind string
---@param share number Picks the base and the affixes
---@return table
function M.rare(slot, kind, share)
	local names = core.filter(core.sorted_keys(data.itemBases), function(name)
		local base = data.itemBases[name]
		return base.type == kind
			and not base.hidden
			and base.subType ~= "Talisman"
			and not (base.implicit or ""):find("odifier")
	end)
	local base, affixes, groups = M.pick(names, share), {}, {}
	local mods = pool.of(bases.blank(base))
	for _, place in ipairs({ "prefix", "suffix", "prefix", "suffix" }) do
		local mod = M.pick(
			core.filter(mods, function(one)
				return one.kind == place
					and one.source == "explicit"
					and not one.influence
					and not groups[one.group]
					and lines.is_calculated(one.lines[1] or "")
			end),
			share
		)
		if mod then
			groups[mod.group], affixes[#affixes + 1] = true, mod.id
		end
	end
	return { op = "create_rare", slot = slot, base = base, affixes = affixes }
end

---The passives of a type that are not allocated, the nearest first.
---@param build Build
---@param kind string
---@return Node[]
function M.nearest(build, kind)
	session.paths(build)
	local nodes = core.filter(core.values(build.spec.nodes), function(node)
		return node.type == kind
			and not node.alloc
			and not node.ascendancyName
			and (node.path or {})[1]
			and not node.expansionJewel
	end)
	table.sort(nodes, function(a, b)
		return #a.path < #b.path or #a.path == #b.path and a.id < b.id
	end)
	return nodes
end

---@param build Build
---@param socket Node
---@return table edit
local function passives(build, socket)
	local ids, targets = {}, { socket, unpack(M.nearest(build, "Notable"), 1, NOTABLES) }
	for _, target in ipairs(targets) do
		for _, node in ipairs(target.path) do
			ids[node.id] = true
		end
	end
	return { op = "allocate_path", nodes = core.map(core.sorted_keys(ids), tostring) }
end

---@param build Build
---@param socket Node
---@return table? edit For a jewel that changes the passives around it
local function radius_jewel(build, socket)
	local slot = build.itemsTab.sockets[socket.id].slotName
	local jewel = core.filter(uniques.list(), function(unique)
		local facts = unique.jewelData or {}
		return unique.jewelRadiusIndex and facts.funcList and not facts.conqueredBy and uniques.obtainable(unique)
	end)[1]
	return jewel and { op = "equip_unique", name = jewel.name, slot = slot }
end

---@param gems table[]
---@param slot string?
---@return table? edit
local function group_of(gems, slot)
	return gems[1]
			and {
				op = "create_socket_group",
				gems = core.map(gems, function(gem)
					return { name = gem.name }
				end),
				slot = slot,
				full_dps = true,
			}
		or nil
end

---Opens an empty build, and gives the edits that make a character of it. Its first own group has the main skill.
---@param number integer
---@param attempt integer Each takes another main skill
---@return table[]
function M.begin(number, attempt)
	session.load(nil, true)
	local build, plan, share = session.build, PLANS[number], number / (#PLANS + 1)
	local classes = core.filter(core.sorted_keys(build.spec.tree.classes), function(id)
		return build.spec.tree.classes[id].classes[1]
	end)
	compat.import_nodes(build.spec, { classId = M.pick(classes, share), ascendClassId = 1, hashList = {} })
	local socket, skill = M.nearest(build, "Socket")[1], M.pick(M.skills(plan.types, plan.weapon), share / attempt)
	local edits = { { op = "set_level", level = LEVEL }, passives(build, socket) }
	if number == 1 then
		-- As in a guide, the active tree is not the first.
		table.insert(edits, 1, { op = "add_tree_spec", name = "Second", activate = true })
	end
	edits[#edits + 1] = radius_jewel(build, socket)
	for _, slot in ipairs(ARMOUR_AND_JEWELLERY) do
		table.insert(edits, M.rare(slot, (slot:gsub(" %d$", "")), share))
	end
	for hand, kind in ipairs(plan.hands) do
		table.insert(edits, M.rare("Weapon " .. hand, kind, share))
	end
	local link, supports = { skill }, M.supports(skill)
	for place = 1, math.min(SUPPORTS, #supports) do
		table.insert(link, M.pick(supports, place / (SUPPORTS + 1)))
	end
	local body = not compat_items.has_runes() and "Body Armour" or nil
	table.insert(edits, group_of(link, body))
	edits[#edits + 1] = group_of({ M.pick(M.skills({ "Herald", "HasReservation" }), share) })
	edits[#edits + 1] = group_of({ M.pick(M.skills({ "AppliesCurse" }), share) })
	edits[#edits + 1] = number > 1 and group_of({ M.pick(M.skills({ "Minion", "CreatesMinion" }), share) }) or nil
	return edits
end

return M
