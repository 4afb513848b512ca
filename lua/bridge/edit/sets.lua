-- Edits of tree specs, of item, skill and config sets, and of the loadouts that join them.

local core = require("bridge.core")
local gems = require("bridge.edit.gems")
local lookup = require("bridge.edit.lookup")
local memory = require("bridge.pob.memory")
local options = require("bridge.edit.options")
local sets = require("bridge.pob.sets")
local skills = require("bridge.build.skills")
local specs = require("bridge.edit.specs")
local targets = require("bridge.edit.targets")
local weapon_sets = require("bridge.pob.compat.weapon_sets")

local M = {}

local KINDS = { "tree_spec", "item_set", "skill_set", "config_set" }
local MOST_SETS = 100

---@param kind string
---@return string
local function noun(kind)
	return (kind:gsub("_", " "))
end

---@generic T: { id: integer?, name: string }
---@param what string
---@param rows T[]
---@param wanted string
---@return T
local function find_row(what, rows, wanted)
	local folded = core.fold(wanted)
	local tests = {
		function(row)
			return row.name == wanted
		end,
		function(row)
			return row.id == lookup.number(wanted)
		end,
		function(row)
			return core.fold(row.name) == folded
		end,
		function(row)
			return #folded > 2 and core.fold(row.name):find(folded, 1, true)
		end,
	}
	local function listed(list)
		local names = core.map(list, function(row)
			return ('%d "%s"'):format(row.id, row.name)
		end)
		return core.some(names, 20)
	end
	for _, test in ipairs(tests) do
		local matches = core.filter(rows, test)
		if matches[2] then
			core.fail("%s could mean the %s %s. Give the number.", lookup.quoted(wanted), what, listed(matches))
		elseif matches[1] then
			return matches[1]
		end
	end
	return core.fail(
		"There is no %s %s. The build has: %s.",
		what,
		lookup.quoted(wanted),
		rows[1] and listed(rows) or "none"
	)
end

---@param build Build
---@param kind string
---@param wanted string
---@return SetRow
local function find(build, kind, wanted)
	local row = find_row(noun(kind), sets.list(build, { kind = kind }), wanted)
	targets.hit(sets.get(build, kind, row.id))
	return row
end

---@param build Build
---@param kind string
---@param text string
---@param renamed integer? The set that will bear the name
---@return string
local function unused_title(build, kind, text, renamed)
	local title = lookup.title(text)
	for _, row in ipairs(sets.list(build, { kind = kind })) do
		if row.id ~= renamed and row.name:lower() == core.plain(title):lower() then
			core.fail('There already is a %s named "%s".', noun(kind), row.name)
		end
	end
	return title
end

---@param build Build
---@return string? name The skill gem of the main group
local function main_gem_name(build)
	local group = build.skillsTab.socketGroupList[build.mainSocketGroup]
	local skill = group and group.displaySkillList and group.displaySkillList[group.mainActiveSkill or 1]
	local gem = skill and skill.activeEffect.srcInstance or group and skills.gems_of_kind(group, false)[1]
	return gem and skills.gem_name(gem)
end

---@param build Build
---@param id integer A skill set that is the active one, or a copy of it
local function remember_main_group(build, id)
	memory.take(build, "MainGroup", { skill_set = id })
	memory.add(build, "MainGroup", { skill_set = id, position = build.mainSocketGroup })
end

---@param build Build
---@param kind string
---@param id integer
---@param note Note
local function activate(build, kind, id, note)
	if kind ~= "skill_set" or id == build.skillsTab.activeSkillSetId then
		return sets.activate(build, kind, id)
	end
	-- PoB has one main position for all sets, whatever each has there.
	local skill, entry = main_gem_name(build), memory.take(build, "MainGroup", { skill_set = id })[1]
	if not sets.get(build, kind).main_is_unchosen then
		remember_main_group(build, build.skillsTab.activeSkillSetId)
	end
	sets.activate(build, kind, id)
	local position = entry and tonumber(entry.attrib.position)
	if position and build.skillsTab.socketGroupList[position] then
		build.mainSocketGroup = position
	else
		gems.guess_main_group(build, skill, note)
	end
end

---@param set table
---@param kind string
---@return table
local function copy_of(set, kind)
	if kind ~= "skill_set" then
		return copyTable(set)
	end
	-- Groups and gems point into PoB's data, which must not be copied.
	local groups = core.map(set.socketGroupList, function(group)
		local copy = copyTable(group, true)
		copy.displaySkillList = nil
		copy.gemList = core.map(group.gemList, function(gem)
			return copyTable(gem, true)
		end)
		return copy
	end)
	return { socketGroupList = groups }
end

---@param build Build
---@param kind string
---@param title string
---@param edit { copy: boolean?, nodes: string[]? }
---@return integer id
local function create(build, kind, title, edit)
	if kind == "tree_spec" then
		local spec = specs.copy(build, edit.nodes or edit.copy == false and {} or nil)
		spec.title = title
		table.insert(build.treeTab.specList, spec)
		return #build.treeTab.specList
	end
	local place = sets.KINDS[kind]
	local tab = build[place.tab]
	local all, id = tab[place.sets], math.max(unpack(tab[place.order])) + 1
	if edit.copy == false then
		tab["New" .. place.class](tab, id)
		-- Until the batch ends, a skill set's main group is merely the first that was made.
		all[id].main_is_unchosen = kind == "skill_set" or nil
	else
		all[id] = copy_of(all[tab[place.active]], kind)
		if kind == "skill_set" then
			remember_main_group(build, id)
		end
	end
	all[id].id, all[id].title = id, title
	if not isValueInArray(tab[place.order], id) then
		table.insert(tab[place.order], id)
	end
	return id
end

---@param build Build
---@param id integer
---@param values table<string, any>
---@param note Note
local function fill_config_set(build, id, values, note)
	local active = build.configTab.activeConfigSetId
	activate(build, "config_set", id, note)
	for _, key in ipairs(core.sorted_keys(values)) do
		options.set(build, key, values[key], note)
	end
	activate(build, "config_set", active, note)
end

---@param kind string
---@param build Build
---@param edit { name: string, copy: boolean?, activate: boolean?, nodes: string[]?, values: table? }
---@param note Note
---@return string
local function add(kind, build, edit, note)
	if #sets.list(build, { kind = kind }) >= MOST_SETS then
		core.fail("A build takes at most %d %ss.", MOST_SETS, noun(kind))
	end
	local title = unused_title(build, kind, edit.name)
	targets.hit(edit.copy ~= false and sets.get(build, kind))
	local id = create(build, kind, title, edit)
	if edit.values then
		fill_config_set(build, id, edit.values, note)
	end
	if edit.activate then
		activate(build, kind, id, note)
	end
	local content = edit.nodes and "" or edit.copy == false and ", empty" or ", a copy of the active one"
	local state = edit.activate and "It is active." or ("switch_%s makes it active."):format(kind)
	return ('Added %s %d "%s"%s. %s'):format(noun(kind), id, title, content, state)
end

---@param kind string
---@param build Build
---@param edit { name: string }
---@param note Note
---@return string
local function switch(kind, build, edit, note)
	local row = find(build, kind, edit.name)
	activate(build, kind, row.id, note)
	return ('The %s "%s" %s active.'):format(noun(kind), row.name, row.active and "was already" or "is now")
end

---@param kind string
---@param build Build
---@param edit { name: string, new_name: string }
---@return string
local function rename(kind, build, edit)
	local row = find(build, kind, edit.name)
	local set = sets.get(build, kind, row.id)
	set.title = unused_title(build, kind, edit.new_name, row.id)
	return ('Renamed the %s "%s" to "%s".'):format(noun(kind), row.name, set.title)
end

---@param kind string
---@param build Build
---@param edit { name: string }
---@param note Note
---@return string
local function delete(kind, build, edit, note)
	local rows = sets.list(build, { kind = kind })
	local row = find_row(noun(kind), rows, edit.name)
	local position = isValueInArray(rows, row)
	targets.hit(sets.get(build, kind, row.id))
	if not rows[2] then
		core.fail('"%s" is the only %s, and a build needs one.', row.name, noun(kind))
	elseif row.active then
		local heir = rows[position - 1] or rows[2]
		note('The %s "%s" is now active.', noun(kind), heir.name)
		activate(build, kind, heir.id, note)
	end
	local place = sets.KINDS[kind]
	if place then
		table.remove(build[place.tab][place.order], position)
		build[place.tab][place.sets][row.id] = nil
		memory.take(build, nil, { [kind] = row.id })
	else
		table.remove(build.treeTab.specList, position)
		build.treeTab.activeSpec = isValueInArray(build.treeTab.specList, build.spec)
	end
	return ('Deleted the %s "%s".'):format(noun(kind), row.name)
end

for _, kind in ipairs(KINDS) do
	for verb, operation in pairs({ add = add, switch = switch, rename = rename, delete = delete }) do
		M[verb .. "_" .. kind] = function(...)
			return operation(kind, ...)
		end
	end
end

---While a build has one set of a kind, that serves every loadout. With a second, PoB pairs them by their titles.
---@param build Build
---@param kind string
---@param loadouts Loadout[]
---@param note Note
local function keep_loadouts(build, kind, loadouts, note)
	local only, second = unpack(sets.list(build, { kind = kind }))
	if second or not loadouts[1] or not loadouts[2] and loadouts[1].name == only.name then
		return
	end
	local marks = core.map(loadouts, function(loadout)
		return loadout.name:match("{(%w+)}")
	end)
	local set, are_marked = sets.get(build, kind), #marks == #loadouts
	local active = core.where(loadouts, "active")[1] or loadouts[1]
	set.title = are_marked and ("%s {%s}"):format(only.name:gsub(" ?%b{}", ""), table.concat(marks, ",")) or active.name
	for _, loadout in ipairs(are_marked and {} or loadouts) do
		if loadout ~= active then
			create(build, kind, loadout.name, {})
		end
	end
	local copies = not are_marked and loadouts[2] and ", with a copy for each other loadout" or ""
	note('So that the loadouts stay, the %s "%s" is now "%s"%s.', noun(kind), only.name, set.title, copies)
end

---@param build Build
---@param edit { name: string, activate: boolean?, copy: boolean?, nodes: string[]? }
---@param note Note
---@return string
function M.add_loadout(build, edit, note)
	if edit.name:find("{[%w,]+}") then
		core.fail("PoB takes what stands in braces for a link to other sets. Choose a name without them.")
	end
	local loadouts, is_active = sets.loadouts(build), edit.activate ~= false
	for _, kind in ipairs(KINDS) do
		if kind ~= "tree_spec" then
			keep_loadouts(build, kind, loadouts, note)
		end
		local nodes_wanted = kind == "tree_spec" and edit.nodes or nil
		add(kind, build, { name = edit.name, activate = is_active, copy = edit.copy, nodes = nodes_wanted }, note)
	end
	local state = is_active and "It is active." or "switch_loadout makes it active."
	local content = (edit.copy == false or edit.nodes) and "" or ", a copy of the active sets"
	return ('Added the loadout "%s"%s. %s'):format(lookup.title(edit.name), content, state)
end

---@param build Build
---@param edit { name: string }
---@param note Note
---@return string
function M.switch_loadout(build, edit, note)
	local rows = core.map(sets.loadouts(build), function(loadout, position)
		return { id = position, name = loadout.name, ids = loadout.ids }
	end)
	local loadout = find_row("loadout", rows, edit.name)
	local parts = core.map(KINDS, function(kind)
		activate(build, kind, loadout.ids[kind], note)
		targets.hit(sets.get(build, kind))
		local active = core.where(sets.list(build, { kind = kind }), "active")[1]
		return ('%s "%s"'):format(noun(kind), active.name)
	end)
	return ("Switched to %s."):format(table.concat(parts, ", "))
end

---@param build Build
---@param _ table
---@param note Note
---@return string
function M.swap_weapons(build, _, note)
	local tab, main_group = build.itemsTab, build.mainSocketGroup
	local set = tab.activeItemSet.useSecondWeaponSet and 1 or 2
	-- PoB's button also moves the main skill to a group in the other weapons.
	tab.controls["weaponSwap" .. set].onClick()
	if build.mainSocketGroup ~= main_group then
		note(
			"The main skill is now in %s.",
			gems.group_label(build, build.skillsTab.socketGroupList[build.mainSocketGroup])
		)
	end
	if weapon_sets.in_hand(build) ~= set then
		note("The main skill is tied to weapon set %d, and stays with it; set_group_enabled changes that.", 3 - set)
	end
	local weapon = tab.items[tab.slots[set == 1 and "Weapon 1" or "Weapon 1 Swap"].selItemId]
	return ("Weapon set %d is in hand, with %s."):format(set, weapon and weapon.name or "no weapon")
end

return M
