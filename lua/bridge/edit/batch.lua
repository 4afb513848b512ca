-- What the edits of one batch share. PoB's paths and output are costly, so they are brought up to date only
-- when an edit reads them.

local granted = require("bridge.edit.granted")
local session = require("bridge.pob.session")

local M = {}

local paths_stale, output_stale, skills_stale = false, false, false

---@type fun()[]
local final_checks = {}

function M.begin()
	paths_stale, output_stale, skills_stale, final_checks = false, false, false, {}
end

---Call after changing anything that PoB calculates with.
function M.changed()
	output_stale, skills_stale = true, true
end

---Call instead after only choosing among the skills that there are.
function M.chose_skill()
	output_stale = true
end

---Call after changing the active tree without PoB's own methods.
function M.changed_tree()
	paths_stale, output_stale, skills_stale = true, true, true
end

---Has PoB work out paths, jewel radii and the text of each passive. It drops passives that it cannot connect.
---@param build Build
function M.rebuild_tree(build)
	if paths_stale then
		paths_stale = false
		build.spec:BuildAllDependsAndPaths()
	end
end

---Brings the output, and the skills that items and passives grant, up to date with the edits so far.
---@param build Build
function M.recalculate(build)
	if not output_stale then
		return
	end
	M.rebuild_tree(build)
	output_stale, skills_stale = false, false
	granted.keep(build, function()
		session.recalculate(build)
	end)
end

---Brings each group's list of skills up to date.
---@param build Build
function M.list_skills(build)
	if skills_stale then
		M.recalculate(build)
	end
end

---Puts off a check until the finished build has been loaded and calculated.
---@param check fun()
function M.finally(check)
	table.insert(final_checks, check)
end

function M.finish()
	for _, check in ipairs(final_checks) do
		check()
	end
	M.begin()
end

return M
