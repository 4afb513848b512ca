//! What the player has saved in PoB meanwhile.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::{home, on_disk, places};
use crate::model::step::KnownFile;
use crate::model::{Document, Game, Job, Result, Revision};
use crate::store::Packed;
use crate::tools::Context;
use crate::tools::edit::report::{Outcome, Shown};
use crate::workspace::Build;
use crate::workspace::folder::{self, Alarm, Event, Folder, Kind, Watch};

/// Each takes PoB up to two loads.
const MOST_CALCULATED: usize = 8;
const MOST_LISTED: usize = 50;
const MAX_WAIT_S: u64 = 600;

args!(WatchArgs {});

#[derive(Serialize)]
pub struct Watching {
    answer: String,
}

pub async fn watch_builds_folder(context: &Context, _: WatchArgs) -> Result<Watching> {
    on_disk(context, |app, folders| {
        let mut slot = app.folder.watch.lock();
        let watch = watch_on(&mut slot, folders)?;
        let (count, places) = (watch.builds(), places(&watch.folders));
        Ok(Watching {
            answer: format!("Watching {places}; builds there: {count}. get_build_folder_changes reports each save."),
        })
    })
    .await
}

/// A watch that is running goes on, so that nothing unreported is lost.
fn watch_on(slot: &mut Option<Watch>, folders: Vec<Folder>) -> Result<&mut Watch> {
    let watch = slot.take().filter(|watch| watch.folders == folders).map_or_else(|| Watch::start(folders), Ok)?;
    Ok(slot.insert(watch))
}

args!(ChangesArgs {
    /// Update or open those builds; can be undone.
    #[serde(default)]
    #[schemars(extend("x-switch" = true))]
    reload: bool,
    /// Seconds to wait for a save.
    wait_s: Option<u64>,
    /// Default: the headline stats.
    stats: Option<Vec<String>>,
});

#[derive(Serialize)]
pub struct Changes {
    answer: String,
    files: Vec<Row>,
    omitted: Option<String>,
}

#[derive(Default, Serialize)]
struct Row {
    name: String,
    event: &'static str,
    renamed_from: Option<String>,
    game: Option<Game>,
    character: Option<String>,
    /// The handle of the build that holds the file's content now.
    build: Option<String>,
    remark: Option<String>,
    error: Option<String>,
    #[serde(flatten)]
    outcome: Option<Outcome>,
    basis: Option<String>,
}

/// A file to report.
struct Finding {
    name: String,
    path: PathBuf,
    /// `None` for one that only an open build has yet to catch up with.
    kind: Option<Kind>,
    /// The build that came from it and was used last.
    open: Option<Build>,
}

/// A file's new content, for an open build to take over or to be opened.
struct Reload {
    file: KnownFile,
    revision: Arc<Revision>,
    open: Option<Build>,
}

pub async fn get_build_folder_changes(context: &Context, args: ChangesArgs) -> Result<Changes> {
    let was_watching = context.app.folder.watch.lock().is_some();
    let (mut findings, earlier) = await_findings(context, &args).await?;
    let count = findings.len();
    findings.truncate(MOST_LISTED);
    let (mut files, mut reloads, mut wanted) = (Vec::new(), Vec::new(), 0);
    for finding in findings {
        let mut row = Row::of(&finding);
        if matches!(finding.kind, None | Some(Kind::Added | Kind::Changed { .. })) {
            wanted += 1;
            if wanted <= MOST_CALCULATED {
                match examine(context, finding, &args, &mut row).await {
                    Err(error) => row.error = Some(error.message),
                    Ok(reload) => reloads.extend(reload.map(|reload| (files.len(), reload))),
                }
            }
        }
        files.push(row);
    }
    // A cancelled call gets no reply, so the next one reports the same saves.
    context.job.go_ahead().inspect_err(|_| *context.app.folder.watch.lock() = earlier)?;
    for (row, reload) in reloads {
        if let Err(error) = take_over(context, reload, &mut files[row]).await {
            files[row].error = Some(error.message);
        }
    }
    let answer = match count {
        0 if was_watching => "Nothing was saved since the last look.".to_owned(),
        0 => "The folder was not being watched. It is now, so call again after the player has saved.".to_owned(),
        1 => "1 file has changed.".to_owned(),
        count => format!("{count} files have changed, newest first."),
    };
    let omitted = (wanted > MOST_CALCULATED || count > MOST_LISTED).then(|| {
        format!("At most {MOST_LISTED} are listed and {MOST_CALCULATED} calculated; load_saved_build opens any other.")
    });
    Ok(Changes { answer, files, omitted })
}

/// With the watch as it was before it found them.
async fn await_findings(context: &Context, args: &ChangesArgs) -> Result<(Vec<Finding>, Option<Watch>)> {
    let (reload, wait) = (args.reload, Duration::from_secs(args.wait_s.unwrap_or(0).min(MAX_WAIT_S)));
    let began = Instant::now();
    let alarm = on_disk(context, move |_, folders| Ok((!wait.is_zero()).then(|| Alarm::on(&folders)))).await?;
    loop {
        let earlier = context.app.folder.watch.lock().clone();
        let findings = on_disk(context, move |app, folders| {
            let events = watch_on(&mut app.folder.watch.lock(), folders.clone())?.look()?;
            Ok(findings(events, app.workspace.builds(), &folders, reload))
        });
        let (findings, left) = (findings.await?, wait.saturating_sub(began.elapsed()));
        let Some(alarm) = alarm.as_ref().filter(|_| findings.is_empty() && !left.is_zero()) else {
            return Ok((findings, earlier));
        };
        context.job.report("Waiting for a save in PoB", began.elapsed().as_secs(), wait.as_secs());
        context.await_player(alarm.wait(left)).await?;
    }
}

/// The events and, for a reload, the files of open builds whose change an earlier call reported.
fn findings(events: Vec<Event>, builds: Vec<Build>, folders: &[Folder], reload: bool) -> Vec<Finding> {
    let of_event = |Event { entry, kind }| Finding { name: entry.name, path: entry.path, kind: Some(kind), open: None };
    let mut findings: Vec<_> = events.into_iter().map(of_event).collect();
    let mut claimed = HashSet::new();
    for build in builds.into_iter().rev() {
        let Some((file, name)) = home(&build, folders).filter(|(file, _)| claimed.insert(file.path.clone())) else {
            continue;
        };
        if let Some(finding) = findings.iter_mut().find(|finding| finding.path == file.path) {
            finding.open = Some(build);
        } else if reload && folder::read(&file.path).is_ok_and(|document| document.digest() != file.digest) {
            findings.push(Finding { name, path: file.path, kind: None, open: Some(build) });
        }
    }
    findings
}

impl Row {
    fn of(finding: &Finding) -> Self {
        let row = |event| Row { name: finding.name.clone(), event, ..Row::default() };
        match &finding.kind {
            Some(Kind::Added) => row("added"),
            None | Some(Kind::Changed { .. }) => row("changed"),
            Some(Kind::Renamed { from }) => Row { renamed_from: Some(from.clone()), ..row("renamed") },
            Some(Kind::Removed) => row("removed"),
            Some(Kind::Unreadable(error)) => Row { error: Some(error.message.clone()), ..row("unreadable") },
        }
    }
}

/// Has PoB calculate the file as it was and as it is.
async fn examine(context: &Context, finding: Finding, args: &ChangesArgs, row: &mut Row) -> Result<Option<Reload>> {
    let (workspace, job, reload) = (context.workspace(), &context.job, args.reload);
    let Finding { path, kind, open, .. } = finding;
    let source = path.clone();
    let document = on_disk(context, move |_, _| folder::read(&source)).await?;
    let file = KnownFile { path, digest: document.digest(), ..KnownFile::default() };
    let open = open.filter(|build| build.revision.game == document.game);
    let before = match &kind {
        Some(Kind::Changed { before }) => calculate_earlier(context, before).await,
        Some(_) => None,
        None => open.as_ref().map(|build| build.revision.clone()),
    };
    let is_same = |known: &KnownFile| known.path == file.path && known.digest == file.digest;
    let is_current = open.as_ref().is_some_and(|build| build.files().iter().any(is_same));
    let after = workspace.calculate(&document, job).await?;
    match &open {
        Some(build) if is_current => row.build = Some(build.handle().to_owned()),
        Some(build) if !reload => {
            row.remark = Some(format!("Build {} is behind this file; `reload` updates it.", build.handle()));
        }
        _ => {}
    }
    (row.game, row.character) = (Some(after.game), Some(after.summary.character()));
    if let Some(before) = before.filter(|before| before.game == after.game) {
        let change = workspace.change(&before, after.clone(), Vec::new(), job).await?;
        // The save is reported only once, so a misspelt stat must not cost the others.
        let change = crate::workspace::Glance::from(&change);
        let shown = Shown::new(args.stats.as_deref(), &[&change]).or_else(|error| {
            row.error = Some(error.message);
            Shown::new(None, &[&change])
        })?;
        row.outcome = Some(Outcome::of(&change, &shown));
        row.basis = Some(change.after.basis());
    }
    Ok((reload && !is_current).then_some(Reload { file, revision: after, open }))
}

async fn take_over(context: &Context, Reload { file, revision, open }: Reload, row: &mut Row) -> Result<()> {
    let workspace = context.workspace();
    let build = match open {
        Some(build) => {
            workspace.reload(&build, revision, file, &format!("the reload of {}", row.name)).await?;
            row.remark = Some("Reloaded. undo_last_change brings back the build as it was here.".to_owned());
            build
        }
        None => workspace.open_file(revision, file, &Job::default()).await?,
    };
    row.build = Some(build.handle().to_owned());
    Ok(())
}

/// `None` if this PoB cannot load it, as when the player has just converted an old tree.
async fn calculate_earlier(context: &Context, xml: &Packed) -> Option<Arc<Revision>> {
    let document = xml.text().and_then(|xml| Document::parse(&xml)).ok()?;
    context.workspace().calculate(&document, &context.job).await.ok()
}
