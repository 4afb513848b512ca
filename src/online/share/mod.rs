//! Sites where players share build codes.

mod recognise;
#[cfg(test)]
mod tests;
mod upload;

use std::fmt;

use reqwest::StatusCode;

pub(crate) use self::upload::{UploadSite, upload};
use crate::model::{Error, Game, Result};
use crate::net::{Client, Request};

const COPY_FROM_NINJA: &str = "Copy the Path of Building code from that page and paste it instead.";

/// A build on a share site.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    site: Site,
    /// Safe inside a path as it is. A pobb.in user's paste is `u/USER/ID`.
    id: String,
}

/// Where a site has a game, that only chooses the address: the build's XML says which game it is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Site {
    Pobbin,
    PobCodes,
    Maxroll(Game),
    Ninja(Game),
    Pastebin,
    PastebinProxy,
    Rentry,
    Poedb(Game),
}

impl Link {
    /// `None` when `text` is no link at all, such as a code or a path. An error when it is a link to
    /// something other than a shared build.
    pub fn parse(text: &str) -> Result<Option<Link>> {
        recognise::link(text)
    }

    /// The build code behind the link.
    pub async fn download(&self, client: &Client) -> Result<String> {
        const WAY_OUT: &str = "Open the link in a browser and paste the build code itself.";
        if matches!(self.site, Site::Ninja(_)) {
            client.require_ninja_permission("its share links", COPY_FROM_NINJA)?;
        }
        let url = super::address(&self.raw_address(), &[])?;
        let reply = client.send(&Request::get(url)).await.map_err(|error| error.and(WAY_OUT))?;
        if matches!(reply.status, StatusCode::NOT_FOUND | StatusCode::GONE) {
            refuse!(
                "There is no build at {self} (HTTP {}). Check the link, whose letter case matters; the paste may \
                 also be private or deleted.",
                reply.status.as_u16()
            );
        }
        let reply = reply.success().map_err(|error| error.and(WAY_OUT))?;
        let text = reply.text();
        let text = text.trim();
        let is_page = text.starts_with('<') && !text.contains("<PathOfBuilding");
        if text.is_empty() || is_page || text.starts_with('{') {
            return Err(Error::network(format!("{self} gave a web page or other text, not a build code. {WAY_OUT}")));
        }
        Ok(text.to_owned())
    }

    fn raw_address(&self) -> String {
        let id = &self.id;
        match self.site {
            Site::Pobbin | Site::Poedb(_) => format!("{self}/raw"),
            Site::PobCodes => format!("https://api.pob.codes/{id}/raw"),
            Site::Maxroll(Game::Poe1) => format!("https://maxroll.gg/poe/api/pob/{id}"),
            Site::Maxroll(Game::Poe2) => format!("https://maxroll.gg/poe2/api/pob/{id}"),
            Site::Ninja(game) => format!("https://poe.ninja/{}/pob/raw/{id}", game.id()),
            Site::Pastebin => format!("https://pastebin.com/raw/{id}"),
            Site::PastebinProxy => format!("https://pastebinp.com/raw/{id}"),
            Site::Rentry => format!("https://rentry.co/paste/{id}/raw"),
        }
    }
}

/// The address of the build's page.
impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let base = match self.site {
            Site::Pobbin => "pobb.in",
            Site::PobCodes => "pob.codes/b",
            Site::Maxroll(Game::Poe1) => "maxroll.gg/poe/pob",
            Site::Maxroll(Game::Poe2) => "maxroll.gg/poe2/pob",
            Site::Ninja(Game::Poe1) => "poe.ninja/poe1/pob",
            Site::Ninja(Game::Poe2) => "poe.ninja/poe2/pob",
            Site::Pastebin => "pastebin.com",
            Site::PastebinProxy => "pastebinp.com",
            Site::Rentry => "rentry.co",
            Site::Poedb(Game::Poe1) => "poedb.tw/pob",
            Site::Poedb(Game::Poe2) => "poe2db.tw/pob",
        };
        write!(f, "https://{base}/{}", self.id)
    }
}
