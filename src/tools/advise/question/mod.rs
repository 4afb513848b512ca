//! `natural_language_query`.

mod conversation;
mod routing;

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use crate::model::{ErrorKind, Job, Result};
use crate::online::claude::Claude;
use crate::tools::advising::study;
use crate::tools::registry::render;
use crate::tools::{Context, Reply};

const LONGEST_QUESTION: usize = 8_000;
const LEAST_TOOL_TIME: Duration = Duration::from_secs(1);

args!(
    Args {
        /// In plain words.
        #[schemars(extend("x-aliases" = ["query", "filter"]))]
        question: String,
    },
    build,
    seconds(40)
);

#[derive(Default, Serialize)]
pub struct Answer {
    answer: String,
    /// The model that worded the answer, if one did.
    model: Option<String>,
    tools_used: Vec<String>,
    results: Vec<Finding>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Finding {
    tool: &'static str,
    arguments: Value,
    result: Value,
}

/// Runs tools on one build, within the question's time.
struct Desk<'a> {
    context: &'a Context,
    handle: String,
    timed: Job,
}

impl Desk<'_> {
    /// A search gets this share of the time that is left.
    async fn call(&self, name: &str, mut arguments: Value, share: f64) -> Result<Reply> {
        let app = &self.context.app;
        let schema = app.tool(name)?.input_schema();
        let time = self.timed.time_left().unwrap_or_default().mul_f64(share).max(LEAST_TOOL_TIME);
        let game = self.context.build(&Some(self.handle.clone()))?.revision.game;
        let ours = [("build", json!(self.handle)), ("game", json!(game)), ("time_limit_s", json!(time.as_secs_f64()))];
        for (name, value) in ours.into_iter().filter(|(name, _)| schema["properties"][name].is_object()) {
            arguments[name] = value;
        }
        app.call_within(self.context, name, arguments).await
    }
}

pub async fn natural_language_query(context: &Context, args: Args) -> Result<Answer> {
    let question = args.question.trim();
    if question.is_empty() || question.chars().count() > LONGEST_QUESTION {
        refuse!("`question` takes 1 to {LONGEST_QUESTION} characters.");
    }
    let build = context.build(&args.build)?;
    let handle = build.handle().to_owned();
    let timed = study(context, &Some(handle.clone()), &[], args.seconds()).await?.timed;
    let (desk, settings) = (Desk { context, handle, timed }, &context.app.settings);
    let mut reason = "No model was asked, as no API key is in use (a server also needs --ask-claude)";
    let has_key = settings.online.anthropic_api_key.is_some();
    if has_key && settings.offline {
        reason = "No model was asked, as this server is offline";
    } else if has_key && settings.read_only {
        reason = "No model was asked, as a read-only server sends no build anywhere";
    } else if let Some(claude) = Claude::new(&context.app.client, &settings.online)? {
        return context.job.unless_cancelled(conversation::hold(&desk, &claude, &build, question)).await;
    }
    let mut answer = routed(&desk, question).await?;
    answer.notes.push(format!("{reason}: the question's English words chose the tools."));
    Ok(answer)
}

async fn routed(desk: &Desk<'_>, question: &str) -> Result<Answer> {
    let calls = routing::route(question);
    if calls.is_empty() {
        let answer = format!("No tool fits that question. Ask about {}.", routing::SUBJECTS);
        return Ok(Answer { answer, ..Answer::default() });
    }
    let (mut answer, mut sentences, count) = (Answer::default(), Vec::new(), calls.len());
    for (done, (tool, arguments)) in calls.into_iter().enumerate() {
        match desk.call(tool, arguments.clone(), 0.8 / (count - done) as f64).await {
            Ok(Reply { value: mut result, .. }) => {
                sentences.push(take_headline(tool, &mut result));
                answer.tools_used.push(tool.into());
                answer.results.push(Finding { tool, arguments, result });
            }
            Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
            Err(error) => sentences.push(format!("{tool} could not answer: {error}")),
        }
    }
    answer.answer = sentences.join(" ");
    Ok(answer)
}

/// A result's own answer, or else the part of it that says the most.
fn take_headline(tool: &str, result: &mut Value) -> String {
    if let Some(Value::String(answer)) = result.as_object_mut().and_then(|fields| fields.shift_remove("answer")) {
        return answer;
    }
    match (tool, result["warnings"].as_array()) {
        ("get_stats", _) => format!("{}.", render::text(&result["stats"]).replace('\n', "; ")),
        ("get_warnings", Some(warnings)) => warnings.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "),
        _ => format!("See the result of {tool}."),
    }
}
