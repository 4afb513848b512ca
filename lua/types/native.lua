---@meta native

---What src/engine/native.rs gives to Lua. Paths are relative to PoB's script folder.
---@class Native
---@field allows_fast_path fun(name: string, is_harmless: boolean?): boolean
---@field is_recorder boolean This state records formulas
---@field bytes fun(bytes: string): userdata For a reply, in which a string would be taken for text
---@field exists fun(path: string): boolean
---@field read fun(path: string): string?
---@field list fun(folder: string): { name: string, modified: number, is_folder: boolean }[]
---@field load fun(path: string): function?, string? Compiles a script
---@field load_library fun(path: string): function?, string? The same, from PoB's folder of Lua libraries
---@field compile fun(text: string, name: string): function?, string? Through the bytecode cache
---@field inflate fun(bytes: string): string?, string?
---@field deflate fun(bytes: string, gzip: boolean?): string
---@field now fun(): number Milliseconds since boot
---@field closest fun(name: string, candidates: string[], limit: integer): string[]
---@field time_limit number Milliseconds after which a request is given up
---@field is_cancelled fun(): boolean Whether the caller has withdrawn the request
---@field most { groups: integer, gems: integer, gems_in_group: integer } Limits of a skill set
---@field excess fun(xml: string): string? The limit of a build's size that it is past, in words
---@field carry_over fun(original: string, before: string, after: string): string, string[]
---@field read_xml fun(xml: string): table The root element, in PoB's form
local native

return native
