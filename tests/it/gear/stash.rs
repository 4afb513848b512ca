use serde_json::{Map, Value, json};

use super::{assert_promise_holds, holds, steps, unhurried};
use crate::analyse::{after, number, rows};
use crate::support::{Session, is_close, sample, shared};

tests![
    the_choice_equals_that_of_applying_every_set,
    a_pair_that_only_helps_together_is_found_among_many,
    near_ties_are_sidegrades_and_a_ring_is_worn_once,
    gems_keep_their_sockets_and_hands_go_together,
    a_limited_jewel_is_worn_once_though_its_text_has_no_limit,
    an_item_is_valued_with_the_aura_that_it_grants,
    a_budget_buys_the_best_that_it_covers,
    an_items_row_has_the_repair_that_it_needs,
    a_price_is_read_wherever_the_game_puts_it,
    every_form_of_a_stash_gives_the_same_choice,
    bad_items_get_a_way_out,
    ; shared:
    a_characters_json_is_read_as_the_importer_reads_it,
];

const REGENERATION: &str = "90% increased Mana Regeneration Rate";

fn rare(name: &str, base: &str, lines: &[&str]) -> String {
    format!("Rarity: Rare\n{name}\n{base}\n--------\nItem Level: 70\n--------\n{}", lines.join("\n"))
}

/// A ring that has all the resistances and the mana regeneration of either worn one.
fn ring(name: &str, line: &str) -> String {
    rare(name, "Gold Ring", &["+80 to maximum Life", "+40% to all Elemental Resistances", REGENERATION, line])
}

/// The gloves cost resistance, which only the belt, a loss by itself, makes up for.
fn small_stash(game: &str) -> [(&'static str, String); 4] {
    let (gloves, belt) = if game == "poe1" { ("Silk Gloves", "Leather Belt") } else { ("Torn Gloves", "Rawhide Belt") };
    let attributes = "+45 to all Attributes";
    let (less, more) = ("-60% to Lightning Resistance", "+70% to Lightning Resistance");
    [
        (
            "Gloves",
            rare("Glass Hand", gloves, &["+85 to maximum Life", attributes, less, "90% increased Spell Damage"]),
        ),
        (
            "Belt",
            rare(
                "Dull Cord",
                belt,
                &["+90 to maximum Life", "+60% to all Elemental Resistances", more, "20% reduced Spell Damage"],
            ),
        ),
        (
            "Amulet",
            rare(
                "Fool Charm",
                "Jade Amulet",
                &["-200 to Intelligence", "+30% to Lightning Resistance", "150% increased Spell Damage"],
            ),
        ),
        ("Ring 1", ring("Weak Loop", "10% reduced Cast Speed")),
    ]
}

async fn choose(session: &Session, items: &[String]) -> Value {
    unhurried(session, "choose_best_gear", json!({ "items": items, "weights": { "DPS": 1 } })).await
}

async fn the_choice_equals_that_of_applying_every_set() {
    for game in ["poe1", "poe2"] {
        let (session, judge, stash) = (Session::on(sample(game)).await, Session::fresh(), small_stash(game));
        judge.load(sample(game)).await;
        let before = judge.stats().await;
        let names = ["DPS", "FireResist", "ColdResist", "LightningResist", "Str", "Dex", "Int", "ReqInt"];
        let mut best = (number(&before["DPS"]), 0);
        for set in 1..1 << stash.len() {
            let chosen = stash.iter().enumerate().filter(|(place, _)| set >> place & 1 == 1);
            let edits: Vec<_> =
                chosen.map(|(_, (slot, text))| json!({ "op": "equip_item", "slot": slot, "text": text })).collect();
            let changes = judge.call("compare_changes", json!({ "edits": edits, "stats": names })).await;
            let entry = |row: &Value| (row["stat"].as_str().unwrap().to_owned(), row["after"].clone());
            let after = Value::Object(rows(&changes, "changes").iter().map(entry).collect::<Map<_, _>>());
            if holds(&before, &after) && number(&after["DPS"]) > best.0 {
                best = (number(&after["DPS"]), set);
            }
        }
        assert_eq!(best.1, 0b11, "{game}: the gloves and the belt");

        let choice = choose(&session, &stash.map(|(_, text)| text)).await;
        assert!(is_close(number(&choice["after"]), best.0, 1e-9), "{game}: {best:?} {choice}");
        assert_eq!(choice["steps"][0]["slot"], "Belt", "first what breaks nothing: {choice}");
        assert!(choice["blocked"][0]["breaks"][0].as_str().unwrap().starts_with("Intelligence"), "{choice}");
        assert_promise_holds(&judge, &choice).await;
    }
}

async fn a_pair_that_only_helps_together_is_found_among_many() {
    let session = Session::on(sample("poe1")).await;
    let mut items = small_stash("poe1").map(|(_, text)| text)[..3].to_vec();
    for (base, life) in
        ["Silk Gloves", "Leather Belt", "Jade Amulet", "Gold Ring", "Silk Slippers"].iter().cycle().zip(20..60)
    {
        items.push(rare(
            &format!("Junk {life}"),
            base,
            &[&format!("+{life} to maximum Life"), "+9% to Cold Resistance"],
        ));
    }
    let choice = choose(&session, &items).await;
    assert_eq!(steps(&choice), ["Belt: Dull Cord, Leather Belt", "Gloves: Glass Hand, Silk Gloves"]);
    assert!(!choice["notes"].to_string().contains("every set"), "{choice}");
}

async fn near_ties_are_sidegrades_and_a_ring_is_worn_once() {
    let session = Session::on(sample("poe1")).await;
    let tie = choose(&session, &[ring("Tin Loop", "1% increased Spell Damage")]).await;
    assert!(rows(&tie, "edits").is_empty() && tie["sidegrades"][0]["name"] == "Tin Loop, Gold Ring", "{tie}");

    let strong = ring("Sun Loop", "60% increased Spell Damage");
    let once = choose(&session, std::slice::from_ref(&strong)).await;
    assert_eq!(steps(&once).len(), 1);
    assert_eq!(steps(&choose(&session, &[strong.clone(), strong.clone()]).await).len(), 2);

    // Taken off again, it is among what the build owns, and no second copy.
    session.call("apply_changes", json!({ "edits": once["edits"] })).await;
    let back = json!([{ "op": "equip_item", "slot": once["steps"][0]["slot"], "item": once["steps"][0]["replaces"] }]);
    session.call("apply_changes", json!({ "edits": back })).await;
    let owned = choose(&session, &[strong]).await;
    assert!(rows(&owned, "steps").len() == 1 && owned["steps"][0]["source"] == "owned", "{owned}");
    assert!(is_close(number(&owned["after"]), number(&once["after"]), 1e-9));
}

async fn gems_keep_their_sockets_and_hands_go_together() {
    let session = Session::on(sample("poe1")).await;
    let resistance = "+60% to all Elemental Resistances";
    let robe = |sockets: &str| {
        let text = rare(
            "Loose Robe",
            "Silk Robe",
            &[
                "+105 to maximum Life",
                resistance,
                "+40 to Intelligence",
                "+250 to maximum Energy Shield",
                "80% increased Spell Damage",
            ],
        );
        text.replace("Item Level", &format!("Sockets: {sockets}\n--------\nItem Level"))
    };
    let unlinked = choose(&session, &[robe("B-B B-B-B B")]).await;
    assert_eq!(unlinked["left_out"][0]["reason"], "has 3 linked sockets, and the gems in Body Armour need 5");
    assert_eq!(steps(&choose(&session, &[robe("B-B-B-B-B B")]).await), ["Body Armour: Loose Robe, Silk Robe"]);

    let staff =
        rare("Long Song", "Gnarled Branch", &["+90 to maximum Life", resistance, "300% increased Spell Damage"]);
    let shield = |damage: u32| {
        rare("Kind Ward", "Twig Spirit Shield", &[resistance, &format!("{damage}% increased Spell Damage")])
    };
    let pile = json!({ "items": [staff, shield(80)], "metric": "DPS" });
    let guarded = unhurried(&session, "choose_best_gear", pile.clone()).await;
    assert!(guarded["trade_offs"][0]["breaks"].to_string().contains("block"), "{guarded}");
    let unguarded = |items: Value| json!({ "items": items, "metric": "DPS", "guards": false });
    let two_handed = unhurried(&session, "choose_best_gear", unguarded(pile["items"].clone())).await;
    assert_eq!(steps(&two_handed), ["Weapon 1: Long Song, Gnarled Branch", "Weapon 2: nothing"]);
    session.call("apply_changes", json!({ "edits": two_handed["edits"] })).await;
    let back = unhurried(&session, "choose_best_gear", unguarded(json!([shield(400)]))).await;
    assert_eq!(steps(&back), ["Weapon 1: Storm Song, Opal Wand", "Weapon 2: Kind Ward, Twig Spirit Shield"]);
    assert_promise_holds(&session, &back).await;
}

async fn a_limited_jewel_is_worn_once_though_its_text_has_no_limit() {
    let session = Session::on(sample("poe1")).await;
    let given = ["61419", "36634"].map(|socket| json!({ "op": "allocate_node", "node": socket }));
    for (name, count) in [("Unique\nWatcher's Eye\nPrismatic Jewel", 1), ("Rare\nBright Eye\nCobalt Jewel", 2)] {
        let jewel = format!("Rarity: {name}\n--------\nItem Level: 86\n--------\n30% increased Lightning Damage");
        let choice = unhurried(&session, "choose_best_gear", json!({ "items": [jewel, jewel], "given": given })).await;
        assert_eq!(steps(&choice).len(), count, "{choice}");
    }
}

async fn a_budget_buys_the_best_that_it_covers() {
    let session = Session::on(sample("poe1")).await;
    let offer = |damage: u32, note: &str| {
        format!("{}\n--------\n{note}", ring(&format!("Loop {damage}"), &format!("{damage}% increased Spell Damage")))
    };
    let items = [offer(70, "Note: ~price 100 chaos"), offer(50, "Note: ~b/o 60 chaos"), offer(40, "Price: 40c")];
    let arguments = |budget: &str| json!({ "items": items, "goal": "dps", "budget": budget });
    let choice = unhurried(&session, "choose_best_gear", arguments("100c")).await;
    let prices: Vec<_> = rows(&choice, "steps").iter().map(|step| &step["price"]).collect();
    assert_eq!(prices, ["60 chaos", "40c"], "{choice}");
    assert!(choice["blocked"][0]["breaks"] == json!(["the budget"]), "{choice}");

    let each = rows(&choice, "each_item");
    assert_eq!(each.iter().map(|row| number(&row["number"])).collect::<Vec<_>>(), [1.0, 2.0, 3.0], "{choice}");
    assert!(is_close(number(&each[2]["gain_percent_per_price"]) * 40.0, number(&each[2]["gain_percent"]), 1e-9));
    let next = &choice["next_best"][0];
    assert!(next["how"] == "without Loop 50, Gold Ring" || next["how"] == "without Loop 40, Gold Ring", "{next}");
    assert!(next["name"].as_str().unwrap().starts_with("Loop 70") && number(&next["after"]) < number(&choice["after"]));
    assert!(is_close(after(&session, &next["edits"], "DPS").await, number(&next["after"]), 1e-9));
}

async fn an_items_row_has_the_repair_that_it_needs() {
    let session = Session::on(sample("poe1")).await;
    let item = rare("Bare Loop", "Gold Ring", &["+80 to maximum Life", REGENERATION, "60% increased Spell Damage"]);
    let choice = choose(&session, &[item]).await;
    let [row] = rows(&choice, "each_item") else { panic!("{choice}") };
    assert!(row["repairs"].to_string().contains("Resistance") && rows(row, "breaks").is_empty(), "{row}");
    assert!(is_close(after(&session, &row["edits"], "DPS").await, number(&row["after"]), 1e-9));
}

async fn a_price_is_read_wherever_the_game_puts_it() {
    let session = Session::on(sample("poe1")).await;
    let lines = ["+80 to maximum Life", "+40% to all Elemental Resistances", "60% increased Spell Damage"];
    let item = json!({ "name": "Sun Loop", "typeLine": "Gold Ring", "frameType": 2, "ilvl": 70, "explicitMods": lines, "inventoryId": "Stash2" });
    let noted = |field: &str, note: &str| {
        let mut item = item.clone();
        item[field] = note.into();
        item
    };
    let tabs = |name: &str| json!([{ "n": "~price 1 chaos", "i": 0, "selected": true }, { "n": name, "i": 1 }]);
    for (stash, words) in [
        (json!({ "tabs": tabs("~price 500 chaos"), "items": [item] }), "Over budget: Sun Loop, Gold Ring (500 chaos)."),
        (json!({ "tabs": tabs("~b/o 500 chaos"), "items": [noted("note", "~price 4 chaos")] }), "costs 4 of 10 chaos"),
        (json!({ "stash": { "name": "~price 5 chaos rings", "items": [item] } }), "costs 5 of 10 chaos"),
        (json!({ "stashes": [{ "stash": "~price 12/2 chaos", "items": [item] }] }), "costs 6 of 10 chaos"),
        (json!([noted("forum_note", "~b/o 7 chaos")]), "costs 7 of 10 chaos"),
        (json!([noted("note", "~price 3 alch")]), "could not be converted: Sun Loop, Gold Ring (3 alch)."),
        (json!({ "tabs": tabs("Rings"), "items": [item] }), "No price was given for: Sun Loop, Gold Ring."),
    ] {
        let arguments = json!({ "items": [stash.to_string()], "goal": "dps", "budget": "10 chaos" });
        let choice = unhurried(&session, "choose_best_gear", arguments).await;
        assert!(choice["answer"].as_str().unwrap().contains(words), "{stash}: {choice}");
    }
}

async fn every_form_of_a_stash_gives_the_same_choice() {
    let (session, folder) = (Session::on(sample("poe1")).await, tempfile::tempdir().unwrap());
    let texts = [ring("Sun Loop", "60% increased Spell Damage"), ring("Moon Loop", "15% increased Cast Speed")];
    let expected = choose(&session, &texts).await;
    let as_json = |text: &String| {
        let lines: Vec<_> = text.lines().collect();
        json!({ "name": lines[1], "typeLine": lines[2], "frameType": 2, "ilvl": 70, "explicitMods": lines[6..], "note": null })
    };
    let items: Vec<_> = texts.iter().map(as_json).chain([json!({ "typeLine": "Chaos Orb", "frameType": 5 })]).collect();
    let listings: Vec<_> = items
        .iter()
        .map(|item| json!({ "item": item, "listing": { "price": { "amount": 2, "currency": "chaos" } } }))
        .collect();
    let windows = format!("\u{feff}My rings\r\n\r\n{}\r\n", texts.join("\n\n").replace('\n', "\r\n"));
    let path = folder.path().join("stash tab.txt");
    std::fs::write(&path, windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    for form in [
        texts.join("\n"),
        format!("\"{}\"", path.display()),
        json!({ "stash": { "name": "Rings", "items": items } }).to_string(),
        json!({ "result": listings }).to_string(),
    ] {
        let choice = choose(&session, std::slice::from_ref(&form)).await;
        assert!(
            steps(&choice).len() == 2 && is_close(number(&choice["after"]), number(&expected["after"]), 1e-9),
            "{form}: {choice}"
        );
    }
}

async fn bad_items_get_a_way_out() {
    let session = Session::on(sample("poe1")).await;
    for (items, expected) in [
        (json!(["no such stash.txt"]), "There is no file"),
        (json!(["{\"items\": [{"]), "not valid JSON"),
        (json!(["{\"items\": []}"]), "without any gear"),
        (json!([rare("Odd Loop", "Golf Ring", &[])]), "Gold Ring"),
        (json!([vec![rare("Loop", "Gold Ring", &[]); 501].join("\n")]), "at most 500"),
    ] {
        let message = session.error("choose_best_gear", json!({ "items": items })).await;
        assert!(message.contains(expected), "{message}");
    }
}

async fn a_characters_json_is_read_as_the_importer_reads_it() {
    let (session, path) = (Session::warm(), shared("characters/poe1-ggg-mercenaries-slayer.get-items.json"));
    session.call("import_character", json!({ "source": path })).await;
    let choice = choose(&session, &[path.display().to_string()]).await;
    assert!(
        choice["notes"].to_string().contains("Read 16 of 16 given items.\",\"The build has 16 of them"),
        "{choice}"
    );
}

async fn an_item_is_valued_with_the_aura_that_it_grants() {
    let session = Session::on(sample("poe1")).await;
    let aura = "Grants Level 20 Zealotry Skill\nZealotry has no Reservation";
    let items = [ring("Loud Loop", "25% increased Spell Damage"), ring("Holy Loop", aura)];
    let result = unhurried(&session, "choose_best_gear", json!({ "items": items, "slots": ["Ring 1"] })).await;
    assert_eq!(steps(&result), ["Ring 1: Holy Loop, Gold Ring"], "{result}");
    // A step's gain is the what-if's, and the plan's is that of the real edit.
    assert!(is_close(number(&result["steps"][0]["gain_percent"]), number(&result["gain_percent"]), 1e-6), "{result}");
    assert_promise_holds(&session, &result).await;
}
