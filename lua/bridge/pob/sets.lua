-- Reads and switches a build's alternatives: tree specs, item, skill and config sets, and the loadouts that join them.

local core = require("bridge.core")

local M = {}

---Where PoB keeps each kind of set. Tree specs are a plain list instead.
M.KINDS = {
	item_set = {
		class = "ItemSet",
		tab = "itemsTab",
		sets = "itemSets",
		order = "itemSetOrderList",
		active = "activeItemSetId",
	},
	skill_set = {
		class = "SkillSet",
		tab = "skillsTab",
		sets = "skillSets",
		order = "skillSetOrderList",
		active = "activeSkillSetId",
	},
	config_set = {
		class = "ConfigSet",
		tab = "configTab",
		sets = "configSets",
		order = "configSetOrderList",
		active = "activeConfigSetId",
	},
}

---@class SetRow
---@field id integer PoB's id of a set; the position of a tree spec
---@field name string
---@field active boolean
---@field tree_version string?
---@field ascendancy string?
---@field points integer?

---@param title string?
---@return string
local function name_of(title)
	return title and core.plain(title) ~= "" and core.plain(title) or "Default"
end

---@param build Build
---@param args { kind: "tree_spec"|"item_set"|"skill_set"|"config_set" }
---@return SetRow[]
function M.list(build, args)
	if args.kind == "tree_spec" then
		return core.map(build.treeTab.specList, function(spec, index)
			local used, _, _, _, set_1, set_2 = spec:CountAllocNodes()
			return {
				id = index,
				name = name_of(spec.title),
				active = index == build.treeTab.activeSpec,
				tree_version = spec.treeVersion,
				ascendancy = spec.curAscendClassId ~= 0 and spec.curAscendClassName or spec.curClassName,
				points = used - math.min(set_1 or 0, set_2 or 0),
			}
		end)
	end
	local kind = M.KINDS[args.kind]
	local tab = build[kind.tab]
	return core.map(tab[kind.order], function(id)
		return { id = id, name = name_of(tab[kind.sets][id].title), active = id == tab[kind.active] }
	end)
end

---@param build Build
---@param kind string
---@param id integer? The active one by default
---@return table set A set or a tree spec
function M.get(build, kind, id)
	local place = M.KINDS[kind]
	if not place then
		return build.treeTab.specList[id or build.treeTab.activeSpec]
	end
	return build[place.tab][place.sets][id or build[place.tab][place.active]]
end

---PoB selects a loadout whenever the titles of the active sets merely contain its mark, as "Act 3" does "{3}", and
---so switches sets that nobody asked it to. After this its menu shows that loadout, and switches nothing.
---@param build Build
function M.stop_guessing_loadouts(build)
	local sync = build.SyncLoadouts
	build.SyncLoadouts = function(self, ...)
		self.controls.buildLoadouts.selFunc = nil
		return sync(self, ...)
	end
end

---@param build Build
---@param kind string
---@param id integer
function M.activate(build, kind, id)
	local place = M.KINDS[kind]
	local tab = build[place and place.tab or "treeTab"]
	if not place or id ~= tab[place.active] then
		tab["SetActive" .. (place and place.class or "Spec")](tab, id)
	end
end

---@class Loadout
---@field name string
---@field active boolean
---@field ids table<string, integer> The id of each kind of set, `tree_spec` included

---Titles are linked by marks in braces, such as "Maps {2,3}".
---@param name string
---@return string[]
local function marks(name)
	local found = {}
	for mark in (name:match("{([%w,]+)}") or ""):gmatch("[^,]+") do
		table.insert(found, mark)
	end
	return found
end

---@param rows SetRow[]
---@param spec SetRow
---@param mark string?
---@return SetRow?
local function partner(rows, spec, mark)
	return core.filter(rows, function(row)
		return #rows == 1 or (mark and isValueInArray(marks(row.name), mark)) or (not mark and row.name == spec.name)
	end)[1]
end

---The tree specs that have an item, skill and config set of the same title or mark, as PoB pairs them.
---@param build Build
---@return Loadout[]
function M.loadouts(build)
	local rows, loadouts = {}, {}
	for kind in pairs(M.KINDS) do
		rows[kind] = M.list(build, { kind = kind })
	end
	---@param spec SetRow
	---@param mark string?
	local function add(spec, mark)
		local name = mark and spec.name:gsub("{[%w,]+}", "{" .. mark .. "}") or spec.name
		local loadout = { name = name, active = spec.active, ids = { tree_spec = spec.id } }
		for kind in pairs(M.KINDS) do
			local row = partner(rows[kind], spec, mark)
			if not row then
				return
			end
			loadout.ids[kind], loadout.active = row.id, loadout.active and row.active
		end
		table.insert(loadouts, loadout)
	end
	for _, spec in ipairs(M.list(build, { kind = "tree_spec" })) do
		local found = marks(spec.name)
		for index = 1, math.max(1, #found) do
			add(spec, found[index])
		end
	end
	return loadouts
end

---Whether PoB's own window would switch to a loadout on opening the build, though none is active.
---@param build Build
---@return boolean
function M.passes_for_loadout(build)
	return build.controls.buildLoadouts.selIndex > 1 and not core.pluck(M.loadouts(build), "active")[1]
end

return M
