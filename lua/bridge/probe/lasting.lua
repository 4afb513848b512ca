-- The slow way to measure a probe, for a PoB whose what-if calculator cannot be trusted with it.

local Trial = require("bridge.pob.trial")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local edit = require("bridge.edit.init")
local session = require("bridge.pob.session")
local tweaks = require("bridge.probe.tweaks")

local M = {}

---@param trial Trial
local function keep_items(trial)
	local tab = trial.build.itemsTab
	for _, id in ipairs(core.sorted_keys(tab.items)) do
		if not isValueInArray(tab.itemOrderList, id) then
			-- It may be PoB's own object for a unique.
			tab.items[id] = compat.new("Item", tab.items[id]:BuildRaw())
			tab.items[id].id = id
			table.insert(tab.itemOrderList, id)
		end
	end
end

---@param trial Trial
---@return integer[]? ids The passives that are to be allocated, if those change
local function keep_passives(trial)
	local spec, added, removed = trial.build.spec, trial.override.addNodes, trial.override.removeNodes
	if not (added or removed) then
		return nil
	end
	local held = copyTable(spec.allocNodes, true)
	for node in pairs(removed or {}) do
		held[node.id] = nil
	end
	for node in pairs(added or {}) do
		held[node.id] = node
	end
	local ids = core.sorted_keys(held)
	compat.import_nodes(spec, { hashList = copyTable(ids) })
	return ids
end

---Makes a probe's changes, then saves and loads the build as after an edit. The engine lets go of its revision.
---@param build Build
---@param probe table[] With no tweak that needs a stand-in for a passive
function M.make(build, probe)
	local trial = Trial.new(build)
	session.release()
	for _, tweak in ipairs(probe) do
		tweaks[tweak.kind](trial, tweak)
	end
	keep_items(trial)
	if trial.lines[1] then
		compat.add_custom_mods(build, table.concat(trial.lines, "\n"))
	end
	build.savers.Party, build.characterLevelAutoMode = build.partyTab, false
	local wanted = keep_passives(trial)
	edit.perform(build, {}, { numbers_only = true })
	for _, id in ipairs(wanted or {}) do
		if not build.spec.allocNodes[id] then
			core.fail("Only a connected tree can be measured with this Path of Building.")
		end
	end
end

return M
