-- Fast paths. Each wraps or skips some of PoB's work at run time, and gives equal output. It stays off when PoB does
-- not look as it expects, or when the self-check has found it at fault. docs/performance.md lists them.

local core = require("bridge.core")
local native = require("native")

local M = {}

---@class FastPath
---@field name string
---@field install fun(): boolean? False, with nothing changed, if PoB looks different
---@field needs string[]? The modules of the fast paths that it rests on
---@field is_harmless boolean? It cannot change a number, so it does not wait for the self-check
---@field is_needless (fun(): boolean)? This PoB has nothing for it to save

-- stylua: ignore
local STAGES = {
	{ "compiler", "scripts" },
	{ "mod_stores", "mod_patterns", "trees", "xml_reader" },
	{
		"opening", "window", "tree_rebuilds", "inactive_trees", "mastery_options", "passes", "node_mods", "base_mods",
		"stages", "pruning", "variants", "ready_uniques", "config_preview", "shortcuts", "tree_mods", "gem_mods",
		"empty_sockets", "absent_mods", "room",
	},
}

---@type table<string, "on"|"off"|"unfit"|"needless">
local states = {}

---@param path FastPath
---@return string
local function try(path)
	local unmet = core.filter(path.needs or {}, function(module)
		return states[module] ~= "on"
	end)
	if path.is_needless and path.is_needless() then
		return "needless"
	elseif unmet[1] or not native.allows_fast_path(path.name, path.is_harmless) then
		return "off"
	end
	return path.install() == false and "unfit" or "on"
end

---@param stage integer
---@return fun()
local function installer(stage)
	return function()
		for _, module in ipairs(STAGES[stage]) do
			states[module] = try(require("bridge.fast." .. module))
		end
	end
end

---The second is for when PoB's modules have loaded, before it sets up the latest tree.
M.before_launch, M.before_init, M.after_init = installer(1), installer(2), installer(3)

---@return { name: string, state: string }[] paths In the order in which they are installed
function M.list()
	local paths = {}
	for _, modules in ipairs(STAGES) do
		for _, module in ipairs(modules) do
			table.insert(paths, { name = require("bridge.fast." .. module).name, state = states[module] })
		end
	end
	return paths
end

return M
