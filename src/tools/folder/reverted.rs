//! Notices when a PoB that had a build open writes its own version back over our save.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crate::model::{Result, Revision};
use crate::tools::Context;
use crate::workspace::{Build, folder};

/// Each costs every call a look at its file.
const MOST_WATCHED: usize = 16;

#[derive(Clone)]
pub struct Save {
    path: PathBuf,
    stamp: Option<(SystemTime, u64)>,
    handle: String,
    ours: Arc<Revision>,
    /// Of the last version that was not ours, which is the one that PoB may hold.
    backup: PathBuf,
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let file = std::fs::metadata(path).ok()?;
    Some((file.modified().ok()?, file.len()))
}

pub fn remember(saves: &mut Vec<Save>, build: &Build, path: &Path, backup: &Path) {
    let earlier = saves.extract_if(.., |save| save.path == path).next();
    let backup = earlier.map_or_else(|| backup.to_owned(), |earlier| earlier.backup);
    let (handle, ours) = (build.handle().to_owned(), build.revision.clone());
    saves.push(Save { path: path.to_owned(), stamp: stamp(path), handle, ours, backup });
    saves.drain(..saves.len().saturating_sub(MOST_WATCHED));
}

/// A sentence for each save that was lost since the last call.
pub async fn notices(context: &Context) -> Vec<String> {
    let (saves, mut notices) = (&context.app.folder.saves, Vec::new());
    let watched = saves.lock().clone();
    for save in watched {
        let Some(now) = stamp(&save.path).filter(|now| Some(*now) != save.stamp) else { continue };
        // A file that PoB is still writing is looked at again when it has changed again.
        let verdict = is_reverted(context, &save).await;
        if context.job.is_cancelled() {
            break;
        }
        let mut saves = saves.lock();
        let Some(place) = saves.iter().position(|one| one.path == save.path && one.stamp == save.stamp) else {
            continue;
        };
        saves[place].stamp = Some(now);
        let Ok(is_reverted) = verdict else { continue };
        saves.remove(place);
        if is_reverted {
            notices.push(format!(
                "{} has lost what was saved to it: PoB had the build open, and wrote its own version back. Build {} \
                 still has the changes. Have the player close the build in PoB, then save it again with `overwrite`, or \
                 under another name.",
                save.path.display(),
                save.handle
            ));
        }
    }
    notices
}

/// Whether the file is now more like the one that we replaced than like ours. PoB saves in no set order and each of
/// its releases in another form, so our PoB writes all three.
async fn is_reverted(context: &Context, save: &Save) -> Result<bool> {
    let rewritten = async |path: &Path| context.workspace().calculate(&folder::read(path)?, &context.job).await;
    let (now, replaced) = (rewritten(&save.path).await?, rewritten(&save.backup).await?);
    Ok(distance(&now.xml, &replaced.xml) < distance(&now.xml, &save.ours.xml))
}

/// How many words one has and the other lacks. The saved numbers do not count: any one change moves dozens of them.
fn distance(one: &str, other: &str) -> u32 {
    let mut surplus: HashMap<&str, i32> = HashMap::new();
    for (xml, sign) in [(one, 1), (other, -1)] {
        let tags = xml
            .split('<')
            .filter(|tag| !["PlayerStat", "MinionStat", "FullDPS", "URL"].iter().any(|name| tag.starts_with(name)));
        for word in tags.flat_map(|tag| tag.split(|letter: char| letter.is_whitespace() || "\",/>".contains(letter))) {
            *surplus.entry(word).or_default() += sign;
        }
    }
    surplus.values().map(|count| count.unsigned_abs()).sum()
}
