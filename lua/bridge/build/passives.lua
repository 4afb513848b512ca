-- Reads the allocated passive tree.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local items = require("bridge.build.items")
local mod_text = require("bridge.build.item.lines")
local weapon_sets = require("bridge.pob.compat.weapon_sets")

local M = {}

---PoB counts allocated passives in these, which some modifiers scale with.
M.COUNTS = {
	Notable = { "AllocatedNotable" },
	Mastery = { "AllocatedMastery", "AllocatedMasteryType", "AllocatedLifeMastery" },
	Normal = {},
}

---No stat ends in one of these.
local LINKING_WORDS = " a against an and as by for from if of or per than the to while with your "

---A node's stats, one a line: PoB splits a long one where the game wraps it.
---@param node Node
---@return string[]
function M.stat_lines(node)
	local lines = {}
	for _, raw in ipairs(node.sd or {}) do
		local line, previous = core.plain(raw):gsub("%s*\n%s*", " "), lines[#lines]
		if previous and (line:find("^%l") or LINKING_WORDS:find(" " .. previous:match("%S*$") .. " ", 1, true)) then
			lines[#lines] = previous .. " " .. line
		elseif line ~= "" then
			table.insert(lines, line)
		end
	end
	return lines
end

---@class Lines
---@field stats string[]
---@field unmeasured string[]? Those of `stats` that PoB does not calculate

---Joins the lines that PoB reads as one modifier.
---@param source table A node, a mastery effect or an attribute choice
---@return Lines
function M.lines_of(source)
	local stats, unmeasured, mods = {}, {}, source.mods or {}
	local texts, index = source.sd or {}, 1
	while texts[index] do
		local text, parsed = texts[index], mods[index]
		index = index + 1
		local understood = parsed and parsed.list and not parsed.extra
		-- PoB gives an empty list to each line that it took as the end of an earlier one.
		while understood and texts[index] and mods[index] and mods[index].list and not mods[index].list[1] do
			if mods[index].extra or modLib.parseMod(texts[index]) and not select(2, modLib.parseMod(texts[index])) then
				break
			end
			text, index = text .. " " .. texts[index], index + 1
		end
		text = core.plain(text)
		if text ~= "" then
			stats[#stats + 1] = text
			unmeasured[#unmeasured + 1] = not (understood and parsed.list[1]) and text or nil
		end
	end
	return { stats = stats, unmeasured = unmeasured[1] and unmeasured }
end

---@param node Node
---@return string[] lines Those of `stat_lines` that PoB cannot parse
function M.unsupported(node)
	local failed = core.map(node.sd or {}, function(line, index)
		local parsed = node.mods and node.mods[index]
		return parsed and (not parsed.list or parsed.extra) and core.plain(line):gsub("%s*\n%s*", " "):match(".+")
	end)
	return core.filter(failed[1] and M.stat_lines(node) or {}, function(line)
		return core.map(failed, function(part)
			return line:find(part, 1, true)
		end)[1]
	end)
end

---Whether a passive may be worth more than PoB's numbers show. Advice never gives up such a one.
---@param node Node
---@param is_counted (fun(line: string): any)? Whether a line counts in some other way
---@return boolean
function M.is_unmeasured(node, is_counted)
	return core.filter(M.unsupported(node), function(line)
		return not (mod_text.is_trivial(line) or is_counted and is_counted(line))
	end)[1] ~= nil
end

---The allocated passives and those that items grant.
---@param build Build
---@return Node[]
function M.in_force(build)
	local nodes = build.calcsTab.mainEnv.allocNodes
	return core.values(nodes)
end

---@param spec Spec
---@return string? version The latest, such as "3.28", if the tree is of an earlier league
function M.newer_version(spec)
	local latest = latestTreeVersion:match("^%d+_%d+")
	return spec.treeVersion:match("^%d+_%d+") ~= latest and latest:gsub("_", ".") or nil
end

---The passives that count only with the weapon set that is not in hand, so that PoB's numbers owe them nothing.
---@param build Build
---@return integer[]
function M.of_other_weapon_set(build)
	local other, nodes = 3 - weapon_sets.in_hand(build), build.spec.allocNodes
	return core.filter(core.sorted_keys(nodes), function(id)
		return nodes[id].allocMode == other
	end)
end

---Whether this is a notable or a keystone of an old tree that the latest no longer has.
---@param spec Spec
---@param id integer
---@return boolean
function M.is_gone(spec, id)
	local node = M.newer_version(spec) and spec.tree.nodes[id]
	if not node or node.type ~= "Notable" and node.type ~= "Keystone" then
		return false
	end
	local latest = main:LoadTree(latestTreeVersion)
	-- Loading a tree also sets the radii of jewels.
	main:LoadTree(spec.treeVersion)
	return (latest.nodes[id] or {}).dn ~= node.dn
end

---@param node Node
---@return table
local function describe(node)
	return {
		id = node.id,
		name = node.dn,
		weapon_set = node.allocMode ~= 0 and node.allocMode or nil,
		stats = M.stat_lines(node),
		unsupported = M.unsupported(node),
	}
end

---Every allocated passive with its stats, also in the lines that PoB reads.
---@param build Build
---@return { id: integer, name: string, stats: string[], lines: string[] }[]
function M.wordings(build)
	return core.map(core.values(build.spec.allocNodes), function(node)
		local lines, is_keystone = { unpack(node.sd or {}) }, node.type == "Keystone"
		return { id = node.id, name = node.dn, is_keystone = is_keystone, stats = M.stat_lines(node), lines = lines }
	end)
end

---@param node Node
---@return string? list The list of `M.list` that shows the node
local function list_for(node)
	if node.type == "ClassStart" or node.type == "AscendClassStart" or node.type == "Socket" then
		return nil
	elseif node.ascendancyName and (node.type ~= "Normal" or node.isMultipleChoiceOption) then
		return "ascendancy"
	elseif node.isTattoo then
		return "tattoos"
	end
	return ({ Keystone = "keystones", Notable = "notables", Mastery = "masteries" })[node.type]
		or M.unsupported(node)[1] and "unsupported_small"
end

---@param build Build
---@return table
function M.list(build)
	local spec = build.spec
	local tree = {
		tree_version = spec.treeVersion,
		points = compat.points(build),
		keystones = {},
		ascendancy = {},
		notables = {},
		masteries = {},
		tattoos = {},
		unsupported_small = {},
		granted = {},
		sockets = {},
		nodes = core.sorted_keys(spec.allocNodes),
		url = spec:EncodeURL(treeVersions[spec.treeVersion].url or "https://www.pathofexile.com/passive-skill-tree/"),
	}
	for _, id in ipairs(tree.nodes) do
		local node = spec.allocNodes[id]
		local list, slot = list_for(node), build.itemsTab.sockets[id]
		if list then
			table.insert(tree[list], describe(node))
		elseif slot then
			local jewel = items.in_slot(build, slot)
			table.insert(tree.sockets, { slot = slot.slotName, item = jewel and jewel.name })
		end
	end
	local env = build.calcsTab.mainEnv
	for _, id in ipairs(core.sorted_keys(env.grantedPassives)) do
		tree.granted[#tree.granted + 1] = env.allocNodes[id] and describe(env.allocNodes[id])
	end
	return tree
end

return M
