-- Sorts metrics by the calculation that gives them. One of another skill than the main one is written `key|stat`.
-- A `~` before a stat asks for the damage a second, which a change to the skill can move to another of PoB's stats.

local core = require("bridge.core")
local figures = require("bridge.playstyle.figures")
local stats = require("bridge.pob.stats")
local subjects = require("bridge.playstyle.subject")
local worst_day = require("bridge.playstyle.worst_day")

local M = {}

---@class Reading The metrics of one calculation
---@field subject Subject? Nil for the build as it is saved
---@field expects Subject? The skill that its metrics name, be it the main one
---@field is_worst_day boolean?
---@field names string[]
---@field places integer[] Where each stands among all of the metrics
---@field per_second table<integer, boolean> By position in `names`
---@field needs_env boolean? PoB's output alone does not give them all

---A metric of a skill that the build has lost is in none.
---@param build Build
---@param metrics string[]
---@return Reading[]
function M.readings(build, metrics)
	local readings, by_key = {}, {}
	local has_full_dps = isValueInArray(metrics, "FullDPS") or isValueInArray(metrics, "FullDotDPS")
	for place, metric in ipairs(metrics) do
		local key, name = metric:match("^(.+)|(.+)$")
		local subject = key and subjects.find(build, key)
		if subject or not key then
			local expects = subject
			if not subject or subjects.is_main(build, subject) and not has_full_dps then
				key, subject = "", nil
			end
			if metric:sub(1, #worst_day.PREFIX) == worst_day.PREFIX then
				key, name = worst_day.PREFIX, metric:sub(#worst_day.PREFIX + 1)
			end
			local reading = by_key[key] or { subject = subject, names = {}, places = {}, per_second = {} }
			reading.is_worst_day = key == worst_day.PREFIX
			readings[#readings + 1] = not by_key[key] and reading or nil
			local mark, stat = (name or metric):match("^(~?)(.*)$")
			table.insert(reading.names, stat)
			by_key[key], reading.per_second[#reading.names] = reading, mark ~= ""
			reading.expects = reading.expects or expects
			reading.needs_env = reading.needs_env or mark ~= "" or expects ~= nil or figures.OURS[stat] ~= nil
			table.insert(reading.places, place)
		end
	end
	return readings
end

---@param metrics string[]
---@return number[]
function M.zeros(metrics)
	return core.map(metrics, function()
		return 0
	end)
end

---Puts a reading's numbers in their places.
---@param values number[]
---@param reading Reading
---@param output Output
---@param env Env?
function M.record(values, reading, output, env)
	for index, name in ipairs(reading.names) do
		local stat = env and reading.per_second[index] and figures.in_place_of(env, name) or name
		local ours = figures.OURS[name]
		values[reading.places[index]] = env and ours and ours(env) or stats.get(output, stat) or 0
	end
end

return M
