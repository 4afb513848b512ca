-- A third of the uniques in a scan are variants of another, and most of those differ only in modifiers that PoB never
-- reads for this build. One watched calculation, of the item with what its variants share, answers for all of them.

local Trial = require("bridge.pob.trial")
local compat = require("bridge.pob.compat")
local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local evaluate = require("bridge.probe.init")
local session = require("bridge.pob.session")
local tweaks = require("bridge.probe.tweaks")
local unread = require("bridge.fast.unread")

local M = { name = "unread variants skipped", needs = { "scripts" } }

---Watching costs about two calculations.
local FEWEST_WATCHED = 5

local MOD_LISTS = { baseModList = true, modList = true, slotModList = true }

---An item's text, and its reference to itself.
-- stylua: ignore
local TEXT = {
	Object = true, raw = true, rawLines = true, baseLines = true, rangeLineList = true, buffModLines = true,
	classRequirementModLines = true, crucibleModLines = true, enchantModLines = true, explicitModLines = true,
	implicitModLines = true, scourgeModLines = true, variant = true, variantList = true, variantAlt = true,
	variantAlt2 = true, variantAlt3 = true, variantAlt4 = true, variantAlt5 = true,
	variantGroups = true, variantGroupSelections = true,
}

---Tables that nest deeper than any modifier may refer to themselves, and count as different.
local DEEPEST = 8

---@param first any
---@param second any
---@param depth integer?
---@return boolean
local function are_equal(first, second, depth)
	if first == second or type(first) ~= "table" or type(second) ~= "table" or depth == DEEPEST then
		return first == second
	end
	for key, value in pairs(first) do
		if not are_equal(value, second[key], (depth or 0) + 1) then
			return false
		end
	end
	for key in pairs(second) do
		if first[key] == nil then
			return false
		end
	end
	return true
end

---Whether two items differ in nothing but their text and their modifiers: not in armour, sockets or skills, say.
---@param first Item
---@param second Item
---@return boolean
local function are_alike(first, second)
	for _, item in ipairs({ first, second }) do
		for field in pairs(item) do
			if not (MOD_LISTS[field] or TEXT[field] or are_equal(first[field], second[field])) then
				return false
			end
		end
	end
	return true
end

---@param mods table[]
---@param others table[]
---@return table[] shared, table[] own Those of `mods` that have a twin of their own in `others`, and the rest
local function split(mods, others)
	local shared, own, taken = {}, {}, {}
	for _, mod in ipairs(mods) do
		local twin = nil
		for _, other in ipairs(others) do
			twin = twin or not taken[other] and other.name == mod.name and are_equal(mod, other) and other
		end
		taken[twin or false] = true
		table.insert(twin and shared or own, mod)
	end
	return shared, own
end

---@class Member: Watch
---@field key string
---@field item Item

---One of an item's lists, with the modifiers that all members have in it. Adds the others to each member's `mods`.
---@param members Member[]
---@param list_of fun(item: Item): table
---@return table
local function shared_list(members, list_of)
	local shared, list = list_of(members[1].item), compat.new("ModList")
	for _, member in ipairs(members) do
		shared = split(shared, list_of(member.item))
	end
	for _, member in ipairs(members) do
		for _, mod in ipairs(select(2, split(list_of(member.item), shared))) do
			table.insert(member.mods, mod)
			for _, tag in ipairs(mod) do
				-- PoB finds these without a look-up.
				member.read = member.read or tag.type == "DisablesItem"
			end
		end
	end
	list:AddList(shared)
	return list
end

---An item with the modifiers that all members have. If PoB reads its text, none of them is known to be its equal.
---@param members Member[]
---@return Item
local function common_item(members)
	local first, item = members[1].item, {}
	for field, value in pairs(first) do
		if field == "slotModList" then
			item[field] = core.map(value, function(_, number)
				return shared_list(members, function(one)
					return one[field][number]
				end)
			end)
		elseif MOD_LISTS[field] then
			item[field] = shared_list(members, function(one)
				return one[field]
			end)
		elseif not TEXT[field] then
			item[field] = value
		end
	end
	return setmetatable(item, {
		__index = function(_, field)
			for _, member in ipairs(rawget(first, field) ~= nil and members or {}) do
				member.read = true
			end
			return first[field]
		end,
	})
end

---@param build Build
---@param probe table[] Of one of the members
---@param metrics string[]
---@param members Member[]
---@return Answer?
local function watch(build, probe, metrics, members)
	local item, answer = common_item(members), nil
	local open = core.filter(members, function(member)
		return not (member.read or unread.is_always_read(member))
	end)
	if #open < FEWEST_WATCHED then
		return nil
	end
	local trial = Trial.new(build)
	-- It reads an amulet's text, only to warn.
	trial:set(build.itemsTab, "getMissingAnointCount", function()
		return 0
	end)
	unread.watch(members, true, function()
		answer = evaluate.probe(
			build,
			{ { kind = "made_item", slot = probe[1].slot, item = item }, unpack(probe, 2) },
			metrics
		)
	end)
	trial:revert()
	return answer
end

---@param probe table[]
---@return string? family The same for probes that differ only in the variants of one unique
local function family_of(probe)
	local tweak = probe[1]
	local is_variant = tweak and tweak.kind == "unique" and tweak.variants
	return is_variant and core.key_of({ tweak.slot, tweak.name, unpack(probe, 2) }) or nil
end

---Judges the variants of one unique.
---@param build Build
---@param probes table<string, table[]> By key
---@param metrics string[]
---@param verdicts table<string, Answer|false>
local function judge(build, probes, metrics, verdicts)
	---@type Member[][]
	local classes = {}
	for _, key in ipairs(core.sorted_keys(probes)) do
		verdicts[key] = false
		local made, item = pcall(tweaks.unique_item, build, probes[key][1])
		-- The probe itself will say why an item cannot be made.
		if made then
			local class = core.filter(classes, function(members)
				return are_alike(members[1].item, item)
			end)[1] or {}
			classes[#classes + 1] = not class[1] and class or nil
			table.insert(class, { key = key, item = item, mods = {} })
		end
	end
	for _, members in ipairs(classes) do
		local answer = members[FEWEST_WATCHED]
			and session.held()
			and watch(build, probes[members[1].key], metrics, members)
		for _, member in ipairs(answer and answer.values and members or {}) do
			verdicts[member.key] = not member.read and answer
		end
	end
end

---@param build Build
---@param variants table[]
---@param metrics string[]
---@param answers table<integer, Answer>
local function add_answers(build, variants, metrics, answers)
	local verdicts = session.derived("variant verdicts " .. table.concat(metrics, " "), function()
		return {}
	end)
	local keys, families, sizes = {}, {}, {}
	for index, variant in ipairs(variants) do
		local family = family_of(variant.probe)
		local key = family and family .. table.concat(variant.probe[1].variants, "|")
		keys[index] = key
		if family and key and verdicts[key] == nil then
			families[family], sizes[family] = families[family] or {}, (sizes[family] or 0) + 1
			families[family][key] = variant.probe
		end
	end
	for family, probes in pairs(families) do
		if sizes[family] >= FEWEST_WATCHED then
			judge(build, probes, metrics, verdicts)
		end
	end
	for index, key in pairs(keys) do
		answers[index] = answers[index] or verdicts[key] or nil
	end
end

---PoB2, which has runes, goes through items' modifiers without look-ups in several places.
M.is_needless = compat_items.has_runes

function M.install()
	if not unread.find_look_ups() then
		return false
	end
	local known_answers = evaluate.known_answers
	evaluate.known_answers = function(build, variants, metrics)
		local answers = known_answers(build, variants, metrics)
		add_answers(build, variants, metrics, answers)
		return answers
	end
	return true
end

return M
