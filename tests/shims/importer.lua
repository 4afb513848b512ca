-- Appended to Classes/ImportTab.lua. Takes one decoded character with mod objects, as PoB 2.66 and later do.

local class = common.classes.ImportTab
local import_tree, import_gear, import_item =
	class.ImportPassiveTreeAndJewels, class.ImportItemsAndSkills, class.ImportItem

function class:ProcessJSON(decoded)
	return decoded
end

function class:ImportPassiveTreeAndJewels(charData, deleteJewels)
	assert(deleteJewels and charData.league and charData.passives.hashes_ex, "the tree needs a whole character")
	local class_of = self.build.latestTree.ascendNameMap[charData.class]
	local tree = copyTable(charData.passives)
	tree.character, tree.ascendancy, tree.items = class_of.classId, class_of.ascendClassId, charData.jewels
	import_tree(self, tree, charData)
end

function class:ImportItemsAndSkills(charData, clearItems, clearSkills, ignoreWeaponSwap)
	assert(clearItems and clearSkills and not ignoreWeaponSwap, "the import must replace everything")
	import_gear(self, { items = charData.equipment, character = charData })
end

function class:ImportItem(itemData, ...)
	local old = copyTable(itemData)
	old.implicitMods, old.explicitMods, old.craftedMods = {}, {}, {}
	for _, list in ipairs({ "implicitMods", "explicitMods" }) do
		for _, mod in ipairs(itemData[list] or {}) do
			table.insert(old[mod.flags.crafted and "craftedMods" or list], mod.description)
		end
	end
	return import_item(self, old, ...)
end
