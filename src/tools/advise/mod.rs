//! Scoring a build, and planning what to do next.

pub(crate) mod character;
mod skills;

use super::{Effect, Tool, Toolset, handler};

pub(super) const TOOLSET: Toolset = Toolset {
    name: "advise",
    tools: &[
        Tool {
            name: "analyze_character",
            effect: Effect::ReadsOnline,
            description: "How good is it, and what next? Score, tier, strengths, weaknesses and next steps.",
            handler: handler!(character::analyze_character, character::Args),
        },
        Tool {
            name: "optimize_skills",
            effect: Effect::Reads,
            description: "A link's best combination of supports, levels and quality, and the order to add them.",
            handler: handler!(skills::optimize_skills, skills::Args),
        },
    ],
};
