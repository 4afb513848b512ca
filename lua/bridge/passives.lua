-- Reads the allocated passive tree.

local compat = require("bridge.compat")
local core = require("bridge.core")
local items = require("bridge.items")

local M = {}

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

---@param node Node
---@return table
local function describe(node)
	return {
		id = node.id,
		name = node.dn,
		weapon_set = node.allocMode ~= 0 and node.allocMode or nil,
		stats = M.stat_lines(node),
	}
end

---@param node Node
---@return string? list The list of `M.list` that shows the node
local function list_for(node)
	if node.type == "ClassStart" or node.type == "AscendClassStart" or node.type == "Socket" then
		return nil
	elseif node.ascendancyName then
		return (node.type ~= "Normal" or node.isMultipleChoiceOption) and "ascendancy" or nil
	elseif node.isTattoo then
		return "tattoos"
	end
	return ({ Keystone = "keystones", Notable = "notables", Mastery = "masteries" })[node.type]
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
