-- Tells a line that grants something ("chance to Shock") from one that only uses it ("against Shocked enemies").

local M = {}

-- stylua: ignore
local GRANTING_BEFORE = {
	"chance to", "gain", "grant", "inflict", "appl[yi]", "caus", "creat", "always", "generat", "steal", "minimum",
	"enemies are", "are ", "become", "^you have", "allies have", "also", "can ", "leav", "spread", "cover", "giv",
	"^melee hits $",
}
local GRANTING_AFTER =
	{ "^%a* on ", "^%a* enem", "^%a* nearby", "^%a* them", "^%a* for %d", "^%a* chance", "^%a* and " }
-- stylua: ignore
local USING_BEFORE = {
	"against", "while", "%f[%a]per%f[%A]", "%f[%a]if%f[%A]", "avoid", "immun", "cannot", "can't", "unaffected", "remov",
	"consum", "%f[%a]lose", "%f[%a]no%f[%A]", "never", "kill an? ", "hit an? ", "%f[%a]vs%f[%A]", "you are",
}
local USING_AFTER = { "^%a* on you", "^%a* duration", "^%a* effect", "^%a* you inflict", "^%a* damage" }

---@param text string
---@param patterns string[]
---@return integer? position Of the last match of any pattern
local function last_match(text, patterns)
	local last
	for _, pattern in ipairs(patterns) do
		local position = text:find(pattern)
		while position do
			last = math.max(last or 0, position)
			position = pattern:sub(1, 1) ~= "^" and text:find(pattern, position + 1) or nil
		end
	end
	return last
end

---@param before string
---@param after string
---@return boolean
local function grants_here(before, after)
	local clause = before:match("[^.,]*$"):gsub("^%s+", "")
	local using, granting = last_match(clause, USING_BEFORE), last_match(clause, GRANTING_BEFORE)
	-- "Cannot inflict" and "while you are" deny the verb that follows them at once.
	if last_match(after, USING_AFTER) or (using and (not granting or granting < using + 12)) then
		return false
	elseif granting then
		return true
	end
	local stands_alone = clause == "" and after:find("^%a*$") ~= nil
	local is_adjective = after:find("^e?d ") or after:find("^ing ")
	return stands_alone or (not is_adjective and last_match(after, GRANTING_AFTER) ~= nil)
end

---@param text string In lower case
---@param stem string
---@return boolean
function M.grants(text, stem)
	local from, to = text:find(stem, 1, true)
	while from do
		if grants_here(text:sub(1, from - 1), text:sub(to + 1)) then
			return true
		end
		from, to = text:find(stem, to + 1, true)
	end
	return false
end

return M
