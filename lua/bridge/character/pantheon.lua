-- The major and the minor god, with all their souls, as PoB has them.

local core = require("bridge.core")
local lines = require("bridge.build.item.lines")
local settings = require("bridge.character.settings")

local M = {}

local GODS = { { key = "pantheonMajorGod", kind = "major" }, { key = "pantheonMinorGod", kind = "minor" } }

---@param build Build
---@return table
function M.survey(build)
	return {
		current = core.map(GODS, function(god)
			return ("%s (%s)"):format(settings.choices(build, god.key, "pantheon").label, god.kind)
		end),
		note = "Most souls guard against ailments or apply under a condition, so they show in few of PoB's figures.",
	}
end

---@param name string
---@return string[] calculated, string[] others
local function soul_lines(name)
	local calculated, others = {}, {}
	for _, soul in ipairs(data.pantheons[name].souls) do
		for _, mod in ipairs(soul.mods) do
			table.insert(lines.is_calculated(mod.line) and calculated or others, mod.line)
		end
	end
	return calculated, others
end

---@param build Build
---@return Move[]
function M.moves(build)
	local found = {}
	for _, god in ipairs(GODS) do
		local current, others = settings.choices(build, god.key, "pantheon")
		for _, choice in ipairs(others) do
			if data.pantheons[choice.val] then
				local one, calculated, unmeasured = settings.move(god.key, choice, current), soul_lines(choice.val)
				one.details.kind, one.details.stats, one.unmeasured =
					god.kind, table.concat(calculated, " / "), unmeasured
				table.insert(found, one)
			end
		end
	end
	return found
end

return M
