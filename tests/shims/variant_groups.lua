-- Appended to Classes/Item.lua. Gives items the versions and variant groups of PoB 2.67 and later.

local class = common.classes.Item
local parse, build_raw, check = class.ParseRaw, class.BuildRaw, class.CheckModLineVariant

function class:GetVariantGroupOptions(group)
	local options = {}
	for variant, versions in pairs(self.variantGroups[group] or {}) do
		options[#options + 1] = (versions[0] or versions[self.selectedVersion]) and variant or nil
	end
	table.sort(options)
	return options
end

function class:NormaliseVariantSelections()
	local used = {}
	for group = 1, #self.variantGroups do
		local options, selected = self:GetVariantGroupOptions(group), self.variantGroupSelections[group]
		selected = isValueInArray(options, selected) and not used[selected] and selected or nil
		for _, option in ipairs(options) do
			selected = selected or not used[option] and option or nil
		end
		self.variantGroupSelections[group], used[selected or 0] = selected, true
	end
end

function class:ParseRaw(raw, ...)
	self.variantGroups, self.variantGroupSelections, self.versionList, self.selectedVersion = {}, {}, nil, nil
	local rest = raw:gsub("[^\n]+", function(line)
		local version, group = line:match("^Version: (.+)"), tonumber(line:match("{group:(%d+)}"))
		if version then
			self.versionList = self.versionList or {}
			table.insert(self.versionList, version)
		elseif line:find("^Selected Version: ") then
			self.selectedVersion = tonumber(line:match("%d+"))
		elseif line:find("^Selected Variant Group: ") then
			self.variantGroupSelections[tonumber(line:match("%d+"))] = tonumber(line:match("%d+$"))
		else
			for variant in (group and line:match("{variant:([%d,]+)}") or ""):gmatch("%d+") do
				local variants = self.variantGroups[group] or {}
				self.variantGroups[group], variants[tonumber(variant)] = variants, variants[tonumber(variant)] or {}
				variants[tonumber(variant)][tonumber(line:match("{version:(%d+)}")) or 0] = true
			end
			return line
		end
		return ""
	end)
	self.selectedVersion = self.versionList and (self.selectedVersion or #self.versionList)
	self:NormaliseVariantSelections()
	parse(self, rest, ...)
	self.raw, self.variant = raw, not self.variantGroups[1] and self.variant or nil
end

function class:CheckModLineVariant(line)
	if line.versionList and not line.versionList[self.selectedVersion] then
		return false
	elseif line.group then
		return line.variantList[self.variantGroupSelections[line.group]]
	end
	return check(self, line)
end

function class:BuildRaw()
	if not self.variantGroups or not self.variantGroups[1] then
		return build_raw(self)
	end
	local header = {}
	for _, version in ipairs(self.versionList or {}) do
		table.insert(header, "Version: " .. version)
	end
	header[#header + 1] = self.selectedVersion and "Selected Version: " .. self.selectedVersion
	for group, variant in pairs(self.variantGroupSelections) do
		table.insert(header, ("Selected Variant Group: %d=%d"):format(group, variant))
	end
	self.variant = 0
	local raw = build_raw(self):gsub("Selected Variant: 0", table.concat(header, "\n"))
	self.variant = nil
	return raw
end
