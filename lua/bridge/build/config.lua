-- Reads the Configuration tab.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local party = require("bridge.build.party")

local M = {}

local TYPES = { check = "boolean", list = "choice", text = "text", float = "number" }

---@type table[]?
local options

---PoB's options that hold a value, each with the `section` that it stands in.
---@return table[]
function M.options()
	if not options then
		local section
		options = core.map(compat.module("Modules/ConfigOptions"), function(option)
			section = option.section or section
			return option.var and setmetatable({ section = section }, { __index = option })
		end)
	end
	return options
end

---@type table<string, table>
local by_key = {}

---@param key string
---@return table?
function M.option(key)
	for _, option in ipairs(not next(by_key) and M.options() or {}) do
		by_key[option.var] = option
	end
	return by_key[key]
end

---@param option table
---@return string
function M.label(option)
	local label = type(option.label) == "string" and core.plain(option.label):gsub(":$", "") or ""
	return label ~= "" and label or option.var
end

---PoB pads a map modifier's label with spaces, to hide the search words that follow them.
---@param choice table
---@return string
function M.visible_label(choice)
	return (core.plain(choice.label):gsub("%s%s%s%s+.*", ""):gsub(":$", ""))
end

---@param option table
---@param value any
---@return string
local function choice_label(option, value)
	for _, choice in ipairs(option.list or {}) do
		if choice.val == value then
			return M.visible_label(choice)
		end
	end
	return tostring(value)
end

---The option's value, if the build sets it to something other than PoB's default.
---@param build Build
---@param option table
---@return any
function M.changed_value(build, option)
	local value = compat.config_set(build).input[option.var]
	local default = build.configTab:GetDefaultState(option.var, type(value))
	if value == default or (default == nil and not value) or option.var == "customMods" then
		return nil
	end
	return value
end

---Whether PoB's window finds the option relevant to this build.
---@param build Build
---@param option table
---@return boolean
function M.applies(build, option)
	local tab = build.configTab
	local control = tab.varControls[option.var]
	if not control then
		return true
	end
	-- PoB shows whatever differs from its default, so the value passes for the default here.
	tab.GetDefaultState = function(_, key)
		return compat.config_set(build).input[key]
	end
	local shown = control:GetProperty("shown")
	tab.GetDefaultState = nil
	return not not shown
end

---@param build Build
---@return string
function M.enemy(build)
	local kind = compat.config_set(build).input.enemyIsBoss
	local name = kind and kind ~= "None" and choice_label(M.option("enemyIsBoss") or {}, kind) or "Normal monster"
	return ("%s, level %d"):format(name, build.calcsTab.mainEnv.enemyLevel)
end

---The enemy, unless the build sets its level. PoB then goes by its kind and, for some, by the character's level.
---@param build Build
---@return { kind: string, level: integer }?
function M.scaling_enemy(build)
	local input = compat.config_set(build).input
	local enemy = { kind = input.enemyIsBoss or "None", level = build.calcsTab.mainEnv.enemyLevel }
	return (input.enemyLevel or 0) <= 0 and enemy or nil
end

---The options that say who the enemy is, each with its value unless that is the default.
---@param build Build
---@return { key: string, value: any }[]
function M.enemy_options(build)
	return core.map(M.options(), function(option)
		return option.section == "Enemy Stats" and { key = option.var, value = M.changed_value(build, option) } or nil
	end)
end

---One short phrase for each setting that the numbers rest on.
---@param build Build
---@return string[]
function M.assumptions(build)
	local phrases = core.map(M.options(), function(option)
		local value = M.changed_value(build, option)
		if value == nil or option.var == "enemyIsBoss" or not M.applies(build, option) then
			return nil
		end
		local label = M.label(option):gsub("%?$", "")
		if option.type == "check" then
			return label .. (value and "? yes" or "? no")
		end
		return ("%s: %s"):format(label, choice_label(option, value):gsub("%s+", " "))
	end)
	for _, line in ipairs(compat.custom_mods(build)) do
		table.insert(phrases, "Custom modifier: " .. line)
	end
	local buffs = party.buffs(build)
	phrases[#phrases + 1] = buffs[1] and "Party buffs from other players: " .. core.some(buffs, 8)
	return phrases
end

---@param build Build
---@param option table
---@return table
local function describe(build, option)
	local set = compat.config_set(build)
	local value = set.input[option.var]
	if value == nil then
		value = set.placeholder[option.var]
	end
	return {
		key = option.var,
		label = M.label(option),
		section = option.section,
		type = TYPES[option.type] or "integer",
		value = value,
		changed = M.changed_value(build, option) ~= nil,
		applies = M.applies(build, option),
		choices = core.map(option.list or {}, function(choice)
			return { value = choice.val, label = M.visible_label(choice) }
		end),
	}
end

---@param build Build
---@return { enemy: string, custom_mods: string[], options: table[] }
function M.list(build)
	return {
		enemy = M.enemy(build),
		custom_mods = compat.custom_mods(build),
		options = core.map(M.options(), function(option)
			return option.var ~= "customMods" and describe(build, option)
		end),
	}
end

return M
