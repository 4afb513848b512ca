-- The conditions that a new character keeps up against a boss, such as charges and Fortification, and the passives that
-- would give it more of them. PoB calculates a condition once it is ticked, but not the line that causes it.

local compat = require("bridge.pob.compat")
local conditions = require("bridge.playstyle.conditions")
local config = require("bridge.build.config")
local core = require("bridge.core")
local figures = require("bridge.playstyle.figures")
local skills = require("bridge.build.skills")
local tree = require("bridge.tree.passives")

local M = {}

---Their strength on a boss depends on more than a tick, or they are not the character's own.
local NOT_TO_TICK = { "Frozen", "Shocked", "Chilled", "Scorched", "Brittle", "Sapped", "Blocked", "^minion" }
---A line that still has one of these words, beside the occasions that we know, asks for something else too.
local QUALIFIERS = { "when", "while", "if", "with", "after", "on", "against", "which", "that", "kill" }
---From this chance, a critical strike or a block comes often enough.
local OFTEN = 35
local FURTHEST_PASSIVE = 9

---@alias Occasion [string, any] A pattern, and whether the character meets it all fight long

---The longer wordings come first.
---@param build Build
---@return Occasion[]
local function occasions(build)
	local env = build.calcsTab.mainEnv
	local skill, output = env.player.mainSkill, env.player.output
	local flags, crit_chance = compat.skill_flags(skill), output.CritChance or 0
	local is_by_proxy = flags.totem or flags.trap or flags.mine or figures.of(env)[1].by_minion
	local hits = not is_by_proxy and (output.AverageDamage or 0) > 0
	local channels = skill.skillTypes[SkillType.Channel]
	local marks = core.filter(env.player.activeSkillList, function(other)
		return skills.has_type(other.activeEffect.grantedEffect, { "Mark" })
	end)[1]
	return {
		{ "every second if you've been hit recently", true },
		{ "second while channelling a spell", channels and flags.spell },
		{ "second while channelling", channels },
		{ "seconds? while moving", true },
		{ "every %d+ seconds", true },
		{ "when you hit your marked enemy", hits and marks },
		{ "when you hit a [%a ]*unique enemy", hits },
		{ "on hit with attacks", hits and flags.attack },
		{ "on hit", hits },
		{ "^melee hits", hits and flags.melee },
		{ "on melee critical strike", hits and flags.melee and crit_chance >= OFTEN },
		{ "on critical %a+", hits and crit_chance >= OFTEN },
		{ "on non%-critical %a+", hits and crit_chance <= 100 - OFTEN },
		{ "when you block$", (output.EffectiveBlockChance or 0) >= OFTEN },
		{ "when your trap is triggered by an enemy", flags.trap },
		{ "when your mine is detonated targeting an enemy", flags.mine },
	}
end

---@param line string In lower case
---@param known Occasion[]
---@return boolean
local function is_kept_up(line, known)
	for _, occasion in ipairs(known) do
		local rest, count = line:gsub(occasion[1], " ")
		if count > 0 then
			return occasion[2] ~= nil
				and occasion[2] ~= false
				and not core.filter(QUALIFIERS, function(word)
					return rest:find("%f[%a]" .. word .. "%f[%A]")
				end)[1]
		end
	end
	return false
end

---@param build Build
---@return string[] keys
local function unticked(build)
	return core.map(config.options(), function(option)
		local is_open = option.type == "check" and not core.matches_any(option.var, NOT_TO_TICK)
		return is_open and not config.changed_value(build, option) and config.applies(build, option) and option.var
	end)
end

---@param keys string[]
---@param lines string[]
---@param known Occasion[]
---@return string[] keys Those that the lines keep up
local function granted_by(keys, lines, known)
	local reliable = core.filter(lines, function(line)
		return is_kept_up(line:lower(), known)
	end)
	return core.filter(reliable[1] and keys or {}, function(key)
		return conditions.is_granted(key, reliable)
	end)
end

---@param keys string[]
---@param move table
---@return Move
local function ticking(keys, move)
	for _, key in ipairs(keys) do
		table.insert(move.probe, { kind = "config", key = key, value = true })
		table.insert(move.edits, { op = "set_config", key = key, value = true })
	end
	return move
end

---@param build Build
---@return { ticks: Move[], unsourced: string[] } With the keys of those that are ticked without a source
function M.within_reach(build)
	local keys = unticked(build)
	local by_words = core.set_of(granted_by(keys, conditions.all_lines(build), occasions(build)))
	return {
		ticks = core.map(keys, function(key)
			return (by_words[key] or conditions.is_shown(build, key))
				and ticking({ key }, { id = key, name = key, probe = {}, edits = {} })
		end),
		unsourced = core.pluck(core.where(conditions.enabled(build), "verdict", "unsourced"), "key"),
	}
end

---Each with its path, and with the tick of what it grants.
---@param build Build
---@return Move[]
function M.passives(build)
	local keys, known = unticked(build), occasions(build)
	return core.map(tree.additions(build, { max_points = FURTHEST_PASSIVE }), function(move)
		local lines = {}
		for line in (move.details.stats .. " / "):gmatch("(.-) / ") do
			table.insert(lines, line)
		end
		local granted = granted_by(keys, lines, known)
		return granted[1] and move.points > 0 and not move.is_keystone and ticking(granted, move)
	end)
end

return M
