//! Short ids for the `edits` in results, so that lean text need not spell them out.

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::model::{Edit, Error, Result, RevisionId};
use crate::workspace::Build;

const MAX_KEPT: usize = 5_000;

#[derive(Default)]
pub struct Proposals(Mutex<Table>);

#[derive(Default)]
struct Table {
    issued: u64,
    kept: IndexMap<String, Proposal>,
}

#[derive(Clone)]
pub struct Proposal {
    /// The handle of the build that it was made for.
    pub build: String,
    revision: RevisionId,
    edits: Vec<Edit>,
}

impl Proposals {
    /// Adds a `proposal` id beside each list of `edits` in a result.
    pub fn register(&self, result: &mut Value, build: &Build) {
        match result {
            Value::Array(entries) => entries.iter_mut().for_each(|entry| self.register(entry, build)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.register(field, build));
                let edits =
                    fields.get("edits").and_then(|edits| serde_json::from_value::<Vec<Edit>>(edits.clone()).ok());
                if let Some(edits) = edits.filter(|edits| !edits.is_empty()) {
                    let proposal = Proposal { build: build.handle().to_owned(), revision: build.revision.id, edits };
                    fields.insert("proposal".into(), json!(self.keep(proposal)));
                }
            }
            _ => {}
        }
    }

    fn keep(&self, proposal: Proposal) -> String {
        let mut table = self.0.lock();
        if table.kept.len() == MAX_KEPT {
            table.kept.drain(..MAX_KEPT / 10);
        }
        table.issued += 1;
        let id = format!("p{}", table.issued);
        table.kept.insert(id.clone(), proposal);
        id
    }

    pub fn get(&self, id: &str) -> Result<Proposal> {
        self.0.lock().kept.get(&id.trim().to_lowercase()).cloned().ok_or_else(|| {
            Error::input(format!("There is no proposal {id:?}, or it has expired. Run the tool that made it again."))
        })
    }
}

impl Proposal {
    /// The edits, for as long as the build is as it was when they were proposed.
    pub fn edits_for(self, build: &Build) -> Result<Vec<Edit>> {
        if build.handle() != self.build {
            Err(Error::input(format!("That proposal was made for build {}, not {}.", self.build, build.handle())))
        } else if build.revision.id != self.revision {
            Err(Error::input("The build has changed since that proposal. Run the tool that made it again."))
        } else {
            Ok(self.edits)
        }
    }
}
