//! `natural_language_query`.

mod choices;
mod conversation;
mod facts;
mod headline;
mod parsed;
mod routing;
mod stats;
mod steps;
mod things;
mod trials;
mod what_ifs;
mod words;

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use self::parsed::Question;
use self::routing::Doubt;
use self::steps::{Step, both, say};
use crate::model::{ErrorKind, Job, Result};
use crate::online::claude::Claude;
use crate::tools::advising::study;
use crate::tools::{Context, Reply};
use crate::workspace::Build;

const LONGEST_QUESTION: usize = 8_000;
/// More words than this are several questions, or a story.
const MOST_WORDS_ROUTED: usize = 80;
const LEAST_TOOL_TIME: Duration = Duration::from_secs(1);
const UNSURE: &str = "No tool fits that question for certain";
const NEAREST: &str = "`try_asking` has the nearest that do.";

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
    /// Where the question was not understood: the nearest ones that have an answer.
    try_asking: Vec<&'static str>,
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
    let mut answer = routed(&desk, &build, question).await?;
    answer.notes.push(format!("{reason}: the question's English words chose the tools."));
    Ok(answer)
}

async fn routed(desk: &Desk<'_>, build: &Build, question: &str) -> Result<Answer> {
    if question.split_whitespace().count() > MOST_WORDS_ROUTED {
        refuse!("Without a model, a question takes at most {MOST_WORDS_ROUTED} words. Ask one thing at a time.");
    }
    let known = things::known(desk.context, build).await?;
    let question = Question::new(question, &build.revision, &known, routing::topics());
    let mut answer = Answer::default();
    let steps = routing::route(&question).unwrap_or_else(|Doubt { words, nearest }| {
        answer.notes.extend((!words.is_empty()).then(|| format!("Not understood: {}.", words.join(", "))));
        answer.try_asking = nearest;
        match what_ifs::background(&question) {
            facts if facts.is_empty() => say(&format!("{UNSURE}, so none was run. {NEAREST}")),
            facts => both(
                say(&format!("{UNSURE}, so it is left unanswered. {NEAREST} On what it names, PoB has this.")),
                facts,
            ),
        }
    });
    let searches =
        |step: &&Step| matches!(step, Step::Call(tool, _) if !["get_stats", "compare_changes"].contains(tool));
    let mut sentences = Vec::new();
    for (done, step) in steps.iter().enumerate() {
        let (tool, arguments) = match step {
            Step::Call(tool, arguments) => (*tool, arguments.clone()),
            Step::Unsure => continue,
            Step::Say(text) => {
                sentences.push(text.clone());
                continue;
            }
        };
        let share = 0.8 / steps[done..].iter().filter(searches).count().max(1) as f64;
        match desk.call(tool, arguments.clone(), share).await {
            Ok(Reply { value: mut result, .. }) => {
                sentences.push(headline::take(tool, &mut result, &question));
                answer.tools_used.push(tool.into());
                answer.results.push(Finding { tool, arguments, result });
            }
            Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
            Err(error) => sentences.push(format!("{tool} could not answer: {error}")),
        }
    }
    let unseen = "Where nothing changes, PoB may not calculate the effect, or it may wait for a setting.";
    answer.notes.extend(answer.tools_used.iter().any(|tool| tool == "compare_changes").then(|| unseen.to_owned()));
    // PoB has the skills of few bosses, and most tools go by the build's own enemy.
    let bosses = words::any_of(words::BOSSES).find_iter(&question.text).map(|boss| boss.as_str()).collect::<Vec<_>>();
    let is_unmet = |boss: &&str| {
        let is_there = |text: &String| text.to_lowercase().contains(*boss);
        !answer.results.is_empty() && !words::any_of(words::ANY_BOSS).is_match(boss) && !sentences.iter().any(is_there)
    };
    let caveat =
        bosses.into_iter().find(is_unmet).map(|boss| format!("This is against PoB's usual enemy, not {boss} itself."));
    answer.answer = sentences.into_iter().chain(caveat).collect::<Vec<_>>().join(" ");
    Ok(answer)
}
