//! The score, the playstyle and the next steps.

use maud::{Markup, html};

use super::figures::bar;
use super::page::list;
use crate::model::{Result, signed_percent};
use crate::review::steps::Thoroughness;
use crate::tools::Context;
use crate::tools::advise::{character, figures};
use crate::workspace::Build;

pub async fn section(context: &Context, build: &Build, thoroughness: Thoroughness) -> Result<Markup> {
    let analysis = character::analyse(context, build, &Default::default(), None, thoroughness, None).await?;
    Ok(html! {
        div #review {
            div.columns {
                section {
                    h2 { "Tier " (analysis.tier) ", score " (format!("{:.2}", analysis.score)) }
                    div.bars {
                        @for (label, score) in analysis.sub_scores.labelled() {
                            span { (label) } (bar(None, score)) span.figure { (format!("{score:.2}")) }
                        }
                    }
                    details { summary { "How it is scored" } small { (analysis.basis) } }
                }
                (list("Strengths", &analysis.strengths))
                (list("Weaknesses", &analysis.weaknesses))
            }
            div.columns {
                section {
                    h2 { "Next steps" }
                    ol {
                        @for step in &analysis.next_steps {
                            li {
                                (step.step) " " b.up { (step.gain_percent.map(signed_percent).unwrap_or_default()) }
                                small { (character::effect(step)) }
                            }
                        }
                    }
                    @for note in analysis.notes.iter().filter(|note| *note != character::FULL_FINDS_MORE) { small { (note) } }
                }
                section {
                    h2 { "Playstyle" }
                    dl {
                        @for (label, text) in figures::playstyle(&build.revision).iter().filter(|row| !row.1.is_empty()) {
                            dt { (label) } dd { (text) }
                        }
                    }
                }
            }
        }
    })
}
