//! Gems that PoB finds worth little or nothing only because a setting of theirs is unset.

use std::collections::HashSet;

use crate::bridge;
use crate::bridge::gems::{Setting, Waiting};
use crate::evaluate::Study;
use crate::judge::Playstyle;
use crate::model::{Result, Tweak, Variant, change_percent, rounded, signed_percent};

/// A gem waits for a setting if it gives this many times as much with it, and at least this. Its quality may give a
/// little without.
const MOSTLY: f64 = 3.0;
const LEAST_PERCENT: f64 = 1.0;

/// What a gem gives once its setting is set.
pub struct Worth {
    setting: Setting,
    percent: f64,
}

impl Worth {
    /// Such as `+57% with configResonanceCount set to 50`.
    pub fn phrase(&self) -> String {
        format!("{} with {} set to {}", signed_percent(self.percent), self.setting.key, self.setting.value)
    }
}

/// The setting under which a gem adds the most to the metric, if it owes most of that to the setting. `with` and
/// `without` give the build with and without the gem.
pub async fn worth(
    study: &Study<'_>,
    [with, without]: [&[Tweak]; 2],
    settings: &[Setting],
    metric: &str,
) -> Result<Option<Worth>> {
    if settings.is_empty() {
        return Ok(None);
    }
    let set = |Setting { key, value }: &Setting| vec![Tweak::Config { key: key.clone(), value: Some(value.clone()) }];
    let configs = [Vec::new()].into_iter().chain(settings.iter().map(set));
    let variants: Vec<_> =
        configs.flat_map(|set| [without, with].map(|gem| Variant::Probe([gem, &set].concat()))).collect();
    let measured = study.measure(&variants, &[metric.to_owned()], &study.job).await?;
    let mut gains = measured.chunks(2).map(|pair| change_percent(pair[0].as_ref()?[metric], pair[1].as_ref()?[metric]));
    let least = gains.next().flatten().map_or(f64::MAX, |now| (now * MOSTLY).max(LEAST_PERCENT));
    let worths = settings.iter().zip(gains).filter_map(|(setting, percent)| {
        percent.filter(|&percent| percent >= least).map(|percent| Worth { setting: setting.clone(), percent })
    });
    Ok(worths.min_by_key(|worth| -rounded(worth.percent)))
}

/// Each such gem that would add to the playstyle's damage, by name.
pub async fn in_build(study: &Study<'_>) -> Result<Vec<(String, Worth)>> {
    let (style, mut found) = (Playstyle::of(&study.revision), Vec::new());
    let mut tried = HashSet::new();
    let waiting = study.read(bridge::gems::waiting()).await?;
    for Waiting { group, index, gem, support, settings } in waiting {
        // A support serves its own group, and a skill's buff serves all.
        let Some(served) = style.damage.iter().find(|one| !support || one.skill.group == group) else { continue };
        if !tried.insert(gem.clone()) {
            continue;
        }
        let off = [Tweak::gem_off(group, index)];
        found.extend(worth(study, [&[], &off], &settings, &served.metric()).await?.map(|worth| (gem, worth)));
    }
    Ok(found)
}
