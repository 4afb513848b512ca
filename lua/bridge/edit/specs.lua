-- Makes tree specs out of the active one.

local batch = require("bridge.edit.batch")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local nodes = require("bridge.edit.nodes")
local routes = require("bridge.build.routes")
local sets = require("bridge.pob.sets")

local M = {}

---@param spec Spec
---@return table element PoB's save of it, without the address, which only repeats the nodes
function M.saved(spec)
	---@type table
	local element = { elem = "Spec" }
	spec:Save(element)
	for index = #element, 1, -1 do
		if element[index].elem == "URL" then
			table.remove(element, index)
		end
	end
	return element
end

---@param spec Spec
---@param element table
---@return Spec
local function loaded(spec, element)
	spec:Load(element, "copy")
	spec:PostLoad()
	return spec
end

---Puts a tree in the place of the active one.
---@param build Build
---@param spec Spec
function M.replace(build, spec)
	build.treeTab.specList[build.treeTab.activeSpec] = spec
	sets.activate(build, "tree_spec", build.treeTab.activeSpec)
end

---Gives the active tree the content of an earlier save.
---@param build Build
---@param element table
function M.restore(build, element)
	element.attrib.title = build.spec.title
	M.replace(build, loaded(compat.new("PassiveSpec", build, build.spec.treeVersion), element))
end

---Copies by saving and loading: PoB's own copy forgets the secondary ascendancy.
---@param build Build
---@param version string
---@param adjust fun(attributes: table<string, string>, tree: table, element: table)
---@return Spec
local function copy_active(build, version, adjust)
	local element, spec = M.saved(build.spec), compat.new("PassiveSpec", build, version)
	adjust(element.attrib, spec.tree, element)
	return loaded(spec, element)
end

---A copy of the active tree that has exactly these passives, or else all of its own.
---@param build Build
---@param names string[]?
---@return Spec
function M.copy(build, names)
	local active = build.spec
	if not names then
		return copy_active(build, active.treeVersion, function() end)
	end
	local wanted = {}
	for id, node in pairs(active.allocNodes) do
		wanted[id] = routes.is_start(node) and node or nil
	end
	for _, name in ipairs(names) do
		local node = nodes.find(build, name, function(match)
			return match.alloc
		end)
		if node.type == "Mastery" and not active.masterySelections[node.id] then
			core.fail("%s has no effect in the active tree. Leave it out, and use set_mastery.", nodes.label(node))
		end
		wanted[node.id] = node
	end
	local spec = copy_active(build, active.treeVersion, function(attributes)
		attributes.nodes = table.concat(core.sorted_keys(wanted), ",")
	end)
	local loose = M.missing(wanted, spec)
	if loose[1] then
		core.fail("The new tree would not connect to %s.", nodes.listed(loose))
	end
	return spec
end

---@param expected table<integer, Node>
---@param spec Spec
---@return Node[]
function M.missing(expected, spec)
	return core.map(core.sorted_keys(expected), function(id)
		return not spec.allocNodes[id] and not routes.is_start(expected[id]) and expected[id] or nil
	end)
end

---Call before many passives go, which would take an automatic level down with them.
---@param build Build
---@param note Note
function M.fix_level(build, note)
	if build.characterLevelAutoMode then
		batch.recalculate(build)
		build.characterLevelAutoMode = false
		note("Fixed the level at %d, which PoB had worked out from the points spent.", build.characterLevel)
	end
end

---The active tree in another version of the game.
---@param build Build
---@param version string
---@param wanted table<integer, integer>? The weapon set of each passive that it is to have; by default its own
---@return Spec
function M.converted(build, version, wanted)
	local secondary = build.spec.curSecondaryAscendClass
	return copy_active(build, version, function(attributes, tree, element)
		attributes.nodes = wanted and table.concat(core.sorted_keys(wanted), ",") or attributes.nodes
		for id, set in pairs(wanted or {}) do
			element[#element + 1] = set > 0 and { elem = "WeaponSet" .. set, attrib = { nodes = tostring(id) } } or nil
		end
		-- Their numbers change from league to league.
		attributes.secondaryAscendClassId = "0"
		for id, other in pairs(secondary and tree.alternate_ascendancies or {}) do
			if other.id == secondary.id and other.startNodeId then
				attributes.secondaryAscendClassId = tostring(id)
			end
		end
	end)
end

return M
