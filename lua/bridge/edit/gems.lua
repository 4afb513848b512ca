-- Finds gems in PoB's data, and groups and gems in a build.

local batch = require("bridge.edit.batch")
local core = require("bridge.core")
local lookup = require("bridge.edit.lookup")
local skills = require("bridge.build.skills")
local targets = require("bridge.edit.targets")

local M = {}

---The highest quality that corruption gives.
local BEST_QUALITY = 23

---The gem's name in the game, folded, where that is not PoB's: with "Support", or as in "Spectre: {0}".
---@param gem_data table
---@return string?
local function other_key(gem_data)
	local template = (gem_data.baseTypeName or ""):match("^(.+){%d}")
	return template and core.fold(template)
		or gem_data.grantedEffect.support and core.fold(gem_data.name .. "Support")
		or nil
end

---@type table<string, table[]>?
local index

---@param wanted string
---@return table[]
local function gems_named(wanted)
	if not index then
		index = {}
		for _, id in ipairs(core.sorted_keys(data.gems)) do
			local gem = data.gems[id]
			for _, alias in ipairs({ core.fold(gem.name), other_key(gem) }) do
				index[alias] = index[alias] or {}
				table.insert(index[alias], gem)
			end
		end
	end
	return data.gems[wanted] and { data.gems[wanted] } or index[core.fold(wanted)] or {}
end

---@param wanted string A name, with or without "Support", or PoB's id
---@return table gem_data
function M.find_data(wanted)
	local matches = lookup.prefer(gems_named(wanted), function(gem)
		return not gem.grantedEffect.fromItem and not gem.grantedEffect.fromTree
	end)
	local gem = matches[1]
	if not gem then
		local names = core.map(core.sorted_keys(data.gems), function(id)
			return data.gems[id].name
		end)
		core.fail(
			"No gem is named %s.%s",
			lookup.quoted(wanted),
			core.suggest((wanted:gsub(" [Ss]upport$", "")), names)
		)
	elseif matches[2] then
		local ids = core.pluck(matches, "id")
		core.fail("Several gems are named %s. Give an id: %s.", lookup.quoted(wanted), table.concat(ids, ", "))
	elseif gem.grantedEffect.unsupported or gem.grantedEffect.hideFromSideBar then
		core.fail("Path of Building cannot calculate the gem %s.", gem.name)
	end
	return gem
end

---@param build Build
---@param gem_data table
---@return integer
local function default_level(build, gem_data)
	local character = build.characterLevelAutoMode and 100 or build.characterLevel
	for level = gem_data.naturalMaxLevel, 2, -1 do
		local row = gem_data.grantedEffect.levels[level]
		if row and (row.levelRequirement or 1) <= character then
			return level
		end
	end
	return 1
end

---Changes what `values` gives of a gem's level, quality, count and switch.
---@param build Build
---@param gem Gem
---@param values table With any of level, quality, enabled and count
---@param note Note
function M.adjust(build, gem, values, note)
	local name, effect = skills.gem_name(gem), skills.effect(gem)
	if values.level then
		local row, natural = effect and effect.levels[values.level], gem.gemData and gem.gemData.naturalMaxLevel
		if not row then
			core.fail("%s has no level %.0f; it goes from 1 to %d uncorrupted.", name, values.level, natural or 1)
		elseif natural and values.level > natural + 1 then
			note("%s does not exist at level %d. PoB adds levels from gear by itself.", name, values.level)
		elseif not build.characterLevelAutoMode and (row.levelRequirement or 1) > build.characterLevel then
			note("%s at level %d needs character level %d.", name, values.level, row.levelRequirement)
		end
	end
	if (values.quality or 0) > 100 or values.count and (values.count < 1 or values.count > 99) then
		core.fail("A gem's quality goes from 0 to 100, and its count from 1 to 99.")
	elseif (values.quality or 0) > BEST_QUALITY then
		note("%s does not exist with more than %d%% quality.", name, BEST_QUALITY)
	end
	for _, field in ipairs({ "level", "quality", "enabled", "count" }) do
		if values[field] ~= nil then
			gem[field] = values[field]
		end
	end
end

---@param build Build
---@param wanted string
---@param values table With any of level, quality, enabled and count
---@param note Note
---@return Gem
function M.new(build, wanted, values, note)
	local gem_data = M.find_data(wanted)
	local gem = {
		gemId = gem_data.id,
		gemData = gem_data,
		skillId = gem_data.grantedEffectId,
		nameSpec = gem_data.name,
		level = default_level(build, gem_data),
		quality = 0,
		count = 1,
		enabled = true,
		enableGlobal1 = true,
		enableGlobal2 = true,
	}
	M.adjust(build, gem, values, note)
	return gem
end

---Such as "Arc 20/0".
---@param gem Gem
---@return string
function M.label(gem)
	return ("%s %d/%d"):format(skills.gem_name(gem), gem.level or 1, gem.quality or 0)
end

---Whether a gem, or a skill that it grants, has this name.
---@param gem Gem
---@param wanted string
---@return boolean
function M.answers_to(gem, wanted)
	local names, effect = { skills.gem_name(gem), gem.nameSpec }, skills.effect(gem)
	for _, granted in ipairs(gem.gemData and gem.gemData.grantedEffectList or { effect }) do
		table.insert(names, granted.name)
	end
	table.insert(names, gem.gemData and other_key(gem.gemData) or "")
	for _, name in ipairs(names) do
		if name ~= "" and core.fold(name) == core.fold(wanted) then
			return true
		end
	end
	return gem.gemId == wanted
end

---@param group Group
---@param wanted string
---@return integer[] positions
function M.positions(group, wanted)
	return core.map(group.gemList, function(gem, position)
		return M.answers_to(gem, wanted) and position or nil
	end)
end

---Such as "group 2 (Arc)". PoB's own label is only as new as its last calculation.
---@param build Build
---@param group Group
---@return string
function M.group_label(build, group)
	local names = core.map(skills.gems_of_kind(group, false), skills.gem_name)
	local position = isValueInArray(build.skillsTab.socketGroupList, group)
	return ("group %d (%s)"):format(position, names[1] and core.some(names, 3) or "no skill")
end

---@param build Build
---@param groups Group[]
---@return string
function M.group_labels(build, groups)
	return core.some(
		core.map(groups, function(group)
			return M.group_label(build, group)
		end),
		15
	)
end

---The groups that a number, label, gem or slot stands for.
---@param build Build
---@param wanted string
---@return Group[]
function M.groups_named(build, wanted)
	local groups, folded = build.skillsTab.socketGroupList, core.fold(wanted)
	if lookup.number(wanted) or folded == "main" then
		return { groups[lookup.number(wanted) or build.mainSocketGroup] }
	end
	local function called(text)
		return text and folded ~= "" and core.fold(core.plain(text)) == folded
	end
	local matches = core.filter(groups, function(group)
		return M.positions(group, wanted)[1] or called(group.label)
	end)
	return matches[1] and matches
		or core.filter(groups, function(group)
			return called(group.slot) and not group.source
		end)
end

---@param build Build
---@param wanted string
---@return Group[] matches One or more
function M.find_groups(build, wanted)
	local matches = M.groups_named(build, wanted)
	if not matches[1] then
		-- An earlier edit may have brought an item or a passive that grants it.
		batch.recalculate(build)
		matches = M.groups_named(build, wanted)
	end
	if not matches[1] then
		local groups = build.skillsTab.socketGroupList
		local have = groups[1] and "The build has " .. M.group_labels(build, groups) or "create_socket_group makes one"
		core.fail("There is no socket group or skill %s. %s.", lookup.quoted(wanted), have)
	end
	return matches
end

---@param build Build
---@param wanted string? The main group by default
---@return Group
function M.find_group(build, wanted)
	local matches = M.find_groups(build, wanted or "main")
	if matches[2] then
		core.fail("%s could mean %s. Give the number.", lookup.quoted(wanted), M.group_labels(build, matches))
	end
	return targets.hit(matches[1])
end

---A gem of the build. Without a group, it is looked for in the main group and then in the others.
---@param build Build
---@param edit { group: string?, gem: string }
---@return Group, integer position
function M.find_socketed(build, edit)
	local group, number = M.find_group(build, edit.group), lookup.number(edit.gem)
	if not edit.group and not number and not M.positions(group, edit.gem)[1] and M.groups_named(build, edit.gem)[1] then
		group = M.find_group(build, edit.gem)
	end
	local positions = number and { group.gemList[number] and number } or M.positions(group, edit.gem)
	if #positions ~= 1 then
		local listed = core.map(group.gemList, function(gem, position)
			return ("%d %s"):format(position, skills.gem_name(gem))
		end)
		local count = positions[1] and "more than one" or "no"
		local where = M.group_label(build, group)
		core.fail(
			"There is %s gem %s in %s. Gems: %s.",
			count,
			lookup.quoted(edit.gem),
			where,
			table.concat(listed, ", ")
		)
	end
	targets.hit(group.gemList[positions[1]])
	return group, positions[1]
end

---Makes the most likely group the main one: that with the skill named, or else that with the most supports.
---@param build Build
---@param skill string?
---@param note Note
function M.guess_main_group(build, skill, note)
	local groups = build.skillsTab.socketGroupList
	local best = skills.likeliest_main(groups, skill, groups[build.mainSocketGroup])
	build.mainSocketGroup = best and isValueInArray(groups, best) or 1
	if best and not (skill and M.positions(best, skill)[1]) then
		note("The main skill is now in %s; set_main_skill chooses another.", M.group_label(build, best))
	end
end

return M
