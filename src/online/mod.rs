//! The online services, a module for each, and the file formats that come with them.

pub(crate) mod census;
pub(crate) mod character;
pub(crate) mod claude;
pub(crate) mod ladder;
pub(crate) mod pathofexile;
pub(crate) mod planner;
pub(crate) mod prices;
pub(crate) mod quests;
pub mod share;
pub(crate) mod trade;

use std::time::Duration;

use url::Url;

use crate::model::{Error, Result};
use crate::net::Fetched;

/// `base` with `query` attached and escaped.
fn address(base: &str, query: &[(&str, &str)]) -> Result<Url> {
    let url = if query.is_empty() { Url::parse(base) } else { Url::parse_with_params(base, query) };
    url.map_err(|error| Error::internal(format!("{base} is not an address: {error}.")))
}

/// How old the data behind one answer is, and why if it is older than it should be.
#[derive(Debug, Default)]
pub(crate) struct Freshness {
    pub age: Duration,
    stale: Option<Error>,
}

impl Freshness {
    fn take<T>(&mut self, fetched: Fetched<T>) -> T {
        self.age = self.age.max(fetched.age);
        self.stale = self.stale.take().or(fetched.stale);
        fetched.value
    }

    pub fn warning(&self) -> Option<String> {
        let age = match self.age.as_secs() / 60 {
            minutes @ ..120 => format!("{minutes} minutes"),
            minutes @ ..2880 => format!("{} hours", minutes / 60),
            minutes => format!("{} days", minutes / 1440),
        };
        self.stale.as_ref().map(|cause| format!("These figures are {age} old. {cause}"))
    }
}

/// A recorded reply from the material beside the repository.
#[cfg(test)]
fn recording(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../shared/reference/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
