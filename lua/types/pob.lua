---@meta

-- What the bridge sees of PoB. Its objects change between releases, so their fields stay open.

---@alias Build table<string, any> PoB's build mode, with its tabs and tree spec
---@alias Item table<string, any>
---@alias Node table<string, any>
---@alias Spec table<string, any> A passive tree with its allocation
---@alias Slot table<string, any>
---@alias Group table<string, any> A socket group
---@alias Gem table<string, any> A gem in a socket group
---@alias Skill table<string, any> An active skill in a calculation
---@alias Env table<string, any> The state of one calculation
---@alias Output table<string, any> The results of one calculation

---@type any
local open

_G.AND64 = open
_G.buildSites = open
_G.calcLib = open
_G.colorCodes = open
_G.common = open
_G.copyTable = open
_G.data = open
_G.GetVirtualScreenSize = open
_G.GlobalCache = open
_G.GlobalGemAssignments = open
_G.isValueInArray = open
_G.isValueInTable = open
_G.itemLib = open
_G.KeywordFlag = open
_G.latestTreeVersion = open
_G.launch = open
_G.liveTargetVersion = open
_G.main = open
_G.MatchKeywordFlags = open
_G.ModFlag = open
_G.modLib = open
_G.murmurHash2 = open
_G.new = open
_G.round = open
_G.sanitiseText = open
_G.SkillType = open
_G.treeVersionList = open
_G.treeVersions = open
_G.wipeGlobalCache = open
_G.wipeTable = open
