-- Sets up a version of the passive tree faster, and frees those that the build does not use.

local compat = require("bridge.pob.compat")
local session = require("bridge.pob.session")

local M = { name = "lean trees" }

---How many trees stay loaded beyond the latest and those in use. Each takes about 20 MB.
local SPARE_TREES = 1

---Every modifier of every node is put into words, to tell equal nodes, and the flags are the slow part.
local function remember_flag_names()
	local format, known = modLib.formatFlags, {}
	modLib.formatFlags = function(flags, names)
		known[names] = known[names] or {}
		known[names][flags] = known[names][flags] or format(flags, names)
		return known[names][flags]
	end
end

local function free_unused_trees()
	local load_tree, last_used, clock = main.LoadTree, {}, 0
	main.LoadTree = function(self, version)
		clock = clock + 1
		last_used[version] = clock
		return load_tree(self, version)
	end

	local load = session.load
	session.load = function(...)
		local began = clock
		load(...)
		local unused = {}
		for version in pairs(main.tree) do
			unused[#unused + 1] = version ~= latestTreeVersion and last_used[version] <= began and version or nil
		end
		table.sort(unused, function(a, b)
			return last_used[a] > last_used[b]
		end)
		for index = SPARE_TREES + 1, #unused do
			main.tree[unused[index]] = nil
		end
	end
end

function M.install()
	local class = compat.class("PassiveTree")
	if not (modLib.formatFlags and class.BuildConnector) then
		return false
	end
	-- The lines between passives, as PoB's window draws them.
	local no_lines = { {} }
	class.BuildConnector = function()
		return no_lines
	end
	-- The window cannot draw the tree without them.
	compat.class("PassiveTreeView").Draw = function() end
	remember_flag_names()
	free_unused_trees()
	return true
end

return M
