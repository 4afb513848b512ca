//! What earlier sessions did: changed builds and optimiser runs.

use serde::Serialize;
use serde_json::{Value, json};

use super::{BuildSummary, Context, Tool, Toolset, limit, toolset};
use crate::model::Result;
use crate::model::text::shorten;
use crate::store::history::{Listed, ListedRun, Run};

/// In a run's stored result, the edits that it assumed.
const GIVEN: &str = "given_edits";
const MOST_STEPS_SHOWN: usize = 10;
const LONGEST_ARGUMENTS: usize = 200;
const LONGEST_ANSWER: usize = 200;

pub(super) const TOOLSET: Toolset = toolset! { "history":
    /// Changed builds and optimiser runs, of earlier sessions too. Use it to reopen one, with its undo steps.
    "History" self::get_history(HistoryArgs): Opens;
};

args!(HistoryArgs {
    /// A listed id, or an old handle.
    #[schemars(extend("x-aliases" = ["id", "build"], "x-switch" = true))]
    reopen: Option<String>,
    /// Words to look for.
    filter: Option<String>,
}, limit(10));

#[derive(Serialize)]
#[serde(untagged)]
enum Answer {
    List { answer: &'static str, builds: Vec<Listed>, runs: Vec<RunRow>, omitted: Vec<String> },
    Reopened(Box<Reopened>),
}

#[derive(Serialize)]
struct RunRow {
    id: String,
    ran: String,
    tool: String,
    character: String,
    main_skill: String,
    arguments: String,
    applied: bool,
    outcome: String,
}

#[derive(Serialize)]
struct Reopened {
    answer: String,
    #[serde(flatten)]
    summary: BuildSummary,
    /// The last change first.
    undo_steps: Vec<String>,
    omitted: Option<String>,
    /// What the optimiser replied.
    run: Option<Value>,
}

async fn get_history(context: &Context, args: HistoryArgs) -> Result<Answer> {
    if let Some(name) = args.reopen.as_deref().filter(|name| !name.trim().is_empty()) {
        return Ok(Answer::Reopened(Box::new(reopen(context, name).await?)));
    }
    let filter = args.filter.as_deref().unwrap_or_default().to_lowercase();
    let entries = context.workspace().history().await?;
    let is_empty = entries.is_empty();
    let (mut builds, mut runs) = (Vec::new(), Vec::new());
    for entry in entries.into_iter().filter(|entry| matches(entry, &filter)) {
        match entry {
            Listed { id, changed: ran, character, main_skill, run: Some(run), .. } => {
                let (outcome, ListedRun { tool, arguments, applied, .. }) = (shorten(&run.answer, LONGEST_ANSWER), run);
                runs.push(RunRow { id, ran, tool, character, main_skill, arguments, applied, outcome });
            }
            build => builds.push(build),
        }
    }
    let answer = match (is_empty, builds.is_empty() && runs.is_empty()) {
        (true, _) => "The history is empty. A build enters it with its first change, save or optimiser run.",
        (false, true) => "Nothing in the history matches `filter`.",
        (false, false) => "Newest first, with PoB's numbers at the time. Pass an id as `reopen` to go on with it.",
    };
    let most = args.limit();
    let omitted = limit(&mut builds, most, "builds").into_iter().chain(limit(&mut runs, most, "runs")).collect();
    Ok(Answer::List { answer, builds, runs, omitted })
}

fn matches(entry: &Listed, filter: &str) -> bool {
    let Listed { game, character, main_skill, last_change, handle, from, run, .. } = entry;
    let action = run.as_ref().map_or(last_change, |run| &run.tool);
    let text = format!("{} {character} {main_skill} {action} {handle} {from}", game.id()).to_lowercase();
    filter.split_whitespace().all(|word| text.contains(word))
}

async fn reopen(context: &Context, name: &str) -> Result<Reopened> {
    let reopened = context.workspace().reopen(name, &context.job).await?;
    // As the subject of the call, so that a run's edits become proposals again.
    context.extras.lock().subject = Some(reopened.build.clone());
    let build = reopened.build;
    let mut answer = match reopened.was_open {
        true => format!("It is open as {}.", build.handle()),
        false => format!("Reopened as {}.", build.handle()),
    };
    let run = reopened.run.map(|Run { tool, applied, mut result, .. }| {
        answer += &format!(" This is the build {} {tool} ran.", if applied { "after" } else { "on which" });
        let given = result.as_object_mut().and_then(|fields| fields.shift_remove(GIVEN));
        context.extras.lock().given = given.and_then(|given| serde_json::from_value(given).ok()).unwrap_or_default();
        if applied {
            remove_edits(&mut result);
        }
        result
    });
    let mut undo_steps = build.undo_steps();
    let earlier = undo_steps.len().saturating_sub(MOST_STEPS_SHOWN);
    undo_steps.truncate(MOST_STEPS_SHOWN);
    let omitted = (earlier > 0).then(|| format!("{earlier} earlier changes can be undone too."));
    let summary = BuildSummary::under(&mut answer, &build);
    Ok(Reopened { answer, summary, undo_steps, omitted, run })
}

/// They were made for the build before the run.
fn remove_edits(result: &mut Value) {
    match result {
        Value::Object(fields) => {
            fields.shift_remove("edits");
            fields.values_mut().for_each(remove_edits);
        }
        Value::Array(entries) => entries.iter_mut().for_each(remove_edits),
        _ => {}
    }
}

/// What the history will say that an optimiser was asked; `None` for any other tool.
pub(super) fn arguments_to_keep(tool: &Tool, arguments: &Value) -> Option<String> {
    tool.marks.contains(&"recorded").then(|| {
        let given = arguments.as_object().into_iter().flatten().filter(|(name, _)| *name != "build");
        shorten(&given.map(|(name, value)| format!("{name} {value}")).collect::<Vec<_>>().join(", "), LONGEST_ARGUMENTS)
    })
}

/// Records the call if it was an optimiser's, and has the result say so if anything could not be recorded.
pub(super) async fn conclude(context: &Context, tool: &Tool, arguments: Option<String>, result: &mut Value) {
    let (workspace, subject) = (context.workspace(), context.extras.lock().subject.clone());
    if let (Some(arguments), Some(build)) = (arguments, subject) {
        let mut stored = result.clone();
        stored[GIVEN] = json!(context.extras.lock().given);
        let run = Run { tool: tool.name.to_owned(), arguments, applied: false, result: stored };
        workspace.record_run(&build, run, tool.effect.edits_build(), &context.job).await;
    }
    if let Value::Object(fields) = result
        && !context.job.is_cancelled()
        && context.place.is_some()
        && let Some(warning) = workspace.history_warning().await
    {
        fields.insert("history_warning".to_owned(), warning.into());
    }
}
