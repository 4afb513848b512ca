//! What is plainly wrong with a build, however its numbers compare with others'.

use super::Area;
use super::standard::Standard;
use crate::bridge::gems::Link;
use crate::character::gaps::Needs;
use crate::judge::{Deficit, Playstyle, deficits};
use crate::model::{ELEMENTS, Result, Stats, stat};

/// From each level on, the gems that a main link has.
const LINKS_BY_LEVEL: [(u32, usize); 5] = [(4, 2), (12, 3), (30, 4), (70, 5), (85, 6)];
/// From each level on, the ascendancy points that a character has.
const ASCENDANCY_BY_LEVEL: [(u32, i32); 4] = [(40, 2), (60, 4), (72, 6), (85, 8)];
/// PoB's count of quest rewards and a real character's differ by up to this.
const POINT_TOLERANCE: i32 = 2;

/// A skill with this share of the damage can be the main link. A lesser one's link hides no short one.
const LEADING_SHARE: f64 = 0.25;

/// The cost of an unmet requirement or reservation. It does not grow with the gap, or losing gems would pay.
const SLIP: f64 = 0.02;

pub struct Fault {
    pub area: Area,
    /// The share of the score that it costs.
    pub cost: f64,
    pub text: String,
}

/// Rises with `size`, is half of `most` at `half_at`, and never reaches `most`.
fn growing(most: f64, size: f64, half_at: f64) -> f64 {
    most * size / (size + half_at)
}

fn due<T: Copy + Default>(by_level: &[(u32, T)], level: u32) -> T {
    by_level.iter().rfind(|(from, _)| level >= *from).map(|&(_, due)| due).unwrap_or_default()
}

pub async fn find(standard: &Standard<'_>, stats: &Stats, link: Option<&Link>) -> Result<Vec<Fault>> {
    let mut faults = Vec::new();
    let mut add = |area, cost, text| faults.push(Fault { area, cost, text });
    let (survey, value) = (&standard.survey, |name: String| stat(stats, &name));

    let kept_low = Needs::of(&standard.study, None).await?.kept_low;
    for (element, _) in ELEMENTS.into_iter().zip(kept_low).filter(|&(_, kept_low)| !kept_low) {
        let (have, missing) = (value(format!("{element}Resist")), value(format!("Missing{element}Resist")));
        if missing > 0.0 {
            // Nobody caps resistances in the first acts.
            let cost = growing(0.2, missing, 20.0) * survey.damage_growth.powi(2);
            let fight = standard.qualifier(stats, &[format!("{element}Resist")]);
            let configured = standard.configured.stat(&format!("{element}Resist"));
            let other =
                if fight.is_empty() { String::new() } else { format!(" As configured it is {configured:.0}%.") };
            add(
                Area::Gear,
                cost,
                format!("{element} resistance is {have:.0}%{fight}, {missing:.0} under its cap.{other}"),
            );
        }
    }
    for deficit in deficits(stats) {
        match deficit {
            Deficit::Attribute { key, name, .. } => {
                let metrics = [key.to_owned(), format!("Req{key}")];
                let (fight, [have, need]) = (standard.qualifier(stats, &metrics), metrics.map(value));
                add(Area::Gear, SLIP, format!("{name} is {have:.0}{fight}, and {need:.0} is needed."));
            }
            Deficit::OverReserved { pool, by } => {
                let fight = standard.qualifier(stats, &[format!("{pool}Unreserved")]);
                add(Area::Skills, SLIP, format!("{pool} is over-reserved by {by:.0}{fight}."));
            }
        }
    }
    if !survey.empty_slots.is_empty() {
        let cost = 0.01 * survey.empty_slots.len() as f64;
        add(Area::Gear, cost, format!("Nothing is worn in: {}.", survey.empty_slots.join(", ")));
    }

    let points = &survey.points;
    let unspent = points.available - points.used;
    if unspent > POINT_TOLERANCE {
        let text = format!("{unspent} of {} passive points are unspent.", points.available);
        add(Area::Passives, growing(0.3, unspent.into(), 50.0), text);
    } else if -unspent > POINT_TOLERANCE {
        let text = format!("The tree takes {} points, and there are {}.", points.used, points.available);
        add(Area::Passives, growing(0.6, (-unspent).into(), 20.0), text);
    }
    let unascended = due(&ASCENDANCY_BY_LEVEL, standard.level) - points.ascendancy_used;
    if unascended > 0 {
        let (used, level) = (points.ascendancy_used, standard.level);
        let text = format!("{used} ascendancy points are spent; {} are usual at level {level}.", used + unascended);
        add(Area::Passives, 0.01 * f64::from(unascended), text);
    }

    // An item can grant supports, and a group can hold several skills.
    let style = Playstyle::of(&standard.study.revision);
    let leading = style.damage.iter().filter(|one| one.share >= LEADING_SHARE);
    let supported = leading.map(|one| one.skill.supports as usize + 1).max().unwrap_or(1);
    let (links, usual) = (link.map_or(0, |link| link.gems.len().max(supported)), due(&LINKS_BY_LEVEL, standard.level));
    if links < usual {
        let text = format!("The main link has {links} of the {usual} gems that are usual at level {}.", standard.level);
        add(Area::Skills, 0.06 * (usual - links) as f64, text);
    }
    faults.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    Ok(faults)
}
