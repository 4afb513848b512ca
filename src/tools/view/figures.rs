//! Damage by skill and defence by layer, before and after.

use indexmap::IndexMap;
use maud::{Markup, html};

use crate::judge::Playstyle;
use crate::model::{
    DAMAGE_TYPES, DPS, EHP, Readout, Revision, WEAKEST_ON_THE_WORST_DAY, change_percent, is_infinite, max_hit, number,
    on_the_worst_day, signed_percent,
};
use crate::tools::advise::figures::{self, AVOIDANCE, Defence, Figure, MITIGATION, POOLS, RECOVERY};
use crate::workspace::Change;

/// The one figure of which less is better.
const BURDEN: &str = "TotalBuildDegen";

/// A number before and after.
#[derive(Clone, Copy)]
struct Pair {
    old: f64,
    new: f64,
    is_a_burden: bool,
}

impl Pair {
    fn of(change: &Change, stat: &str) -> Self {
        Self { old: change.before.stat(stat), new: change.after.stat(stat), is_a_burden: stat == BURDEN }
    }

    /// The old one is left out if it reads the same.
    fn show(self, unit: &str) -> Markup {
        let text = |value: f64| if is_infinite(value) { "immune".to_owned() } else { number(value) + unit };
        let (old, new, is_better) = (text(self.old), text(self.new), (self.new > self.old) != self.is_a_burden);
        // A percentage of a percentage would mislead.
        let percent = change_percent(self.old, self.new).filter(|_| unit != "%").map(signed_percent);
        html! {
            @if old == new { span.new { (new) } } @else {
                span.old { (old) " → " } span.new.up[is_better].down[!is_better] { (new) }
                @if let Some(percent) = percent { " " span.change.up[is_better].down[!is_better] { (percent) } }
            }
        }
    }

    fn bar(self, longest: f64) -> Markup {
        bar((self.old != self.new).then(|| self.old / longest), self.new / longest)
    }
}

/// The lengths are shares of the track.
pub fn bar(old: Option<f64>, new: f64) -> Markup {
    let width = |share: f64| format!("width:{:.1}%", share.clamp(0.0, 1.0) * 100.0);
    html! { span.track { @if let Some(old) = old { i.was style=(width(old)) {} } i style=(width(new)) {} } }
}

fn longest(pairs: impl IntoIterator<Item = Pair>) -> f64 {
    pairs.into_iter().flat_map(|pair| [pair.old, pair.new]).filter(|&value| !is_infinite(value)).fold(1.0, f64::max)
}

pub fn gist(build: &Revision) -> String {
    let [dps, ehp] = [DPS, EHP].map(|name| number(build.stat(name)));
    format!(
        "{}: {}, with DPS {dps} and an effective hit pool of {ehp}.",
        figures::title(build),
        build.summary.main_skill.label()
    )
}

pub fn headline(change: &Change) -> Markup {
    let pool = if change.after.stat("EnergyShield") > change.after.stat("Life") {
        ("Energy shield", "EnergyShield")
    } else {
        ("Life", "Life")
    };
    let stats =
        [("DPS", DPS), ("Effective hit pool", EHP), pool, ("Weakest max hit, worst day", WEAKEST_ON_THE_WORST_DAY)];
    html! {
        div #headline { @for (label, stat) in stats { div data-stat=(stat) { small { (label) } (Pair::of(change, stat).show("")) } } }
    }
}

/// Each damage skill of either side, with its damage times its count.
fn damage(change: &Change) -> IndexMap<String, Pair> {
    let mut skills = IndexMap::new();
    for side in [&change.after, &change.before] {
        for one in Playstyle::of(side).damage {
            let (damage, count) = one.skill.damage_metrics(one.figure);
            let whole = |build: &Readout| build.stat(&damage) * build.stat(&count).max(1.0);
            skills.entry(one.skill.label.clone()).or_insert(Pair {
                old: whole(&change.before),
                new: whole(&change.after),
                is_a_burden: false,
            });
        }
    }
    skills
}

fn layer(change: &Change, name: &str, figures: impl IntoIterator<Item = Figure>) -> Markup {
    let rows = figures.into_iter().map(|(label, stat, unit)| (label, Pair::of(change, stat), unit));
    let rows: Vec<_> =
        rows.filter(|(_, pair, _)| pair.old != 0.0 || pair.new != 0.0 || name == "Resistances").collect();
    html! {
        @if !rows.is_empty() {
            div { h3 { (name) } dl.figures { @for (label, pair, unit) in rows { dt { (label) } dd.figure { (pair.show(unit)) } } } }
        }
    }
}

pub fn section(change: &Change) -> Markup {
    let (skills, of) = (damage(change), |all: &'static [Defence]| all.iter().map(|one| one.1));
    let resistances = [
        ("fire", "FireResist", "%"),
        ("cold", "ColdResist", "%"),
        ("lightning", "LightningResist", "%"),
        ("chaos", "ChaosResist", "%"),
    ];
    let hits = DAMAGE_TYPES
        .map(|kind| (kind, [max_hit(kind), on_the_worst_day(&max_hit(kind))].map(|stat| Pair::of(change, &stat))));
    let largest_hit = longest(hits.iter().flat_map(|(_, days)| *days));
    html! {
        div #figures {
            div.columns {
                section {
                    h2 { "Damage by skill" }
                    @for (label, pair) in &skills {
                        div.measure { span { (label) } span.figure { (pair.show("")) } (pair.bar(longest(skills.values().copied()))) }
                    }
                    small { "Minions and totems are added up, as if all of them hit." }
                    dl { @for (label, text) in figures::offence(&change.after).iter().filter(|row| !row.1.is_empty()) { dt { (label) } dd { (text) } } }
                }
                section {
                    h2 { "Largest hit survived" }
                    div.days {
                        h3 { "As configured" } h3 { "On the worst day" }
                        @for (kind, days) in hits {
                            @for pair in days {
                                div class={ "measure " (kind.to_lowercase()) } { span { (kind) } span.figure { (pair.show("")) } (pair.bar(largest_hit)) }
                            }
                        }
                    }
                    small { "On the worst day, flasks, charms and guard skills are down, and you are shocked unless immune. The figure at the top of the page also allows for a critical hit." }
                }
            }
            section {
                h2 { "Defences by layer" }
                div.layers {
                    (layer(change, "Pools", POOLS.iter().copied()))
                    (layer(change, "Resistances", resistances))
                    (layer(change, "Mitigation", of(MITIGATION)))
                    (layer(change, "Avoidance", of(AVOIDANCE)))
                    (layer(change, "Recovery", of(RECOVERY)))
                }
            }
        }
    }
}
