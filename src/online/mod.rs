//! The online services, a module for each, and the file formats that come with them.

pub(crate) mod character;
pub(crate) mod ladder;
pub(crate) mod pathofexile;
pub(crate) mod planner;
pub(crate) mod prices;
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

/// A name without case, spaces or punctuation, for comparing with what people type.
pub(crate) fn fold(name: &str) -> String {
    let plain = |c: char| match c {
        'ö' | 'ó' => 'o',
        'ä' | 'á' => 'a',
        'í' => 'i',
        other => other,
    };
    name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).map(plain).collect()
}

/// "Closest: A, B." or nothing.
pub(crate) fn closest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let wanted = fold(wanted);
    let likeness = |name: &str| {
        let name = fold(name);
        strsim::normalized_damerau_levenshtein(&wanted, &name) + if name.contains(&wanted) { 0.6 } else { 0.0 }
    };
    let mut scored: Vec<(f64, &str)> = names.into_iter().map(|name| (likeness(name), name)).collect();
    scored.retain(|(score, _)| *score > 0.55);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup();
    let names: Vec<&str> = scored.iter().take(3).map(|(_, name)| *name).collect();
    if names.is_empty() { String::new() } else { format!(" Closest: {}.", names.join(", ")) }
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

/// A recorded reply from the material beside the repository, where there is any.
#[cfg(test)]
fn recording(name: &str) -> Option<Vec<u8>> {
    std::fs::read(format!("{}/../shared/reference/samples/{name}", env!("CARGO_MANIFEST_DIR"))).ok()
}
