-- Twice in every calculation, PoB builds the modifier list of each allocated node anew. The list depends on the
-- node and on the jewels whose radius holds it, so this keeps it, unless such a jewel adds up its nodes.

local compat = require("bridge.pob.compat")

local M = { name = "kept node modifiers", needs = { "scripts" } }

local KNOWN_PARAMETERS = { "node", "node,reuse", "node,incSmallPassiveSkill,includeKeystoneMods" }

---@class KeptList
---@field source table The node's own list, when this one was built
---@field length integer Of that list
---@field allocated boolean
---@field weapon_set integer?
---@field effect number?
---@field jewels any[] The function and socket of each jewel in reach
---@field list table
---@field second any PoB's second result
---@field skills table[]? Those that the node grants

---The same for the node at hand. One table serves all calls.
---@type any[]
local in_reach = {}

---Fills `in_reach`.
---@param env Env
---@param id integer
---@return integer? count Nil if a jewel keeps a tally, or shares its modifiers among nodes as in PoB2
local function find_jewels(env, id)
	local count, jewels = 0, env.radiusJewelList
	for index = 1, #jewels do
		local jewel = jewels[index]
		if jewel.nodes[id] and (env.mode ~= "CALCULATOR" or not compat.only_tallies(env, jewel)) then
			local first = next(jewel.data)
			if jewel.jewelHash or first ~= "modSource" or next(jewel.data, first) then
				return nil
			end
			in_reach[count + 1], in_reach[count + 2], count = jewel.func, jewel.nodeId, count + 2
		end
	end
	return count
end

---@param kept KeptList
---@param count integer
---@return boolean
local function same_jewels(kept, count)
	for index = 1, count do
		if kept.jewels[index] ~= in_reach[index] then
			return false
		end
	end
	return #kept.jewels == count
end

function M.install()
	local calcs = compat.calcs()
	local build_list = calcs.buildModListForNode
	local parameters = build_list and table.concat(compat.parameters(build_list), ",")
	if not isValueInArray(KNOWN_PARAMETERS, parameters) then
		return false
	end
	-- Later PoE1 offers one list for all nodes, which cannot be kept.
	local offers_list = parameters == "node,reuse"

	calcs.buildModListForNode = function(env, node, effect, keystone_mods)
		effect = not offers_list and effect or nil
		local source, allocated, count = node.modList, env.allocNodes[node.id] ~= nil, find_jewels(env, node.id)
		-- The first of the two passes knows no jewels yet.
		local place = count == 0 and "kept_mods" or "kept_mods_in_radius"
		---@type KeptList?
		local kept = count and rawget(node, place)
		if
			kept
			and kept.source == source
			and kept.length == #source
			and kept.allocated == allocated
			and kept.weapon_set == node.allocMode
			and kept.effect == effect
			and (
				count == 0 and not kept.jewels[1] or same_jewels(kept, count --[[@as integer]])
			)
		then
			node.grantedSkills = kept.skills
			return kept.list, kept.second
		end

		local explosions = #env.explodeSources
		-- PoB may empty this table to use it again.
		node.grantedSkills = nil
		local list, second = build_list(env, node, effect, keystone_mods)
		count = count and find_jewels(env, node.id)
		-- A node of the tree itself outlives the build, and PoB2 notes an exploding one in the calculation.
		if count and not rawget(node, "__index") and node.type ~= "Keystone" and #env.explodeSources == explosions then
			node[place] = {
				source = source,
				length = #source,
				allocated = allocated,
				weapon_set = node.allocMode,
				effect = effect,
				jewels = { unpack(in_reach, 1, count) },
				list = list,
				second = second,
				skills = node.grantedSkills,
			}
		end
		return list, second
	end
	return true
end

return M
