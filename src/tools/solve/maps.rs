//! `evaluate_map`.

use serde::Serialize;

use crate::model::{DPS, Edit, Result};
use crate::review::bosses::{BossDegeneration, BossHit};
use crate::review::maps;
use crate::review::maps::{Judgement, Row, StatChange, Verdict};
use crate::tools::Context;
use crate::tools::advising::{basis, study};

args!(Args {
    /// As the game copies it, or `clipboard`.
    #[schemars(extend("x-pasted" = "item"))]
    text: Option<String>,
}, build, given, seconds(40));

#[derive(Serialize)]
pub struct Evaluation {
    answer: String,
    verdict: Option<Verdict>,
    /// With all of the map's modifiers, which `edits` put into the build.
    changes: Vec<StatChange>,
    edits: Vec<Edit>,
    /// What `before` and `after` are in `results`.
    metric: &'static str,
    /// Each modifier alone, worst first.
    results: Vec<Row>,
    omitted: Option<String>,
    /// PoB has no number for these.
    unmodelled: Vec<String>,
    search: Option<String>,
    strict_search: Option<String>,
    bosses: Vec<BossHit>,
    over_time: Vec<BossDegeneration>,
    notes: Vec<String>,
    incomplete: Option<bool>,
    basis: String,
}

fn answer(judgement: &Judgement) -> String {
    let with = |verdict| judgement.rows.iter().filter(move |row| row.verdict == verdict).map(|row| row.name.as_str());
    let stops = with(Verdict::Stops).collect::<Vec<_>>().join("; ");
    let mut answer = match &judgement.verdict {
        None if stops.is_empty() => "No modifier that PoB models stops this build.".into(),
        None => format!("These stop this build: {stops}."),
        Some((verdict, why)) => {
            let opening = match verdict {
                Verdict::Stops if stops.is_empty() => "Do not run it: its modifiers together stop this build".into(),
                Verdict::Stops => format!("Do not run it: {stops}"),
                Verdict::Dangerous => "Dangerous".into(),
                Verdict::Minor | Verdict::NoEffect => "Nothing in it that PoB models endangers this build".into(),
            };
            let name = judgement.name.as_ref().map(|name| format!("{name}. ")).unwrap_or_default();
            let together = if why.is_empty() { String::new() } else { format!(" In all: {}.", why.join("; ")) };
            format!("{name}{opening}.{together}")
        }
    };
    if judgement.search.is_some() {
        answer += " In the stash, `search` finds maps without the worst ones.";
    }
    if !judgement.unmodelled.is_empty() {
        answer += " Those under `unmodelled` are unmeasured, not harmless.";
    }
    let under = if judgement.edits.is_empty() { "" } else { " under these modifiers" };
    if let Some([_, survived, worst]) = judgement.bosses.survived() {
        let all = judgement.bosses.hits.len();
        answer += &format!(" Survives {survived} of {all} boss hits{under}, and {worst} on its worst day.");
    }
    let narrow = judgement.bosses.hits.iter().filter(|hit| !hit.survived && hit.survived_at_usual_roll.is_some());
    let narrow: Vec<_> = narrow.map(|hit| hit.name.as_str()).collect();
    if !narrow.is_empty() {
        answer += &format!(" These kill at their top roll, though not at PoB's usual one: {}.", narrow.join(", "));
    }
    answer
}

pub async fn evaluate_map(context: &Context, args: Args) -> Result<Evaluation> {
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let text = args.text.as_deref().filter(|text| !text.trim().is_empty());
    let judgement = maps::evaluate(&study, text).await?;
    let answer = answer(&judgement);
    let Judgement { verdict, changes, edits, mut rows, unmodelled, search, strict_search, bosses, untried, .. } =
        judgement;
    let (mut notes, untried) = (vec![bosses.note.to_owned()], untried + bosses.untried);
    let milder = rows.extract_if(.., |row| text.is_none() && row.verdict > Verdict::Dangerous).count();
    notes.extend(
        (untried > 0).then(|| format!("Time ran out with {untried} untried. The same call goes on from here.")),
    );
    Ok(Evaluation {
        answer,
        verdict: verdict.map(|(verdict, _)| verdict),
        changes,
        edits,
        metric: DPS,
        results: rows,
        omitted: (milder > 0).then(|| format!("{milder} more modifiers cost this build little or nothing in PoB.")),
        unmodelled,
        search,
        strict_search,
        bosses: bosses.hits,
        over_time: bosses.over_time,
        notes,
        incomplete: (untried > 0).then_some(true),
        basis: basis(&study, &args.given),
    })
}
