//! The search without PoB: made-up trees, a made-up game, and exhaustive search as the judge.

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::bridge::tree::Jewel;
use crate::tree::testing::Sketch;
use crate::tree::{Choice, Kind};

const WORDS: [&str; 4] = ["damage", "speed", "life", "fishing"];
const DPS: usize = 0;
const LIFE: usize = 1;

/// DPS is damage times speed, so passives interact. Fishing does nothing.
struct Game<'a> {
    graph: &'a Graph,
    least_life: f64,
    calls: usize,
}

impl Game<'_> {
    fn metrics(&self, tree: &Allocation, extra: &[String]) -> Vec<f64> {
        let chosen =
            self.graph.nodes.iter().zip(tree).filter_map(|(node, choice)| node.choices.get(usize::from((*choice)?)));
        let mut totals = [100.0; 4];
        for (size, word) in chosen.flat_map(|choice| &choice.stats).chain(extra).filter_map(|line| line.split_once(' '))
        {
            totals[WORDS.iter().position(|known| *known == word).unwrap()] += size.parse::<f64>().unwrap();
        }
        vec![totals[0] * totals[1], totals[2]]
    }
}

impl Scorer for Game<'_> {
    fn score(&mut self, trials: &[Trial], _: bool) -> Result<Vec<Score>> {
        self.calls += trials.len();
        let features =
            |metrics: Vec<f64>| vec![metrics[DPS].ln() as f32, (metrics[LIFE] - self.least_life) as f32 / 100.0];
        Ok(trials.iter().map(|trial| Score::Measured(features(self.metrics(&trial.tree, &trial.lines)))).collect())
    }

    fn approves(&mut self, _: &Allocation) -> Result<bool> {
        Ok(true)
    }

    fn time_spent(&self) -> f32 {
        0.0
    }
}

struct Case {
    graph: Graph,
    freedom: Freedom,
    least_life: f64,
}

impl Case {
    fn new(sketch: Sketch, points: i32) -> Self {
        let size = sketch.0.len();
        let freedom = Freedom { points, refunds: 0, owned: vec![true; size], fixed: vec![false; size] };
        Self { graph: sketch.graph(), freedom, least_life: 0.0 }
    }

    fn metrics(&self, tree: &Allocation) -> Vec<f64> {
        Game { graph: &self.graph, least_life: 0.0, calls: 0 }.metrics(tree, &[])
    }

    /// The tree that the search ends with, and how many calculations it asked for.
    fn search(&self, effort: Effort) -> (Allocation, usize) {
        let (limits, from) = ([Limit::with_duty(Duty::Target)], self.graph.allocation());
        let mut game = Game { graph: &self.graph, least_life: self.least_life, calls: 0 };
        let mut findings = run(&self.graph, &self.freedom, from, &limits, effort, &mut game).unwrap();
        assert!(findings.trees.iter().all(|tree| self.is_legal(tree)), "{:?}", findings.trees);
        (findings.trees.pop().unwrap_or_else(|| self.graph.allocation()), game.calls)
    }

    fn best(&self) -> Vec<usize> {
        let (tree, _) = self.search(effort(0));
        (1..tree.len()).filter(|&node| tree[node].is_some()).collect()
    }

    /// By the graph's own rules, and not the search's.
    fn is_legal(&self, tree: &Allocation) -> bool {
        let (nodes, start) = (&self.graph.nodes, self.graph.allocation());
        let held: Vec<_> = (0..tree.len()).filter(|&node| tree[node].is_some()).collect();
        let changed = || (0..tree.len()).filter(|&node| tree[node] != start[node]);
        let effects: Vec<_> =
            held.iter().filter_map(|&node| nodes[node].choices[usize::from(tree[node]?)].id).collect();
        held.len() as i32 <= start.iter().flatten().count() as i32 + self.freedom.points
            && changed().filter(|&node| start[node].is_some()).count() <= self.freedom.refunds
            && changed().all(|node| !self.freedom.fixed[node])
            && (1..effects.len()).all(|index| !effects[..index].contains(&effects[index]))
            && {
                let connected = self.graph.connected(tree);
                held.iter().all(|node| connected.contains(node) || !nodes[*node].anchors.is_empty())
            }
    }

    /// Life up to the target, then DPS.
    fn standing(&self, tree: &Allocation) -> (f64, f64) {
        let metrics = self.metrics(tree);
        (metrics[LIFE].min(self.least_life), metrics[DPS])
    }

    fn exhaustive(&self, tree: &mut Allocation, node: usize, left: i32) -> (f64, f64) {
        if node == tree.len() {
            return if self.is_legal(tree) { self.standing(tree) } else { (0.0, 0.0) };
        }
        tree[node] = None;
        let mut best = self.exhaustive(tree, node + 1, left);
        for choice in (0..self.graph.nodes[node].choices.len() as u8).filter(|_| left > 0) {
            tree[node] = Some(choice);
            let found = self.exhaustive(tree, node + 1, left - 1);
            best = if found > best { found } else { best };
        }
        best
    }

    #[track_caller]
    fn assert_optimal(&self, seed: u64) {
        let mut tree = self.graph.allocation();
        let points = tree.iter().flatten().count() as i32 - 1 + self.freedom.points;
        assert_eq!(self.standing(&self.search(effort(seed)).0), self.exhaustive(&mut tree, 1, points), "case {seed}");
    }
}

fn effort(seed: u64) -> Effort {
    Effort { max_calculations: Some(400), seed, threads: 1, is_greedy: false }
}

fn giving(sketch: Sketch, lines: &[(usize, &str)]) -> Sketch {
    lines.iter().fold(sketch, |sketch, &(node, line)| sketch.with(node, |node| node.choices[0].stats.push(line.into())))
}

/// Fifteen nodes with a few loops, two masteries that share their effects, and a node that needs no path.
fn random_sketch(seed: u64) -> Sketch {
    let random = &mut Random::seed_from_u64(seed);
    let mut links: Vec<_> =
        (1..15usize).map(|node| [random.random_range(node.saturating_sub(4)..node.min(13)), node]).collect();
    links.extend((0..3).map(|_| [random.random_range(0..13), random.random_range(0..13)]));
    let mut line = || format!("{} {}", random.random_range(1..=8) * 5, WORDS[random.random_range(0..4)]);
    let mut sketch = Sketch::of(&links.iter().map(|link| &link[..]).collect::<Vec<_>>());
    let effects: Vec<_> = (0..2).map(|id| Choice { id: Some(id), stats: vec![line()], ..Choice::default() }).collect();
    for (index, node) in sketch.0.iter_mut().enumerate().skip(1) {
        node.choices[0].stats = (0..index % 3).map(|_| line()).collect();
        if index >= 13 {
            (node.kind, node.choices) = (Kind::Mastery, effects.clone());
        }
    }
    sketch.with(11, |node| node.anchors = vec![0])
}

#[test]
fn spends_points_as_well_as_exhaustive_search() {
    for seed in 0..12 {
        let least_life = [0.0, 130.0, 160.0, 999.0][seed as usize % 4];
        Case { least_life, ..Case::new(random_sketch(seed), 6) }.assert_optimal(seed);
    }
}

#[test]
fn respecs_and_frees_points_as_well_as_exhaustive_search() {
    for seed in 20..28 {
        let mut case = Case::new(random_sketch(seed).allocated(1..=6), [0, -2][seed as usize % 2]);
        case.freedom.refunds = 3;
        case.freedom.fixed[2] = true;
        case.assert_optimal(seed);
    }
}

#[test]
fn frees_the_cheapest_points_though_they_are_read_last() {
    // Seventy twigs are read in the first round, and the worthless branch only after that.
    let twigs: Vec<_> = (5..75).map(|node| [0, node]).collect();
    let links: Vec<_> = twigs.iter().map(|twig| &twig[..]).chain([&[0, 1, 2, 3, 4][..]]).collect();
    let lines: Vec<_> =
        (1..75).map(|node| (node, format!("{node} {}", if node < 5 { "fishing" } else { "damage" }))).collect();
    let lines: Vec<_> = lines.iter().map(|(node, line)| (*node, line.as_str())).collect();
    let sketch = (1..75).fold(giving(Sketch::of(&links), &lines), |sketch, node| {
        sketch.with(node, |node| node.jewel = Some(Jewel::default()))
    });
    let mut case = Case::new(sketch.allocated(1..75), -4);
    case.freedom.refunds = 4;
    assert_eq!(case.best(), (5..75).collect::<Vec<_>>());
}

#[test]
fn crosses_barren_ground_that_the_greedy_method_does_not() {
    let sketch = Sketch::of(&[&[0, 1], &[0, 2, 3, 4]]);
    let case = Case::new(giving(sketch, &[(1, "20 damage"), (4, "50 speed")]), 3);
    assert_eq!(case.best(), [2, 3, 4]);
    assert_eq!(case.search(Effort { is_greedy: true, ..effort(0) }).0, [Some(0), Some(0), None, None, None]);
}

#[test]
fn the_greedy_method_spends_its_points_though_a_target_is_out_of_reach() {
    let sketch = giving(Sketch::of(&[&[0, 1], &[0, 2]]), &[(1, "90 life"), (2, "80 speed"), (2, "-1 life")]);
    let case = Case { least_life: 500.0, ..Case::new(sketch, 2) };
    assert_eq!(case.search(Effort { is_greedy: true, ..effort(0) }).0, [Some(0); 3]);
}

#[test]
fn reroutes_to_save_a_point_but_not_past_a_jewel_that_counts_its_distance() {
    let respec = |scales_with_distance| {
        let sketch = Sketch::of(&[&[0, 1, 2, 3], &[0, 4, 3, 5]])
            .allocated(1..=3)
            .with(3, |node| node.jewel = Some(Jewel { scales_with_distance, shapes_tree: true, ..Jewel::default() }));
        let mut case = Case::new(giving(sketch, &[(5, "10 damage")]), 0);
        case.freedom.refunds = 2;
        case.best()
    };
    assert_eq!(respec(false), [3, 4, 5]);
    assert_eq!(respec(true), [1, 2, 3]);
}

#[test]
fn keeps_what_weapon_set_passives_hang_on() {
    let sketch = Sketch::of(&[&[0, 1, 2], &[0, 3]]).allocated([1, 2]).with(2, |node| node.weapon_set = Some(1));
    let mut case = Case::new(giving(sketch, &[(3, "50 damage")]), 0);
    case.freedom.refunds = 2;
    assert_eq!(case.best(), [1, 2]);
}

#[test]
fn repeats_exactly_on_any_number_of_threads_and_keeps_to_its_calculations() {
    let case = Case::new(random_sketch(3), 7);
    for most in [1, 14, 30, 90] {
        let run = |threads| case.search(Effort { max_calculations: Some(most), threads, ..effort(5) });
        let (tree, calls) = run(1);
        assert!(calls <= most, "{calls} of {most}");
        assert_eq!(run(3), (tree, calls));
    }
}
