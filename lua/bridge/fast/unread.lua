-- Most passives do nothing for a given build. While calculating once without them, this watches which of
-- their modifiers PoB's look-ups would have found. If none would, adding them cannot change any number.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")

local M = {}

---The type of modifier that each of PoB's look-ups is for, where that is not an argument.
local TYPES = { MoreInternal = "MORE", FlagInternal = "FLAG", OverrideInternal = "OVERRIDE", ListInternal = "LIST" }

---PoB also reaches these without a look-up.
local ALWAYS_READ = { "^Keystone$", "^Jewel", "^Granted" }

local NONE = {}

---@class Watch
---@field mods table[]
---@field read boolean?

---@class LookUp
---@field class table<string, any>
---@field method string
---@field positions table<string, integer> Of its parameters, after `self`
---@field count integer Of those parameters; the names of modifiers follow

---The modifiers under watch, by name. Every look-up of these must take place, even if no list has them.
---@type table<string, { mod: table, watch: Watch, busy: boolean? }[]>
M.watched = NONE

---@type LookUp[]
local look_ups = {}

---@return boolean found Whether PoB's look-ups have the form that `watch` expects
function M.find_look_ups()
	look_ups = {}
	for _, name in ipairs({ "ModDB", "ModList" }) do
		local class = compat.class(name)
		for method, fn in pairs(class) do
			if type(fn) == "function" and method:find("Internal$") and not method:find("^[RC]%l+ModInternal") then
				local parameters, positions = compat.parameters(fn), {}
				for index, parameter in ipairs(parameters) do
					positions[parameter] = index
				end
				if not (positions.flags and positions.keywordFlags and debug.getinfo(fn, "u").isvararg) then
					return false
				end
				table.insert(look_ups, { class = class, method = method, positions = positions, count = #parameters })
			end
		end
	end
	return look_ups[1] ~= nil and _G.MatchKeywordFlags ~= nil
end

---@param mod table
---@param look_up LookUp
---@param arguments any[]
---@return boolean
local function would_find(mod, look_up, arguments)
	local at = look_up.positions
	local wanted = TYPES[look_up.method] or at.modType and arguments[at.modType]
	if
		(wanted and wanted ~= mod.type)
		or (_G.AND64 or bit.band)(arguments[at.flags], mod.flags) ~= mod.flags
		or not _G.MatchKeywordFlags(arguments[at.keywordFlags], mod.keywordFlags)
	then
		return false
	elseif not (mod[1] and at.context) then
		return true
	end
	for _, tag in ipairs(mod) do
		-- PoB2 leaves the weapon set of an earlier build on a passive's modifiers, until it is allocated again.
		if type(tag.var) == "string" and tag.var:find("^WeaponSet") then
			return true
		end
	end
	local context = arguments[at.context]
	local ok, value = pcall(context.EvalMod, context, mod, arguments[at.cfg], {})
	return not ok or not (value == nil or (value == 0 and (mod.type == "BASE" or mod.type == "INC")))
end

---@param store table
---@param on_minions boolean
---@return boolean
local function may_hold(store, on_minions)
	local actor = store.actor
	-- A list with a parent passes each look-up on to it. The enemy gets the player's modifiers only through look-ups
	-- on the player, and so do minions, but for those of items.
	if not store.mods and store.parent then
		return false
	elseif actor and actor.minionData then
		return on_minions
	end
	return not (actor and actor.player and actor.player ~= actor)
end

---@param watch Watch
---@return boolean
function M.is_always_read(watch)
	for _, mod in ipairs(watch.mods) do
		if core.matches_any(mod.name, ALWAYS_READ) then
			return true
		end
	end
	return false
end

---Runs `calculate`, and marks as `read` each watch of which PoB would have found a modifier.
---@param watches Watch[]
---@param on_minions boolean Whether minions may get these modifiers as they are
---@param calculate fun()
function M.watch(watches, on_minions, calculate)
	local by_name = {}
	for _, watch in ipairs(watches) do
		watch.read = watch.read or M.is_always_read(watch)
		for _, mod in ipairs(watch.mods) do
			by_name[mod.name] = by_name[mod.name] or {}
			table.insert(by_name[mod.name], { mod = mod, watch = watch })
		end
	end

	local originals = {}
	for index, look_up in ipairs(look_ups) do
		local original, first_name = look_up.class[look_up.method], look_up.count + 1
		originals[index] = original
		look_up.class[look_up.method] = function(store, ...)
			for position = first_name, select("#", ...) do
				local spies = by_name[select(position, ...)]
				local arguments = spies and may_hold(store, on_minions) and { ... } or NONE
				for _, spy in ipairs(arguments == NONE and NONE or spies) do
					if spy.busy then
						spy.watch.read = true
					elseif not spy.watch.read then
						spy.busy = true
						spy.watch.read = would_find(spy.mod, look_up, arguments) or spy.watch.read
						spy.busy = false
					end
				end
			end
			return original(store, ...)
		end
	end
	M.watched = by_name
	local ok, problem = pcall(calculate)
	M.watched = NONE
	for index, look_up in ipairs(look_ups) do
		look_up.class[look_up.method] = originals[index]
	end
	if not ok then
		error(problem, 0)
	end
end

return M
