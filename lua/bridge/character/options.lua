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
---@field slot string?
---@field tiers Tiers
---@field level integer That limit, or the character's level
---@field places string[] The one that gives the least first
---@field gains table<string, number> By the id of each part

---@class OptionKind
---@field survey fun(build: Build, args: OptionArgs): { places: Place[]?, current: string[]?, note: string? }
---@field parts (fun(build: Build, args: OptionArgs): Part[])?
---@field moves fun(build: Build, args: OptionArgs): Move[]

---@type table<string, OptionKind>
local KINDS = {
	ascendancy = require("bridge.tree.ascendancy"),
	bandit = require("bridge.character.settings").bandit,
	cluster_notable = require("bridge.jewels.cluster_notable"),
	flask = require("bridge.gear.flask"),
	-- src/gems/upgrades.rs makes its other moves.
	gem_upgrade = require("bridge.gear.recolouring"),
	implicit = require("bridge.gear.implicit"),
	jewel = require("bridge.jewels.jewel"),
	jewel_setup = require("bridge.jewels.setups"),
	minion = require("bridge.gems.minion"),
	pantheon = require("bridge.character.settings").pantheon,
	rune = require("bridge.gear.rune"),
	tattoo = require("bridge.tree.tattoo"),
}

---@alias OptionCall { query: OptionArgs, places: string[]?, gains: table<string, number>? }

---@param build Build
---@param call OptionCall
---@param step "survey"|"parts"|"moves"
---@return table
local function run(build, call, step)
	local args = call.query
	args.level, args.places, args.gains = moves.level_limit(build, args.max_level), call.places or {}, call.gains or {}
	local own = KINDS[args.kind][step]
	return own and own(build, args) or {}
end

for _, step in ipairs({ "survey", "parts", "moves" }) do
	---@param build Build
	---@param call OptionCall
	---@return table
	M[step] = function(build, call)
		return run(build, call, step)
	end
end

return M
