-- PoB calculates without what it does not know, and says nothing. This compares the file with what was loaded.

local core = require("bridge.core")

local M = {}

---@param parent table
---@param name string
---@return table[]
local function children(parent, name)
	return core.map(parent, function(child)
		return type(child) == "table" and child.elem == name and child
	end)
end

---@param build Build
---@param section table
---@return string?
local function lost_items(build, section)
	local names = core.map(children(section, "Item"), function(element)
		if build.itemsTab.items[tonumber(element.attrib.id)] then
			return nil
		end
		local text = type(element[1]) == "string" and element[1] or ""
		return core.plain(text:match("Rarity:[^\n]*\n([^\n]*)") or "an unnamed item"):sub(1, 60)
	end)
	return names[1]
		and ("PoB left out %s on a base that it does not know: %s."):format(
			core.counted(#names, "item"),
			core.some(names, 6)
		)
end

---How many of the saved passives PoB has left out.
---@param build Build
---@return integer count, string[] ids
function M.passives(build)
	local saved = children(children(build.xmlSectionList, "Tree")[1] or {}, "Spec")[build.treeTab.activeSpec]
	local count = 0
	local ids = {}
	for id in (saved and saved.attrib.nodes or ""):gmatch("%d+") do
		count = count + 1
		ids[#ids + 1] = not build.spec.allocNodes[tonumber(id)] and id or nil
	end
	-- PoB renumbers the cluster jewel nodes of old files, so only a shortfall is a loss.
	return math.max(0, count - #core.sorted_keys(build.spec.allocNodes)), ids
end

---@param build Build
---@return string?
local function lost_nodes(build)
	local lost, ids = M.passives(build)
	return lost > 0
			and ("PoB left out %s that it does not know or cannot connect (ids %s)."):format(
				core.counted(lost, "saved passive"),
				core.some(ids, 8)
			)
		or nil
end

---@param build Build
---@param section table
---@return string?
local function lost_custom_mods(build, section)
	for _, element in ipairs(children(section, "ConfigSet")) do
		local set = build.configTab.configSets[tonumber(element.attrib.id)]
		for _, block in ipairs(children(element, "CustomModifierBlock")) do
			if set and not set.customModsList and block[1] and block.attrib.enabled ~= "false" then
				return "PoB left out custom modifiers that a newer Path of Building saved. Update it."
			end
		end
	end
	return nil
end

local CHECKS = { Items = lost_items, Tree = lost_nodes, Config = lost_custom_mods }

---Call right after a load.
---@param build Build
---@return string[]
function M.list(build)
	return core.map(build.xmlSectionList, function(section)
		return CHECKS[section.elem] and CHECKS[section.elem](build, section)
	end)
end

return M
