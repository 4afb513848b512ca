//! Our own copy of PoB, fetched file by file from its makers' repository.
//!
//! A game's folder holds one subfolder per version, and a file `current` that names the one in use.
//! Files gather in `partial`, each checked before it is stored, and the folder gets its version's
//! name only when it is whole. The file `next-look` says when to look for a release again.

use std::fs::{self, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, stream};
use jiff::Timestamp;
use parking_lot::Mutex;
use reqwest::StatusCode;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::Instant;
use url::Url;

use super::Install;
use super::manifest::{File, Manifest};
use super::places::subfolders;
use crate::model::{Error, Game, Result};
use crate::net::{Client, Reply, Request};

/// Marks a folder as our download, and says where more of its files can be had.
pub(super) const RECEIPT: &str = "download.json";
const PARALLEL_REQUESTS: usize = 8;
const ATTEMPTS: u32 = 3;
/// Of one request, while the site limits requests. The pause doubles each time, or is as long as the site asks.
const ATTEMPTS_WHEN_LIMITED: u32 = 8;
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);
const BETWEEN_LOOKS: Duration = Duration::from_secs(24 * 3600);
const AFTER_FAILED_LOOK: Duration = Duration::from_secs(3600);
const VERSIONS: &str = "GameVersions.lua";
/// Hundreds of files that PoB2 reads only for tooltips.
const SKILL_DESCRIPTIONS: &str = "Data/StatDescriptions/Specific_Skill_Stat_Descriptions/";

#[derive(Serialize, Deserialize)]
struct Receipt {
    format: u32,
    git_ref: String,
}

/// One game's downloads.
#[derive(Clone)]
pub(super) struct Downloads {
    game: Game,
    root: PathBuf,
    client: Client,
    /// Files done and files in all, of the download under way.
    pub progress: watch::Sender<(u64, u64)>,
    /// All requests wait until then.
    paused_until: Arc<Mutex<Instant>>,
}

/// A manifest, and the tag or branch whose files it describes.
struct Release {
    manifest: Manifest,
    git_ref: String,
}

impl Downloads {
    pub fn new(game: Game, data_dir: &Path, client: Client) -> Self {
        let (progress, paused_until) = (watch::Sender::new((0, 0)), Arc::new(Mutex::new(Instant::now())));
        Self { game, root: data_dir.join("pob").join(game.id()), client, progress, paused_until }
    }

    pub fn marker(&self) -> PathBuf {
        self.root.join("current")
    }

    /// The folder of the version in use; before any download, the folder that will hold it.
    pub fn current(&self) -> PathBuf {
        fs::read_to_string(self.marker()).map_or_else(|_| self.root.clone(), |name| self.root.join(name))
    }

    /// Waits until no other task or process is downloading this game. Dropping the file ends the turn.
    pub async fn take_turn(&self) -> Result<fs::File> {
        let path = self.root.join("lock");
        let lock =
            fs::create_dir_all(&self.root).and_then(|()| fs::File::create(&path)).map_err(cannot_write(&path))?;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(100)).await,
                Err(TryLockError::Error(error)) => return Err(cannot_write(&path)(error)),
            }
        }
    }

    pub fn is_look_due(&self) -> bool {
        let next = fs::read_to_string(self.root.join("next-look")).ok().and_then(|text| text.parse::<Timestamp>().ok());
        next.is_none_or(|next| next <= Timestamp::now())
    }

    fn look_again_after(&self, wait: Duration) {
        _ = store(&self.root.join("next-look"), (Timestamp::now() + wait).to_string().as_bytes());
    }

    pub async fn newer_release(&self, than: &Install, of_new_league: bool) -> Result<Option<String>> {
        // Until the release is here, should there be one.
        self.look_again_after(AFTER_FAILED_LOOK);
        let manifest = Manifest::parse(&self.get(self.manifest_url("master")?).await?.success()?.text())?;
        let versions = manifest.files.iter().find(|file| file.name == VERSIONS);
        let is_newer = match versions.filter(|_| of_new_league && than.is_older_than(&manifest.version)) {
            Some(file) => {
                let theirs = self.get(manifest.address(file, "master")?).await?.success()?;
                latest_tree(&theirs.text()) != latest_tree_in(&than.script_dir)
            }
            None => than.is_older_than(&manifest.version),
        };
        if !is_newer {
            self.look_again_after(BETWEEN_LOOKS);
        }
        Ok(is_newer.then_some(manifest.version))
    }

    /// Puts the newest release beside the current one, or mends it if it is there. The caller has the turn.
    pub async fn fetch_newest(&self) -> Result<Install> {
        let (release, xml) = self.newest_release().await?;
        let (previous, target) = (self.current(), self.root.join(&release.manifest.version));
        let staging = if target.is_dir() { target.clone() } else { self.root.join("partial") };

        let files = &release.manifest.files;
        let versions: Vec<&File> = files.iter().filter(|file| file.name == VERSIONS).collect();
        self.fetch_all(&release, &versions, &staging, &previous).await?;
        let latest_tree = latest_tree_in(&staging.join("src"));
        let needed: Vec<&File> = files.iter().filter(|file| is_needed_at_boot(file, latest_tree.as_deref())).collect();
        self.fetch_all(&release, &needed, &staging, &previous).await?;

        let receipt = serde_json::json!(Receipt { format: 1, git_ref: release.git_ref });
        store(&staging.join(RECEIPT), receipt.to_string().as_bytes())?;
        let manifest = staging.join("manifest.xml");
        // A rewritten manifest would make running engines restart.
        if fs::read(&manifest).ok().as_ref() != Some(&xml) {
            store(&manifest, &xml)?;
        }
        let inspect = |folder: &Path| {
            let unusable = |outcome| Error::network(format!("The downloaded folder is not usable: {outcome}."));
            super::folder::inspect(folder).map_err(unusable)
        };
        inspect(&staging)?;
        if staging != target {
            fs::rename(&staging, &target).map_err(cannot_write(&target))?;
        }
        self.look_again_after(BETWEEN_LOOKS);
        inspect(&target)
    }

    /// Makes a downloaded version the current one. The caller has the turn.
    pub fn adopt(&self, version: &str) -> Result<()> {
        let (previous, target) = (self.current(), self.root.join(version));
        if previous != target {
            store(&self.marker(), version.as_bytes())?;
            // The previous version stays, since a running server may still be reading it.
            for old in subfolders(self.root.clone()).iter().filter(|old| ![&previous, &target].contains(old)) {
                _ = fs::remove_dir_all(old);
            }
        }
        Ok(())
    }

    /// Adds the files that `prefixes` name to the download in `folder`. False if its manifest has none.
    pub async fn add(&self, folder: &Path, prefixes: &[String]) -> Result<bool> {
        let release = stored_release(folder)?;
        let is_absent = |file: &&File| !folder.join(file.path()).is_file();
        let files = release.manifest.files.iter().filter(|file| is_asked_for(file, prefixes));
        let missing: Vec<&File> = files.filter(is_absent).collect();
        if missing.is_empty() {
            return Ok(false);
        }
        self.client.require_online("Downloading the data that this build uses")?;
        let _turn = self.take_turn().await?;
        let missing: Vec<&File> = missing.into_iter().filter(is_absent).collect();
        let staging = folder.join("partial");
        self.fetch_all(&release, &missing, &staging, folder).await?;
        // The first part of a split table goes last: PoB takes it as a sign that the rest is there.
        for file in missing.iter().rev() {
            let target = folder.join(file.path());
            make_parent(&target)
                .and_then(|_| fs::rename(staging.join(file.path()), &target))
                .map_err(cannot_write(&target))?;
        }
        Ok(true)
    }

    /// `master` names the release, and its tag keeps the files from moving while we fetch them.
    async fn newest_release(&self) -> Result<(Release, Vec<u8>)> {
        let master = self.get(self.manifest_url("master")?).await?.success()?;
        let tag = format!("v{}", Manifest::parse(&master.text())?.version);
        let tagged = self.get(self.manifest_url(&tag)?).await?;
        let (reply, git_ref) = match tagged.status {
            StatusCode::NOT_FOUND => (master, "master".to_owned()),
            _ => (tagged.success()?, tag),
        };
        Ok((Release { manifest: Manifest::parse(&reply.text())?, git_ref }, reply.body))
    }

    fn manifest_url(&self, git_ref: &str) -> Result<Url> {
        let repository = match self.game {
            Game::Poe1 => "PathOfBuilding",
            Game::Poe2 => "PathOfBuilding-PoE2",
        };
        let url =
            format!("https://raw.githubusercontent.com/PathOfBuildingCommunity/{repository}/{git_ref}/manifest.xml");
        Url::parse(&url).map_err(|error| Error::internal(error.to_string()))
    }

    async fn fetch_all(&self, release: &Release, files: &[&File], into: &Path, reuse: &Path) -> Result<()> {
        let total = files.len() as u64;
        let fetches: Vec<_> = files.iter().map(|file| self.fetch(release, file, into, reuse)).collect();
        let mut fetches = stream::iter(fetches).buffer_unordered(PARALLEL_REQUESTS);
        let mut done = 0;
        while let Some(result) = fetches.next().await {
            result?;
            done += 1;
            if total > 1 {
                self.progress.send_replace((done, total));
            }
        }
        Ok(())
    }

    /// Puts one verified file in `into`, without a request if it is there or in `reuse` already.
    async fn fetch(&self, release: &Release, file: &File, into: &Path, reuse: &Path) -> Result<()> {
        let verified = |folder: &Path| fs::read(folder.join(file.path())).ok().filter(|content| file.matches(content));
        if verified(into).is_some() {
            return Ok(());
        }
        let content = match verified(reuse) {
            Some(content) => content,
            None => self.request(release, file).await?,
        };
        store(&into.join(file.path()), &content)
    }

    async fn request(&self, release: &Release, file: &File) -> Result<Vec<u8>> {
        let address = release.manifest.address(file, &release.git_ref)?;
        let mut attempt = 1;
        loop {
            let failure = match self.get(address.clone()).await {
                Ok(reply) if reply.status.is_client_error() => return reply.success().map(|reply| reply.body),
                Ok(reply) => match reply.success() {
                    Ok(reply) if file.matches(&reply.body) => return Ok(reply.body),
                    Ok(_) => Error::network(format!("{} arrived damaged: its checksum is wrong.", file.name)),
                    Err(error) => error,
                },
                Err(error) => error,
            };
            if attempt == ATTEMPTS {
                return Err(failure);
            }
            tokio::time::sleep(Duration::from_millis(200) * attempt).await;
            attempt += 1;
        }
    }

    /// One request, made again for as long as the site limits requests.
    async fn get(&self, address: Url) -> Result<Reply> {
        let (request, mut attempt) = (Request::get(address).large(), 1);
        loop {
            let paused_until = *self.paused_until.lock();
            if paused_until > Instant::now() {
                tokio::time::sleep_until(paused_until).await;
                continue;
            }
            let reply = self.client.send(&request).await?;
            let asked = reply.retry_after();
            let pause = asked.unwrap_or_default().max(Duration::from_millis(500 << attempt));
            let is_limited = reply.status == StatusCode::TOO_MANY_REQUESTS || asked.is_some();
            if !is_limited || attempt == ATTEMPTS_WHEN_LIMITED || pause > LONGEST_PAUSE {
                return Ok(reply);
            }
            let mut paused_until = self.paused_until.lock();
            (*paused_until, attempt) = ((*paused_until).max(Instant::now() + pause), attempt + 1);
        }
    }
}

fn stored_release(folder: &Path) -> Result<Release> {
    let damaged = || Error::internal(format!("{} is damaged. Run `pathofbuilding-mcp setup`.", folder.display()));
    let read = |name: &str| fs::read_to_string(folder.join(name)).map_err(|_| damaged());
    let receipt: Receipt = serde_json::from_str(&read(RECEIPT)?).map_err(|_| damaged())?;
    Ok(Release { manifest: Manifest::parse(&read("manifest.xml")?).map_err(|_| damaged())?, git_ref: receipt.git_ref })
}

fn latest_tree_in(script_dir: &Path) -> Option<String> {
    latest_tree(&fs::read_to_string(script_dir.join(VERSIONS)).ok()?)
}

/// The last entry of PoB's `treeVersionList`.
fn latest_tree(source: &str) -> Option<String> {
    let list = regex_lite::Regex::new(r#"treeVersionList\s*=\s*\{[^}]*"([^"]+)"[\s,]*\}"#).ok()?;
    Some(list.captures(source)?[1].to_owned())
}

/// PoB's scripts, data and text files, but for the older trees and what comes on demand. If the latest tree is not known, every tree.
fn is_needed_at_boot(file: &File, latest_tree: Option<&str>) -> bool {
    let is_lua = file.name.ends_with(".lua");
    match (file.part.as_str(), file.name.split('/').collect::<Vec<_>>().as_slice()) {
        ("default", _) => true,
        ("runtime", [folder, ..]) => is_lua && *folder == "lua",
        (_, ["TreeData", version, "tree.lua" | "sprites.lua"]) => latest_tree.is_none_or(|latest| latest == *version),
        // The folder of the jewel tables also has scripts that PoB loads as it starts.
        ("program", ["Data", "TimelessJewelData", _]) => is_lua,
        ("program", ["Data", ..]) => !file.name.starts_with(SKILL_DESCRIPTIONS),
        (part, _) => is_lua && matches!(part, "program" | "tree"),
    }
}

/// A tree is asked for whole, by its folder or any file in it, and comes without its pictures.
fn is_asked_for(file: &File, prefixes: &[String]) -> bool {
    let tree_of = |name: &'_ str| Some(name.strip_prefix("TreeData/")?.split('/').next()?.to_owned());
    matches!(file.part.as_str(), "program" | "tree")
        && prefixes.iter().any(|prefix| match tree_of(prefix) {
            Some(tree) => tree_of(&file.name) == Some(tree) && file.name.ends_with(".lua"),
            None => file.name.starts_with(prefix),
        })
}

/// Writes a file so that it is either whole or absent.
fn store(path: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(make_parent(path)?)?;
        file.write_all(content)?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(cannot_write(path))
}

fn make_parent(path: &Path) -> io::Result<&Path> {
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent).map(|()| parent)
}

fn cannot_write(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::internal(format!("Cannot write {}: {error}. Choose another --data-dir.", path.display()))
}
