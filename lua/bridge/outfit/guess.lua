-- A guess, without a calculation, at what modifiers do for a build's damage and defence. A quick search goes by it
-- in choosing what to calculate. It is never reported.

local core = require("bridge.core")
local session = require("bridge.session")

local M = {}

---@class Focus How much each side counts
---@field offence number
---@field defence number

---Patterns for names of modifiers that seldom move DPS, EHP or a max hit.
-- stylua: ignore
local INCIDENTAL = {
	"^Loot", "LightRadius", "Stun", "Regen", "Leech", "Recoup", "OnKill", "OnHit$", "OnBlock", "Recharge", "Recovery$",
	"^Flask%a*Recovery", "^FlaskCharges", "^FlaskDuration", "^Charm", "^Avoid", "Immun", "^Self", "Thorns", "Knockback",
	"Threshold", "^MovementSpeed", "Socket", "Presence", "^Can", "Freeze", "Chill", "Unarmed", "Cost", "Degen",
	"SelfDamage", "^All$", "^StrDex$", "^StrInt$", "^DexInt$", "^Multiplier:Quality", "^SkillData$", "^ExtraSkill$",
	"^Condition:Cannot", "^Enemy%a+Duration",
}
---The first that matches gives the side that a modifier helps, and how much of a flat or an increased value is 100%.
-- stylua: ignore
local SCALES = {
	{ "ResistMax$", "defence", 60 }, { "^ElementalResist$", "defence", 400 }, { "Resist$", "defence", 1000 },
	{ "^Life$", "defence", 2500, 250 }, { "^EnergyShield$", "defence", 2000, 500 }, { "^Mana$", "defence", 8000, 1500 },
	{ "^Armour", "defence", 40000, 3000 }, { "^Evasion", "defence", 30000, 3000 }, { "^Defences", "defence", nil, 500 },
	{ "BlockChance", "defence", 100, 300 }, { "Suppress", "defence", 200 }, { "DamageReduction$", "defence", 150 },
	{ "Taken.*As", "defence", 150 }, { "From.*As", "defence", 150 }, { "Taken", "defence", -500, -100 },
	{ "^Str$", "both", 2500, 400 }, { "^Dex$", "both", 2500, 400 }, { "^Int$", "both", 2500, 400 },
	{ "ChargesMax$", "both", 25 }, { "Effect", "both", nil, 400 }, { "Requirement", "both", -9000, -9000 },
	{ "Min$", "offence", 1500 }, { "Max$", "offence", 1500 }, { "Speed$", "offence", nil, 170 },
	{ "^CritChance", "offence", 15, 1000 }, { "^CritMultiplier", "offence", 500, 300 }, { "Multiplier$", "offence", 200 },
	{ "Penetration", "offence", 130 }, { "GainAs", "offence", 200 }, { "^Accuracy", "offence", 8000, 800 },
	{ "Damage$", "offence", 500, 500 }, { "^Enemy%a+Chance", "offence", 1000 }, { "Shrine", "both", 4 },
}
---For what has no scale, such as a flag or a keystone. That is where a unique beats a rare.
local UNKNOWN = 0.08
local GEM_LEVEL = 0.09
local DAMAGE_TYPES = { "Physical", "Fire", "Cold", "Lightning", "Chaos" }

---@class Usage
---@field skills table[] Those that count towards the DPS
---@field deals table<string, boolean> By damage type
---@field has_minion boolean
---@field borrows boolean Modifiers meant for one thing apply to another, as spell damage to attacks

---@param build Build
---@return Usage
local function usage_of(build)
	local player, output = build.calcsTab.mainEnv.player, build.calcsTab.mainOutput
	local usage = { deals = {}, has_minion = false, borrows = false }
	usage.skills = core.filter(player.activeSkillList, function(skill)
		return skill == player.mainSkill or skill.socketGroup and skill.socketGroup.includeInFullDPS
	end)
	for name in pairs(player.modDB.mods) do
		usage.borrows = usage.borrows or name:find("Applies") ~= nil
	end
	for _, skill in ipairs(usage.skills) do
		usage.has_minion = usage.has_minion or skill.minion ~= nil
		for _, mod in ipairs(skill.skillModList) do
			usage.borrows = usage.borrows or mod.name:find("Applies") ~= nil
		end
	end
	for _, name in ipairs(DAMAGE_TYPES) do
		local hit = (output.MainHand or output)[name .. "HitAverage"] or 0
		usage.deals[name] = hit + (output[name .. "Dot"] or 0) > 0 or usage.skills[2] ~= nil
	end
	return usage
end

---@param usage Usage
---@param mod table
---@return boolean
local function applies(usage, mod)
	local both = _G.AND64 or bit.band
	for _, skill in ipairs(usage.skills) do
		local cfg = skill.weapon1Cfg or skill.skillCfg
		local borrowed = usage.borrows and ModFlag.Spell + ModFlag.Cast + ModFlag.Projectile or 0
		local flags = mod.flags - both(mod.flags, ModFlag.Dot + ModFlag.Ailment + borrowed)
		local keywords_match = _G.MatchKeywordFlags(cfg.keywordFlags, mod.keywordFlags)
			or mod.keywordFlags >= KeywordFlag.Ailment
		if both(cfg.flags, flags) == flags and keywords_match then
			return true
		end
	end
	return not usage.skills[1]
end

---How much of its worth a modifier keeps for its conditions, which the item itself may come to meet.
---@param usage Usage
---@param mod table
---@return number
local function likelihood(usage, mod)
	local skill = usage.skills[1]
	if not (mod[1] and skill) then
		return 1
	end
	local ok, value = pcall(skill.skillModList.EvalMod, skill.skillModList, mod, skill.weapon1Cfg or skill.skillCfg, {})
	if ok and type(value) == "number" and type(mod.value) == "number" and mod.value ~= 0 then
		return math.max(value / mod.value, 0.1)
	end
	return ok and value and 1 or 0.1
end

---@param usage Usage
---@param mod table
---@param focus Focus
---@return number
local function worth_of(usage, mod, focus)
	local name, either = mod.name, math.max(focus.offence, focus.defence)
	if name == "MinionModifier" then
		local own = { skills = {}, deals = {}, has_minion = false, borrows = true }
		local counts = usage.has_minion
			or usage.skills[1] and usage.skills[1].skillModList:Flag(nil, "MinionDamageAppliesToPlayer")
		return counts and 1.5 * worth_of(own, mod.value.mod, { offence = focus.offence, defence = 0.1 }) or 0
	end
	for _, pattern in ipairs(INCIDENTAL) do
		if name:find(pattern) then
			return 0
		end
	end
	local share = applies(usage, mod) and likelihood(usage, mod) or 0
	if name == "GemProperty" then
		return share * focus.offence * (mod.value.key == "level" and GEM_LEVEL * mod.value.value or UNKNOWN / 4)
	end
	local value = name:find("Shrine") and 1 or mod.value
	for _, scale in ipairs(type(value) == "number" and SCALES or {}) do
		if name:find(scale[1]) then
			local whole = mod.type == "MORE" and (scale[3] or 1) / math.abs(scale[3] or 1) * 100
				or scale[mod.type == "INC" and 4 or 3]
			-- Damage of a type that is not dealt yet may still be converted.
			local is_idle = scale[2] == "offence" and usage.deals[name:match("^%u%l+")] == false
			return share * (is_idle and 0.3 or 1) * (focus[scale[2]] or either) * (whole and value / whole or UNKNOWN)
		end
	end
	return share * either * UNKNOWN
end

---@param build Build
---@param mods table[]
---@param focus Focus
---@return number
function M.mods(build, mods, focus)
	local usage, sum = session.derived("usage", function()
		return usage_of(build)
	end), 0
	for _, mod in ipairs(mods) do
		-- No one modifier is trusted with much.
		sum = sum + math.max(-0.15, math.min(0.3, worth_of(usage, mod, focus)))
	end
	return sum
end

---@param build Build
---@param texts string[] Modifier lines
---@return boolean
function M.could_matter(build, texts)
	for _, line in ipairs(texts) do
		if M.mods(build, modLib.parseMod(line) or {}, { offence = 1, defence = 1 }) > 0 then
			return true
		end
	end
	return false
end

---@param build Build
---@param item Item
---@param focus Focus
---@return number
function M.item(build, item, focus)
	local output, armour = build.calcsTab.mainOutput, item.armourData or {}
	local pool = (output.LifeUnreserved or 0) + (output.EnergyShield or 0)
	local defences = (armour.EnergyShield or 0)
			* ((output.EnergyShield or 0) > pool / 3 and 4 or 1)
			/ math.max(pool, 500)
		+ ((armour.Armour or 0) + (armour.Evasion or 0)) / 15000
	local held, own = build.calcsTab.mainEnv.player.weaponData1, item.weaponData and item.weaponData[1]
	local attacks = build.calcsTab.mainEnv.player.mainSkill.weapon1Cfg and own and (held.TotalDPS or 0) > 0
	local weapon = attacks and 0.7 * math.log(math.max(own.TotalDPS or 1, 1) / held.TotalDPS) or 0
	local mods = item.modList or item.slotModList[1]
	return M.mods(build, mods, focus) + focus.defence * defences + focus.offence * weapon
end

return M
