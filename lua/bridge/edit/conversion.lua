-- Moves trees to the latest version of the game. src/tree/conversion.rs refunds what that overspends.

local batch = require("bridge.edit.batch")
local choices = require("bridge.edit.choices")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local items = require("bridge.build.items")
local nodes = require("bridge.edit.nodes")
local reconnection = require("bridge.edit.reconnection")
local routes = require("bridge.build.routes")
local sets = require("bridge.pob.sets")
local specs = require("bridge.edit.specs")

local M = {}

---@param spec Spec
---@return string
local function latest_for(spec)
	-- Such as "_ruthless".
	local version = latestTreeVersion .. (spec.treeVersion:match("_%a.*") or "")
	return treeVersions[version] and version or latestTreeVersion
end

---@param build Build
---@param note Note
local function name_homeless_items(build, note)
	local homeless = core.map(items.existing_slots(build), function(slot)
		local item = not items.exists_today(build, slot) and items.in_slot(build, slot)
		return item and ("%s (%s)"):format(item.name, slot.slotName)
	end)
	if homeless[1] then
		note("Today's game has no slot for these, so they no longer count: %s.", table.concat(homeless, "; "))
	end
end

---@param build Build
---@param is_the_builds boolean It is the tree that an automatic level follows
---@param note Note
local function convert_active(build, is_the_builds, note)
	local old, version = build.spec, latest_for(build.spec)
	local new = specs.converted(build, version)
	if specs.missing(old.allocNodes, new)[1] or routes.stranded(new)[1] then
		new = specs.converted(build, version, reconnection.plan(old, new, compat.points(build)))
	end
	local connectors, lost = specs.missing(new.allocNodes, old), specs.missing(old.allocNodes, new)
	if is_the_builds and (connectors[1] or lost[1]) then
		specs.fix_level(build, note)
	end
	specs.replace(build, new)
	if connectors[1] then
		local attributes = choices.choose_attributes(build, connectors, nil)
		note("Reconnected what the new tree cuts off by %s%s.", nodes.listed(connectors), attributes)
	end
	if lost[1] then
		note("The conversion lost %s.", nodes.listed(lost))
	end
	batch.rebuild_tree(build)
end

---@param build Build
---@param edit { all: boolean? }
---@param note Note
---@return string
function M.convert_tree(build, edit, note)
	local active, from = build.treeTab.activeSpec, build.spec.treeVersion
	local due = core.filter(sets.list(build, { kind = "tree_spec" }), function(row)
		return (edit.all or row.active) and row.tree_version ~= latest_for(sets.get(build, "tree_spec", row.id))
	end)
	if not due[1] then
		core.fail("%s already has the latest version, %s.", edit.all and "Every tree" or "The tree", from)
	end
	name_homeless_items(build, note)
	if from ~= latest_for(build.spec) then
		convert_active(build, true, note)
	end
	for _, row in ipairs(due) do
		if not row.active then
			sets.activate(build, "tree_spec", row.id)
			convert_active(build, false, function(template, ...)
				note('In "%s": %s', row.name, template:format(...))
			end)
			sets.activate(build, "tree_spec", active)
		end
	end
	local what = edit.all and core.counted(#due, "tree") or "the tree from " .. from
	return ("Converted %s to %s."):format(what, build.spec.treeVersion)
end

return M
