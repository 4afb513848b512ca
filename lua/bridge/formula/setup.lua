-- Makes a Lua state the recorder, as it boots.

local calculator = require("bridge.probe.calculator")
local compat = require("bridge.pob.compat")
local core = require("bridge.core")
local recorder = require("bridge.formula.init")
local session = require("bridge.pob.session")
local sources = require("bridge.formula.sources")
local tape = require("bridge.formula.tape")
local unread = require("bridge.fast.unread")

local M = {}

---A variable that is 0 stands for no modifier, which this one look-up would find all the same.
local function hide_absent_mods()
	for _, class in ipairs({ compat.class("ModDB"), compat.class("ModList") }) do
		local has_mod = rawget(class, "HasModInternal")
		class.HasModInternal = has_mod
			and function(store, kind, flags, keywords, source, ...)
				local names, view = core.set_of({ ... }), { parent = store.parent, mods = {} }
				for name in pairs(names) do
					view.mods[name] = core.filter(store.mods and store.mods[name] or store, function(mod)
						return mod.name == name and not (tape.is_live(mod.value) and mod.value == 0)
					end)
					core.append(view, view.mods[name])
				end
				return has_mod(view, kind, flags, keywords, source, ...)
			end
	end
end

---@param hooks Hooks Those of any other state
---@return Hooks
function M.hooks(hooks)
	return {
		before_launch = function()
			tape.install()
			sources.install()
			hooks.before_launch()
		end,
		before_init = hooks.before_init,
		after_init = function()
			hooks.after_init()
			recorder.can_watch = unread.find_look_ups()
			hide_absent_mods()
			-- It has no use for the item databases, which other engines load then.
			---@diagnostic disable-next-line: duplicate-set-field
			session.prepare = function()
				calculator.ready(session.build, { "CombinedDPS" })
				return true
			end
		end,
	}
end

return M
