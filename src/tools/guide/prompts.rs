//! Prompts: a player's request, followed by the sections of the guide that it needs first.

use serde_json::{Map, Value};

use super::Section;
use crate::model::{Error, Result};

pub(crate) struct Prompt {
    pub name: &'static str,
    pub description: &'static str,
    /// The name of its one argument, which may be left out.
    pub argument: &'static str,
    pub argument_description: &'static str,
    /// Introduces the argument.
    task: &'static str,
    task_without_argument: &'static str,
    sections: &'static [&'static str],
}

pub(crate) const PROMPTS: &[Prompt] = &[
    Prompt {
        name: "design_build",
        description: "Design a build from a brief, down to its shopping list.",
        argument: "brief",
        argument_description: "The game, the skill or play style, the budget and the content to beat.",
        task: "Design a build for this brief, by the guide that follows it.",
        task_without_argument: "Ask me what I want to play, then design the build by this guide.",
        sections: &["SKILL"],
    },
    Prompt {
        name: "review_build",
        description: "Find what is wrong with a build, whether its numbers are honest, and what to do next.",
        argument: "build",
        argument_description: "A link, a file, a share code or `clipboard`. Default: the open build.",
        task: "Review this build, by the guide that follows it.",
        task_without_argument: "Review the open build by this guide. If none is open, ask me to copy its share code, and load the clipboard.",
        sections: &["review", "pob-pitfalls"],
    },
];

impl Prompt {
    pub fn named(name: &str) -> Result<&'static Self> {
        PROMPTS.iter().find(|prompt| prompt.name == name).ok_or_else(|| {
            let names: Vec<_> = PROMPTS.iter().map(|prompt| prompt.name).collect();
            Error::input(format!("There is no prompt named {name:?}. Prompts: {}.", names.join(", ")))
        })
    }

    pub fn text(&self, arguments: &Map<String, Value>) -> Result<String> {
        if let Some(unknown) = arguments.keys().find(|name| *name != self.argument) {
            refuse!("Unknown argument `{unknown}`. Accepted: {}.", self.argument);
        }
        let given = match arguments.get(self.argument) {
            None | Some(Value::Null) => "",
            Some(Value::String(text)) => text.trim(),
            Some(_) => return Err(Error::input(format!("Expected a string for `{}`.", self.argument))),
        };
        let mut text =
            if given.is_empty() { self.task_without_argument.to_owned() } else { format!("{}\n\n{given}", self.task) };
        for name in self.sections {
            text += &format!("\n\n---\n\n{}", Section::named(name)?.text());
        }
        Ok(text + "\n\n---\n\nread_build_guide gives the sections that this guide links to.")
    }
}
