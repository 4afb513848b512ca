-- Options that are a choice in a list of the Configuration tab.

local compat = require("bridge.pob.compat")
local config = require("bridge.build.config")
local core = require("bridge.core")

local M = {}

---@param key string
---@return table?
local function option_of(key)
	return core.filter(config.options(), function(option)
		return option.var == key
	end)[1]
end

---What PoB's window says of a choice.
---@param key string
---@param choice { val: string, label: string }
---@return string
function M.tooltip(key, choice)
	local said, describe = {}, (option_of(key) or {}).tooltipFunc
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
function M.choices(build, key, what)
	local option = option_of(key) or core.fail("This game has no %s.", what)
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
function M.move(key, choice, current)
	return {
		id = key .. choice.val,
		name = choice.label,
		details = { replaces = current.label ~= "Nothing" and current.label or nil },
		probe = { { kind = "config", key = key, value = choice.val } },
		edits = { { op = "set_config", key = key, value = choice.val } },
	}
end

return M
