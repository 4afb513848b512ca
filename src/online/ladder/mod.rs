//! poe.ninja's builds API. The site has closed it to third parties, so nothing here runs unless the
//! user states that they have its permission, and a refusal is final.

mod dictionary;
mod search;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::time::Duration;

use reqwest::StatusCode;
use serde::Deserialize;

pub(crate) use self::search::{Row, Search};
use super::{Freshness, address};
use crate::model::names::fold;
use crate::model::{Error, ErrorKind, Game, Result, names};
use crate::net::{Client, Request, changed_format, json};

const HOST: &str = "poe.ninja";
const MAX_AGE: Duration = Duration::from_secs(30 * 60);
const WAY_OUT: &str = "Use a folder of builds as `source`, or copy the Path of Building code from a character's page \
    on poe.ninja and give it to load_build.";

/// One league's ladder at one moment.
pub(crate) struct Ladder {
    client: Client,
    game: Game,
    snapshot: Snapshot,
    /// Names by index, for each hash that has been fetched.
    dictionaries: HashMap<String, Vec<String>>,
    pub freshness: Freshness,
}

#[derive(Default)]
pub(crate) struct Filter<'a> {
    pub ascendancy: Option<&'a str>,
    pub skill: Option<&'a str>,
    pub name: Option<&'a str>,
    /// A column's id.
    pub sort: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Index {
    build_leagues: Vec<League>,
    #[serde(default)]
    old_build_leagues: Vec<League>,
}

#[derive(Deserialize)]
struct League {
    name: String,
    url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Snapshot {
    url: String,
    name: String,
    version: String,
    snapshot_name: String,
    /// PoE1 also has a ladder by depth.
    #[serde(rename = "type")]
    kind: Option<String>,
}

impl Ladder {
    pub async fn open(client: &Client, game: Game, league: Option<&str>) -> Result<Self> {
        client
            .require_online("Reading poe.ninja's ladder")
            .map_err(|error| error.and("A folder of builds works as `source`."))?;
        client.require_ninja_permission("its builds API", WAY_OUT)?;
        let data = format!("https://{HOST}/{}/api/data", game.id());
        let request = request(&format!("{data}/index-state"), &[])?;
        let index: Index = client.cached(request, MAX_AGE, |body| json(HOST, body)).await.map_err(with_way_out)?.value;
        let leagues: Vec<&League> = index.build_leagues.iter().chain(&index.old_build_leagues).collect();
        let found = leagues
            .iter()
            .find(|known| league.is_none_or(|name| [fold(&known.name), fold(&known.url)].contains(&fold(name))));
        let slug = &found
            .ok_or_else(|| {
                let names: Vec<&str> = index.build_leagues.iter().map(|league| league.name.as_str()).collect();
                Error::input(format!(
                    "{HOST} has no ladder for {:?}. It has {}.",
                    league.unwrap_or_default(),
                    names.join(", ")
                ))
            })?
            .url;

        let request = self::request(&format!("{data}/snapshot-versions"), &[("league", slug)])?;
        let snapshots: Vec<Snapshot> =
            client.cached(request, MAX_AGE, |body| json(HOST, body)).await.map_err(with_way_out)?.value;
        let is_ours =
            |snapshot: &Snapshot| snapshot.url == *slug && snapshot.kind.as_deref().is_none_or(|kind| kind == "exp");
        let snapshot = snapshots.into_iter().find(is_ours).filter(|snapshot| is_plain(&snapshot.version));
        let snapshot = snapshot
            .ok_or_else(|| Error::input(format!("{HOST} has no builds for {slug} yet. Name another `league`.")))?;
        Ok(Self {
            client: client.clone(),
            game,
            snapshot,
            dictionaries: HashMap::new(),
            freshness: Freshness::default(),
        })
    }

    pub fn league(&self) -> &str {
        &self.snapshot.name
    }

    /// The site ignores a filter that it does not know, so names are checked against the whole ladder first.
    pub async fn search(&mut self, filter: &Filter<'_>) -> Result<Search> {
        let mut query: Vec<(&str, String)> = Vec::new();
        for (dimension, kind, wanted) in
            [("class", "ascendancy", filter.ascendancy), ("skills", "main skill", filter.skill)]
        {
            let Some(wanted) = wanted else { continue };
            let everyone = self.request_search(&[]).await?;
            let names = self.counts(&everyone, dimension).await?;
            let exact = names.iter().find(|(name, _)| fold(name) == fold(wanted)).ok_or_else(|| {
                let hint = names::suggest(wanted, &names.iter().map(|(name, _)| name).collect::<Vec<_>>());
                Error::input(format!("No character in {} has the {kind} {wanted:?}.{hint}", self.league()))
            })?;
            query.push((dimension, exact.0.clone()));
        }
        query.extend(filter.name.map(|name| ("name", name.to_owned())));
        query.extend(filter.sort.map(|sort| ("sort", sort.to_owned())));
        self.request_search(&query).await
    }

    /// How many characters have each value of a dimension, such as `items`. Empty if the game lacks it.
    pub async fn counts(&mut self, search: &Search, dimension: &str) -> Result<Vec<(String, u32)>> {
        let Some((hash, counts)) = search.dimension(dimension) else { return Ok(Vec::new()) };
        let names = self.dictionary(hash).await?;
        let named = counts.map(|(index, count)| Some((names.get(index)?.clone(), count)));
        named.collect::<Option<_>>().ok_or_else(|| changed_format(HOST, "an index beyond its dictionary"))
    }

    pub async fn code(&self, row: &Row) -> Result<String> {
        let query = [
            ("account", &*row.account),
            ("name", &row.name),
            ("overview", &self.snapshot.snapshot_name),
            ("type", "exp"),
        ];
        let gone = Error::input(format!("{HOST} no longer has a build for {}. Choose another character.", row.name));
        let request = request(&format!("https://{HOST}/{}/pob/raw/overview/code", self.game.id()), &query)?;
        let parse = |body: &[u8]| {
            let is_code = |code: &&str| !code.is_empty() && !code.starts_with(['<', '{']);
            let code = str::from_utf8(body).ok().map(str::trim).filter(is_code);
            code.map(str::to_owned).ok_or_else(|| changed_format(HOST, "not a build code"))
        };
        Ok(self
            .client
            .cached(request.on(StatusCode::NOT_FOUND, gone), MAX_AGE, parse)
            .await
            .map_err(with_way_out)?
            .value)
    }

    async fn request_search(&mut self, filters: &[(&str, String)]) -> Result<Search> {
        let mut query = vec![("overview", self.snapshot.snapshot_name.as_str())];
        query.extend((self.game == Game::Poe1).then_some(("type", "exp")));
        query.extend(filters.iter().map(|(key, value)| (*key, value.as_str())));
        let base = format!("https://{HOST}/api/protected/{}/builds/{}/search", self.game.id(), self.snapshot.version);
        let fetched =
            self.client.cached(request(&base, &query)?, MAX_AGE, Search::parse).await.map_err(with_way_out)?;
        Ok(self.freshness.take(fetched))
    }

    async fn dictionary(&mut self, hash: &str) -> Result<&[String]> {
        if !is_plain(hash) {
            return Err(changed_format(HOST, "a dictionary without a hash"));
        }
        if !self.dictionaries.contains_key(hash) {
            let request =
                request(&format!("https://{HOST}/api/lookup/{}/builds/dictionary/{hash}", self.game.id()), &[])?;
            // A hash always stands for the same content.
            let names = self.client.cached(request, Duration::MAX, dictionary::parse).await.map_err(with_way_out)?;
            self.dictionaries.insert(hash.to_owned(), names.value);
        }
        Ok(&self.dictionaries[hash])
    }
}

fn request(base: &str, query: &[(&str, &str)]) -> Result<Request> {
    let refused = format!("{HOST} refused the request (HTTP 403): its builds API is closed to this program. {WAY_OUT}");
    Ok(Request::get(address(base, query)?).on(StatusCode::FORBIDDEN, Error::input(refused)))
}

fn with_way_out(error: Error) -> Error {
    if error.kind == ErrorKind::Network { error.and(WAY_OUT) } else { error }
}

/// Whether text from a reply can go into a path as it is.
fn is_plain(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}
