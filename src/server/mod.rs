//! MCP. The only place that names `rmcp`.

mod idle;
mod progress;
mod stdin;

use std::sync::Arc;

use base64::Engine as _;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use crate::model::{Error, Job, Result};
use crate::tools::{App, Effect, Reply, Tool};

const INSTRUCTIONS: &str = "Runs Path of Building (PoB) for Path of Exile 1 and 2. Every number is PoB's own: quote \
    them, and do not estimate your own. Start with load_build (a share code, link or file) or new_build; other tools \
    then default to that build. A metric is any name from get_stats, or DPS, the figure that fits the build. Read the \
    assumptions and warnings before trusting a number. Tools that advise return edits or a proposal id: try them \
    with compare_changes, keep them with apply_changes, and hand the result back with export_build.";

#[derive(Clone)]
struct Server {
    app: Arc<App>,
    activity: idle::Activity,
}

/// Serves one client until it closes stdin.
pub async fn serve_stdio(app: Arc<App>) -> Result<()> {
    let activity = idle::Activity::start(app.clone());
    let (stdin, closed) = stdin::watched();
    match (Server { app, activity }).serve((stdin, tokio::io::stdout())).await {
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
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.app.tools().iter().map(|tool| describe(tool)).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.app.tool(&request.name).map_err(|error| ErrorData::invalid_params(error.message, None))?;
        let arguments = request.arguments.map_or(Value::Null, Value::Object);
        let _busy = self.activity.call();
        let job = Job::new(context.ct.clone());
        let outcome = progress::relay(&context, job, |job| self.app.call(tool.name, arguments, job)).await;
        Ok(match outcome {
            Ok(reply) => self.success(reply),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.message)]),
        }
        .into())
    }
}

impl Server {
    fn success(&self, Reply { value, text, png }: Reply) -> CallToolResult {
        let image =
            png.map(|png| ContentBlock::image(base64::engine::general_purpose::STANDARD.encode(png), "image/png"));
        let mut result = CallToolResult::success([ContentBlock::text(text)].into_iter().chain(image).collect());
        // Some clients show the model only the structured form when there is one, so it is either both or text alone.
        result.structured_content = self.app.settings.json.then_some(value);
        result
    }
}

fn describe(tool: &Tool) -> rmcp::model::Tool {
    let Value::Object(schema) = tool.input_schema() else { unreachable!("a schema is an object") };
    let hints = ToolAnnotations::new();
    let hints = match tool.effect {
        Effect::Reads => hints.read_only(true).open_world(false),
        Effect::ReadsOnline => hints.read_only(true).open_world(true),
        Effect::EditsBuild => hints.read_only(false).destructive(false).open_world(false),
        Effect::Exports => hints.read_only(false).destructive(true).open_world(true),
        Effect::WritesFiles => hints.read_only(false).destructive(true).open_world(false),
    };
    rmcp::model::Tool::new(tool.name, tool.description, schema).with_annotations(hints)
}
