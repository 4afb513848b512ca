-- The life of the one build that an engine holds: boot, load, recalculate, save.

local Trial = require("bridge.pob.trial")
local core = require("bridge.core")
local files = require("host.files")
local heap = require("bridge.pob.heap")
local host = require("host.init")
local leaks = require("bridge.pob.leaks")
local memory = require("bridge.pob.memory")
local saving = require("bridge.pob.compat.saving")
local sets = require("bridge.pob.sets")

local M = {}

---PoB reuses this one object for every build.
---@type Build
M.build = nil

---True while a load is under way, and so after one that failed.
M.loading = false

---True while the build lacks what only warnings need: the costs of the skills besides the main one.
M.numbers_only = false

---False during a call that neither reads an inactive tree nor hands a save back.
M.needs_all_trees = true

---True while a fast path has left the inactive trees out of the build.
M.lacks_trees = false

---The XML that the build was last loaded from, or that of the revision made of it; nil for an empty build.
---@type string?
M.source = nil

---The revision that the build equals, if any.
---@type integer?
local held = nil

---What is worked out from the build and must go when it changes.
---@type table<string, any>
local derived = {}

local function nothing() end

---PoB reports errors in a prompt or a popup, and carries on.
---@return string?
local function take_complaint()
	local popup = main and main.popups and main.popups[1]
	local complaint = launch.promptMsg or popup and popup.title
	launch.promptMsg = nil
	return complaint and core.plain(complaint):gsub("%s*Press Enter/Escape.*", ""):gsub("%s+", " ") or nil
end

---@param versions string[]
local function require_trees(versions)
	local absent, seen = {}, {}
	for _, version in ipairs(versions) do
		if not treeVersions[version] then
			core.fail_as_outdated(
				"This build uses passive tree %s, which Path of Building %s does not know: its newest is %s.",
				version:sub(1, 40),
				launch.versionNumber,
				latestTreeVersion
			)
		elseif not seen[version] and not files.exists("TreeData/" .. version .. "/tree.lua") then
			table.insert(absent, version)
		end
		seen[version] = true
	end
	if absent[1] then
		local failure = core.failure(
			"This build uses passive tree %s, whose data is missing from this copy of Path of Building. "
				.. "Update or reinstall Path of Building, or convert the build to the latest tree there.",
			table.concat(absent, ", ")
		)
		failure.missing = core.map(absent, function(version)
			return "TreeData/" .. version .. "/"
		end)
		error(failure, 0)
	end
end

---@param name string The table's file name, such as GloriousVanity
---@return Failure
function M.missing_jewel_table(name)
	local failure = core.failure(
		"This needs the timeless jewel table for %s, which is missing or incomplete in this copy of "
			.. "Path of Building (Data/TimelessJewelData). Update or reinstall Path of Building.",
		(name:gsub("(%l)(%u)", "%1 %2"))
	)
	failure.missing = { "Data/TimelessJewelData/" .. name }
	return failure
end

---@alias Hooks { before_launch: fun(), before_init: fun(), after_init: fun() }

---@param hooks Hooks
function M.boot(hooks)
	host.install()
	hooks.before_launch()
	dofile("Launch.lua")
	launch.CheckForUpdate = nothing
	local load_protected = _G.PLoadModule
	_G.PLoadModule = function(name, ...)
		_G.PLoadModule = load_protected
		local problem, module = load_protected(name, ...)
		if not problem then
			hooks.before_init()
		end
		return problem, module
	end
	-- Nearly all that PoB allocates while it starts is kept.
	collectgarbage("stop")
	launch:OnInit()
	local complaint = take_complaint()
	if complaint then
		error(complaint, 0)
	end
	main.disableDevAutoSave = true
	M.build = main.modes.BUILD

	local load_tree = main.LoadTree
	main.LoadTree = function(self, version)
		require_trees({ version })
		return load_tree(self, version)
	end

	saving.install()
	sets.stop_guessing_loadouts(M.build)
	leaks.record()
	hooks.after_init()
	heap.start()
end

---Call before changing the build, so that the next request loads its revision afresh.
function M.release()
	held, derived = nil, {}
end

---A value that is worked out once for the build as it stands.
---@generic T
---@param key string
---@param compute fun(): T
---@return T
function M.derived(key, compute)
	if derived[key] == nil then
		derived[key] = compute()
	end
	return derived[key]
end

---The parts of a frame that only serve the window.
local DRAWING = { "ProcessControlsInput", "RefreshSkillSelectControls", "DrawControls" }

---One frame of PoB's own, with no tab on show. It calculates if the build has changed, after whatever steps it needs.
---@param build Build
function M.frame(build)
	local trial = Trial.new(build)
	for _, method in ipairs(DRAWING) do
		trial:set(build, method, nothing)
	end
	trial:set(build, "viewMode", "NONE")
	build:OnFrame({}, main.viewPort)
	trial:revert()
end

---@param build Build
function M.calculate(build)
	build.buildFlag = true
	M.frame(build)
end

---PoB adjusts an automatic level, and counts points for its warnings, only while drawing.
---@param build Build
local function settle_level(build)
	build:EstimatePlayerProgress()
	-- A frame may have changed the level already, after its calculation.
	if build.characterLevel ~= build.calcsTab.mainEnv.player.level then
		M.calculate(build)
		build:EstimatePlayerProgress()
	end
end

---Brings PoB's output, and the skills that items and passives grant, up to date after edits. The warnings
---wait for the reload that ends every change.
---@param build Build
function M.recalculate(build)
	M.release()
	M.numbers_only = true
	build.configTab:BuildModList()
	M.calculate(build)
	settle_level(build)
end

---Opens the build that `main:SetMode` asked for, in PoB's own way. A fast path replaces this.
function M.open_build()
	M.finish_item_databases()
	launch:OnFrame()
end

---Fills in a spec's shortest paths. PoB does that as it goes, unless a fast path has deferred them.
---@param _ Spec
function M.build_paths(_) end

---Call before reading a node's `path` or `pathDist`.
---@param build Build
function M.paths(build)
	M.build_paths(build.spec)
end

---@param xml string? Without one, an empty build
---@param numbers_only boolean? Only the numbers will be read, not the warnings
function M.load(xml, numbers_only)
	local versions = {}
	for version in (xml or ""):gmatch("<Spec%s[^>]-treeVersion=[\"']([^\"']*)") do
		table.insert(versions, version)
	end
	require_trees(versions)

	M.release()
	M.loading, M.numbers_only, M.source, M.lacks_trees = true, numbers_only == true, xml, false
	leaks.restore()
	local build = M.build
	-- The last argument accepts PoB's offer to convert a build from before game version 3.0.
	main:SetMode("BUILD", false, "Build", xml, true)
	M.open_build()
	local complaint = take_complaint()
	if complaint or main.newMode or main.mode ~= "BUILD" or not build.calcsTab.mainOutput then
		local failure = core.failure(
			"Path of Building %s could not open this build: %s. If the build opens in a newer Path of Building, update this one.",
			launch.versionNumber,
			(complaint or "it gave no numbers"):sub(1, 300)
		)
		failure.missing = files.absent[1] and files.absent
		error(failure, 0)
	end
	settle_level(build)
	M.loading = false
end

---@return integer?
function M.held()
	return held
end

---Marks the build, as it stands, as this revision.
---@param revision integer
function M.tag(revision)
	held = revision
end

---Runs a change. If it is refused before it has altered anything that PoB saves, the engine keeps its revision.
---@generic T
---@param build Build
---@param xml string PoB's save of the build as it stands
---@param change fun(): T
---@return T
function M.attempt(build, xml, change)
	local revision = held
	local ok, result = xpcall(change, function(caught)
		return core.is_failure(caught) and caught or debug.traceback(tostring(caught), 2)
	end)
	if ok then
		return result
	elseif core.is_failure(result) and not M.loading and M.save(build) == xml then
		held = revision
	end
	error(result, 0)
end

---Loads a revision unless it is held. Its warnings are known already, so they are not worked out again.
---@param revision integer
---@param read_xml fun(): string
function M.hold(revision, read_xml)
	if held ~= revision or M.needs_all_trees and M.lacks_trees then
		M.load(read_xml(), true)
		held = revision
	end
end

---For a call that turns out to need the inactive trees of the revision that it holds.
function M.hold_all_trees()
	M.needs_all_trees = true
	M.hold(assert(held, "no revision is held"), function()
		return M.source --[[@as string]]
	end)
end

---@param build Build
---@return string
function M.save(build)
	memory.include(build)
	return build:SaveDB("build") or error(take_complaint() or "the build could not be saved")
end

---What the Calcs tab chooses for itself, beside the sidebar's choice of the same name.
-- stylua: ignore
local CALCS_TAB_CHOICES = {
	"mainActiveSkill", "skillPart", "skillStageCount", "skillMineCount", "skillMinion", "skillMinionItemSet",
	"skillMinionSkill", "statSet", "skillMinionSkillStatSetIndexLookup",
}

---A calculation with breakdowns, of the main skill as the sidebar shows it.
---@param build Build
---@return Env
function M.calcs_env(build)
	return M.derived("calcs env", function()
		local trial = Trial.new(build)
		local function follow_sidebar(subject)
			for _, choice in ipairs(CALCS_TAB_CHOICES) do
				trial:set(subject, choice .. "Calcs", subject[choice])
			end
		end
		trial:set(build.calcsTab.input, "skill_number", build.mainSocketGroup)
		trial:set(build.calcsTab.input, "misc_buffMode", "EFFECTIVE")
		for _, group in ipairs(build.skillsTab.socketGroupList) do
			follow_sidebar(group)
			for _, gem in ipairs(group.gemList) do
				follow_sidebar(gem)
			end
		end
		wipeTable(GlobalCache.cachedData.CALCS)
		local env = build.calcsTab.calcs.buildOutput(build, "CALCS")
		trial:revert()
		return env
	end)
end

---Waits for PoB's unique and rare item databases, which it builds over many frames.
function M.finish_item_databases()
	while main.onFrameFuncs.LoadItems do
		main.onFrameFuncs.LoadItems()
	end
end

---For work that needs PoB's tabs but no build in particular.
---@return Build
function M.any_build()
	if not M.build.spec then
		M.load(nil)
	end
	return M.build
end

---Loads the revision that came with the call, ahead of need.
function M.warm() end

---Does a few milliseconds of the work that a scan would otherwise wait for.
---@return boolean done
function M.prepare()
	local step = main.onFrameFuncs.LoadItems
	if step then
		step()
	end
	return not step
end

return M
