-- Which of the conditions that a build ticks it has a source for.

local compat = require("bridge.pob.compat")
local config = require("bridge.build.config")
local core = require("bridge.core")
local items = require("bridge.build.items")
local party = require("bridge.build.party")
local passives = require("bridge.build.passives")
local session = require("bridge.pob.session")
local skills = require("bridge.build.skills")
local stats = require("bridge.pob.stats")
local wording = require("bridge.playstyle.wording")

local M = {}

---@class SourceRule
---@field stems string[] How modifiers and gems name it
---@field outputs string[]? Any of these above zero shows that the main skill is a source
---@field tag string? An active gem with this tag is a source

---@param ailment string
---@param stems string[]
---@param tag string?
---@return SourceRule
local function inflicted(ailment, stems, tag)
	local chance = ailment .. "Chance"
	return {
		stems = stems,
		outputs = { chance, chance .. "OnHit", ailment .. "DPS", ailment .. "BuildupAvg" },
		tag = tag,
	}
end

---For the keys whose name does not say enough.
---@type table<string, SourceRule>
local RULES = {
	conditionEnemyBleeding = inflicted("Bleed", { "bleed" }),
	conditionCausedBleedingRecently = inflicted("Bleed", { "bleed" }),
	conditionEnemyPoisoned = inflicted("Poison", { "poison" }),
	conditionPoisonedEnemyRecently = inflicted("Poison", { "poison" }),
	conditionEnemyIgnited = inflicted("Ignite", { "ignit" }),
	conditionIgnitedEnemyRecently = inflicted("Ignite", { "ignit" }),
	conditionEnemyBurning = inflicted("Ignite", { "ignit", "burn" }, "fire"),
	conditionEnemyShocked = inflicted("Shock", { "shock" }),
	conditionShockedEnemyRecently = inflicted("Shock", { "shock" }),
	conditionEnemyChilled = inflicted("Chill", { "chill" }, "cold"),
	conditionChilledEnemyRecently = inflicted("Chill", { "chill" }, "cold"),
	conditionEnemyFrozen = inflicted("Freeze", { "freez", "frozen" }),
	conditionEnemyScorched = inflicted("Scorch", { "scorch" }),
	conditionEnemyBrittle = inflicted("Brittle", { "brittle" }),
	conditionEnemySapped = inflicted("Sap", { "sap" }),
	conditionEnemyElectrocuted = { stems = { "electrocut" } },
	conditionEnemyBlinded = { stems = { "blind", "smoke cloud" } },
	conditionEnemyMaimed = { stems = { "maim" } },
	conditionEnemyHindered = { stems = { "hinder" } },
	conditionEnemyTaunted = { stems = { "taunt" }, tag = "warcry" },
	conditionEnemyIntimidated = { stems = { "intimidat" } },
	conditionEnemyUnnerved = { stems = { "unnerv" } },
	conditionEnemyCrushed = { stems = { "crush" } },
	conditionEnemyDebilitated = { stems = { "debilitat" } },
	conditionEnemyDazed = { stems = { "daze" } },
	conditionEnemyPinned = { stems = { "pin" } },
	conditionEnemyCursed = { stems = { "curse" }, tag = "curse" },
	conditionEnemyCoveredInAsh = { stems = { "in ash" } },
	conditionEnemyCoveredInFrost = { stems = { "in frost" } },
	conditionEnemyCriticalWeakness = { stems = { "critical weakness" } },
	conditionEnemyFireExposure = { stems = { "exposure" } },
	conditionEnemyColdExposure = { stems = { "exposure" } },
	conditionEnemyLightningExposure = { stems = { "exposure" } },
	conditionEnemyOnConsecratedGround = { stems = { "consecrat" } },
	conditionOnConsecratedGround = { stems = { "consecrat" } },
	conditionCritRecently = { stems = {}, outputs = { "CritChance" } },
	conditionBlockedRecently = { stems = { "block" }, outputs = { "BlockChance", "SpellBlockChance" } },
	conditionLeeching = { stems = { "leech" }, outputs = { "LifeLeechRate", "ManaLeechRate", "EnergyShieldLeechRate" } },
	conditionUsedWarcryRecently = { stems = { "warcr" }, tag = "warcry" },
	conditionHaveTotem = { stems = { "totem" }, tag = "totem" },
	conditionGainedPowerChargeRecently = { stems = { "power charge" } },
	conditionFocused = { stems = { "focus" } },
	buffFortification = { stems = { "fortif" } },
	multiplierWitheredStackCount = { stems = { "wither" } },
}

---Sections that describe the character or the enemy's numbers, not what happens in a fight.
local NOT_CONDITIONS = { ["Enemy Stats"] = true, ["Quest Rewards"] = true, ["Custom Modifiers"] = true }

---@param key string
---@return SourceRule?
local function rule_for(key)
	local name = key:match("^buff(%u%a+)$") or key:match("^minionBuff(%u%a+)$") or key:match("^use(%u%a+Charge)s$")
	name = name or key:match("^minionsUse(%u%a+Charge)s$") or key:match("^conditionUsed(%u%a+Flask)Recently$")
	return RULES[key]
		or name and { stems = { (name:gsub("(%l)(%u)", "%1 %2"):lower():gsub("^alchemists", "alchemist's")) } }
end

---@class Witness Something that the build has, with its words in lower case
---@field name string
---@field lines string[]
---@field title string? A gem's or flask's name, which by itself shows what it does
---@field tags table<string, boolean>?

---@param lines string[]
---@return string[]
local function lowered(lines)
	return core.map(lines, function(line)
		return (line:lower():gsub("[_\n]", " "))
	end)
end

---@param build Build
---@return Witness[]
local function witnesses(build)
	local found, env = {}, build.calcsTab.mainEnv
	local function add_effect(effect, tags)
		local lines = lowered(skills.effect_lines(effect))
		table.insert(found, { name = effect.name, title = effect.name:lower(), lines = lines, tags = tags })
	end
	for _, group in ipairs(build.skillsTab.socketGroupList) do
		for _, gem in ipairs(group.gemList) do
			local effect = group.enabled and gem.enabled and skills.effect(gem)
			if effect then
				add_effect(effect, not effect.support and gem.gemData and gem.gemData.tags or nil)
			end
		end
	end
	for _, slot in ipairs(items.existing_slots(build)) do
		local item = not items.on_other_weapon_set(build, slot) and items.in_slot(build, slot)
		if item then
			local lines = core.map(items.mod_lines(item), items.line_text)
			for _, line in ipairs(item.buffModLines or {}) do
				table.insert(lines, line.line)
			end
			local title = item.base.flask and item.baseName:lower() or nil
			table.insert(found, { name = item.title or item.name, title = title, lines = lowered(lines) })
		end
	end
	for _, id in ipairs(core.sorted_keys(env.allocNodes)) do
		local node = env.allocNodes[id]
		table.insert(found, { name = node.dn, lines = lowered(passives.stat_lines(node)) })
	end
	-- An item can grant a support.
	for _, effect in ipairs(env.player.mainSkill.effectList) do
		if effect.grantedEffect.support then
			add_effect(effect.grantedEffect)
		end
	end
	-- A spectre's cry can grant charges.
	for _, skill in ipairs(env.player.activeSkillList) do
		for _, minion_skill in ipairs(skill.minion and skill.minion.activeSkillList or {}) do
			add_effect(minion_skill.activeEffect.grantedEffect)
		end
	end
	return found
end

---@param lines string[] In lower case
---@param rule SourceRule
---@param test fun(line: string, stem: string): any
---@return boolean
local function any_line(lines, rule, test)
	for _, line in ipairs(lines) do
		for _, stem in ipairs(rule.stems) do
			if test(line, stem) then
				return true
			end
		end
	end
	return false
end

---@param line string
---@param stem string
---@return integer?
local function mentions(line, stem)
	return (line:find("%f[%a]" .. stem))
end

---@param build Build
---@param rule SourceRule
---@param except string? A name that does not count
---@return string?
local function find_witness(build, rule, except)
	local known = session.derived("witnesses", function()
		return witnesses(build)
	end)
	for _, witness in ipairs(known) do
		local by_name = (witness.tags and witness.tags[rule.tag]) or any_line({ witness.title }, rule, mentions)
		if witness.name ~= except and (by_name or any_line(witness.lines, rule, wording.grants)) then
			return witness.name
		end
	end
	return nil
end

---@param build Build
---@param rule SourceRule
---@return string? source
---@return string? output The number that shows it
local function find_source(build, rule)
	local env = build.calcsTab.mainEnv
	for _, name in ipairs(rule.outputs or {}) do
		for _, prefix in ipairs({ "", "MainHand.", "OffHand.", "Minion." }) do
			if (stats.get(env.player.output, prefix .. name) or 0) > 0 then
				local skill = env.player.mainSkill.activeEffect.grantedEffect.name
				return name:find("Block") and "block chance" or skill, prefix .. name
			end
		end
	end
	return find_witness(build, rule), nil
end

---@class Condition
---@field key string
---@field label string
---@field value any
---@field verdict "sourced"|"unsourced"|"situational"
---@field source string?
---@field shown_by string? The number whose being above zero is the source

---@param build Build
---@param option table
---@param value any
---@return Condition
local function judge(build, option, value)
	local condition = { key = option.var, label = M.label(option), value = value, verdict = "situational" }
	local rule = rule_for(option.var)
	if rule then
		condition.source, condition.shown_by = find_source(build, rule)
		condition.verdict = condition.source and "sourced" or "unsourced"
	end
	-- PoB offers these only while the build has the skill or the modifier that they belong to.
	if not condition.source and (option.ifSkill or option.ifFlag) and config.applies(build, option) then
		condition.verdict = "sourced"
		condition.source = type(option.ifSkill) == "string" and option.ifSkill or "a skill or modifier that PoB sees"
	end
	return condition
end

---@param option table
---@return string
function M.label(option)
	return (config.label(option):gsub("%?$", ""))
end

---Every condition that the build switches on.
---@param build Build
---@return Condition[]
function M.enabled(build)
	return session.derived("conditions", function()
		local enabled = core.map(config.options(), function(option)
			local value = config.changed_value(build, option)
			local is_choice = option.var == "bandit"
				or option.var:find("^pantheon")
				or option.var == "resistancePenalty"
			return value and not is_choice and not NOT_CONDITIONS[option.section] and judge(build, option, value) or nil
		end)
		local buffs = party.buffs(build)
		enabled[#enabled + 1] = buffs[1]
			and { key = party.KEY, label = "Party buffs", value = core.some(buffs, 8), verdict = "unsourced" }
		return enabled
	end)
end

---@param build Build
---@return { conditions: Condition[], custom_mods: string[] }
function M.list(build)
	return { conditions = M.enabled(build), custom_mods = compat.custom_mods(build) }
end

---Whether a gem, item or passive besides the condition's `source` grants it.
---@param build Build
---@param condition Condition
---@return boolean
function M.has_second_source(build, condition)
	local rule = rule_for(condition.key)
	return rule ~= nil and find_witness(build, rule, condition.source) ~= nil
end

---Whether one of these lines grants the condition.
---@param key string
---@param lines string[]
---@return boolean
function M.is_granted(key, lines)
	local rule = rule_for(key)
	return rule ~= nil and any_line(lowered(lines), rule, wording.grants)
end

---Whether the main skill's numbers show that it causes the condition.
---@param build Build
---@param key string
---@return boolean
function M.is_shown(build, key)
	local rule = rule_for(key)
	return rule ~= nil and rule.outputs ~= nil and select(2, find_source(build, rule)) ~= nil
end

---The words of every gem, item and passive of the build.
---@param build Build
---@return string[]
function M.all_lines(build)
	local lines = {}
	for _, witness in ipairs(witnesses(build)) do
		core.append(lines, witness.lines)
	end
	return lines
end

---The keys of the unsourced conditions that these lines mention without granting them.
---@param build Build
---@param lines string[]
---@return string[]
function M.leaned_on(build, lines)
	lines = lowered(lines)
	return core.map(M.enabled(build), function(condition)
		local rule = condition.verdict == "unsourced" and rule_for(condition.key)
		return rule and any_line(lines, rule, mentions) and not any_line(lines, rule, wording.grants) and condition.key
	end)
end

return M
