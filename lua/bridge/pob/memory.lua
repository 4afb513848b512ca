-- What an edit must remember for its opposite to give the same build. PoB forgets it, so it is saved in a section of
-- the XML that PoB passes over.

local core = require("bridge.core")

local M = {}

local SECTION = "Remembered"
local MOST_ENTRIES = 100

---@class Entry An XML element
---@field elem string Its kind
---@field attrib table<string, string>

---@param build Build
---@return Entry[] entries The oldest first
local function section(build)
	for _, element in ipairs(build.xmlSectionList) do
		if element.elem == SECTION then
			return element
		end
	end
	table.insert(build.xmlSectionList, { elem = SECTION })
	return section(build)
end

---@param build Build
---@param kind string? Any by default
---@param wanted table<string, any> Attributes and their values
---@return Entry[]
function M.find(build, kind, wanted)
	return core.filter(section(build), function(entry)
		for name, value in pairs(wanted) do
			if not entry.attrib or entry.attrib[name] ~= tostring(value) then
				return false
			end
		end
		return not kind or entry.elem == kind
	end)
end

---Like `find`, and forgets what it finds.
---@param build Build
---@param kind string?
---@param wanted table<string, any>
---@return Entry[]
function M.take(build, kind, wanted)
	local entries, found = section(build), M.find(build, kind, wanted)
	for _, entry in ipairs(found) do
		table.remove(entries, isValueInArray(entries, entry))
	end
	return found
end

---@param build Build
---@param kind string
---@param attributes table<string, any>
---@param element table? An element of PoB's, whose attributes and children the entry takes over
function M.add(build, kind, attributes, element)
	local entries, entry = section(build), element or { attrib = {} }
	entry.elem = kind
	for name, value in pairs(attributes) do
		entry.attrib[name] = tostring(value)
	end
	table.insert(entries, entry)
	if #entries > MOST_ENTRIES then
		table.remove(entries, 1)
	end
end

---Has PoB's next save include the section, unless it is empty.
---@param build Build
function M.include(build)
	local entries = section(build)
	build.savers[SECTION] = entries[1]
		and {
			Save = function(_, element)
				table.move(entries, 1, #entries, 1, element)
			end,
		}
end

return M
