-- When garbage is collected. Most of PoB's heap is game data, which every collection must walk, so they
-- should be few; but PoB's own setting lets the heap grow to four times what is in use.

local M = {}

---How much garbage may gather between collections, in kilobytes.
local ALLOWANCE = 110 * 1024
---A scan makes garbage fast, and is over soon. With more, fresh pages cost what fewer collections save.
local SCAN_ALLOWANCE = 170 * 1024
---An idle engine collects once there is this much.
local IDLE_ALLOWANCE = 24 * 1024

---The heap after the last collection.
local in_use = math.huge

local function collect()
	collectgarbage()
	in_use = collectgarbage("count")
end

function M.start()
	in_use = collectgarbage("count")
	-- Within one request, Lua's own collector is the backstop.
	collectgarbage("setpause", 500)
	collectgarbage("setstepmul", 1000)
	collectgarbage("restart", -1)
end

---Whether the last request was part of a scan.
M.is_scanning = false

---Call once a request has been answered.
function M.tend()
	if collectgarbage("count") > in_use + (M.is_scanning and SCAN_ALLOWANCE or ALLOWANCE) then
		collect()
	end
end

---Call when no request is waiting.
function M.idle()
	if collectgarbage("count") > in_use + IDLE_ALLOWANCE then
		collect()
	end
end

return M
