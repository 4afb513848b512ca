//! Compiles Lua, keeping the bytecode on disk: parsing is a third of PoB's boot.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Smaller scripts parse faster than a second file opens.
const SMALLEST_CACHED: usize = 8 << 10;

pub struct Compiler {
    /// One folder for each copy of PoB and one file for each script, so an update replaces its entries.
    cache: Option<PathBuf>,
    /// Bytecode is only good for the LuaJIT that made it.
    luajit: u64,
}

impl Compiler {
    pub fn new(lua: &Lua, cache: Option<PathBuf>) -> mlua::Result<Self> {
        let version: String = lua.load("return jit.version .. jit.arch").eval()?;
        Ok(Self { cache, luajit: xxh3_64(version.as_bytes()) })
    }

    pub fn compile(&self, lua: &Lua, source: &[u8], name: &str) -> mlua::Result<Function> {
        let Some(folder) = self.cache.as_ref().filter(|_| source.len() >= SMALLEST_CACHED) else {
            return parse(lua, source, name);
        };
        let path = folder.join(format!("{:016x}", xxh3_64(name.as_bytes())));
        // LuaJIT trusts bytecode blindly. One checksum over the source and the bytecode rules out
        // both a stale entry and a damaged one.
        let seed = xxh3_64_with_seed(source, self.luajit);
        let checksum = |bytecode: &[u8]| xxh3_64_with_seed(bytecode, seed).to_le_bytes();

        if let Ok(entry) = fs::read(&path)
            && let Some((stored, bytecode)) = entry.split_first_chunk()
            && *stored == checksum(bytecode)
        {
            return lua.load(bytecode).set_mode(ChunkMode::Binary).into_function();
        }
        let function = parse(lua, source, name)?;
        let bytecode = function.dump(false);
        let store = || -> std::io::Result<()> {
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&checksum(&bytecode))?;
            file.write_all(&bytecode)?;
            file.persist(&path)?;
            Ok(())
        };
        if let Err(error) = store() {
            tracing::debug!(%error, "bytecode not cached");
        }
        Ok(function)
    }
}

fn parse(lua: &Lua, source: &[u8], name: &str) -> mlua::Result<Function> {
    let source = source.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(source);
    // PoB's launcher reads a `#@` first line, which LuaJIT refuses. As a comment it keeps line numbers.
    let commented = source.starts_with(b"#").then(|| [b"--", source].concat());
    lua.load(commented.as_deref().unwrap_or(source))
        .set_name(format!("@{name}"))
        .set_mode(ChunkMode::Text)
        .into_function()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(compiler: &Compiler, lua: &Lua, source: &str) -> i64 {
        compiler.compile(lua, source.as_bytes(), "test.lua").unwrap().call(()).unwrap()
    }

    #[test]
    fn parses_the_syntax_of_current_pob() {
        let lua = Lua::new();
        let source = "\u{feff}#@ SimpleGraphic
            local total, text, absent = 0, 'a', nil
            for i = 1, 4 do
                if i != 2 && !absent then total += i else continue end
            end
            text ..= 'b'
            const double = |x| -> x * 2
            return double(total) + #text + (absent?.field ?? 1_000)";
        assert_eq!(run(&Compiler::new(&lua, None).unwrap(), &lua, source), 1018);
    }

    #[test]
    fn stale_and_damaged_entries_are_compiled_again() {
        let (lua, folder) = (Lua::new(), tempfile::tempdir().unwrap());
        let compiler = Compiler::new(&lua, Some(folder.path().to_owned())).unwrap();
        let script = |value: i64| format!("{}return {value}", " ".repeat(SMALLEST_CACHED));
        assert_eq!([1, 1, 2].map(|value| run(&compiler, &lua, &script(value))), [1, 1, 2]);

        let entry = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
        let whole = fs::read(&entry).unwrap();
        fs::write(&entry, &whole[..whole.len() - 3]).unwrap();
        assert_eq!(run(&compiler, &lua, &script(2)), 2);
        assert_eq!(fs::read(&entry).unwrap(), whole);
    }
}
