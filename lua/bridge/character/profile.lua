-- A build as plain data, for comparing it with another.

local choices = require("bridge.edit.choices")
local compat = require("bridge.pob.compat")
local config = require("bridge.build.config")
local core = require("bridge.core")
local inspect = require("bridge.probe.inspect")
local items = require("bridge.build.items")
local routes = require("bridge.build.routes")
local skills = require("bridge.build.skills")
local slots = require("bridge.build.item.slots")

local M = {}

---@param build Build
---@param slot Slot
---@return table
local function worn_in(build, slot)
	local item = items.in_slot(build, slot)
	return {
		slot = slot.slotName,
		socket = slot.nodeId,
		item = item and {
			name = item.name,
			base = item.baseName,
			text = items.text(item),
			active = slot.controls.activate and slot.active == true,
			shapes_tree = inspect.shapes_tree(item),
			is_weapon = item.base.weapon ~= nil,
		},
	}
end

---@param build Build
---@return table[]
function M.gear(build)
	return core.map(slots.matching(build), function(slot)
		return worn_in(build, slot)
	end)
end

---@param build Build
---@return table[]
local function groups(build)
	return core.map(build.skillsTab.socketGroupList, function(group, index)
		return group.enabled
			and group.slotEnabled ~= false
			and not group.source
			and {
				index = index,
				slot = group.slot,
				gems = core.map(group.gemList, function(gem, position)
					return gem.gemData
						and gem.enabled
						and {
							index = position,
							id = gem.gemData.id,
							name = skills.gem_name(gem),
							level = gem.level,
							quality = gem.quality,
							count = (gem.count or 1) > 1 and math.floor(gem.count) or nil,
							support = gem.gemData.grantedEffect.support == true,
						}
				end),
			}
	end)
end

---@param build Build
---@return table[]
local function nodes(build)
	local spec = build.spec
	return core.map(core.sorted_keys(spec.allocNodes), function(id)
		local node, effect = spec.allocNodes[id], spec.masterySelections[id]
		effect = node.type == "Mastery" and not spec.hashOverrides[id] and effect or nil
		return not routes.is_start(node)
			and {
				id = id,
				name = effect and choices.effect_text(spec, effect) or node.dn,
				title = node.dn,
				kind = (node.ascendancyName and node.type ~= "Normal") and "Ascendancy" or node.type,
				effect = effect,
				weapon_set = routes.weapon_set(node) > 0 and routes.weapon_set(node) or nil,
				plain = spec.tree.nodes[id] ~= nil and not node.ascendancyName,
				is_of_an_ascendancy = node.ascendancyName ~= nil,
				links = core.pluck(core.values(spec.allocNodes, core.pluck(node.linked, "id")), "id"),
			}
	end)
end

---@param build Build
---@return table
function M.describe(build)
	return {
		gear = M.gear(build),
		other_weapons = core.map(items.existing_slots(build), function(slot)
			return not slot.parentSlot and items.on_other_weapon_set(build, slot) and worn_in(build, slot)
		end),
		groups = groups(build),
		nodes = nodes(build),
		config = core.map(config.options(), function(option)
			local value = config.changed_value(build, option)
			return value ~= nil and { key = option.var, value = value }
		end),
		custom_mods = compat.custom_mods(build),
	}
end

return M
