//! A player's own character, as a build.

use std::time::Duration;

use serde::Serialize;

use crate::model::paths::{Files, unwrap_pasted};
use crate::model::{Error, Game, Result};
use crate::online::character::Character;
use crate::online::pathofexile::{Access, Listed, Profile, Realm, find_listed};
use crate::online::planner::Plan;
use crate::online::share::Link;
use crate::tools::{BuildSummary, Context, limit};
use crate::workspace::{Origin, imports};

const MAX_LISTED: usize = 40;
const MAX_WAIT_S: u64 = 600;

args!(ImportArgs {
    /// A public PoE1 account (Name#1234) or profile link; `oauth` for the user's own; or character JSON or its path.
    #[schemars(extend("x-aliases" = ["account"], "x-file" = true))]
    source: String,
    /// The character's name.
    #[schemars(extend("x-aliases" = ["name"]))]
    character: Option<String>,
    /// get-passive-skills JSON or its path, if not in or beside `source`.
    #[schemars(extend("x-file" = true))]
    passives: Option<String>,
    /// For `oauth`.
    game: Option<Game>,
    /// Default: pc.
    realm: Option<Realm>,
    /// For `oauth`: how long to wait for the sign-in.
    time_limit_s: Option<u64>,
});

#[derive(Serialize)]
#[serde(untagged)]
pub enum Imported {
    Build(Box<BuildSummary>),
    Characters { answer: String, characters: Vec<Listed>, omitted: Option<String> },
    SignIn { answer: &'static str, sign_in: String },
}

pub async fn import_character(context: &Context, args: ImportArgs) -> Result<Imported> {
    let source = unwrap_pasted(&args.source);
    if let Some(mut documents) = imports::read_json(source, context.files())? {
        if documents.iter().any(Plan::is_in) {
            let build = context.workspace().load(source, &context.job).await?;
            return Ok(Imported::Build(Box::new(BuildSummary::of(&build))));
        }
        if let Some(passives) = &args.passives {
            let missing = || Error::input("`passives` is neither JSON nor the path of a JSON file.");
            documents.truncate(1);
            documents.extend(imports::read_json(passives, context.files())?.ok_or_else(missing)?.into_iter().take(1));
        }
        return open(context, &Character::read(documents)?).await;
    }
    if source.eq_ignore_ascii_case("oauth") {
        return context.job.unless_cancelled(from_own_account(context, &args)).await;
    }
    let profile = Profile::parse(source).ok_or_else(|| unknown_source(source, context.files()))?;
    if args.game == Some(Game::Poe2) {
        refuse!(
            "pathofexile.com shows no Path of Exile 2 characters in public. Import the character in Path of Building 2 \
             and give its code to load_build, or use `oauth` if you own a client id."
        );
    }
    let profile = Profile {
        realm: args.realm.unwrap_or(profile.realm),
        character: args.character.or(profile.character),
        ..profile
    };
    context.job.unless_cancelled(from_profile(context, &profile)).await
}

async fn from_profile(context: &Context, profile: &Profile) -> Result<Imported> {
    let client = &context.app.client;
    client.require_online("Reading a profile").map_err(|error| error.and("Saved character JSON works without it."))?;
    let characters = profile.characters(client).await?;
    match &profile.character {
        Some(name) => open(context, &profile.character(client, find_listed(&characters, name)?).await?).await,
        None => Ok(listing(Game::Poe1, characters)),
    }
}

async fn from_own_account(context: &Context, args: &ImportArgs) -> Result<Imported> {
    if context.app.settings.over_http {
        refuse!("Signing in is off over HTTP. Give a public account's name, or the character's JSON.");
    }
    let login = &context.app.login;
    let mut access = login.access().await?;
    if let (Access::SignIn(address), Some(seconds @ 1..)) = (&access, args.time_limit_s) {
        context.job.report(&format!("Sign in at {address}"), 0, 1);
        context.await_player(login.wait(Duration::from_secs(seconds.min(MAX_WAIT_S)))).await?;
        access = login.access().await?;
    }
    let session = match access {
        Access::Granted(session) => session,
        Access::SignIn(sign_in) => {
            let answer = "Have the user open this link on the computer that runs this server and allow access, then call \
                again. The link lasts 10 minutes.";
            return Ok(Imported::SignIn { answer, sign_in });
        }
    };
    let (game, realm) = (context.game(args.game), args.realm.unwrap_or_default());
    let Some(name) = &args.character else { return Ok(listing(game, session.characters(game, realm).await?)) };
    // Listing is allowed five times in five minutes, so it only serves to mend a name.
    let mut character = session.character(game, realm, name.trim()).await?;
    if character.is_none() {
        let characters = session.characters(game, realm).await?;
        character = session.character(game, realm, &find_listed(&characters, name)?.name).await?;
    }
    let gone = || {
        Error::input(format!(
            "pathofexile.com lists {name:?} but does not give it. Log in with it once, and try again."
        ))
    };
    open(context, &character.ok_or_else(gone)?).await
}

async fn open(context: &Context, character: &Character) -> Result<Imported> {
    let revision = context.workspace().import_character(character, &context.job).await?;
    let build =
        context.workspace().open(revision, Origin::Made("imported from a character".to_owned()), &context.job).await?;
    Ok(Imported::Build(Box::new(BuildSummary::of(&build))))
}

fn listing(game: Game, mut characters: Vec<Listed>) -> Imported {
    let answer = match characters.len() {
        0 => format!("The account has no {game} characters in this realm."),
        count => format!("The account has {count} {game} characters. Call again with `character`."),
    };
    let omitted = limit(&mut characters, MAX_LISTED, "").map(|_| "The rest; any of them can be named.".to_owned());
    Imported::Characters { answer, characters, omitted }
}

/// The source is not quoted: it may be a secret.
fn unknown_source(source: &str, files: Files) -> Error {
    let is_cookie = source.to_uppercase().contains("POESESSID") || (source.len() == 32 && hex::decode(source).is_ok());
    Error::input(match Link::parse(source) {
        _ if is_cookie => {
            "That looks like a login cookie, which this program never uses. Do not give it to any tool: log out of \
             pathofexile.com to make it void, and give the account's name instead."
        }
        Err(_) if source.contains("view-profile") => {
            "That profile link lacks the account's four digits. Give it as Name#1234."
        }
        Err(error) => return error,
        Ok(Some(_)) => "That is a link to a shared build. Give it to load_build.",
        Ok(None) if source.contains(['/', '\\', '.']) && files == Files::Closed => return Files::refusal(),
        Ok(None) if source.contains(['/', '\\', '.']) || source.len() > 100 => {
            "That is neither character JSON nor a file that holds some. Check the path; for a build or its code, use \
             load_build."
        }
        Ok(None) => {
            "Give the account's name with its four digits, as pathofexile.com shows it (Name#1234), and the character's \
             name in `character`."
        }
    })
}
