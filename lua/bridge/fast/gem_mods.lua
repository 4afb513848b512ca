-- For every skill and each of its supports, PoB turns the gem's stats into modifiers. They depend on the gem's
-- level and quality alone, so what-ifs keep them. In PoB2 they also depend on the other gems.

local compat = require("bridge.pob.compat")
local compat_items = require("bridge.pob.compat.items")
local session = require("bridge.pob.session")
local shortcuts = require("bridge.fast.shortcuts")

local M = { name = "kept gem modifiers", needs = { "shortcuts" } }

---@class GemMods
---@field level integer
---@field quality number
---@field actor_level integer?
---@field mods table

local function empty()
	return {}
end

M.is_needless = compat_items.has_runes

function M.install()
	local calcs = compat.calcs()
	local merge = calcs.mergeSkillInstanceMods
	if not (merge and table.concat(compat.parameters(merge), ",") == "modList,skillEffect,extraStats") then
		return false
	end

	local function merge_kept(env, list, effect, extra_stats)
		if extra_stats and extra_stats[1] then
			return merge(env, list, effect, extra_stats)
		end
		calcLib.validateGemLevel(effect)
		---@type table<table, GemMods[]>
		local by_skill = session.derived("gem modifiers", empty)
		local known = by_skill[effect.grantedEffect] or {}
		for _, kept in ipairs(known) do
			if
				kept.level == effect.level
				and kept.quality == effect.quality
				and kept.actor_level == effect.actorLevel
			then
				return list:AddList(kept.mods)
			end
		end
		local mods = compat.new("ModList")
		merge(env, mods, effect)
		table.insert(
			known,
			{ level = effect.level, quality = effect.quality, actor_level = effect.actorLevel, mods = mods }
		)
		by_skill[effect.grantedEffect] = known
		list:AddList(mods)
	end

	table.insert(shortcuts.list, function(trial)
		trial:set(calcs, "mergeSkillInstanceMods", merge_kept)
	end)
	return true
end

return M
