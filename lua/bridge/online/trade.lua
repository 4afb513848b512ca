-- The items to try in a slot, so that each stat of the trade site gets a weight.

local bases = require("bridge.build.item.bases")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local items = require("bridge.build.items")
local names = require("bridge.build.names")
local pool = require("bridge.build.item.pool")
local slots = require("bridge.build.item.slots")
local sockets = require("bridge.build.item.sockets")
local trade = require("bridge.pob.compat.trade")

local M = {}

---Bases for slots that also take kinds of item which PoB cannot weigh.
local USUAL_BASES = { "Cobalt Jewel", "Sapphire", "Searching Eye Jewel", "Quicksilver Flask" }

---@param base_name string
---@return Item
local function blank(base_name)
	local base = data.itemBases[base_name]
	local is_magic = base.flask or base.charm or base.tincture
	local header = is_magic and "Rarity: MAGIC\n" or "Rarity: RARE\nStat Tester\n"
	return compat.new(
		"Item",
		header .. base_name .. (base.type == "Jewel" and "" or "\nQuality: 20") .. "\nImplicits: 0"
	)
end

---A base that fits an empty slot.
---@param build Build
---@param slot Slot
---@return string
local function any_base(build, slot)
	if slot.weaponSet and not slot.parentSlot then
		core.fail("%s is empty, so name the `base` to search for, such as a wand or a shield.", slot.slotName)
	end
	local candidates = core.sorted_keys(data.itemBases)
	local function rank(name)
		local base = data.itemBases[name]
		return isValueInArray(USUAL_BASES, name) and 1 or not base.hidden and not base.subType and 0 or -1
	end
	table.sort(candidates, function(a, b)
		return rank(a) > rank(b) or rank(a) == rank(b) and a < b
	end)
	for _, name in ipairs(candidates) do
		local base = data.itemBases[name]
		local stub = { type = base.type, base = base, baseName = name, rarity = "RARE" }
		if build.itemsTab:IsItemValidForSlot(stub, slot.slotName) then
			return name
		end
	end
	error(core.failure("No base fits %s.", slot.slotName), 0)
end

---The item that each stat is tried on: the worn one if it is not unique, else a blank one.
---@param build Build
---@param slot Slot
---@param base string?
---@return Item reference, boolean is_worn
local function reference_item(build, slot, base)
	local worn = items.in_slot(build, slot)
	if base then
		local item = blank((bases.find(base)))
		local fits, reason = slots.fits(build, item, slot)
		if not fits then
			core.fail("%s", reason)
		end
		return item, false
	elseif worn and worn.clusterJewel then
		core.fail("A cluster jewel is worth its notables, which a weighted search cannot add up. Name another socket.")
	elseif worn and not names.is_unique(worn) then
		return worn, true
	end
	return blank(worn and worn.type ~= "Jewel" and worn.baseName or any_base(build, slot)), false
end

---The site's value of `line` if it fits `template`: the mean of its numbers, or 1 if it has none.
---@param template string
---@param line string
---@return number?
local function value_in(template, line)
	local pattern = template:gsub("%+#", "#"):gsub("[^%w#]", "%%%0"):gsub("#", "([+-]?[%%d.]+)")
	local numbers, sum = { line:match("^" .. pattern .. "$") }, 0
	for _, number in ipairs(numbers) do
		sum = sum + (tonumber(number) or 1)
	end
	return numbers[1] and sum / #numbers or nil
end

---@param lines table[]
---@param template string
---@return number total, table[] others
local function take_lines(lines, template)
	local total = 0
	local others = core.map(lines, function(line)
		local value = value_in(template, items.line_text(line))
		total = total + (value or 0)
		return not value and line or nil
	end)
	return total, others
end

---A stat that the item has is weighed by taking it away, which shows a resistance that the build needs.
---Any other is weighed by adding a middling roll.
---@param text string The reference item
---@param item Item A copy of it
---@param stat TradeStat
---@return table?
local function trial(text, item, stat)
	local implicit, other_implicits = take_lines(item.implicitModLines, stat.template)
	local explicit, other_explicits = take_lines(item.explicitModLines, stat.template)
	local row = { id = stat.id, name = stat.template, roll = stat.roll, worn = stat.implicit and implicit or explicit }
	if implicit + explicit ~= 0 then
		local without = compat.new("Item", text)
		without.implicitModLines, without.explicitModLines = other_implicits, other_explicits
		row.item, row.change = without:BuildRaw(), -(implicit + explicit)
	elseif stat.line and stat.roll ~= 0 then
		row.item, row.change = text .. "\n" .. stat.line, stat.roll
	end
	return row.item and row or nil
end

---@param line string
---@return string
local function wording(line)
	return core.fold((line:gsub("%d", "")))
end

---The wordings of the mods that the base rolls by itself, without a craft or an influence.
---@param base_name string
---@return table<string, string> kinds "prefix" or "suffix"
local function ordinary_wordings(base_name)
	local wordings = {}
	for _, mod in ipairs(pool.of(base_name)) do
		for _, line in ipairs(mod.source == "explicit" and mod.lines or {}) do
			wordings[wording(line)] = mod.kind
		end
	end
	return wordings
end

---@param build Build
---@param args { slot: string, base: string? }
---@return table
function M.trials(build, args)
	local slot = slots.find(build, args.slot)
	local reference, is_worn = reference_item(build, slot, args.base)
	local category, key = trade.category(slot, reference)
	if not (category and key) then
		error(core.failure("PoB has no trade stats for the base %s, so it cannot weigh them.", reference.baseName), 0)
	end
	local text = items.text(reference)
	local copy, stats, worn = compat.new("Item", text), trade.stats(key), items.in_slot(build, slot)
	local ordinary = ordinary_wordings(reference.baseName)
	local trials = core.map(stats, function(stat)
		local row = trial(text, copy, stat)
		if row then
			row.affix = not stat.implicit and ordinary[wording(stat.template)] or nil
		end
		return row
	end)
	return {
		slot = slot.slotName,
		category = category,
		base = reference.baseName,
		is_worn = is_worn,
		replaced_unique = worn and names.is_unique(worn) and worn.title or nil,
		affixes_of_a_kind = slot.controls.activate and 1 or reference.type == "Jewel" and 2 or 3,
		is_flask = slot.controls.activate ~= nil,
		is_unused = items.on_other_weapon_set(build, slot),
		links = select(2, sockets.of(worn)),
		reference = text,
		blank = items.text(blank(reference.baseName)),
		trials = trials,
		unmeasured = #stats - #trials,
	}
end

---The site's filters for a rare with these lines.
---@param build Build
---@param args { slot: string, base: string, lines: string[] }
---@return { category: string?, stats: [string, number][], links: integer }
function M.filters(build, args)
	local slot = slots.find(build, args.slot)
	local category, key = trade.category(slot, blank(args.base))
	local wanted = core.map(args.lines, function(line)
		return { line = line }
	end)
	local stats = core.map(key and trade.stats(key) or {}, function(stat)
		local total, others = take_lines(stat.implicit and {} or wanted, stat.template)
		wanted = total ~= 0 and others or wanted
		return total ~= 0 and { stat.id, total }
	end)
	return { category = category, stats = stats, links = sockets.needs(build, slot, items.in_slot(build, slot)).links }
end

return M
