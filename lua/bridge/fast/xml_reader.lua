-- Reads a build's XML in Rust. PoB's own reader takes time by the cube of a stretch of blank space.

local native = require("native")

local M = { name = "native XML reader" }

function M.install()
	local parse = common.xml.ParseXML
	local sample = parse('<a b="c">d<e/></a>')
	local root = sample and sample[1] or {}
	if not (root.elem == "a" and root.attrib.b == "c" and root[1] == "d" and root[2].empty) then
		return false
	end
	common.xml.ParseXML = function(text)
		return { native.read_xml(text) }
	end
	return true
end

return M
