-- What is wrong with a build: PoB's own warnings, and those that it leaves to the player to notice.

local colours = require("bridge.build.item.colours")
local compat = require("bridge.pob.compat")
local conditions = require("bridge.playstyle.conditions")
local core = require("bridge.core")
local correction = require("bridge.playstyle.correction")
local figures = require("bridge.playstyle.figures")
local items = require("bridge.build.items")
local levelling = require("bridge.playstyle.levelling")
local limits = require("bridge.build.item.limits")
local mod_text = require("bridge.build.item.lines")
local passives = require("bridge.build.passives")
local skills = require("bridge.build.skills")
local sockets = require("bridge.build.item.sockets")

local M = {}

---@alias Warn fun(template: string, ...: any)

---PoB's warnings that ours repeat with figures.
-- stylua: ignore
local REPLACED = {
	"^You do not meet the", "^Your unreserved", "^You have too many passive points", "^You have too many gems in",
	"^You are exceeding jewel limit",
}

local ATTRIBUTES =
	{ { "Str", "Strength" }, { "Dex", "Dexterity" }, { "Int", "Intelligence" }, { "Omni", "Omniscience" } }

---@param build Build
---@param warn Warn
local function from_pob(build, warn)
	local lines = core.map(build.controls.warnings.lines, function(line)
		local replaced = core.matches_any(line, REPLACED)
		return not replaced and core.plain(line):gsub("%.$", "")
	end)
	table.sort(lines)
	for _, line in ipairs(lines) do
		warn("%s.", line)
	end
end

---@param build Build
---@param warn Warn
local function resistances(build, warn)
	local output = build.calcsTab.mainOutput
	for _, element in ipairs({ "Fire", "Cold", "Lightning" }) do
		local value, missing = output[element .. "Resist"], output["Missing" .. element .. "Resist"] or 0
		if missing > 0 then
			warn("%s resistance is %g%%, under its cap of %g%%.", element, value, value + missing)
		end
	end
	if (output.ChaosResist or 0) < 0 and (output.ChaosMaximumHitTaken or 0) < math.huge then
		warn("Chaos resistance is negative: %g%%.", output.ChaosResist)
	end
end

---@param build Build
---@param warn Warn
local function requirements(build, warn)
	local output = build.calcsTab.mainOutput
	for _, attribute in ipairs(ATTRIBUTES) do
		local key, name = attribute[1], attribute[2]
		local have, need, source = output[key] or 0, output["Req" .. key] or 0, output["Req" .. key .. "Item"] or {}
		if need > have then
			local needer = source.sourceItem and source.sourceItem.name
				or source.sourceGem and skills.gem_name(source.sourceGem)
				or "the support gems"
			warn("%s requirement not met: %g of %g, for %s.", name, have, need, needer)
		end
	end
end

---@param build Build
---@param warn Warn
local function reservation(build, warn)
	local output = build.calcsTab.mainOutput
	if (output.LifeUnreserved or 1) <= 0 then
		warn("Life is over-reserved: %g unreserved, and at least 1 is needed.", output.LifeUnreserved)
	end
	for _, pool in ipairs({ "Mana", "Spirit" }) do
		local unreserved = output[pool .. "Unreserved"] or 0
		if unreserved < 0 then
			warn("%s is over-reserved by %g, of %g.", pool, -unreserved, output[pool])
		end
	end
end

---@param build Build
---@param warn Warn
local function points(build, warn)
	local spent = compat.points(build)
	if spent.used > spent.available then
		local level = build.characterLevelAutoMode and 100 or build.characterLevel
		local is_usual = spent.weapon_set_available and spent.used <= spent.available + 2
		local remark = is_usual and " Many real characters have one or two more than PoB counts." or ""
		warn("Too many passive points: %d used, and level %d gives %d.%s", spent.used, level, spent.available, remark)
	end
end

---@param build Build
---@param warn Warn
local function gems(build, warn)
	for index, group in ipairs(build.skillsTab.socketGroupList) do
		local names = {}
		for _, gem in ipairs(group.gemList) do
			local problem = group.enabled and gem.enabled and skills.gem_problem(group, gem)
			if problem then
				names[problem] = names[problem] or {}
				table.insert(names[problem], skills.gem_name(gem))
			end
		end
		for _, problem in ipairs(core.sorted_keys(names)) do
			local listed = table.concat(names[problem], ", ")
			local template = names[problem][2] and "Gems %s in group %d have no effect, each: %s."
				or "Gem %s in group %d has no effect: %s."
			warn(template, listed, index, problem)
		end
	end
end

---@param build Build
---@param warn Warn
local function unsupported_mods(build, warn)
	local count = 0
	local slots = core.map(items.existing_slots(build), function(slot)
		local item = not items.on_other_weapon_set(build, slot) and items.in_slot(build, slot)
		local lines = item and #items.lines_to_warn_of(item) or 0
		count = count + lines
		return lines > 0 and slot.slotName
	end)
	if count > 0 then
		local what = core.counted(count, "item modifier")
		warn("PoB does not calculate %s, in: %s. get_items lists them.", what, core.some(slots, 8))
	end
	for _, line in ipairs(compat.custom_mods(build)) do
		if not mod_text.mods_of(line) then
			warn('PoB does not understand the custom modifier "%s".', line)
		end
	end
end

---@param build Build
---@param warn Warn
local function damage(build, warn)
	local env = build.calcsTab.mainEnv
	local skill, full_dps = env.player.mainSkill, env.player.output.FullDPS or 0
	local name = skill.activeEffect.grantedEffect.name
	if not skill.socketGroup then
		warn("The build has no main skill, so its DPS is that of a default attack.")
	elseif compat.skill_flags(skill).disable then
		warn("The main skill, %s, is disabled: %s.", name, core.plain(skill.disableReason or "PoB gives no reason"))
	elseif not figures.main_skill_deals_damage(env) then
		local way_out = full_dps > 0 and "DPS is the build's Full DPS" or "choose another with set_main_skill"
		warn("The main skill, %s, deals no damage; %s.", name, way_out)
	elseif full_dps > 0 and not figures.full_dps_includes_main_skill(env) then
		warn("Full DPS leaves out the main skill, %s.", name)
	end
	local missing = correction.missing(build)
	if missing[1] then
		warn("The playstyle names skills that are gone or off: %s. set_playstyle changes it.", core.some(missing, 6))
	end
end

---The passives of which PoB leaves something out. A line that grants a ticked condition is counted through that tick.
---@param build Build
---@param of_the_ascendancy boolean Or else of the rest of the tree
---@return Node[]
function M.unmeasured_passives(build, of_the_ascendancy)
	local function grants_a_tick(line)
		return core.filter(conditions.enabled(build), function(condition)
			return conditions.is_granted(condition.key, { line })
		end)[1]
	end
	return core.filter(passives.in_force(build), function(node)
		return (node.ascendancyName ~= nil) == of_the_ascendancy and passives.is_unmeasured(node, grants_a_tick)
	end)
end

---Some ascendancies cannot spend their points without such a line, so theirs are blind spots, and no fault of a build.
---@param build Build
---@param warn Warn
local function unsupported_passives(build, warn)
	local counts, left_out = {}, M.unmeasured_passives(build, false)
	for _, node in ipairs(left_out) do
		counts[node.dn] = (counts[node.dn] or 0) + 1
	end
	local names = core.map(core.sorted_keys(counts), function(name)
		return counts[name] > 1 and ("%s (%d)"):format(name, counts[name]) or name
	end)
	if left_out[1] then
		local what = core.counted(#left_out, "passive")
		warn("PoB does not calculate all or part of %s: %s. get_passive_tree has the lines.", what, core.some(names, 8))
	end
end

---What PoB counts though no character could have it.
---@param build Build
---@param warn Warn
local function impossible(build, warn)
	for _, shortfall in ipairs(sockets.shortfalls(build)) do
		warn("No socket for %s, which PoB still counts: %s.", shortfall.loss, shortfall.cause)
	end
	for _, worn in ipairs(items.worn_gear(build)) do
		local passive = worn.item.rarity ~= "NORMAL" and limits.keeping_plain(build, build.itemsTab.slots[worn.slot])
		if passive then
			warn("%s allows only a normal item in %s. PoB still counts %s.", passive.dn, worn.slot, worn.item.name)
		end
	end
	local breaches = limits.breaches(build)
	for _, kind in ipairs(core.sorted_keys(breaches)) do
		warn("%s Until one is taken out, the numbers can differ from run to run.", breaches[kind].sentence)
	end
end

---PoB counts a flask that is switched on as always up, also once the belt that kept it so has gone.
---@param build Build
---@param warn Warn
local function lapsing_flasks(build, warn)
	for _, worn in ipairs(items.worn_gear(build)) do
		if worn.item.raw:find("Flasks constantly apply") then
			return
		end
	end
	local slots = core.map(items.existing_slots(build), function(slot)
		local item = slot.active and items.in_slot(build, slot)
		return item and item.rarity == "MAGIC" and item.raw:find("Gains no Charges during") and slot.slotName
	end)
	if slots[1] then
		local template = "Nothing keeps up the flasks that gain no charges in use, which PoB counts as always up: %s. "
		warn(template .. "set_flask_active switches them off.", core.some(slots, 5))
	end
end

---@param build Build
---@param warn Warn
local function socket_colours(build, warn)
	local slots = core.map(colours.give_quality(build) and {} or colours.mismatches(build), function(one)
		return one.lacking > 0 and ("%s (needs %s)"):format(one.slot, one.suited)
	end)
	if slots[1] then
		warn("Socket colours do not suit the gems in: %s. edit_item with `sockets` changes them.", core.some(slots, 6))
	end
end

---@param build Build
---@param warn Warn
local function old_tree(build, warn)
	local latest = passives.newer_version(build.spec)
	if latest then
		local own = treeVersions[build.spec.treeVersion].display
		warn(
			"The build is on the old passive tree %s, and the game is at %s; convert_tree moves it there.",
			own,
			latest
		)
	end
end

---@type fun(build: Build, warn: Warn, stage: Stage)[]
-- stylua: ignore
local CHECKS = {
	damage, impossible, levelling.settings, resistances, requirements, levelling.too_high, reservation, points, from_pob,
	levelling.empty_slots, levelling.outgrown_flasks, lapsing_flasks, gems, unsupported_mods, unsupported_passives,
	socket_colours, old_tree,
}

---@param build Build
---@param stage Stage
---@return string[]
function M.list(build, stage)
	local warnings = {}
	for _, check in ipairs(CHECKS) do
		check(build, function(template, ...)
			table.insert(warnings, template:format(...))
		end, stage)
	end
	return warnings
end

return M
