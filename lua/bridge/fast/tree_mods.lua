-- Twice in every calculation, PoB gathers the modifiers of all allocated passives. Most what-ifs have the same
-- passives and radius jewels as the one before, so this keeps the two lists.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local native = require("native")
local session = require("bridge.pob.session")
local shortcuts = require("bridge.fast.shortcuts")

local M = { name = "kept tree modifiers", needs = { "shortcuts", "node_mods" } }

local KNOWN_PARAMETERS = { "nodeList,finishJewels", "nodeList,finishJewels,includeKeystoneMods" }

---@class Gathered
---@field inputs any[]
---@field mods table
---@field explosions Node[]? PoB's second result
---@field noted Node[] The same in PoB2, which notes them in the calculation
---@field skills table<Node, table[]> Those that each passive grants

---All that a list depends on. A what-if never changes a passive: it puts another object in its place.
---@param env Env
---@param nodes table<integer, Node>
---@return any[]
local function inputs_of(env, nodes)
	local inputs, count = {}, 0
	local function add(value)
		count = count + 1
		inputs[count] = value
	end
	for _, list in ipairs({ nodes, env.extraRadiusNodeList }) do
		for _, node in pairs(list) do
			add(node)
		end
		add(false)
	end
	for _, jewel in ipairs(env.radiusJewelList) do
		if not compat.only_tallies(env, jewel) then
			add(jewel.func)
			add(jewel.nodes)
			add(jewel.jewelHash or false)
		end
	end
	add(env.build.itemsTab.activeItemSet.useSecondWeaponSet or false)
	return inputs
end

---@param first any[]
---@param second any[]
---@return boolean
local function are_equal(first, second)
	for index = 1, math.max(#first, #second) do
		if first[index] ~= second[index] then
			return false
		end
	end
	return true
end

---The recorder gathers them in a way of its own.
function M.is_needless()
	return native.is_recorder
end

function M.install()
	local calcs = compat.calcs()
	local gather = calcs.buildModListForNodeList
	if not (gather and isValueInArray(KNOWN_PARAMETERS, table.concat(compat.parameters(gather), ","))) then
		return false
	end

	local function gather_once(env, nodes, finish_jewels, keystone_mods)
		if env.mode ~= "CALCULATOR" or nodes ~= env.allocNodes or not finish_jewels then
			return gather(env, nodes, finish_jewels, keystone_mods)
		end
		local is_first = keystone_mods or not (env.initialNodeModDB or next(env.player.itemList))
		---@type Gathered
		local kept = session.derived(is_first and "tree modifiers before items" or "tree modifiers", function()
			return { inputs = {} }
		end)
		local inputs = inputs_of(env, nodes)
		table.insert(inputs, keystone_mods or false)
		if are_equal(inputs, kept.inputs) then
			core.append(env.explodeSources, kept.noted)
			for node, skills in pairs(kept.skills) do
				node.grantedSkills = skills
			end
		else
			local noted = #env.explodeSources
			kept.mods, kept.explosions = gather(env, nodes, true, keystone_mods)
			kept.noted = { unpack(env.explodeSources, noted + 1) }
			kept.inputs, kept.skills = inputs, {}
			for _, node in pairs(nodes) do
				kept.skills[node] = node.grantedSkills
			end
		end
		-- PoB adds keystones to the list that it gets.
		local mods = compat.new("ModList")
		table.move(kept.mods, 1, #kept.mods, 1, mods)
		return mods, kept.explosions and copyTable(kept.explosions, true)
	end

	table.insert(shortcuts.list, function(trial)
		trial:set(calcs, "buildModListForNodeList", gather_once)
	end)
	return true
end

return M
