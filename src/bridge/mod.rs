//! A typed function for each call of `lua/bridge/`, and the plain data that it returns.

/// Declares calls whose arguments go to Lua under their own names.
macro_rules! calls {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $kind:ty),*) -> $reply:ty = $method:literal;)*) => {$(
        $(#[$doc])*
        pub fn $name($($argument: $kind),*) -> $crate::bridge::Call<$reply> {
            $crate::bridge::Call::new($method, serde_json::json!({ $(stringify!($argument): $argument),* }))
        }
    )*};
}

pub mod build;
pub mod catalogue;
pub mod character;
pub mod formula;
pub mod gear;
pub mod gems;
pub mod jewels;
pub mod online;
pub mod review;
pub mod session;
pub mod tree;

use std::marker::PhantomData;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::engine::{Plain, Request};
use crate::model::{Error, Result, Revision, Tweak};

/// A request whose reply is a `T`.
pub struct Call<T> {
    pub request: Request,
    reply: PhantomData<fn() -> T>,
}

/// What can be seen in a probe without calculating it.
#[derive(Deserialize)]
pub struct Inspection {
    /// Only a real edit gives the right numbers.
    pub inexact: bool,
    /// No player could do this, and PoB's numbers for it would be fiction.
    pub impossible: bool,
    pub breaks: Vec<String>,
    pub unmeasured: Vec<String>,
    pub unmeasured_lost: Vec<String>,
    /// Ticked conditions that the change mentions, with no source in the build or in the change.
    pub leans_on: Vec<String>,
}

calls! {
    fn inspect(probes: &[&[Tweak]]) -> Vec<Inspection> = "probe.inspect.probes";
}

impl<T: DeserializeOwned> Call<T> {
    fn new(method: &'static str, args: Value) -> Self {
        Self { request: Request::new(method, args), reply: PhantomData }
    }

    /// The build that the function sees.
    #[must_use]
    pub fn on(self, revision: &Arc<Revision>) -> Self {
        Self { request: self.request.on(revision), ..self }
    }

    pub fn reply(&self, plain: Plain) -> Result<T> {
        let method = self.request.method;
        T::deserialize(plain).map_err(|error| Error::internal(format!("{method} gave an unexpected result: {error}")))
    }
}
