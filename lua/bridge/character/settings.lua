-- The bandit reward and the pantheon, which are choices in lists of the Configuration tab.

local compat = require("bridge.pob.compat")
local config = require("bridge.build.config")
local core = require("bridge.core")
local lines = require("bridge.build.item.lines")

local M = { bandit = {}, pantheon = {} }

local KILL_ALL = "None"
local GODS = { { key = "pantheonMajorGod", kind = "major" }, { key = "pantheonMinorGod", kind = "minor" } }

---What PoB's window says of a choice.
---@param key string
---@param choice { val: string, label: string }
---@return string
local function tooltip_of(key, choice)
	local said, describe = {}, (core.where(config.options(), "var", key)[1] or {}).tooltipFunc
	local tooltip = {
		Clear = function() end,
		AddLine = function(_, _, line)
			table.insert(said, core.plain(line))
		end,
	}
	if describe then
		describe(tooltip, "HOVER", 1, choice)
	end
	return table.concat(said, " / ")
end

---@param build Build
---@param key string
---@param what string For the message of a game that has no such list
---@return { val: string, label: string } current, { val: string, label: string }[] others
local function choices(build, key, what)
	local option = core.where(config.options(), "var", key)[1] or core.fail("This game has no %s.", what)
	local value = compat.config_set(build).input[key]
	local current = core.filter(option.list, function(choice)
		return choice.val == value
	end)[1] or option.list[1]
	return current, core.filter(option.list, function(choice)
		return choice ~= current
	end)
end

---@param key string
---@param choice { val: string, label: string }
---@param current { val: string, label: string }
---@return Move
local function move(key, choice, current)
	return {
		id = key .. choice.val,
		name = choice.label,
		details = { replaces = current.label ~= "Nothing" and current.label or nil },
		probe = { { kind = "config", key = key, value = choice.val } },
		edits = { { op = "set_config", key = key, value = choice.val } },
	}
end

---@param build Build
---@return table
function M.bandit.survey(build)
	return { current = { (choices(build, "bandit", "bandits")).label } }
end

---@param build Build
---@return Move[]
function M.bandit.moves(build)
	local current, others = choices(build, "bandit", "bandits")
	return core.map(others, function(choice)
		local one = move("bandit", choice, current)
		one.details.stats = tooltip_of("bandit", choice)
		one.unmeasured = choice.val == KILL_ALL and { "a passive point to spend" } or nil
		one.unmeasured_lost = current.val == KILL_ALL and { "a passive point" } or nil
		one.points = current.val == KILL_ALL and 1 or 0
		return one
	end)
end

---@param build Build
---@return table
function M.pantheon.survey(build)
	return {
		current = core.map(GODS, function(god)
			return ("%s (%s)"):format(choices(build, god.key, "pantheon").label, god.kind)
		end),
		note = "Most souls guard against ailments or apply under a condition, so they show in few of PoB's figures.",
	}
end

---@param name string
---@return string[] calculated, string[] others
local function soul_lines(name)
	local calculated, others = {}, {}
	for _, soul in ipairs(data.pantheons[name].souls) do
		for _, mod in ipairs(soul.mods) do
			table.insert(lines.is_calculated(mod.line) and calculated or others, mod.line)
		end
	end
	return calculated, others
end

---@param build Build
---@return Move[]
function M.pantheon.moves(build)
	local found = {}
	for _, god in ipairs(GODS) do
		local current, others = choices(build, god.key, "pantheon")
		for _, choice in ipairs(others) do
			if data.pantheons[choice.val] then
				local one, calculated, unmeasured = move(god.key, choice, current), soul_lines(choice.val)
				one.details.kind, one.details.stats, one.unmeasured =
					god.kind, table.concat(calculated, " / "), unmeasured
				table.insert(found, one)
			end
		end
	end
	return found
end

return M
