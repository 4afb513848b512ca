-- The modifiers that an item on a base can get, from every source that PoB has data for.

local bases = require("bridge.build.item.bases")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local lines = require("bridge.build.item.lines")

local M = {}

---An affix asks for this share of its item level as a character level.
local LEVEL_SHARE = 0.8

---@class PoolMod
---@field id string
---@field kind "prefix"|"suffix"|"implicit"|"enchant"
---@field group string An item has one modifier of a group
---@field tier integer 1 is the best of its group and source
---@field level integer The least item level
---@field source string
---@field name string Such as "of the Whale"; for an essence's modifier, the essence
---@field lines string[] With ranges
---@field influence { key: string, display: string }? What the item needs for it
---@field data table PoB's entry
---@field weight number? Its spawn weight, if it rolls at random
---@field family string? What its tiers share, once it has been worked out

local AFFIX_KINDS = { Prefix = "prefix", Suffix = "suffix" }
local IMPLICIT_SOURCES = { Corrupted = "corrupted", Eater = "eater", Exarch = "exarch" }
local KIND_ORDER = { prefix = 1, suffix = 2, implicit = 3, enchant = 4 }

---The other enchantments are from the Labyrinth, which no longer gives them.
local ENCHANTERS = { harvest = true, heist = true, instilling = true, enkindling = true }
local NO_ENCHANTMENTS = {}

---@type table<string, PoolMod[]>, table<table, PoolMod[]>, table<string, string>
local pools, enchantments, kinds = {}, {}, {}

---@param mod { lines: string[] }
---@return number
function M.magnitude(mod)
	local sum = 0
	for _, bound in ipairs(lines.bounds(table.concat(mod.lines, " "))) do
		sum = sum + bound.high
	end
	return sum
end

---Sorts by kind, source and group, the best tier first.
---@param mods PoolMod[]
local function assign_tiers(mods)
	local family, size = {}, {}
	for _, mod in ipairs(mods) do
		local source = mod.source == "explicit" and "" or mod.source
		family[mod], size[mod] = ("%d %s %s"):format(KIND_ORDER[mod.kind], source, mod.group), M.magnitude(mod)
	end
	table.sort(mods, function(a, b)
		if family[a] ~= family[b] then
			return family[a] < family[b]
		elseif a.level ~= b.level then
			return a.level > b.level
		elseif size[a] ~= size[b] then
			return size[a] > size[b]
		end
		return a.id < b.id
	end)
	for index, mod in ipairs(mods) do
		local previous = mods[index - 1]
		mod.tier = previous and family[previous] == family[mod] and previous.tier + 1 or 1
	end
end

---@param blank Item
---@param mod table
---@param tags table<string, boolean>
---@return { key: string, display: string }?
local function influence_needed(blank, mod, tags)
	for _, influence in ipairs(blank.base.influenceTags and compat_items.influences() or {}) do
		if isValueInArray(mod.weightKey, blank.base.influenceTags[influence.key]) then
			blank[influence.key] = true
			local weight = blank:GetModSpawnWeight(mod, tags)
			blank[influence.key] = nil
			if weight > 0 then
				return influence
			end
		end
	end
	return nil
end

---@alias Add fun(id: string, mod: table, source: string, kind: string?): PoolMod?

---@param blank Item
---@param tags table<string, boolean>
---@param add Add
local function add_random_mods(blank, tags, add)
	local function rolls(mod)
		return mod.weightKey and blank:GetModSpawnWeight(mod, tags) > 0
	end
	for _, list in ipairs({ blank.affixes, data.itemMods.Corruption or {} }) do
		for id, mod in pairs(list) do
			if IMPLICIT_SOURCES[mod.type] and rolls(mod) and not bases.is_flask(blank.base) then
				add(id, mod, IMPLICIT_SOURCES[mod.type], list == data.itemMods.Corruption and "enchant" or "implicit")
			elseif AFFIX_KINDS[mod.type] and rolls(mod) then
				local is_fossil = blank.CheckIfModIsDelve and blank:CheckIfModIsDelve(mod)
				local added = add(id, mod, is_fossil and "fossil" or "explicit")
				if added and not is_fossil then
					added.weight = blank:GetModSpawnWeight(mod, tags)
				end
			elseif AFFIX_KINDS[mod.type] then
				local influence = influence_needed(blank, mod, tags)
				local added = influence and add(id, mod, influence.display:lower())
				if added then
					added.influence = influence
				end
			end
		end
	end
	for source, list in pairs({ veiled = data.veiledMods, desecrated = data.itemMods.Desecrated }) do
		for id, mod in pairs(list) do
			if AFFIX_KINDS[mod.type] and rolls(mod) and not bases.is_flask(blank.base) then
				add(id, mod, source)
			end
		end
	end
end

---@param blank Item
---@param add Add
local function add_chosen_mods(blank, add)
	local counts = {}
	for _, mod in ipairs(data.masterMods or {}) do
		if mod.types[blank.type] then
			-- PoB has no ids for the bench's modifiers.
			counts[mod.group] = (counts[mod.group] or 0) + 1
			add("Crafted" .. mod.group .. counts[mod.group], mod, "crafted")
		end
	end
	if blank.affixes ~= data.itemMods.Item then
		return
	end
	for _, key in ipairs(core.sorted_keys(data.essences or {})) do
		local id, mod = compat_items.essence_mod(data.essences[key], blank)
		local added = id and mod and add(id, mod, "essence", AFFIX_KINDS[mod.type] or "suffix")
		if added then
			added.name = data.essences[key].name
		end
	end
	for id, mod in pairs(data.beastCraft or {}) do
		add(id, mod, "beast")
	end
end

---@param into PoolMod[]
---@param lists table<string, table> By source; a helmet's are by skill first
---@param prefix string
local function add_enchantments(into, lists, prefix)
	for _, key in ipairs(core.sorted_keys(lists)) do
		local source = key:lower()
		if not lists[key][1] then
			add_enchantments(into, lists[key], (key:gsub("%W", "")))
		end
		for index, text in ipairs(lists[key]) do
			local id, texts = prefix .. key:sub(1, 1) .. source:sub(2) .. index, lines.split((text:gsub("/", "\n")))
			local mod = { id = id, kind = "enchant", group = id, tier = 1, level = 1, name = "", lines = texts }
			mod.source, mod.data = ENCHANTERS[source] and source or "labyrinth", texts
			table.insert(into, mod)
		end
	end
end

---Never change the result.
---@param item Item
---@return PoolMod[]
function M.enchantments(item)
	local lists = (not item.base.flask or item.base.tags.utility_flask) and item.enchantments or NO_ENCHANTMENTS
	if not enchantments[lists] then
		enchantments[lists] = {}
		add_enchantments(enchantments[lists], lists, "")
	end
	return enchantments[lists]
end

---The tags that a cluster jewel has for what its small passives grant.
---@param item Item
---@return table<string, boolean>
function M.tags(item)
	local skill = item.clusterJewel
		and item.clusterJewel.skills[item.clusterJewelSkill or item.jewelData.clusterJewelSkill]
	return skill and { [skill.tag] = true } or {}
end

---The same for bases that take the same modifiers, as most of a slot's do.
---@param name string
---@return string
local function kind_of_base(name)
	local base = data.itemBases[name]
	-- An implicit can rule some out, and a flask's enchantments are its own.
	local is_special = (base.implicit or ""):find("[Mm]odifier") or bases.is_flask(base)
	return is_special and name or core.key_of({ base.type, base.subType or "", base.tags, base.influenceTags or "" })
end

---Not filtered by item level. Never change the result.
---@param item Item|string An item, or the name of a base
---@param tags table<string, boolean>? Tags besides the base's
---@return PoolMod[]
function M.of(item, tags)
	local base_name = type(item) == "string" and bases.find(item) or item.baseName
	tags = tags or type(item) == "table" and M.tags(item) or {}
	kinds[base_name] = kinds[base_name] or kind_of_base(base_name)
	local key = kinds[base_name] .. table.concat(core.sorted_keys(tags), " ")
	if not pools[key] then
		local blank, mods, seen = bases.blank(base_name), {}, {}
		---@type Add
		local function add(id, mod, source, kind)
			if seen[id] or not mod[1] then
				return nil
			end
			seen[id] = true
			table.insert(mods, {
				id = id,
				kind = kind or AFFIX_KINDS[mod.type],
				group = mod.group or id,
				level = mod.level or 1,
				source = source,
				name = mod.affix or "",
				lines = { unpack(mod) },
				data = mod,
			})
			return mods[#mods]
		end
		add_random_mods(blank, tags, add)
		add_chosen_mods(blank, add)
		core.append(mods, blank.base.flask and M.enchantments(blank) or {})
		assign_tiers(mods)
		pools[key] = mods
	end
	return pools[key]
end

---All that can be on a worn item: its pool, and the enchantments that no new item is made with.
---@param item Item
---@return PoolMod[]
function M.with_enchantments(item)
	local all = copyTable(M.of(item), true)
	core.append(all, item.base.flask and {} or M.enchantments(item))
	return all
end

---The modifiers of one source that give the same stats are the tiers of one affix.
---@param mod PoolMod
---@return string
function M.family(mod)
	mod.family = mod.family or mod.source .. mod.group .. lines.shape(table.concat(mod.lines))
	return mod.family
end

---@param mod PoolMod
---@return boolean
function M.is_eldritch(mod)
	return mod.source == "eater" or mod.source == "exarch"
end

---@param mod PoolMod
---@return boolean
function M.is_affix(mod)
	return mod.kind == "prefix" or mod.kind == "suffix"
end

---@param mod PoolMod
---@param roll number?
---@return string[]
function M.rolled(mod, roll)
	return core.map(mod.lines, function(line)
		return lines.rolled(line, roll)
	end)
end

---@param id string
---@return boolean
local function exists_elsewhere(id)
	for _, list in pairs(data.itemMods) do
		if list[id] then
			return true
		end
	end
	return data.veiledMods ~= nil and data.veiledMods[id] ~= nil
end

---@param mods PoolMod[] A pool
---@param query string An id, or the name of an affix that only one modifier has
---@param base_name string For messages
---@return PoolMod
function M.find(mods, query, base_name)
	local folded = core.fold(query)
	local function exact_id(mod)
		return mod.id == query
	end
	local function folded_id(mod)
		return core.fold(mod.id) == folded
	end
	local function affix_name(mod)
		return folded ~= "" and core.fold(mod.name) == folded
	end
	local function ids(list)
		return core.pluck(list, "id")
	end
	for _, matches in ipairs({ exact_id, folded_id, affix_name }) do
		local found = core.filter(mods, matches)
		if found[2] then
			core.fail("%q names several modifiers of %s: %s.", query, base_name, core.some(ids(found), 8))
		elseif found[1] then
			return found[1]
		end
	end
	local problem = exists_elsewhere(query) and "%s cannot roll on %s." or "%q is no modifier id of %s."
	local hint = query:find(" ") and " Text goes in `mods`." or core.suggest(query, ids(mods))
	error(core.failure(problem .. "%s list_item_mods has the ids.", query:sub(1, 80), base_name, hint), 0)
end

---@param mod PoolMod
---@return integer
function M.character_level(mod)
	return math.floor(mod.level * LEVEL_SHARE)
end

return M
