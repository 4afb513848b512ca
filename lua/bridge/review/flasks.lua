-- The flasks and charms that count as active, and how long PoB finds that they can stay so.

local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local items = require("bridge.build.items")

local M = {}

---PoB works it out only for the item's tooltip.
---@param build Build
---@param slot Slot
---@param item Item
---@return number? average, number? least In percent
local function uptime(build, slot, item)
	local tooltip, said = compat.new("Tooltip"), ""
	tooltip.AddLine = function(_, _, text)
		said = core.plain(text or ""):match("^Flask uptime: (.*)") or said
	end
	build.itemsTab:AddItemTooltip(tooltip, item, slot)
	return tonumber(said:match("^(%d+)%%")), tonumber(said:match("(%d+)%%[^%%]*$"))
end

---@param build Build
---@return { slot: string, name: string, uptime_percent: number?, least_uptime_percent: number? }[]
function M.active(build)
	return core.map(items.existing_slots(build), function(slot)
		local item = slot.controls.activate and slot.active and items.in_slot(build, slot)
		if not item then
			return nil
		end
		local flask = { slot = slot.slotName, name = item.name }
		if item.base.flask then
			flask.uptime_percent, flask.least_uptime_percent = uptime(build, slot, item)
		end
		return flask
	end)
end

return M
