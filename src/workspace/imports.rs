//! Builds made from JSON: characters, and Path of Exile 2's planner files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::{Build, Origin, Workspace, source};
use crate::bridge;
use crate::bridge::Call;
use crate::bridge::session::Snapshot;
use crate::judge::Playstyle;
use crate::model::paths::{Files, unwrap_pasted};
use crate::model::{Error, ErrorKind, Game, Job, Result, Revision, RevisionId};
use crate::online::character::{Character, MAX_BYTES};
use crate::online::planner::Plan;

const LONGEST_PATH: usize = 1024;
/// How the names of `character-window`'s two replies tend to differ.
const HALVES: [(&str, &str); 6] = [
    ("items", "passive-skills"),
    ("items", "passive_skills"),
    ("items", "passiveSkills"),
    ("items", "passives"),
    ("items", "tree"),
    ("Items", "Passives"),
];

impl Workspace {
    /// Opens `source` if it is JSON or a file of JSON.
    pub async fn load_json(&self, source: &str, job: &Job) -> Result<Option<Build>> {
        let Some(documents) = read_json(source, self.files)? else { return Ok(None) };
        let (revision, what) = match &documents[..] {
            [json] if Plan::is_in(json) => (self.import_plan(Plan::read(json.clone())?, job).await?, "a planner file"),
            _ => (self.import_character(&Character::read(documents)?, job).await?, "a character"),
        };
        // Not `Origin::File`: saving the build must never replace the JSON.
        self.open(revision, Origin::Made(format!("imported from {what}")), job).await.map(Some)
    }

    pub async fn import_character(&self, character: &Character, job: &Job) -> Result<Arc<Revision>> {
        let mut warnings = Vec::new();
        // poe.ninja's own export has what its JSON lacks: the tree's version, and a configuration.
        if let Some(code) = &character.export {
            let exported = async { self.calculate(&source::from_text(code, "poe.ninja's export")?, job).await };
            match exported.await {
                Err(error) if error.kind == ErrorKind::Input => warnings.push(format!(
                    "poe.ninja's own export could not be used, so the character was rebuilt from its items and \
                     passives on this PoB's latest tree, and its numbers may differ from the game's. The cause: {error}"
                )),
                revision => return revision,
            }
        }
        if !character.gaps.is_empty() {
            warnings.push(format!("The character's JSON does not hold {}.", character.gaps.join(", or ")));
        }
        warnings.push(
            "An imported character has no configuration: flasks, charges and conditions are off, and the main skill is \
             a guess."
                .to_owned(),
        );
        self.import(character.game(), |id| bridge::online::import_character(&character, &warnings, id), job).await
    }

    async fn import_plan(&self, mut plan: Plan, job: &Job) -> Result<Arc<Revision>> {
        let mut warnings = vec![
            "A planner file holds no rare items, levels or attribute choices. The level is the lowest that pays for \
             the passives, gems are as high as that allows, and the plan's advice is in the notes."
                .to_owned(),
        ];
        match plan.keep_last_stage() {
            0 => {}
            count => warnings.push(format!("{count} entries that the plan uses only while levelling were left out.")),
        }
        self.import(Game::Poe2, |id| bridge::online::import_plan(&plan, &plan.advice(), &warnings, id), job).await
    }

    /// PoB's main skill is the first of the longest groups, often an aura. This makes it the leading damage skill.
    async fn import(
        &self,
        game: Game,
        call: impl FnOnce(RevisionId) -> Call<Snapshot>,
        job: &Job,
    ) -> Result<Arc<Revision>> {
        let (imported, _) = self.make_revision(game, call, job).await?;
        let Some(choice) = Playstyle::of(&imported).lead_as_main() else { return Ok(imported) };
        let (chosen, _) = self.edited(&imported, &[choice], job).await?;
        let (losses, dropped) = (imported.losses.clone(), imported.dropped.clone());
        Ok(Arc::new(Revision { losses, dropped, ..Revision::clone(&chosen) }))
    }
}

/// The documents in `source`, if it is JSON or a file of JSON. Half a character brings the other half
/// from the file beside it.
pub fn read_json(source: &str, files: Files) -> Result<Option<Vec<Value>>> {
    let text = unwrap_pasted(source);
    if is_json(text) {
        return parse(text).map(Some);
    }
    let path = (text.len() <= LONGEST_PATH).then(|| files.maybe_path(text)).flatten();
    path.map_or(Ok(None), |path| read_json_file(&path))
}

pub fn read_json_file(path: &Path) -> Result<Option<Vec<Value>>> {
    if !path.is_file() || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xml")) {
        return Ok(None);
    }
    let Some(mut documents) = read_file(path)? else { return Ok(None) };
    if let ([only], Some(other)) = (&documents[..], other_half(path))
        && Character::is_half(only)
    {
        documents.extend(read_file(&other)?.into_iter().flatten());
    }
    Ok(Some(documents))
}

fn read_file(path: &Path) -> Result<Option<Vec<Value>>> {
    let text = source::read_text(path)?;
    let text = unwrap_pasted(&text);
    is_json(text).then(|| parse(text)).transpose()
}

/// A Markdown link starts with a bracket too.
fn is_json(text: &str) -> bool {
    text.strip_prefix('[').unwrap_or(text).trim_start().starts_with('{')
}

/// People paste the two halves of a character one after the other.
fn parse(text: &str) -> Result<Vec<Value>> {
    if text.len() > MAX_BYTES {
        refuse!("This is over {} MB, and no character is that large.", MAX_BYTES >> 20);
    }
    serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>().map_err(|error| {
        Error::input(if error.is_eof() {
            "The JSON ends early. Copy or save the whole of it again.".to_owned()
        } else {
            format!("The JSON is malformed: {error}. Save it again, unedited.")
        })
    })
}

pub fn other_half(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let swaps = HALVES.into_iter().flat_map(|(items, tree)| [(items, tree), (tree, items)]);
    let names =
        swaps.filter_map(|(ours, theirs)| name.rsplit_once(ours).map(|(start, end)| [start, theirs, end].concat()));
    names.map(|name| path.with_file_name(name)).find(|other| other.is_file())
}
