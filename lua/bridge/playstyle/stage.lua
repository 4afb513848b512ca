-- How far into the game a character is, and the settings that go with that. PoB's defaults are the endgame's.

local compat = require("bridge.pob.compat")
local config = require("bridge.build.config")
local core = require("bridge.core")
local items = require("bridge.build.items")

local M = {}

local TOP_LEVEL = 100
M.TOP_LEVEL = TOP_LEVEL
---PoB's count of quest rewards and a real character's differ by up to this.
local POINT_TOLERANCE = 2
---How many levels a character may be below and above the areas that it is in.
local MOST_BEHIND, MOST_AHEAD = 6, 12
---How many levels ahead of itself a character can show that it has been.
local MOST_SHOWN = 20
---An `Input` of the config set, which PoB keeps without knowing it: the level that our guess of the settings is for.
local GUESSED_FOR = "settingsGuessedForLevel"
local PINNACLES = { Pinnacle = true, Uber = true }
---The acts that open the first game's labyrinths, by the ascendancy points that each brings a character past.
local LABYRINTH_ACTS = { [0] = 3, [2] = 7, [4] = 10, [6] = 11 }

---The level at which each act begins, and after them the endgame.
---@param build Build
---@return integer[]
local function act_levels(build)
	if not data.questRewards then
		local levels = core.pluck(compat.acts(build) or {}, "level")
		-- PoB has the level of the campaign's last area there.
		levels[math.max(#levels, 1)] = (levels[#levels] or 0) + 1
		return levels
	end
	local ends = {}
	for _, quest in ipairs(data.questRewards) do
		ends[quest.Act] = math.max(ends[quest.Act] or 0, quest.AreaLevel)
	end
	local levels = { 1 }
	for _, level in ipairs(ends) do
		levels[#levels + 1] = level >= levels[#levels] and level + 1 or nil
	end
	return levels
end

---@param build Build
---@param level integer
---@return integer? act Nil in the endgame
local function act_at(build, level)
	local levels = act_levels(build)
	local begun = #core.filter(levels, function(first)
		return first <= math.max(level, 1)
	end)
	return begun < #levels and begun or nil
end

---@param build Build
---@param level integer
---@return integer
local function penalty_at(build, level)
	local act, choices = act_at(build, level), config.option("resistancePenalty").list
	local penalty = act and choices[1].val or choices[#choices].val
	for _, choice in ipairs(act and choices or {}) do
		-- The first game's penalties come at the end of the act named, the second's at its start.
		local named = tonumber(choice.label:match("^Act (%d+)")) or math.huge
		penalty = (named < act or data.questRewards and named == act) and choice.val or penalty
	end
	return penalty
end

---@param quest table
---@return string key Of the option for its reward
local function key_of(quest)
	return "quest" .. quest.Description .. quest.Area .. quest.Info
end

---@param value any Of a quest reward's option
---@return boolean
local function is_earned(value)
	return value ~= nil and value ~= false and value ~= "None"
end

---The options of the quest rewards that lie beyond a level.
---@param level integer
---@return table[]
local function rewards_beyond(level)
	return core.map(data.questRewards or {}, function(quest)
		return quest.AreaLevel > level and config.option(key_of(quest))
	end)
end

---@param build Build
---@param level integer
---@return table<string, any> settings By key; the others have PoB's default
local function settings_at(build, level)
	local settings = { resistancePenalty = penalty_at(build, level), enemyIsBoss = act_at(build, level) and "Boss" }
	for _, option in ipairs(rewards_beyond(level)) do
		settings[option.var] = option.list and option.list[1].val or false
	end
	return settings
end

---The level whose points pay for the tree.
---@param build Build
---@param level integer The least to consider
---@return integer
local function level_for_tree(build, level)
	local used = compat.points(build).used
	while level < TOP_LEVEL and compat.points(build, level).available + POINT_TOLERANCE < used do
		level = level + 1
	end
	return level
end

---Planners leave the level at 1, or automatic, where it falls with the tree. Then gear and points tell it.
---@param build Build
---@return integer
local function level_of(build)
	local level = math.max(1, math.min(TOP_LEVEL, build.characterLevel))
	if not build.characterLevelAutoMode and level > 1 then
		return level
	end
	for _, worn in ipairs(items.worn_gear(build)) do
		level = math.max(level, worn.item.requirements and worn.item.requirements.level or 1)
	end
	return level_for_tree(build, math.min(level, TOP_LEVEL))
end

---@param build Build
---@param settings table<string, any>
---@param replaces fun(key: string, value: any): any Whether the present value may go
local function apply(build, settings, replaces)
	local input, tab = compat.config_set(build).input, build.configTab
	local keys = core.pluck(rewards_beyond(0), "var")
	for _, key in ipairs({ "resistancePenalty", "enemyIsBoss", unpack(keys) }) do
		local function or_default(value)
			return value == nil and tab:GetDefaultState(key) or value
		end
		if replaces(key, or_default(input[key])) then
			input[key] = or_default(settings[key])
		end
	end
	compat.apply_config(build)
end

---@param build Build
---@return integer?
local function guessed_for(build)
	local level = compat.config_set(build).input[GUESSED_FOR]
	return type(level) == "number" and level >= 1 and level <= TOP_LEVEL and math.floor(level) or nil
end

---A guess for a level far above the character's is of a time when the build had that level.
---@param build Build
---@param level integer
---@return integer
local function areas_reached(build, level)
	local guess = guessed_for(build) or level
	return guess <= level + MOST_SHOWN and math.max(level, guess) or level
end

---Gives the build the settings of a level, and notes that they are a guess.
---@param build Build
---@param level integer
---@param has_rewards boolean? The quest rewards are known, so only those go that it cannot have yet
function M.guess(build, level, has_rewards)
	local settings, unreachable = settings_at(build, level), settings_at(build, level + MOST_BEHIND)
	apply(build, settings, function(key, value)
		if key == "enemyIsBoss" then
			return settings[key] and PINNACLES[value]
		end
		return key == "resistancePenalty" or not has_rewards or unreachable[key] ~= nil
	end)
	compat.config_set(build).input[GUESSED_FOR] = level
end

---After a change of level, moves the settings that are still our guess.
---@param build Build
---@return boolean moved
function M.follow(build)
	local before, level = guessed_for(build), build.characterLevel
	if not before then
		return false
	end
	local old, new = settings_at(build, before), settings_at(build, level)
	apply(build, new, function(key, value)
		return value == (old[key] == nil and build.configTab:GetDefaultState(key) or old[key])
	end)
	compat.config_set(build).input[GUESSED_FOR] = level
	return core.key_of(old) ~= core.key_of(new)
end

---The level of the areas that an imported character has reached: its own, or more where its points, its ascendancy
---or its quest rewards show that.
---@param build Build Calculated
---@param has_rewards boolean
---@return integer
function M.reached(build, has_rewards)
	local level, levels, points = level_of(build), act_levels(build), compat.points(build)
	local input, shown = compat.config_set(build).input, 1
	for index, act in ipairs(not data.questRewards and compat.acts(build) or {}) do
		-- More quest points than an act begins with were earned in it, at the earliest.
		local has_more = points.used > level - 1 + act.questPoints + (build.calcsTab.mainOutput.ExtraPoints or 0)
		shown = has_more and index or shown
	end
	for used, act in pairs(not data.questRewards and LABYRINTH_ACTS or {}) do
		shown = points.ascendancy_used > used and math.max(shown, act) or shown
	end
	for _, quest in ipairs(has_rewards and data.questRewards or {}) do
		if is_earned(input[key_of(quest)]) then
			level, shown = math.max(level, quest.AreaLevel - MOST_BEHIND), quest.Act
		end
	end
	return math.max(level, levels[math.min(shown, #levels)])
end

---The settings that no character of this level has.
---@param build Build
---@param level integer
---@return string[]
local function contradictions(build, level)
	local input, found = compat.config_set(build).input, {}
	local penalty = tonumber(input.resistancePenalty) or build.configTab:GetDefaultState("resistancePenalty")
	-- An automatic level on a build that we began is on its way up, and level 1 is that of an empty build.
	local may_rise = build.characterLevelAutoMode and guessed_for(build) or level == 1
	local ahead = may_rise and TOP_LEVEL or areas_reached(build, level) + MOST_BEHIND
	if penalty < penalty_at(build, ahead) or penalty > penalty_at(build, level - MOST_AHEAD) then
		table.insert(
			found,
			("a resistance penalty of %d%%, where %d%% is usual"):format(penalty, penalty_at(build, level))
		)
	end
	if act_at(build, ahead) and PINNACLES[input.enemyIsBoss] then
		table.insert(found, "a pinnacle boss as the enemy")
	end
	local unearned = core.filter(rewards_beyond(ahead), function(option)
		return is_earned(input[option.var])
	end)
	found[#found + 1] = unearned[1] and core.counted(#unearned, "quest reward") .. " from later in the game"
	return found
end

---@class Stage
---@field level integer
---@field act integer? Nil in the endgame
---@field contradictions string[]

---@param build Build
---@return Stage
function M.of(build)
	local level = level_of(build)
	return {
		level = level,
		act = act_at(build, areas_reached(build, level)),
		contradictions = contradictions(build, level),
	}
end

---Says that the settings are a guess, where another is likely.
---@param build Build
---@return string?
function M.assumption(build)
	local level = guessed_for(build)
	if level and build.characterLevelAutoMode and not act_at(build, level) then
		return "The settings are the endgame's until set_level gives a level"
	elseif not (level and act_at(build, level - MOST_BEHIND)) then
		return nil
	end
	local act, rewards = act_at(build, level), data.questRewards and ", the quest rewards with their Spirit" or ""
	return ("A guess from the level: %s, and with it the resistance penalty (%d%%)%s and the enemy"):format(
		act and "act " .. act or "the campaign is over",
		tonumber(compat.config_set(build).input.resistancePenalty) or penalty_at(build, TOP_LEVEL),
		rewards
	)
end

return M
