-- Answers without a calculation the probes that only add modifiers which PoB never reads. A slice of a scan
-- is mostly one common change plus one addition each, so the common change is calculated once, under watch.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local evaluate = require("bridge.probe.init")
local passives = require("bridge.build.passives")
local session = require("bridge.pob.session")
local shortcuts = require("bridge.fast.shortcuts")
local tweaks = require("bridge.probe.tweaks")
local unread = require("bridge.fast.unread")

local M = { name = "unread modifiers skipped", needs = { "scripts" } }

---Watching costs about two calculations.
local FEWEST_WATCHED = 8

---@class Step
---@field key string
---@field tweak table

---A probe cut into its smallest tweaks.
---@param probe table[]
---@return Step[]
local function steps_of(probe)
	local steps = {}
	local function add(tweak, key)
		steps[#steps + 1] = { tweak = tweak, key = key or core.key_of(tweak) }
	end
	for _, tweak in ipairs(probe) do
		if tweak.nodes then
			for _, id in ipairs(tweak.nodes) do
				add({ kind = tweak.kind, nodes = { id } }, tweak.kind .. id)
			end
		elseif tweak.kind == "anoint" then
			add({ kind = "anoint", slot = tweak.slot })
			add(tweak)
		else
			add(tweak)
		end
	end
	return steps
end

---Adds to `mods` all that a tweak adds.
---@param build Build
---@param tweak table
---@param mods table[]
---@return boolean only_adds False if the tweak may do anything else
local function collect_mods(build, tweak, mods)
	local id = tweak.kind == "add_nodes" and tweak.nodes[1] or tweak.node
	local node = id and build.spec.nodes[id]
	local added
	if tweak.kind == "mods" then
		added = {}
		for _, line in ipairs(tweak.lines) do
			local parsed, extra = modLib.parseMod(line)
			if not parsed or extra then
				return false
			end
			table.move(parsed, 1, #parsed, #added + 1, added)
		end
	elseif not (node and passives.COUNTS[node.type]) or node.alloc or node.isTattoo or node.ascendancyName then
		return false
	elseif tweak.kind == "mastery" then
		added = (tweaks.mastery_stand_in(build, node, tweak.effect) or {}).modList
	elseif tweak.kind == "add_nodes" or tweak.kind == "anoint" then
		added = node.modList
	end
	for _, count in ipairs(node and tweak.kind ~= "anoint" and passives.COUNTS[node.type] or {}) do
		table.insert(mods, modLib.createMod("Multiplier:" .. count, "BASE", 1))
	end
	table.move(added or {}, 1, #(added or {}), #mods + 1, mods)
	return added ~= nil
end

---The steps that most of the probes share, in the order of the first that has them all.
---@param probes Step[][]
---@return table<string, true> keys, Step[]? steps
local function common_steps(probes)
	local counts, common, size = {}, {}, 0
	for _, steps in ipairs(probes) do
		for _, step in ipairs(steps) do
			counts[step.key] = (counts[step.key] or 0) + 1
			if counts[step.key] > #probes / 2 and not common[step.key] then
				common[step.key], size = true, size + 1
			end
		end
	end
	for _, steps in ipairs(probes) do
		local shared = core.map(steps, function(step)
			return common[step.key] and step
		end)
		if #shared == size then
			return common, shared
		end
	end
	return common, nil
end

---@class Move: Watch
---@field key string
---@field nodes integer[]

---@param build Build
---@param steps Step[]
---@param common table<string, true>
---@param common_count integer
---@return Move?
local function as_candidate(build, steps, common, common_count)
	local keys, candidate = {}, { mods = {}, nodes = {} }
	for _, step in ipairs(steps) do
		if common[step.key] then
			common_count = common_count - 1
		elseif collect_mods(build, step.tweak, candidate.mods) then
			table.insert(keys, step.key)
			candidate.nodes[#candidate.nodes + 1] = step.tweak.node or step.tweak.nodes and step.tweak.nodes[1]
		else
			return nil
		end
	end
	candidate.key = table.concat(keys, " ")
	return common_count == 0 and candidate or nil
end

---Calculates the common change, and marks the candidates that PoB would have read or a jewel would have changed.
---@param build Build
---@param shared Step[]
---@param metrics string[]
---@param candidates Move[]
---@return Answer
local function watch(build, shared, metrics, candidates)
	local calcs, jewels, answer = compat.calcs(), {}, nil
	local init_env = calcs.initEnv
	calcs.initEnv = function(...)
		local env, player_db, enemy_db, minion_db = init_env(...)
		for _, jewel in ipairs(env.radiusJewelList) do
			jewels[jewel.nodes] = jewels[jewel.nodes] or not compat.only_tallies(env, jewel) or nil
		end
		return env, player_db, enemy_db, minion_db
	end
	shortcuts.paused = true
	unread.watch(candidates, false, function()
		local probe = core.pluck(shared, "tweak")
		answer = evaluate.probe(build, probe, metrics)
	end)
	calcs.initEnv, shortcuts.paused = init_env, false
	for _, candidate in ipairs(candidates) do
		for _, id in ipairs(candidate.nodes) do
			for in_radius in pairs(jewels) do
				candidate.read = candidate.read or in_radius[id] ~= nil
			end
		end
	end
	return answer --[[@as Answer]]
end

---@param build Build
---@param variants table[]
---@param metrics string[]
---@return table<integer, Answer>
local function known_answers(build, variants, metrics)
	local probes = core.map(variants, function(variant)
		return steps_of(variant.probe)
	end)
	local common, shared = common_steps(probes)
	if not shared then
		return {}
	end
	-- What a slice has no time for comes again, so verdicts are kept for as long as the common change is the same.
	local key = core.key_of({ core.sorted_keys(common), metrics })
	local memory = session.derived("unread verdicts", function()
		return { ever_read = {} }
	end)
	if memory.key ~= key then
		memory.key, memory.verdicts = key, {}
	end

	local candidates, unknown = {}, {}
	for index, steps in ipairs(probes) do
		local candidate = as_candidate(build, steps, common, #shared)
		candidates[index] = candidate
		-- What was read once is likely to be read again, and not worth watching.
		local is_open = candidate and memory.verdicts[candidate.key] == nil and not memory.ever_read[candidate.key]
		unknown[#unknown + 1] = is_open and candidate or nil
	end
	if #unknown >= FEWEST_WATCHED then
		local answer = watch(build, shared, metrics, unknown)
		for _, candidate in ipairs(unknown) do
			memory.verdicts[candidate.key] = answer.values ~= nil and not candidate.read and answer
			memory.ever_read[candidate.key] = candidate.read
		end
	end
	local answers = {}
	for index, candidate in pairs(candidates) do
		answers[index] = memory.verdicts[candidate.key] or nil
	end
	return answers
end

function M.install()
	if not unread.find_look_ups() then
		return false
	end
	evaluate.known_answers = known_answers
	return true
end

return M
