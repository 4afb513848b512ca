//! A sweep as a curve.

use maud::{Markup, html};

use crate::gear::sweep::{Point, Sweep};
use crate::model::{is_infinite, number};
use crate::tools::Context;
use crate::workspace::Build;

const EXAMPLES: [&str; 5] = [
    "#% increased Attack Speed",
    "#% increased Cast Speed",
    "#% increased Cooldown Recovery Rate",
    "+#% to Chaos Resistance",
    "+# to maximum Life",
];

pub struct Curve {
    pub swept: String,
    pub metric: String,
    pub answer: String,
    pub sweep: Sweep,
}

/// The last sweep of the build as it is, and with a server the means to make another.
pub fn section(context: &Context, build: &Build, is_live: bool) -> Markup {
    let curve = context.app.views.curves.get(&build.step().id);
    let can_sweep = is_live && context.app.offers("get_stat_weights");
    let end = |of: fn(&[Point]) -> Option<&Point>| {
        curve.as_ref().and_then(|curve| of(&curve.sweep.curve)).map(|point| point.value)
    };
    html! {
        section #curve hidden[curve.is_none() && !can_sweep] {
            h2 { "One stat over a range" }
            @if can_sweep {
                div.buttons {
                    input #swept type="text" list="examples" aria-label="A modifier, with # for its value" placeholder=(EXAMPLES[0])
                        value=[curve.as_ref().map(|curve| &curve.swept)];
                    datalist #examples { @for line in EXAMPLES { option value=(line) {} } }
                    label { "from " input #from type="number" value=(end(<[_]>::first).unwrap_or(0.0)); }
                    label { "to " input #to type="number" value=(end(<[_]>::last).unwrap_or(100.0)); }
                    button #sweep { "Draw" }
                }
            }
            @if let Some(curve) = &curve {
                p { b { (curve.swept) } ". " (curve.answer) }
                div.columns {
                    (chart(&curve.sweep, &curve.metric, |point| point.after))
                    (chart(&curve.sweep, "Effective hit pool", |point| point.ehp))
                }
            }
        }
    }
}

/// Nothing for a number that does not move.
fn chart(sweep: &Sweep, label: &str, of: fn(&Point) -> f64) -> Markup {
    let points: Vec<_> =
        sweep.curve.iter().map(|point| (point.value, of(point))).filter(|(_, y)| !is_infinite(*y)).collect();
    let (low, high) = points.iter().fold((f64::MAX, f64::MIN), |(low, high), &(_, y)| (low.min(y), high.max(y)));
    let (&[(first, _), .., (last, _)], true) = (&points[..], number(low) != number(high)) else { return html! {} };
    let across = |x: f64| format!("{:.1}", 80.0 + 330.0 * (x - first) / (last - first));
    let down = |y: f64| format!("{:.1}", 160.0 - 145.0 * (y - low) / (high - low));
    let line: Vec<_> = points.iter().map(|&(x, y)| format!("{},{}", across(x), down(y))).collect();
    html! {
        figure {
            figcaption { (label) }
            svg.chart viewBox="0 0 425 190" role="img" aria-label={ (label) " from " (number(low)) " to " (number(high)) } {
                @for y in [low, (low + high) / 2.0, high] {
                    line x1="80" x2="410" y1=(down(y)) y2=(down(y)) {}
                    text x="74" y=(down(y)) dy="4" text-anchor="end" { (number(y)) }
                }
                @for x in [first, (first + last) / 2.0, last] { text x=(across(x)) y="182" text-anchor="middle" { (number(x)) } }
                @for one in &sweep.breakpoints {
                    line.breakpoint x1=(across(one.value)) x2=(across(one.value)) y1="10" y2="165" {
                        title { "At " (number(one.value)) ": " (one.what.join("; ")) }
                    }
                }
                polyline points=(line.join(" ")) {}
                @for &(x, y) in &points { circle cx=(across(x)) cy=(down(y)) r="3.5" { title { (number(x)) ": " (number(y)) } } }
            }
        }
    }
}
