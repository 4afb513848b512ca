-- Looks at what a probe changes, for all that PoB's what-if calculator gets wrong or does not check.

local Trial = require("bridge.evaluate.trial")
local conditions = require("bridge.analyse.conditions")
local core = require("bridge.core")
local items = require("bridge.items")
local limits = require("bridge.gear.limits")
local lines = require("bridge.gear.lines")
local passives = require("bridge.passives")
local skills = require("bridge.skills")
local sockets = require("bridge.gear.sockets")
local tweaks = require("bridge.evaluate.tweaks")

local M = {}

---@class Inspection
---@field inexact boolean? Only a real edit gives the right numbers
---@field impossible boolean?
---@field breaks string[]
---@field unmeasured string[]
---@field lines string[]? The text of what is added
---@field leans_on string[]?

local LONGEST_LINE = 70

---@param into Inspection
---@param prefix string
---@param line string
local function add_unmeasured(into, prefix, line)
	if lines.is_trivial(line) then
		return
	end
	local short = #line > LONGEST_LINE and line:sub(1, LONGEST_LINE):gsub("%s+%S*$", "") .. "..." or line
	table.insert(into.unmeasured, prefix .. short)
end

---Whether an item does something that PoB has no number for.
---@param item Item
---@return boolean
function M.has_unmeasured(item)
	local into = { breaks = {}, unmeasured = {} }
	for _, line in ipairs(items.unsupported_lines(item)) do
		add_unmeasured(into, "", line)
	end
	return into.unmeasured[1] ~= nil
end

---Whether a jewel reshapes or rewrites the tree, which PoB works out only when it rebuilds the tree.
---@param item Item?
---@return boolean
function M.shapes_tree(item)
	local jewel = item and item.jewelData
	if not (item and jewel) then
		return false
	end
	local unconnected = jewel.intuitiveLeapLike or jewel.impossibleEscapeKeystone or jewel.fromNothingKeystone
	return (item.clusterJewel or jewel.conqueredBy or jewel.alternateClassStart or unconnected) and true or false
end

---@param item Item?
---@return boolean
local function fools_calculator(item)
	if not item then
		return false
	end
	local holds_jewels = (item.abyssalSocketCount or 0) > 0 or (item.jewelSocketCount or 0) > 0
	return M.shapes_tree(item) or item.jewelRadiusIndex ~= nil or holds_jewels or (item.grantedSkills or {})[1] ~= nil
end

---@param item Item?
---@return table<string, true>
local function line_set(item)
	local set = {}
	for _, line in ipairs(item and items.mod_lines(item) or {}) do
		set[items.line_text(line):gsub("\n", " ")] = true
	end
	return set
end

---@param build Build
---@param node Node
---@param prefix string
---@param into Inspection
local function inspect_node(build, node, prefix, into)
	for _, line in ipairs(passives.unsupported(node)) do
		add_unmeasured(into, prefix, line)
	end
	if prefix ~= "" and passives.is_unmeasured(node) then
		table.insert(into.breaks, ("gives up %s, whose worth PoB does not calculate"):format(node.dn))
	end
	for _, line in ipairs(prefix == "" and passives.stat_lines(node) or {}) do
		table.insert(into.lines, line)
	end
	local jewel = build.itemsTab.items[build.spec.jewels[node.id]]
	into.inexact = into.inexact or fools_calculator(jewel) or (node.grantedSkills or {})[1] ~= nil
end

---@param build Build
---@param swap Swap
---@param into Inspection
local function inspect_swap(build, swap, into)
	local old_lines, new_lines = line_set(swap.old), line_set(swap.new)
	for _, line in ipairs(core.sorted_keys(new_lines)) do
		into.lines[#into.lines + 1] = not old_lines[line] and line or nil
	end
	for _, line in ipairs(swap.new and items.unsupported_lines(swap.new) or {}) do
		if not old_lines[line] then
			add_unmeasured(into, "", line)
		end
	end
	for _, line in ipairs(swap.old and items.unsupported_lines(swap.old) or {}) do
		if not new_lines[line] then
			add_unmeasured(into, "loses ", line)
		end
	end
	for _, line in ipairs(core.sorted_keys(old_lines)) do
		local anointed = not new_lines[line] and build.spec.tree.notableMap[line:lower():match("^allocates (.+)")]
		if anointed and passives.is_unmeasured(anointed) then
			inspect_node(build, anointed, "loses ", into)
		end
	end
	local same_item = swap.old and swap.new and swap.old.name == swap.new.name
	into.inexact = into.inexact or (not same_item and (fools_calculator(swap.old) or fools_calculator(swap.new)))
	into.inexact = into.inexact or M.shapes_tree(swap.new)
	into.impossible = into.impossible or not limits.allow(build, swap.new, swap.slot)
	local class = swap.new and swap.new.classRestriction
	into.impossible = into.impossible or (class ~= nil and class ~= build.spec.curClassName)
	local source = build.calcsTab.mainEnv.player.mainSkill.socketGroup
	if swap.old and not same_item and source and source.sourceItem == swap.old then
		table.insert(into.breaks, ("the main skill comes from %s"):format(swap.old.title or swap.old.name))
	end
end

---@param build Build
---@return boolean
local function has_distance_jewel(build)
	for id in pairs(build.spec.allocNodes) do
		local jewel = build.itemsTab.items[build.spec.jewels[id]]
		if jewel and jewel.jewelData and jewel.jewelData.jewelIncEffectFromClassStart then
			return true
		end
	end
	return false
end

---Whether the changed passives touch the rest of the tree in two places, and so open or close another way round.
---@param spec Spec
---@param override table
---@return boolean
local function changes_loop(spec, override)
	local changed, contacts = {}, 0
	for _, list in ipairs({ "addNodes", "removeNodes" }) do
		for node in pairs(override[list] or {}) do
			changed[node.id] = node.type ~= "Mastery" and node or nil
		end
	end
	for _, node in pairs(changed) do
		for _, other in ipairs(node.linked or {}) do
			local stays = spec.allocNodes[other.id] and not changed[other.id] and other.type ~= "Mastery"
			contacts = contacts + (stays and 1 or 0)
		end
	end
	return contacts > 1
end

---@param nodes table<Node, true>?
---@return Node[]
local function by_id(nodes)
	local list = {}
	for node in pairs(nodes or {}) do
		table.insert(list, node)
	end
	table.sort(list, function(a, b)
		return a.id < b.id
	end)
	return list
end

---@param trial Trial With the probe's changes in place
---@param probe table[]
---@param worn table<Slot, Item?>
---@return Inspection
local function inspect(trial, probe, worn)
	local build, into = trial.build, { breaks = {}, unmeasured = {}, lines = {} }
	local swaps = core.map(build.itemsTab.orderedSlots, function(slot)
		local item = items.in_slot(build, slot)
		return item ~= worn[slot] and { slot = slot, old = worn[slot], new = item } or nil
	end)
	for _, swap in ipairs(swaps) do
		inspect_swap(build, swap, into)
	end
	into.impossible = into.impossible or sockets.are_lost(build, swaps)
	for _, node in ipairs(by_id(trial.override.addNodes)) do
		inspect_node(build, node, "", into)
	end
	for _, node in ipairs(by_id(trial.override.removeNodes)) do
		inspect_node(build, node, "loses ", into)
	end
	into.inexact = into.inexact or (changes_loop(build.spec, trial.override) and has_distance_jewel(build))
	for _, tweak in ipairs(probe) do
		if tweak.kind == "anoint" then
			inspect_node(build, build.spec.nodes[tweak.node] or build.spec.tree.nodes[tweak.node], "", into)
		elseif tweak.kind == "gem" and tweak.gem then
			for _, line in ipairs(skills.effect_lines(skills.effect({ gemData = data.gems[tweak.gem] }) or {})) do
				table.insert(into.lines, line)
			end
		end
	end
	return into
end

---@param build Build
---@param args { probes: table[][] }
---@return Inspection[]
function M.probes(build, args)
	local worn = {}
	for _, slot in ipairs(build.itemsTab.orderedSlots) do
		worn[slot] = items.in_slot(build, slot)
	end
	return core.map(args.probes, function(probe)
		local trial = Trial.new(build)
		local ok, result = pcall(function()
			for _, tweak in ipairs(probe) do
				tweaks[tweak.kind](trial, tweak)
			end
			return inspect(trial, probe, worn)
		end)
		trial:revert()
		if not ok then
			error(result, 0)
		end
		result.leans_on, result.lines = conditions.leaned_on(build, result.lines), nil
		result.inexact, result.impossible = result.inexact == true, result.impossible == true
		return result
	end)
end

return M
