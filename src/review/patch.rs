//! What has changed for a build since it was saved on an old tree.

use serde::Serialize;

use crate::bridge;
use crate::evaluate::Study;
use crate::model::{DPS, EHP, Result, Shift, change_percent, number, signed_percent};

/// Less is rounding.
const LEAST_PERCENT: f64 = 0.5;

#[derive(Serialize)]
pub struct SinceSaved {
    /// DPS and EHP, and the others where they differ. Both sides are of the build as it was opened.
    stats: Vec<Row>,
    no_longer_obtainable: Vec<String>,
    note: &'static str,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    shift: Shift,
    change_percent: Option<f64>,
}

fn has_moved(Shift { saved, today, .. }: &Shift) -> bool {
    change_percent(*saved, *today).map_or(saved != today, |percent| percent.abs() >= LEAST_PERCENT)
}

fn is_a_headline(shift: &Shift) -> bool {
    [DPS, EHP].contains(&shift.stat.as_str())
}

/// None if DPS and EHP are as they were saved.
pub fn in_words(shifts: &[Shift]) -> Option<String> {
    let said = |Shift { stat, saved, today }: &Shift| {
        let change = change_percent(*saved, *today).map(|percent| format!(" ({})", signed_percent(percent)));
        format!(
            "{} {} is now {}{}",
            stat.replace(EHP, "EHP"),
            number(*saved),
            number(*today),
            change.unwrap_or_default()
        )
    };
    let moved: Vec<_> = shifts.iter().filter(|shift| is_a_headline(shift) && has_moved(shift)).map(said).collect();
    (!moved.is_empty()).then(|| {
        format!("The file's saved {}: either the game or PoB may have changed since.", moved.join(", and its "))
    })
}

/// None for a build on the latest tree.
pub async fn since_saved(study: &Study<'_>, shifts: &[Shift]) -> Result<Option<SinceSaved>> {
    if study.revision.summary.newer_tree.is_none() {
        return Ok(None);
    }
    let row = |shift: &Shift| {
        // A percentage of a percentage would mislead.
        let is_share = ["Resist", "Chance"].iter().any(|word| shift.stat.contains(word));
        Row { shift: shift.clone(), change_percent: change_percent(shift.saved, shift.today).filter(|_| !is_share) }
    };
    Ok(Some(SinceSaved {
        stats: shifts.iter().filter(|shift| is_a_headline(shift) || has_moved(shift)).map(row).collect(),
        no_longer_obtainable: study.read(bridge::review::legacy()).await?,
        note: "Today's numbers have today's gems and rules on the old tree. To see what the new tree does, try the edit \
            convert_tree with compare_changes.",
    }))
}
