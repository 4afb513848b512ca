//! One Lua state with PoB booted in it.

use std::path::PathBuf;
use std::time::Duration;

use mlua::serde::SerializeOptions;
use mlua::{Function, Lua, LuaOptions, LuaSerdeExt, StdLib, Table};
use serde::Deserialize;

use super::brake::{Brake, Fitted};
use super::plain::Plain;
use super::{Request, Setup, native};
use crate::install::Install;
use crate::model::{Error, ErrorKind, Job, Result};

/// Read from disk in debug builds, embedded in release builds.
#[derive(rust_embed::Embed)]
#[folder = "lua"]
struct Scripts;

/// All that it takes to boot a state.
#[derive(Clone)]
pub struct Blueprint {
    pub install: Install,
    pub setup: Setup,
    pub bytecode_dir: Option<PathBuf>,
    pub memory_limit: usize,
    /// Of one request.
    pub time_limit: Duration,
    /// Its calculations can be traced, and are slower for it.
    pub is_recorder: bool,
}

pub struct Vm {
    /// Before `lua`, so that it is dropped first.
    _brake: Fitted,
    lua: Lua,
    dispatch: Function,
    /// Set when the state can no longer be trusted and must be replaced.
    pub retired: bool,
    /// The id of the revision that the state is known to hold.
    pub held: Option<u32>,
    has_loaded: bool,
}

#[derive(Deserialize)]
struct Failure {
    message: String,
    missing: Option<Vec<PathBuf>>,
    needs_update: Option<bool>,
}

/// Changes with any of our own scripts.
pub fn bridge_digest() -> u64 {
    let digest = |name: &str| Scripts::get(name).map_or(0, |file| xxhash_rust::xxh3::xxh3_64(&file.data));
    Scripts::iter().fold(0, |sum: u64, name| sum.wrapping_add(digest(&name)))
}

impl Vm {
    pub fn boot(blueprint: &Blueprint, brake: &Brake) -> Result<Self> {
        let mut vm = Self::new(blueprint, brake).map_err(|error| crashed(&error.to_string()))?;
        vm.call(&Request::new("boot.start", Default::default()), &Job::default()).map_err(|error| {
            let install = &blueprint.install;
            let message = format!(
                "Path of Building {} in {} did not start. {error} Run `pathofbuilding-mcp doctor`.",
                install.version,
                install.script_dir.display()
            );
            Error { message, ..error }
        })?;
        Ok(vm)
    }

    fn new(blueprint: &Blueprint, brake: &Brake) -> mlua::Result<Self> {
        // SAFETY: beyond the safe libraries this opens `debug`, with which the compatibility layer
        // reads parameter names, and `ffi`. Only PoB's code and ours run here; builds arrive as data.
        let lua = unsafe { Lua::unsafe_new_with(StdLib::ALL, LuaOptions::default()) };
        lua.set_memory_limit(blueprint.memory_limit)?;
        lua.register_module("native", native::module(&lua, blueprint)?)?;

        let package: Table = lua.globals().get("package")?;
        let preloaded: Function = package.get::<Table>("loaders")?.get(1)?;
        package.set("loaders", [preloaded, lua.create_function(|lua, name: String| own_module(lua, &name))?])?;
        let dispatch = lua.load("return require('bridge')").eval()?;
        let _brake = brake.fit(&lua, blueprint.memory_limit)?;
        Ok(Self { _brake, lua, dispatch, retired: false, held: None, has_loaded: false })
    }

    /// Whether the request would meet no build in this state but its own.
    pub fn is_clean_for(&self, request: &Request) -> bool {
        !self.has_loaded || self.held.is_some() && self.held == request.revision.as_ref().map(|revision| revision.id.0)
    }

    pub fn call(&mut self, request: &Request, job: &Job) -> Result<Plain> {
        // Stays set if the call panics or fails outside the dispatcher's care.
        self.retired = true;
        self.lua.set_app_data(job.clone());
        let reply = self.dispatch(request);
        self.lua.remove_app_data::<Job>();
        reply.unwrap_or_else(|error| Err(crashed(&error.to_string())))
    }

    fn dispatch(&mut self, request: &Request) -> mlua::Result<Result<Plain>> {
        let lua = &self.lua;
        let nil_for_absent = SerializeOptions::new()
            .serialize_none_to_null(false)
            .serialize_unit_to_null(false)
            .set_array_metatable(false);
        let args = lua.to_value_with(&*request.args, nil_for_absent)?;
        let revision = request.revision.as_ref();
        let reply: Table = lua.scope(|scope| {
            let read_xml = scope.create_function(|lua, ()| lua.create_string(revision.map_or("", |held| &held.xml)))?;
            self.dispatch.call((request.method, args, revision.map(|held| held.id.0), read_xml))
        })?;
        (self.retired, self.held) = (reply.get("retire")?, reply.get("held")?);
        self.has_loaded |= reply.get::<Option<bool>>("has_loaded")?.unwrap_or(true);

        if let Some(message) = reply.get::<Option<mlua::LuaString>>("crash")? {
            // The message may quote a build; the traceback only names code.
            tracing::warn!(method = request.method, traceback = reply.get::<Option<String>>("traceback")?, "Lua error");
            let error = crashed(&message.to_string_lossy());
            let absent = reply.get::<Option<Vec<PathBuf>>>("absent")?.filter(|paths| !paths.is_empty());
            return Ok(Err(Error { kind: absent.map_or(ErrorKind::Engine, ErrorKind::MissingData), ..error }));
        }
        if let Some(Failure { message, missing, needs_update }) =
            Option::deserialize(Plain::copy(reply.get("failure")?)?).map_err(mlua::Error::external)?
        {
            let kind = if needs_update.is_some() { ErrorKind::PobTooOld } else { ErrorKind::Input };
            return Ok(Err(Error::new(missing.map_or(kind, ErrorKind::MissingData), message)));
        }
        Plain::copy(reply.get("value")?).map(Ok)
    }

    pub fn memory(&self) -> usize {
        self.lua.used_memory()
    }
}

fn own_module(lua: &Lua, name: &str) -> mlua::Result<Option<Function>> {
    let path = format!("{}.lua", name.replace('.', "/"));
    Scripts::get(&path).map(|file| lua.load(&*file.data).set_name(format!("@lua/{path}")).into_function()).transpose()
}

fn crashed(message: &str) -> Error {
    if message.contains("not enough memory") {
        return Error::engine("Path of Building ran out of memory on this call.");
    }
    let first_line: String = message.lines().next().unwrap_or_default().chars().take(400).collect();
    Error::engine(format!("Path of Building hit an error: {}.", first_line.trim_end_matches('.')))
}
