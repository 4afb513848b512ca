-- On each rebuild, PoB parses every effect of every unallocated mastery again. This keeps the result.

local compat = require("bridge.pob.compat")

local M = { name = "masteries parsed once" }

local RESULT = { "sd", "mods", "modList", "modKey", "allMasteryOptions", "unknown", "extra" }

---Later PoE1 keeps them by itself, in a field that its function names.
function M.is_needless()
	local add_options = compat.class("PassiveSpec").AddMasteryEffectOptionsToNode
	return not add_options or string.dump(add_options):find("masteryCache", 1, true) ~= nil
end

function M.install()
	local class = compat.class("PassiveSpec")
	local add_options = class.AddMasteryEffectOptionsToNode
	---By the list of effects, which belongs to one node of one tree, and goes when that tree is freed.
	---@type table<table, table<string, any>>
	local results = setmetatable({}, { __mode = "k" })
	class.AddMasteryEffectOptionsToNode = function(spec, node)
		local effects = node.masteryEffects
		local result = effects and results[effects]
		if not result then
			add_options(spec, node)
		end
		if effects and not result then
			result = {}
			results[effects] = result
			for _, field in ipairs(RESULT) do
				result[field] = node[field]
			end
		end
		for field, value in pairs(result or {}) do
			node[field] = value
		end
	end
end

return M
