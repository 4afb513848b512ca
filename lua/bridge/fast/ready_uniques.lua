-- A scan of uniques makes some five hundred variants from their text. They are the same for every build, so an idle
-- engine makes them ahead.

local core = require("bridge.core")
local native = require("native")
local scan = require("bridge.gear.uniques")
local session = require("bridge.pob.session")
local uniques = require("bridge.build.item.uniques")

local M = { name = "uniques made ahead" }

---How long an idle engine works before it looks for a request.
local STEP_MS = 20

---@param name string
---@param variants string[]?
---@return string
local function key_of(name, variants)
	return variants and name .. "|" .. table.concat(variants, "|") or name
end

---What a scan of every slot may ask for.
---@return { name: string, variants: string[]? }[]
local function usual_choices()
	local choices = {}
	for _, unique in ipairs(core.filter(uniques.list(), uniques.obtainable)) do
		local variants = uniques.current_variants(unique)
		if not variants[2] then
			table.insert(choices, { name = unique.name })
		elseif #variants <= scan.MOST_VARIANTS then
			for _, variant in ipairs(variants) do
				table.insert(choices, { name = unique.name, variants = { variant.name } })
			end
		end
	end
	return choices
end

function M.install()
	local make, prepare = uniques.to_try, session.prepare
	---@type table<string, Item>
	local ready = {}
	local waiting = nil

	---@diagnostic disable-next-line: duplicate-set-field
	uniques.to_try = function(name, variants)
		return ready[key_of(name, variants)] or make(name, variants)
	end

	---@diagnostic disable-next-line: duplicate-set-field
	session.prepare = function()
		if not prepare() then
			return false
		end
		waiting = waiting or usual_choices()
		local deadline = native.now() + STEP_MS
		while waiting[1] and native.now() < deadline do
			local choice = table.remove(waiting)
			-- The scan itself will say why one cannot be made.
			local ok, item = pcall(make, choice.name, choice.variants)
			ready[key_of(choice.name, choice.variants)] = ok and item or nil
		end
		return not waiting[1]
	end
end

return M
