//! Scoring a build, and planning what to do next.

pub(crate) mod character;
pub(crate) mod figures;
mod gear;
pub(crate) mod page;
mod question;
mod skills;

use super::{Toolset, toolset};

pub(super) const TOOLSET: Toolset = toolset! { "advise":
    /// How good is it, and what next? Score, tier, strengths, weaknesses and next steps.
    character::analyze_character(character::Args): OpensOnline, core;
    /// A shopping plan of uniques and realistic rares that work together, best purchase first. Also dresses a bare
    /// character, or makes the budget version.
    gear::optimize_gear(gear::Args): ReadsOnline, recorded;
    /// A link's best combination of supports, levels and quality, and the order to add them.
    skills::optimize_skills(skills::Args): ReadsOnline, recorded;
    /// Answers a question about the build from PoB's numbers, by choosing and running other tools.
    question::natural_language_query(question::Args): ReadsOnline;
};
