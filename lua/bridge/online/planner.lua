-- Between builds and Path of Exile 2's build planner files.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local items = require("bridge.build.items")
local names = require("bridge.build.names")
local original = require("bridge.pob.original")
local revision = require("bridge.playstyle.revision")
local session = require("bridge.pob.session")
local stage = require("bridge.playstyle.stage")

local M = {}

---PoB's slot, the planner's, and the place in it.
-- stylua: ignore
local SLOTS = {
	{ "Weapon 1", "Weapon1" }, { "Weapon 2", "Offhand1" }, { "Weapon 1 Swap", "Weapon2" },
	{ "Weapon 2 Swap", "Offhand2" }, { "Helmet", "Helm1" }, { "Body Armour", "BodyArmour1" }, { "Gloves", "Gloves1" },
	{ "Boots", "Boots1" }, { "Amulet", "Amulet1" }, { "Ring 1", "Ring1" }, { "Ring 2", "Ring2" }, { "Belt", "Belt1" },
	{ "Flask 1", "Flask1", 0 }, { "Flask 2", "Flask1", 1 }, { "Charm 1", "Flask1", 2 }, { "Charm 2", "Flask1", 3 },
	{ "Charm 3", "Flask1", 4 },
}

local NO_IDS = "Path of Building %s lacks the game's own ids for passives, so %s. A newer one has them."

---@param build Build
---@return table<string, integer> ids PoB's number for each of the game's ids; empty in older PoB
local function node_ids(build)
	local ids = {}
	for id, node in pairs(build.spec.tree.nodes) do
		if node.stringId then
			ids[node.stringId] = id
		end
	end
	return ids
end

---@param build Build
---@return table[] passives, string[] notable_names
local function export_passives(build)
	local passives, notables = {}, {}
	for _, id in ipairs(core.sorted_keys(build.spec.allocNodes)) do
		local node, on_tree = build.spec.allocNodes[id], build.spec.tree.nodes[id] or {}
		if on_tree.stringId and node.type ~= "ClassStart" and node.type ~= "AscendClassStart" then
			table.insert(passives, {
				id = on_tree.stringId,
				weapon_set = (node.allocMode or 0) > 0 and node.allocMode or nil,
				additional_text = on_tree.isAttribute and node.dn ~= on_tree.dn and node.dn or nil,
			})
		end
		notables[#notables + 1] = (node.type == "Keystone" or node.type == "Notable") and node.dn or nil
	end
	return passives, notables
end

---@param group Group
---@return table?
local function export_skill(group)
	local skill
	local socketed = core.map(group.gemList, function(gem)
		local entry = gem.enabled and gem.gemData and { id = gem.gemData.gameId }
		if entry and not skill and not gem.gemData.grantedEffect.support then
			skill = entry
			return nil
		end
		return entry
	end)
	return group.enabled and skill and { id = skill.id, support_skills = socketed } or nil
end

---@param build Build
---@param place table An entry of SLOTS
---@return table?
local function export_slot(build, place)
	local slot = build.itemsTab.slots[place[1]]
	local item = slot and items.in_slot(build, slot)
	if not item then
		return nil
	elseif names.is_unique(item) then
		return { inventory_id = place[2], slot_x = place[3], unique_name = item.title }
	end
	local lines = core.map(items.mod_lines(item), items.line_text)
	table.insert(lines, 1, item.baseName)
	return { inventory_id = place[2], slot_x = place[3], additional_text = table.concat(lines, "\n") }
end

---@param build Build
---@param args { name: string }
---@return { plan: table, warning: string? }
function M.export(build, args)
	local passives, notables = export_passives(build)
	local has_ids = next(node_ids(build)) ~= nil
	local plan = {
		name = args.name,
		description = not has_ids and "Passives to take: " .. table.concat(notables, ", ") or nil,
		ascendancy = build.spec.curAscendClass and build.spec.curAscendClass.internalId,
		passives = passives,
		skills = core.map(build.skillsTab.socketGroupList, export_skill),
		inventory_slots = core.map(SLOTS, function(place)
			return export_slot(build, place)
		end),
	}
	local consequence = "the file marks no passives on the tree; its description names the keystones and notables"
	return { plan = plan, warning = not has_ids and NO_IDS:format(launch.versionNumber, consequence) or nil }
end

---The class whose start borders on `nodes`, for a plan without an ascendancy. Two classes may share a start.
---@param build Build
---@param nodes integer[]
---@return integer?
local function class_starting_at(build, nodes)
	local classes = build.spec.tree.classes
	for _, class_id in ipairs(core.sorted_keys(classes)) do
		for _, neighbour in ipairs(build.spec.nodes[classes[class_id].startNodeId].linked) do
			if isValueInArray(nodes, neighbour.id) then
				return class_id
			end
		end
	end
	return nil
end

---@param build Build
---@param plan table
---@param unknown string[]
---@return string? warning
local function import_tree(build, plan, unknown)
	local class = build.spec.tree.internalAscendNameMap[plan.ascendancy]
	local ids, nodes, weapon_sets = node_ids(build), {}, {}
	unknown[#unknown + 1] = not class and plan.ascendancy or nil
	for _, passive in ipairs(next(ids) and plan.passives or {}) do
		local id = ids[passive.id]
		if id then
			table.insert(nodes, id)
			local ascendancy, set = build.spec.tree.nodes[id].ascendancyName, passive.weapon_set
			class = class or build.spec.tree.ascendNameMap[ascendancy]
			weapon_sets[id] = not ascendancy and (set == 1 or set == 2) and set or nil
		else
			table.insert(unknown, passive.id)
		end
	end
	compat.import_nodes(build.spec, {
		classId = class and class.classId or class_starting_at(build, nodes),
		ascendClassId = class and class.ascendClassId or 0,
		hashList = nodes,
		weaponSets = weapon_sets,
	})
	local cut = core.map(nodes, function(id)
		return not build.spec.allocNodes[id] and id
	end)
	if plan.passives[1] and not next(ids) then
		local consequence = ("none of the plan's %d passives is allocated"):format(#plan.passives)
		return NO_IDS:format(launch.versionNumber, consequence)
	end
	return cut[1] and ("%s of the plan do not connect to its class."):format(core.counted(#cut, "passive")) or nil
end

---A plan has no level, so this is the lowest that pays for its passives.
---@param build Build
---@param plan table
---@return integer
local function level_for(build, plan)
	local counts = { [0] = 0, [1] = 0, [2] = 0 }
	for _, passive in ipairs(plan.passives) do
		local set = counts[passive.weapon_set] and passive.weapon_set or 0
		counts[set] = counts[set] + (passive.id:find("^Ascendancy") and 0 or 1)
	end
	for level = 1, 99 do
		if compat.points(build, level).available >= counts[0] + math.max(counts[1], counts[2]) then
			return level
		end
	end
	return 100
end

---@param id string
---@param character_level integer
---@return Gem?
local function make_gem(id, character_level)
	local variants = data.gemsByGameId[id]
	local gem = variants and variants[core.sorted_keys(variants)[1]]
	if not gem then
		return nil
	end
	local level, levels = gem.naturalMaxLevel, gem.grantedEffect.levels
	while level > 1 and (not levels[level] or (levels[level].levelRequirement or 0) > character_level) do
		level = level - 1
	end
	-- stylua: ignore
	return {
		gemId = gem.id, nameSpec = gem.name, level = level, quality = 0, count = 1,
		enabled = true, enableGlobal1 = true, enableGlobal2 = true,
	}
end

---@param build Build
---@param skill table
---@param unknown string[]
local function import_skill(build, skill, unknown)
	local gems = core.map({ skill, unpack(skill.support_skills or {}) }, function(entry)
		local gem = make_gem(entry.id, build.characterLevel)
		unknown[#unknown + 1] = not gem and entry.id:match("[^/]*$") or nil
		return gem
	end)
	if gems[1] and data.gemsByGameId[skill.id] then
		local group = { label = "", enabled = true, gemList = gems }
		table.insert(build.skillsTab.socketGroupList, group)
		build.skillsTab:ProcessSocketGroup(group)
	end
end

---@param build Build
---@param entry table
---@return boolean equipped
local function import_unique(build, entry)
	session.finish_item_databases()
	local slot = core.map(SLOTS, function(place)
		return place[2] == entry.inventory_id and (place[3] or 0) == (entry.slot_x or 0) and place[1]
	end)[1]
	for _, name in ipairs(slot and core.sorted_keys(main.uniqueDB.list) or {}) do
		local unique = main.uniqueDB.list[name]
		if core.fold(unique.title) == core.fold(entry.unique_name) then
			local item = compat.new("Item", unique.raw)
			build.itemsTab:AddItem(item, true)
			build.itemsTab.slots[slot]:SetSelItemId(item.id)
			return true
		end
	end
	return false
end

---@param build Build
---@param args { plan: table, notes: string, warnings: string[], revision: integer }
---@return table
function M.import(build, args)
	local plan, warnings, unknown = args.plan, args.warnings, {}
	session.load(nil)
	local tree_warning = import_tree(build, plan, unknown)
	build.characterLevel, build.characterLevelAutoMode = level_for(build, plan), false
	build.configTab:UpdateLevel()
	for _, skill in ipairs(plan.skills) do
		import_skill(build, skill, unknown)
	end
	for _, entry in ipairs(plan.inventory_slots) do
		unknown[#unknown + 1] = entry.unique_name and not import_unique(build, entry) and entry.unique_name or nil
	end
	build.itemsTab:PopulateSlots()
	build.notesTab.controls.edit:SetText(args.notes)
	stage.guess(build, build.characterLevel)
	session.recalculate(build)
	original.reload(build)

	local snapshot = revision.snapshot(build, args.revision)
	warnings[#warnings + 1] = tree_warning
	if unknown[1] then
		table.insert(warnings, ("The import left out what PoB does not know: %s."):format(core.some(unknown, 8)))
	end
	snapshot.losses, snapshot.dropped = warnings, warnings
	return snapshot
end

return M
