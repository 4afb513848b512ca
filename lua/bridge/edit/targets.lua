-- Tells what edits refer to. "Group 2" or "the active tree" can be another one once other edits have gone before.

local core = require("bridge.core")
local sets = require("bridge.sets")

local M = {}

---While a batch is traced, a lasting name for each tree, set, group, gem and item.
---@type table<table, string>?
local names = nil

---What the edit under way has referred to.
---@type string[]
local hits = {}

---Visits everything that edits can refer to, with its place in the build.
---@param build Build
---@param visit fun(object: table, place: string)
local function walk(build, visit)
	for position, spec in ipairs(build.treeTab.specList) do
		visit(spec, "tree " .. position)
	end
	for kind, place in pairs(sets.KINDS) do
		for id, set in pairs(build[place.tab][place.sets]) do
			visit(set, kind .. " " .. id)
			for number, group in ipairs(set.socketGroupList or {}) do
				visit(group, ("group %d %d"):format(id, number))
				for position, gem in ipairs(group.gemList) do
					visit(gem, ("gem %d %d %d"):format(id, number, position))
				end
			end
		end
	end
	for id, item in pairs(build.itemsTab.items) do
		visit(item, "item " .. id)
	end
end

---Starts a trace, naming everything by where it is now.
---@param build Build
function M.begin(build)
	local known = {}
	walk(build, function(object, place)
		known[object] = place
	end)
	names, hits = known, {}
end

---Runs a reload, which makes every object anew, and hands the names on.
---@param build Build
---@param reload fun()
function M.across(build, reload)
	local known, by_place = names or {}, {}
	walk(build, function(object, place)
		by_place[place] = known[object] or "made by the earlier edits"
	end)
	reload()
	walk(build, function(object, place)
		known[object] = by_place[place] or "made by the earlier edits"
	end)
	hits = {}
end

---Notes that the edit under way refers to this.
---@generic T
---@param target T An object of the build, or the name of something that edits cannot move
---@return T target
function M.hit(target)
	if names then
		table.insert(hits, type(target) == "table" and (names[target] or "new") or tostring(target))
	end
	return target
end

---What has been referred to since the last call, each once.
---@return string
function M.take()
	local distinct = {}
	for _, hit in ipairs(hits) do
		distinct[hit] = true
	end
	hits = {}
	return table.concat(core.sorted_keys(distinct), "; ")
end

function M.finish()
	names = nil
end

return M
