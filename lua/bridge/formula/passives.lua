-- The tree as a holder of variables.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local items = require("bridge.build.items")
local passives = require("bridge.build.passives")
local session = require("bridge.pob.session")

local M = {}

M.HOLDER = "tree"

---@class Gathering How PoB gathers the modifiers of this build's passives
---@field env Env
---@field effect number? In PoB2, the increased effect of small passives

---@param build Build
---@return Gathering
local function gathering_of(build)
	local calcs, of_small_passives = compat.calcs(), nil
	local build_list = calcs.buildModListForNode
	calcs.buildModListForNode = function(env, node, effect, ...)
		of_small_passives = type(effect) == "number" and effect or nil
		return build_list(env, node, effect, ...)
	end
	local ok, env = pcall(calcs.initEnv, build, "CALCULATOR")
	calcs.buildModListForNode = build_list
	return { env = ok and env or error(env, 0), effect = of_small_passives }
end

---What a passive gives, with all that the jewels around it make of that.
---@param gathering Gathering
---@param node Node
---@param is_allocated boolean
---@return table[]
local function mods_of(gathering, node, is_allocated)
	local jewels = core.filter(gathering.env.radiusJewelList, function(jewel)
		return jewel.nodes[node.id] and not compat.only_tallies(gathering.env, jewel)
	end)
	if not (is_allocated or jewels[1]) then
		return {}
	end
	local allocated = { [node.id] = is_allocated and node or nil }
	local env = setmetatable({ allocNodes = allocated, radiusJewelList = jewels }, { __index = gathering.env })
	for _, jewel in ipairs(jewels) do
		jewel.data = { modSource = "Tree:" .. jewel.nodeId }
	end
	-- PoB2 gives a passive that a what-if adds to both weapon sets.
	local own = setmetatable({ allocMode = node.allocMode or 0 }, { __index = node })
	local mods, given = compat.new("ModList"), compat.calcs().buildModListForNode(env, own, gathering.effect)
	mods:AddList(is_allocated and given or {})
	for _, jewel in ipairs(jewels) do
		jewel.func(nil, mods, jewel.data)
	end
	return mods
end

---Adds what taking a passive does to a change.
---@param variables Variables
---@param change Change
---@param build Build
---@param node Node
---@param times number Negative for a refund
---@param is_anointed boolean? It is granted, and not allocated
function M.add(variables, change, build, node, times, is_anointed)
	---@type Gathering
	local gathering = session.derived("gathering of passives", function()
		return gathering_of(build)
	end)
	if is_anointed or not gathering.env.grantedPassives[node.id] then
		variables:add_mods(change, M.HOLDER, mods_of(gathering, node, true), times)
		variables:add_mods(change, M.HOLDER, mods_of(gathering, node, false), -times)
	end
	for _, count in ipairs(not is_anointed and passives.COUNTS[node.type] or {}) do
		variables:add(change, M.HOLDER, count, { kind = "number", name = "Multiplier:" .. count }, times)
	end
	local socket = build.itemsTab.sockets[node.id]
	if node.ascendancyName or node.isTattoo or socket and items.in_slot(build, socket) then
		variables:add(change, M.HOLDER, "passive " .. node.id, { kind = "shape" }, times)
	end
end

---Has the trial's calculations trace the tree's variables.
---@param variables Variables
---@param trial Trial
function M.trace(variables, trial)
	local calcs, lines = compat.calcs(), core.filter(trial.mods, variables.adds_up)
	-- These were described as the tree's.
	trial.mods = core.filter(trial.mods, function(mod)
		return not variables.adds_up(mod)
	end)
	local gather, counts = calcs.buildModListForNodeList, (variables.holders[M.HOLDER] or {}).list or {}
	trial:set(calcs, "buildModListForNodeList", function(...)
		local mods, explosions = gather(...)
		mods = variables:traced_list(M.HOLDER, core.append(core.append({}, mods), lines))
		-- PoB has counted this recording's own passives.
		for _, count in ipairs(core.where(counts, "kind", "number")) do
			mods:NewMod(count.name, "BASE", variables:at(count, 0), "Tree")
		end
		return mods, explosions
	end)
end

return M
