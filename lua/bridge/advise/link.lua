-- One link as the search for its best supports sees it.

local candidate = require("bridge.analyse.candidate")
local conditions = require("bridge.analyse.conditions")
local core = require("bridge.core")
local skills = require("bridge.skills")
local sockets = require("bridge.gear.sockets")
local supports = require("bridge.analyse.supports")

local M = {}

local USUAL_QUALITY = 20

---How a support says that the skill can no longer be used at will. PoB counts its bonus on every use regardless.
-- stylua: ignore
local RESTRICTIONS = {
	"cannot be used un", "can only be used after", "can only be used while", "become unusable", "glory requirement",
	"before use", "gain%a* a [%a ]*cooldown", "giv%a+ [%a ]-a [%a ]*cooldown",
}

---@param effect table
---@return boolean
local function restricts_use(effect)
	local description = (effect.description or ""):lower()
	return core.matches_any(description, RESTRICTIONS)
end

---@param effect table
---@return boolean
local function has_quality(effect)
	return next(effect.qualityStats or {}) ~= nil
end

---Each enabled gem of the link, with the level and quality that it could have.
---@param build Build
---@param link table
---@param level_limit integer
---@return table[]
local function socketed(build, link, level_limit)
	local group, present = build.skillsTab.socketGroupList[link.group or 0], {}
	local imbued = sockets.imbued(build)
	for _, support in ipairs(link.present) do
		present[support.index] = support
	end
	return core.map(group and group.gemList or {}, function(gem, index)
		local known, support = gem.gemData, present[index]
		if not (known and gem.enabled) then
			return nil
		end
		return {
			index = index,
			name = skills.gem_name(gem),
			level = gem.level,
			quality = gem.quality or 0,
			best_level = math.max(gem.level, not imbued[gem] and supports.usable_level(build, known, level_limit) or 1),
			best_quality = math.max(
				gem.quality or 0,
				not imbued[gem] and has_quality(known.grantedEffect) and USUAL_QUALITY or 0
			),
			support = support ~= nil,
			fixed = support ~= nil and support.fixed,
			grants_skill = support ~= nil and support.grants_skill,
		}
	end)
end

---@param build Build
---@param args { group: string?, max_level: integer?, legacy: boolean?, present_only: boolean? }
---@return table? link None for a build without gems
function M.describe(build, args)
	local link = supports.link(build, args)
	if not link then
		return nil
	end
	link.gems = socketed(build, link, candidate.level_limit(build, args.max_level))
	link.conditions = core.filter(args.present_only and {} or conditions.enabled(build), function(condition)
		return not conditions.has_second_source(build, condition)
	end)
	for _, option in ipairs(link.options) do
		local effect = data.gems[option.gem].grantedEffect
		option.restricts_use = restricts_use(effect)
		option.versions = core.map(link.options, function(other)
			return other ~= option and supports.are_rivals(effect, data.gems[other.gem].grantedEffect) and other.gem
		end)
	end
	return link
end

return M
