-- Which weapons a skill is used with. Later PoB2 gives each group its own sets; before, a group's slot tells.

local M = { SLOTS = { "Weapon 1", "Weapon 1 Swap" } }

---@param build Build
---@return boolean
function M.are_per_skill(build)
	return build.skillsTab.GetSocketGroupWeaponSet ~= nil
end

---@param build Build
---@return integer set The one that the main skill is calculated with
function M.in_hand(build)
	local main_group = M.are_per_skill(build) and build.skillsTab.socketGroupList[build.mainSocketGroup]
	return main_group and build.skillsTab:GetSocketGroupWeaponSet(main_group)
		or build.itemsTab.activeItemSet.useSecondWeaponSet and 2
		or 1
end

---@param group Group
---@return integer? set Nil for a group that is used with both, or has no sets of its own
function M.of(group)
	return group.set2 == false and 1 or group.set1 == false and 2 or nil
end

---@param build Build
---@param group Group
---@return boolean
function M.is_fixed(build, group)
	local tab = build.skillsTab
	if M.are_per_skill(build) then
		return group.forcedBoth or tab.IsSocketGroupWeaponSetLocked and tab:IsSocketGroupWeaponSetLocked(group) or false
	end
	return group.source ~= nil
end

---@param build Build
---@param group Group
---@param set integer? Nil for both
function M.tie(build, group, set)
	if M.are_per_skill(build) then
		group.set1, group.set2 = set ~= 2, set ~= 1
	else
		group.slot = M.SLOTS[set]
	end
end

return M
