-- Checks values for the Configuration tab, where PoB ignores whatever it does not understand.

local batch = require("bridge.edit.batch")
local compat = require("bridge.pob.compat")
local config = require("bridge.build.config")
local core = require("bridge.core")
local locality = require("bridge.build.item.locality")
local lookup = require("bridge.edit.lookup")
local mod_text = require("bridge.build.item.lines")
local party = require("bridge.build.party")

local M = {}

local LONGEST_LINE = 500
local MOST_LINES = 200
local LARGEST = 1e10

-- stylua: ignore
local FLAGS = {
	["true"] = true, yes = true, on = true, ["1"] = true,
	["false"] = false, no = false, off = false, ["0"] = false,
}

---@param line string
---@return boolean
local function is_understood(line)
	return (mod_text.mods_of(line) or {})[1] ~= nil
end

---Modifiers that PoB understands and that read like this line.
---@param line string
---@return string
local function similar_mods(line)
	local words, scores = {}, {}
	for word in line:lower():gmatch("%a%a%a+") do
		table.insert(words, word)
	end
	local number = line:match("%d+") or "10"
	for known, parsed in pairs(modLib.parseModCache or {}) do
		if parsed[1] and parsed[1][1] and not parsed[2] and known:find("%u") then
			local lower, shared = known:lower(), 0
			for _, word in ipairs(words) do
				shared = shared + (lower:find(word, 1, true) and #word or 0)
			end
			scores[known:gsub("%d+%.?%d*", number)] = shared > 0 and shared - #known / 5 or nil
		end
	end
	local candidates = core.sorted_keys(scores)
	table.sort(candidates, function(a, b)
		return scores[a] > scores[b] or scores[a] == scores[b] and a < b
	end)
	return core.suggest(line, { unpack(candidates, 1, math.min(#candidates, 200)) })
end

---Each line as PoB understands it. PoB reads "30% to ..." as nothing, and "+30% increased ..." too.
---@param text string
---@param note Note
---@return string[]
function M.mod_lines(text, note)
	local lines = {}
	for raw in text:gmatch("[^\r\n]+") do
		if #raw > LONGEST_LINE or #lines == MOST_LINES then
			core.fail("Custom modifiers take at most %d lines of %d characters.", MOST_LINES, LONGEST_LINE)
		end
		local line = core.plain(raw:gsub("\194\160", " "):gsub("\226\136\146", "-"):gsub("%s+", " "))
		local readings = { line, (line:gsub("^%d", "+%0")), (line:gsub("^%+", "")), (line:gsub("%.$", "")) }
		local reading = line ~= "" and core.filter(readings, is_understood)[1]
		if line ~= "" and not reading then
			core.fail("PoB does not calculate the modifier %s.%s", lookup.quoted(line), similar_mods(line))
		elseif reading and reading ~= line then
			note('Read "%s" as "%s".', line, reading)
		end
		lines[#lines + 1] = reading or nil
	end
	return lines
end

---The same for lines that are to count as global.
---@param build Build
---@param text string
---@param note Note
---@return string[]
function M.global_lines(build, text, note)
	local lines = M.mod_lines(text, note)
	for _, remark in ipairs(locality.as_global(build, lines)) do
		note("Warning: %s", remark)
	end
	return lines
end

---@param wanted string
---@return table
local function find_option(wanted)
	local options, folded = config.options(), core.fold(wanted)
	local matches = core.filter(options, function(option)
		return core.fold(option.var) == folded
	end)
	if matches[1] then
		return lookup.prefer(matches, function(option)
			return option.var == wanted
		end)[1]
	end
	matches = core.filter(options, function(option)
		return core.fold(config.label(option)) == folded
	end)
	local function key(option)
		return option.var
	end
	if matches[2] then
		core.fail(
			"Several options have the label %s: %s.",
			lookup.quoted(wanted),
			table.concat(core.map(matches, key), ", ")
		)
	elseif not matches[1] then
		local hint = core.suggest(wanted, core.map(options, key))
		core.fail("There is no config option %s.%s list_config_options searches them.", lookup.quoted(wanted), hint)
	end
	return matches[1]
end

---@param option table
---@param value any
---@return any
local function choice(option, value)
	local text = tostring(value)
	for reading = 1, 4 do
		for _, entry in ipairs(option.list) do
			local label = config.visible_label(entry)
			-- The last is how choices are listed.
			local known = select(reading, entry.val, entry.label, label, ("%s (%s)"):format(entry.val, label))
			local name = core.plain(tostring(known))
			if known == value or name == text or not tonumber(name) and core.fold(name) == core.fold(text) then
				return entry.val
			end
		end
	end
	local listed = core.map(option.list, function(entry)
		local stored, label = tostring(entry.val):gsub("%s+", " "), config.visible_label(entry)
		return core.fold(stored) == core.fold(label) and stored or ("%s (%s)"):format(stored, label)
	end)
	core.fail("%s is no choice for %s. Choices: %s.", lookup.quoted(text), option.var, table.concat(listed, "; "))
end

---@param option table
---@param value any
---@return number
local function number(option, value)
	local parsed = type(value) == "string" and tonumber((value:gsub("%%%s*$", ""))) or value
	local whole, signed = option.type ~= "float", option.type == "integer" or option.type == "countAllowZero"
	if
		type(parsed) ~= "number"
		or not (math.abs(parsed) < LARGEST)
		or whole and parsed % 1 ~= 0
		or parsed < 0 and not signed
	then
		local kind = (whole and "a whole number" or "a number") .. (signed and "" or ", 0 or more")
		core.fail("%s takes %s, not %s.", option.var, kind, lookup.quoted(value))
	end
	return parsed
end

---@param option table
---@param value any
---@return any
local function checked(option, value)
	if type(value) == "table" then
		core.fail("%s takes one value, not a list or an object.", option.var)
	elseif value == nil then
		return option.defaultIndex and option.list[option.defaultIndex].val or option.defaultState
	elseif option.type == "list" then
		return choice(option, value)
	elseif option.type == "text" then
		return tostring(value)
	elseif option.type ~= "check" then
		return number(option, value)
	end
	local flag = FLAGS[core.plain(tostring(value)):lower()]
	if flag == nil then
		core.fail("%s takes true or false, not %s.", option.var, lookup.quoted(value))
	end
	return flag
end

---Sets an option in the active config set.
---@param build Build
---@param key string
---@param given any Nil for PoB's default
---@param note Note
---@return string
function M.set(build, key, given, note)
	if core.fold(key) == "custommods" and type(given) ~= "table" then
		local lines = M.global_lines(build, tostring(given or ""), note)
		compat.set_custom_mods(build, table.concat(lines, "\n"))
		return ("The build now has %s."):format(core.counted(#lines, "custom modifier"))
	elseif core.fold(key) == core.fold(party.KEY) then
		if checked({ var = party.KEY, type = "check" }, given) then
			core.fail("%s can only be switched off. Party buffs are pasted into PoB's Party tab.", party.KEY)
		end
		party.remove(build)
		return "The party buffs are gone."
	end
	local option, set = find_option(key), compat.config_set(build)
	local value = checked(option, given)
	set.input[option.var] = value
	-- Some options fill in the defaults of others, and those are saved with the build.
	compat.apply_config(build)

	local fallback = set.placeholder[option.var] or 0
	if value == 0 and fallback ~= 0 and option.type ~= "countAllowZero" and option.type ~= "list" then
		note("PoB takes 0 for %s as not set, and uses %s.", option.var, fallback)
	end
	batch.finally(function()
		if given and value and build.configTab.activeConfigSetId == set.id and not config.applies(build, option) then
			note("PoB does not offer %s for this build, so it may have no effect.", option.var)
		end
	end)
	return given == nil and ("%s is back at PoB's default."):format(option.var)
		or ("%s is %s."):format(option.var, (tostring(value):gsub("%s+", " ")))
end

return M
