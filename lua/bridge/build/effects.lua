-- What a mastery can be allocated with: one of its effects, or the runegraft that it kept when it was refunded.

local M = {}

---A runegraft's id is this plus its mastery's, which is past those of PoB's effects.
local FIRST_RUNEGRAFT = 1000000

---@param spec Spec
---@param node Node
---@return integer? id
function M.runegraft_of(spec, node)
	return spec.hashOverrides[node.id] and FIRST_RUNEGRAFT + node.id or nil
end

---@param spec Spec
---@param id integer
---@return { sd: string[] }?
function M.find(spec, id)
	return spec.tree.masteryEffects[id] or id > FIRST_RUNEGRAFT and spec.hashOverrides[id - FIRST_RUNEGRAFT] or nil
end

return M
