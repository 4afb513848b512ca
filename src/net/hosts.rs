//! The sites that the program may contact, and how often.

use url::Url;

/// Serves PoB's files, about a thousand for one download.
const UNLIMITED: &str = "raw.githubusercontent.com";

const ENDPOINTS: &[Endpoint] = &[
    Endpoint { name: "pathofexile.com", per_minute: 10 },
    Endpoint { name: "poe.ninja", per_minute: 20 },
    Endpoint { name: "poe2db.tw", per_minute: 30 },
    Endpoint { name: "poedb.tw", per_minute: 30 },
    Endpoint { name: "pobb.in", per_minute: 30 },
    Endpoint { name: "pob.codes", per_minute: 30 },
    Endpoint { name: "maxroll.gg", per_minute: 30 },
    Endpoint { name: "pastebin.com", per_minute: 30 },
    Endpoint { name: "pastebinp.com", per_minute: 30 },
    Endpoint { name: "rentry.co", per_minute: 30 },
    Endpoint { name: "rentry.org", per_minute: 30 },
];

/// A site, with its `www.` and `api.` hosts.
#[derive(Debug, Clone, Copy)]
pub(super) struct Endpoint {
    pub name: &'static str,
    pub per_minute: u32,
}

pub(super) fn is_known(url: &Url) -> bool {
    url.scheme() == "https" && url.port().is_none() && (url.host_str() == Some(UNLIMITED) || endpoint(url).is_some())
}

pub(super) fn endpoint(url: &Url) -> Option<Endpoint> {
    let host = url.host_str()?;
    let site = host.strip_prefix("www.").or_else(|| host.strip_prefix("api.")).unwrap_or(host);
    ENDPOINTS.iter().find(|endpoint| endpoint.name == site).copied()
}
