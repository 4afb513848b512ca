//! `search_timeless_jewels`.

use std::fs;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde_json::{Value, json};

use super::{assert_promises_hold, fresh_copy, solve};
use crate::analyse::{after, number, rows};
use crate::support::copy::PobCopy;
use crate::support::{Session, is_close, sample, shared};

tests![
    the_best_seed_keeps_its_promise_and_its_points,
    a_table_with_rolls_is_searched_and_an_incomplete_one_is_named,
    bad_jewels_seeds_and_sockets_are_refused_by_name,
    guards_keep_the_keystone_that_the_worn_jewel_gives,
    ; shared:
    without_the_players_jewel_the_search_finds_one_as_good,
    the_worn_jewel_is_never_beaten_by_a_worse_one,
];

const TOOL: &str = "search_timeless_jewels";

async fn the_best_seed_keeps_its_promise_and_its_points() {
    let session = Session::on(sample("poe1")).await;
    let found = solve(&session, TOOL, json!({ "jewel": "brutal restraint", "limit": 2 })).await;
    let (best, fresh) = (&found["results"][0], fresh_copy(&session).await);
    assert!(number(&best["after"]) > number(&best["before"]), "{found}");
    assert_promises_hold(&fresh, &found, 2).await;

    let used = async || fresh.call("get_build_summary", json!({})).await["points"]["used"].as_u64().unwrap();
    let before = used().await;
    fresh.call("apply_changes", json!({ "edits": best["edits"] })).await;
    assert_eq!(used().await - before, best["points"].as_u64().unwrap_or_default(), "{best}");

    let arguments = json!({ "jewel": "Brutal Restraint", "seed": best["seed"], "limit": 1 });
    let everywhere = solve(&session, TOOL, arguments).await;
    assert!(everywhere["answer"].as_str().unwrap().contains("Seeds scored: 1, in sockets: 21."), "{everywhere}");
    assert_eq!(rows(&everywhere, "every_socket").len(), 21);
    assert!(is_close(number(&everywhere["results"][0]["after"]), number(&best["after"]), 1e-6), "{everywhere}");
}

const SEEDS: usize = 7901;
const PLANTED: usize = 4321;
const NOTABLES: usize = 600;
const COLUMNS: usize = 2400;

/// A Glorious Vanity table in PoB's format. Bytes from 40 stand for PoB's replacements, in their order. All seeds give
/// mana or a little life, in entries of every length, but one gives the most life everywhere.
fn table_with_rolls() -> Vec<u8> {
    let notable = |seed: usize| match seed % 4 {
        _ if seed == PLANTED => vec![99, 10, 60],
        0 => vec![101, 20, 20],
        1 => vec![99, 6 + (seed % 3) as u8, 60],
        2 => vec![22, 23, 25, 4, 5, 9],
        _ => vec![22, 22, 23, 26, 2, 3, 5, 9],
    };
    let small = |seed: usize| {
        if seed == PLANTED { vec![62, 4] } else { vec![62 + (seed % 2) as u8, 2 + 2 * (seed % 2) as u8] }
    };
    let columns: [(Vec<_>, _); 2] =
        [((0..SEEDS).map(notable).collect(), NOTABLES), ((0..SEEDS).map(small).collect(), COLUMNS - NOTABLES)];
    let mut packed = ZlibEncoder::new(Vec::new(), Compression::fast());
    for (entries, count) in &columns {
        packed.write_all(&entries.iter().map(|entry| entry.len() as u8).collect::<Vec<_>>().repeat(*count)).unwrap();
    }
    for (entries, count) in &columns {
        packed.write_all(&entries.concat().repeat(*count)).unwrap();
    }
    packed.finish().unwrap()
}

async fn a_table_with_rolls_is_searched_and_an_incomplete_one_is_named() {
    let copy = PobCopy::new().await;
    let folder = copy.path().join("src/Data/TimelessJewelData");
    for entry in fs::read_dir(&folder).unwrap().map(Result::unwrap) {
        if entry.file_name().to_string_lossy().starts_with("GloriousVanity") {
            fs::remove_file(entry.path()).unwrap();
        }
    }
    let notable_bytes: usize = (0..SEEDS).map(|seed| [3, 3, 6, 8][seed % 4]).sum();
    copy.patch("Data/TimelessJewelData/NodeIndexMapping.lua", |source| {
        let layout = format!(
            "local ids, spare = {{}}, 1e6
            for byte = 0, 150 do ids[byte] = byte < 40 and byte or data.timelessJewelAdditions + byte - 40 end
            nodeIDList.localIdToGlobalId[1] = ids
            local taken = {{}}
            for _, node in pairs(nodeIDList) do
                if type(node) == 'table' and node.index then
                    node.index = node.index + (node.index >= nodeIDList.sizeNotable and {NOTABLES} - nodeIDList.sizeNotable or 0)
                    taken[node.index] = node
                end
            end
            for index = 0, {COLUMNS} - 1 do
                nodeIDList[spare + index] = not taken[index] and {{ index = index }} or nil
                local node = taken[index] or nodeIDList[spare + index]
                node.size = index < {NOTABLES} and {notable_bytes} or 2 * {SEEDS}
            end
            nodeIDList.size = {COLUMNS}
            return nodeIDList"
        );
        source.replace("return nodeIDList", &layout)
    });
    let (table, session) = (table_with_rolls(), copy.session());
    let (first, second) = table.split_at(table.len() / 2);
    session.load(sample("poe1")).await;

    fs::write(folder.join("GloriousVanity.zip.part0"), first).unwrap();
    let arguments = json!({ "jewel": "Glorious Vanity", "metric": "Life", "limit": 2, "guards": false });
    let refusal = session.error(TOOL, arguments.clone()).await;
    assert!(refusal.contains("Glorious Vanity, whose table is missing or incomplete"), "{refusal}");
    let others = solve(&session, TOOL, json!({ "seed": 700, "max_points": 0, "limit": 1, "socket": SOCKET })).await;
    assert_eq!(others["searched"], json!(["Brutal Restraint", "Heroic Tragedy"]));
    assert!(others["not_searched"][0].as_str().unwrap().starts_with("Glorious Vanity"), "{others}");

    fs::write(folder.join("GloriousVanity.zip.part1"), second).unwrap();
    let found = solve(&session, TOOL, arguments).await;
    assert_eq!(found["results"][0]["seed"], 100 + PLANTED, "{found}");
    assert_promises_hold(&session, &found, 2).await;
}

const SOCKET: &str = "26196";

async fn bad_jewels_seeds_and_sockets_are_refused_by_name() {
    let session = Session::on(sample("poe1")).await;
    for (arguments, cause) in [
        (json!({ "jewel": "Lethal Bride" }), "Lethal Pride"),
        (json!({ "jewel": "Caspiro", "seed": 2010 }), "Elegant Hubris 2000 to 160000 in steps of 20"),
        (json!({ "socket": "Helmet" }), SOCKET),
        (json!({ "max_points": 31 }), "at most 30"),
    ] {
        let message = session.error(TOOL, arguments).await;
        assert!(message.contains(cause), "{message}");
    }
    session.load(sample("poe2")).await;
    assert!(session.error(TOOL, json!({})).await.contains("no tables"));
}

fn worn_slot(items: &Value) -> &Value {
    let is_timeless = |item: &&Value| item["name"].as_str().unwrap().ends_with("Timeless Jewel");
    &rows(items, "items").iter().find(is_timeless).unwrap()["slot"]
}

async fn without_the_players_jewel_the_search_finds_one_as_good() {
    let session = Session::on(shared("poe1/3_28-guardian-absolution-of-inspiring.xml")).await;
    let (players, items) = (session.stat("DPS").await, session.call("get_items", json!({})).await);
    session.call("apply_changes", json!({ "edits": [{ "op": "unequip_slot", "slot": worn_slot(&items) }] })).await;
    let arguments = json!({ "jewel": "Elegant Hubris", "limit": 1, "max_points": 0, "guards": false });
    let found = solve(&session, TOOL, arguments).await;
    assert!(number(&found["results"][0]["after"]) >= players * (1.0 - 1e-9), "{players}: {found}");
    assert_promises_hold(&session, &found, 1).await;
}

async fn the_worn_jewel_is_never_beaten_by_a_worse_one() {
    let session = Session::on(shared("poe1/3_28-deadeye-lightning-arrow.xml")).await;
    let found = solve(&session, TOOL, json!({ "limit": 1, "max_points": 0 })).await;
    assert!(number(&found["results"][0]["after"]) >= session.stat("DPS").await, "{found}");
    assert_promises_hold(&session, &found, 1).await;
    // These rows have only the what-if calculator's figure, which the search steers by.
    assert!(!rows(&found, "blocked").is_empty(), "{found}");
    for row in rows(&found, "blocked") {
        assert!(is_close(after(&session, &row["edits"], "DPS").await, number(&row["after"]), 1e-6), "{row}");
    }
}

async fn guards_keep_the_keystone_that_the_worn_jewel_gives() {
    let session = Session::on(sample("poe1")).await;
    let edits = json!([
        { "op": "allocate_node", "node": "61419" },
        { "op": "allocate_node", "node": "Minion Instability" },
        { "op": "equip_timeless", "seed": 10000, "conqueror": "Rakiata", "socket": "61419" },
    ]);
    session.call("apply_changes", json!({ "edits": edits })).await;
    let arguments =
        json!({ "jewel": "Lethal Pride", "socket": "61419", "metric": "ColdResistTotal", "limit": 1, "max_points": 0 });
    let found = solve(&session, TOOL, arguments).await;
    assert!(found["results"][0]["name"].as_str().unwrap().ends_with("of Rakiata"), "{found}");
    assert!(found["trade_offs"][0]["breaks"][0].as_str().unwrap().starts_with("Tempered by War becomes"), "{found}");
}
