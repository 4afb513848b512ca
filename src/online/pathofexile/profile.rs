//! Public PoE1 profiles, through the site's `character-window`.

use std::sync::LazyLock;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use regex_lite::Regex;
use reqwest::StatusCode;
use serde_json::{Value, json};
use url::Url;

use super::{Listed, Realm, in_order};
use crate::model::{Error, Result};
use crate::net::{self, Client, Request, changed_format};
use crate::online::address;
use crate::online::character::Character;

const HOST: &str = "pathofexile.com";
/// Long enough for listing and then importing to share one request.
const LIST_AGE: Duration = Duration::from_secs(60);

#[derive(Debug, PartialEq)]
pub(crate) struct Profile {
    /// `Name#1234`, the only spelling that the site accepts.
    pub account: String,
    pub character: Option<String>,
    pub realm: Realm,
}

impl Profile {
    /// Reads `Name#1234`, `Name-1234`, either followed by `/Character`, or a link to a profile.
    pub fn parse(text: &str) -> Option<Self> {
        static ACCOUNT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^([^/\\#]{1,40}?) ?[#-](\d{4})(?:[/ ,:]+([^/\\ .]{1,40}))?/?$").expect("the pattern is valid")
        });
        let text = text.trim().trim_matches(['"', '\'', '`', '<', '>']);
        let Some((_, link)) = text.split_once("pathofexile.com/account/view-profile/") else {
            let found = ACCOUNT.captures(text)?;
            let character = found.get(3).map(|name| name.as_str().to_owned());
            return Some(Self { account: format!("{}#{}", &found[1], &found[2]), character, realm: Realm::Pc });
        };
        let account = percent_decode_str(link.split(['/', '?']).next()?).decode_utf8_lossy();
        let url = Url::parse(&format!("https://{HOST}/{}", link.replace('#', "%23"))).ok()?;
        let parameter =
            |name: &str| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned());
        let realm = parameter("realm").and_then(|realm| serde_json::from_value(json!(realm)).ok()).unwrap_or_default();
        Some(Self { account: Self::parse(&account)?.account, character: parameter("characterName"), realm })
    }

    pub async fn characters(&self, client: &Client) -> Result<Vec<Listed>> {
        let request = self.request("get-characters", None)?;
        Ok(in_order(client.cached(request, LIST_AGE, parse).await?.value))
    }

    /// Never cached: players import to see what they changed a moment ago.
    pub async fn character(&self, client: &Client, listed: &Listed) -> Result<Character> {
        let items: Value = parse(&client.fetch(&self.request("get-items", Some(&listed.name))?).await?.body)?;
        let tree: Value = parse(&client.fetch(&self.request("get-passive-skills", Some(&listed.name))?).await?.body)?;
        if !items["items"].is_array() || !tree["hashes"].is_array() {
            return Err(changed_format(HOST, "no items or passives in it"));
        }
        Character::read(vec![items, tree]).map_err(|error| changed_format(HOST, &error.message))
    }

    fn request(&self, endpoint: &str, character: Option<&str>) -> Result<Request> {
        let account = &self.account;
        let mut query = vec![("accountName", account.as_str()), ("realm", self.realm.id())];
        query.extend(character.map(|name| ("character", name)));
        let url = address(&format!("https://www.{HOST}/character-window/{endpoint}"), &query)?;
        // The list is found in any letter case, but a character only with the account's own.
        let (private, missing) = match character {
            None => (
                format!(
                    "{HOST} does not show the characters of {account}: the profile is private, or the name or realm is \
                     wrong. On the site, open Privacy Settings and untick both \"Set profile as private\" and \"Hide \
                     characters tab\"; or import the character in Path of Building and paste its code."
                ),
                format!("{HOST} knows no account {account}. Check its spelling, its four digits and the `realm`."),
            ),
            Some(name) => {
                let case = format!(
                    "{HOST} does not show {name} of {account}. Write the account's name in its exact letter case."
                );
                (case.clone(), case)
            }
        };
        Ok(Request::get(url)
            .on(StatusCode::UNAUTHORIZED, Error::input(private.clone()))
            .on(StatusCode::FORBIDDEN, Error::input(private))
            .on(StatusCode::NOT_FOUND, Error::input(missing)))
    }
}

fn parse<T: serde::de::DeserializeOwned>(body: &[u8]) -> Result<T> {
    if body.trim_ascii() == b"false" {
        return Err(Error::network(format!("{HOST} could not read the character just now. Try again in a minute.")));
    }
    net::json(HOST, body)
}
