//! The formula without PoB, on the tapes of a made-up game.

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

use super::graph::Operation::{self, *};
use super::{Atlas, Change};
use crate::bridge::formula::{RecordedLoop, Recording};
use crate::engine::Bytes;

const DAMAGE: u32 = 0;
const POISON: u32 = 1;
const LIFE: u32 = 2;
const LIGHT: u32 = 3;
const VARIABLES: usize = 4;

#[derive(Default)]
struct Tape(Vec<[f64; 3]>);

impl Tape {
    fn write(&mut self, operation: Operation, first: f64, second: f64) -> f64 {
        self.0.push([f64::from(operation as u8), first, second]);
        self.0.len() as f64 - 1.0
    }

    fn with(&mut self, operation: Operation, entry: f64, constant: f64) -> f64 {
        let constant = self.write(Constant, constant, 0.0);
        self.write(operation, entry, constant)
    }
}

fn hits(life: f64, damage_taken: f64) -> f64 {
    life / damage_taken
}

/// DPS, life and the hits to death.
fn game(point: &[f64]) -> [f64; 3] {
    let (poison, life) = (point[POISON as usize], (point[LIFE as usize] + 100.0).floor());
    let dps = (point[DAMAGE as usize] + 10.0) * if poison > 0.0 { poison + 2.0 } else { 1.0 };
    [dps, life, hits(life, point[DAMAGE as usize] + 10.0)]
}

fn recording(point: &[f64]) -> Recording {
    let mut tape = Tape::default();
    let [damage, poison, life, light] =
        [DAMAGE, POISON, LIFE, LIGHT].map(|index| tape.write(Variable, index.into(), 0.0));
    let (hit, life) = (tape.with(Add, damage, 10.0), tape.with(Add, life, 100.0));
    let (life, mut dps) = (tape.write(Floor, life, life), hit);
    tape.with(Le, light, 0.0);
    tape.with(Le, poison, 0.0);
    if point[POISON as usize] > 0.0 {
        let more = tape.with(Add, poison, 2.0);
        dps = tape.write(Mul, hit, more);
    }
    let roots = [dps, life, tape.write(Hits, 0.0, 0.0)].map(|entry| entry as usize).into();
    let loops = vec![RecordedLoop { signature: String::new(), inputs: vec![life as usize, hit as usize] }];
    let tape = Bytes(tape.0.iter().flatten().flat_map(|number| number.to_ne_bytes()).collect());
    Recording { tape, roots, values: game(point).into(), loops }
}

fn change(parts: &[(u32, f64)]) -> Change {
    parts.iter().copied().collect()
}

fn record(atlas: &mut Atlas, at: &Change) {
    let point = at.point(VARIABLES);
    atlas.add(&recording(&point), point).unwrap();
    for samples in atlas.samples(&[&change(&[(LIFE, 9.0)]), &change(&[(DAMAGE, 1.0)])], false) {
        atlas.fit(&samples, &samples.inputs.iter().map(|inputs| hits(inputs[0], inputs[1])).collect::<Vec<_>>());
    }
}

#[test]
fn replays_in_lanes_equal_the_game_and_the_fit_holds_far_from_its_samples() {
    let (mut atlas, random) = (Atlas::new(3), &mut Random::seed_from_u64(1));
    record(&mut atlas, &Change::default());
    assert!(atlas.centre_on(&change(&[(LIFE, 3.0)]), VARIABLES));
    let one = |_| change(&[(DAMAGE, random.random_range(-4.0..20.0)), (LIFE, random.random_range(0..3).into())]);
    let changes: Vec<_> = (0..70).map(one).chain([Change::default(), change(&[(LIFE, 300.5)])]).collect();
    for (change, replay) in changes.iter().zip(atlas.replay(changes.iter())) {
        let [dps, life, hits] = game(&change.point(VARIABLES));
        assert!(replay.is_sure() && replay.values[..2] == [dps, life], "{change:?} {replay:?}");
        assert!((replay.values[2] / hits - 1.0).abs() < 0.01, "{change:?} {replay:?} is {hits}");
    }
}

#[test]
fn a_flip_is_doubted_until_a_recording_shows_what_it_does() {
    let mut atlas = Atlas::new(3);
    record(&mut atlas, &Change::default());
    let [lit, poisoned, both] = [&[(LIGHT, 2.0)][..], &[(POISON, 3.0)], &[(LIGHT, 1.0), (POISON, 1.0)]].map(change);
    let sure = |atlas: &Atlas| {
        atlas.replay([&lit, &poisoned, &both].into_iter()).iter().map(|one| one.is_sure()).collect::<Vec<_>>()
    };
    assert_eq!(sure(&atlas), [false; 3]);
    record(&mut atlas, &change(&[(LIGHT, 5.0)]));
    assert_eq!(sure(&atlas), [true, false, false]);
    record(&mut atlas, &change(&[(POISON, 7.0)]));
    assert_eq!(sure(&atlas), [true; 3]);
    let dps: Vec<_> = atlas.replay([&lit, &poisoned, &both].into_iter()).iter().map(|one| one.values[0]).collect();
    assert_eq!(dps, [10.0, 50.0, 30.0]);
    // The surface has no poison, so a search on it must be told to measure that.
    assert_eq!(atlas.replay_steps(&[lit, poisoned]).iter().map(|one| one.is_sure()).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_count_of_hits_takes_the_place_of_the_fit_and_is_asked_for_once() {
    let mut atlas = Atlas::new(3);
    record(&mut atlas, &Change::default());
    let changes = [change(&[(LIFE, 50.0)]), change(&[(LIFE, 50.5)]), change(&[(POISON, 1.0), (LIFE, 7.0)])];
    let wanted = atlas.uncounted(changes.iter());
    assert_eq!(wanted[0].inputs, [[150.0, 10.0]]);
    atlas.remember(&wanted[0], &[14.0]);
    assert_eq!(atlas.replay(changes.iter())[1].values[2], 14.0);
    assert!(atlas.uncounted(changes.iter()).is_empty());
}

#[test]
fn a_variable_that_is_younger_than_the_recording_is_doubted() {
    let mut atlas = Atlas::new(3);
    record(&mut atlas, &Change::default());
    assert!(!atlas.centre_on(&Change::default(), VARIABLES + 1));
    assert!(!atlas.replay([&change(&[(VARIABLES as u32, 1.0)])].into_iter())[0].is_sure());
}

#[test]
fn a_malformed_tape_is_an_error() {
    let mut broken = recording(&[0.0; VARIABLES]);
    broken.tape.0.drain(..24 * 4);
    assert!(Atlas::new(3).add(&broken, vec![0.0; VARIABLES]).is_err());
}
