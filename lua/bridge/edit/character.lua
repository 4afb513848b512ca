-- Edits of the character: class, ascendancy and level.

local core = require("bridge.core")
local lookup = require("bridge.edit.lookup")
local nodes = require("bridge.edit.nodes")
local routes = require("bridge.build.routes")
local stage = require("bridge.playstyle.stage")

local M = {}

---@class Calling A class, an ascendancy or a secondary ascendancy
---@field name string
---@field alias string? PoB's id, which is often an older name
---@field class integer?
---@field ascendancy integer?
---@field secondary integer?

---@param tree table
---@return Calling[]
local function callings(tree)
	local found = {}
	for _, class_id in ipairs(core.sorted_keys(tree.classes)) do
		local class = tree.classes[class_id]
		table.insert(found, { name = class.name, class = class_id })
		for id, ascendancy in ipairs(class.classes) do
			table.insert(found, { name = ascendancy.name, alias = ascendancy.id, class = class_id, ascendancy = id })
		end
	end
	for _, id in ipairs(core.sorted_keys(tree.alternate_ascendancies or {})) do
		local secondary = tree.alternate_ascendancies[id]
		if secondary.startNodeId then
			table.insert(found, { name = secondary.name, alias = secondary.id, secondary = id })
		end
	end
	return found
end

---@param list Calling[]
---@param wanted string
---@return Calling?
local function named(list, wanted)
	for _, field in ipairs({ "name", "alias" }) do
		for _, calling in ipairs(list) do
			if calling[field] and core.fold(calling[field]) == core.fold(wanted) then
				return calling
			end
		end
	end
	return nil
end

---@param list Calling[]
---@param test (fun(calling: Calling): any)?
---@return string[]
local function names(list, test)
	return core.map(list, function(calling)
		return (not test or test(calling)) and calling.name or nil
	end)
end

---Runs one of PoB's selections.
---@param spec Spec
---@param choose fun()
---@return Node[] lost
local function losses_of(spec, choose)
	local before, tolerated = copyTable(spec.allocNodes, true), routes.tolerated(spec)
	choose()
	nodes.refund_stranded(spec, tolerated)
	return core.map(core.sorted_keys(before), function(id)
		return not spec.allocNodes[id] and not routes.is_start(before[id]) and before[id] or nil
	end)
end

---@param spec Spec
---@param calling Calling
---@return Node[] lost
local function become(spec, calling)
	return losses_of(spec, function()
		if calling.secondary then
			return spec:SelectSecondaryAscendClass(calling.secondary)
		elseif calling.class ~= spec.curClassId then
			spec:SelectClass(calling.class)
		end
		if calling.ascendancy and calling.ascendancy ~= spec.curAscendClassId then
			spec:SelectAscendClass(calling.ascendancy)
		end
	end)
end

---@param spec Spec
---@param lost Node[]
---@param note Note
---@return string
local function report(spec, lost, note)
	if lost[1] then
		note("Lost %s.", nodes.listed(lost))
	end
	local secondary = (spec.curSecondaryAscendClassId or 0) ~= 0 and " and " .. spec.curSecondaryAscendClassName or ""
	local ascendancy = spec.curAscendClassId ~= 0 and spec.curAscendClassName or "no ascendancy"
	return ("Class: %s, with %s%s."):format(spec.curClassName, ascendancy, secondary)
end

---@param build Build
---@param edit { class: string }
---@param note Note
---@return string
function M.set_class(build, edit, note)
	local spec, all = build.spec, callings(build.spec.tree)
	local calling = named(all, edit.class)
	if not calling or calling.secondary then
		local classes = names(all, function(entry)
			return entry.class and not entry.ascendancy
		end)
		core.fail("There is no class named %s. Classes: %s.", lookup.quoted(edit.class), table.concat(classes, ", "))
	end
	---@cast calling Calling
	return report(spec, become(spec, calling), note)
end

---@param build Build
---@param edit { ascendancy: string, secondary: boolean?, keep_class: boolean? }
---@param note Note
---@return string
function M.set_ascendancy(build, edit, note)
	local spec = build.spec
	if lookup.is_none(edit.ascendancy) then
		local none = edit.secondary and { secondary = 0 } or { class = spec.curClassId, ascendancy = 0 }
		return report(spec, become(spec, none), note)
	end
	local all = core.filter(callings(spec.tree), function(entry)
		return entry.secondary or entry.ascendancy and not edit.secondary
	end)
	local own = names(all, function(entry)
		return entry.class == spec.curClassId
	end)
	local offer = own[1] and (" A %s can choose %s."):format(spec.curClassName, table.concat(own, ", ")) or ""
	local calling = named(all, edit.ascendancy)
	if not calling then
		local what = edit.secondary and "secondary ascendancy" or "ascendancy"
		local hint = core.suggest(edit.ascendancy, names(all))
		core.fail("There is no %s named %s.%s%s", what, lookup.quoted(edit.ascendancy), hint, offer)
	end
	---@cast calling Calling

	local changes_class = calling.class and calling.class ~= spec.curClassId
	local lost = become(spec, calling)
	local loses_tree = core.filter(lost, function(node)
		return not node.ascendancyName
	end)[1]
	if changes_class and (loses_tree or edit.keep_class) then
		local cost = loses_tree and " Changing class refunds the tree; to do so, use set_class." or ""
		core.fail("%s is an ascendancy of the %s.%s%s", calling.name, spec.curClassName, offer, cost)
	end
	return report(spec, lost, note)
end

---@param build Build
---@param edit { level: integer, fit_settings: boolean? }
---@param note Note
---@return string
function M.set_level(build, edit, note)
	if edit.level < 1 or edit.level > 100 then
		core.fail("Level %.0f is not between 1 and 100.", edit.level)
	end
	build.characterLevel, build.characterLevelAutoMode = edit.level, false
	local has_moved = edit.fit_settings ~= false and stage.follow(build)
	if edit.fit_settings then
		stage.guess(build, edit.level, true)
	end
	if has_moved or edit.fit_settings then
		note("%s.", stage.assumption(build) or "The resistance penalty and the quest rewards are the endgame's")
	end
	-- The enemy's level and damage follow the character's, and are saved with the build.
	build.configTab:BuildModList()
	return ("Level %d."):format(edit.level)
end

return M
