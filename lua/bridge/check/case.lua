-- One case of the self-check: a build, what-ifs to try on it, and the real edits that must give the same numbers.

local affixes = require("bridge.build.item.affixes")
local anoints = require("bridge.gear.anoints")
local core = require("bridge.core")
local edit = require("bridge.edit.init")
local inspect = require("bridge.probe.inspect")
local items = require("bridge.build.items")
local runes = require("bridge.build.item.runes")
local session = require("bridge.pob.session")
local slots = require("bridge.build.item.slots")
local specimens = require("bridge.check.specimens")
local tattoos = require("bridge.tree.tattoo")
local uniques = require("bridge.build.item.uniques")

local M = {}

---Enough of a kind for the fast paths that answer many what-ifs at once.
local MANY = 9
local MOST_ATTEMPTS = 4

---@class Pair Changes of one kind
---@field probe table[]
---@field edits table[]

---@param pair Pair
---@param tweak table
---@param real table
local function add(pair, tweak, real)
	table.insert(pair.probe, tweak)
	table.insert(pair.edits, real)
end

---@param pair Pair
---@param candidates Move[]
local function add_move(pair, candidates)
	local move = core.filter(candidates, function(one)
		return not one.inexact
	end)[1] or { probe = {}, edits = {} }
	core.append(pair.probe, move.probe)
	core.append(pair.edits, move.edits)
end

---The uniques that fit a slot and that the what-if calculator can follow.
---@param build Build
---@param slot string
---@return Item[]
local function plain_uniques(build, slot)
	return core.filter(uniques.list(), function(unique)
		return build.itemsTab:IsItemValidForSlot(unique, slot) and not inspect.fools_calculator(unique)
	end)
end

---@param build Build
---@param share number
---@return Pair
local function of_items(build, share)
	local pair, line = { probe = {}, edits = {} }, "40% increased Physical Damage"
	add(pair, { kind = "item", slot = "Boots" }, { op = "unequip_slot", slot = "Boots" })
	local ring = specimens.pick(plain_uniques(build, "Ring 2"), share).name
	add(pair, { kind = "unique", slot = "Ring 2", name = ring }, { op = "equip_unique", slot = "Ring 2", name = ring })
	local body = items
		.text((slots.worn(build, "Body Armour")))
		:gsub("Sockets: [RGBW][^\n]*", "Sockets: R-G-B-B-G-R")
		:gsub("Quality: %d+", "Quality: 7")
	add(
		pair,
		{ kind = "item", slot = "Body Armour", text = body },
		{ op = "equip_item", slot = "Body Armour", text = body }
	)
	add(
		pair,
		{ kind = "item_mods", slot = "Weapon 1", lines = { line } },
		{ op = "add_custom_mod", slot = "Weapon 1", text = line }
	)
	local fewer = { kind = "affixes", slot = "Gloves", remove = { 1 }, add = {} }
	add(pair, fewer, { op = "equip_item", slot = "Gloves", text = items.text(affixes.recrafted(build, fewer)) })
	local flask = specimens.pick(plain_uniques(build, "Flask 1"), share).name
	add(
		pair,
		{ kind = "unique", slot = "Flask 1", name = flask },
		{ op = "equip_unique", slot = "Flask 1", name = flask }
	)
	add(
		pair,
		{ kind = "flask", slot = "Flask 1", active = true },
		{ op = "set_flask_active", slot = "Flask 1", active = true }
	)
	add_move(
		pair,
		core.filter(anoints.moves(build, {}).moves, function(move)
			return move.details.stats:find("increased Damage") and not move.details.stats:find("Skill")
		end)
	)
	local rune = runes.list((slots.worn(build, "Helmet")))[1]
	if rune then
		add(
			pair,
			{ kind = "rune", slot = "Helmet", socket = 1, rune = rune.name },
			{ op = "set_rune", slot = "Helmet", socket = 1, rune = rune.name }
		)
	end
	return pair
end

---@param build Build
---@return Pair
local function of_the_tree(build)
	local pair, spec = { probe = {}, edits = {} }, build.spec
	local path = core.pluck(specimens.nearest(build, "Notable")[1].path, "id")
	local mastery = core.filter(specimens.nearest(build, "Mastery"), function(node)
		return #node.path == 1 and node.masteryEffects
	end)[1]
	local leaf = core.filter(core.values(spec.allocNodes), function(node)
		local is_needed = core.filter(node.linked, function(other)
			return other == mastery or isValueInArray(path, other.id)
		end)[1]
		return node.type == "Notable" and #node.depends == 1 and not is_needed
	end)[1]
	add(
		pair,
		{ kind = "add_nodes", nodes = path },
		{ op = "allocate_path", nodes = core.map(path, tostring), attribute = spec.allocMode and "Strength" }
	)
	for _, id in ipairs(path) do
		pair.probe[#pair.probe + 1] = spec.nodes[id].isAttribute and { kind = "attribute", node = id, choice = 1 }
			or nil
	end
	pair.probe[1].nodes = core.filter(path, function(id)
		return not spec.nodes[id].isAttribute
	end)
	if leaf then
		add(pair, { kind = "remove_nodes", nodes = { leaf.id } }, { op = "deallocate_node", node = tostring(leaf.id) })
	end
	if mastery then
		local effect = mastery.masteryEffects[1].effect
		add(
			pair,
			{ kind = "mastery", node = mastery.id, effect = effect },
			{ op = "set_mastery", node = tostring(mastery.id), effect = tostring(effect) }
		)
	end
	if spec.tree.tattoo then
		local places = core.pluck(tattoos.survey(build).places, "id")
		add_move(pair, tattoos.moves(build, { places = places }))
	end
	return pair
end

---@param build Build
---@param share number
---@return Pair
local function of_gems(build, share)
	local pair, groups = { probe = {}, edits = {} }, build.skillsTab.socketGroupList
	local link, second = unpack(core.map(groups, function(group, index)
		return not group.source and index
	end))
	local support = specimens.supports(groups[link].gemList[1].gemData)[1]
	add(
		pair,
		{ kind = "gem", group = link, index = 1, level = 12, quality = 20 },
		{ op = "set_gem", group = tostring(link), gem = "1", level = 12, quality = 20 }
	)
	if support then
		add(
			pair,
			{ kind = "gem", group = link, index = 2, gem = support.id, level = 1 },
			{ op = "replace_gem", group = tostring(link), gem = "2", with = support.name, level = 1 }
		)
	end
	if second then
		add(
			pair,
			{ kind = "group", group = second, enabled = false },
			{ op = "set_group_enabled", group = tostring(second), enabled = false }
		)
	end
	local herald = specimens.pick(specimens.skills({ "Herald", "HasReservation" }), 1 - share / 2)
	if herald then
		table.insert(pair.probe, { kind = "new_group" })
		add(
			pair,
			{ kind = "gem", group = #groups + 1, gem = herald.id, level = 10 },
			{ op = "create_socket_group", gems = { { name = herald.name, level = 10 } } }
		)
	end
	return pair
end

---@return Pair
local function of_settings()
	local pair, line = { probe = {}, edits = {} }, "+60 to maximum Life"
	add(pair, { kind = "mods", lines = { line } }, { op = "add_custom_mod", text = line })
	add(pair, { kind = "enemy_hit", enemy = "Boss" }, { op = "set_config", key = "enemyIsBoss", value = "Boss" })
	add(
		pair,
		{ kind = "config", key = "buffOnslaught", value = true },
		{ op = "set_config", key = "buffOnslaught", value = true }
	)
	return pair
end

---What a ranking would try: passives, uniques, and the variants of one.
---@param build Build
---@param share number
---@return table[][]
local function scan(build, share)
	local probes, notables = {}, specimens.nearest(build, "Notable")
	for place = 1, 2 * MANY + 2 do
		local node = specimens.pick(notables, place / (2 * MANY + 2))
		table.insert(probes, { { kind = "add_nodes", nodes = { node.id } } })
	end
	for _, slot in ipairs({ "Helmet", "Gloves", "Amulet", "Weapon 2" }) do
		table.insert(
			probes,
			{ { kind = "unique", slot = slot, name = specimens.pick(plain_uniques(build, slot), share).name } }
		)
	end
	local varied = core.filter(plain_uniques(build, "Ring 1"), function(unique)
		return uniques.current_variants(unique)[MANY]
	end)[1]
	for _, variant in ipairs(varied and { unpack(uniques.current_variants(varied), 1, MANY) } or {}) do
		table.insert(probes, { { kind = "unique", slot = "Ring 1", name = varied.name, variants = { variant.name } } })
	end
	return probes
end

---@param build Build
---@param args { number: integer }
---@return { xml: string, pairs: Pair[], scan: table[][] }
function M.make(build, args)
	-- Some skills deal no damage by themselves.
	for attempt = 1, MOST_ATTEMPTS do
		edit.perform(build, specimens.begin(args.number, attempt), { numbers_only = true })
		if build.calcsTab.mainOutput.TotalDPS ~= 0 then
			break
		end
	end
	local share = args.number / 3
	return {
		xml = session.save(build),
		pairs = { of_items(build, share), of_the_tree(build), of_gems(build, share), of_settings() },
		scan = scan(build, share),
	}
end

return M
