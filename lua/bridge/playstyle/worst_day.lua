-- The build on its worst day: flasks, charms and guard skills down, shocked unless immune, and hit by a critical strike.
-- A metric of it is written `WorstDay.stat`.

local Trial = require("bridge.pob.trial")
local compat = require("bridge.pob.compat")
local config = require("bridge.build.config")
local core = require("bridge.core")
local skills = require("bridge.build.skills")
local stats = require("bridge.pob.stats")
local subjects = require("bridge.playstyle.subject")

local M = { PREFIX = "WorstDay." }

local WEAKEST = "WeakestMaximumHitTaken"
local MAX_HITS = core.map(core.DAMAGE_TYPES, function(kind)
	return kind .. "MaximumHitTaken"
end)
---The numbers that a revision keeps.
local KEPT = { WEAKEST, "TotalEHP", "EnemyCritEffect", unpack(MAX_HITS) }

---@param gem Gem
---@return boolean
local function is_a_guard_skill(gem)
	return core.filter(gem.gemData and gem.gemData.grantedEffectList or { gem.grantedEffect }, function(effect)
		return not effect.support and skills.has_type(effect, { "Guard" })
	end)[1] ~= nil
end

---@param trial Trial
local function switch_off_what_runs_out(trial)
	for _, slot in ipairs(trial.build.itemsTab.orderedSlots) do
		if slot.controls.activate then
			trial:set(slot, "active", false)
		end
	end
	for _, group in ipairs(trial.build.skillsTab.socketGroupList) do
		for _, gem in ipairs(core.filter(group.gemList, is_a_guard_skill)) do
			trial:set(gem, "enabled", false)
			-- A calculation writes these.
			trial:set(group, "mainActiveSkill", group.mainActiveSkill)
			trial:set(group, "displayGemList", group.displayGemList)
		end
	end
end

---PoB2's option has any character take more damage. The first game's only sets a condition, and the flag, which
---allows for immunity, does the rest.
---@param build Build
---@return table mods, boolean ignores_immunity
local function shock(build)
	local mods = compat.new("ModList")
	config.option("conditionShocked").apply(true, mods, compat.new("ModList"), build)
	if core.where(mods, "name", "DamageTaken")[1] then
		return compat.config_set(build).input.conditionShocked and {} or mods, true
	end
	mods:NewMod("Shock", "FLAG", true, "Config")
	mods:NewMod("ShockVal", "OVERRIDE", data.nonDamagingAilment.Shock.default, "Config")
	return mods, false
end

---@param trial Trial
---@param field "modList"|"enemyModList"
---@param added table[]
local function add_to_config(trial, field, added)
	local tab, list = trial.build.configTab, compat.new("ModList")
	list:AddList(core.filter(tab[field], function(mod)
		return mod.name ~= "Condition:UsingFlask"
	end))
	list:AddList(added)
	trial:set(tab, field, list)
end

---Leaves its changes in the trial.
---@param trial Trial
---@param calculate fun(): Output
---@return Output
function M.calculate(trial, calculate)
	switch_off_what_runs_out(trial)
	-- Some skills of bosses never crit.
	if compat.config_set(trial.build).placeholder.enemyCritChance ~= 0 then
		add_to_config(trial, "enemyModList", { modLib.createMod("AlwaysCrit", "FLAG", true, "Config") })
	end
	local mark, mods, ignores_immunity = trial:checkpoint(), shock(trial.build)
	add_to_config(trial, "modList", mods)
	local output = calculate()
	if ignores_immunity and (output.ShockAvoidChance or 0) >= 100 then
		trial:revert(mark)
		add_to_config(trial, "modList", {})
		output = calculate()
	end
	-- PoB's max hits are of the damage that arrives, be it critical or not.
	local max_hits = core.values(output, MAX_HITS)
	output[WEAKEST] = max_hits[1] and math.min(unpack(max_hits)) / (output.EnemyCritEffect or 1)
	return output
end

---Of the build as it stands.
---@param build Build
---@return Output
function M.output(build)
	local trial = Trial.new(build)
	local output = M.calculate(trial, function()
		wipeTable(GlobalCache.cachedData.CALCULATOR)
		local env = subjects.begin(build)
		build.calcsTab.calcs.perform(env)
		return env.player.output
	end)
	trial:revert()
	return output
end

---@param build Build
---@param numbers table<string, number>
function M.add_numbers(build, numbers)
	local output = M.output(build)
	for _, name in ipairs(KEPT) do
		numbers[M.PREFIX .. name] = stats.get(output, name)
	end
end

return M
