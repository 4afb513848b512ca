-- Appended to Classes/PassiveSpec.lua. A jewel that conquers passives without a radius, as those of PoB 2.67 do.

local class = common.classes.PassiveSpec
local rebuild = class.BuildAllDependsAndPaths

function class:BuildAllDependsAndPaths()
	rebuild(self)
	for socket, id in pairs(self.jewels) do
		local item = self.allocNodes[socket] and self.build.itemsTab.items[id]
		local conquest = item and item.jewelData.conqueredBy
		for _, node in pairs(conquest and conquest.conqueror.type == "abyss_murderous" and self.allocNodes or {}) do
			if node.type == "Notable" and not node.ascendancyName then
				node.conqueredBy = { id = conquest.id, conqueror = conquest.conqueror }
				self:NodeAdditionOrReplacementFromString(node, " \n10% increased Damage")
			end
		end
	end
end
