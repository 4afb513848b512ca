-- PoB's calculations are long, branchy and run a few times each. Compiling them takes LuaJIT longer than
-- it saves, and doubles the time of a load.

local M = { name = "no trace compiler" }

function M.install()
	jit.off()
end

return M
