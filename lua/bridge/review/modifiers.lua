-- Lists the modifiers of a calculation by the passive, item or gem that they come from.

local core = require("bridge.core")

local M = {}

---@class ModifierQuery An entry of PoB's Calcs tab, with a few fields of ours
---@field modName string|string[]
---@field modType string?
---@field cfg string? Which of the skill's configurations decides what applies
---@field enemy boolean?
---@field label string?
---@field modSource string?
---@field actor string?
---@field pooled boolean? Flat values add up, whatever their names
---@field gear string? The defence whose base on worn armour counts too

---@class Share
---@field source string
---@field value number
---@field from string? The kind of source
---@field count integer? Where several modifiers are merged

---@class Part
---@field part string
---@field kind "base"|"increased"|"more"|"other"
---@field total number For `more`, the product, in percent
---@field sources Share[]

local KINDS = { BASE = "base", INC = "increased", MORE = "more" }
local ORDER = { base = 1, increased = 2, more = 3, other = 4 }

---@param name string
---@return string
local function spaced(name)
	return (name:gsub("(%l)(%u)", "%1 %2"))
end

---@param build Build
---@param source string Such as `Tree:1234` or `Item:5:Name`
---@return string name, string? from
local function name_source(build, source)
	local kind, rest = source:match("^([^:]*):?(.*)$")
	if kind == "Tree" then
		local id, tattoos = tonumber(rest), build.spec.tree.tattoo
		local node = id and (build.spec.nodes[id] or build.spec.tree.nodes[id])
		local jewel = id and build.itemsTab.items[build.spec.jewels[id]]
		if jewel then
			return jewel.name, "item"
		end
		return node and node.dn or tattoos and tattoos.idMap and tattoos.idMap[rest] or "Passive tree", "passive"
	elseif kind == "Item" then
		local id, name = rest:match("^(%-?%d+):(.*)$")
		local item = build.itemsTab.items[tonumber(id)]
		return item and item.name or name or "Items", "item"
	elseif kind == "Skill" then
		return data.skills[rest] and data.skills[rest].name or rest, "gem"
	elseif kind == "Config" or kind == "Custom" then
		return kind == "Config" and "Configuration" or "Custom modifier", "config"
	end
	return core.plain(rest ~= "" and ("%s: %s"):format(kind, rest) or kind), nil
end

---@param kind string
---@param a number
---@param b number
---@return number
local function combine(kind, a, b)
	return kind == "more" and ((1 + a / 100) * (1 + b / 100) - 1) * 100 or a + b
end

---@param label string
---@param shares Share[]
---@param kind string?
---@return Part
function M.sum(label, shares, kind)
	local part, merged = { part = label, kind = kind or "base", total = 0, sources = {} }, {}
	for _, share in ipairs(shares) do
		local same = merged[share.source]
		if same then
			same.value, same.count = combine(part.kind, same.value, share.value), (same.count or 1) + 1
		else
			merged[share.source] = share
			table.insert(part.sources, share)
		end
	end
	table.sort(part.sources, function(a, b)
		return math.abs(a.value) > math.abs(b.value) or (math.abs(a.value) == math.abs(b.value) and a.source < b.source)
	end)
	for _, share in ipairs(part.sources) do
		part.total = combine(part.kind, part.total, share.value)
	end
	return part
end

---@param actor table
---@param query ModifierQuery
---@return { value: any, mod: table }[]
local function tabulate(actor, query)
	local cfg = copyTable(query.cfg and actor.mainSkill[query.cfg .. "Cfg"] or {}, true)
	cfg.source, cfg.actor = query.modSource, query.actor
	local store = query.enemy and actor.enemy.modDB or query.cfg and actor.mainSkill.skillModList or actor.modDB
	local names = type(query.modName) == "table" and query.modName or { query.modName }
	local rows = {}
	for _, name in
		ipairs(names --[[@as string[] ]])
	do
		core.append(rows, store:Tabulate(query.modType, cfg, name))
	end
	return rows
end

---One part for each kind of modifier; flat values of different names stay apart unless `pooled`.
---@param env Env
---@param actor table
---@param query ModifierQuery
---@return Part[]
function M.parts(env, actor, query)
	local groups = {}
	local function add(kind, name, share)
		local words = core.map({ query.enemy and "enemy" or false, query.label or false, name or kind }, function(word)
			return word and not word:find(" modifiers$") and core.plain(word)
		end)
		local label = table.concat(words, ", ")
		groups[label] = groups[label] or { kind = kind, shares = {} }
		table.insert(groups[label].shares, share)
	end
	for _, slot in ipairs(query.gear and actor.breakdown[query.gear] and actor.breakdown[query.gear].slots or {}) do
		if slot.item then
			add("base", nil, { source = slot.item.name, from = "item", value = slot.base })
		end
	end
	local scales_damage = type(query.modName) == "table" and query.modName[1] == "Damage"
	for _, row in ipairs(tabulate(actor, query)) do
		local value = row.value == true and 1 or row.value
		if type(value) == "number" then
			local source, from = name_source(env.build, row.mod.source or "Base")
			local kind, name = KINDS[row.mod.type] or "other", spaced(row.mod.name)
			if kind == "other" then
				name = ("%s (%s)"):format(name, row.mod.type:lower())
			elseif kind ~= "base" and not query.pooled then
				name = kind .. " " .. (scales_damage and "damage" or name)
			end
			add(kind, (kind == "other" or not query.pooled) and name, { source = source, from = from, value = value })
		end
	end
	local parts = core.map(core.sorted_keys(groups), function(label)
		return M.sum(label, groups[label].shares, groups[label].kind)
	end)
	table.sort(parts, function(a, b)
		return ORDER[a.kind] < ORDER[b.kind] or (a.kind == b.kind and a.part < b.part)
	end)
	return parts
end

return M
