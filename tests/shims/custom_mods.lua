-- Appended to Classes/ConfigTab.lua. Keeps custom modifiers in titled blocks, as PoB 2.66 and later do.

local class = common.classes.ConfigTab
local new_set, load, save, build_mods = class.NewConfigSet, class.Load, class.Save, class.BuildModList

function class:NewConfigSet(...)
	local set = new_set(self, ...)
	set.customModsList = {}
	return set
end

function class:Load(xml, ...)
	load(self, xml, ...)
	for _, element in ipairs(xml) do
		local set = self.configSets[tonumber(element.attrib.id)]
		for _, child in ipairs(element) do
			if child.elem == "CustomModifierBlock" then
				local block = { title = child.attrib.title, enabled = child.attrib.enabled == "true", text = child[1] }
				table.insert(set.customModsList, block)
			end
		end
		if set.input.customMods and not set.customModsList[1] then
			set.customModsList[1] = { title = "Default", enabled = true, text = set.input.customMods }
		end
		set.input.customMods = nil
	end
	self:BuildModList()
end

function class:Save(xml)
	save(self, xml)
	for _, element in ipairs(xml) do
		for _, block in ipairs(self.configSets[tonumber(element.attrib.id)].customModsList) do
			local attrib = { title = block.title, enabled = tostring(block.enabled) }
			table.insert(element, { [1] = block.text, elem = "CustomModifierBlock", attrib = attrib })
		end
	end
end

function class:BuildModList()
	local set, texts = self.configSets[self.activeConfigSetId], {}
	for _, block in ipairs(set.customModsList) do
		texts[#texts + 1] = block.enabled and block.text or nil
	end
	local old_field = set.input.customMods
	set.input.customMods = texts[1] and table.concat(texts, "\n") or old_field
	build_mods(self)
	set.input.customMods = old_field
end
