//! A build's loadouts, from the smallest tree to the largest, on a slider.

use std::sync::Arc;

use maud::{Markup, html};

use super::tree::{GROUND, changes, framed};
use crate::bridge;
use crate::model::{DPS, EHP, Edit, Job, Result, Revision, number};
use crate::review::loadouts;
use crate::tools::Context;
use crate::tree::Graph;
use crate::tree::picture::svg::Drawing;
use crate::tree::picture::{Scene, State};
use crate::whole::{levelling, words};

/// Each takes PoB two loads.
const MOST_STAGES: usize = 24;

struct Stage {
    name: String,
    build: Arc<Revision>,
    graph: Graph,
    links: Vec<String>,
    gear: Vec<String>,
}

pub async fn section(context: &Context, build: &Arc<Revision>) -> Result<Markup> {
    let workspace = context.workspace();
    let switches = loadouts::switches(workspace, build, &context.job).await?;
    if switches.len() < 2 {
        return Ok(html! { div #stages {} });
    }
    let open = async |place: usize, job: Job| -> Result<Stage> {
        let (name, switch) = switches[place].clone();
        // PoB has one level for all loadouts.
        let level = levelling::level_of_loadout(&name).map(|level| Edit::SetLevel { level, fit_settings: Some(false) });
        let build = workspace.edited(build, &Vec::from_iter([switch].into_iter().chain(level)), &job).await?.0;
        let graph = workspace.read(&build, bridge::tree::graph(true), &job).await?.into();
        let profile = workspace.read(&build, bridge::character::profile(), &job).await?;
        Ok(Stage { name, build, graph, links: words::links(&profile), gear: words::gear_in_short(&profile) })
    };
    let mut stages =
        context.job.side_by_side(switches.len().min(MOST_STAGES), context.app.settings.workers, open).await?;
    stages.sort_by_key(|stage| stage.build.summary.points.used);
    Ok(html! {
        section #stages {
            h2 { "Stages" }
            input #stage.scripted type="range" min="0" max=(stages.len() - 1) value="0" aria-label="Stage" aria-valuetext=(stages[0].name);
            @for (place, stage) in stages.iter().enumerate() {
                (stage.show(place.checked_sub(1).map(|earlier| &stages[earlier]), stage.build.summary.tree_version == build.summary.tree_version))
            }
            @if switches.len() > MOST_STAGES { small { "Only the first " (MOST_STAGES) " of " (switches.len()) " are shown." } }
        }
    })
}

impl Stage {
    fn show(&self, earlier: Option<&Self>, shares_the_ground: bool) -> Markup {
        let Self { name, build, graph, links, gear } = self;
        let states = State::of_all(graph, earlier.map(|stage| &stage.graph));
        let drawing = Drawing::new(Scene { graph, states: &states, focus: &[], title: "" });
        let summary = &build.summary;
        html! {
            div.stage.later[earlier.is_some()] data-name=(name) {
                svg.tree viewBox=(drawing.frame(&framed(graph, &states))) role="img" aria-label={ "The tree of " (name) } {
                    @if shares_the_ground { use href={ "#" (GROUND) } {} }
                    (drawing.over_the_ground(State::Granted))
                }
                div {
                    h3 { (name) }
                    p {
                        (summary.main_skill.label()) " at level " (summary.level) ", with " (summary.points.used) " points: DPS "
                        b { (number(build.stat(DPS))) } ", effective hit pool " b { (number(build.stat(EHP))) }
                    }
                    dl {
                        (changes(graph, &states))
                        @for (label, lines) in [("Gems", links), ("Gear", gear)] { dt { (label) } dd { @for line in lines { div { (line) } } } }
                    }
                }
            }
        }
    }
}
