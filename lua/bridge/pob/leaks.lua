-- PoB writes into its shared skill data while it calculates, so one build would change the numbers
-- of the next. This records that data and puts it back.

local compat = require("bridge.pob.compat")

local M = {}

---@alias Record table<table, table> Shallow copies, by the table that each was taken from

---Every skill's own fields and stat maps, as they were at boot.
---@type Record
local pristine = {}

---The level tables of the skills in use. Those of all skills would take longer to copy than a load.
---@type Record
local levels = {}

---@type table[]
local skills = {}

---@param record Record
---@param subject table?
local function remember(record, subject)
	if subject and not record[subject] then
		local copy = {}
		for key, value in next, subject do
			copy[key] = value
		end
		record[subject] = copy
	end
end

---@param record Record
local function put_back(record)
	for subject, copy in pairs(record) do
		for key in next, subject do
			if copy[key] == nil then
				rawset(subject, key, nil)
			end
		end
		for key, value in pairs(copy) do
			rawset(subject, key, value)
		end
	end
end

---@param skill table?
local function remember_levels(skill)
	if skill and skill.levels and not levels[skill.levels] then
		remember(levels, skill.levels)
		for _, level in pairs(skill.levels) do
			remember(levels, level)
		end
	end
end

---With more charms active than slots for them, PoB2 picks by memory address. This keeps the first, as the game does.
---@param env Env
local function settle_charms(env)
	if not (env.charms and next(env.charms)) then
		return
	end
	local free = env.modDB:Override(nil, "CharmLimit") or env.modDB:Sum("BASE", nil, "CharmLimit")
	local tab = env.build.itemsTab
	for _, slot in ipairs(tab.orderedSlots) do
		local item = tab.items[slot.selItemId]
		if item and env.charms[item] then
			env.charms[item], free = free > 0 or nil, free - 1
		end
	end
end

local function cure_charm_order()
	local tab, cured = compat.class("CalcsTab"), setmetatable({}, { __mode = "k" })
	local build_output = tab.BuildOutput
	tab.BuildOutput = function(self, ...)
		local calcs, init_env = self.calcs, self.calcs.initEnv
		if not cured[calcs] then
			cured[calcs] = true
			calcs.initEnv = function(...)
				local env, player_db, enemy_db, minion_db = init_env(...)
				settle_charms(env)
				return env, player_db, enemy_db, minion_db
			end
		end
		return build_output(self, ...)
	end
end

---PoB remembers each skill modifier that it has seen, and `restore` has it make new ones for every build.
local function forget_unused_skill_mods()
	local merge = compat.calcs().mergeSkillInstanceMods
	local merge_level = merge and compat.upvalue(merge, "mergeLevelMod")
	local seen = merge_level and compat.upvalue(merge_level, "mergeLevelCache")
	if seen then
		setmetatable(seen, { __mode = "k" })
	end
end

---Call once, before any build is loaded.
function M.record()
	cure_charm_order()
	forget_unused_skill_mods()
	for _, skill in pairs(data.skills) do
		table.insert(skills, skill)
		remember(pristine, skill)
		remember(pristine, skill.statMap)
		for _, stat_set in ipairs(skill.statSets or {}) do
			remember(pristine, stat_set)
			remember(pristine, stat_set.statMap)
		end
	end

	-- Every skill passes through here before it is calculated.
	local tab = compat.class("SkillsTab")
	local process = tab.ProcessSocketGroup
	tab.ProcessSocketGroup = function(self, group, ...)
		for _, gem in ipairs(group.gemList) do
			remember_levels(data.skills[gem.skillId])
			for _, skill in ipairs((data.gems[gem.gemId] or {}).grantedEffectList or {}) do
				remember_levels(skill)
			end
		end
		return process(self, group, ...)
	end
end

---Call before each load.
function M.restore()
	put_back(pristine)
	put_back(levels)
	levels = {}
	-- PoB2 keeps radius jewels' mods here by socket, and reads a stale entry once.
	wipeGlobalCache()
	-- PoB2 counts the gems in use here, and not again for a build without any.
	wipeTable(_G.GlobalGemAssignments)
end

---An item that grants a support marks it for good. Call this before trying items in a what-if.
---@return fun() unmark Takes back the marks made since
function M.watch_granted_supports()
	local marked = {}
	for index, skill in ipairs(skills) do
		marked[index] = skill.fromItem or false
	end
	return function()
		for index, skill in ipairs(skills) do
			if skill.fromItem and not marked[index] then
				skill.fromItem = nil
			end
		end
	end
end

return M
