//! A build as one self-contained web page. Maud escapes every value, so a build's text stays text.

mod parts;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::character::Analysis;
use super::figures::Row;
use super::{character, figures};
use crate::bridge;
use crate::model::{DAMAGE_TYPES, DPS, Result, Revision, code, is_infinite, max_hit, number, signed_percent};
use crate::review::steps::{Step, Thoroughness};
use crate::tools::{Context, tree};
use crate::tree::picture::State;
use crate::workspace::Build;

/// The page runs nothing and loads nothing, whatever got into it.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

pub async fn write(context: &Context, build: &Build) -> Result<String> {
    let revision = &build.revision;
    let analysis = character::analyse(context, build, &Default::default(), None, Thoroughness::Full, None).await?;
    let (skills, items, passives) = (
        context.read(build, bridge::build::skills()).await?,
        context.read(build, bridge::build::items()).await?,
        context.read(build, bridge::build::passives()).await?,
    );
    let notes: String = context.read(build, bridge::build::notes()).await?;
    let graph = tree::graph(context, revision, true).await?;
    let states: Vec<_> = graph.nodes.iter().map(State::of).collect();
    let picture = STANDARD.encode(tree::draw(graph, states, None, figures::points(revision)).await?);
    let (skill, title) = (&revision.summary.main_skill.name, figures::title(revision));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (skill) ": " (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header { h1 { (skill) } p { (figures::first_line(revision)) } }
                (headline(revision, &analysis))
                section { h2 { "Playstyle" } (rows(&figures::playstyle(revision))) }
                (verdict(&analysis))
                (next_steps(&analysis))
                div.columns {
                    section { h2 { "Offence" } (rows(&figures::offence(revision))) }
                    section {
                        h2 { "Defences by layer" }
                        (rows(&figures::defence(|name| revision.stats.get(name).copied())))
                    }
                }
                (max_hits(revision))
                section {
                    h2 { "Passive tree" }
                    img src={ "data:image/png;base64," (picture) } alt="The passive tree, with the allocation in gold";
                    (parts::passives(&passives))
                }
                (parts::gems(&skills))
                (parts::gear(&items))
                div.columns { (list("Warnings", &build.warnings())) (list("Assumptions", &figures::assumptions(revision))) }
                @if !notes.trim().is_empty() { section { h2 { "Notes" } pre { (notes) } } }
                section { h2 { "Share code" } pre.code { (code::encode(&revision.xml)) } }
                footer { "Every stat is Path of Building's. " (analysis.basis) }
            }
        }
    };
    Ok(page.into_string())
}

fn headline(revision: &Revision, analysis: &Analysis) -> Markup {
    let stats = [("DPS", DPS), ("Effective hit pool", "TotalEHP"), ("Life", "Life"), ("Energy shield", "EnergyShield")];
    html! {
        div.headline {
            div.tier { b { "Tier " (analysis.tier) } "Score " (format!("{:.2}", analysis.score)) }
            @for (label, name) in stats { div { b { (number(revision.stat(name).round())) } (label) } }
        }
    }
}

fn bar(label: &str, share: f64, text: &str) -> Markup {
    html! {
        span { (label) }
        span.track { span style=(format!("width:{:.0}%", share.clamp(0.0, 1.0) * 100.0)) {} }
        span.figure { (text) }
    }
}

fn verdict(analysis: &Analysis) -> Markup {
    html! {
        div.columns {
            section {
                h2 { "Scores" }
                div.bars { @for (label, score) in analysis.sub_scores.labelled() { (bar(label, score, &format!("{score:.2}"))) } }
            }
            (list("Strengths", &analysis.strengths))
            (list("Weaknesses", &analysis.weaknesses))
        }
    }
}

fn next_steps(analysis: &Analysis) -> Markup {
    let gain = |step: &Step| step.gain_percent.map(signed_percent).unwrap_or_default();
    html! {
        section {
            h2 { "Next steps" }
            ol {
                @for step in &analysis.next_steps {
                    li {
                        (step.step) " " b.gain { (gain(step)) }
                        small { (character::effect(step)) }
                    }
                }
            }
            @for note in &analysis.notes { small { (note) } }
        }
    }
}

fn max_hits(revision: &Revision) -> Markup {
    let hits = DAMAGE_TYPES.map(|kind| (kind, revision.stat(&max_hit(kind))));
    let largest = hits.iter().map(|hit| hit.1).filter(|&hit| !is_infinite(hit)).fold(1.0, f64::max);
    html! {
        section {
            h2 { "Largest hit survived" }
            div.bars {
                @for (kind, hit) in hits {
                    (bar(kind, hit / largest, &if is_infinite(hit) { "immune".into() } else { number(hit) }))
                }
            }
        }
    }
}

fn rows(rows: &[Row]) -> Markup {
    html! { dl { @for (label, text) in rows.iter().filter(|row| !row.1.is_empty()) { dt { (label) } dd { (text) } } } }
}

fn list(title: &str, entries: &[String]) -> Markup {
    html! {
        section {
            h2 { (title) }
            @if entries.is_empty() { p { "None." } } @else { ul { @for entry in entries { li { (entry) } } } }
        }
    }
}

/// Whether `write` made this page, in this release or an earlier one.
pub fn is_ours(page: &str) -> bool {
    page.starts_with(DOCTYPE.0) && page.contains(POLICY) && page.contains("Path of Building")
}
