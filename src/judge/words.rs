//! A verdict in a player's words. Nothing reads these back.

use std::fmt;

use indexmap::IndexSet;

use super::holdings::Reason;
use super::{Breach, Finding, LayerKind, Topic, Verdict};
use crate::model::{change_percent, number, signed_percent};

impl Finding {
    fn change(&self) -> String {
        let in_full = || format!("{} to {}", number(self.before), number(self.after));
        change_percent(self.before, self.after).map_or_else(in_full, signed_percent)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([have, need], [before, after]) = (self.sides, [self.before, self.after].map(number));
        match &self.topic {
            Topic::Headline(name) | Topic::Figure(name, LayerKind::Amount | LayerKind::PerSecond) => {
                write!(f, "{name} {}", self.change())
            }
            Topic::MaxHit(kind) => write!(f, "{} max hit {}", kind.to_lowercase(), self.change()),
            Topic::Figure(name, LayerKind::Immunity) => write!(f, "no longer immune to {name}"),
            Topic::Figure(name, _) => write!(f, "{name} {before} to {after}"),
            Topic::Burden(name) => write!(f, "{name} {} to {}", number(-self.before), number(-self.after)),
            Topic::Resistance(kind) => write!(f, "{} resistance {before}% to {after}%", kind.to_lowercase()),
            Topic::Cap(kind) => write!(f, "{} resistance {:.0}% under its cap", kind.to_lowercase(), -self.after),
            Topic::Avoidance(name) if self.before >= 100.0 => write!(f, "no longer immune to {}", name.to_lowercase()),
            Topic::Avoidance(name) => write!(f, "chance to avoid {} {before}% to {after}%", name.to_lowercase()),
            Topic::NetRegeneration => write!(f, "net regeneration {before} to {after} a second"),
            Topic::Lost(words) => f.write_str(words),
            Topic::Sustain(pool) => write!(f, "costs {need:.0} {pool} a second, with {have:.0} returning"),
            Topic::Attribute(name) => write!(f, "{name} {have:.0} of {need:.0} needed"),
            Topic::Reservation(pool) if self.after < 0.0 => write!(f, "{pool} over-reserved by {:.0}", -self.after),
            Topic::Reservation(pool) => write!(f, "unreserved {pool} {before} to {after}"),
            Topic::Cost { skill, pool } => write!(f, "{skill} costs {need:.0} {pool}, with {have:.0} unreserved"),
            Topic::Unusable { skill, .. } => write!(f, "{skill} can no longer be used"),
        }
    }
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Floor(finding) => finding.fmt(f),
            Self::Points(over) => write!(f, "points overspent by {over}"),
            Self::Holding(holding) => match &holding.reason {
                Reason::Kept => write!(f, "gives up {}, which is to be kept", holding.name),
                Reason::OtherWeaponSet => f.write_str("gives up a passive of the other weapon set"),
                Reason::Feeds(skill) => write!(f, "gives up {}, which feeds the trigger of {skill}", holding.name),
            },
            Self::Unsourced { own_gain, keys } => {
                let (gain, keys) = (signed_percent(own_gain.exp_m1() * 100.0), keys.join(" and "));
                write!(f, "{gain} without {keys}, ticked with no source")
            }
            Self::Stated(words) => f.write_str(words),
        }
    }
}

/// The max hits as one entry, and the skills that cannot be paid for as one for each pool.
fn listed<'a>(findings: impl Iterator<Item = &'a Finding>) -> IndexSet<String> {
    let findings: Vec<_> = findings.collect();
    let is_alike = |a: &Finding, b: &Finding| match (&a.topic, &b.topic) {
        (Topic::MaxHit(_), Topic::MaxHit(_)) => true,
        (Topic::Cost { pool, .. }, Topic::Cost { pool: other, .. }) | (Topic::Sustain(pool), Topic::Sustain(other)) => {
            pool == other
        }
        _ => a.rule == b.rule,
    };
    let severity = |one: &Finding| if one.before > 0.0 { (1e3 * one.after / one.before).round() } else { one.after };
    let words = findings.iter().map(|one| {
        let alike: Vec<_> = findings.iter().filter(|other| is_alike(one, other)).collect();
        let worst = alike.iter().min_by(|a, b| severity(a).total_cmp(&severity(b))).expect("it is like itself");
        match (alike.len(), &one.topic) {
            (1, _) | (_, Topic::Sustain(_)) => worst.to_string(),
            (count, _) => format!("{worst} (worst of {count})"),
        }
    });
    words.collect()
}

impl Verdict {
    pub fn breaks(&self) -> Vec<String> {
        let all = || self.breaches.iter().chain(&self.tolerated);
        let mut words = listed(all().filter_map(Breach::floor));
        words.extend(all().filter(|breach| breach.floor().is_none()).map(Breach::to_string));
        words.into_iter().collect()
    }

    pub fn worse(&self) -> Vec<String> {
        listed(self.losses.iter()).into_iter().collect()
    }

    /// What gets worse, and the floors that break without counting as that, such as a resistance's.
    pub fn all_that_falls(&self) -> Vec<String> {
        let is_news = |one: &&Finding| self.losses.iter().all(|loss| loss.rule != one.rule);
        listed(self.losses.iter().chain(self.breaches.iter().filter_map(Breach::floor).filter(is_news)))
            .into_iter()
            .collect()
    }

    /// Such as `Life 4,210 of 5,000`.
    pub fn unmet(&self) -> Vec<String> {
        let words = |one: &Finding| match one.topic {
            Topic::Cap(_) => one.to_string(),
            _ => format!("{} {} of {}", one.name, number(one.after), number(one.floor)),
        };
        self.unmet.iter().map(words).collect()
    }
}
