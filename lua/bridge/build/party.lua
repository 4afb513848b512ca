-- The buffs that other players give, which PoB's Party tab adds to every number.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")

local M = {}

---Stands for them among the config keys.
M.KEY = "partyBuffs"

---The party's auras, curses, warcries and links by name, and the other kinds of buff by kind.
---@param build Build
---@return string[]
function M.buffs(build)
	local saved, found = {}, {}
	build.partyTab:Save(saved)
	for _, element in ipairs(saved) do
		local kind = element.elem == "ImportedBuffs" and element.attrib.name
		local short = kind and kind:match("^%a+")
		local names = short and core.sorted_keys((build.partyTab.actor[short] or {})[short] or {}) or {}
		for _, name in ipairs(names[1] and names or { kind or nil }) do
			table.insert(found, core.plain(name):sub(1, 60))
		end
	end
	return found
end

---@param trial Trial
function M.leave_out(trial)
	trial:set(trial.build, "partyTab", compat.new("PartyTab", trial.build))
end

---@param build Build
function M.remove(build)
	build.partyTab = compat.new("PartyTab", build)
	build.savers.Party = build.partyTab
end

return M
