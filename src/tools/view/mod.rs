//! A build, or a plan for it, as one page. The server writes all of its HTML. The page's script moves the tree about,
//! calls tools, and swaps in the sections that they return.

mod curve;
mod equipment;
mod figures;
pub(crate) mod loopback;
pub(crate) mod page;
mod plan;
mod review;
mod stages;
mod tree;

use std::sync::Arc;

use maud::html;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub(super) use self::curve::Curve;
use self::plan::{Plan, Shown};
use super::edit::report::{self, Outcome};
use super::{Context, Toolset, toolset};
use crate::model::Result;
use crate::review::steps::Thoroughness;
use crate::workspace::{Build, Glance};

pub const TOOL: &str = "view_build";
/// Where a result's `_meta` has what is for the page alone.
pub const META_KEY: &str = "pathofbuilding/view";
const CURVES_KEPT: u64 = 64;
const MOST_NEWS: usize = 20;

pub(super) const TOOLSET: Toolset = toolset! { "view":
    /// A page for the player, inline and at a browser address: tree, gear, gems, numbers, and a proposal's steps to tick.
    "View" self::view_build(Args): Reads, core;
};

pub(super) struct State {
    loopback: loopback::Site,
    /// The last sweep of each state of a build.
    curves: moka::sync::Cache<String, Arc<Curve>>,
    /// What the player did on a page, and the model has not heard.
    news: Mutex<Vec<String>>,
}

impl Default for State {
    fn default() -> Self {
        Self { loopback: Default::default(), curves: moka::sync::Cache::new(CURVES_KEPT), news: Mutex::default() }
    }
}

impl State {
    pub fn keep_curve(&self, build: &Build, curve: Curve) {
        self.curves.insert(build.step().id.clone(), Arc::new(curve));
    }

    pub fn take_news(&self) -> Vec<String> {
        std::mem::take(&mut self.news.lock())
    }

    fn tell_model(&self, sentence: String) {
        let mut news = self.news.lock();
        news.push(sentence);
        let surplus = news.len().saturating_sub(MOST_NEWS);
        news.drain(..surplus);
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Part {
    Page,
    Ticked,
    Review,
    Heat,
    Stages,
    Curve,
}

args!(Args {
    /// A plan to show.
    proposal: Option<String>,
    /// Only these steps of the proposal. Default: all that are not yet applied.
    #[schemars(extend("x-unlisted" = true))]
    steps: Option<Vec<usize>>,
    /// For the page itself: puts these sections' HTML in the result's `_meta`.
    #[schemars(extend("x-unlisted" = true))]
    part: Option<Part>,
}, build);

#[derive(Default, Serialize)]
struct Viewed {
    answer: String,
    address: Option<String>,
    steps: Vec<plan::Row>,
    #[serde(flatten)]
    outcome: Option<Outcome>,
    basis: String,
}

async fn view_build(context: &Context, args: Args) -> Result<Viewed> {
    let build = context.build_or_that_of(args.build, args.proposal.as_deref())?;
    let proposal = args.proposal.as_deref().map(|id| context.app.proposals.get(id)).transpose()?;
    let id = proposal.as_ref().map(|proposal| proposal.id.clone());
    let mut for_page = json!({ "build": build.handle(), "proposal": id });
    let shown = async || Shown::new(context, &build, proposal.clone(), args.steps.clone()).await;
    let viewed = match args.part {
        None => describe(context, shown().await?, id).await?,
        Some(part) => {
            let sections = match part {
                Part::Page => page::sections(context, &shown().await?, None).await?,
                Part::Ticked => {
                    html! { @for section in page::of_what_is_ticked(context, &shown().await?).await? { (section) } }
                }
                Part::Review => review::section(context, &build, Thoroughness::Quick).await?,
                Part::Heat => tree::heat(context, &build).await?,
                Part::Stages => stages::section(context, &shown().await?.change.after).await?,
                Part::Curve => curve::section(context, &build, true),
            };
            for_page["html"] = sections.into_string().into();
            context.extras.lock().is_unseen_by_model = true;
            Viewed { answer: "The page has it. Leave out `part` for the text.".into(), ..Viewed::default() }
        }
    };
    context.extras.lock().for_page = Some(for_page);
    Ok(viewed)
}

/// The tool's text, which stands without the page.
async fn describe(context: &Context, shown: Shown, proposal: Option<String>) -> Result<Viewed> {
    let (Shown { build, change, plan }, settings) = (&shown, &context.app.settings);
    if let Some(Plan { judged: Err(error), .. }) = plan {
        return Err(error.clone());
    }
    context.reports_on(&change.after);
    let address = match settings.over_stdio {
        true => Some(loopback::address(&context.app, build, proposal).await?),
        false => None,
    };
    let glance = Glance::from(change);
    let gist = match plan {
        Some(plan) => format!("{} {} The build is unchanged.", report::headline(&glance), plan.verdict_in_words()),
        None => figures::gist(&change.after),
    };
    let place = match (&address, settings.over_http) {
        (Some(_), _) => "Give the player the `address`, in case their client shows no page.",
        (None, true) => "Only a client with MCP Apps shows the page. export_build has it as `html`.",
        (None, false) => "The command `view` opens the page.",
    };
    let outcome = plan.as_ref().map(|_| report::Shown::new(None, &[&glance])).transpose()?;
    Ok(Viewed {
        answer: format!("{gist} {place}"),
        address,
        steps: plan.as_ref().map(Plan::rows).unwrap_or_default(),
        outcome: outcome.map(|stats| Outcome::of(&glance, &stats)),
        basis: change.after.basis(),
    })
}
