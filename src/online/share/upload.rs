//! Publishing a build code on a share site.

use reqwest::StatusCode;
use schemars::JsonSchema;
use serde::Deserialize;
use url::form_urlencoded::Serializer;

use super::{Link, Site, recognise};
use crate::model::{Error, Game, Result};
use crate::net::{Client, Request, changed_format};
use crate::online::address;

/// pobb.in's limit for uploads without a login.
const POBBIN_MAX_BYTES: usize = 76_800;
const WAY_OUT: &str = "Choose another `site`, or export the build as a `code`.";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum UploadSite {
    #[default]
    Pobbin,
    Pobcodes,
    Maxroll,
    Poeninja,
    Poedb,
}

/// Makes the build public, for good: none of these sites lets an anonymous uploader delete it.
pub(crate) async fn upload(client: &Client, site: UploadSite, game: Game, code: &str) -> Result<Link> {
    client.require_online("Uploading a build").map_err(|error| error.and("Export it as a `code` instead."))?;
    if site == UploadSite::Poeninja {
        client.require_ninja_permission("its uploads", WAY_OUT)?;
    } else if site == UploadSite::Pobbin && code.len() > POBBIN_MAX_BYTES {
        let size = code.len();
        refuse!("The build's code has {size} bytes; pobb.in takes {POBBIN_MAX_BYTES}. {WAY_OUT}");
    }
    let (site, target, field) = match (site, game) {
        (UploadSite::Pobbin, _) => (Site::Pobbin, "pobb.in/pob/", None),
        (UploadSite::Pobcodes, _) => (Site::PobCodes, "api.pob.codes/pob/plain", None),
        (UploadSite::Maxroll, Game::Poe1) => (Site::Maxroll(game), "maxroll.gg/poe/api/pob", Some("pobCode")),
        (UploadSite::Maxroll, Game::Poe2) => (Site::Maxroll(game), "maxroll.gg/poe2/api/pob", Some("pobCode")),
        (UploadSite::Poeninja, Game::Poe1) => (Site::Ninja(game), "poe.ninja/poe1/pob/api/upload", Some("code")),
        (UploadSite::Poeninja, Game::Poe2) => (Site::Ninja(game), "poe.ninja/poe2/pob/api/upload", Some("code")),
        (UploadSite::Poedb, Game::Poe1) => (Site::Poedb(game), "poedb.tw/pob/api/gen", None),
        (UploadSite::Poedb, Game::Poe2) => (Site::Poedb(game), "poe2db.tw/pob/api/gen", None),
    };
    let host = target.split('/').next().unwrap_or(target);
    let body =
        field.map_or_else(|| code.to_owned(), |field| Serializer::new(String::new()).append_pair(field, code).finish());
    let request = Request::post(address(&format!("https://{target}"), &[])?, body)
        .on(StatusCode::BAD_REQUEST, Error::network(format!("{host} did not accept the build (HTTP 400).")));
    let reply = client.fetch(&request).await.map_err(|error| error.and(WAY_OUT))?;

    // Some sites answer with the whole link, and some with its id.
    let text = reply.text();
    let whole = Link::parse(&text).ok().flatten().filter(|link| link.site == site);
    whole
        .or_else(|| recognise::with_id(site, text.trim()).ok())
        .ok_or_else(|| changed_format(host, "no link in it").and(WAY_OUT))
}
