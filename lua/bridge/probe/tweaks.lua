-- The changes that a probe can make: one function for each kind of `Tweak` in src/model/tweak.rs.

local affixes = require("bridge.build.item.affixes")
local anoints = require("bridge.build.item.anoints")
local compat = require("bridge.pob.compat")
local conquest = require("bridge.probe.conquest")
local core = require("bridge.core")
local effects = require("bridge.build.effects")
local items = require("bridge.build.items")
local mod_text = require("bridge.build.item.lines")
local party = require("bridge.build.party")
local runes = require("bridge.build.item.runes")
local session = require("bridge.pob.session")
local slots = require("bridge.build.item.slots")
local uniques = require("bridge.build.item.uniques")
local wear = require("bridge.build.item.wear")

local M = { timeless = conquest.with_jewel, no_timeless = conquest.without_jewel }

---@param trial Trial
---@param id integer
---@return Node
local function node_by_id(trial, id)
	local spec = trial.build.spec
	return spec.nodes[id] or spec.tree.nodes[id] or core.fail("The tree has no node %d.", id)
end

---A node like `node` but for its stats.
---@param build Build
---@param node Node
---@param key string Tells this stand-in from the node's others
---@param lines string[]
---@return Node
local function stand_in(build, node, key, lines)
	return session.derived(("stand-in %d %s"):format(node.id, key), function()
		local copy = setmetatable({ sd = copyTable(lines), isTattoo = false }, { __index = node })
		build.spec.tree:ProcessStats(copy)
		return copy
	end)
end

---@param build Build
---@param name string
---@return Slot
local function slot_by_name(build, name)
	return build.itemsTab.slots[name] or core.fail('There is no slot named "%s".', name)
end

---@param trial Trial
---@param index integer
---@return Group
local function group_by_index(trial, index)
	return trial.build.skillsTab.socketGroupList[index] or core.fail("There is no socket group %d.", index)
end

---@param trial Trial
---@param tweak { nodes: integer[] }
function M.add_nodes(trial, tweak)
	for _, id in ipairs(tweak.nodes) do
		-- PoB would count an allocated node twice among the notables.
		if not trial.build.spec.allocNodes[id] then
			trial:mark("addNodes", node_by_id(trial, id))
		end
	end
end

---@param trial Trial
---@param tweak { nodes: integer[] }
function M.remove_nodes(trial, tweak)
	for _, id in ipairs(tweak.nodes) do
		trial:mark("removeNodes", trial.build.spec.allocNodes[id] or node_by_id(trial, id))
	end
end

---An unallocated mastery carries all of its effects at once, so it needs a stand-in too.
---@param build Build
---@param node Node
---@param effect_id integer
---@return Node?
function M.mastery_stand_in(build, node, effect_id)
	local effect = effects.find(build.spec, effect_id)
	return effect and stand_in(build, node, "effect " .. effect_id, effect.sd)
end

---@param trial Trial
---@param tweak { node: integer, effect: integer }
function M.mastery(trial, tweak)
	local node = node_by_id(trial, tweak.node)
	local chosen = M.mastery_stand_in(trial.build, node, tweak.effect)
	trial:replace_node(node, chosen or core.fail("There is no mastery effect %d.", tweak.effect))
end

---@param trial Trial
---@param tweak { node: integer, choice: integer }
function M.attribute(trial, tweak)
	local node = node_by_id(trial, tweak.node)
	local option = node.isAttribute and node.options[tweak.choice] or core.fail("Node %d has no such choice.", node.id)
	trial:replace_node(node, stand_in(trial.build, node, "choice " .. tweak.choice, option.sd))
end

---@param trial Trial
---@param tweak { node: integer, lines: string[] }
function M.reworded(trial, tweak)
	local spec = trial.build.spec
	-- A passive that the tree no longer has stands at the start.
	local node = spec.nodes[tweak.node]
		or setmetatable({ id = tweak.node, type = "Normal" }, { __index = spec.nodes[spec.curClass.startNodeId] })
	trial:replace_node(node, stand_in(trial.build, node, table.concat(tweak.lines, "\n"), tweak.lines))
end

---@param trial Trial
---@param group table
local function add_group(trial, group)
	local groups = copyTable(trial.build.skillsTab.socketGroupList, true)
	group.label, group.enabled, group.mainActiveSkill = "", true, 1
	table.insert(groups, group)
	trial:set(trial.build.skillsTab, "socketGroupList", groups)
end

---Whether a skill bears on the others.
---@param effect table
---@return boolean
local function is_a_buff(effect)
	return core.values(effect.skillTypes or {}, core.values(SkillType, { "Aura", "Buff", "AppliesCurse" }))[1] ~= nil
end

---PoB makes a group for each skill that an item grants, but not in a what-if.
---@param trial Trial
---@param slot_name string
---@param item Item?
local function put_new_item(trial, slot_name, item)
	local slot = slot_by_name(trial.build, slot_name)
	local worn = items.in_slot(trial.build, slot)
	local granted = core.set_of(core.pluck(worn and worn.grantedSkills or {}, "skillId"))
	for _, skill in ipairs(item and item.grantedSkills or {}) do
		local effect = data.skills[skill.skillId]
		if effect and is_a_buff(effect) and not granted[skill.skillId] then
			local gem = copyTable(skill)
			gem.nameSpec, gem.quality, gem.count, gem.enabled, gem.enableGlobal1 = effect.name, 0, 1, true, true
			gem.fromItem = true
			local group = { gemList = { gem }, slot = slot_name, source = skill.source, sourceItem = item }
			group.noSupports = skill.noSupports
			add_group(trial, group)
			trial.build.skillsTab:ProcessSocketGroup(group)
		end
	end
	trial:put_item(slot, item)
end

---@param trial Trial
---@param tweak { slot: string, text: string? }
function M.item(trial, tweak)
	-- A search tries the same items in many combinations.
	local parsed = session.derived("parsed items", core.weak_table)
	local key = tweak.slot .. (tweak.text or "")
	local item = tweak.text and (parsed[key] or compat.new("Item", tweak.text))
	parsed[key] = item
	if item and not item.base then
		core.fail("PoB does not know the item's base.")
	end
	put_new_item(trial, tweak.slot, item)
end

---@param trial Trial
---@param tweak { slot: string, text: string, lines: string[] }
function M.rare(trial, tweak)
	M.item(trial, { slot = tweak.slot, text = table.concat({ tweak.text, unpack(tweak.lines) }, "\n") })
end

---@alias UniqueTweak { slot: string, name: string, variants: string[]? }

---@param build Build
---@param tweak UniqueTweak
---@return Item
function M.unique_item(build, tweak)
	local made, key = session.derived("uniques", core.weak_table), core.key_of(tweak)
	local item = made[key]
		or wear.inherit(build, uniques.to_try(tweak.name, tweak.variants), slot_by_name(build, tweak.slot))
	made[key] = item
	return item
end

---@param trial Trial
---@param tweak UniqueTweak
function M.unique(trial, tweak)
	put_new_item(trial, tweak.slot, M.unique_item(trial.build, tweak))
end

---Only Lua can ask for this.
---@param trial Trial
---@param tweak { slot: string, item: Item }
function M.made_item(trial, tweak)
	put_new_item(trial, tweak.slot, tweak.item)
end

---@param trial Trial
---@param tweak AffixChange
function M.affixes(trial, tweak)
	trial:put_item(slot_by_name(trial.build, tweak.slot), affixes.recrafted(trial.build, tweak))
end

---The notable comes as a modifier beside an item that has room for it, which saves making an item for each.
---@param trial Trial
---@param tweak { slot: string, node: integer? } Without a node, only the room
function M.anoint(trial, tweak)
	local slot = slot_by_name(trial.build, tweak.slot)
	local with_room = session.derived("room for an anoint in " .. tweak.slot, function()
		local worn = items.in_slot(trial.build, slot) or core.fail("%s is empty.", tweak.slot)
		return anoints.with(worn --[[@as Item]], { dn = "Nothing" })
	end)
	trial:put_item(slot, with_room)
	if tweak.node then
		M.mods(trial, { lines = { "Allocates " .. trial.build.spec.tree.nodes[tweak.node].dn } })
	end
end

---@param trial Trial
---@param tweak { slot: string, active: boolean }
function M.flask(trial, tweak)
	trial:set(slot_by_name(trial.build, tweak.slot), "active", tweak.active)
end

---@param trial Trial
---@param tweak { key: string, value: any }
function M.config(trial, tweak)
	if tweak.key == party.KEY then
		return party.leave_out(trial)
	end
	local value = tweak.value
	if value == nil then
		-- As after a save and a load, which keep only what differs from the default.
		value = trial.build.configTab.defaultState[tweak.key]
		value = value ~= 0 and value or nil
	end
	trial:set(compat.config_set(trial.build).input, tweak.key, value)
	trial.config_changed = true
end

---@param line string
---@return table[]
local function mods_of(line)
	return mod_text.mods_of(line) or core.fail('PoB does not calculate "%s".', line)
end

---@param trial Trial
---@param tweak { slot: string, lines: string[] }
function M.item_mods(trial, tweak)
	core.map(tweak.lines, mods_of)
	local item, slot = slots.worn(trial.build, tweak.slot)
	trial:put_item(slot, affixes.with_custom_lines(item, tweak.lines))
end

---@param trial Trial
---@param tweak { lines: string[] }
function M.mods(trial, tweak)
	core.append(trial.lines, tweak.lines)
	for _, line in ipairs(tweak.lines) do
		for _, mod in ipairs(mods_of(line)) do
			table.insert(trial.mods, modLib.setSource(mod, "Custom"))
		end
	end
end

---@param trial Trial
---@param tweak { group: integer, index: integer?, gem: string?, level: integer?, quality: integer?, enabled: boolean? }
function M.gem(trial, tweak)
	local group = group_by_index(trial, tweak.group)
	local gems = copyTable(group.gemList, true)
	local index = tweak.index or #gems + 1
	local gem
	if tweak.gem then
		local known = data.gems[tweak.gem] or core.fail('There is no gem "%s".', tweak.gem)
		gem = { gemId = known.id, nameSpec = known.name, level = known.naturalMaxLevel, quality = 0, count = 1 }
		gem.enabled, gem.enableGlobal1, gem.enableGlobal2 = true, true, true
	else
		gem = copyTable(gems[index] or core.fail("Group %d has no gem %d.", tweak.group, index), true)
	end
	for _, field in ipairs({ "level", "quality", "enabled" }) do
		if tweak[field] ~= nil then
			gem[field] = tweak[field]
		end
	end
	gems[index] = gem
	trial:set(group, "gemList", gems)
	trial:set(group, "displayGemList", group.displayGemList)
	trial:set(group, "mainActiveSkill", group.mainActiveSkill)
	trial.build.skillsTab:ProcessSocketGroup({ gemList = { gem } })
end

---@param trial Trial
---@param tweak { group: integer, index: integer, minion: string, skill: integer }
function M.minion(trial, tweak)
	M.gem(trial, { group = tweak.group, index = tweak.index })
	local gem = group_by_index(trial, tweak.group).gemList[tweak.index]
	gem.skillMinion, gem.skillMinionSkill = tweak.minion, tweak.skill
	for _, list in ipairs({ "spectreList", "beastList" }) do
		local known = trial.build[list]
		if known and not isValueInArray(known, tweak.minion) then
			trial:set(trial.build, list, core.append({ unpack(known) }, { tweak.minion }))
		end
	end
end

---@param trial Trial
---@param tweak { group: integer, enabled: boolean }
function M.group(trial, tweak)
	trial:set(group_by_index(trial, tweak.group), "enabled", tweak.enabled)
end

---@param trial Trial
function M.new_group(trial)
	add_group(trial, { gemList = {} })
end

---@param trial Trial
---@param tweak { group: integer, slot: string?, skill: integer, effect: string, part: integer?, stages: integer? }
function M.main_skill(trial, tweak)
	local group = group_by_index(trial, tweak.group)
	local gem = group.gemList[1]
	group.slot, group.mainActiveSkill, gem.skillStageCount = tweak.slot, tweak.skill, tweak.stages
	if data.skills[tweak.effect].statSets then
		gem.statSet = { [tweak.effect] = tweak.part }
	else
		gem.skillPart = tweak.part
	end
	trial:set(trial.build, "mainSocketGroup", tweak.group)
end

---@param trial Trial
---@param tweak { node: integer, tattoo: string }
function M.tattoo(trial, tweak)
	local spec = trial.build.spec
	local node, tattoo = spec.nodes[tweak.node], spec.tree.tattoo.nodes[tweak.tattoo]
	local inked = setmetatable({ sd = copyTable(tattoo.sd), isTattoo = true }, { __index = node })
	inked.overrideType = tattoo.overrideType
	spec.tree:ProcessStats(inked)
	trial:replace_node(node, inked)
end

---@param trial Trial
---@param tweak { slot: string, socket: integer, rune: string }
function M.rune(trial, tweak)
	local slot = trial.build.itemsTab.slots[tweak.slot]
	local item = items.in_slot(trial.build, slot) or core.fail("%s is empty.", tweak.slot)
	local names = runes.on(item)
	for index = 1, tweak.socket do
		names[index] = index == tweak.socket and tweak.rune or names[index] or runes.EMPTY
	end
	trial:put_item(slot, runes.with(item, names))
end

---@param trial Trial
---@param tweak { enemy: string, skill: string?, roll: integer? } A choice of `enemyIsBoss`, and one of `presetBossSkills`
function M.enemy_hit(trial, tweak)
	local input = compat.config_set(trial.build).input
	for _, damage_type in ipairs(core.DAMAGE_TYPES) do
		trial:set(input, "enemy" .. damage_type .. "Damage", nil)
	end
	trial:set(input, "enemyIsBoss", tweak.enemy)
	trial:set(input, "presetBossSkills", tweak.skill or "None")
	trial:set(input, "enemyDamageRollRange", tweak.roll)
	trial:set(input, "enemyDamageType", "Average")
	trial.config_changed = true
end

return M
