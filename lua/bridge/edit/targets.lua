-- Tells what edits refer to. "Group 2" or "the active tree" can be another one once other edits have gone before.

local core = require("bridge.core")
local items = require("bridge.build.items")
local sets = require("bridge.pob.sets")
local skills = require("bridge.build.skills")

local M = {}

---While a batch is traced, a name for each tree, set, group, gem and item that is the same in other revisions.
---@type table<table, string>?
local names = nil

---What the edit under way has referred to.
---@type string[]
local hits = {}

---Whether an item that an edit takes off counts among what it refers to.
local with_replaced = false

---Starts a trace.
---@param build Build
---@param replaced boolean
function M.begin(build, replaced)
	local known, counts = {}, {}
	local function name(object, text)
		counts[text] = (counts[text] or 0) + 1
		known[object] = ("%s %d"):format(text, counts[text])
	end
	for _, spec in ipairs(build.treeTab.specList) do
		name(spec, "tree " .. (spec.title or ""))
	end
	for kind, place in pairs(sets.KINDS) do
		for id, set in pairs(build[place.tab][place.sets]) do
			name(set, ("%s %s %s"):format(kind, id, set.title or ""))
			for _, group in ipairs(set.socketGroupList or {}) do
				local skill = skills.gems_of_kind(group, false)[1]
				name(group, ("%s %s"):format(known[set], skill and skills.gem_name(skill) or ""))
				for _, gem in ipairs(group.gemList) do
					name(gem, ("%s %s"):format(known[group], skills.gem_name(gem)))
				end
			end
		end
	end
	for _, item in pairs(build.itemsTab.items) do
		known[item] = item.name
	end
	names, hits, with_replaced = known, {}, replaced
end

---Notes that the edit under way takes this off.
---@param item Item?
function M.replaces(item)
	hits[#hits + 1] = names and with_replaced and item and items.text(item) or nil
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
	local distinct = core.set_of(hits)
	hits = {}
	return table.concat(core.sorted_keys(distinct), "; ")
end

function M.finish()
	names = nil
end

return M
