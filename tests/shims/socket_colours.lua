-- Appended to Classes/SkillsTab.lua. Marks the gems that sit in a socket of their colour, as PoB 2.67 and later do.

local COLOURS = { "R", "G", "B" }

function common.classes.SkillsTab:UpdateSocketGroups()
	local tab, used = self.build.itemsTab, {}
	for _, group in ipairs(self.socketGroupList) do
		local slot = not group.source and tab.slots[group.slot]
		local item = slot and tab.items[slot.selItemId]
		for _, gem in ipairs(group.gemList) do
			gem.matchesSocket = false
			if item and gem.gemData then
				used[item] = (used[item] or 0) + 1
				gem.matchesSocket = (item.sockets[used[item]] or {}).color == COLOURS[gem.gemData.grantedEffect.color]
			end
		end
	end
end
