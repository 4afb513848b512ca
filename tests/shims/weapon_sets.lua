-- Appended to PoB2's Classes/SkillsTab.lua. Gives each group its own weapon sets, as later PoB2 does.

function common.classes.SkillsTab:GetSocketGroupWeaponSet(group)
	if not group or group.set1 ~= false and group.set2 ~= false then
		return self.build.itemsTab.activeItemSet.useSecondWeaponSet and 2 or 1
	end
	return group.set1 == false and 2 or 1
end

function _G.weapon_set_of(build)
	return build.skillsTab:GetSocketGroupWeaponSet(build.skillsTab.socketGroupList[build.mainSocketGroup])
end
