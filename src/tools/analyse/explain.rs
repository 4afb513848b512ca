//! `explain_stat`.

use serde::Serialize;

use crate::bridge;
use crate::bridge::review::{Explained, ExplainedPart, Share};
use crate::model::{DAMAGE_TYPES, DPS, Result, Revision, WORST_DAY, number, split_metric};
use crate::tools::Context;

const USUAL_SOURCES: usize = 15;

args!(Args {
    /// Such as Life, DPS or "cold damage".
    stat: String,
    /// Default 15.
    limit: Option<usize>,
}, build);

#[derive(Serialize)]
pub struct Explanation {
    answer: String,
    stat: String,
    value: f64,
    breakdown: Vec<String>,
    parts: Vec<ExplainedPart>,
    basis: String,
}

impl ExplainedPart {
    /// Merges the smallest sources into one, so that what is shown still adds up.
    fn shorten(&mut self, limit: usize) {
        if self.sources.len() > limit.saturating_add(1) {
            let rest = self.sources.split_off(limit);
            let values = rest.iter().map(|share| share.value);
            let value = match self.kind.as_str() {
                "more" => (values.map(|more| 1.0 + more / 100.0).product::<f64>() - 1.0) * 100.0,
                _ => values.sum(),
            };
            self.sources.push(Share { source: format!("{} others", rest.len()), value, from: None, count: None });
        }
    }
}

fn stat_name<'a>(revision: &'a Revision, wanted: &str, folded: &str) -> Result<&'a str> {
    let of_weapon = |error| revision.metric_name(&format!("MainHand.{folded}")).or(Err(error));
    let name = revision.metric_name(wanted).or_else(of_weapon)?;
    match split_metric(name) {
        Some((WORST_DAY, _)) => {
            refuse!("PoB explains the build as it is configured. explain_defences has the worst day.")
        }
        Some((skill, stat)) => refuse!("PoB explains the main skill alone. Make {skill} that, and ask for {stat}."),
        None => {}
    }
    Ok(if name == DPS { &revision.summary.dps.metric } else { name })
}

pub async fn explain_stat(context: &Context, args: Args) -> Result<Explanation> {
    let build = context.build(&args.build)?;
    let revision = &build.revision;
    let folded = args.stat.to_lowercase().replace([' ', '_'], "");
    let bare = folded.trim_start_matches("minion").trim_start_matches('.').trim_end_matches("damage");
    let damage_type = DAMAGE_TYPES.into_iter().find(|kind| kind.eq_ignore_ascii_case(bare));
    let (stat, query) = match damage_type {
        Some(kind) => {
            let minion = folded.starts_with("minion") || revision.is_by_minion();
            (format!("{kind} damage"), bridge::review::explain(None, Some(kind), minion))
        }
        None => {
            let name = stat_name(revision, &args.stat, &folded)?;
            let of_minion = name.strip_prefix("Minion.");
            (name.to_owned(), bridge::review::explain(Some(of_minion.unwrap_or(name)), None, of_minion.is_some()))
        }
    };
    let Explained { value, breakdown, mut parts } = context.read(&build, query).await?;
    parts.iter_mut().for_each(|part| part.shorten(args.limit.unwrap_or(USUAL_SOURCES)));
    let value = value.unwrap_or_else(|| revision.stat(&stat));
    let mut answer = format!("{stat} is {}", number(value));
    answer += if damage_type.is_some() {
        " in an average non-critical hit, or a second if it only is over time."
    } else {
        "."
    };
    if breakdown.is_empty() && parts.is_empty() {
        answer += " PoB keeps no breakdown of it, and no modifier of that name applies.";
    }
    Ok(Explanation { answer, stat, value, breakdown, parts, basis: revision.basis() })
}
