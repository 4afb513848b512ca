-- Tattoos and runegrafts, which replace what an allocated passive gives.

local batch = require("bridge.edit.batch")
local core = require("bridge.core")
local lookup = require("bridge.edit.lookup")
local nodes = require("bridge.edit.nodes")

local M = {}

local MOST_TATTOOS = 50
local ATTRIBUTES = { Strength = true, Dexterity = true, Intelligence = true }

---@param tattoo table
---@param original Node The passive as the tree defines it
---@return boolean
local function fits(tattoo, original)
	local attribute = tattoo.targetType:match("^Small (%a+)")
	if attribute then
		local is_travel = original.type == "Normal" and ATTRIBUTES[original.dn] == true
		return is_travel and (attribute == "Attribute" or attribute == original.dn)
	end
	return original.type == tattoo.targetType and (original.sd[1] or ""):find(tattoo.targetValue, 1, true) ~= nil
end

---@param spec Spec
---@param wanted string
---@return table
local function find_tattoo(spec, wanted)
	local tattoos = spec.tree.tattoo.nodes
	local names = core.sorted_keys(tattoos)
	return tattoos[names[lookup.position("tattoo or runegraft", lookup.number(wanted) and "" or wanted, names)]]
end

---@param spec Spec
---@param node Node
---@param tattoo table
local function check_limits(spec, node, tattoo)
	local neighbours = #core.filter(node.linked, function(other)
		return other.alloc
	end)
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

---@param build Build
---@param edit { node: string, tattoo: string }
---@param note Note
---@return string
function M.set_tattoo(build, edit, note)
	local spec = build.spec
	if not spec.tree.tattoo then
		core.fail("This game has no tattoos. set_attribute changes a travel node.")
	end
	local node = nodes.find_allocated(build, edit.node)
	local original, old = spec.tree.nodes[node.id], spec.hashOverrides[node.id]
	batch.changed_tree()
	if lookup.is_none(edit.tattoo) then
		spec.hashOverrides[node.id] = nil
		return old and ("Removed %s from passive %d."):format(old.dn, node.id)
			or core.fail("%s has no tattoo.", nodes.label(node))
	end

	local tattoo = find_tattoo(spec, edit.tattoo)
	if not original or node.ascendancyName or not fits(tattoo, original) then
		local target = (tattoo.targetValue .. " " .. tattoo.targetType):match("%S.*")
		core.fail("%s goes on a %s passive, which %s is not.", tattoo.dn, target, nodes.label(node))
	end
	check_limits(spec, node, tattoo)
	if node.conqueredBy then
		note("A timeless jewel has conquered passive %d, and may replace what the tattoo gives.", node.id)
	end
	spec.hashOverrides[node.id] = copyTable(tattoo, true)
	spec.hashOverrides[node.id].id = node.id
	local replaced = old and old.dn or original.dn
	return ("Put %s on %s (%d): %s."):format(tattoo.dn, replaced, node.id, table.concat(tattoo.sd, " / "))
end

return M
