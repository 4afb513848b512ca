//! Scoring a build, and planning what to do next.

pub(crate) mod character;
pub(crate) mod figures;
mod gear;
mod question;
mod skills;

use super::{Toolset, toolset};

pub(super) const TOOLSET: Toolset = toolset! { "advise":
    /// How good is it, and what next? Score, strengths, weaknesses and next steps. Start here for an open question.
    "Review" character::analyze_character(character::Args): OpensOnline, core;
    /// What do I buy? Uniques and realistic rares that work together, best purchase first. Also dresses a bare
    /// character, or makes the budget version.
    "Shopping plan" gear::optimize_gear(gear::Args): ReadsOnline, recorded;
    /// A link's best combination of supports, levels and quality, in the order to add them. For one swap, use
    /// rank_support_gems.
    "Best link" skills::optimize_skills(skills::Args): ReadsOnline, recorded;
    /// Answers a question by running other tools, for programs without a model. An assistant should call those itself.
    "Ask" question::natural_language_query(question::Args): ReadsOnline;
};
