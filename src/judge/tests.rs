use serde_json::json;

use super::*;
use crate::model::{DPS, EHP, Move};

const START: [(&str, f64); 9] = [
    (DPS, 1000.0),
    (EHP, 50_000.0),
    ("LifeUnreserved", 5000.0),
    ("Armour", 20_000.0),
    ("FireResist", 75.0),
    ("ManaCost", 40.0),
    ("ManaUnreserved", -20.0),
    ("Dex", 100.0),
    ("ReqDex", 90.0),
];

fn build(changes: &[(&str, f64)]) -> Readout {
    let usual = crate::model::DAMAGE_TYPES.map(|kind| (crate::model::max_hit(kind), 10_000.0));
    let named = START.iter().chain(changes).map(|&(name, value)| (name.to_owned(), value));
    Readout::of_stats(usual.into_iter().chain(named).collect())
}

fn verdict(aim: &Aim, from: &Readout, anchor: &Anchor, to: &Readout) -> Verdict {
    let judge = Judge::new(aim, from, anchor, None).unwrap();
    judge.verdict(&judge.read(&to.stats), &Move::default())
}

fn breaks(changes: &[(&str, f64)]) -> Vec<String> {
    verdict(&Aim::default(), &build(&[]), &Anchor::default(), &build(changes)).breaks()
}

#[test]
fn each_floor_holds_to_its_share_and_no_further() {
    let floors = [
        (DPS, 900.0, "DPS -10%"),
        (EHP, 49_000.0, "EHP -2.0%"),
        ("LifeUnreserved", 4750.0, "life -5.0%"),
        ("Armour", 18_000.0, "armour -10%"),
        ("FireResist", 75.0, "fire resistance 75% to 74%"),
        ("Dex", 90.0, "Dexterity 89 of 90 needed"),
        ("ManaUnreserved", -20.0, "Mana over-reserved by 21"),
    ];
    for (name, floor, words) in floors {
        assert_eq!(breaks(&[(name, floor)]), [""; 0]);
        assert_eq!(breaks(&[(name, floor - 1.0)])[0], words);
    }
}

#[test]
fn without_guards_only_requirements_hold_and_a_target_replaces_its_guard() {
    let (start, anchor) = (build(&[]), Anchor::default());
    let open = Aim { guards: Some(false), ..Aim::default() };
    assert!(verdict(&open, &start, &anchor, &build(&[("Armour", 0.0)])).is_safe());
    assert!(verdict(&open, &start, &anchor, &build(&[("Dex", 0.0)])).is_unplayable());
    let aim = Aim { targets: [("Armour".to_owned(), 5000.0)].into(), ..Aim::default() };
    let holds = |armour| verdict(&aim, &start, &anchor, &build(&[("Armour", armour)])).is_safe();
    assert!(holds(5000.0) && !holds(4999.0));
}

#[test]
fn a_cost_is_minimised_and_goals_take_both_spellings() {
    let aim = Aim { metric: Some("ManaCost".into()), ..Aim::default() };
    let gain = verdict(&aim, &build(&[]), &Anchor::default(), &build(&[("ManaCost", 20.0)])).gain;
    assert!(gain > 0.6, "{gain}");
    assert_eq!(schemars::schema_for!(Goal).get("x-spellings").unwrap()["defense"], json!("defence"));
}

#[test]
fn advice_leaves_the_floors_and_the_players_own_edits_move_them() {
    let [start, advised, halved] = [50_000.0, 49_200.0, 24_600.0].map(|ehp| build(&[(EHP, ehp)]));
    let holds = |from, anchor: &Anchor, ehp| verdict(&Aim::default(), from, anchor, &build(&[(EHP, ehp)])).is_safe();
    let anchor = anchor::after_advice(&Anchor::default(), &start, &advised, &[]);
    assert!(holds(&advised, &anchor, 49_000.0) && !holds(&advised, &anchor, 48_900.0));
    let own = anchor::after_own(&anchor, &advised, &halved);
    assert!(holds(&halved, &own, 24_500.0) && !holds(&halved, &own, 24_400.0));
    // A trade-off moves the floor that it named, and no other.
    let traded = build(&[(EHP, 25_000.0), ("Armour", 18_500.0)]);
    let anchor = anchor::after_advice(&Anchor::default(), &start, &traded, &[EHP.to_owned()]);
    assert_eq!((anchor.floors[EHP], anchor.floors["Armour"]), (24_500.0, 18_000.0));
}
