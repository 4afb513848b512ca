//! The sites that the program may contact.

use url::Url;

const KNOWN: &[&str] = &[
    "api.pathofexile.com",
    "api.pob.codes",
    "maxroll.gg",
    "pastebin.com",
    "pastebinp.com",
    "pathofexile.com",
    "pob.codes",
    "pobb.in",
    "poe.ninja",
    "poe2db.tw",
    "poedb.tw",
    "raw.githubusercontent.com",
    "rentry.co",
    "rentry.org",
];

pub(super) fn is_known(url: &Url) -> bool {
    url.scheme() == "https"
        && url.port().is_none()
        && url.host_str().is_some_and(|host| KNOWN.contains(&host.strip_prefix("www.").unwrap_or(host)))
}
