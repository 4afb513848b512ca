-- Twice in every calculation, PoB builds the modifier list of each allocated node anew. Outside the radius
-- of jewels the list depends on the node alone, so this keeps it.

local compat = require("bridge.compat")

local M = { name = "kept node modifiers" }

local KNOWN_PARAMETERS = { ["node"] = true, ["node,incSmallPassiveSkill,includeKeystoneMods"] = true }

---@class KeptList
---@field source table The node's own list, when this one was built
---@field length integer Of that list
---@field allocated boolean
---@field weapon_set integer?
---@field effect number?
---@field list table
---@field second any PoB's second result

function M.install()
	local calcs = compat.calcs()
	local build_list = calcs.buildModListForNode
	if not (build_list and KNOWN_PARAMETERS[table.concat(compat.parameters(build_list), ",")]) then
		return false
	end

	calcs.buildModListForNode = function(env, node, effect, keystone_mods)
		local id, jewels = node.id, env.radiusJewelList
		for index = 1, #jewels do
			if jewels[index].nodes[id] then
				return build_list(env, node, effect, keystone_mods)
			end
		end
		local source, allocated = node.modList, env.allocNodes[id] ~= nil
		---@type KeptList?
		local kept = rawget(node, "kept_mods")
		if
			kept
			and kept.source == source
			and kept.length == #source
			and kept.allocated == allocated
			and kept.weapon_set == node.allocMode
			and kept.effect == effect
		then
			return kept.list, kept.second
		end

		local explosions = #env.explodeSources
		local list, second = build_list(env, node, effect, keystone_mods)
		-- A node of the tree itself outlives the build, and PoB2 notes an exploding one in the calculation.
		if getmetatable(node) and node.type ~= "Keystone" and #env.explodeSources == explosions then
			node.kept_mods = {
				source = source,
				length = #source,
				allocated = allocated,
				weapon_set = node.allocMode,
				effect = effect,
				list = list,
				second = second,
			}
		end
		return list, second
	end
	return true
end

return M
