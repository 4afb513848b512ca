-- Looks at what a probe changes, for all that PoB's what-if calculator gets wrong or does not check.

local Trial = require("bridge.pob.trial")
local compat_items = require("bridge.pob.compat.items")
local conditions = require("bridge.playstyle.conditions")
local core = require("bridge.core")
local items = require("bridge.build.items")
local limits = require("bridge.build.item.limits")
local lines = require("bridge.build.item.lines")
local names = require("bridge.build.names")
local passives = require("bridge.build.passives")
local skills = require("bridge.build.skills")
local sockets = require("bridge.build.item.sockets")
local tweaks = require("bridge.probe.tweaks")

local M = {}

---@class Inspection
---@field inexact boolean? Only a real edit gives the right numbers
---@field impossible boolean?
---@field breaks string[]
---@field unmeasured string[]
---@field unmeasured_lost string[]
---@field lines string[]? The text of what is added
---@field leans_on string[]?

local LONGEST_LINE = 70

---How a line that PoB does not calculate says that it takes something from the player.
-- stylua: ignore
local DRAWBACKS = {
	"^until you", "is instead reserved", "^lose ", "^you lose ", "sacrifice", "cannot be used", "^cannot use", "^cannot gain",
	"^cannot have", "^cannot leech", "^you cannot [^b]", "against you is lucky", "reflected to you", "cannot recover",
}

---@param into Inspection
---@param is_lost boolean
---@param line string
local function add_unmeasured(into, is_lost, line)
	local short = #line > LONGEST_LINE and line:sub(1, LONGEST_LINE):gsub("%s+%S*$", "") .. "..." or line
	if not is_lost and core.matches_any(line:lower(), DRAWBACKS) then
		table.insert(into.breaks, "has a drawback that PoB does not calculate: " .. short)
	elseif not lines.is_trivial(line) then
		table.insert(is_lost and into.unmeasured_lost or into.unmeasured, short)
	end
end

---@param passive Node A node, or a mastery's effect
---@return boolean
function M.has_drawback(passive)
	return core.filter(passives.unsupported(passive), function(line)
		return core.matches_any(line:lower(), DRAWBACKS)
	end)[1] ~= nil
end

---Whether it is a unique that does something for which PoB has no number, and on which a build may rest.
---@param item Item?
---@return boolean
function M.is_unmeasured(item)
	return core.filter(item and names.is_unique(item) and items.unsupported_lines(item) or {}, function(line)
		return not lines.is_trivial(line) and not core.matches_any(line:lower(), DRAWBACKS)
	end)[1] ~= nil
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
function M.fools_calculator(item)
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
---@param is_lost boolean
---@param into Inspection
local function inspect_node(build, node, is_lost, into)
	for _, line in ipairs(passives.unsupported(node)) do
		add_unmeasured(into, is_lost, line)
	end
	if is_lost and passives.is_unmeasured(node) then
		table.insert(into.breaks, ("gives up %s, whose worth PoB does not calculate"):format(node.dn))
	end
	core.append(into.lines, not is_lost and passives.stat_lines(node) or {})
	local jewel = build.itemsTab.items[build.spec.jewels[node.id]]
	into.inexact = into.inexact or M.fools_calculator(jewel) or (node.grantedSkills or {})[1] ~= nil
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
			add_unmeasured(into, false, line)
		end
	end
	for _, line in ipairs(swap.old and items.unsupported_lines(swap.old) or {}) do
		if not new_lines[line] then
			add_unmeasured(into, true, line)
		end
	end
	for _, line in ipairs(core.sorted_keys(old_lines)) do
		local anointed = not new_lines[line] and build.spec.tree.notableMap[line:lower():match("^allocates (.+)")]
		if anointed and passives.is_unmeasured(anointed) then
			inspect_node(build, anointed, true, into)
		end
	end
	local same_item = swap.old and swap.new and swap.old.name == swap.new.name
	into.inexact = into.inexact or (not same_item and (M.fools_calculator(swap.old) or M.fools_calculator(swap.new)))
	into.inexact = into.inexact or M.shapes_tree(swap.new)
	into.impossible = into.impossible or not limits.allow(build, swap.new, swap.slot)
	local class = swap.new and swap.new.classRestriction
	into.impossible = into.impossible or (class ~= nil and class ~= build.spec.curClassName)
	local source = build.calcsTab.mainEnv.player.mainSkill.socketGroup
	if swap.old and not same_item and source and source.sourceItem == swap.old then
		table.insert(into.breaks, ("the main skill comes from %s"):format(swap.old.title or swap.old.name))
	elseif swap.old and not same_item and M.is_unmeasured(swap.old) then
		table.insert(into.breaks, ("gives up %s, whose worth PoB calculates only in part"):format(swap.old.title))
	end
end

---@param build Build
---@return boolean
local function has_distance_jewel(build)
	for id in pairs(build.spec.allocNodes) do
		if compat_items.follows_the_way(build.itemsTab.items[build.spec.jewels[id]]) then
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
	local build, into = trial.build, { breaks = {}, unmeasured = {}, unmeasured_lost = {}, lines = {} }
	local swaps = core.map(build.itemsTab.orderedSlots, function(slot)
		local item = items.in_slot(build, slot)
		return item ~= worn[slot] and { slot = slot, old = worn[slot], new = item } or nil
	end)
	for _, swap in ipairs(swaps) do
		inspect_swap(build, swap, into)
	end
	into.impossible = into.impossible or sockets.are_lost(build, swaps)
	for _, node in ipairs(by_id(trial.override.addNodes)) do
		inspect_node(build, node, false, into)
	end
	for _, node in ipairs(by_id(trial.override.removeNodes)) do
		inspect_node(build, node, true, into)
	end
	into.inexact = into.inexact or (changes_loop(build.spec, trial.override) and has_distance_jewel(build))
	for _, tweak in ipairs(probe) do
		if tweak.kind == "anoint" then
			inspect_node(build, build.spec.nodes[tweak.node] or build.spec.tree.nodes[tweak.node], false, into)
		elseif tweak.kind == "gem" and tweak.gem then
			core.append(into.lines, skills.effect_lines(skills.effect({ gemData = data.gems[tweak.gem] }) or {}))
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
