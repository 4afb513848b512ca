//! The document, and the order of its sections. Maud escapes every value, so a build's text stays text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::plan::{self, Plan, Shown};
use super::{curve, equipment, figures, review, stages, tree};
use crate::bridge;
use crate::model::{Result, code};
use crate::review::steps::Thoroughness;
use crate::tools::Context;
use crate::tools::advise::figures::{assumptions, first_line, title};
use crate::workspace::Build;

/// Whatever got into the page, it loads nothing, and runs no script but ours.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const SCRIPT: &str = concat!(include_str!("host.js"), include_str!("tree.js"), include_str!("page.js"));

/// What takes a second or more. A page with a server asks for these once it stands.
pub struct Slow {
    review: Markup,
    heat: Markup,
    stages: Markup,
}

/// `server` tells the script how to call tools: `host`, `loopback`, or not at all.
fn document(title: &str, server: Option<&str>, sections: &Markup) -> String {
    // A browser takes the hash after it has made all line ends alike.
    let script = SCRIPT.replace("\r\n", "\n");
    let connect = if server == Some("loopback") { "; connect-src 'self'" } else { "" };
    let policy = format!("{POLICY}; script-src 'sha256-{}'{connect}", STANDARD.encode(Sha256::digest(&script)));
    let page = html! {
        (DOCTYPE)
        html lang="en" data-server=[server] {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                main { (sections) }
                p #message role="status" {}
                footer { "Every stat is Path of Building's." }
                script type="module" { (PreEscaped(script)) }
            }
        }
    };
    page.into_string()
}

fn name(build: &Build) -> String {
    format!("{}: {}", build.revision.summary.main_skill.name, title(&build.revision))
}

/// Empty, until the host has passed on the tool's result.
pub fn for_a_host() -> String {
    document("Path of Building", Some("host"), &html! { p.waiting { "Calculating…" } })
}

pub(super) fn for_loopback(build: &Build, sections: String) -> String {
    document(&name(build), Some("loopback"), &PreEscaped(sections))
}

/// With everything in it, and no controls that need a server.
pub async fn standalone(context: &Context, build: &Build) -> Result<String> {
    let slow = Slow {
        review: review::section(context, build, Thoroughness::Full).await?,
        heat: tree::heat(context, build).await?,
        stages: stages::section(context, &build.revision).await?,
    };
    let shown = Shown::new(context, build, None, None).await?;
    Ok(document(&name(build), None, &sections(context, &shown, Some(slow)).await?))
}

/// Whether we made this page, in this release or an earlier one.
pub fn is_ours(page: &str) -> bool {
    page.starts_with(DOCTYPE.0) && page.contains(POLICY) && page.contains("Path of Building")
}

/// The controls, headline, figures, tree, gems, gear and code. Each has an id, by which the script swaps it in.
pub(super) async fn of_what_is_ticked(context: &Context, shown: &Shown) -> Result<[Markup; 7]> {
    let (build, after) = (&shown.build, &shown.change.after);
    // An engine holds one state at a time, so all of the old one is read first.
    let old = equipment::Outfit::read(context, &build.revision).await?;
    let old_tree = crate::tools::tree::graph_if_other(context, &build.revision, after).await?;
    let new = equipment::Outfit::read(context, after).await?;
    let warnings = if shown.is_changed() { after.warnings.clone() } else { build.warnings() };
    let closing = html! {
        div #closing {
            div.columns { (list("Warnings", &warnings)) (list("Assumptions", &assumptions(after))) }
            section { h2 { "Share code" } pre #code tabindex="0" { (code::encode(&after.xml)) } small { (after.basis()) } }
        }
    };
    Ok([
        plan::controls(context, shown),
        figures::headline(&shown.change),
        figures::section(&shown.change),
        tree::section(context, after, old_tree.as_ref()).await?,
        equipment::gems(&old, &new),
        equipment::gear(&old, &new),
        closing,
    ])
}

pub(super) async fn sections(context: &Context, shown: &Shown, slow: Option<Slow>) -> Result<Markup> {
    let (build, is_live) = (&shown.build, slow.is_none());
    let notes: String = context.read(build, bridge::build::notes()).await?;
    let [controls, headline, figures, tree, gems, gear, closing] = of_what_is_ticked(context, shown).await?;
    let Slow { review, heat, stages } = slow.unwrap_or_else(|| Slow {
        review: html! { div #review data-part="review" { section.waiting { "Reviewing the build…" } } },
        heat: html! { div #heat hidden {} },
        stages: html! { div #stages data-part="stages" {} },
    });
    // The review is of the build as it is, so it makes way for a plan.
    let [early, late] = if shown.plan.is_some() { [None, Some(review)] } else { [Some(review), None] };
    Ok(html! {
        header { h1 { (build.revision.summary.main_skill.name) } p { (first_line(&build.revision)) } }
        (headline)
        (shown.plan.as_ref().map(Plan::section).unwrap_or_default())
        @if is_live { (controls) }
        (early.unwrap_or_default())
        (tree) (heat) (stages) (figures)
        (curve::section(context, build, is_live))
        (gems) (gear)
        (late.unwrap_or_default())
        @if !notes.trim().is_empty() { section { h2 { "Notes" } pre { (notes) } } }
        (closing)
    })
}

pub(super) fn list(title: &str, entries: &[String]) -> Markup {
    html! {
        section {
            h2 { (title) }
            @if entries.is_empty() { p { "None." } } @else { ul { @for entry in entries { li { (entry) } } } }
        }
    }
}
