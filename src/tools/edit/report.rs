//! What a change did to a build's numbers, points and warnings.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde::Serialize;

use crate::model::text::shorten;
use crate::model::{DPS, Edit, Points, Readout, Result, Shortfall, Summary, number, signed_percent};
use crate::tools::read::summary::{headline_stats, named_stats};
use crate::workspace::Glance;

/// A capped resistance hides what an edit did to the total.
const OVERCAPS: [&str; 4] = ["FireResistOverCap", "ColdResistOverCap", "LightningResistOverCap", "ChaosResistOverCap"];

const LONGEST_WARNING: usize = 240;
const UNCALCULATED: &str = "PoB does not calculate";
/// As many as there are resistances.
const WARNINGS_IN_A_HEADLINE: usize = 4;

/// The stats that a report has rows for.
pub struct Shown {
    names: IndexSet<String>,
    chosen_by_caller: bool,
    pub unmeasured: Vec<String>,
}

impl Shown {
    /// The stats asked for, or else the headline stats that any of the changes moved.
    pub fn new(asked: Option<&[String]>, changes: &[&Glance]) -> Result<Self> {
        let revisions: Vec<&Readout> = changes.iter().flat_map(|change| [&*change.after, &*change.before]).collect();
        let asked = asked.unwrap_or_default();
        let (names, unmeasured) = named_stats(asked, &revisions)?;
        let mut shown = Self { names: names.into_iter().collect(), chosen_by_caller: !asked.is_empty(), unmeasured };
        if !shown.chosen_by_caller {
            let headlines = revisions.iter().flat_map(|revision| headline_stats(revision));
            let names = [DPS.to_owned()].into_iter().chain(headlines).chain(OVERCAPS.map(str::to_owned));
            shown.names = names.filter(|name| changes.iter().any(|change| moved(change, name))).collect();
        }
        Ok(shown)
    }
}

/// PoB adds floats in no fixed order, so the last digits can differ between two loads.
fn moved(change: &Glance, stat: &str) -> bool {
    let (before, after) = (change.before.stat(stat), change.after.stat(stat));
    (after - before).abs() > 1e-9 * before.abs().max(after.abs()).max(1.0)
}

#[derive(Serialize)]
pub struct Outcome {
    notes: Vec<String>,
    changes: Vec<Row>,
    omitted: Option<String>,
    /// Negative for a refund.
    points_spent: i32,
    /// Only when they changed.
    points: Option<Points>,
    new_warnings: Vec<String>,
    resolved_warnings: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    stat: String,
    before: f64,
    after: f64,
    change: Option<f64>,
    change_percent: Option<f64>,
}

impl Row {
    fn of(change: &Glance, stat: &str) -> Self {
        let (before, after) = (change.before.stat(stat), change.after.stat(stat));
        let difference = if moved(change, stat) { after - before } else { 0.0 };
        let is_finite = before.abs().max(after.abs()) < f64::MAX;
        // A percentage of a percentage would mislead.
        let is_share = ["Resist", "Chance"].iter().any(|word| stat.contains(word));
        Self {
            stat: stat.to_owned(),
            before,
            after,
            change: is_finite.then_some(difference),
            change_percent: (is_finite && before > 0.0 && !is_share).then(|| 100.0 * difference / before),
        }
    }
}

impl Outcome {
    pub fn of(change: &Glance, shown: &Shown) -> Self {
        let Glance { before, after, .. } = change;
        let (points_before, points) = (&before.summary.points, &after.summary.points);
        let gone = |warning: &&String| !after.warnings.iter().any(|other| wording(other).eq(wording(warning)));
        Self {
            notes: change.notes.iter().cloned().chain(new_meaning(before, after)).collect(),
            changes: shown.names.iter().map(|stat| Row::of(change, stat)).collect(),
            omitted: (!shown.chosen_by_caller).then(|| omitted(change, shown)).flatten(),
            points_spent: points.used - points_before.used,
            points: (points != points_before).then(|| points.clone()),
            new_warnings: after.warnings.iter().filter(|warning| !before.warnings.contains(warning)).cloned().collect(),
            resolved_warnings: before.warnings.iter().filter(gone).cloned().collect(),
        }
    }
}

/// A warning without its figures and its list: one that only changes those still stands.
fn wording(warning: &str) -> impl Iterator<Item = char> {
    warning.chars().take_while(|&letter| letter != ':').filter(|letter| letter.is_alphabetic())
}

fn omitted(change: &Glance, shown: &Shown) -> Option<String> {
    let all: BTreeSet<_> = change.before.own_stats().chain(change.after.own_stats()).map(|stat| stat.0).collect();
    let others: Vec<_> = all.into_iter().filter(|name| !shown.names.contains(*name) && moved(change, name)).collect();
    match (others.len(), shown.names.is_empty()) {
        (0, true) => Some("No stat changes.".to_owned()),
        (0, false) => None,
        (count, true) => {
            let some: Vec<_> = others.iter().take(8).map(|name| name.as_str()).collect();
            Some(format!("No headline stat changes, but {count} others do, such as {}.", some.join(", ")))
        }
        (count, false) => Some(format!("{count} other stats change; `stats` shows any.")),
    }
}

fn new_meaning(before: &Readout, after: &Readout) -> Option<String> {
    let (old, new) = (&before.summary, &after.summary);
    let describe = |Summary { dps, main_skill, .. }: &Summary| match old.dps == new.dps {
        true => format!("that of {}", main_skill.label()),
        false => format!("{} of {} ({})", dps.metric, main_skill.label(), dps.meaning),
    };
    let (old, new) = (describe(old), describe(new));
    (old != new).then(|| format!("DPS changes its meaning: before, {old}; after, {new}."))
}

/// Where the change leaves more gems without a socket than before.
fn new_shortfalls(Glance { before, after, .. }: &Glance) -> impl Iterator<Item = &Shortfall> {
    let is_known =
        |new: &Shortfall| before.summary.shortfalls.iter().any(|old| old.place == new.place && old.gems >= new.gems);
    after.summary.shortfalls.iter().filter(move |new| !is_known(new))
}

/// What a first line must say before any figure, each sentence with a space before it.
pub fn upheavals(change: &Glance) -> String {
    let (old, new) = (&change.before.summary.main_skill, &change.after.summary.main_skill);
    let skill = (old.label() != new.label())
        .then(|| format!(" The main skill changes from {} to {}.", old.label(), new.label()));
    let losses = new_shortfalls(change).map(|Shortfall { loss, cause, .. }| format!(" Loses {loss}, as {cause}."));
    skill.into_iter().chain(losses).collect()
}

/// The first of the notes that put the figures in doubt, with a space before it.
pub fn first_warning(change: &Glance) -> String {
    let mut warnings = change.notes.iter().filter(|note| note.starts_with("Warning: "));
    let Some(first) = warnings.next() else { return String::new() };
    let more = if warnings.next().is_some() { " The notes have more warnings." } else { "" };
    format!(" {}{more}", shorten(first, LONGEST_WARNING))
}

/// Such as "DPS -18%, EHP +2.5%."
pub fn headline(change: &Glance) -> String {
    let describe = |(stat, label): (&str, &str)| {
        let Row { before, after, change, change_percent, .. } = Row::of(change, stat);
        match change_percent.or(change.filter(|&difference| difference == 0.0)) {
            Some(percent) => format!("{label} {}", signed_percent(percent)),
            None if before == after => format!("{label} {}", signed_percent(0.0)),
            None => format!("{label} {} to {}", number(before), number(after)),
        }
    };
    let [mut dps, ehp] = [(DPS, "DPS"), ("TotalEHP", "EHP")].map(describe);
    // DPS is of the part that the build is saved on.
    let as_played = change.before.skills.iter().find(|skill| skill.is_main && skill.saved_part.is_some());
    if let Some((metric, part)) = as_played.and_then(|skill| Some((skill.metric(DPS), skill.part.as_ref()?)))
        && change.after.stats.contains_key(&metric)
    {
        dps += &format!(" ({})", describe((&metric, &format!("on its part {part}"))));
    }
    let figures = match new_shortfalls(change).next() {
        Some(_) => format!("PoB still counts those gems, and with them gives {ehp}"),
        None => format!("{dps}, {ehp}"),
    };
    let is_news = |warning: &&String| change.before.warnings.iter().all(|old| wording(old).ne(wording(warning)));
    let noted = first_warning(change);
    let is_said = |warning: &&String| noted.contains(UNCALCULATED) && warning.starts_with(UNCALCULATED);
    let news = change.after.warnings.iter().filter(is_news).filter(|warning| !is_said(warning));
    let room = if new_shortfalls(change).next().is_none() { WARNINGS_IN_A_HEADLINE } else { 0 };
    let news: String = news.take(room).map(|warning| format!(" {}", shorten(warning, LONGEST_WARNING))).collect();
    format!("{} {figures}.{noted}{news}", upheavals(change)).trim_start().to_owned()
}

/// Such as "3 edits (allocate_node, add_gem)".
pub fn label(edits: &[Edit]) -> String {
    let operation = |edit| Some(serde_json::to_value(edit).ok()?["op"].as_str()?.to_owned());
    let operations: IndexSet<_> = edits.iter().filter_map(operation).collect();
    let mut named: Vec<_> = operations.iter().take(4).map(String::as_str).collect();
    named.extend((operations.len() > named.len()).then_some("..."));
    match edits.len() {
        1 => named.concat(),
        count => format!("{count} edits ({})", named.join(", ")),
    }
}
