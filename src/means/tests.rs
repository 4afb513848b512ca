use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::model::ware::AffixKind::{Prefix, Suffix};
use crate::model::ware::{AffixKind, Aid, Pool, Roll, Rolls};

fn roll(pool: &Pool, group: usize, share: f64, aid: Option<Aid>) -> Roll {
    Roll { kind: pool.groups[group].0, group: Some(group), weight: share * pool.groups[group].1, aid }
}

/// Adds up every order in which the groups can be drawn.
fn count(rolls: &Rolls, held: &mut Vec<usize>, affixes: usize) -> f64 {
    let Rolls { pool, wanted } = rolls;
    let has_room = |held: &[usize], kind| held.iter().filter(|&&at| pool.groups[at].0 == kind).count() < pool.room;
    let open: Vec<_> =
        (0..pool.groups.len()).filter(|at| !held.contains(at) && has_room(held, pool.groups[*at].0)).collect();
    if held.len() == affixes || open.is_empty() {
        let is_met = |roll: &Roll| match (roll.aid, held.contains(&roll.group.unwrap())) {
            (Some(Aid::Bench), is_held) => !is_held && has_room(held, roll.kind),
            (_, is_held) => is_held,
        };
        return f64::from(wanted.iter().all(is_met));
    }
    let total: f64 = open.iter().map(|&at| pool.groups[at].1).sum();
    let next = open.into_iter().map(|at| {
        let weight = wanted.iter().find(|roll| roll.group == Some(at)).map_or(pool.groups[at].1, |roll| roll.weight);
        held.push(at);
        let chance = weight / total * count(rolls, held, affixes);
        held.pop();
        chance
    });
    next.sum()
}

fn counted(rolls: &Rolls) -> f64 {
    let given = rolls.wanted.iter().filter(|roll| roll.aid == Some(Aid::Essence)).filter_map(|roll| roll.group);
    let counts =
        if rolls.pool.room == 2 { &[(3, 0.65), (4, 0.35)][..] } else { &[(4, 8. / 12.), (5, 3. / 12.), (6, 1. / 12.)] };
    counts.iter().map(|&(affixes, share)| share * count(rolls, &mut given.clone().collect(), affixes)).sum()
}

#[test]
fn odds_equal_a_count_of_every_roll_on_small_pools() {
    let (random, mut possible) = (&mut Random::seed_from_u64(1), 0);
    for case in 0..150 {
        let kind = |at: usize| if at.is_multiple_of(2) { Prefix } else { Suffix };
        let groups = (0..random.random_range(3..=8)).map(|at| (kind(at), 250.0 * f64::from(random.random_range(1..5))));
        let pool = Pool { groups: groups.collect(), room: 2 + case % 2 };
        let aid = |at| [None, Some(Aid::Bench), Some(Aid::Essence)][case % 3].filter(|_| at == 0);
        let wanted = (0..random.random_range(1..=pool.groups.len().min(2 * pool.room)))
            .map(|at| roll(&pool, at, [1.0, 0.5, 0.25][(at + case) % 3], aid(at)));
        let rolls = Rolls { wanted: wanted.collect(), pool };
        let (chance, expected) = (rolls.odds().0, counted(&rolls));
        assert!((chance - expected).abs() <= 1e-12 * expected, "{chance} is not {expected}: {rolls:?}");
        possible += usize::from(expected > 0.0 && expected < 1.0);
    }
    assert!(possible > 100, "{possible}");
}

fn wide_pool() -> Pool {
    let kinds: [(AffixKind, u32); 2] = [(Prefix, 12), (Suffix, 20)];
    let groups =
        kinds.iter().flat_map(|&(kind, count)| (0..count).map(move |at| (kind, 1000.0 * f64::from(2 + at % 7))));
    Pool { groups: groups.collect(), room: 3 }
}

#[test]
fn grades_rise_with_the_affixes_and_the_quick_odds_never_grade_lower() {
    let (pool, mut grades) = (wide_pool(), Vec::new());
    let quick = QuickOdds::new(pool.clone());
    for count in 1..=6 {
        let wanted: Vec<_> =
            [6, 17, 18, 5, 24, 4][..count].iter().map(|&group| roll(&pool, group, 0.35, None)).collect();
        let grade = Rolls { pool: pool.clone(), wanted: wanted.clone() }.odds().1;
        assert!((grade..=grade.above()).contains(&quick.grade(&wanted)), "{count}");
        grades.push(grade);
    }
    assert!(grades.is_sorted() && grades[0] == Grade::Campaign && grades[5] >= Grade::Endgame, "{grades:?}");
}

#[test]
fn an_essence_does_not_make_a_rare_affix_cheap() {
    let pool = wide_pool();
    let (chance, grade) = Rolls { wanted: vec![roll(&pool, 12, 0.05, Some(Aid::Essence))], pool }.odds();
    assert!((chance - 1.0).abs() < 1e-9 && grade == Grade::Endgame, "{chance} {grade}");
}

fn unique(name: &str) -> [Ware; 1] {
    [Ware::Unique { name: name.into(), variant: None, links: 0, varies: false }]
}

#[test]
fn what_has_no_price_goes_by_our_file_and_what_that_lacks_is_endgame() {
    let grade = |game, wares: &[Ware]| Means::unlimited(game).quote(wares).grade.unwrap();
    let names = ["Goldrim", "tabula rasa", "Mjolner", "A Unique of Next League", "Mageblood"];
    assert_eq!(
        names.map(|name| grade(Game::Poe1, &unique(name))),
        [Grade::Campaign, Grade::Starter, Grade::Modest, Grade::Endgame, Grade::Any]
    );
    let runes =
        ["Lesser Iron Rune", "Iron Rune", "Perfect Iron Rune"].map(|name| [Ware::Ingredient { name: name.into() }]);
    assert_eq!(runes.map(|rune| grade(Game::Poe2, &rune)), [Grade::Campaign, Grade::Starter, Grade::Modest]);
}

#[test]
fn a_budget_without_prices_is_the_grade_that_it_covers_and_adds_up() {
    let means = Means::new(Game::Poe1, Grade::Any, Some(0.6), None);
    assert_eq!((means.grade, means.grade_of_rares(10)), (Grade::Modest, Grade::Starter));
    assert!(means.affords(&unique("Aegis Aurora")) && !means.affords(&unique("Ashes of the Stars")));
    assert!(!means.affords(&[unique("Aegis Aurora"), unique("Dying Sun")].concat()));
}
