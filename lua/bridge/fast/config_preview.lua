-- Previews changes of the Configuration tab in memory, without the save and the two loads of a real edit.

local Trial = require("bridge.pob.trial")
local batch = require("bridge.edit.batch")
local core = require("bridge.core")
local options = require("bridge.edit.options")
local revision = require("bridge.playstyle.revision")
local session = require("bridge.pob.session")

local M = { name = "config previews" }

local is_on = false

function M.install()
	is_on = true
end

---To tell whether some skill costs too much takes a calculation of each. While these stay as they are, none is taken to.
-- stylua: ignore
local POOLS_AND_COSTS = {
	"LifeUnreserved", "ManaUnreserved", "EnergyShield", "Rage", "LifeCost", "ManaCost", "ESCost", "RageCost",
	"Ward", "WardCost",
}

---Keys that can change the tree, the skills or the party.
local BEYOND_THE_TAB = { "ignore", "^custommods$", "^partybuffs$" }

---What a calculation replaces in the Calcs tab.
local RESULTS = { "mainEnv", "mainOutput", "calcsEnv", "calcsOutput", "miscCalculator", "nodeCalculator" }

---@param build Build
---@return Trial trial Puts back the active config set and the results
local function checkpoint(build)
	local trial = Trial.new(build)
	trial:fork_config()
	for _, field in ipairs(RESULTS) do
		trial:set(build.calcsTab, field, build.calcsTab[field])
	end
	trial:set(build.controls.warnings, "lines", {})
	trial:set(session, "numbers_only", true)
	return trial
end

---@param build Build
---@param args { edits: table[], skills: table<string, string> }
---@return table?
local function try(build, args)
	local before, notes = build.calcsTab.mainOutput, {}
	batch.begin()
	for _, edit in ipairs(args.edits) do
		local position = #notes + 1
		local done = options.set(build, edit.key, edit.value, function(template, ...)
			table.insert(notes, template:format(...))
		end)
		table.insert(notes, position, done)
	end
	session.calculate(build)
	build:EstimatePlayerProgress()
	batch.finish()
	for _, name in ipairs(POOLS_AND_COSTS) do
		if build.calcsTab.mainOutput[name] ~= before[name] then
			return nil
		end
	end
	return { readout = revision.describe(build, args.skills), notes = notes }
end

---@param build Build
---@param args { edits: table[], skills: table<string, string> } Edits that are all `set_config`, and the paid skills
---@return table? previewed Nil if only a real edit can tell, or can word the error
function M.preview(build, args)
	for _, edit in ipairs(args.edits) do
		if not is_on or core.matches_any(core.fold(edit.key), BEYOND_THE_TAB) then
			return nil
		end
	end
	local trial = checkpoint(build)
	local ok, snapshot = pcall(try, build, args)
	trial:revert()
	if not (ok or core.is_failure(snapshot)) then
		error(snapshot, 0)
	end
	return ok and snapshot or nil
end

return M
