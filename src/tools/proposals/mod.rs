//! Short ids for the `edits` in results, so that lean text need not spell them out.

mod steps;

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::steps::ASSUMED;
pub use self::steps::Step;
use super::Context;
use crate::model::step::{is_id, random_id};
use crate::model::{Edit, Error, Result};
use crate::store::shared::Shared;
use crate::workspace::Build;

/// The field of `Advice` that callers do not see.
const WAIVES: &str = "waives";
const MAX_KEPT: usize = 5_000;
const MOST_ADVISED_EDITS: u64 = 20_000;
/// An id is random, so that one from before a restart never names another proposal.
const DIGITS: usize = 8;
/// Over HTTP, where instances share them.
const SHARED_DIGITS: usize = 12;

pub struct Proposals {
    digits: usize,
    kept: Mutex<IndexMap<String, Proposal>>,
    /// By the digest of each edit that an adviser proposed, the floors that it was said to break.
    advised: moka::sync::Cache<String, Vec<String>>,
    /// By the state of a build that they led to, the proposal and the steps of it that were applied.
    applied: moka::sync::Cache<String, (String, Vec<usize>)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Proposal {
    pub id: String,
    /// What its reply called it.
    pub title: Option<String>,
    /// In the order to act.
    pub steps: Vec<Step>,
    /// The handle of the build that it was made for.
    pub build: String,
    pub step: String,
    edits: Vec<Edit>,
    /// The edits that came before them when they were measured.
    #[serde(default)]
    given: Arc<[Edit]>,
    /// If it is advice, the floors that it was said to break.
    #[serde(default)]
    pub waives: Option<Vec<String>>,
}

impl Proposals {
    pub fn new(over_http: bool) -> Self {
        Self {
            digits: if over_http { SHARED_DIGITS } else { DIGITS },
            kept: Mutex::default(),
            advised: moka::sync::Cache::new(MOST_ADVISED_EDITS),
            applied: moka::sync::Cache::new(MAX_KEPT as u64),
        }
    }

    /// Adds a `proposal` id beside each list of `edits` in a result, and hands them to any other instances.
    pub async fn register(&self, result: &mut Value, build: &Build, given: &[Edit], shared: Option<&Shared>) {
        let (build, step) = (build.handle().to_owned(), build.step().id.clone());
        let mut ids = Vec::new();
        self.mark(result, &Proposal { build, step, given: given.into(), ..Proposal::default() }, &mut ids);
        let Some(shared) = shared.filter(|_| !ids.is_empty()) else { return };
        let mut entries = Vec::new();
        for (proposal, id) in ids.into_iter().filter_map(|id| Some((self.get(&id).ok()?, id))) {
            entries.extend(proposal.advised().map(|(digest, waives)| (digest, json!(waives).to_string())));
            entries.push((id, json!(proposal).to_string()));
        }
        // The result stands without them: other instances then call the ids expired.
        _ = shared.put_proposals(&entries, MAX_KEPT).await;
    }

    /// For each edit that an adviser proposed, here or on another instance, the floors that it was said to break.
    pub async fn advised(&self, edits: &[Edit], shared: Option<&Shared>) -> Vec<Option<Vec<String>>> {
        let known = async |digest: String| match (self.advised.get(&digest), shared) {
            (None, Some(shared)) => serde_json::from_str(&shared.proposal(&digest).await.ok()??).ok(),
            (waives, _) => waives,
        };
        futures::future::join_all(edits.iter().map(digest).map(known)).await
    }

    /// Fetches the proposal that `text` names, if another instance made one.
    pub async fn catch_up(&self, text: &str, shared: &Shared) -> Result<()> {
        if is_id(text, "p", SHARED_DIGITS)
            && self.get(text).is_err()
            && let Some(Ok(proposal)) = shared.proposal(text).await?.as_deref().map(serde_json::from_str)
        {
            self.keep(text.to_owned(), proposal);
        }
        Ok(())
    }

    fn mark(&self, result: &mut Value, blank: &Proposal, ids: &mut Vec<String>) {
        match result {
            Value::Array(entries) => entries.iter_mut().for_each(|entry| self.mark(entry, blank, ids)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.mark(field, blank, ids));
                let edits =
                    fields.get("edits").and_then(|edits| serde_json::from_value::<Vec<Edit>>(edits.clone()).ok());
                let waives = fields.shift_remove(WAIVES).and_then(|waives| serde_json::from_value(waives).ok());
                if let Some(edits) = edits.filter(|edits| !edits.is_empty()) {
                    let mut ids_at_random = std::iter::repeat_with(|| random_id("p", self.digits));
                    let id =
                        ids_at_random.find(|id| !self.kept.lock().contains_key(id)).expect("the supply is endless");
                    let (title, steps) = (steps::title(fields), steps::of(fields, &edits, &blank.given));
                    let proposal = Proposal { id: id.clone(), title, steps, edits, waives, ..blank.clone() };
                    proposal.advised().for_each(|(digest, waives)| self.advised.insert(digest, waives.clone()));
                    self.keep(id.clone(), proposal);
                    fields.insert("proposal".into(), json!(id));
                    ids.push(id);
                }
            }
            _ => {}
        }
    }

    fn keep(&self, id: String, proposal: Proposal) {
        let mut kept = self.kept.lock();
        if kept.len() == MAX_KEPT {
            kept.drain(..MAX_KEPT / 10);
        }
        kept.insert(id, proposal);
    }

    /// `build` is as these steps of the proposal have left it.
    pub fn note_applied(&self, build: &Build, proposal: &Proposal, steps: Vec<usize>) {
        self.applied.insert(build.step().id.clone(), (proposal.id.clone(), steps));
    }

    /// The steps of the proposal that the build has taken, and not undone.
    pub fn applied(&self, build: &Build, proposal: &Proposal) -> BTreeSet<usize> {
        let all = build.lineage().into_iter().filter_map(|step| self.applied.get(&step));
        all.filter(|(id, _)| *id == proposal.id).flat_map(|(_, steps)| steps).collect()
    }

    pub fn get(&self, id: &str) -> Result<Proposal> {
        self.kept.lock().get(&id.trim().to_lowercase()).cloned().ok_or_else(|| {
            Error::input(format!("There is no proposal {id:?}, or it has expired. Run the tool that made it again."))
        })
    }
}

fn digest(edit: &Edit) -> String {
    format!("e{:032x}", xxhash_rust::xxh3::xxh3_128(json!(edit).to_string().as_bytes()))
}

impl Proposal {
    /// The level and the main skill say how a build is measured, so they are the player's even when advised.
    fn advised(&self) -> impl Iterator<Item = (String, &Vec<String>)> {
        let edits = self.edits.iter().filter(|edit| !matches!(edit, Edit::SetLevel { .. } | Edit::SetMainSkill(_)));
        edits.filter_map(|edit| Some((digest(edit), self.waives.as_ref()?)))
    }

    /// The numbers of its own steps.
    pub fn own_steps(&self) -> Vec<usize> {
        self.steps.iter().map(|step| step.number).filter(|&number| number != ASSUMED).collect()
    }

    /// With the `given` edits, unless those only say how to measure, or the player may have made them since.
    pub fn steps_to_take(&self, build: &Build) -> Vec<usize> {
        let is_needed = build.step().id == self.step && !self.given.iter().all(Edit::is_a_setting);
        is_needed.then_some(ASSUMED).into_iter().chain(self.own_steps()).collect()
    }

    fn require_build(&self, build: &Build) -> Result<()> {
        if build.handle() != self.build {
            refuse!("That proposal was made for build {}, not {}.", self.build, build.handle());
        }
        Ok(())
    }

    /// The edits, if they refer to the same things now, and after the edits `given`, as when they were proposed.
    pub async fn edits_for(self, context: &Context, build: &Build, given: &[Edit]) -> Result<Vec<Edit>> {
        self.require_build(build)?;
        // The player may have made the `given` edits meanwhile.
        let (workspace, job) = (context.workspace(), &context.job);
        workspace.require_same_targets(build, &self.step, &self.edits, [&self.given, given], job).await?;
        Ok(self.edits)
    }

    /// The same of these steps alone, in the proposal's order.
    pub async fn edits_of_steps(&self, context: &Context, build: &Build, numbers: &[usize]) -> Result<Vec<Edit>> {
        self.require_build(build)?;
        let applied = context.app.proposals.applied(build, self);
        for number in numbers {
            if self.steps.iter().all(|step| step.number != *number) {
                let all: Vec<_> = self.steps.iter().map(|step| format!("{} ({})", step.number, step.place)).collect();
                refuse!("That proposal has no step {number}. Steps: {}.", all.join(", "));
            } else if applied.contains(number) {
                refuse!("Step {number} has been applied already.");
            }
        }
        let of = |numbers: &[usize]| -> Vec<Edit> {
            let steps = self.steps.iter().filter(|step| numbers.contains(&step.number));
            let places: BTreeSet<_> = steps.flat_map(|step| &step.edits).collect();
            let all = self.given.iter().chain(&self.edits).enumerate();
            all.filter(|(place, _)| places.contains(place)).map(|(_, edit)| edit.clone()).collect()
        };
        // It was measured after the `given` edits, whether or not the player takes them.
        let assumed = (!numbers.contains(&ASSUMED)).then_some(ASSUMED);
        let (edits, earlier) = (of(numbers), of(&Vec::from_iter(applied.into_iter().chain(assumed))));
        context.workspace().require_same_targets(build, &self.step, &edits, [&earlier, &[]], &context.job).await?;
        Ok(edits)
    }
}
