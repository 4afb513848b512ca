//! The command line: arguments, settings and terminal output.

mod clients;
mod doctor;
mod online;
mod options;
mod review;
mod serve;
mod setup;
mod terminal;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{Parser, Subcommand};
use serde_json::{Value, json};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use self::options::Options;
use self::terminal::{Bar, print};
use crate::model::paths::user_path;
use crate::model::text::one_line;
use crate::model::{Error, Game, Result, Settings};
use crate::server;
use crate::tools::{App, clipboard};
use crate::workspace::source;

/// A person at a terminal waits longer than a client does.
const ASK_TIME_LIMIT_S: u32 = 120;

/// Path of Building for AI assistants. Without a command, serves MCP on stdio.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP: on stdio, or with --http to several users
    Serve(serve::ServeOptions),
    /// Print a build's review
    Review {
        /// A share code, share link, XML, file or clipboard; - reads stdin
        #[arg(required_unless_present = "html")]
        source: Option<String>,
        /// As one web page: printed, or written to this .html file
        #[arg(long, value_name = "FILE")]
        html: Option<Option<String>>,
    },
    /// Open a build as a page in the browser, until Ctrl+C
    View {
        /// A share code, share link, XML, file or clipboard; - reads stdin
        source: String,
        /// Only print the page's address
        #[arg(long)]
        no_open: bool,
    },
    /// Answer a question about a build; with ANTHROPIC_API_KEY, Claude words the answer
    Ask {
        #[arg(required = true)]
        question: Vec<String>,
        /// A share code, share link, XML, file or clipboard; - reads stdin
        #[arg(long, value_name = "SOURCE")]
        build: String,
    },
    /// Run one tool
    Call {
        tool: String,
        /// The arguments as a JSON object; @FILE reads a file, and - stdin
        #[arg(value_name = "JSON")]
        arguments: Option<String>,
        /// Load this build first
        #[arg(long, value_name = "SOURCE")]
        build: Option<String>,
    },
    /// Download or update Path of Building, and connect a client or say how to
    Setup {
        /// Only this game
        #[arg(long)]
        game: Option<Game>,
        /// Add the server to this client's configuration, after a backup
        #[arg(long, value_name = "NAME", ignore_case = true)]
        client: Vec<clients::Client>,
    },
    /// Say what was found, how it did in the self-check, and what to do next
    Doctor(doctor::DoctorOptions),
}

/// The whole program.
pub fn run() -> ExitCode {
    let Cli { command, options } = Cli::parse();
    let is_server = matches!(command, None | Some(Command::Serve(_)));
    let over_http = matches!(&command, Some(Command::Serve(serve)) if serve.http.is_some());
    let over_stdio = is_server && !over_http;
    start_logging(options.log.unwrap_or(if is_server { LevelFilter::INFO } else { LevelFilter::ERROR }));
    let outcome = options
        .settings(is_server)
        .and_then(|settings| App::new(Settings { over_http, over_stdio, ..settings }))
        .and_then(|app| {
            let runtime = tokio::runtime::Runtime::new().map_err(|error| Error::internal(error.to_string()))?;
            let outcome = runtime.block_on(execute(command, app.clone()));
            // Nothing waits for the engines: freeing a Lua state is slow, and a stuck one never ends.
            std::mem::forget(app);
            runtime.shutdown_background();
            outcome
        });
    outcome.map_or_else(
        |error| {
            eprintln!("error: {}", one_line(&error.message));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn start_logging(level: LevelFilter) {
    // Libraries log whole messages, which hold builds.
    let ours_only = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let to_stderr = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_ansi(false).with_target(false);
    tracing_subscriber::registry().with(to_stderr).with(ours_only).init();
}

async fn execute(command: Option<Command>, app: Arc<App>) -> Result<()> {
    match command {
        None => server::serve_stdio(app).await,
        Some(Command::Serve(options)) => match options.http()? {
            Some(http) => server::serve_http(app, http).await,
            None => server::serve_stdio(app).await,
        },
        Some(Command::Review { source, html }) => match (source, html) {
            (Some(source), None) => review::run(&app, &or_pasted(&app, source).await?).await,
            (Some(source), Some(file)) => review::html(&app, &or_pasted(&app, source).await?, file.as_deref()).await,
            // In `review --html SOURCE`, the flag takes the source for its file.
            (None, Some(Some(source))) => review::html(&app, &or_pasted(&app, source).await?, None).await,
            (None, _) => Err(Error::input("Name the build to review: review SOURCE --html [FILE].")),
        },
        Some(Command::View { source, no_open }) => review::view(&app, &or_pasted(&app, source).await?, !no_open).await,
        Some(Command::Ask { question, build }) => {
            let arguments = json!({ "question": question.join(" "), "time_limit_s": ASK_TIME_LIMIT_S });
            call(&app, "natural_language_query", Some(arguments.to_string()), Some(build)).await
        }
        Some(Command::Call { tool, arguments, build }) => call(&app, &tool, arguments, build).await,
        Some(Command::Setup { game, client }) => setup::run(&app, game, &client).await,
        Some(Command::Doctor(options)) => doctor::run(&app, &options).await,
    }
}

fn or_stdin(argument: String) -> Result<String> {
    if argument == "-" { source::read_all(std::io::stdin(), "stdin") } else { Ok(argument) }
}

async fn or_pasted(app: &App, source: String) -> Result<String> {
    if source == "-" { or_stdin(source) } else { clipboard::or_build(&app.settings, source).await }
}

async fn call(app: &Arc<App>, tool: &str, arguments: Option<String>, build: Option<String>) -> Result<()> {
    app.tool(tool)?;
    let text = match arguments {
        Some(argument) if argument.starts_with('@') => source::read_text(&user_path(&argument[1..]))?,
        Some(argument) => or_stdin(argument)?,
        None => json!({}).to_string(),
    };
    // cmd.exe passes single quotes on.
    let arguments: Value = serde_json::from_str(text.trim().trim_matches('\'')).map_err(|error| {
        Error::input(format!("The arguments are not JSON: {error}. If the shell drops quotes, pass them as @FILE."))
    })?;
    let bar = Bar::new();
    if let Some(source) = build {
        app.workspace.load(&or_pasted(app, source).await?, &bar.job()).await?;
    }
    let reply = app.call(tool, arguments, bar.job()).await?;
    drop(bar);
    print(&reply.text);
    if let Some(png) = reply.png {
        let path = app.settings.data_dir.join(format!("{tool}.png"));
        std::fs::create_dir_all(&app.settings.data_dir)
            .and_then(|()| std::fs::write(&path, png))
            .map_err(|error| Error::internal(format!("Could not write {}: {error}.", path.display())))?;
        eprintln!("The picture is at {}", path.display());
    }
    Ok(())
}
