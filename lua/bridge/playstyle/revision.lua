-- Makes revisions: the XML of a build with PoB's numbers for it.

local compat = require("bridge.pob.compat")
local config = require("bridge.build.config")
local core = require("bridge.core")
local figures = require("bridge.playstyle.figures")
local items = require("bridge.build.items")
local losses = require("bridge.pob.losses")
local original = require("bridge.pob.original")
local passives = require("bridge.build.passives")
local roster = require("bridge.playstyle.roster")
local session = require("bridge.pob.session")
local sets = require("bridge.pob.sets")
local skills = require("bridge.build.skills")
local sockets = require("bridge.build.item.sockets")
local stage = require("bridge.playstyle.stage")
local stats = require("bridge.pob.stats")
local warnings = require("bridge.playstyle.warnings")
local worst_day = require("bridge.playstyle.worst_day")

local M = {}

---@param build Build
---@return string? phrase, integer active
local function flasks_in_use(build)
	local worn, active = 0, 0
	for _, slot in ipairs(items.existing_slots(build)) do
		if slot.controls.activate and items.in_slot(build, slot) then
			worn, active = worn + 1, active + (slot.active and 1 or 0)
		end
	end
	local what = build.itemsTab.slots["Charm 1"] and "Flasks and charms" or "Flasks"
	return worn > 0 and ("%s active: %d of %d"):format(what, active, worn) or nil, active
end

---@param build Build
---@return table
local function summarise(build)
	local spec, loadouts = build.spec, sets.loadouts(build)
	local assumptions = config.assumptions(build)
	local flasks, active = flasks_in_use(build)
	if flasks then
		table.insert(assumptions, 1, flasks)
	end
	assumptions[#assumptions + 1] = stage.assumption(build)
	return {
		class = spec.curClassName,
		ascendancy = spec.curAscendClassId ~= 0 and spec.curAscendClassName or nil,
		secondary_ascendancy = (spec.curSecondaryAscendClassId or 0) ~= 0 and spec.curSecondaryAscendClassName or nil,
		level = build.characterLevel,
		automatic_level = build.characterLevelAutoMode == true,
		tree_version = spec.treeVersion,
		newer_tree = passives.newer_version(spec),
		points = compat.points(build),
		main_skill = skills.main_skill(build),
		dps = figures.dps(build.calcsTab.mainEnv),
		stage = stage.of(build),
		other_weapon_set = passives.of_other_weapon_set(build),
		unmeasured_ascendancy = core.sorted_keys(
			core.set_of(core.pluck(warnings.unmeasured_passives(build, true), "dn"))
		),
		imbued = sockets.imbued_names(build),
		has_flasks_on = active > 0,
		enemy = config.enemy(build),
		scaling_enemy = config.scaling_enemy(build),
		shortfalls = sockets.shortfalls(build),
		assumptions = assumptions,
		loadouts = core.map(loadouts, function(loadout)
			return #loadouts > 1 and loadout.name .. (loadout.active and " (active)" or "")
		end),
	}
end

---PoB's numbers for the build as it stands, with the summary and the warnings.
---@param build Build
---@param only table<string, string>? By label, the keys of the skills to read besides the main one. By default
---all, and the worst day
---@return table
function M.describe(build, only)
	local summary = summarise(build)
	local numbers = stats.all(build.calcsTab.mainOutput)
	numbers.DPS = numbers[summary.dps.metric] or 0
	for _, name in ipairs({ "OpenResistances", "CountedDPS", "RepeatedManaCost", "FlaskChargeGain" }) do
		numbers[name] = figures.OURS[name](build.calcsTab.mainEnv)
	end
	if not only then
		worst_day.add_numbers(build, numbers)
	end
	local listed = warnings.list(build, summary.stage)
	return { stats = numbers, summary = summary, warnings = listed, skills = roster.read(build, numbers, only) }
end

---Describes the build as it was just loaded, and tags the engine with the new revision.
---@param build Build
---@param revision integer
---@param before Original? The build before the edits that led here
---@return table
function M.snapshot(build, revision, before)
	local snapshot = { readout = M.describe(build) }
	snapshot.xml, snapshot.dropped = original.complete(build, before)
	snapshot.losses = losses.list(build)
	session.source = snapshot.xml
	session.tag(revision)
	return snapshot
end

---@param build Build
---@param args { xml: string, dropped: string[]?, revision: integer } `dropped` was lost before `xml`
---@return table
function M.open(build, args)
	session.load(args.xml)
	local snapshot = M.snapshot(build, args.revision)
	core.append(snapshot.dropped, args.dropped or {})
	return snapshot
end

---@param build Build
---@return string
function M.notes(build)
	return core.plain(build.notesTab.controls.edit.buf)
end

return M
