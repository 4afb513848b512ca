//! The way from one link to another.

use crate::model::profile::{Gem, Group};
use crate::model::{AddGem, CreateSocketGroup, Edit, Move, RemoveGem, ReplaceGem, SetGem, SetGroupEnabled, Tweak};

/// Turns one group into the other, or makes or stops it. `details.stats` says so in words.
pub fn between(old: Option<&Group>, new: Option<&Group>) -> Option<Move> {
    let index = old.or(new)?.index;
    let [gone, come] = [(old, new), (new, old)].map(|(own, other)| {
        let is_alone = |gem: &&Gem| other.is_none_or(|other| other.gems.iter().all(|known| known.id != gem.id));
        own.into_iter().flat_map(|own| &own.gems).filter(is_alone).collect::<Vec<_>>()
    });
    let (mut change, mut words) = (Move::default(), Vec::new());
    match (old, new) {
        (Some(old), Some(new)) => words = relink(&mut change, (old, new), (&gone, &come)),
        (Some(_), None) => {
            let edit = SetGroupEnabled { group: index.to_string(), enabled: Some(false), ..Default::default() };
            (change.probe, change.edits) =
                (vec![Tweak::Group { group: index, enabled: false }], vec![Edit::SetGroupEnabled(edit)]);
            words.push("stop using it".into());
        }
        (None, new) => {
            let (gems, slot) = (come.iter().map(|gem| gem.copy()).collect(), new.and_then(|new| new.slot.clone()));
            change.edits.push(Edit::CreateSocketGroup(CreateSocketGroup {
                gems,
                slot,
                set_main: Some(false),
                ..Default::default()
            }));
            words.push(format!("use {}", come.iter().map(|gem| gem.label()).collect::<Vec<_>>().join(", ")));
        }
    }
    change.details.stats = Some(words.join("; "));
    change.drops = gone.iter().map(|gem| gem.name.clone()).collect();
    (!change.edits.is_empty()).then_some(change)
}

/// Returns the same in words.
fn relink(change: &mut Move, (old, new): (&Group, &Group), (gone, come): (&[&Gem], &[&Gem])) -> Vec<String> {
    let group = Some(old.index.to_string());
    let mut words = Vec::new();
    for (own, raised) in old.gems.iter().filter_map(|own| Some((own, new.gems.iter().find(|gem| gem.id == own.id)?))) {
        if (own.level, own.quality) != (raised.level, raised.quality) {
            let (gem, level, quality) = (own.index.to_string(), Some(raised.level), Some(raised.quality));
            let index = Some(own.index);
            change.probe.push(Tweak::Gem { group: old.index, index, gem: None, level, quality, enabled: None });
            change.edits.push(Edit::SetGem(SetGem { group: group.clone(), gem, level, quality, ..SetGem::default() }));
            words.push(format!("raise {} to {}/{}", own.label(), raised.level, raised.quality));
        }
    }
    for (at, gem) in come.iter().enumerate() {
        let (group, id, level, quality) = (group.clone(), gem.id.clone(), Some(gem.level), Some(gem.quality));
        change.probe.push(gem.tweak(old.index, gone.get(at).map(|own| own.index)));
        change.edits.push(match gone.get(at) {
            Some(own) => Edit::ReplaceGem(ReplaceGem { group, gem: own.index.to_string(), with: id, level, quality }),
            None => Edit::AddGem(AddGem { group, gem: id, level, quality }),
        });
        words.push(
            gone.get(at)
                .map_or(format!("add {}", gem.label()), |own| format!("replace {} with {}", own.name, gem.label())),
        );
    }
    // Gems go by index, so removals run from the last to the first.
    for own in gone.iter().skip(come.len()).rev() {
        change.probe.push(Tweak::gem_off(old.index, own.index));
        change.edits.push(Edit::RemoveGem(RemoveGem { group: group.clone(), gem: own.index.to_string() }));
        words.push(format!("take out {}", own.name));
    }
    words
}
