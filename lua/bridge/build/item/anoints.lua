-- Notables that an item grants by anointment.

local compat = require("bridge.pob.compat")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")

local M = {}

---@class Anoint
---@field node Node
---@field id integer
---@field name string
---@field recipe string[] Oils or emotions

---@param build Build
---@return Anoint[] anoints By name
function M.list(build)
	local tree = build.spec.tree
	local anoints = core.map(core.sorted_keys(tree.nodes), function(id)
		local node = tree.nodes[id]
		-- PoB finds an anointed notable by its name.
		if not (node.recipe and node.recipe[1]) or tree.notableMap[node.dn:lower()] ~= node then
			return nil
		end
		local recipe = core.map(node.recipe, function(ingredient)
			return (ingredient:gsub("(%l)(%u)", "%1 %2"))
		end)
		return { node = node, id = id, name = node.dn, recipe = recipe }
	end)
	---@cast anoints Anoint[]
	table.sort(anoints, function(a, b)
		return a.name < b.name
	end)
	return anoints
end

---@param build Build
---@param query string A name or a node id
---@return Anoint
function M.find(build, query)
	local anoints, folded = M.list(build), core.fold(query)
	for _, anoint in ipairs(anoints) do
		if core.fold(anoint.name) == folded or anoint.id == tonumber(query) then
			return anoint
		end
	end
	for id, node in pairs(build.spec.tree.nodes) do
		if id == tonumber(query) or core.fold(node.dn or "") == folded and folded ~= "" then
			core.fail("%s cannot be anointed: it has no recipe.", node.dn)
		end
	end
	local names = core.pluck(anoints, "name")
	error(
		core.failure("No notable that can be anointed is named %q.%s", query:sub(1, 80), core.suggest(query, names)),
		0
	)
end

---@param line table
---@return string?
local function anointed_name(line)
	return line.line:match("^Allocates (.+)")
end

---@param item Item
---@return string[] names
function M.on(item)
	return core.map(item.enchantModLines, function(line)
		return not line.disabled and anointed_name(line)
	end)
end

---@param item Item
---@return boolean can, string? reason
function M.can_take(item)
	if not (item.type == "Amulet" or item.canBeAnointed) then
		return false, ("%s (%s) cannot be anointed with a notable."):format(item.name, item.type)
	elseif (item.corrupted or item.mirrored or item.sanctified) and not compat_items.anoints_corrupted_items() then
		return false, ("%s cannot be changed: it is corrupted, mirrored or sanctified."):format(item.name)
	end
	return true, nil
end

---@param item Item
---@return integer
local function capacity(item)
	return item.canHaveFourEnchants and 4 or item.canHaveThreeEnchants and 3 or item.canHaveTwoEnchants and 2 or 1
end

---A copy of the item with this notable, in place of its last one if it has no room; or with none at all.
---@param item Item
---@param node { dn: string }?
---@return Item
function M.with(item, node)
	local copy = compat.new("Item", item:BuildRaw())
	local room = node and capacity(copy) - 1 or 0
	copy.enchantModLines = core.map(copy.enchantModLines, function(line)
		local name = anointed_name(line)
		if name and node and name == node.dn then
			return nil
		end
		room = room - (name and 1 or 0)
		return (not name or room >= 0) and line or nil
	end)
	if node then
		table.insert(copy.enchantModLines, compat_items.enchant_line("Allocates " .. node.dn))
	end
	return compat.new("Item", copy:BuildRaw())
end

return M
