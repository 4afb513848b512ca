-- The steps of `rank_options`. src/character/options.rs measures what each step returns for the next.

local moves = require("bridge.probe.moves")

local M = {}

---@class Place Where an option could go
---@field id string
---@field probe table[] Takes away what is there now

---@class Part Something to measure alone, before options are made of the best
---@field id string
---@field probe table[]

---@class OptionArgs
---@field kind string
---@field max_level integer?
---@field level integer That limit, or the character's level
---@field places string[] The one that gives the least first
---@field gains table<string, number> By the id of each part

---@class OptionKind
---@field survey fun(build: Build): { places: Place[]?, current: string[]?, note: string? }
---@field parts (fun(build: Build, args: OptionArgs): Part[])?
---@field moves fun(build: Build, args: OptionArgs): Move[]

---@type table<string, OptionKind>
local KINDS = {
	ascendancy = require("bridge.tree.ascendancy"),
	bandit = require("bridge.character.settings").bandit,
	cluster_notable = require("bridge.jewels.cluster_notable"),
	flask = require("bridge.gear.flask"),
	jewel = require("bridge.jewels.jewel"),
	pantheon = require("bridge.character.settings").pantheon,
	rune = require("bridge.gear.rune"),
	tattoo = require("bridge.tree.tattoo"),
}

---@param build Build
---@param args OptionArgs
---@return OptionKind
local function kind(build, args)
	args.level = moves.level_limit(build, args.max_level)
	return KINDS[args.kind]
end

---@param build Build
---@param args OptionArgs
---@return table
function M.survey(build, args)
	return kind(build, args).survey(build)
end

---@param build Build
---@param args OptionArgs
---@return Part[]
function M.parts(build, args)
	local parts = kind(build, args).parts
	return parts and parts(build, args) or {}
end

---@param build Build
---@param args OptionArgs
---@return Move[]
function M.moves(build, args)
	return kind(build, args).moves(build, args)
end

return M
