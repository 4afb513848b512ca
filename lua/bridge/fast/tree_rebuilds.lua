-- PoB rebuilds a tree's nodes, dependencies and paths about eight times in a load. This does it once,
-- and leaves the shortest paths, which no calculation reads, until they are asked for.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local session = require("bridge.pob.session")

local M = { name = "one tree rebuild a load" }

local PATH_READERS = { "AllocNode", "GetAllocationPath", "GetEffectiveAllocationPath" }

---@param spec Spec
---@return integer
local function allocated_count(spec)
	local count = 0
	for _ in pairs(spec.allocNodes) do
		count = count + 1
	end
	return count
end

---@param class table<string, any>
local function defer_paths(class)
	local build_paths = class.BuildPathFromNode
	class.BuildPathFromNode = function(spec, root)
		-- PoB's search also mends links to cluster nodes that were made anew, which dependencies follow.
		for index, other in ipairs(root.linked) do
			root.linked[index] = spec.nodes[other.id] or other
		end
		spec.path_roots = spec.path_roots or {}
		table.insert(spec.path_roots, root)
	end
	session.build_paths = function(spec)
		local roots = spec.path_roots or {}
		spec.path_roots = nil
		for _, root in ipairs(roots) do
			build_paths(spec, root)
		end
	end
	for _, name in ipairs(PATH_READERS) do
		local method = class[name]
		class[name] = method and function(spec, ...)
			session.build_paths(spec)
			return method(spec, ...)
		end
	end
end

---@param class table<string, any>
local function rebuild_once(class)
	local rebuild, post_load = class.BuildAllDependsAndPaths, class.PostLoad
	local in_post_load = false

	class.BuildAllDependsAndPaths = function(spec)
		if session.loading and not in_post_load and not spec.post_loaded then
			return
		end
		spec.path_roots = nil
		local before = allocated_count(spec)
		rebuild(spec)
		-- What one pass prunes, such as a jewel's socket, changes the next.
		if in_post_load and allocated_count(spec) ~= before then
			spec.path_roots = nil
			rebuild(spec)
		end
	end
	class.PostLoad = function(spec)
		in_post_load = true
		post_load(spec)
		in_post_load, spec.post_loaded = false, true
	end
end

---For a jewel such as Impossible Escape, a rebuild looks through all nodes for the keystones, hundreds of times.
---@param class table<string, any>
local function list_keystones_once(class)
	local rebuild, is_in_radius = class.BuildAllDependsAndPaths, class.NodeInKeystoneRadius
	class.BuildAllDependsAndPaths = function(spec)
		local keystones
		spec.NodeInKeystoneRadius = function(_, ...)
			keystones = keystones or core.where(core.values(spec.nodes), "type", "Keystone")
			return is_in_radius(setmetatable({ nodes = keystones }, { __index = spec }), ...)
		end
		rebuild(spec)
		spec.NodeInKeystoneRadius = nil
	end
end

function M.install()
	local class = compat.class("PassiveSpec")
	if not (class.BuildAllDependsAndPaths and class.PostLoad) then
		return false
	elseif class.BuildPathFromNode and table.concat(compat.parameters(class.BuildPathFromNode), ",") == "root" then
		-- Later PoE1 finds all paths in one quick search of the rebuild itself.
		defer_paths(class)
	end
	if class.NodeInKeystoneRadius then
		list_keystones_once(class)
	end
	rebuild_once(class)
	return true
end

return M
