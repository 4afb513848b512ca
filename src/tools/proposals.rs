//! Short ids for the `edits` in results, so that lean text need not spell them out.

use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Context;
use crate::model::step::{is_id, random_id};
use crate::model::{Edit, Error, Result};
use crate::store::shared::Shared;
use crate::workspace::Build;

const MAX_KEPT: usize = 5_000;
/// An id is random, so that one from before a restart never names another proposal.
const DIGITS: usize = 8;
/// Over HTTP, where instances share them.
const SHARED_DIGITS: usize = 12;

pub struct Proposals {
    digits: usize,
    kept: Mutex<IndexMap<String, Proposal>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Proposal {
    /// The handle of the build that it was made for.
    pub build: String,
    step: String,
    edits: Vec<Edit>,
    /// The edits that came before them when they were measured.
    #[serde(default)]
    given: Arc<[Edit]>,
}

impl Proposals {
    pub fn new(over_http: bool) -> Self {
        Self { digits: if over_http { SHARED_DIGITS } else { DIGITS }, kept: Mutex::default() }
    }

    /// Adds a `proposal` id beside each list of `edits` in a result, and hands them to any other instances.
    pub async fn register(&self, result: &mut Value, build: &Build, given: &[Edit], shared: Option<&Shared>) {
        let (build, step) = (build.handle().to_owned(), build.step().id.clone());
        let mut ids = Vec::new();
        self.mark(result, &Proposal { build, step, edits: Vec::new(), given: given.into() }, &mut ids);
        let Some(shared) = shared.filter(|_| !ids.is_empty()) else { return };
        let stored = |id: String| self.get(&id).ok().map(|proposal| (id, json!(proposal).to_string()));
        // The result stands without them: other instances then call the ids expired.
        _ = shared.put_proposals(&ids.into_iter().filter_map(stored).collect::<Vec<_>>(), MAX_KEPT).await;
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
                if let Some(edits) = edits.filter(|edits| !edits.is_empty()) {
                    let mut ids_at_random = std::iter::repeat_with(|| random_id("p", self.digits));
                    let id =
                        ids_at_random.find(|id| !self.kept.lock().contains_key(id)).expect("the supply is endless");
                    self.keep(id.clone(), Proposal { edits, ..blank.clone() });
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

    pub fn get(&self, id: &str) -> Result<Proposal> {
        self.kept.lock().get(&id.trim().to_lowercase()).cloned().ok_or_else(|| {
            Error::input(format!("There is no proposal {id:?}, or it has expired. Run the tool that made it again."))
        })
    }
}

impl Proposal {
    /// The edits, for as long as the build is as it was when they were proposed, and if they refer to the same
    /// things after the edits `given` as they did then.
    pub async fn edits_for(self, context: &Context, build: &Build, given: &[Edit]) -> Result<Vec<Edit>> {
        if build.handle() != self.build {
            Err(Error::input(format!("That proposal was made for build {}, not {}.", self.build, build.handle())))
        } else if build.step().id != self.step {
            Err(Error::input("The build has changed since that proposal. Run the tool that made it again."))
        } else {
            context
                .workspace()
                .require_same_targets(&build.revision, &self.edits, [&self.given, given], &context.job)
                .await?;
            Ok(self.edits)
        }
    }
}
