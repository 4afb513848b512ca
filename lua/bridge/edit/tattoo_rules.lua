-- Where a tattoo or runegraft may go.

local core = require("bridge.core")
local nodes = require("bridge.edit.nodes")

local M = {}

local MOST_TATTOOS = 50
local ATTRIBUTES = { Strength = true, Dexterity = true, Intelligence = true }

---@param tattoo table
---@param original Node The passive as the tree defines it
---@return boolean
function M.fits(tattoo, original)
	local attribute = tattoo.targetType:match("^Small (%a+)")
	if attribute then
		local is_travel = original.type == "Normal" and ATTRIBUTES[original.dn] == true
		return is_travel and (attribute == "Attribute" or attribute == original.dn)
	end
	return original.type == tattoo.targetType and (original.sd[1] or ""):find(tattoo.targetValue, 1, true) ~= nil
end

---@param spec Spec
---@param node Node
---@param tattoo table
function M.check_limits(spec, node, tattoo)
	local neighbours = #core.where(node.linked, "alloc")
	if neighbours < tattoo.MinimumConnected or neighbours > tattoo.MaximumConnected then
		local need = neighbours < tattoo.MinimumConnected and "at least " .. tattoo.MinimumConnected
			or "at most " .. tattoo.MaximumConnected
		core.fail(
			"%s needs %s adjacent passives allocated, and %s has %d.",
			tattoo.dn,
			need,
			nodes.label(node),
			neighbours
		)
	end
	---@type table[]
	local others = core.map(core.sorted_keys(spec.hashOverrides), function(id)
		return id ~= node.id and spec.allocNodes[id] and spec.hashOverrides[id]
	end)
	for _, line in ipairs(tattoo.sd) do
		local limit = tonumber(line:match("^Limited to (%d+)") or "")
		local sharing = core.filter(others, function(other)
			return isValueInArray(other.sd, line)
		end)
		if limit and #sharing >= limit then
			core.fail('%s is "%s", and the tree has %s.', tattoo.dn, line, sharing[1].dn)
		end
	end
	local counted = core.filter(others, function(other)
		return other.targetType ~= "Mastery"
	end)
	if tattoo.targetType ~= "Mastery" and #counted >= MOST_TATTOOS then
		core.fail("A character can have %d tattoos, and this one has them all.", MOST_TATTOOS)
	end
end

return M
