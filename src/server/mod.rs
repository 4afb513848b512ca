//! MCP. The only place that names `rmcp`.

mod guide;
mod http;
mod idle;
mod instructions;
mod progress;
mod stdio;
mod view;

use std::sync::Arc;

use base64::Engine as _;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams, GetPromptResponse,
    Implementation, ListPromptsResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

pub use self::http::{HttpOptions, serve_http};
use crate::model::{Error, Job, Result};
use crate::tools::{App, Effect, Place, Reply, Tool};

#[derive(Clone)]
struct Server {
    app: Arc<App>,
    activity: idle::Activity,
}

/// Serves one client until it closes stdin.
pub async fn serve_stdio(app: Arc<App>) -> Result<()> {
    let activity = idle::Activity::start(app.clone());
    let (transport, closed) = stdio::Stdio::new(app.clone());
    match (Server { app, activity }).serve(transport).await {
        Ok(service) => {
            tokio::select! {
                ended = service.waiting() => ended.map(drop).map_err(|error| Error::internal(error.to_string())),
                () = closed => Ok(()),
            }
        }
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(Error::input(format!("The client did not open an MCP session: {error}."))),
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let (has_guide, has_view) = (self.app.settings.guide, self.app.offers(view::TOOL));
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.prompts = has_guide.then(Default::default);
        capabilities.resources = (has_guide || has_view).then(Default::default);
        capabilities.extensions = has_view.then(view::extension);
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions::instructions(&self.app))
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(guide::list_prompts(&self.app.settings))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        guide::get_prompt(&self.app.settings, request).map(Into::into)
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(guide::list_resources(&self.app.settings))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let page = view::read_resource(&request.uri).filter(|_| self.app.offers(view::TOOL));
        page.map_or_else(|| guide::read_resource(&self.app.settings, &request.uri), Ok).map(Into::into)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            self.app.tools().iter().map(|tool| describe(tool, self.app.settings.over_http)).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // Over HTTP each call has a connection of its own, and this is where it arrives.
        let place = context.extensions.remove::<Arc<Place>>().unwrap_or_else(|| self.app.queue_call());
        let tool = self.app.tool(&request.name).map_err(|error| ErrorData::invalid_params(error.message, None))?;
        let arguments = request.arguments.map_or(Value::Null, Value::Object);
        let _busy = self.activity.call();
        let job = Job::new(context.ct.clone());
        let outcome = progress::relay(&context, job, |job| self.app.call_from(place, tool.name, arguments, job)).await;
        Ok(match outcome {
            Ok(reply) => self.success(reply),
            Err(Error { message, build, .. }) => {
                let build = build.map(|handle| format!("\nbuild: {handle}")).unwrap_or_default();
                CallToolResult::error(vec![ContentBlock::text(message + &build)])
            }
        }
        .into())
    }
}

impl Server {
    fn success(&self, Reply { value, text, png, for_page }: Reply) -> CallToolResult {
        let image =
            png.map(|png| ContentBlock::image(base64::engine::general_purpose::STANDARD.encode(png), "image/png"));
        let mut result = CallToolResult::success([ContentBlock::text(text)].into_iter().chain(image).collect());
        // Some clients show the model only the structured form when there is one, so it is either both or text alone.
        result.structured_content = self.app.settings.json.then_some(value);
        result.meta = for_page.map(view::result_meta);
        result
    }
}

fn describe(tool: &Tool, over_http: bool) -> rmcp::model::Tool {
    let schema = if over_http { http::require_build(tool.input_schema()) } else { tool.input_schema() };
    let Value::Object(schema) = schema else { unreachable!("a schema is an object") };
    let hints = ToolAnnotations::new();
    // A client takes an open world for granted, so only a closed one is stated.
    let hints = match tool.effect {
        Effect::Reads => hints.read_only(true).open_world(false),
        Effect::ReadsOnline => hints.read_only(true),
        Effect::OpensOnline | Effect::EditsBuildOnline => hints.read_only(false).destructive(false),
        Effect::Opens | Effect::EditsBuild => hints.read_only(false).destructive(false).open_world(false),
        Effect::Exports => hints.read_only(false).destructive(true),
        Effect::WritesFiles => hints.read_only(false).destructive(true).open_world(false),
    };
    let mut described = rmcp::model::Tool::new(tool.name, tool.description, schema).with_title(tool.title);
    described.meta = (tool.name == view::TOOL).then(view::tool_meta);
    described.with_annotations(hints)
}
