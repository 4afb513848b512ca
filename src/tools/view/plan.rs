//! The steps of a plan, what PoB and the judge make of those that are ticked, and the buttons.

use std::collections::BTreeSet;

use maud::{Markup, html};
use regex_lite::Regex;
use serde::Serialize;

use crate::judge::{Verdict, anchor};
use crate::model::text::shorten;
use crate::model::{Error, Result, signed_percent};
use crate::tools::Context;
use crate::tools::advising::with_refunds;
use crate::tools::proposals::{Proposal, Step};
use crate::workspace::{Build, Change};

/// What a step says beyond this is folded away on the page, and left out of the text.
const LONGEST_IN_TEXT: usize = 160;

/// A build as it is, and as the ticked steps would leave it.
pub struct Shown {
    pub build: Build,
    pub change: Change,
    pub plan: Option<Plan>,
}

pub struct Plan {
    proposal: Proposal,
    applied: BTreeSet<usize>,
    ticked: Vec<usize>,
    /// An error if the ticked steps cannot be made, as when one needs another.
    pub judged: Result<Verdict, Error>,
}

#[derive(Serialize)]
pub struct Row {
    step: usize,
    place: String,
    what: String,
    gain_percent: Option<f64>,
    applied: Option<bool>,
}

impl Shown {
    pub async fn new(
        context: &Context,
        build: &Build,
        proposal: Option<Proposal>,
        ticked: Option<Vec<usize>>,
    ) -> Result<Self> {
        let (workspace, now) = (context.workspace(), &build.revision);
        let unchanged = Change { before: now.clone(), after: now.clone(), notes: Vec::new() };
        let Some(proposal) = proposal else { return Ok(Self { build: build.clone(), change: unchanged, plan: None }) };
        let applied = context.app.proposals.applied(build, &proposal);
        let mut ticked = ticked.unwrap_or_else(|| proposal.steps_to_take(build));
        ticked.retain(|number| !applied.contains(number));
        let preview = async {
            let edits = proposal.edits_of_steps(context, build, &ticked).await?;
            workspace.preview(now, &with_refunds(context, now, edits).await?.0, &context.job).await
        };
        let (judged, change) = match preview.await {
            Ok(change) => (Ok(anchor::verdict(&build.step().anchor, &change.before, &change.after)), change),
            Err(error) if error.kind.is_about_the_input() => (Err(error), unchanged),
            Err(error) => return Err(error),
        };
        Ok(Self { build: build.clone(), change, plan: Some(Plan { proposal, applied, ticked, judged }) })
    }

    pub fn is_changed(&self) -> bool {
        self.change.before.id != self.change.after.id
    }
}

impl Plan {
    /// Its class in the style sheet, and its sentence.
    fn verdict(&self) -> (&'static str, String) {
        let own = self.proposal.own_steps();
        let verdict = match &self.judged {
            Err(error) => return ("unsafe", format!("These steps cannot be made as they are ticked. {error}")),
            Ok(_) if self.ticked.is_empty() && own.iter().all(|step| self.applied.contains(step)) => {
                return ("safe", "Every step is applied.".into());
            }
            Ok(_) if self.ticked.is_empty() => return ("", "No step is ticked.".into()),
            Ok(verdict) => verdict,
        };
        let is_whole = own.iter().all(|step| self.ticked.contains(step) || self.applied.contains(step));
        let named = self.proposal.waives.as_deref().filter(|_| is_whole).unwrap_or_default();
        let (breaks, worse) = (verdict.breaks().join("; "), verdict.worse().join("; "));
        let worse = if worse.is_empty() { worse } else { format!(" Somewhat worse: {worse}.") };
        match () {
            () if verdict.is_safe() => ("safe", format!("Safe to follow.{worse}")),
            () if verdict.clone().apart_from(named).is_safe() => ("trade", format!("A trade-off: {breaks}.{worse}")),
            () => ("unsafe", format!("Not safe: {breaks}.{worse}")),
        }
    }

    pub fn verdict_in_words(&self) -> String {
        self.verdict().1
    }

    pub fn rows(&self) -> Vec<Row> {
        let row = |step: &Step| Row {
            step: step.number,
            place: step.place.clone(),
            what: shorten(&step.what, LONGEST_IN_TEXT),
            gain_percent: step.gain_percent,
            applied: self.applied.contains(&step.number).then_some(true),
        };
        self.proposal.steps.iter().map(row).collect()
    }

    pub fn section(&self) -> Markup {
        let ids = Regex::new(r" \(\d+\)").expect("it is valid");
        html! {
            section #plan {
                h2 { "The plan" }
                @if let Some(title) = self.proposal.title.as_ref().filter(|_| self.proposal.steps.len() == 1) { p { (title) } }
                ul.steps {
                    @for step in &self.proposal.steps {
                        @let is_applied = self.applied.contains(&step.number);
                        @let what = ids.replace_all(&step.what, "");
                        @let is_brief = what.len() <= LONGEST_IN_TEXT;
                        li {
                            label {
                                input type="checkbox" id={ "step-" (step.number) } value=(step.number)
                                    checked[is_applied || self.ticked.contains(&step.number)] disabled[is_applied];
                                span { b { (step.place) } @if is_applied { " " span.chip { "applied" } } @if is_brief { small { (what) } } }
                                @if let Some(gain) = step.gain_percent { span.figure.up[gain > 0.0] { (signed_percent(gain)) } }
                            }
                            @if !is_brief { details { summary { (shorten(&what, LONGEST_IN_TEXT / 2)) } small { (what) } } }
                        }
                    }
                }
            }
        }
    }
}

/// The verdict, and a button for each thing that this server can do.
pub fn controls(context: &Context, shown: &Shown) -> Markup {
    let (app, plan) = (&context.app, shown.plan.as_ref());
    let (class, verdict) = plan.map(Plan::verdict).unwrap_or_default();
    html! {
        div #controls {
            @if plan.is_some() { p #verdict class=(class) role="status" { (verdict) } }
            div.buttons {
                @if plan.is_some() && app.offers("apply_changes") {
                    button #apply.primary disabled[!shown.is_changed()] { "Apply the ticked steps" }
                }
                @if app.offers("undo_last_change") { button #undo disabled[shown.build.step().changes == 0] { "Undo" } }
                button #copy { "Copy the code" }
                @if app.offers("save_to_pob") {
                    span.pair {
                        input #name type="text" aria-label="Name to save under" placeholder="Name in PoB" maxlength="120";
                        button #save { "Save to PoB" }
                    }
                }
            }
            @if shown.is_changed() { small { "The code has the ticked steps. A save has only those that are applied." } }
        }
    }
}
