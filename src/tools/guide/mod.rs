//! The build guide: the files of `skills/pob-build-designer/`, for clients that have not installed the skill.

pub(crate) mod prompts;
#[cfg(test)]
mod tests;

use serde::Serialize;

use super::{Context, Toolset, toolset};
use crate::model::{Error, Result};

pub(super) const TOOLSET: Toolset = toolset! { "guide":
    /// How to design a build, or review one in depth, with these tools. A single question does not need it.
    "Guide" self::read_build_guide(Args): Reads, core;
};

pub(crate) const SWITCHED_OFF: &str = "The guide is switched off by POB_MCP_GUIDE=0.";

pub(crate) struct Section {
    /// The file's name without `.md`.
    pub name: &'static str,
    pub about: &'static str,
    aliases: &'static [&'static str],
    file: &'static str,
}

macro_rules! section {
    ($folder:literal, $name:literal, $about:literal $(, $alias:literal)*) => {
        Section {
            name: $name,
            about: $about,
            aliases: &[$($alias),*],
            file: include_str!(concat!("../../../skills/pob-build-designer/", $folder, $name, ".md")),
        }
    };
}

/// The first is the method itself, which links to the others.
pub(crate) const SECTIONS: &[Section] = &[
    section!("", "SKILL", "The method, from a brief to a share code", "", "overview", "design"),
    section!("references/", "concept", "Choosing a skill and an ascendancy with enough power"),
    section!("references/", "damage-scaling", "Which kind of damage modifier to buy next", "damage"),
    section!("references/", "defences", "Layers, and the order to add them", "defence", "defense", "defenses"),
    section!("references/", "benchmarks", "What measured players' builds reach"),
    section!("references/", "gear", "Items that a budget can buy"),
    section!("references/", "pob-pitfalls", "Spotting inflated numbers", "pitfalls"),
    section!("references/", "poe2", "What differs in Path of Exile 2"),
    section!("references/", "review", "Reviewing a build, and the calls for common questions"),
];

impl Section {
    /// By its name or its file's path, as the links between the files give it.
    pub fn named(name: &str) -> Result<&'static Self> {
        let folded = name.trim().to_lowercase().replace([' ', '_'], "-");
        let stem = folded.trim_start_matches("references/").trim_end_matches(".md");
        let answers = |section: &&Self| section.name.eq_ignore_ascii_case(stem) || section.aliases.contains(&stem);
        SECTIONS.iter().find(answers).ok_or_else(|| {
            let shown: String = name.chars().take(60).collect();
            Error::input(format!("The guide has no section {shown:?}. Sections: {}.", names().join(", ")))
        })
    }

    /// Without the front matter, which is for the loaders of skills.
    pub fn text(&self) -> &'static str {
        let after_front_matter = self.file.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
        after_front_matter.map_or(self.file, |(_, text)| text).trim()
    }
}

fn names() -> Vec<&'static str> {
    SECTIONS.iter().map(|section| section.name).collect()
}

args!(Args {
    /// Default: the method.
    section: Option<String>,
});

#[derive(Serialize)]
struct Page {
    section: &'static str,
    text: &'static str,
    sections: Vec<&'static str>,
}

async fn read_build_guide(_: &Context, args: Args) -> Result<Page> {
    let section = Section::named(&args.section.unwrap_or_default())?;
    Ok(Page { section: section.name, text: section.text(), sections: names() })
}
