-- Cluster jewels that can exist.

local compat_items = require("bridge.pob.compat.items")
local core = require("bridge.core")
local craft = require("bridge.build.item.craft")
local lines = require("bridge.build.item.lines")
local pool = require("bridge.build.item.pool")

local M = {}

---@class ClusterEnchant
---@field id string
---@field name string
---@field base string
---@field jewel table PoB's entry for the base
---@field skill table PoB's entry for the enchantment
---@field mods PoolMod[]
---@field notables table<string, PoolMod>

local SOCKET_LINES =
	{ Large = "2 Added Passive Skills are Jewel Sockets", Medium = "1 Added Passive Skill is a Jewel Socket" }

---@return ClusterEnchant[] enchants Those that drop today, which are those with notables
function M.enchants()
	if not compat_items.has_cluster_jewels() then
		core.fail("Only Path of Exile 1 has cluster jewels.")
	end
	local enchants = {}
	for _, base in ipairs(core.sorted_keys(data.clusterJewels.jewels)) do
		local jewel = data.clusterJewels.jewels[base]
		for _, id in ipairs(core.sorted_keys(jewel.skills)) do
			local skill = jewel.skills[id]
			local mods, notables = pool.of(base, { [skill.tag] = true }), {}
			for _, mod in ipairs(mods) do
				local notable = mod.lines[1]:match("^1 Added Passive Skill is (.+)")
				if notable then
					notables[notable] = mod
				end
			end
			enchants[#enchants + 1] = next(notables)
				and {
					id = id,
					name = skill.name,
					base = base,
					jewel = jewel,
					skill = skill,
					mods = mods,
					notables = notables,
				}
		end
	end
	return enchants
end

---@param query string An id, a name, or what the small passives grant
---@return ClusterEnchant
function M.find_enchant(query)
	local enchants = M.enchants()
	local text = query:gsub("^[Aa]dded [Ss]mall [Pp]assive [Ss]kills grant: *", "")
	local function is_named(enchant)
		return core.fold(enchant.id) == core.fold(text) or core.fold(enchant.name) == core.fold(text)
	end
	local function grants(enchant)
		return lines.shape(enchant.skill.stats[1]) == lines.shape(text)
	end
	local function has_words(enchant)
		return lines.has_words(enchant.base .. enchant.name .. table.concat(enchant.skill.stats), text)
	end
	local function ids(list)
		return core.pluck(list, "id")
	end
	for _, matches in ipairs({ is_named, grants, has_words }) do
		local found = core.filter(enchants, function(enchant)
			return matches(enchant)
		end)
		if found[2] then
			core.fail("%q fits several enchantments: %s.", text:sub(1, 80), core.some(ids(found), 10))
		elseif found[1] then
			return found[1]
		end
	end
	local names = core.pluck(enchants, "name")
	local problem = "No cluster jewel has the enchantment %q.%s list_cluster_jewel_options shows them."
	error(core.failure(problem, text:sub(1, 80), core.suggest(text, names)), 0)
end

---@param enchant ClusterEnchant
---@param query string
---@return PoolMod
local function find_notable(enchant, query)
	for name, mod in pairs(enchant.notables) do
		if core.fold(name) == core.fold(query) or mod.id == query then
			return mod
		end
	end
	local problem = "%q cannot roll on a %s of %s. These can: %s."
	local names = table.concat(core.sorted_keys(enchant.notables), ", ")
	error(core.failure(problem, query:sub(1, 80), enchant.base, enchant.name, names), 0)
end

---@param choices { enchant: string, count: integer?, notables: string[]?, affixes: string[]? }
---@return Item
function M.make(choices)
	local enchant = M.find_enchant(choices.enchant)
	local jewel, count = enchant.jewel, choices.count or enchant.jewel.minNodes
	if count < jewel.minNodes or count > jewel.maxNodes then
		core.fail("A %s adds %d to %d passives, not %d.", enchant.base, jewel.minNodes, jewel.maxNodes, count)
	end
	local mods = core.map(choices.notables or {}, function(name)
		return find_notable(enchant, name)
	end)
	for _, id in ipairs(choices.affixes or {}) do
		table.insert(mods, pool.find(enchant.mods, id, enchant.base))
	end
	local enchants = { ("Adds %d Passive Skills"):format(count), SOCKET_LINES[jewel.size] }
	core.append(enchants, enchant.skill.enchant)
	return (craft.item({ base = enchant.base, rarity = "RARE", name = enchant.name, mods = mods, enchants = enchants }))
end

return M
