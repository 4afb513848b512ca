# PoB's globals, for selene. `new` and `LoadModule` are left out on purpose: they differ between
# generations of PoB, so only bridge/compat.lua may reach them.
---
base: lua51
globals:
  bit: { any: true }
  buildSites: { any: true }
  calcLib: { any: true }
  colorCodes: { any: true }
  common: { any: true }
  copyTable: { any: true }
  data: { any: true }
  GlobalCache: { any: true }
  isValueInArray: { any: true }
  isValueInTable: { any: true }
  itemLib: { any: true }
  jit: { any: true }
  KeywordFlag: { any: true }
  latestTreeVersion: { any: true }
  launch: { any: true }
  liveTargetVersion: { any: true }
  main: { any: true }
  ModFlag: { any: true }
  modLib: { any: true }
  murmurHash2: { any: true }
  round: { any: true }
  sanitiseText: { any: true }
  SkillType: { any: true }
  StripEscapes: { any: true }
  treeVersionList: { any: true }
  treeVersions: { any: true }
  wipeGlobalCache: { any: true }
  wipeTable: { any: true }
  # LuaJIT's forms of these, which selene's Lua 5.1 lacks.
  collectgarbage:
    args: [{ type: string, required: false }, { type: number, required: false }]
  debug.setupvalue:
    args: [{ type: function }, { type: number }, { type: any }]
  table.move:
    args: [{ type: table }, { type: number }, { type: number }, { type: number }, { type: table }]
