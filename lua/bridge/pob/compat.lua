-- Where the two games, or generations of PoB, differ. Detects features, never versions.

local core = require("bridge.core")

local M = {}

---@param fn function
---@param name string
---@return any value, integer? position
function M.upvalue(fn, name)
	local index, found, value = 0, nil, nil
	repeat
		index = index + 1
		found, value = debug.getupvalue(fn, index)
	until not found or found == name
	return value, found and index
end

---@param method function
---@return string[] names Its parameters after `self`
function M.parameters(method)
	local names = {}
	for index = 2, debug.getinfo(method, "u").nparams do
		names[index - 1] = debug.getlocal(method, index)
	end
	return names
end

---Calls a method whose parameters differ between versions, matching them by name.
---@param object table
---@param method string
---@param named table<string, any>
---@return any ...
function M.call_by_name(object, method, named)
	local parameters, values = M.parameters(object[method]), {}
	for index, name in ipairs(parameters) do
		values[index] = named[name]
	end
	return object[method](object, unpack(values, 1, #parameters))
end

---@return boolean
function M.has_named_constructors()
	return type(rawget(common.classes.ControlHost, "ControlHost")) == "function"
end

---Makes an object of one of PoB's classes.
---@param class string
---@return any
function M.new(class, ...)
	if M.has_named_constructors() then
		local object = _G.new(class)
		return object[class](object, ...)
	end
	return _G.new(class, ...)
end

---@type table<string, any>
local modules = {}

---One of PoB's modules, such as "Modules/ConfigOptions": the very one that PoB uses, where it shares them.
---@param path string
---@return any
function M.module(path)
	modules[path] = modules[path] or package.loaded[path:gsub("/", ".")] or _G.LoadModule(path)
	return modules[path]
end

---One of PoB's classes, loaded if need be, for wrapping its methods.
---@param name string
---@return table<string, any>
function M.class(name)
	if not common.classes[name] then
		if package.loaded["Classes.ControlHost"] then
			require("Classes." .. name)
		else
			_G.LoadModule("Classes/" .. name)
		end
	end
	return common.classes[name]
end

---The table of PoB's calculation functions. Builds share it in new PoB, and in old PoB through a fast path.
---@return table<string, any>
function M.calcs()
	M.class("CalcsTab")
	return M.module("Modules/Calcs")
end

---@param build Build
---@return table<string, any>
function M.config_set(build)
	return build.configTab.configSets[build.configTab.activeConfigSetId]
end

---Call after changing an option. Boss skills and map modifiers read the tab's lists, not the values behind them.
---@param build Build
function M.apply_config(build)
	local tab, input = build.configTab, M.config_set(build).input
	for key, control in pairs(tab.varControls) do
		if rawget(control, "selIndex") then
			control:SelByValue(input[key] or tab:GetDefaultState(key), "val")
		end
	end
	tab:BuildModList()
end

---The custom modifier lines in force.
---@param build Build
---@return string[]
function M.custom_mods(build)
	local set, lines = M.config_set(build), {}
	local function add(text)
		for line in (text or ""):gmatch("[^\r\n]+") do
			lines[#lines + 1] = core.plain(line) ~= "" and core.plain(line) or nil
		end
	end
	for _, block in ipairs(set.customModsList or {}) do
		add(block.enabled ~= false and block.text or nil)
	end
	-- Where there are blocks, the old field counts only while they are empty.
	add(not lines[1] and set.input.customMods or nil)
	return lines
end

local OUR_BLOCK = "Assistant"

---Adds custom modifier lines to the active config set. The caller rebuilds the mod list.
---@param build Build
---@param text string
function M.add_custom_mods(build, text)
	local set = M.config_set(build)
	local blocks = set.customModsList
	local function after(earlier)
		return earlier and earlier:find("%S") and earlier .. "\n" .. text or text
	end
	local last = blocks and blocks[#blocks]
	if not blocks then
		set.input.customMods = after(set.input.customMods)
	elseif last and last.title == OUR_BLOCK and last.enabled then
		last.text = after(last.text)
	else
		table.insert(blocks, { title = OUR_BLOCK, enabled = true, text = text })
	end
end

---Removes one of the lines that `custom_mods` gives. The caller rebuilds the mod list.
---@param build Build
---@param unwanted string
function M.remove_custom_mod(build, unwanted)
	local set, found = M.config_set(build), false
	local function without(text)
		return text
			and (
				text:gsub("[^\r\n]+\r?\n?", function(line)
					if not found and core.plain(line) == unwanted then
						found = true
						return ""
					end
				end)
			)
	end
	for _, block in ipairs(set.customModsList or {}) do
		block.text = block.enabled ~= false and without(block.text) or block.text
	end
	set.input.customMods = without(set.input.customMods)
end

---Replaces the custom modifiers that are in force. The caller rebuilds the mod list.
---@param build Build
---@param text string
function M.set_custom_mods(build, text)
	local set = M.config_set(build)
	set.input.customMods = nil
	local blocks = set.customModsList or {}
	for index = #blocks, 1, -1 do
		if blocks[index].enabled ~= false then
			table.remove(blocks, index)
		end
	end
	if text:find("%S") then
		M.add_custom_mods(build, text)
	end
end

---Replaces a spec's allocation; whatever `changes` leaves out stays as it is.
---@param spec Spec
---@param changes table<string, any> By PoB's parameter names: hashList, masteryEffects, weaponSets and so on
function M.import_nodes(spec, changes)
	local weapon_sets = {}
	for id, node in pairs(spec.allocNodes) do
		weapon_sets[id] = node.allocMode ~= 0 and node.allocMode or nil
	end
	local current = {
		classId = spec.curClassId,
		ascendClassId = spec.curAscendClassId,
		secondaryAscendClassId = spec.curSecondaryAscendClassId or 0,
		hashList = core.sorted_keys(spec.allocNodes),
		weaponSets = weapon_sets,
		hashOverrides = spec.hashOverrides,
		-- PoB wipes its own table before reading the one passed.
		masteryEffects = copyTable(spec.masterySelections),
	}
	M.call_by_name(spec, "ImportFromNodeList", setmetatable(changes, { __index = current }))
end

---Whether a radius jewel has no function of its own, so that PoB only adds up attributes for its tooltip.
---@param env Env
---@param jewel table An entry of `env.radiusJewelList`
---@return boolean
function M.only_tallies(env, jewel)
	local from_others = env.override and env.override.extraJewelFuncs
	return jewel.type == "Self" and not (jewel.item.jewelData or {}).funcList and not (from_others and from_others[1])
end

---@param skill Skill
---@return table<string, boolean>
function M.skill_flags(skill)
	local stat_set = skill.activeEffect.statSet or skill.activeEffect.statSetCalcs
	return skill.skillFlags or stat_set and stat_set.skillFlags or {}
end

---The names of a skill's selectable parts (PoE1) or stat sets (PoE2).
---@param effect table
---@return string[]
function M.part_names(effect)
	return (effect.parts or {})[2] and core.pluck(effect.parts, "name")
		or (effect.statSets or {})[2] and core.pluck(effect.statSets, "label")
		or {}
end

---@param skill Skill
---@return string[] names, integer selected
function M.skill_parts(skill)
	local effect, gem = skill.activeEffect.grantedEffect, skill.activeEffect.srcInstance or {}
	local names = M.part_names(effect)
	return names, names[1] and (effect.parts and gem.skillPart or (gem.statSet or {})[effect.id]) or 1
end

---The level and the quest points at the start of each act.
---@param build Build
---@return { level: integer, questPoints: integer }[]?
function M.acts(build)
	return build.acts or (M.upvalue(build.EstimatePlayerProgress, "acts"))
end

---@class Points
---@field used integer
---@field available integer At the build's level; with an automatic level, at level 100
---@field ascendancy_used integer
---@field ascendancy_available integer
---@field weapon_set_1_used integer?
---@field weapon_set_2_used integer?
---@field weapon_set_available integer?

local ASCENDANCY_POINTS = 8

---@param build Build
---@param level integer?
---@return Points
function M.points(build, level)
	level = level or build.characterLevelAutoMode and 100 or build.characterLevel
	local used, ascendancy_used, _, _, set_1, set_2 = build.spec:CountAllocNodes()
	local output = build.calcsTab.mainOutput
	local quest_points = 0
	for _, act in ipairs(M.acts(build) or {}) do
		quest_points = level >= act.level and act.questPoints or quest_points
	end
	return {
		-- One point buys a passive in each weapon set.
		used = used - math.min(set_1 or 0, set_2 or 0),
		available = level - 1 + quest_points + (output.ExtraPoints or 0),
		ascendancy_used = ascendancy_used,
		ascendancy_available = ASCENDANCY_POINTS,
		weapon_set_1_used = set_1,
		weapon_set_2_used = set_2,
		weapon_set_available = set_1 and quest_points + (output.PassivePointsToWeaponSetPoints or 0),
	}
end

---What the bridge relies on, as paths from the globals or from the build.
-- stylua: ignore
local NEEDS = {
	"data.gems", "data.itemBases", "data.itemMods", "data.skills", "itemLib.applyRange", "modLib.parseMod",
	"main.uniqueDB", "treeVersions", "wipeGlobalCache",
	"build.SaveDB", "build.EstimatePlayerProgress", "build.RefreshStatList", "build.SyncLoadouts",
	"build.controls.warnings.lines", "build.calcsTab.BuildOutput", "build.calcsTab.GetMiscCalculator",
	"build.calcsTab.calcs.initEnv", "build.calcsTab.calcs.perform", "build.calcsTab.calcs.calcFullDPS",
	"build.configTab.BuildModList", "build.configTab.configSets", "build.itemsTab.AddItem",
	"build.itemsTab.IsItemValidForSlot", "build.itemsTab.PopulateSlots", "build.itemsTab.orderedSlots",
	"build.skillsTab.ProcessSocketGroup", "build.skillsTab.skillSets", "build.spec.AllocNode",
	"build.spec.CountAllocNodes", "build.spec.DeallocNode", "build.spec.ImportFromNodeList", "build.treeTab.specList",
}

---Which conventions this PoB follows, and which of our needs it does not meet.
---@param build Build
---@return { conventions: string[], missing: string[] }
function M.features(build)
	local missing = core.map(NEEDS, function(path)
		---@type any
		local value = setmetatable({ build = build }, { __index = _G })
		for key in path:gmatch("[^.]+") do
			value = type(value) == "table" and value[key] or nil
		end
		return not value and path or nil
	end)
	if missing[1] then
		return { conventions = {}, missing = missing }
	end
	return {
		conventions = {
			M.has_named_constructors() and "named constructors" or "positional constructors",
			package.loaded["Modules.ConfigOptions"] and "modules by require" or "modules by LoadModule",
			M.config_set(build).customModsList and "custom modifier blocks" or "one custom modifier field",
		},
		missing = { not M.acts(build) and "the table of quest points" or nil },
	}
end

return M
