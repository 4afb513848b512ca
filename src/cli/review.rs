//! `review` and `view`: one build, laid out for a person.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::terminal::{Bar, print};
use crate::model::paths::user_path;
use crate::model::text::one_line;
use crate::model::{Document, Error, ErrorKind, Result};
use crate::review::steps::Thoroughness;
use crate::tools::advise::character::Analysis;
use crate::tools::advise::figures::{Figure, Row};
use crate::tools::advise::{character, figures};
use crate::tools::view::{loopback, page};
use crate::tools::{App, BuildSummary, Context, write_file};
use crate::workspace::{Build, source};

const SAVED_DAMAGE: &[Figure] =
    &[("Full DPS", "FullDPS", ""), ("combined DPS", "CombinedDPS", ""), ("minion DPS", "Minion.CombinedDPS", "")];

pub async fn run(app: &Arc<App>, source: &str) -> Result<()> {
    let bar = Bar::new();
    if let Some(build) = app.workspace.load_json(source, &bar.job()).await? {
        return show(app, &build, bar).await;
    }
    let (document, origin) = source::read(source, app.settings.files(), &app.client, &bar.job()).await?;
    match app.workspace.calculate(&document, &bar.job()).await {
        Ok(revision) => show(app, &app.workspace.open(revision, origin, &bar.job()).await?, bar).await,
        Err(error) if matches!(error.kind, ErrorKind::PobMissing | ErrorKind::Offline) => {
            drop(bar);
            let saved = json!({ "recalculated": false, "saved": document.saved, "reason": error.message });
            print(&if app.settings.json { saved.to_string() } else { as_saved(&document, &error) });
            Ok(())
        }
        Err(error) => Err(error),
    }
}

/// Writes the page to `file`, or prints it.
pub async fn html(app: &Arc<App>, source: &str, file: Option<&str>) -> Result<()> {
    let file = file.map(user_path);
    // An earlier page is replaced, so a build's file, named here by mistake, must not pass for one.
    let is_page = |file: &Path| {
        file.extension().is_some_and(|ending| ["html", "htm"].iter().any(|usual| ending.eq_ignore_ascii_case(usual)))
    };
    if let Some(file) = file.as_deref().filter(|file| !is_page(file)) {
        refuse!("The file after --html must end in .html, and {} does not.", file.display());
    } else if file.is_some() && app.settings.read_only {
        refuse!("--read-only writes no files. Leave out the file to have the page printed.");
    }
    let bar = Bar::new();
    let build = app.workspace.load(source, &bar.job()).await?;
    let page = page::standalone(&Context::new(app, bar.job()), &build).await?;
    drop(bar);
    match file {
        Some(file) => print(&format!("The page is at {}", write_file(app, &file, &page, true)?.0.display())),
        None => print(&page),
    }
    Ok(())
}

pub async fn view(app: &Arc<App>, source: &str, opens_browser: bool) -> Result<()> {
    let build = app.workspace.load(source, &Bar::new().job()).await?;
    let address = loopback::address(app, &build, None).await?;
    print(&format!("The page is at {address}\nIt lasts until you press Ctrl+C."));
    // A browser for the terminal returns only when it is closed.
    if opens_browser && let Ok(Err(error)) = tokio::task::spawn_blocking(move || webbrowser::open(&address)).await {
        eprintln!("No browser could be opened ({error}). Open the address yourself.");
    }
    tokio::signal::ctrl_c().await.map_err(|error| Error::internal(error.to_string()))
}

async fn show(app: &Arc<App>, build: &Build, bar: Bar) -> Result<()> {
    let analysis =
        character::analyse(&Context::new(app, bar.job()), build, &Default::default(), None, Thoroughness::Quick, None)
            .await;
    drop(bar);
    if app.settings.json {
        let mut summary = json!(BuildSummary::of(build));
        summary["analysis"] = analysis.map_or_else(|error| json!({ "error": error.message }), |found| json!(found));
        print(&summary.to_string());
    } else {
        print(&review(build, &analysis));
    }
    Ok(())
}

#[derive(Default)]
struct Page(Vec<String>);

impl Page {
    fn heading(&mut self, title: &str) {
        self.0.extend([String::new(), title.to_owned()]);
    }

    /// Leaves out a row that has nothing to say.
    fn row(&mut self, label: &str, text: &str) {
        if !text.is_empty() {
            self.0.push(format!("  {label:<13}{text}"));
        }
    }

    /// A name from the build stays on its line.
    fn text(&self) -> String {
        self.0.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n")
    }

    fn rows(&mut self, rows: &[Row]) {
        rows.iter().for_each(|(label, text)| self.row(label, text));
    }

    fn list(&mut self, title: &str, entries: &[String]) {
        self.heading(title);
        self.0.extend(entries.iter().map(|entry| format!("  - {entry}")));
        if entries.is_empty() {
            self.0.push("  None.".to_owned());
        }
    }
}

fn review(build: &Build, analysis: &Result<Analysis>) -> String {
    let revision = &build.revision;
    let mut page = Page(vec![figures::first_line(revision), figures::points(revision)]);
    page.heading("Playstyle");
    page.rows(&figures::playstyle(revision));
    page.heading("Offence");
    page.rows(&figures::offence(revision));
    page.heading("Defence");
    page.rows(&figures::defence(|name| revision.stats.get(name).copied()));
    page.list("Assumptions", &figures::assumptions(revision));
    page.list("Warnings", &build.warnings());
    match analysis {
        Ok(analysis) => verdict(&mut page, analysis),
        Err(error) => page.heading(&format!("The build could not be scored: {error}")),
    }
    page.text()
}

fn verdict(page: &mut Page, analysis: &Analysis) {
    page.heading(&format!("Tier {}, score {:.2}", analysis.tier, analysis.score));
    page.rows(&analysis.sub_scores.labelled().map(|(label, score)| (label, format!("{score:.2}"))));
    page.list("Strengths", &analysis.strengths);
    page.list("Weaknesses", &analysis.weaknesses);
    let steps = analysis.next_steps.iter().map(|step| match character::effect(step) {
        effect if effect.is_empty() => format!("{}.", step.step),
        effect => format!("{}. {effect}.", step.step),
    });
    page.list("Next steps", &steps.collect::<Vec<_>>());
    page.list("Notes", &analysis.notes);
}

fn as_saved(document: &Document, reason: &Error) -> String {
    let saved = &document.saved;
    let stat = |name: &str| saved.stats.get(name).copied();
    let mut page = Page::default();
    let level = saved.level.map(|level| format!("Level {level} ")).unwrap_or_default();
    let character = saved.ascendancy.as_deref().or(saved.class.as_deref()).unwrap_or("character");
    page.0.push(format!("{level}{character}, {}", document.game));
    if saved.stats.is_empty() {
        page.0.push("The file holds no saved numbers, and it was not recalculated.".to_owned());
    } else {
        page.heading("As saved in the file, not recalculated");
        page.row("Damage", &figures::listed(SAVED_DAMAGE, stat));
        page.rows(&figures::defence(stat));
    }
    page.heading(&reason.message);
    page.text()
}
