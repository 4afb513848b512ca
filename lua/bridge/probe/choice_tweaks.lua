-- The kinds of `Tweak` that only the solvers use. lua/bridge/probe/tweaks.lua offers them beside its own.

local compat = require("bridge.pob.compat")
local conquest = require("bridge.probe.conquest")
local core = require("bridge.core")
local items = require("bridge.build.items")
local runes = require("bridge.build.item.runes")

local M = { timeless = conquest.with_jewel, no_timeless = conquest.without_jewel }

local DAMAGE_TYPES = { "Physical", "Fire", "Cold", "Lightning", "Chaos" }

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
	for _, damage_type in ipairs(DAMAGE_TYPES) do
		trial:set(input, "enemy" .. damage_type .. "Damage", nil)
	end
	trial:set(input, "enemyIsBoss", tweak.enemy)
	trial:set(input, "presetBossSkills", tweak.skill or "None")
	trial:set(input, "enemyDamageRollRange", tweak.roll)
	trial:set(input, "enemyDamageType", "Average")
	trial.config_changed = true
end

return M
