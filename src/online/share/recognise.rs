//! Share links in the forms in which people paste them.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::Url;

use super::{COPY_FROM_NINJA, Link, Site};
use crate::model::Game::{Poe1, Poe2};
use crate::model::{Error, Game, Result};

const MAX_LENGTH: usize = 4096;
const MAX_ID_LENGTH: usize = 100;
const MAX_WRAPPERS: usize = 3;

/// Hosts that make a link even without `https://`. Any other such text may be a relative path.
const HOSTS: &[&str] = &[
    "api.pob.codes",
    "google.com",
    "maxroll.gg",
    "mobalytics.gg",
    "pastebin.com",
    "pastebinp.com",
    "pathofexile.com",
    "pob.codes",
    "pobb.in",
    "poe.ninja",
    "poe2.ninja",
    "poe2db.tw",
    "poedb.tw",
    "rentry.co",
    "rentry.org",
    "youtube.com",
];

pub(super) fn link(text: &str) -> Result<Option<Link>> {
    let (mut links, errors): (Vec<_>, Vec<_>) = addresses_in(text).into_iter().map(resolve).partition(Result::is_ok);
    // Markdown repeats the address as the link's text.
    links.dedup_by(|a, b| a.as_ref().ok() == b.as_ref().ok());
    if links.len() > 1 {
        refuse!("That text holds links to several builds. Give one at a time.");
    }
    links.into_iter().chain(errors).next().transpose()
}

fn resolve(mut address: String) -> Result<Link> {
    for _ in 0..=MAX_WRAPPERS {
        let (scheme, rest) = address.split_once(':').unwrap_or_default();
        match scheme.to_ascii_lowercase().as_str() {
            "pob" => return protocol_link(Poe1, rest),
            "pob2" => return protocol_link(Poe2, rest),
            _ => {}
        }
        let url = Url::parse(&address).map_err(|error| Error::input(format!("That link is not valid: {error}.")))?;
        match redirect_target(&url) {
            Some(target) => address = target,
            None => return web_link(&url),
        }
    }
    Err(Error::input("That link only leads to other redirects. Open it in a browser and copy the final address."))
}

/// The addresses in `text`, each with a scheme and without the quotes, brackets or words around it.
fn addresses_in(text: &str) -> Vec<String> {
    // XML and JSON hold addresses too.
    if text.len() > MAX_LENGTH || ["<PathOfBuilding", "<?xml", "</", "{"].iter().any(|mark| text.contains(mark)) {
        return Vec::new();
    }
    let is_gap = |c: char| c.is_whitespace() || "\"'`<>()[]*“”‘’«»\u{feff}\u{200b}".contains(c);
    let words: Vec<&str> = text.split(is_gap).filter(|word| !word.is_empty()).collect();
    let addresses = words.iter().filter_map(|word| {
        let word = word.trim_end_matches(['.', ',', ';', '!']);
        let lower = word.to_ascii_lowercase();
        if ["http://", "https://", "pob:/", "pob:\\", "pob2:/", "pob2:\\"].iter().any(|start| lower.starts_with(start))
        {
            return Some(word.to_owned());
        }
        // "My Builds pobb.in/a.xml" is a path.
        let is_file = words.len() > 1 && lower.ends_with(".xml");
        let (host, _) = lower.split_once('/')?;
        (HOSTS.contains(&bare_host(host)) && !is_file).then(|| format!("https://{word}"))
    });
    addresses.collect()
}

fn bare_host(host: &str) -> &str {
    host.strip_prefix("www.").or_else(|| host.strip_prefix("m.")).unwrap_or(host)
}

fn redirect_target(url: &Url) -> Option<String> {
    let host = bare_host(url.host_str()?);
    let wraps =
        (host == "youtube.com" && url.path() == "/redirect") || (host.starts_with("google.") && url.path() == "/url");
    let (_, target) = url.query_pairs().find(|(key, _)| wraps && (key == "q" || key == "url"))?;
    addresses_in(&target).pop()
}

fn protocol_link(game: Game, rest: &str) -> Result<Link> {
    let rest = rest.split(['?', '#']).next().unwrap_or_default();
    let parts: Vec<&str> = rest.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
    // poe.ninja's button for a character: pob://poeninja/overview/code?account=…
    if parts.len() > 2 && parts[0].eq_ignore_ascii_case("poeninja") {
        return Err(ninja_character());
    }
    let [name, id] = parts[..] else {
        refuse!("A pob:// link has the form pob://SITE/ID. Paste the build's web link or its code.");
    };
    let site = match name.to_ascii_lowercase().as_str() {
        "pobbin" => Site::Pobbin,
        "pobcodes" => Site::PobCodes,
        "maxroll" => Site::Maxroll(game),
        "poeninja" => Site::Ninja(game),
        "pastebin" => Site::Pastebin,
        "pastebinproxy" => Site::PastebinProxy,
        "rentry" => Site::Rentry,
        "poedb" => Site::Poedb(Poe1),
        "poe2db" => Site::Poedb(Poe2),
        _ => return Err(unknown_site(name)),
    };
    with_id(site, id)
}

fn web_link(url: &Url) -> Result<Link> {
    let host = bare_host(url.host_str().unwrap_or_default());
    let mut path: Vec<&str> = url.path().split('/').filter(|part| !part.is_empty()).collect();
    if path.len() > 1 && path.last() == Some(&"raw") {
        path.pop();
    }
    let (site, id) = match (host, &path[..]) {
        ("pobb.in", ["u", user, id] | ["pob", "u", user, id] | ["u", user, id, "xml" | "json"]) => {
            return user_paste(user, id);
        }
        ("pobb.in", [id] | ["pob", id] | [id, "xml" | "json"]) => (Site::Pobbin, id),
        ("pob.codes", ["b", id]) | ("api.pob.codes", [id]) => (Site::PobCodes, id),
        ("maxroll.gg", ["poe", "pob", id] | ["poe", "api", "pob", id]) => (Site::Maxroll(Poe1), id),
        ("maxroll.gg", ["poe2", "pob", id] | ["poe2", "api", "pob", id]) => (Site::Maxroll(Poe2), id),
        ("poe.ninja" | "poe2.ninja", ["poe2", "pob", id] | ["poe2", "pob", "raw", id])
        | ("poe2.ninja", ["pob", id] | ["pob", "raw", id]) => (Site::Ninja(Poe2), id),
        ("poe.ninja", ["pob", id] | ["pob", "raw", id] | ["poe1", "pob", id] | ["poe1", "pob", "raw", id]) => {
            (Site::Ninja(Poe1), id)
        }
        ("pastebin.com", [id] | ["raw" | "dl" | "embed", id]) => (Site::Pastebin, id),
        ("pastebinp.com", [id] | ["raw", id]) => (Site::PastebinProxy, id),
        ("rentry.co" | "rentry.org", [id] | ["paste", id]) => (Site::Rentry, id),
        // The first part, where there is one, is the page's language.
        ("poedb.tw", ["pob", id] | [_, "pob", id]) => (Site::Poedb(Poe1), id),
        ("poe2db.tw", ["pob", id] | [_, "pob", id]) => (Site::Poedb(Poe2), id),
        _ => return Err(other_page(host, &path)),
    };
    with_id(site, id)
}

pub(super) fn with_id(site: Site, id: &str) -> Result<Link> {
    let id = percent_decode_str(id).decode_utf8_lossy();
    match id.split_once(':') {
        Some((user, id)) if site == Site::Pobbin => user_paste(user, id),
        _ => Ok(Link { site, id: checked_id(&id)?.to_owned() }),
    }
}

fn user_paste(user: &str, id: &str) -> Result<Link> {
    // Account names may hold any letters, and a '#'.
    const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-');
    let user = percent_decode_str(user).decode_utf8_lossy();
    Ok(Link { site: Site::Pobbin, id: format!("u/{}/{}", utf8_percent_encode(&user, ESCAPED), checked_id(id)?) })
}

fn checked_id(id: &str) -> Result<&str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    if id.is_empty() || id.len() > MAX_ID_LENGTH || !id.chars().all(is_plain) {
        let shown: String = id.chars().take(40).collect();
        refuse!("{shown:?} is not the id of a shared build. Copy the whole link again.");
    }
    Ok(id)
}

fn other_page(host: &str, path: &[&str]) -> Error {
    let has = |part: &str| path.iter().any(|segment| segment.contains(part));
    Error::input(match host {
        "poe.ninja" | "poe2.ninja" if has("character") || has("overview") => return ninja_character(),
        "maxroll.gg" => {
            "That is a Maxroll planner or guide page, not a Path of Building link. Copy the PoB code or the \
             maxroll.gg/poe/pob/ link that the page offers, and paste that instead."
        }
        "pathofexile.com" if has("passive-skill-tree") => {
            "That link holds a passive tree only, without gear or gems. Paste the build's Path of Building code, or \
             use import_character."
        }
        "pathofexile.com" if has("view-profile") => {
            "That is a Path of Exile profile. Give the link to import_character, which reads public profiles."
        }
        "pobb.in" | "pob.codes" | "poe.ninja" | "poe2.ninja" | "pastebin.com" | "poedb.tw" | "poe2db.tw" => {
            return Error::input(format!(
                "That {host} page is not one shared build. Open the build itself and copy its link or its code."
            ));
        }
        _ => return unknown_site(host),
    })
}

fn ninja_character() -> Error {
    Error::input(format!(
        "That link leads to a poe.ninja character page, which poe.ninja does not let other programs read. {COPY_FROM_NINJA}"
    ))
}

fn unknown_site(name: &str) -> Error {
    Error::input(format!(
        "{name} is not a build share site that can be read. Copy the Path of Building code from the page and paste \
         that, or use a link to pobb.in, pob.codes, Maxroll, poe.ninja, Pastebin, Rentry, poedb or poe2db."
    ))
}
