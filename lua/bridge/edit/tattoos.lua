-- Tattoos and runegrafts, which replace what an allocated passive gives.

local batch = require("bridge.edit.batch")
local core = require("bridge.core")
local lookup = require("bridge.edit.lookup")
local nodes = require("bridge.edit.nodes")
local rules = require("bridge.edit.tattoo_rules")

local M = {}

---@param spec Spec
---@param wanted string
---@return table
local function find_tattoo(spec, wanted)
	local tattoos = spec.tree.tattoo.nodes
	local names = core.sorted_keys(tattoos)
	return tattoos[names[lookup.position("tattoo or runegraft", lookup.number(wanted) and "" or wanted, names)]]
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
	if not original or node.ascendancyName or not rules.fits(tattoo, original) then
		local target = (tattoo.targetValue .. " " .. tattoo.targetType):match("%S.*")
		core.fail("%s goes on a %s passive, which %s is not.", tattoo.dn, target, nodes.label(node))
	end
	rules.check_limits(spec, node, tattoo)
	if node.conqueredBy then
		note("A timeless jewel has conquered passive %d, and may replace what the tattoo gives.", node.id)
	end
	spec.hashOverrides[node.id] = copyTable(tattoo, true)
	spec.hashOverrides[node.id].id = node.id
	local replaced = old and old.dn or original.dn
	return ("Put %s on %s (%d): %s."):format(tattoo.dn, replaced, node.id, table.concat(tattoo.sd, " / "))
end

return M
