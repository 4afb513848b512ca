use serde_json::{Value, json};

use super::{apply, has, refuses, worn};
use crate::support::{Session, assert_same_stats, sample, shared, shared_builds};

tests![
    every_form_of_a_copy_gives_the_same_ring,
    an_advanced_copy_keeps_its_exact_values,
    what_the_game_adds_to_a_copy_is_not_read_as_the_item,
    a_copy_in_another_language_is_refused_as_such,
    what_cannot_be_worn_leaves_the_old_item_on,
    an_item_comes_off_and_goes_on_again,
    rune_lines_survive_when_pob_knows_no_such_rune,
    a_granted_skill_stays_the_main_one_on_the_next_weapon;
    shared: players_copies_equip_with_their_own_lines, the_text_of_worn_items_gives_the_same_numbers,
    no_copy_reads_worse_than_in_pob_itself,
];

const RING: &str = "Item Class: Rings\nRarity: Rare\nTest Loop\nCoral Ring\n--------\nRequirements:\nLevel: 40\n--------\n\
    Item Level: 80\n--------\n+25 to maximum Life (implicit)\n--------\n+41% to Cold Resistance (fractured)\n\
    Glows faintly at dusk\n+30 to Strength (crafted)\n--------\nFractured Item\n--------\nNote: ~price 1 chaos\n";

async fn every_form_of_a_copy_gives_the_same_ring() {
    let session = Session::on(sample("poe1")).await;
    let windows = format!("\u{feff}{}", RING.replace('\n', " \r\n"));
    let from_chat = format!("My ring:\n```\n{}```", RING.replace("+41% ", "+41%\u{a0}"));
    let mut texts = Vec::new();
    for text in [RING, &windows, &from_chat, &RING.replace("Item Level: 80", "ilvl 80")] {
        let notes = apply(&session, json!({ "op": "equip_item", "slot": "right ring", "text": text })).await;
        has(&notes, "does not calculate 1 line of Test Loop, Coral Ring: \"Glows faintly at dusk\".");
        texts.push(worn(&session, "Ring 2").await);
    }
    let mods = "Implicits: 1\n+25 to maximum Life\n{fractured}+41% to Cold Resistance\nGlows faintly at dusk\n{crafted}+30 to Strength";
    assert!(texts[0].ends_with(mods), "{}", texts[0]);
    assert_eq!([&texts[1], &texts[2], &texts[3]], [&texts[0]; 3]);
}

async fn an_advanced_copy_keeps_its_exact_values() {
    let text = "Item Class: Rings\nRarity: Unique\nTest Band\nIron Ring\n--------\n\
        Quality (Life and Mana Modifiers): +20% (augmented)\n--------\nItem Level: 80\n--------\n\
        { Unique Modifier — Damage }\nAdds 2(1-10) to 99(50-100) Cold Damage to Attacks\n\
        (Cold Damage can Chill,\nand Freeze)\n{ Unique Modifier — Life  — 20% Increased }\n+50(40-60) to maximum Life\n\
        --------\nA line of verse,\nand another.\n";
    let session = Session::on(sample("poe1")).await;
    apply(&session, json!({ "op": "equip_item", "slot": "Ring 1", "text": text })).await;
    let ring = worn(&session, "Ring 1").await;
    assert!(ring.ends_with("Implicits: 0\nAdds 2 to 99 Cold Damage to Attacks\n+60 to maximum Life"), "{ring}");
}

async fn what_cannot_be_worn_leaves_the_old_item_on() {
    let session = Session::on(sample("poe1")).await;
    let equip = |slot: &str, text: &str| json!({ "op": "equip_item", "slot": slot, "text": text });
    let unknown_base = RING.replace("Coral Ring", "Vestigial Coral Ring");
    refuses(&session, equip("Ring 1", &unknown_base), "no gear on the base \"Vestigial Coral Ring\"").await;
    refuses(&session, equip("Helmet", RING), "does not fit Helmet. It fits Ring 1, Ring 2.").await;
    refuses(&session, equip("Rnig 1", RING), "Closest: Ring 1").await;
    refuses(&session, equip("Ring 1", &RING.repeat(2)), "text of 2 items").await;
    refuses(&session, equip("Ring 1", " \n"), "is empty").await;
    refuses(&session, equip("Ring 1", "Rarity: Currency\nChaos Orb"), "is not gear").await;
    refuses(&session, equip("Ring 1", &"x\n".repeat(200_000)), "at most 256 KB").await;
    refuses(&session, json!({ "op": "equip_item", "slot": "Ring 1" }), "Give either `text`").await;
}

async fn an_item_comes_off_and_goes_on_again() {
    let session = Session::on(sample("poe1")).await;
    let before = session.stats().await;
    apply(&session, json!({ "op": "unequip_slot", "slot": "belt" })).await;
    assert!(session.stat("Life").await < before["Life"].as_f64().unwrap());
    refuses(&session, json!({ "op": "unequip_slot", "slot": "Cape" }), "No slot is named \"Cape\"").await;
    refuses(&session, json!({ "op": "equip_item", "item": "Cloud Chord" }), "Closest: Cloud Cord").await;
    apply(&session, json!({ "op": "equip_item", "item": "cloud cord" })).await;
    assert_same_stats(&session.stats().await, &before, "with the belt on again");
    has(
        &apply(&session, json!({ "op": "equip_item", "item": "Ember Loop", "slot": "Ring 2" })).await,
        "Ring 1 is now empty",
    );
    assert_eq!(worn(&session, "Ring 1").await, "");
}

async fn rune_lines_survive_when_pob_knows_no_such_rune() {
    let text = "Rarity: Rare\nTest Brow\nJade Tiara\n--------\nSockets: S\n--------\nItem Level: 70\n--------\n\
        +77 to Strength (rune)\n--------\n+40 to maximum Life (fractured)\n--------\nFractured Item";
    let session = Session::on(sample("poe2")).await;
    let strength = session.stat("Str").await;
    let notes = apply(&session, json!({ "op": "equip_item", "text": text })).await;
    assert!(!notes.contains("does not calculate"), "{notes}");
    assert_eq!(session.stat("Str").await, strength + 77.0);
}

async fn a_granted_skill_stays_the_main_one_on_the_next_weapon() {
    let session = Session::on(sample("poe2")).await;
    let wand = json!({ "op": "create_rare", "base": "Withered Wand", "slot": "Weapon 1" });
    apply(&session, json!([wand, { "op": "set_main_skill", "group": "Chaos Bolt" }])).await;
    let before = session.stats().await;
    apply(&session, wand).await;
    has(&session.call("get_build_summary", json!({})).await["main_skill"].to_string(), "Chaos Bolt");
    assert_same_stats(&session.stats().await, &before, "with a second wand of the same kind");
}

/// The modifier lines under an advanced copy's headers, as a plain copy would show them.
fn advanced_lines(copy: &str) -> Vec<String> {
    let without_brackets = |line: &str| {
        let kept: String = line.split('(').map(|part| part.split_once(')').map_or(part, |(_, rest)| rest)).collect();
        kept.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let sections = copy.split("--------").filter(|section| section.contains("{ ") || section.contains(" (enchant)"));
    let lines = sections.flat_map(str::lines).filter(|line| !line.starts_with('{'));
    lines.map(without_brackets).filter(|line| !line.is_empty()).collect()
}

async fn players_copies_equip_with_their_own_lines() {
    let refused = [
        ("havoc-ward", "no gear on the base"),
        ("maelstr-m", "no gear on the base"),
        ("waystones", "not gear"),
        ("uncut", "not gear"),
    ];
    for game in ["poe1", "poe2"] {
        let session = Session::on(sample(game)).await;
        let mut edits = Vec::from_iter((game == "poe1").then(|| json!({ "op": "allocate_node", "node": 55190 })));
        let mut copies = Vec::new();
        for path in std::fs::read_dir(shared("items")).unwrap().map(|entry| entry.unwrap().path()) {
            let (name, text) = (path.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
            let is_off_hand = name.contains("shields") || name.contains("foci");
            let edit = json!({ "op": "equip_item", "text": text });
            match refused.iter().find(|(part, _)| name.contains(part)) {
                _ if !name.starts_with(game) => {}
                Some((_, reason)) => refuses(&session, edit, reason).await,
                None => {
                    edits.extend(is_off_hand.then(|| json!({ "op": "unequip_slot", "slot": "Weapon 1" })));
                    edits.push(edit);
                    copies.push(text);
                }
            }
        }
        apply(&session, json!(edits)).await;
        let xml = session.call("export_build", json!({ "format": "xml" })).await["xml"]
            .as_str()
            .unwrap()
            .replace("&apos;", "'");
        for copy in copies.iter().filter(|copy| copy.contains("{ ")) {
            let name = copy.lines().nth(2).unwrap();
            // On a line of its own: a skill that the item grants names it too, and PoB saves in no set order.
            let saved = xml.split(&format!("\n{name}\n")).nth(1).unwrap().split('<').next().unwrap();
            let lines =
                saved.split("Implicits: ").nth(1).unwrap().lines().skip(1).filter(|line| !line.contains("{rune}"));
            let lines = lines.map(|line| line.rsplit('}').next().unwrap().trim());
            let is_mod =
                |line: &&str| !["", "Corrupted", "Fractured Item"].contains(line) && !line.starts_with("Grants Skill:");
            assert_eq!(lines.filter(is_mod).collect::<Vec<_>>(), advanced_lines(copy), "{name}");
        }
    }
}

async fn the_text_of_worn_items_gives_the_same_numbers() {
    for path in [shared_builds("poe1", 31), shared_builds("poe2", 9)].concat() {
        let session = Session::on(&path).await;
        let (before, items) = (session.stats().await, session.call("get_items", json!({})).await);
        let equip =
            |item: &serde_json::Value| json!({ "op": "equip_item", "slot": item["slot"], "text": item["text"] });
        let edits: Vec<_> = items["items"].as_array().unwrap().iter().map(equip).collect();
        if !edits.is_empty() {
            apply(&session, json!(edits)).await;
            assert_same_stats(&session.stats().await, &before, &path.display().to_string());
        }
    }
}

async fn what_the_game_adds_to_a_copy_is_not_read_as_the_item() {
    let copy = |head: &str, body: &str| format!("{head}\n--------\nItem Level: 80\n--------\n{body}");
    let tincture = "Item Class: Tinctures\nRarity: Magic\nPotent Ashbark Tincture";
    let amulet = "Item Class: Amulets\nRarity: Unique\nTest Flight\nJade Amulet";
    let jewel = "Item Class: Jewels\nRarity: Unique\nTest Pride\nDiamond";
    let cases = [
        // PoB applies a tincture's own increased effect.
        (
            ("poe1", "Flask 2", tincture),
            "{ Implicit Modifier — Damage  — 35% Increased }\n80(70-100)% increased Fire Damage with Melee Weapons\n\
             --------\n{ Prefix Modifier \"Potent\" (Tier: 1) }\n35% increased effect — Unscalable Value",
            "80% increased Fire Damage with Melee Weapons\n35% increased effect",
        ),
        (
            ("poe1", "Amulet", amulet),
            "{ Unique Modifier }\n+3 to Level of all Arc(Absolution-Self-Flagellation) Gems",
            "Implicits: 0\n+3 to Level of all Arc Gems",
        ),
        (("poe1", "Weapon 1", "Item Class: One Hand Swords\nRarity: Magic\nSuperior Energy Blade"), "", "Implicits: 0"),
        (
            ("poe2", "Jewel 61419", jewel),
            "{ Enhancement }\nAllocates Melding — Unscalable Value\n--------\nA line of verse",
            "{enchant}Allocates Melding",
        ),
        (
            ("poe2", "Jewel 61419", jewel),
            "Allocates Melding (enchant)\n--------\nA line of verse.",
            "{enchant}Allocates Melding",
        ),
    ];
    for ((game, slot, head), body, end) in cases {
        let session = Session::on(sample(game)).await;
        let equip = json!({ "op": "equip_item", "slot": slot, "text": copy(head, body) });
        let notes = apply(&session, json!([{ "op": "allocate_node", "node": 61419 }, equip])).await;
        let text = worn(&session, slot).await;
        assert!(text.ends_with(end) && !notes.contains("does not calculate"), "{notes}\n{text}");
    }

    let session = Session::on(sample("poe1")).await;
    let idle = json!([{ "op": "equip_item", "text": copy(amulet, "+3 to Level of all Arc Newt Gems") }]);
    let answer = &session.call("compare_changes", json!({ "edits": idle })).await["answer"];
    has(answer.as_str().unwrap(), "Warning: PoB does not calculate 1 line of Test Flight");
    refuses(&session, json!({ "op": "add_custom_mod", "text": "+3 to Level of all Newt Gems" }), "does not calc").await;
}

async fn a_copy_in_another_language_is_refused_as_such() {
    let session = Session::on(sample("poe1")).await;
    for head in [
        "Gegenstandsklasse: Ringe\nSeltenheit: Selten\nTestring\nCoral Ring",
        "Classe d'objet: Bagues\nRareté: Rare\nBague\nCoral Ring",
        "Raridade: Raro\nAnel\nCoral Ring",
        "Класс предмета: Кольца\nРедкость: Редкий\nКольцо\nCoral Ring",
        "物品種類：戒指\n稀有度：稀有\nCoral Ring",
        "Rarity: 稀有\n戒指\nCoral Ring",
    ] {
        let text = format!("{head}\n--------\n+25 Leben");
        refuses(&session, json!({ "op": "equip_item", "text": text }), "not the English text").await;
    }
    let pile =
        format!("{RING}\nGegenstandsklasse: Ringe\nSeltenheit: Selten\nTestring\nCoral Ring\n--------\n+25 Leben");
    let choice = session.call("choose_best_gear", json!({ "items": [pile] })).await;
    has(&choice["left_out"].to_string(), "not the English text");
}

/// The lines of an item that PoB calculates, without their tags and numbers.
fn calculated(item: &Value) -> Vec<String> {
    let (_, lines) = item["text"].as_str().unwrap().split_once("Implicits: ").unwrap();
    let unsupported = item["unsupported"].to_string();
    let untagged = lines.lines().skip(1).map(|line| line.rsplit('}').next().unwrap());
    let words = |line: &str| line.chars().filter(|letter| letter.is_alphabetic()).collect();
    untagged.filter(|line| !unsupported.contains(line)).map(words).collect()
}

async fn no_copy_reads_worse_than_in_pob_itself() {
    let mut compared = 0;
    for path in shared_builds("items", 1) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let (text, build) = (std::fs::read_to_string(&path).unwrap(), sample(&name[..4]));
        // In a build's XML, PoB reads the text without our rewriting.
        let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('—', "-");
        let build = std::fs::read_to_string(build).unwrap();
        let session =
            Session::on(build.replacen("<ItemSet ", &format!("<Item id=\"99\">\n{escaped}\n</Item><ItemSet "), 1))
                .await;
        let item = async |id: u64| {
            let all = session.call("get_items", json!({ "filter": "" })).await;
            let mut items = all["items"].as_array().unwrap().iter().chain(all["unworn"].as_array().unwrap());
            items.find(|item| item["id"].as_u64().unwrap() == id).cloned()
        };
        let Some(pobs) = item(99).await else { continue };
        let socket = if name.starts_with("poe1") { 7960 } else { 61419 };
        let room = json!([{ "op": "allocate_node", "node": socket }, { "op": "equip_item", "text": text }]);
        match session.app.call("apply_changes", json!({ "edits": room }), Default::default()).await {
            // It was read, and this build has no place for it.
            Err(error) => assert!(error.message.contains("fit"), "{name}: {error}"),
            Ok(_) => {
                let ours = item(build.matches("<Item id").count() as u64 + 1).await.unwrap();
                let missing: Vec<_> =
                    calculated(&pobs).into_iter().filter(|line| !calculated(&ours).contains(line)).collect();
                let uncounted = |item: &Value| item["unsupported"].as_array().unwrap().len();
                assert!(
                    missing.is_empty() && uncounted(&ours) <= uncounted(&pobs),
                    "{name}: {missing:?}\n{ours:#}\n{pobs:#}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared >= 35, "{compared}");
}
