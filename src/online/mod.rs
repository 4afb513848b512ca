//! The online services, a module for each.

pub mod share;

use url::Url;

use crate::model::{Error, Result};

/// `base` with `query` attached and escaped.
fn address(base: &str, query: &[(&str, &str)]) -> Result<Url> {
    let url = if query.is_empty() { Url::parse(base) } else { Url::parse_with_params(base, query) };
    url.map_err(|error| Error::internal(format!("{base} is not an address: {error}.")))
}
