//! The formula as the tree search sees it: the judge's features for any tree near one.

use std::sync::Arc;

use super::search::{self, Chart, Guess, Step};
use super::{Allocation, Graph, changes};
use crate::evaluate::{Estimates, Study};
use crate::formula::{Change, Surface};
use crate::model::{Result, Tweak};
use crate::search::Scale;

/// What each choice of each node does to the formula's variables, against not having the node.
#[derive(Default)]
pub struct Passives {
    /// By node and choice. None where the search has no say.
    kinds: Vec<Vec<Option<usize>>>,
    changes: Vec<Change>,
}

struct Terrain {
    passives: Arc<Passives>,
    scale: Arc<Scale>,
    surface: Surface,
    centre: Allocation,
}

impl Passives {
    /// The picks of one kind do the same, so the first stands for all.
    pub async fn new(graph: &Graph, kinds: &[Vec<Step>], estimates: &mut Estimates) -> Result<Self> {
        let with_and_without =
            |kind: &Vec<Step>| [kind[0].1, None].map(|choice| changes::tweak(graph, kind[0].0, choice));
        let probes: Vec<Option<Tweak>> = kinds.iter().flat_map(with_and_without).collect();
        let found =
            estimates.changes(&probes.iter().map(Option::as_slice).collect::<Vec<_>>()).await?.unwrap_or_default();
        let changes = found.chunks(2).map(|pair| Change::sum([(&pair[0], 1.0), (&pair[1], -1.0)])).collect();
        let mut own: Vec<_> = graph.nodes.iter().map(|node| vec![None; node.choices.len()]).collect();
        for (kind, picks) in kinds.iter().enumerate() {
            picks.iter().for_each(|&(node, choice)| own[node][usize::from(choice.unwrap_or_default())] = Some(kind));
        }
        Ok(Self { kinds: own, changes })
    }

    fn between(&self, node: usize, old: Option<u8>, new: Option<u8>) -> impl Iterator<Item = (&Change, f64)> {
        let part = move |(choice, sign): (Option<u8>, f64)| {
            Some((&self.changes[self.kinds[node][usize::from(choice?)]?], sign))
        };
        [(old, -1.0), (new, 1.0)].into_iter().filter_map(part)
    }

    /// For estimates that are centred on this tree.
    pub fn chart(
        self: &Arc<Self>,
        study: &Study,
        estimates: &Estimates,
        scale: &Arc<Scale>,
        centre: Allocation,
        steps: &[Step],
    ) -> Option<Chart> {
        let surface = estimates.surface()?;
        let changes = steps.iter().map(|&(node, choice)| Change::sum(self.between(node, centre[node], choice)));
        let mut replays = estimates.replay_steps(study, &changes.chain([Change::default()]).collect::<Vec<_>>())?;
        let own = replays.pop()?;
        let features = scale.features(&own.values);
        let guess = |replay: crate::formula::Replay| {
            let doubt = replay.doubt();
            let effect = match replay.values == own.values {
                true => vec![0.0; features.len()],
                false => (scale.features(&replay.values) - &features).iter().map(|&change| change as f32).collect(),
            };
            Guess { effect, doubt }
        };
        let guesses = replays.into_iter().map(guess).collect();
        let terrain = Terrain { passives: self.clone(), scale: scale.clone(), surface, centre };
        Some(Chart { guesses, terrain: Arc::new(terrain) })
    }
}

impl search::Terrain for Terrain {
    fn features(&self, tree: &Allocation) -> Vec<f32> {
        let changed = (0..tree.len()).filter(|&node| tree[node] != self.centre[node]);
        let values =
            self.surface.at(changed.flat_map(|node| self.passives.between(node, self.centre[node], tree[node])));
        self.scale.features(&values).iter().map(|&feature| feature as f32).collect()
    }
}
