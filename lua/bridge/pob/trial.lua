-- One what-if in the making: an override for PoB's calculator, and changes to the build that get put back.

local compat = require("bridge.pob.compat")

---@class Trial
---@field build Build
---@field override table PoB's what-if override
---@field mods table[] Parsed modifiers to add to the character
---@field lines string[] Their text
---@field config_changed boolean?
---@field may_grant_supports boolean?
---@field private undo any[] Triples of table, key and old value
local Trial = {}
Trial.__index = Trial

---An id that no item of a build has.
local FIRST_ITEM_ID = 1000000

---@param build Build
---@return Trial
function Trial.new(build)
	return setmetatable({ build = build, override = {}, mods = {}, lines = {}, undo = {} }, Trial)
end

---Sets a field until the trial ends.
---@param subject table
---@param key any
---@param value any
function Trial:set(subject, key, value)
	table.insert(self.undo, { subject, key, rawget(subject, key) })
	subject[key] = value
end

---@param list "addNodes"|"removeNodes"
---@param node Node
function Trial:mark(list, node)
	self.override[list] = self.override[list] or {}
	self.override[list][node] = true
end

---Puts a stand-in with other stats in a node's place, allocated or not.
---@param node Node
---@param stand_in Node
function Trial:replace_node(node, stand_in)
	if self.build.spec.allocNodes[node.id] then
		self:mark("removeNodes", node)
	end
	self:mark("addNodes", stand_in)
end

---@param slot Slot
---@param item Item?
function Trial:put_item(slot, item)
	local tab, id = self.build.itemsTab, 0
	if item then
		id = FIRST_ITEM_ID + #self.undo
		self:set(tab.items, id, item)
		for _, mod in ipairs(item.baseModList or {}) do
			self.may_grant_supports = self.may_grant_supports or mod.name == "ExtraSupport"
		end
	end
	self:set(slot, "selItemId", id)
	if slot.nodeId then
		self:set(self.build.spec.jewels, slot.nodeId, id)
	else
		self:set(tab.activeItemSet[slot.slotName], "selItemId", id)
	end
	local off_hand = slot.parentSlot and slot or tab.slots[slot.slotName:gsub("^Weapon 1", "Weapon 2")]
	local held = off_hand ~= slot and tab.items[off_hand.selItemId]
	if held and not tab:IsItemValidForSlot(held, off_hand.slotName) then
		self:put_item(off_hand, nil)
	end
end

---Lets the configuration change until the trial ends. Some options rewrite the values and the controls of others.
function Trial:fork_config()
	local tab, set = self.build.configTab, compat.config_set(self.build)
	for _, field in ipairs({ "input", "placeholder" }) do
		local copy = copyTable(set[field])
		self:set(set, field, copy)
		self:set(tab, field, copy)
	end
	for _, field in ipairs({ "modList", "enemyModList", "enemyLevel" }) do
		self:set(tab, field, tab[field])
	end
	for _, control in pairs(tab.varControls) do
		if rawget(control, "selIndex") then
			self:set(control, "selIndex", control.selIndex)
			self:set(control, "enabled", rawget(control, "enabled"))
		end
	end
end

---Later PoE1 gives quality to a gem in a socket of its colour, and works that out before it calculates.
---@private
function Trial:match_sockets()
	local tab = self.build.skillsTab
	for _, group in ipairs(tab.socketGroupList) do
		for _, gem in ipairs(group.gemList) do
			self:set(gem, "matchesSocket", gem.matchesSocket)
		end
	end
	tab:UpdateSocketGroups()
end

---Call after the last change, before calculating.
function Trial:prepare()
	if self.build.skillsTab.UpdateSocketGroups then
		self:match_sockets()
	end
	local config = self.build.configTab
	if self.config_changed then
		self:fork_config()
		compat.apply_config(self.build)
	end
	if self.mods[1] then
		local list = compat.new("ModList")
		list:AddList(config.modList)
		list:AddList(self.mods)
		self:set(config, "modList", list)
	end
end

---@return integer mark For `revert`, to take back only what is set from here on
function Trial:checkpoint()
	return #self.undo
end

---@param mark integer?
function Trial:revert(mark)
	for index = #self.undo, (mark or 0) + 1, -1 do
		local step = table.remove(self.undo, index)
		step[1][step[2]] = step[3]
	end
end

return Trial
