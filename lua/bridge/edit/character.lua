-- Edits of the character: class, ascendancy and level.

local core = require("bridge.core")

local M = {}

---@param build Build
---@param edit { level: integer }
function M.set_level(build, edit)
	if edit.level < 1 or edit.level > 100 then
		core.fail("Level %d is not between 1 and 100.", edit.level)
	end
	build.characterLevel, build.characterLevelAutoMode = edit.level, false
end

return M
