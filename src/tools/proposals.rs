//! Short ids for the `edits` in results, so that lean text need not spell them out.

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model::step::{is_id, random_id};
use crate::model::{Edit, Error, Result};
use crate::store::shared::Shared;
use crate::workspace::Build;

const MAX_KEPT: usize = 5_000;
const RANDOM_DIGITS: usize = 12;

pub struct Proposals {
    /// Over HTTP, where a count would repeat between instances and restarts.
    random_ids: bool,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    issued: u64,
    kept: IndexMap<String, Proposal>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Proposal {
    /// The handle of the build that it was made for.
    pub build: String,
    step: String,
    edits: Vec<Edit>,
}

impl Proposals {
    pub fn new(random_ids: bool) -> Self {
        Self { random_ids, table: Mutex::default() }
    }

    /// Adds a `proposal` id beside each list of `edits` in a result, and hands them to any other instances.
    pub async fn register(&self, result: &mut Value, build: &Build, shared: Option<&Shared>) {
        let mut ids = Vec::new();
        self.mark(result, build, &mut ids);
        let Some(shared) = shared.filter(|_| !ids.is_empty()) else { return };
        let stored = |id: String| self.get(&id).ok().map(|proposal| (id, json!(proposal).to_string()));
        // The result stands without them: other instances then call the ids expired.
        _ = shared.put_proposals(&ids.into_iter().filter_map(stored).collect::<Vec<_>>(), MAX_KEPT).await;
    }

    /// Fetches the proposal that `text` names, if another instance made one.
    pub async fn catch_up(&self, text: &str, shared: &Shared) -> Result<()> {
        if is_id(text, "p", RANDOM_DIGITS)
            && self.get(text).is_err()
            && let Some(Ok(proposal)) = shared.proposal(text).await?.as_deref().map(serde_json::from_str)
        {
            self.table.lock().insert(text.to_owned(), proposal);
        }
        Ok(())
    }

    fn mark(&self, result: &mut Value, build: &Build, ids: &mut Vec<String>) {
        match result {
            Value::Array(entries) => entries.iter_mut().for_each(|entry| self.mark(entry, build, ids)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.mark(field, build, ids));
                let edits =
                    fields.get("edits").and_then(|edits| serde_json::from_value::<Vec<Edit>>(edits.clone()).ok());
                if let Some(edits) = edits.filter(|edits| !edits.is_empty()) {
                    let id =
                        self.keep(Proposal { build: build.handle().to_owned(), step: build.step().id.clone(), edits });
                    fields.insert("proposal".into(), json!(id));
                    ids.push(id);
                }
            }
            _ => {}
        }
    }

    fn keep(&self, proposal: Proposal) -> String {
        let mut table = self.table.lock();
        table.issued += 1;
        let id = if self.random_ids { random_id("p", RANDOM_DIGITS) } else { format!("p{}", table.issued) };
        table.insert(id.clone(), proposal);
        id
    }

    pub fn get(&self, id: &str) -> Result<Proposal> {
        self.table.lock().kept.get(&id.trim().to_lowercase()).cloned().ok_or_else(|| {
            Error::input(format!("There is no proposal {id:?}, or it has expired. Run the tool that made it again."))
        })
    }
}

impl Table {
    fn insert(&mut self, id: String, proposal: Proposal) {
        if self.kept.len() == MAX_KEPT {
            self.kept.drain(..MAX_KEPT / 10);
        }
        self.kept.insert(id, proposal);
    }
}

impl Proposal {
    /// The edits, for as long as the build is as it was when they were proposed.
    pub fn edits_for(self, build: &Build) -> Result<Vec<Edit>> {
        if build.handle() != self.build {
            Err(Error::input(format!("That proposal was made for build {}, not {}.", self.build, build.handle())))
        } else if build.step().id != self.step {
            Err(Error::input("The build has changed since that proposal. Run the tool that made it again."))
        } else {
            Ok(self.edits)
        }
    }
}
