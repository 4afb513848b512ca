-- Where a number comes from: the Calcs tab's breakdown, and each modifier under the name of its source.

local Trial = require("bridge.pob.trial")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local modifiers = require("bridge.review.modifiers")
local session = require("bridge.pob.session")
local stats = require("bridge.pob.stats")

local M = {}

local DAMAGE_TYPES = { "Physical", "Lightning", "Cold", "Fire", "Chaos" }
local IS_ELEMENT = { Fire = true, Cold = true, Lightning = true }

---The modifiers behind the stats that the Calcs tab spreads over several rows.
local MODIFIER_NAMES = {
	Str = { "Str" },
	Dex = { "Dex" },
	Int = { "Int" },
	Life = { "Life" },
	Mana = { "Mana" },
	Spirit = { "Spirit" },
	EnergyShield = { "EnergyShield", "Defences" },
	Armour = { "Armour", "ArmourAndEvasion", "Defences" },
	Evasion = { "Evasion", "ArmourAndEvasion", "Defences" },
	Ward = { "Ward", "Defences" },
}

local DPS_PARTS = {
	{ "TotalDPS", "hits" },
	{ "TotalDot", "the skill's damage over time" },
	{ "TotalIgniteDPS", "ignite", "IgniteDPS" },
	{ "TotalPoisonDPS", "poison", "PoisonDPS" },
	{ "BleedDPS", "bleeding" },
	{ "ImpaleDPS", "impale" },
	{ "DecayDPS", "decay" },
	{ "CausticGroundDPS", "caustic ground" },
	{ "BurningGroundDPS", "burning ground" },
	{ "CorruptingBloodDPS", "corrupting blood" },
	{ "MirageDPS", "mirages" },
	{ "CullingDPS", "culling strike" },
	{ "ReservationDPS", "life that the enemy has reserved" },
}

---@class Explanation
---@field env Env
---@field actor table The player or the minion
---@field breakdown string[]
---@field parts Part[]
---@field seen table<string, true>

---@param row table
---@param columns { key: string, label: string? }[]
---@return string
local function row_text(row, columns)
	local cells = core.map(columns, function(column)
		local cell = row[column.key] and core.plain(tostring(row[column.key])) or ""
		return cell ~= "" and core.plain((column.label or "") .. " " .. cell)
	end)
	return table.concat(cells, ", ")
end

---The tables that a breakdown can hold besides `rowList`, whose columns only PoB's window knows.
local TABLES = {
	{ "damageTypes", "source", "base", "inc", "more", "convSrc", "total", "convDst", "gainDst" },
	{ "reservations", "skillName", "base", "mult", "more", "inc", "efficiency", "total" },
	{ "slots", "source", "sourceName", "base", "inc", "more", "total" },
}
local COLUMN_LABELS = {
	base = "base",
	inc = "increased",
	more = "more",
	convSrc = "converted from others",
	total = "total",
	convDst = "converts",
	gainDst = "gains",
	mult = "supports",
	efficiency = "efficiency",
}

---@param into Explanation
---@param name string Such as `MainHand.CritChance`
local function add_breakdown(into, name)
	local breakdown = into.actor.breakdown
	for key in name:gmatch("[^.]+") do
		breakdown = type(breakdown) == "table" and breakdown[key] or nil
	end
	if type(breakdown) ~= "table" or into.seen[name] then
		return
	end
	into.seen[name] = true
	local lines = core.map(breakdown, function(line)
		return type(line) == "string" and core.plain(line) ~= "" and core.plain(line)
	end)
	if lines[1] then
		table.insert(into.breakdown, ("%s: %s"):format(name, table.concat(lines, " ")))
	end
	for _, row in ipairs(breakdown.rowList or {}) do
		table.insert(into.breakdown, row_text(row, breakdown.colList))
	end
	for _, layout in ipairs(TABLES) do
		local columns = core.map({ unpack(layout, 2) }, function(key)
			return { key = key, label = COLUMN_LABELS[key] }
		end)
		for _, row in ipairs(breakdown[layout[1]] or {}) do
			table.insert(into.breakdown, row_text(row, columns))
		end
	end
end

---@param into Explanation
---@param query ModifierQuery
local function add_modifiers(into, query)
	for _, part in ipairs(modifiers.parts(into.env, into.actor, query)) do
		if not into.seen[part.part] then
			into.seen[part.part] = true
			table.insert(into.parts, part)
		end
	end
end

---Adds what the Calcs tab shows for the cells that display this output.
---@param into Explanation
---@param name string
---@param without_modifiers boolean?
local function add_cells(into, name, without_modifiers)
	local tab, pattern = into.env.build.calcsTab, "output:" .. name:gsub("%p", "%%%0") .. "}"
	local function add_cell(cell)
		for _, entry in ipairs(cell) do
			if tab:CheckFlag(entry) and entry.breakdown then
				add_breakdown(into, entry.breakdown)
			elseif tab:CheckFlag(entry) and entry.modName and not without_modifiers then
				add_modifiers(into, entry)
			end
		end
	end
	for _, section in ipairs(compat.module("Modules/CalcSections")) do
		for _, subsection in ipairs(section[5]) do
			for _, row in ipairs(subsection.data) do
				for _, cell in ipairs(row) do
					if cell.format and cell.format:find(pattern) and tab:CheckFlag(row) then
						add_cell(cell)
					end
				end
			end
		end
	end
	add_breakdown(into, name)
end

---@param actor table
---@return string prefix, string cfg Of the hand that attacks, or of the skill
local function hand(actor)
	local flags = compat.skill_flags(actor.mainSkill)
	if flags.attack and flags.weapon1Attack and actor.output.MainHand then
		return "MainHand.", "weapon1"
	elseif flags.attack and actor.output.OffHand then
		return "OffHand.", "weapon2"
	end
	return "", "skill"
end

---@param into Explanation
---@param kind string
local function add_damage_type(into, kind)
	local prefix, cfg = hand(into.actor)
	local names = { "Damage", kind .. "Damage", IS_ELEMENT[kind] and "ElementalDamage" or nil }
	if
		(stats.get(into.actor.output, prefix .. kind .. "HitAverage") or 0) > 0 or not into.actor.output[kind .. "Dot"]
	then
		add_cells(into, prefix .. kind .. "Min")
		add_modifiers(
			into,
			{ modName = { kind .. "Min", kind .. "Max" }, modType = "BASE", cfg = cfg, label = "added" }
		)
		add_modifiers(into, { modName = names, modType = "INC", cfg = cfg, label = "hits" })
		add_modifiers(into, { modName = names, modType = "MORE", cfg = cfg, label = "hits" })
		add_cells(into, prefix .. kind .. "EffMult")
	end
	if (into.actor.output[kind .. "Dot"] or 0) > 0 then
		cfg = "dot" .. kind
		add_cells(into, kind .. "Dot", true)
		add_modifiers(into, { modName = names, modType = "INC", cfg = cfg, label = "over time" })
		add_modifiers(into, { modName = names, modType = "MORE", cfg = cfg, label = "over time" })
		add_modifiers(into, { modName = { "DotMultiplier", kind .. "DotMultiplier" }, modType = "BASE", cfg = cfg })
		add_cells(into, kind .. "DotEffMult")
	end
end

---@param actor table
---@param kind string
---@return number
local function damage_of(actor, kind)
	local hit = stats.get(actor.output, hand(actor) .. kind .. "HitAverage") or 0
	return hit > 0 and hit or actor.output[kind .. "Dot"] or 0
end

---@param into Explanation
local function add_skill_dps(into)
	local output = into.actor.output
	local shares = core.map(DPS_PARTS, function(part)
		local name = output[part[1]] and part[1] or part[3]
		return (output[name] or 0) > 0 and { source = part[2], value = output[name], stat = name }
	end)
	table.insert(into.parts, modifiers.sum("DPS of the main skill", shares))
	add_cells(into, "TotalDPS", true)
	add_cells(into, hand(into.actor) .. "AverageHit", true)
	local largest = DAMAGE_TYPES[1]
	for _, kind in ipairs(DAMAGE_TYPES) do
		largest = damage_of(into.actor, kind) > damage_of(into.actor, largest) and kind or largest
	end
	if damage_of(into.actor, largest) > 0 then
		table.insert(
			into.breakdown,
			("The modifiers are those of %s, the largest damage type."):format(largest:lower())
		)
		add_damage_type(into, largest)
	end
end

---@param into Explanation
---@param name string
local function add_stat(into, name)
	local resistance = name:match("^(%a+)Resist$") or name:match("^(%a+)ResistTotal$")
	if name == "FullDPS" then
		local shares = core.map(into.env.build.calcsTab.mainOutput.SkillDPS or {}, function(skill)
			return { source = skill.name, value = skill.dps * (skill.count or 1) }
		end)
		table.insert(into.parts, modifiers.sum("Full DPS", shares))
	elseif name == "CombinedDPS" or name == "TotalDPS" then
		add_skill_dps(into)
	elseif MODIFIER_NAMES[name] then
		add_breakdown(into, name)
		add_modifiers(into, { modName = MODIFIER_NAMES[name], pooled = true, gear = name })
	elseif resistance and (IS_ELEMENT[resistance] or resistance == "Chaos") then
		local shared = IS_ELEMENT[resistance] and "ElementalResist" or nil
		add_breakdown(into, resistance .. "Resist")
		add_modifiers(into, { modName = { resistance .. "Resist", shared }, pooled = true })
		local maximum = { resistance .. "ResistMax", shared and "ElementalResistMax" }
		add_modifiers(into, { modName = maximum, pooled = true, label = "maximum" })
	else
		add_cells(into, name)
		local prefix, cfg = hand(into.actor)
		if not into.parts[1] and prefix ~= "" then
			add_cells(into, prefix .. name)
		end
		if not into.parts[1] then
			add_modifiers(into, { modName = name:match("[^.]+$"), cfg = cfg })
		end
	end
end

---@param build Build
---@param args { stat: string?, damage_type: string?, minion: boolean } A stat without `Minion.`, or a damage type
---@return { value: number?, breakdown: string[], parts: Part[] }
function M.stat(build, args)
	local env = session.calcs_env(build)
	local into = { env = env, actor = args.minion and env.minion or env.player, breakdown = {}, parts = {}, seen = {} }
	-- The tab decides which of its rows apply from these.
	local trial = Trial.new(build)
	trial:set(build.calcsTab, "calcsEnv", env)
	trial:set(build.calcsTab.input, "showMinion", into.actor == env.minion)
	local ok, problem = pcall(args.damage_type and add_damage_type or add_stat, into, args.damage_type or args.stat)
	trial:revert()
	if not ok then
		error(problem, 0)
	end
	local value = args.damage_type and damage_of(into.actor, args.damage_type)
	return { value = value, breakdown = into.breakdown, parts = into.parts }
end

---@param build Build
---@return { name: string, count: number, dps: number }[]
function M.full_dps(build)
	local parts = {}
	for index, part in ipairs(build.calcsTab.mainOutput.SkillDPS or {}) do
		parts[index] = { name = part.name, count = part.count or 1, dps = part.dps }
	end
	table.sort(parts, function(a, b)
		return a.dps * a.count > b.dps * b.count or (a.dps * a.count == b.dps * b.count and a.name < b.name)
	end)
	return parts
end

return M
