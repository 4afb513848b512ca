//! The `native` module: what Lua cannot do for itself. `lua/types/native.lua` describes it.

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Instant, UNIX_EPOCH};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::{GzEncoder, ZlibEncoder};
use mlua::{BorrowedBytes, Function, Lua, Table};

use super::bytecode::Compiler;
use super::vm::Blueprint;
use super::{Bytes, FastPaths};
use crate::model::document::{self, Carried, Element};
use crate::model::{Job, names};

/// Above PoB's largest jewel table.
const MAX_INFLATED: u64 = 512 << 20;

/// PoB's convention for a result that may fail: the value, or nil and a message.
type Fallible<T> = (Option<T>, Option<String>);

fn fallible<T>(result: Result<T, impl ToString>) -> Fallible<T> {
    match result {
        Ok(value) => (Some(value), None),
        Err(error) => (None, Some(error.to_string())),
    }
}

pub fn module(lua: &Lua, blueprint: &Blueprint) -> mlua::Result<Table> {
    let native = lua.create_table()?;
    let fast_paths = blueprint.setup.fast_paths.clone();
    let allows = move |_: &Lua, (name, is_harmless): (String, bool)| {
        Ok(match &fast_paths {
            FastPaths::None => false,
            FastPaths::Harmless => is_harmless,
            FastPaths::AllBut(off) => !off.contains(&name),
        })
    };
    native.set("allows_fast_path", lua.create_function(allows)?)?;
    native.set("is_recorder", blueprint.is_recorder)?;
    native.set("bytes", lua.create_function(|_, bytes: BorrowedBytes| Ok(Bytes(bytes.to_vec())))?)?;
    add_files(lua, &native, &blueprint.install.script_dir)?;
    add_loaders(lua, &native, blueprint)?;
    add_compression(lua, &native)?;
    add_documents(lua, &native)?;

    native.set("time_limit", blueprint.time_limit.as_millis() as f64)?;
    let is_cancelled = |lua: &Lua, ()| Ok(lua.app_data_ref::<Job>().is_some_and(|job| job.is_cancelled()));
    native.set("is_cancelled", lua.create_function(is_cancelled)?)?;
    let booted = Instant::now();
    native.set("now", lua.create_function(move |_, ()| Ok(booted.elapsed().as_millis() as f64))?)?;
    let closest = |_: &Lua, (name, candidates, limit): (String, Vec<String>, usize)| {
        Ok(names::closest(&name, &candidates, limit).into_iter().map(str::to_owned).collect::<Vec<_>>())
    };
    native.set("closest", lua.create_function(closest)?)?;
    Ok(native)
}

fn add_files(lua: &Lua, native: &Table, script_dir: &Path) -> mlua::Result<()> {
    let root = script_dir.to_owned();
    native.set("exists", lua.create_function(move |_, path: String| Ok(root.join(path).is_file()))?)?;

    let root = script_dir.to_owned();
    let read =
        move |lua: &Lua, path: String| fs::read(root.join(path)).ok().map(|bytes| lua.create_string(bytes)).transpose();
    native.set("read", lua.create_function(read)?)?;

    let root = script_dir.to_owned();
    let list = move |lua: &Lua, folder: String| {
        let entries = lua.create_table()?;
        for entry in fs::read_dir(root.join(folder)).into_iter().flatten().flatten() {
            let Ok(metadata) = entry.path().metadata() else { continue };
            let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            let row = lua.create_table()?;
            row.set("name", entry.file_name().to_string_lossy())?;
            row.set("modified", modified.unwrap_or_default().as_secs_f64())?;
            row.set("is_folder", metadata.is_dir())?;
            entries.push(row)?;
        }
        Ok(entries)
    };
    native.set("list", lua.create_function(list)?)
}

fn add_loaders(lua: &Lua, native: &Table, blueprint: &Blueprint) -> mlua::Result<()> {
    let compiler = Rc::new(Compiler::new(lua, blueprint.bytecode_dir.clone())?);
    let loader = |root: PathBuf| {
        let compiler = compiler.clone();
        lua.create_function(move |lua, path: String| -> mlua::Result<Fallible<Function>> {
            Ok(match fs::read(root.join(&path)) {
                Ok(source) => fallible(compiler.compile(lua, &source, &path)),
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => (None, None),
                Err(error) => (None, Some(format!("{path}: {error}"))),
            })
        })
    };
    native.set("load", loader(blueprint.install.script_dir.clone())?)?;
    native.set("load_library", loader(blueprint.install.lua_dir.clone())?)?;
    let compile =
        move |lua: &Lua, (text, name): (BorrowedBytes, String)| Ok(fallible(compiler.compile(lua, &text, &name)));
    native.set("compile", lua.create_function(compile)?)
}

fn add_compression(lua: &Lua, native: &Table) -> mlua::Result<()> {
    let inflate = |lua: &Lua, bytes: BorrowedBytes| {
        let mut inflated = Vec::new();
        Ok(match ZlibDecoder::new(&bytes[..]).take(MAX_INFLATED).read_to_end(&mut inflated) {
            Ok(length) if length == 0 || length as u64 == MAX_INFLATED => (None, Some("empty or too large".to_owned())),
            Ok(_) => (Some(lua.create_string(inflated)?), None),
            Err(error) => (None, Some(error.to_string())),
        })
    };
    native.set("inflate", lua.create_function(inflate)?)?;

    let deflate = |lua: &Lua, (bytes, gzip): (BorrowedBytes, Option<bool>)| {
        let deflated = if gzip == Some(true) {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
            encoder.write_all(&bytes).and_then(|()| encoder.finish())
        } else {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::best());
            encoder.write_all(&bytes).and_then(|()| encoder.finish())
        };
        lua.create_string(deflated?)
    };
    native.set("deflate", lua.create_function(deflate)?)
}

fn add_documents(lua: &Lua, native: &Table) -> mlua::Result<()> {
    let limits = [
        ("groups", document::MAX_GROUPS),
        ("gems", document::MAX_GEMS),
        ("gems_in_group", document::MAX_GEMS_IN_GROUP),
    ];
    native.set("most", lua.create_table_from(limits)?)?;
    // Lua cuts text by bytes, so a name may end in half a character.
    let excess = |_: &Lua, xml: BorrowedBytes| Ok(document::check_limits(&String::from_utf8_lossy(&xml)).err());
    native.set("excess", lua.create_function(excess)?)?;
    let carry_over = |_: &Lua, versions: (BorrowedBytes, BorrowedBytes, BorrowedBytes)| {
        let [original, before, after] = [&versions.0, &versions.1, &versions.2].map(|xml| String::from_utf8_lossy(xml));
        let Carried { xml, dropped } = document::carry_over(&original, &before, &after);
        Ok((xml, dropped))
    };
    native.set("carry_over", lua.create_function(carry_over)?)?;
    let read = |lua: &Lua, xml: BorrowedBytes| as_pob_reads(lua, &Element::parse(&String::from_utf8_lossy(&xml)));
    native.set("read_xml", lua.create_function(read)?)
}

fn as_pob_reads(lua: &Lua, element: &Element) -> mlua::Result<Table> {
    let table = lua.create_table_with_capacity(element.children.len(), 3)?;
    table.raw_set("elem", element.name)?;
    let attributes = element.attributes.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    table.raw_set("attrib", lua.create_table_from(attributes)?)?;
    if !element.text.is_empty() {
        table.raw_push(element.text.as_str())?;
    }
    for child in element.children.iter().filter(|child| child.name != document::COMMENT) {
        table.raw_push(as_pob_reads(lua, child)?)?;
    }
    if table.raw_len() == 0 {
        table.raw_set("empty", true)?;
    }
    Ok(table)
}
