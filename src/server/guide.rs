//! The guide as prompts and `pob-guide://` resources.

use rmcp::ErrorData;
use rmcp::model::{
    GetPromptRequestParams, GetPromptResult, ListPromptsResult, ListResourcesResult, Prompt, PromptArgument,
    PromptMessage, ReadResourceResult, Resource, ResourceContents, Role,
};

use crate::model::{Error, Settings};
use crate::tools::guide::prompts::{self, PROMPTS};
use crate::tools::guide::{SECTIONS, SWITCHED_OFF, Section};

const SCHEME: &str = "pob-guide://";
const MARKDOWN: &str = "text/markdown";

pub fn list_prompts(settings: &Settings) -> ListPromptsResult {
    let describe = |prompt: &prompts::Prompt| {
        let argument =
            PromptArgument::new(prompt.argument).with_description(prompt.argument_description).with_required(false);
        Prompt::new(prompt.name, Some(prompt.description), Some(vec![argument]))
    };
    ListPromptsResult::with_all_items(PROMPTS.iter().filter(|_| settings.guide).map(describe).collect())
}

pub fn get_prompt(settings: &Settings, request: GetPromptRequestParams) -> Result<GetPromptResult, ErrorData> {
    let invalid = |error: Error| ErrorData::invalid_params(error.message, None);
    if !settings.guide {
        return Err(ErrorData::invalid_params(SWITCHED_OFF, None));
    }
    let prompt = prompts::Prompt::named(&request.name).map_err(invalid)?;
    let text = prompt.text(&request.arguments.unwrap_or_default()).map_err(invalid)?;
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).with_description(prompt.description))
}

pub fn list_resources(settings: &Settings) -> ListResourcesResult {
    let describe = |section: &Section| {
        Resource::new(format!("{SCHEME}{}", section.name), section.name)
            .with_description(section.about)
            .with_mime_type(MARKDOWN)
    };
    ListResourcesResult::with_all_items(SECTIONS.iter().filter(|_| settings.guide).map(describe).collect())
}

pub fn read_resource(settings: &Settings, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let section = match uri.strip_prefix(SCHEME) {
        _ if !settings.guide => Err(Error::input(SWITCHED_OFF)),
        // Clients that parse the address may add a slash.
        Some(name) => Section::named(name.trim_end_matches('/')),
        None => Err(Error::input(format!("Every resource here begins with {SCHEME}."))),
    };
    let section = section
        .map_err(|error| ErrorData::resource_not_found(error.message, Some(serde_json::json!({ "uri": uri }))))?;
    Ok(ReadResourceResult::new(vec![ResourceContents::text(section.text(), uri).with_mime_type(MARKDOWN)]))
}
