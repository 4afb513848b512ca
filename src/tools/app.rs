//! Runs a tool by name: the one path that MCP, the command line and tests all take.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use moka::policy::EvictionPolicy;
use parking_lot::Mutex;
use serde_json::Value;

use super::catalogue::Catalogue;
use super::context::Extras;
use super::order::{Place, Queue};
use super::proposals::Proposals;
use super::registry::{self, arguments, render, trim};
use super::{Context, Effect, TOOLSETS, Tool, clipboard, folder, guide, history, view};
use crate::evaluate::Evaluator;
use crate::model::text::one_line;
use crate::model::{DPS, Error, ErrorKind, Job, Result, Settings, names};
use crate::net;
use crate::online::pathofexile::Login;
use crate::pob::Engines;
use crate::store::Redis;
use crate::store::shared::UNCONFIRMED;
use crate::whole::Agenda;
use crate::workspace::Workspace;

const AGENDAS_KEPT: u64 = 4;

/// Everything that a server keeps between one user's calls.
pub struct App {
    pub(crate) settings: Settings,
    /// Empty for the host's own user.
    pub(crate) user: String,
    pub(crate) client: net::Client,
    pub(crate) workspace: Workspace,
    pub(crate) evaluator: Arc<Evaluator>,
    pub(super) catalogue: Arc<Catalogue>,
    pub(super) login: Login,
    pub(super) proposals: Proposals,
    /// By question, where the last calls of `optimize_build` stopped.
    pub(super) agendas: moka::sync::Cache<String, Agenda>,
    pub(super) folder: folder::State,
    pub(super) views: view::State,
    pub(crate) usage: Mutex<BTreeMap<&'static str, Usage>>,
    pub(super) started: Instant,
    offered: Vec<&'static Tool>,
    queue: Queue,
}

/// A tool's result.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reply {
    /// With numbers unrounded.
    pub value: Value,
    /// Lean text, or `value` as JSON if the settings ask for that.
    pub text: String,
    pub png: Option<Vec<u8>>,
    /// For the page of `view_build`, and not for the model.
    pub(crate) for_page: Option<Value>,
}

#[derive(Default, Clone, Copy)]
pub(crate) struct Usage {
    pub calls: u32,
    pub errors: u32,
    pub total: Duration,
    pub longest: Duration,
}

impl App {
    /// Starts nothing yet: engines boot on first use.
    pub fn new(mut settings: Settings) -> Result<Arc<Self>> {
        // Other people's questions are not the host's to pay for.
        settings.online.anthropic_api_key.take_if(|_| settings.over_http);
        settings.redis_url.as_deref().map(Redis::check_url).transpose()?;
        let client = net::Client::new(&settings);
        let engines = Arc::new(Engines::new(&settings, client.clone()));
        Self::assemble(settings, client, engines, "").map(Arc::new)
    }

    /// For another user: the same engines and caches, and builds, proposals and a history of their own.
    pub(crate) fn for_user(&self, user: &str) -> Result<Arc<Self>> {
        let own = Self::assemble(self.settings.clone(), self.client.clone(), self.workspace.engines.clone(), user)?;
        Ok(Arc::new(Self { evaluator: self.evaluator.clone(), catalogue: self.catalogue.clone(), ..own }))
    }

    fn assemble(settings: Settings, client: net::Client, engines: Arc<Engines>, user: &str) -> Result<Self> {
        Ok(Self {
            user: user.to_owned(),
            offered: offered_tools(&settings)?,
            queue: Queue::default(),
            workspace: Workspace::new(&settings, client.clone(), engines, user),
            proposals: Proposals::new(settings.over_http),
            agendas: moka::sync::Cache::builder()
                .max_capacity(AGENDAS_KEPT)
                .eviction_policy(EvictionPolicy::lru())
                .build(),
            login: Login::new(&settings.online, client.clone()),
            client,
            settings,
            evaluator: Arc::default(),
            catalogue: Arc::default(),
            folder: folder::State::default(),
            views: view::State::default(),
            usage: Mutex::default(),
            started: Instant::now(),
        })
    }

    pub(crate) fn tools(&self) -> &[&'static Tool] {
        &self.offered
    }

    pub(crate) fn offers(&self, name: &str) -> bool {
        self.offered.iter().any(|tool| tool.name == name)
    }

    pub(crate) fn tool(&self, name: &str) -> Result<&'static Tool> {
        let name = registry::listed_name(name);
        self.offered.iter().copied().find(|tool| tool.name == name).ok_or_else(|| {
            Error::input(if !self.settings.guide && guide::TOOLSET.tools.iter().any(|tool| tool.name == name) {
                guide::SWITCHED_OFF.to_owned()
            } else if self.settings.over_http && folder::has(name) {
                format!("The tool {name} is off over HTTP, as the Builds folder is the host's. Use share codes.")
            } else if registry::all().any(|tool| tool.name == name) {
                format!("The tool {name} is switched off by --toolsets or --read-only.")
            } else {
                let offered: Vec<_> = self.offered.iter().map(|tool| tool.name).collect();
                format!("There is no tool named {name:?}.{}", names::suggest(name, &offered))
            })
        })
    }

    /// Calls take effect in the order in which they are first polled. Must be called inside a Tokio runtime.
    pub async fn call(self: &Arc<Self>, name: &str, arguments: Value, job: Job) -> Result<Reply> {
        self.call_from(self.queue_call(), name, arguments, job).await
    }

    /// The place of a call that has just arrived.
    pub(crate) fn queue_call(&self) -> Arc<Place> {
        Arc::new(self.queue.join())
    }

    pub(crate) async fn changes_are_done(&self) {
        self.queue.changes_are_done().await;
    }

    pub(crate) async fn call_from(
        self: &Arc<Self>,
        place: Arc<Place>,
        name: &str,
        arguments: Value,
        job: Job,
    ) -> Result<Reply> {
        self.run(
            name,
            arguments,
            Context { place: Some(place), ..Context::new(self, job.by(&self.user, self.settings.patience)) },
        )
        .await
    }

    /// Runs a tool for the player, who has pressed a button. What the model has yet to be told stays untold.
    pub(super) async fn call_for_player(self: &Arc<Self>, name: &str, arguments: Value) -> Result<Reply> {
        let mut context = Context::new(self, Job::default().by(&self.user, self.settings.patience));
        (context.place, context.extras.get_mut().is_unseen_by_model) = (Some(self.queue_call()), true);
        self.run(name, arguments, context).await
    }

    /// Runs a tool that only reads, as a part of another call, and on the builds as that call sees them.
    pub(super) async fn call_within(self: &Arc<Self>, outer: &Context, name: &str, arguments: Value) -> Result<Reply> {
        self.run(name, arguments, Context { view: outer.view.clone(), ..Context::new(self, outer.job.clone()) }).await
    }

    async fn run(&self, name: &str, arguments: Value, mut context: Context) -> Result<Reply> {
        let tool = self.tool(name)?;
        let began = Instant::now();
        let run = async {
            let mut arguments = arguments::tidy(arguments, tool.schema())?;
            if let Some(place) = &context.place {
                let admitted = self.admit(tool, &arguments, place, &context.job).boxed();
                context.view = context.job.unless_cancelled(admitted).await?;
            }
            let asked = history::arguments_to_keep(tool, &arguments);
            // A call within a call is a model's that the player does not see.
            if context.place.is_some() {
                clipboard::fill(&mut arguments, tool.schema(), &self.settings).boxed().await?;
            }
            context.extras.get_mut().given = serde_json::from_value(arguments["given"].clone()).unwrap_or_default();
            self.recalculate_view(tool, &mut context).boxed().await?;
            let mut outcome = (tool.run)(&context, arguments.clone()).await;
            // A call that fails changes nothing, so it can begin again on the new PoB.
            if outcome.as_ref().is_err_and(|error| error.kind == ErrorKind::PobChanged) {
                self.recalculate_view(tool, &mut context).boxed().await?;
                context.extras.get_mut().subject = None;
                outcome = (tool.run)(&context, arguments).await;
            }
            let mut value = outcome?;
            let reaches_the_model = context.place.is_some() && !context.extras.get_mut().is_unseen_by_model;
            if let (Value::Object(fields), true) = (&mut value, reaches_the_model) {
                fields.extend(self.workspace.pob_news().map(|news| ("pob_notice".to_owned(), news.into())));
                let news = [self.views.take_news(), folder::notices(&context).boxed().await].concat();
                fields.extend((!news.is_empty()).then(|| ("player_notice".to_owned(), news.join(" ").into())));
            }
            drop_nulls(&mut value);
            history::conclude(&context, tool, asked, &mut value).await;
            Ok(value)
        };
        let outcome = match AssertUnwindSafe(run).catch_unwind().await {
            Ok(outcome) => outcome,
            Err(_) => Err(Error::internal("The server hit a bug in this call; its log has the details.")),
        };
        self.record(tool, began.elapsed(), outcome.as_ref().err());
        let extras = context.extras.into_inner();
        match outcome {
            Ok(value) => Ok(self.reply(value, extras).await),
            Err(error) => {
                let is_unchanged = tool.effect.edits_build() && error.message != UNCONFIRMED;
                let error = if is_unchanged { error.and("The build is unchanged.") } else { error };
                let build = extras.subject.map(|build| build.handle().to_owned());
                // A message may repeat a name from the build.
                Err(Error { message: one_line(&error.message).into_owned(), build, ..error })
            }
        }
    }

    fn record(&self, tool: &Tool, took: Duration, error: Option<&Error>) {
        // Only the kind of an error: its message may quote a build or a token.
        let outcome = error.map_or("ok", |error| error.kind.label());
        tracing::info!(tool = tool.name, ms = took.as_millis() as u64, outcome, "call");
        let mut usage = self.usage.lock();
        let usage = usage.entry(tool.name).or_default();
        usage.calls += 1;
        usage.errors += u32::from(error.is_some());
        usage.total += took;
        usage.longest = usage.longest.max(took);
    }

    async fn reply(&self, mut value: Value, extras: Extras) -> Reply {
        if let Some(build) = &extras.subject {
            self.proposals.register(&mut value, build, &extras.given, self.workspace.shared()).await;
            if let Value::Object(fields) = &mut value {
                fields.entry("build").or_insert_with(|| build.handle().into());
            }
        }
        if let (Some(caveat), Some(Value::String(answer))) = (&extras.dps_caveat, value.get_mut("answer"))
            && answer.contains(DPS)
            && !answer.contains(caveat)
        {
            *answer += &format!(" {caveat}");
        }
        let text = |value: &Value| if self.settings.json { value.to_string() } else { render::text(value) };
        if !extras.any_size {
            trim::fit(&mut value, |value| text(value).chars().count());
        }
        Reply { text: text(&value), value, png: extras.png, for_page: extras.for_page }
    }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(entries) => entries.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn offered_tools(settings: &Settings) -> Result<Vec<&'static Tool>> {
    let known: Vec<_> = ["all", "core"].into_iter().chain(TOOLSETS.iter().map(|toolset| toolset.name)).collect();
    if let Some(unknown) = settings.toolsets.iter().find(|name| !known.contains(&name.as_str())) {
        refuse!("There is no toolset named {unknown:?}. Toolsets: {}.", known.join(", "));
    }
    let wanted = |name: &str| settings.toolsets.iter().any(|wanted| wanted == name);
    let toolsets = TOOLSETS.iter().filter(|toolset| settings.guide || toolset.name != guide::TOOLSET.name);
    let tools = toolsets.flat_map(|toolset| {
        let whole = settings.toolsets.is_empty() || wanted("all") || wanted(toolset.name);
        toolset.tools.iter().filter(move |tool| whole || (wanted("core") && tool.marks.contains(&"core")))
    });
    let tools = tools.filter(|tool| !(settings.over_http && folder::has(tool.name)));
    Ok(tools.filter(|tool| !(settings.read_only && tool.effect == Effect::WritesFiles)).collect())
}
