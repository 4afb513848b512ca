//! The tools that show the Configuration tab.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::BuildArgs;
use crate::bridge;
use crate::bridge::build::{Choice, ConfigOption, Tab};
use crate::model::{Result, names};
use crate::tools::{Context, limit};

#[derive(Serialize)]
pub struct Config {
    enemy: String,
    /// What the build sets.
    config: IndexMap<String, Value>,
    /// Keys of `config` that nothing in the build uses, according to PoB.
    unused: Vec<String>,
    /// What PoB fills in.
    defaults: IndexMap<String, Value>,
    custom_mods: Vec<String>,
}

pub async fn get_config(context: &Context, args: BuildArgs) -> Result<Config> {
    let Tab { enemy, custom_mods, options } =
        context.read(&context.build(&args.build)?, bridge::build::config()).await?;
    let values = |wanted: fn(&ConfigOption) -> bool| {
        let options = options.iter().filter(|option| wanted(option));
        options.filter_map(|option| Some((option.key.clone(), option.value.clone()?))).collect()
    };
    Ok(Config {
        enemy,
        config: values(|option| option.changed),
        unused: options
            .iter()
            .filter(|option| option.changed && !option.applies)
            .map(|option| option.key.clone())
            .collect(),
        defaults: values(|option| !option.changed && option.applies && option.value != Some(Value::Bool(false))),
        custom_mods,
    })
}

args!(OptionsArgs {
    /// Words of its name.
    filter: Option<String>,
}, build, limit(50));

#[derive(Serialize)]
pub struct Options {
    options: Vec<OptionRow>,
    omitted: Option<String>,
}

#[derive(Serialize)]
struct OptionRow {
    key: String,
    label: String,
    r#type: String,
    value: Option<Value>,
    applies: bool,
    choices: Vec<String>,
}

pub async fn list_config_options(context: &Context, args: OptionsArgs) -> Result<Options> {
    let mut tab: Tab = context.read(&context.build(&args.build)?, bridge::build::config()).await?;
    let filter = args.filter.as_deref().unwrap_or_default().to_lowercase();
    let keys: Vec<_> = tab.options.iter().map(|option| option.key.clone()).collect();
    tab.options.retain(|option| {
        let text = format!("{} {} {}", option.key, option.label, option.section.as_deref().unwrap_or_default());
        filter.split_whitespace().all(|word| text.to_lowercase().contains(word))
    });
    if tab.options.is_empty() {
        refuse!("No option matches {filter:?}.{}", names::suggest(&filter, &keys));
    }
    // Map modifiers apply to every build, and their long lists would fill the first page.
    let is_for_maps = |option: &ConfigOption| option.section.as_ref().is_some_and(|name| name.starts_with("Map "));
    tab.options.sort_by_key(|option| (!option.applies, is_for_maps(option) && !option.changed));
    let omitted = limit(&mut tab.options, args.limit(), "options");
    let row = |ConfigOption { key, label, r#type, value, applies, choices, .. }| {
        let choices = choices.into_iter().map(Choice::describe).collect();
        OptionRow { key, label, r#type, value, applies, choices }
    };
    Ok(Options { options: tab.options.into_iter().map(row).collect(), omitted })
}

impl Choice {
    fn describe(self) -> String {
        let value = match self.value {
            Some(Value::String(text)) => text,
            Some(other) => other.to_string(),
            None => return self.label,
        };
        if value.eq_ignore_ascii_case(&self.label) { value } else { format!("{value} ({})", self.label) }
    }
}
