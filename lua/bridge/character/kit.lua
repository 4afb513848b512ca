-- What a new character begins with: its skill, what it is to keep, and the flasks that every character carries.

local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local gems = require("bridge.edit.gems")
local lookup = require("bridge.edit.lookup")
local moves = require("bridge.probe.moves")
local pool = require("bridge.build.item.pool")
local skills = require("bridge.build.skills")
local supports = require("bridge.gems.supports")
local uniques = require("bridge.build.item.uniques")

local M = {}

---What the charms guard against, the deadliest first.
local AILMENTS = { "Freeze", "Shock", "Bleeding" }
local STOPS_AILMENTS = { "cannot_inflict_status_ailments", "cannot_inflict_elemental_ailments" }

---@param build Build
---@param name string
---@return table edit
local function keeping(build, name)
	if uniques.is_title(name) then
		return { op = "equip_unique", name = name }
	end
	local is_gem, gem = pcall(gems.find_data, name)
	local tree = build.spec.tree
	if is_gem and gem.grantedEffect.support then
		return { op = "add_gem", gem = gem.id, quality = supports.usual_quality(gem.grantedEffect) }
	elseif is_gem then
		return { op = "create_socket_group", gems = { { name = gem.id } }, set_main = false }
	end
	local is_passive = core.filter(core.values(tree.nodes), function(node)
		return node.dn and core.fold(node.dn) == core.fold(name)
	end)[1]
	return is_passive and { op = "allocate_node", node = name }
		or core.fail("%s in `keep` is no unique, gem or passive.", lookup.quoted(name))
end

---By how well their attributes suit the gem's.
---@param build Build
---@param gem table
---@return string[]
local function classes_for(build, gem)
	local function suits(class)
		return class.base_str * (gem.reqStr or 0)
			+ class.base_dex * (gem.reqDex or 0)
			+ class.base_int * (gem.reqInt or 0)
	end
	local classes = core.filter(core.values(build.spec.tree.classes), function(class)
		return class.classes[1]
	end)
	table.sort(classes, function(a, b)
		return suits(a) > suits(b) or suits(a) == suits(b) and a.name < b.name
	end)
	return core.pluck(classes, "name")
end

---A cold skill is played for its chill and freeze too, and a lightning skill for its shock. PoB's damage and hit pool
---show nothing of those.
---@param gem table
---@return string[] supports
local function unsuited_to(gem)
	local own = gem.tags.cold and "never_freeze" or gem.tags.lightning and "never_shock"
	return core.map(own and core.values(data.gems) or {}, function(other)
		local stats = table.concat(other.grantedEffect.support and skills.effect_lines(other.grantedEffect) or {}, " ")
		return core.matches_any(stats, { own, unpack(STOPS_AILMENTS) }) and other.name
	end)
end

---@param build Build
---@param args { skill: string, keep: string[] }
---@return { edits: table[], classes: string[], unsuited: string[] }
function M.opening(build, args)
	local gem, level_limit = gems.find_data(args.skill), moves.level_limit(build)
	local effect, first_level = gem.grantedEffect, supports.first_level(gem)
	if effect.support then
		core.fail("%s is a support. Give the skill that it supports, and the support in `keep`.", gem.name)
	elseif first_level > level_limit then
		core.fail("%s needs level %d.", gem.name, first_level)
	end
	local quality = build.characterLevel >= 68 and supports.usual_quality(effect) or 0
	local slot = not compat_items.has_runes() and "Body Armour" or nil
	local edits = {
		{ op = "create_socket_group", gems = { { name = gem.id, quality = quality } }, slot = slot, set_main = true },
	}
	for _, name in ipairs(args.keep) do
		table.insert(edits, keeping(build, name))
	end
	return { edits = edits, classes = classes_for(build, gem), unsuited = unsuited_to(gem) }
end

---The one with the highest level that the character can use.
---@param build Build
---@param is_wanted fun(base: table): any
---@return string?
local function best_base(build, is_wanted)
	local best, highest = nil, -1
	for _, name in ipairs(core.sorted_keys(data.itemBases)) do
		local base = data.itemBases[name]
		local level = base.req.level or 0
		if level > highest and level <= build.characterLevel and not base.hidden and is_wanted(base) then
			best, highest = name, level
		end
	end
	return best
end

---@param word string
---@return fun(base: table): any
local function buffing(word)
	return function(base)
		return table.concat((base.flask or base.charm or {}).buff or {}):find(word)
	end
end

---@param kind "life"|"mana"
---@return fun(base: table): any
local function recovering(kind)
	return function(base)
		return base.flask and base.flask[kind] and not (base.flask.life and base.flask.mana)
	end
end

---@param build Build
---@param args { for_mana: boolean }
---@return Move[]
function M.flasks(build, args)
	local wanted, found = { ["Flask 1"] = recovering("life") }, {}
	if compat_items.has_runes() or args.for_mana then
		wanted["Flask 2"] = recovering("mana")
	end
	if not compat_items.has_runes() then
		wanted[wanted["Flask 2"] and "Flask 3" or "Flask 2"] = buffing("Movement Speed")
	end
	for index = 1, compat_items.has_runes() and math.min(#AILMENTS, compat_items.charm_limit(build)) or 0 do
		wanted["Charm " .. index] = buffing(AILMENTS[index])
	end
	for _, slot in ipairs(core.sorted_keys(wanted)) do
		local base = build.itemsTab.slots[slot].selItemId == 0 and best_base(build, wanted[slot])
		if base then
			local staunching = core.filter(slot == "Flask 1" and pool.of(base) or {}, function(mod)
				return mod.lines[1]:find("^Grants Immunity to Bleeding") and mod.level <= build.characterLevel
			end)[1]
			local edit = { op = "create_flask", slot = slot, base = base, affixes = { staunching and staunching.id } }
			table.insert(found, { id = slot, name = base, details = { slot = slot }, edits = { edit } })
		end
	end
	return found
end

---As PoB's tooltip marks them.
---@param build Build
---@return string[]
function M.uncalculated_lines(build)
	local active = build.calcsTab.mainEnv.player.mainSkill.activeEffect
	local effect = active.grantedEffect
	local set = active.statSet and active.statSet.statSet
	local stats, own = calcLib.buildSkillInstanceStats(active, effect, set), set or effect
	local is_described, said, stat_of = pcall(data.describeStats, stats, own.statDescriptionScope)
	return core.map(is_described and said or {}, function(line)
		local stat = stat_of[line]
		return not (own.statMap[stat] or data.skillStatMap[stat]) and ("%s: %s"):format(skills.name_of(effect), line)
	end)
end

return M
