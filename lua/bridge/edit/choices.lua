-- The choices that some passives carry: a mastery's effect, a travel node's attribute, a weapon set.

local batch = require("bridge.edit.batch")
local core = require("bridge.core")
local lookup = require("bridge.edit.lookup")
local mastery_effects = require("bridge.build.effects")
local nodes = require("bridge.edit.nodes")

local M = {}

---In the order of PoB's options for a travel node.
M.ATTRIBUTES = { "Strength", "Dexterity", "Intelligence" }

---@param spec Spec
---@param id integer
---@return string
function M.effect_text(spec, id)
	return (table.concat(mastery_effects.find(spec, id).sd, " / "):gsub("%s+", " "))
end

---@param spec Spec
---@param node Node
---@param wanted string?
---@return integer effect
function M.find_effect(spec, node, wanted)
	if not node.masteryEffects then
		core.fail("%s is not a mastery with effects to choose from.", nodes.label(node))
	end
	local all = core.pluck(node.masteryEffects, "effect")
	all[#all + 1] = mastery_effects.runegraft_of(spec, node)
	local folded, number = core.fold(wanted or ""), lookup.number(wanted or "")
	local matches = core.filter(all, function(id)
		return id == number or not number and folded ~= "" and core.fold(M.effect_text(spec, id)):find(folded, 1, true)
	end)
	matches = lookup.prefer(matches, function(id)
		return core.fold(M.effect_text(spec, id)) == folded
	end)
	if #matches ~= 1 then
		local listed = core.map(matches[1] and matches or all, function(id)
			return ("%d: %s"):format(id, M.effect_text(spec, id))
		end)
		local problem = not wanted and "needs an effect"
			or ("has %s like %s"):format(matches[1] and "several effects" or "no effect", lookup.quoted(wanted))
		core.fail("%s %s. Effects: %s.", nodes.label(node), problem, table.concat(listed, "; "))
	end
	return matches[1]
end

---Chooses effects all at once, so that two masteries can trade theirs.
---@param spec Spec
---@param effects table<integer, integer> By mastery
---@param note Note
function M.choose_effects(spec, effects, note)
	local ids = core.sorted_keys(effects)
	for _, id in ipairs(ids) do
		spec.masterySelections[id] = effects[id]
		if effects[id] == mastery_effects.runegraft_of(spec, spec.nodes[id]) then
			-- PoB wants an effect under a runegraft, and ignores it.
			spec.masterySelections[id] = spec.nodes[id].masteryEffects[1].effect
		elseif spec.hashOverrides[id] then
			note("Removed %s from mastery %d.", spec.hashOverrides[id].dn, id)
			spec.hashOverrides[id] = nil
		end
		batch.changed_tree()
	end
	for _, id in ipairs(ids) do
		for other, effect in pairs(spec.masterySelections) do
			if other ~= id and effect == effects[id] and not spec.hashOverrides[other] and spec.nodes[other] then
				local text = M.effect_text(spec, effect)
				core.fail('"%s" can be taken once, and %s has it.', text, nodes.label(spec.nodes[other]))
			end
		end
	end
end

---@param spec Spec
---@param wanted string?
---@return integer? attribute
function M.find_attribute(spec, wanted)
	if wanted and not spec.SwitchAttributeNode then
		core.fail("Only Path of Exile 2 has travel nodes with a choice of attribute. Here, set_tattoo changes one.")
	end
	return wanted and lookup.position("attribute", wanted, M.ATTRIBUTES)
end

---The attribute that falls furthest short of its requirement or, if none does, the highest.
---@param build Build
---@return integer
local function most_needed_attribute(build)
	local output, best, best_score = build.calcsTab.mainOutput, 1, -math.huge
	for index, name in ipairs(M.ATTRIBUTES) do
		local have, need = output[name:sub(1, 3)] or 0, output["Req" .. name:sub(1, 3)] or 0
		local score = need > have and need - have or -1 / (1 + math.max(have, 0))
		if score > best_score then
			best, best_score = index, score
		end
	end
	return best
end

---Gives an attribute to the travel nodes among some passives. Without one, those that have a choice keep it.
---@param build Build
---@param passives Node[]
---@param attribute integer?
---@return string clause Empty if nothing was chosen
function M.choose_attributes(build, passives, attribute)
	local spec = build.spec
	local travel = core.filter(passives, function(node)
		return node.isAttribute and (attribute or not spec.hashOverrides[node.id])
	end)
	if not travel[1] then
		return ""
	end
	attribute = attribute or most_needed_attribute(build)
	for _, node in ipairs(travel) do
		spec:SwitchAttributeNode(node.id, attribute)
	end
	batch.changed_tree()
	return (", with %s on %s"):format(M.ATTRIBUTES[attribute], core.counted(#travel, "travel node"))
end

---@param spec Spec
---@param set integer?
---@return string clause
function M.check_weapon_set(spec, set)
	if not set or set == 0 then
		return ""
	elseif not spec.allocMode then
		core.fail("Only Path of Exile 2 has weapon-set passives. Leave out `weapon_set`.")
	elseif set > 2 then
		core.fail("`weapon_set` is 1, 2, or 0 for both, not %d.", set)
	end
	return (" for weapon set %d"):format(set)
end

return M
