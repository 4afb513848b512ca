//! `get_stat_weights`.

use regex_lite::Regex;
use serde::Serialize;

use crate::bridge;
use crate::bridge::build::ConfigOption;
use crate::bridge::gear::Locality;
use crate::evaluate::Study;
use crate::gear::sweep::{Dial, Sweep, sweep};
use crate::gear::weights::{Weight, weigh};
use crate::judge::{Aim, Judge};
use crate::model::text::first_few;
use crate::model::{Result, names, number};
use crate::search::Request;
use crate::tools::advising::{basis, study};
use crate::tools::view::Curve;
use crate::tools::{Context, limit};

const MOST_LINES: usize = 500;
const LARGEST_VALUE: f64 = 1e7;

args!(Args {
    /// Mod lines to weigh instead of the usual ones.
    #[serde(default)]
    mods: Vec<String>,
    /// Weigh them on this slot's item; default: as global.
    slot: Option<String>,
    /// A line with # or a config key: gives its curve and breakpoints.
    sweep: Option<String>,
    /// Default 0.
    from: Option<f64>,
    /// Default 100.
    to: Option<f64>,
}, build, given, objective, limit(30), seconds(40));

#[derive(Default, Serialize)]
pub struct StatWeights {
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<String>,
    /// On lines that could be local as well. It stands first, as their figures may be far from what is meant.
    caution: Option<String>,
    /// What `gain_percent` is of.
    metric: String,
    #[serde(flatten)]
    sweep: Option<Sweep>,
    results: Vec<Weight>,
    already_capped: Vec<String>,
    /// PoB does not calculate these lines, or the time did not reach them.
    not_calculated: Vec<String>,
    notes: Vec<String>,
    omitted: Option<String>,
    basis: String,
}

pub async fn get_stat_weights(context: &Context, args: Args) -> Result<StatWeights> {
    if args.mods.len() > MOST_LINES {
        refuse!("`mods` takes at most {MOST_LINES} lines.");
    }
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let aim = args.objective(Aim::default());
    let judge = Request::new(&study, &aim, 1).await?.judge;
    match &args.sweep {
        Some(_) if !args.mods.is_empty() => refuse!("Give `mods` or `sweep`, not both."),
        Some(swept) => return sweep_over(context, &study, judge, swept.trim(), &args).await,
        None if args.from.or(args.to).is_some() => refuse!("`from` and `to` are the range of `sweep`."),
        None => {}
    }
    let Locality { slot, remarks } = study.read(bridge::gear::locality(&args.mods, args.slot.as_deref())).await?;
    let mut weights = weigh(&study, judge.clone(), &args.mods, slot.as_deref()).await?;
    let place = slot.map(|slot| format!("Each line was added to the item in {slot}."));
    let idle = weights.without_effect;
    let note = (idle > 0).then(|| format!("{idle} change none of these figures; what else they do is unmeasured."));
    Ok(StatWeights {
        caution: (!remarks.is_empty()).then(|| remarks.join(" ")),
        metric: judge.label_in_full().to_owned(),
        omitted: limit(&mut weights.measured, args.limit(), "stats"),
        results: weights.measured,
        already_capped: weights.capped,
        not_calculated: weights.failed,
        notes: place.into_iter().chain(note).collect(),
        basis: basis(&study, &args.given),
        ..StatWeights::default()
    })
}

/// With the remarks on a line that could be local. In a line without `#`, the first number is swept.
async fn dial(study: &Study<'_>, swept: &str, slot: Option<&str>, to: f64) -> Result<(Dial, Vec<String>)> {
    let options = study.read(bridge::build::config()).await?.options;
    let is_meant =
        |option: &&ConfigOption| [&option.key, &option.label].iter().any(|name| names::are_same(name, swept));
    let text = match options.iter().find(is_meant) {
        Some(option) if ["integer", "number"].contains(&option.r#type.as_str()) => {
            return Ok((Dial::Setting(option.key.clone()), Vec::new()));
        }
        Some(option) => refuse!("{} takes no number. compare_changes tries its values, as `variants`.", option.key),
        None if swept.contains('#') => swept.into(),
        None => Regex::new(r"\d+(\.\d+)?").expect("it is valid").replace(swept, "#").into_owned(),
    };
    if !text.contains('#') {
        let hint = names::suggest(swept, &options.iter().map(|option| &option.key).collect::<Vec<_>>());
        refuse!("`sweep` takes a line such as \"#% increased Attack Speed\", or a key of list_config_options.{hint}");
    }
    let Locality { slot, remarks } = study.read(bridge::gear::locality(&[Dial::line_at(&text, to)], slot)).await?;
    Ok((Dial::Line { text, slot }, remarks))
}

async fn sweep_over(
    context: &Context,
    study: &Study<'_>,
    judge: Judge,
    swept: &str,
    args: &Args,
) -> Result<StatWeights> {
    let (from, to) = (args.from.unwrap_or(0.0), args.to.unwrap_or(100.0));
    if to - from < 0.01 || from.abs().max(to.abs()) > LARGEST_VALUE {
        refuse!("`from` must be below `to`, and both within {} of zero.", number(LARGEST_VALUE));
    }
    let ((dial, remarks), metric) = (dial(study, swept, args.slot.as_deref(), to).await?, judge.shown().to_owned());
    let found = sweep(study, judge, &dial, (from, to)).await?;
    let (Some(first), Some(last)) = (found.curve.first(), found.curve.last()) else {
        refuse!("PoB does not calculate {swept:?}. list_item_mods has the wording of lines.");
    };
    let [from, to, before, after] = [first.value, last.value, first.after, last.after].map(number);
    let at: Vec<_> = found.breakpoints.iter().map(|one| format!("at {}, {}", number(one.value), one.what[0])).collect();
    let breakpoints = match () {
        () if !at.is_empty() => format!("Breakpoints: {}.", first_few(at, 3, "; ")),
        () if (first.after, first.ehp) == (last.after, last.ehp) => {
            "Nor does EHP change: it may be past its cap, or wait for a condition that is not set.".into()
        }
        () => "It has no breakpoint there.".into(),
    };
    let added = matches!(dial, Dial::Line { .. }).then(|| "The line is added to what the build has.".to_owned());
    let missing =
        (found.unmeasured > 0).then(|| format!("PoB did not take {} values, or the time ran out.", found.unmeasured));
    let answer = format!("From {from} to {to}, {metric} goes from {before} to {after}. {breakpoints}");
    let curve = Curve { swept: swept.to_owned(), metric: metric.clone(), answer: answer.clone(), sweep: found.clone() };
    context.app.views.keep_curve(&context.build(&args.build)?, curve);
    Ok(StatWeights {
        answer: Some(answer),
        caution: (!remarks.is_empty()).then(|| remarks.join(" ")),
        metric,
        sweep: Some(found),
        notes: added.into_iter().chain(missing).collect(),
        basis: basis(study, &args.given),
        ..StatWeights::default()
    })
}
