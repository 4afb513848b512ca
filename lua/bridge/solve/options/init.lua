-- The steps of `rank_options`. src/advice/solve/options.rs measures what each step returns for the next.

local candidate = require("bridge.analyse.candidate")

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
---@field candidates fun(build: Build, args: OptionArgs): Candidate[]

---@param build Build
---@param args OptionArgs
---@return OptionKind
local function kind(build, args)
	args.level = candidate.level_limit(build, args.max_level)
	return require("bridge.solve.options." .. args.kind)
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
---@return Candidate[]
function M.candidates(build, args)
	return kind(build, args).candidates(build, args)
end

return M
