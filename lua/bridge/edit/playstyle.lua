-- The player's correction of which skills deal the damage.

local batch = require("bridge.edit.batch")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local correction = require("bridge.playstyle.correction")
local lookup = require("bridge.edit.lookup")
local roster = require("bridge.playstyle.roster")

local M = {}

---@class PlayedSkill
---@field skill string
---@field share number?
---@field part string?
---@field count number?

---@param member Member
---@param wanted string
---@return integer
local function part_of(member, wanted)
	local names = compat.skill_parts({ activeEffect = { grantedEffect = member.effect, srcInstance = member.gem } })
	if not names[1] then
		core.fail("%s has no parts to choose from.", member.label)
	end
	return lookup.position("part of " .. member.label, wanted, names)
end

---@param wanted PlayedSkill[]
local function check_numbers(wanted)
	local with_share, counted = 0, 0
	for _, one in ipairs(wanted) do
		local share, count = one.share or 1, one.count or 1
		if share < 0 or count < 1 or math.max(share, count) > correction.LARGEST then
			core.fail("`share` takes 0 to %d, and `count` 1 to %d.", correction.LARGEST, correction.LARGEST)
		end
		counted, with_share = counted + (share > 0 and 1 or 0), with_share + (one.share and share > 0 and 1 or 0)
	end
	if #wanted > correction.MOST_SKILLS then
		core.fail("A playstyle takes at most %d skills.", correction.MOST_SKILLS)
	elseif with_share > 0 and with_share < counted then
		core.fail("Give every skill a `share`, or none: then their damage decides.")
	end
end

---@param build Build
---@param edit { skills: PlayedSkill[] }
---@param note Note
---@return string
function M.set_playstyle(build, edit, note)
	check_numbers(edit.skills)
	batch.list_skills(build)
	local members, named, left_out = roster.members(build), {}, {}
	local labels = core.pluck(members, "label")
	local choices = core.map(edit.skills, function(one)
		local member = members[lookup.position("enabled skill of this build", one.skill, labels)]
		if isValueInArray(named, member.label) or isValueInArray(left_out, member.label) then
			core.fail("%s is named twice.", member.label)
		end
		table.insert(one.share == 0 and left_out or named, member.label)
		return {
			id = member.effect.id,
			group = isValueInArray(build.skillsTab.socketGroupList, member.group),
			part = one.part and part_of(member, one.part),
			count = one.count,
			share = one.share,
		}
	end)
	correction.write(build, choices)
	if build.configTab.configSetOrderList[2] then
		note("A playstyle holds for the active config set alone.")
	end
	if named[1] then
		return ("The damage skills are %s."):format(table.concat(named, ", "))
	end
	local exception = left_out[1] and ", but for " .. table.concat(left_out, ", ") or ""
	return ("The damage skills are read from the build%s."):format(exception)
end

return M
