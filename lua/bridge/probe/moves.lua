-- What each part of the game hands to src/search/. src/model/moves.rs explains the fields.

local M = {}

---@class Move
---@field id string
---@field name string
---@field family string?
---@field details table?
---@field probe table[]?
---@field edits table[]
---@field inexact boolean?
---@field points integer?
---@field claims Claim[]?
---@field buys Ware[]?
---@field least_gain number?
---@field is_keystone boolean?
---@field blind boolean?
---@field breaks string[]?
---@field unmeasured string[]?
---@field unmeasured_lost string[]?

---@class Ware What a move has the player get. src/model/ware.rs has the fields of each kind
---@field kind "unique"|"gem"|"ingredient"|"rare"|"craft"|"special"
---@field [string] any

---More than ever hang on one passive.
local ROOM_FOR_ALL = 1000

---@param id integer
---@param room integer
---@return Claim
function M.passive_claim(id, room)
	return { key = "passive " .. id, room = room }
end

---Each passive of a path for itself, and a share of the allocated ones that it touches.
---@param path Node[]
---@return Claim[]
function M.path_claims(path)
	local claims = {}
	for _, node in ipairs(path) do
		table.insert(claims, M.passive_claim(node.id, 1))
		for _, other in ipairs(node.linked) do
			claims[#claims + 1] = other.alloc and M.passive_claim(other.id, ROOM_FOR_ALL) or nil
		end
	end
	return claims
end

---@param names string[] Of oils, emotions, runes or tattoos
---@return Ware[]
function M.ingredients(names)
	local wares = {}
	for index, name in ipairs(names) do
		wares[index] = { kind = "ingredient", name = (name:gsub(" Oil$", "")) }
	end
	return wares
end

---A number that sorts as text in the order that it has as a number.
---@param id integer
---@return string
function M.sortable(id)
	return ("%08d"):format(id)
end

---@param lines string[]
---@return string
function M.stats(lines)
	return (table.concat(lines, " / "):gsub("%s*\n%s*", " "))
end

---The level that advice must stay within: the caller's, or else the character's.
---@param build Build
---@param max_level integer?
---@return integer
function M.level_limit(build, max_level)
	return max_level or build.characterLevelAutoMode and 100 or build.characterLevel
end

return M
