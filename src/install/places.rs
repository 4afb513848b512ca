//! The folders where players usually have PoB.

use std::fs;
use std::path::{Path, PathBuf};

use crate::model::Game;

pub(super) const FLATPAK_ID: &str = "community.pathofbuilding.PathOfBuilding";

/// The user's standard folders, as the operating system reports them.
#[derive(Debug, Clone, Default)]
pub(super) struct Folders {
    pub home: Option<PathBuf>,
    /// `%APPDATA%`, `~/Library/Application Support` or `~/.local/share`.
    pub app_data: Option<PathBuf>,
    pub documents: Option<PathBuf>,
    /// Whether to look outside the user's own folders too.
    pub system_wide: bool,
}

impl Folders {
    pub fn of_this_user() -> Self {
        let base = directories::BaseDirs::new();
        let home = base.as_ref().map(|base| base.home_dir().to_owned());
        let documents = directories::UserDirs::new().and_then(|user| user.document_dir().map(Path::to_owned));
        Self {
            app_data: base.as_ref().map(|base| base.data_dir().to_owned()),
            documents: documents.or_else(|| Some(home.as_ref()?.join("Documents"))),
            home,
            system_wide: true,
        }
    }

    pub fn flatpak_data(&self) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join(".var/app").join(FLATPAK_ID).join("data"))
    }

    /// Every usual place for `game`, the most likely first.
    pub fn usual_places(&self, game: Game) -> Vec<PathBuf> {
        let (checkout, program, rusty) = match game {
            Game::Poe1 => ("PathOfBuilding", "Path of Building Community", "RustyPathOfBuilding1"),
            Game::Poe2 => ("PathOfBuilding-PoE2", "Path of Building Community (PoE2)", "RustyPathOfBuilding2"),
        };
        let mut places: Vec<PathBuf> = self.home.iter().map(|home| home.join(checkout)).collect();
        places.extend(self.app_data.iter().flat_map(|data| [data.join(program), data.join(rusty)]));
        if cfg!(windows) && self.system_wide {
            places.extend(registered_location(program));
            let shared = std::env::var_os("ProgramData").map(PathBuf::from);
            places.extend(shared.map(|shared| shared.join(user_folder_name(game))));
        }
        if cfg!(target_os = "macos") {
            let own = self.home.iter().map(|home| home.join("Applications"));
            let apps = own.chain(self.system_wide.then(|| PathBuf::from("/Applications"))).flat_map(subfolders);
            places.extend(apps.filter(|app| names_pob(app)));
        }
        if cfg!(target_os = "linux") {
            places.extend(self.flatpak_data().map(|data| data.join(rusty)));
            let stores = self.app_data.iter().cloned().chain(self.system_wide.then(|| PathBuf::from("/var/lib")));
            let app = format!("flatpak/app/{FLATPAK_ID}/current/active/files/pathofbuilding/src");
            places.extend(stores.map(|store| store.join(&app)));
        }
        if cfg!(unix) {
            let users = self.wine_prefixes().into_iter().flat_map(|prefix| subfolders(prefix.join("drive_c/users")));
            places.extend(users.map(|user| user.join("AppData/Roaming").join(program)).filter(|place| place.is_dir()));
        }
        places
    }

    fn wine_prefixes(&self) -> Vec<PathBuf> {
        let mut prefixes: Vec<PathBuf> =
            std::env::var_os("WINEPREFIX").filter(|_| self.system_wide).map(PathBuf::from).into_iter().collect();
        let Some(home) = &self.home else { return prefixes };
        prefixes.push(home.join(".wine"));
        for collection in ["Games", ".local/share/wineprefixes", ".local/share/bottles/bottles"] {
            prefixes.extend(subfolders(home.join(collection)));
        }
        for steam in [".local/share/Steam", ".steam/steam", ".var/app/com.valvesoftware.Steam/data/Steam"] {
            let games = subfolders(home.join(steam).join("steamapps/compatdata"));
            prefixes.extend(games.into_iter().map(|game| game.join("pfx")));
        }
        prefixes
    }
}

/// The folder of `Settings.xml` and `Builds`, inside Documents or its like.
pub(super) fn user_folder_name(game: Game) -> &'static str {
    match game {
        Game::Poe1 => "Path of Building",
        Game::Poe2 => "Path of Building (PoE2)",
    }
}

pub(super) fn subfolders(folder: PathBuf) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut folders: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}

fn names_pob(app: &Path) -> bool {
    let name = app.file_name().unwrap_or_default().to_string_lossy();
    name.replace(' ', "").to_lowercase().starts_with("pathofbuilding")
}

/// Where PoB's installer says that it put the program.
#[cfg(windows)]
fn registered_location(program: &str) -> Option<PathBuf> {
    let key = format!(r"Software\Microsoft\Windows\CurrentVersion\Uninstall\{program}");
    let location = windows_registry::CURRENT_USER.open(key).ok()?.get_string("InstallLocation").ok()?;
    Some(PathBuf::from(location.trim_matches('"')))
}

#[cfg(not(windows))]
fn registered_location(_program: &str) -> Option<PathBuf> {
    None
}
