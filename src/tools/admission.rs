//! Works out from a call's arguments what it reads and changes, waits for its turn, and fixes what it will see.

use indexmap::IndexSet;
use serde_json::Value;

use super::context::View;
use super::order::{Claim, Place, Resource};
use super::registry::schema;
use super::{App, Context, Effect, Tool, folder};
use crate::model::{Job, Result};

/// More than any tool takes in one call.
const MOST_IDS: usize = 32;
/// That of a handle over stdio.
const FEWEST_DIGITS: usize = 6;
const LONGEST_PATH: usize = 1024;
/// These look at every open build, or at what the history has of them.
const SURVEYS: [&str; 2] = ["get_history", folder::CHANGES];

impl App {
    /// Waits for the earlier calls that this one depends on. `arguments` have been coerced.
    pub(super) async fn admit(&self, tool: &Tool, arguments: &Value, place: &Place, job: &Job) -> Result<View> {
        let handles = self.builds_named_in(arguments).await?;
        let proposed_for = || Some(self.proposals.get(arguments["proposal"].as_str()?).ok()?.build);
        let subject = arguments["build"].as_str().map(|handle| handle.trim().to_lowercase()).or_else(proposed_for);
        let mut claims = self.claims(tool, arguments, subject.clone(), &handles);
        place.narrow(|own| own.clone_from(&claims));

        let on_default: Vec<_> = claims.iter().filter(|claim| claim.resource == Resource::Default).cloned().collect();
        place.wait_for(&on_default).await;
        self.workspace.catch_up_on_game().await;
        let uses_default = subject.is_none() && !on_default.is_empty();
        let (default, game) = (uses_default.then(|| self.workspace.build(None)), self.workspace.last_game());
        if !SURVEYS.contains(&tool.name) {
            let handle = default.iter().flatten().next().map_or("", |build| build.handle());
            let unresolved = claims.iter_mut().filter(|claim| claim.resource == Resource::AnyBuild);
            unresolved.for_each(|claim| claim.resource = Resource::Build(handle.to_owned()));
        }
        claims.retain(|claim| claim.resource != Resource::Default || claim.changes);
        place.narrow(|own| own.clone_from(&claims));

        place.wait_for(&claims).await;
        for handle in &handles {
            self.workspace.catch_up(handle, job).await?;
        }
        let named = handles.iter().filter_map(|handle| self.workspace.build(Some(handle)).ok()).collect();
        let view = View { default: default.map(|build| Ok(build?.latest())), named, game };
        // The call has its revisions now, and they never change. A save also notes its file in the build.
        if !claims.contains(&Claim { resource: Resource::Files, changes: true }) {
            place.narrow(|own| own.retain(|claim| claim.changes || !matches!(claim.resource, Resource::Build(_))));
        }
        Ok(view)
    }

    /// Has the builds that a call sees calculated again, if another PoB has taken over.
    pub(super) async fn recalculate_view(&self, tool: &Tool, context: &mut Context) -> Result<()> {
        let View { default, named, .. } = &mut context.view;
        let mut surveyed = if tool.name == folder::CHANGES { self.workspace.builds() } else { Vec::new() };
        let builds: Vec<_> = default.iter_mut().flatten().chain(named).chain(&mut surveyed).collect();
        for build in builds {
            match self.workspace.recalculated(build, &context.job).await {
                Ok(current) => *build = current,
                // Even a build that the new PoB cannot open can be handed over.
                Err(_) if matches!(tool.effect, Effect::Exports | Effect::WritesFiles) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// `AnyBuild` stands for the default build, which an earlier call may yet change.
    fn claims(&self, tool: &Tool, arguments: &Value, subject: Option<String>, named: &IndexSet<String>) -> Vec<Claim> {
        let schema = tool.schema();
        let leaves_out = |name: &str| schema["properties"][name].is_object() && arguments[name].is_null();
        let is_given = |name: &str| !matches!(arguments[name], Value::Null | Value::Bool(false));
        let effect = schema::marked(schema, schema::SWITCH).all(is_given).then_some(tool.effect);
        let edits = effect.is_some_and(Effect::edits_build);
        let opens =
            matches!(effect, Some(Effect::Opens | Effect::OpensOnline)) || edits && tool.name == folder::CHANGES;
        let writes = matches!(effect, Some(Effect::Exports | Effect::WritesFiles)) || tool.name == folder::CHANGES;
        let may_be_path = |text: &Value| text.as_str().is_some_and(|text| text.len() <= LONGEST_PATH);
        let names_file = |name: &str| {
            may_be_path(&arguments[name]) || arguments[name].as_array().is_some_and(|list| list.iter().any(may_be_path))
        };
        let reads_files = folder::has(tool.name) || schema::marked(schema, schema::FILE).any(names_file);
        let means_default = subject.is_none() && leaves_out("build") && !opens;

        let claims = [
            (opens || means_default || leaves_out("game")).then_some((Resource::Default, opens)),
            ((writes || reads_files) && !self.settings.over_http).then_some((Resource::Files, writes)),
            (means_default || SURVEYS.contains(&tool.name)).then_some((Resource::AnyBuild, edits)),
            subject.map(|handle| (Resource::Build(handle), edits)),
        ];
        let others = named.iter().map(|handle| (Resource::Build(handle.clone()), false));
        claims.into_iter().flatten().chain(others).map(|(resource, changes)| Claim { resource, changes }).collect()
    }

    /// The handles among the arguments, and those of the proposals among them. With Redis, fetches the proposals.
    async fn builds_named_in(&self, arguments: &Value) -> Result<IndexSet<String>> {
        let (mut ids, mut handles) = (IndexSet::new(), IndexSet::new());
        collect_ids(arguments, &mut ids);
        for id in ids {
            if let Some(shared) = self.workspace.shared() {
                self.proposals.catch_up(&id, shared).await?;
            }
            handles.insert(self.proposals.get(&id).map_or(id, |proposal| proposal.build));
        }
        Ok(handles)
    }
}

/// The words that may be handles or proposals.
fn collect_ids(value: &Value, ids: &mut IndexSet<String>) {
    match value {
        Value::Object(fields) => fields.values().for_each(|field| collect_ids(field, ids)),
        Value::Array(entries) => entries.iter().for_each(|entry| collect_ids(entry, ids)),
        Value::String(text) => {
            let digits = text.trim().strip_prefix(['b', 'B', 'p', 'P']).unwrap_or_default();
            if digits.len() >= FEWEST_DIGITS && digits.bytes().all(|c| c.is_ascii_hexdigit()) && ids.len() < MOST_IDS {
                ids.insert(text.trim().to_lowercase());
            }
        }
        _ => {}
    }
}
