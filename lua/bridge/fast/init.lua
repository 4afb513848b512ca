-- Fast paths. Each wraps or skips some of PoB's work at run time, gives equal output, and stays off
-- when PoB does not look as it expects. docs/performance.md lists them.

local native = require("native")

local M = {}

---The names of the fast paths that are on.
---@type string[]
M.active = {}

---@class FastPath
---@field name string
---@field install fun(): boolean? False, with nothing changed, if PoB looks different

---@param modules string[]
local function install(modules)
	for _, module in ipairs(native.fast_paths and modules or {}) do
		---@type FastPath
		local path = require("bridge.fast." .. module)
		if path.install() ~= false then
			table.insert(M.active, path.name)
		end
	end
end

function M.before_launch()
	install({ "compiler", "scripts" })
end

---When PoB's modules have loaded, before it sets up the latest tree.
function M.before_init()
	install({ "mod_stores", "mod_patterns", "trees", "xml_reader" })
end

function M.after_init()
	install({ "opening", "window", "tree_rebuilds", "mastery_options", "passes", "node_mods" })
	install({ "base_mods", "stages", "pruning", "variants", "ready_uniques" })
	install({ "shortcuts", "tree_mods", "gem_mods", "empty_sockets", "absent_mods", "room" })
end

return M
