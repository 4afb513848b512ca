-- The gems that PoB knows.

local core = require("bridge.core")

local M = {}

---@param gem table
---@return string
local function attribute(gem)
	local names = core.map({ { "Str", gem.reqStr }, { "Dex", gem.reqDex }, { "Int", gem.reqInt } }, function(entry)
		return (entry[2] or 0) > 0 and entry[1]
	end)
	return table.concat(names, "/")
end

---@return table[]
function M.list()
	local seen = {}
	return core.map(core.sorted_keys(data.gems), function(id)
		local gem = data.gems[id]
		local effect = gem.grantedEffect
		local key = gem.name .. tostring(effect and effect.support)
		if not effect or seen[key] then
			return nil
		end
		seen[key] = true
		local first_level = effect.levels[1] or {}
		return {
			name = gem.name,
			kind = effect.support and "support" or "skill",
			tags = core.plain(table.concat(
				core.filter({ gem.gemType or "", gem.tagString or "" }, function(tags)
					return tags ~= ""
				end),
				", "
			)),
			attribute = attribute(gem),
			level = (first_level.levelRequirement or 0) > 0 and first_level.levelRequirement or nil,
			tier = (gem.Tier or 0) > 0 and gem.Tier or nil,
			spirit = first_level.spiritReservationFlat,
			legacy = effect.legacy or nil,
			description = (core.plain(effect.description or ""):gsub("%s+", " ")),
		}
	end)
end

return M
