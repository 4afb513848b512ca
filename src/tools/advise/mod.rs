//! Scoring a build, and planning what to do next.

pub(crate) mod character;
pub(crate) mod figures;
mod gear;
pub(crate) mod page;
mod question;
mod skills;

use super::{Effect, Tool, Toolset, handler};

pub(super) const TOOLSET: Toolset = Toolset {
    name: "advise",
    tools: &[
        Tool {
            name: "analyze_character",
            effect: Effect::OpensOnline,
            description: "How good is it, and what next? Score, tier, strengths, weaknesses and next steps.",
            handler: handler!(character::analyze_character, character::Args),
        },
        Tool {
            name: "optimize_gear",
            effect: Effect::ReadsOnline,
            description: "A shopping plan of uniques and realistic rares that work together, best purchase first.",
            handler: handler!(gear::optimize_gear, gear::Args, recorded),
        },
        Tool {
            name: "optimize_skills",
            effect: Effect::Reads,
            description: "A link's best combination of supports, levels and quality, and the order to add them.",
            handler: handler!(skills::optimize_skills, skills::Args, recorded),
        },
        Tool {
            name: "natural_language_query",
            effect: Effect::ReadsOnline,
            description: "Answers a question about the build from PoB's numbers, by choosing and running other tools.",
            handler: handler!(question::natural_language_query, question::Args),
        },
    ],
};
