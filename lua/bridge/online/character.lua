-- Makes a build of a character, through PoB's own importer, and says what that left out.

local core = require("bridge.core")
local importer = require("bridge.pob.compat.import")
local items = require("bridge.build.items")
local original = require("bridge.pob.original")
local revision = require("bridge.playstyle.revision")
local session = require("bridge.pob.session")
local stage = require("bridge.playstyle.stage")

local M = {}

---Where a character keeps things that it does not wear.
local NOT_WORN = { MainInventory = true, Rucksack = true, Trinket = true, Cursor = true, Map = true }

---@param tree table
---@param name string
---@return integer? class, integer? ascendancy
local function class_named(tree, name)
	for class_id, class in pairs(tree.classes) do
		for ascendancy_id, ascendancy in pairs(class.classes) do
			if ascendancy.name == name or ascendancy.id == name then
				return class_id, ascendancy_id
			end
		end
	end
	return tree.classNameMap[name], 0
end

---Each kind of JSON gives the class by name or by number, and each importer wants one of the two.
---@param build Build
---@param character table
local function settle_class(build, character)
	local tree, passives = build.latestTree, character.passives
	local class, ascendancy = class_named(tree, character.class)
	local event_tree = latestTreeVersion .. "_alternate"
	if not class and character.class ~= "" and treeVersions[event_tree] then
		class, ascendancy = class_named(main:LoadTree(event_tree), character.class)
	end
	local numbered = not class and character.class == "" and tree.classes[passives.character]
	if numbered then
		class, ascendancy = passives.character, numbered.classes[passives.ascendancy] and passives.ascendancy or 0
		character.class = ascendancy > 0 and numbered.classes[ascendancy].name or numbered.name
	end
	if not class then
		core.fail_as_outdated(
			"Path of Building %s knows no class named %q.",
			launch.versionNumber,
			character.class:sub(1, 40)
		)
	end
	passives.character, passives.ascendancy = class, ascendancy
end

---@param tree table
---@param passives table
---@return string? lost
local function settle_secondary_ascendancy(tree, passives)
	local wanted = passives.alternate_ascendancy or 0
	passives.alternate_ascendancy = 0
	for id, ascendancy in pairs(tree.alternate_ascendancies or {}) do
		if wanted == id or wanted == ascendancy.id or wanted == ascendancy.name then
			passives.alternate_ascendancy = id
			return nil
		end
	end
	return wanted ~= 0 and wanted ~= "" and "the second ascendancy " .. tostring(wanted):sub(1, 40) or nil
end

---@param tree table
---@param passives table
---@param lost string[]
local function settle_masteries(tree, passives, lost)
	local function choose(mastery)
		for _, id in ipairs(mastery.node and { tonumber(mastery.node) } or passives.hashes) do
			local node = not passives.mastery_effects[tostring(id)] and tree.nodes[id]
			for _, effect in ipairs(node and node.masteryEffects or {}) do
				if core.fold(table.concat(effect.stats)) == core.fold(mastery.name) then
					passives.mastery_effects[tostring(id)] = effect.effect
					return true
				end
			end
		end
		return false
	end
	for _, mastery in ipairs(passives.mastery_texts) do
		lost[#lost + 1] = not choose(mastery) and ("the mastery %q"):format(mastery.name:gsub("\n", " "):sub(1, 80))
			or nil
	end
end

---The importer fails on a tattoo that it does not know.
---@param tree table
---@param passives table
---@param lost string[]
local function settle_tattoos(tree, passives, lost)
	for _, id in ipairs(tree.tattoo and core.sorted_keys(passives.skill_overrides) or {}) do
		local name = passives.skill_overrides[id].name
		if not (tonumber(id) and tree.tattoo.nodes[name]) then
			passives.skill_overrides[id] = nil
			table.insert(lost, tostring(name):sub(1, 60))
		elseif not passives.mastery_effects[id] then
			-- A runegraft replaces a mastery's effect, but PoB allocates no mastery without one.
			local effects = (tree.nodes[tonumber(id)] or {}).masteryEffects
			passives.mastery_effects[id] = effects and effects[1].effect
		end
	end
end

---@param gem table GGG's item
---@return boolean
local function is_known_gem(gem)
	local name = (gem.hybrid and gem.hybrid.baseTypeName or gem.typeLine):lower()
	-- A spectre or companion is named after its monster.
	return not not (data.gemForBaseName[name] or data.gemForBaseName[name .. " support"] or name:find("^%a+: "))
end

---Gives each item an id, since the importer takes items with equal ids for one, and lists unknown gems.
---@param list table[]
---@param prefix string
---@param unknown_gems string[]
local function survey(list, prefix, unknown_gems)
	for index, item in ipairs(list) do
		item.id = type(item.id) == "string" and item.id:match("^%x+$") or prefix .. index
		if item.frameType == 4 and not is_known_gem(item) then
			table.insert(unknown_gems, item.typeLine:sub(1, 60))
		end
		survey(item.socketedItems, item.id .. "-", unknown_gems)
	end
end

---@param build Build
---@param passives table
local function set_quest_choices(build, passives)
	local choices = {
		bandit = passives.bandit_choice,
		pantheonMajorGod = passives.pantheon_major,
		pantheonMinorGod = passives.pantheon_minor,
	}
	for key, choice in pairs(choices) do
		local control = build.configTab.varControls[key]
		for _, option in ipairs(control and control.list or {}) do
			if core.fold(option.val) == core.fold(choice) then
				build.configTab.input[key] = option.val
			end
		end
	end
end

---@param build Build
---@param wanted integer[]
---@return string?
local function lost_passives(build, wanted)
	local lost = core.map(wanted, function(id)
		return not build.spec.allocNodes[id] and tostring(id)
	end)
	if not lost[1] then
		return nil
	end
	return ("The import left out %s that PoB's tree %s lacks or cannot connect (ids %s)."):format(
		core.counted(#lost, "passive"),
		build.spec.treeVersion,
		core.some(lost, 8)
	)
end

---@param build Build
---@param character table
---@return string?
local function lost_viscera(build, character)
	local head = character.is_from_profile and data.viscera and build.itemsTab.slots.Head
	return head
			and items.slot_exists(build, head)
			and "The public profile holds no Viscera. If the character has any, add them with equip_item."
		or nil
end

---@param build Build
---@param args { character: table, warnings: string[], revision: integer }
---@return table
function M.import(build, args)
	local character, passives = args.character, args.character.passives
	local unknown = {}
	session.load(nil)
	settle_class(build, character)
	unknown[1] = settle_secondary_ascendancy(build.latestTree, passives)
	settle_masteries(build.latestTree, passives, unknown)
	settle_tattoos(build.latestTree, passives, unknown)
	character.equipment = core.map(character.equipment, function(item)
		return not NOT_WORN[item.inventoryId] and item
	end)
	for _, list in ipairs({ "equipment", "jewels", "skills", "guardian" }) do
		survey(character[list], list, unknown)
	end
	local has_level, has_rewards = character.level ~= nil, (passives.quest_stats or {})[1] ~= nil
	passives.quest_stats = passives.quest_stats or {}
	character.level = character.level or 100

	local dropped = {}
	importer.character(build, character, function(item)
		table.insert(dropped, core.plain(item.name .. " " .. item.typeLine):sub(1, 80))
	end)
	if dropped[2] and not next(build.itemsTab.items) then
		core.fail(
			"Path of Building knows none of this character's items (such as %s). It reads English only: save the "
				.. "JSON from www.pathofexile.com, or translate it first.",
			dropped[1]
		)
	end
	build.characterLevelAutoMode = not has_level
	set_quest_choices(build, passives)
	session.recalculate(build)
	stage.guess(build, has_level and stage.reached(build, has_rewards) or stage.TOP_LEVEL, has_rewards)
	original.reload(build)

	local snapshot = revision.snapshot(build, args.revision)
	local warnings = args.warnings
	if dropped[1] then
		table.insert(warnings, ("The import left out items that PoB does not know: %s."):format(core.some(dropped, 8)))
	end
	if unknown[1] then
		table.insert(warnings, ("The import left out what PoB does not know: %s."):format(core.some(unknown, 8)))
	end
	warnings[#warnings + 1] = lost_passives(build, passives.hashes)
	warnings[#warnings + 1] = lost_viscera(build, character)
	if character.guardian[1] and not importer.reads_guardian(build) then
		table.insert(warnings, "The import left out the animated guardian's items, which this PoB does not import.")
	end
	snapshot.losses, snapshot.dropped = warnings, warnings
	return snapshot
end

return M
