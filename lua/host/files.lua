-- PoB's view of the disk: its own folder, read-only, whatever the working directory.
-- Reads go through Rust, as C's fopen cannot open every Windows path.

local native = require("native")

local M = {}

---Stands for the script folder in the paths that PoB builds.
M.ROOT = "/pob"
---PoB tells a missing file from a broken one by these words.
M.NOT_FOUND = "No such file or directory"

---These would start the updater, or reopen the player's last build.
local HIDDEN = { ["first.run"] = true, ["installed.cfg"] = true, ["Settings.xml"] = true }

---The timeless jewel tables that PoB began to load and has not got. It may go on without them.
---@type table<string, true>
M.unloaded_jewel_tables = {}

---@type string?
local last_jewel_table = nil

---The data scripts that PoB has looked for in vain during this request. Our download can fetch them.
---@type string[]
M.absent = {}

---The file that PoB read last, which names the text that it compiles next.
---@type string?
M.last_read = nil

---@param path string
---@return string
local function relative(path)
	return (path:gsub("^" .. M.ROOT, ""):gsub("^/+", ""))
end

---@param path string
---@return boolean
function M.exists(path)
	path = relative(path)
	local exists = not HIDDEN[path] and native.exists(path)
	M.absent[#M.absent + 1] = not exists and path:find("^Data/.*%.lua$") and path or nil
	return exists
end

---@param path string
---@return function?, string?
function M.load(path)
	if not M.exists(path) then
		return nil, path .. ": " .. M.NOT_FOUND
	end
	return native.load(relative(path))
end

---@class File
---@field path string
---@field position integer
---@field text string?
local File = {}
File.__index = File

---@param format string|integer|nil
---@return string?
function File:read(format)
	local text = self.text or native.read(self.path) or ""
	self.text, M.last_read = text, self.path
	local from = self.position
	if format == "*a" or format == "*all" or format == "a" then
		self.position = #text + 1
		return from == 1 and text or text:sub(from)
	elseif from > #text then
		return nil
	elseif type(format) == "number" then
		self.position = from + format
		return text:sub(from, self.position - 1)
	end
	local line, after = text:match("([^\r\n]*)\r?\n?()", from)
	self.position = after
	return line
end

---@return fun(): string?
function File:lines()
	return function()
		return self:read("*l")
	end
end

---@return boolean
function File:close()
	self.text = nil
	return true
end

---@return nil, string
local function refuse()
	return nil, "Permission denied"
end

---@param path string
---@param mode string?
---@return File?, string?
local function open(path, mode)
	if mode and mode:find("[wa+]") then
		return refuse()
	end
	local found = M.exists(path)
	local jewel_table, extension = path:match("TimelessJewelData/(%w+)%.(%a+)")
	if extension == "zip" then
		M.unloaded_jewel_tables[jewel_table], last_jewel_table = true, jewel_table
	elseif extension == "bin" and found then
		M.unloaded_jewel_tables[jewel_table] = nil
	end
	if not found then
		return nil, path .. ": " .. M.NOT_FOUND
	end
	return (setmetatable({ path = relative(path), position = 1 }, File))
end

---@param bytes string
---@return string?, string?
local function inflate(bytes)
	local inflated, reason = native.inflate(bytes)
	if inflated and last_jewel_table then
		M.unloaded_jewel_tables[last_jewel_table] = nil
	end
	return inflated, reason
end

---@param pattern string A path whose last part may hold `*`
---@param folders boolean?
---@return table?
local function search(pattern, folders)
	local folder, wanted = relative(pattern):match("^(.-)/?([^/]*)$")
	wanted = "^" .. wanted:gsub("[^%w*]", "%%%0"):gsub("%*", ".*") .. "$"
	local found = {}
	for _, entry in ipairs(native.list(folder)) do
		if entry.name:find(wanted) and entry.is_folder == (folders == true) then
			table.insert(found, entry)
		end
	end
	local index = 1
	return found[1]
		and {
			GetFileName = function()
				return found[index].name
			end,
			GetFileModifiedTime = function()
				return found[index].modified
			end,
			NextFile = function()
				index = index + 1
				return found[index] ~= nil
			end,
		}
end

function M.install()
	local io_library = package.loaded.io
	for name in pairs(io_library) do
		io_library[name] = nil
	end
	io_library.open = open
	io_library.write = refuse
	io_library.lines = function(path)
		return assert(open(path)):lines()
	end
	_G.os.remove, _G.os.rename, _G.MakeDir, _G.RemoveDir = refuse, refuse, refuse, refuse
	_G.loadfile = M.load
	_G.dofile = function(path)
		return assert(M.load(path))()
	end
	_G.NewFileSearch = search
	_G.Inflate = inflate
end

return M
