use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use wiremock::ResponseTemplate;

use super::{Advice, Services, assert_says, check_failures, ok};
use crate::support::{Session, assert_same_stats, is_close, sample, shared};

tests![
    a_public_profile_is_listed_and_imported,
    both_mod_formats_and_every_wrapping_give_the_same_build,
    what_pob_does_not_know_is_named_and_no_text_runs_as_lua,
    a_poe2_character_keeps_its_gems_and_quest_rewards,
    other_sources_get_their_way_out,
    the_owner_of_a_client_id_signs_in_and_imports,
    import_character_says_what_to_do_when_the_service_fails;
    shared:
    ninja_characters_agree_with_their_own_export,
    saved_profiles_import_whole,
];

const WINDOW: &str = "www.pathofexile.com/character-window";

fn sample_attribute(game: &str, name: &str) -> String {
    let xml = std::fs::read_to_string(sample(game)).unwrap();
    xml.split(&format!(" {name}=\"")).nth(1).unwrap().split('"').next().unwrap().to_owned()
}

fn sample_nodes(game: &str) -> Vec<u32> {
    sample_attribute(game, "nodes").split(',').map(|id| id.parse().unwrap()).collect()
}

fn sample_ascendancy(game: &str) -> String {
    sample_attribute(game, "ascendClassName")
}

fn gem(name: &str, socket: u32) -> Value {
    json!({ "typeLine": name, "frameType": 4, "socket": socket, "support": name.ends_with("Support"),
        "properties": [{ "name": "Level", "values": [["20 (Max)", 0]] }] })
}

pub(super) fn items() -> Value {
    let socket = json!({ "group": 0, "sColour": "B" });
    json!({
        "character": { "name": "Ann", "class": sample_ascendancy("poe1"), "league": "Standard", "level": 90 },
        "items": [
            { "name": "Doom Loop", "typeLine": "Coral Ring", "frameType": 2, "ilvl": 80, "inventoryId": "Ring",
              "implicitMods": ["+25 to maximum Life"], "explicitMods": ["+70 to maximum Life"],
              "craftedMods": ["+30% to Fire Resistance"] },
            { "name": "", "typeLine": "Simple Robe", "frameType": 0, "ilvl": 1, "inventoryId": "BodyArmour",
              "sockets": [socket, socket], "socketedItems": [gem("Fireball", 0), gem("Spell Echo Support", 1)] },
        ],
    })
}

pub(super) fn tree() -> Value {
    json!({ "hashes": sample_nodes("poe1"), "hashes_ex": [], "mastery_effects": {}, "skill_overrides": [], "jewel_data": [], "items": [] })
}

async fn import(session: &Session, source: impl ToString) -> Value {
    session.call("import_character", json!({ "source": source.to_string() })).await
}

async fn a_public_profile_is_listed_and_imported() {
    let services = Services::start().await;
    let listed = |name, login| json!({ "name": name, "class": "Witch", "league": "Standard", "level": 90, "lastLoginTime": login });
    services.answer(&format!("{WINDOW}/get-characters"), ok(json!([listed("Old", 1), listed("Ann", 2)]))).await;
    services.answer(&format!("{WINDOW}/get-items"), ok(items())).await;
    services.answer(&format!("{WINDOW}/get-passive-skills"), ok(tree())).await;
    let session = services.session(|_| {});

    assert_eq!(import(&session, "Zoë-1234").await["characters"][0]["name"], "Ann");
    assert_says(session.error("import_character", json!({ "source": "Zoë#1234/Anne" })).await, "Closest: Ann.");
    let summary = session.call("import_character", json!({ "source": "Zoë#1234", "character": "ann" })).await;
    assert_eq!((&summary["level"], &summary["ascendancy"]), (&json!(90), &json!(sample_ascendancy("poe1"))));
    assert_eq!(summary["main_skill"]["name"], "Fireball");
    assert_eq!(summary["main_skill"]["supports"], json!(["Spell Echo"]));
    let requests = services.requests().await;
    assert_eq!(requests.len(), 3);
    assert_eq!(requests[2].url.query(), Some("accountName=Zo%C3%AB%231234&realm=pc&character=Ann"));

    services.server.reset().await;
    services.answer(&format!("{WINDOW}/get-items"), ResponseTemplate::new(404)).await;
    assert_says(session.error("import_character", json!({ "source": "Zoë#1234/Ann" })).await, "exact letter case");
}

async fn both_mod_formats_and_every_wrapping_give_the_same_build() {
    let session = Session::warm();
    let summary = import(&session, json!([items(), tree()])).await;
    assert!(!summary["warnings"].to_string().contains("left out"), "{}", summary["warnings"]);
    let (expected, gear) = (session.stats().await, session.content("get_items", json!({})).await);
    assert_says(&gear, "{crafted}+30% to Fire Resistance");

    let mut current = items();
    let ring = current["items"][0].as_object_mut().unwrap();
    ring.remove("craftedMods");
    ring["implicitMods"] = json!([{ "description": "+25 to maximum [Life]" }]);
    ring["explicitMods"] = json!([
        { "description": "+70 to maximum Life", "flags": [] },
        { "description": "+30% to [Resistances|Fire Resistance]", "flags": { "crafted": true } },
    ]);
    let folder = TempDir::new().unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{current:#}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(folder.path().join("Zoë get-items.json"), utf16).unwrap();
    std::fs::write(folder.path().join("Zoë get-passive-skills.json"), tree().to_string()).unwrap();
    let mut oauth = current["character"].clone();
    (oauth["equipment"], oauth["passives"]) = (current["items"].clone(), tree());

    let path = folder.path().join("Zoë get-passive-skills.json");
    for source in [format!("\"{}\"", path.display()), format!("```json\n{}\n```", json!({ "character": oauth }))] {
        import(&session, &source).await;
        assert_same_stats(&session.stats().await, &expected, &source[..40]);
        assert_eq!(session.content("get_items", json!({})).await, gear);
    }
    session.load(session.code().await).await;
    assert_same_stats(&session.stats().await, &expected, "the export");
}

async fn what_pob_does_not_know_is_named_and_no_text_runs_as_lua() {
    let (mut items, mut tree) = (items(), tree());
    let lua = "\"]=error('ran')--{[1]}";
    items["items"][0]["explicitMods"] = json!([lua]);
    items["items"][0][lua] = json!(lua);
    items["items"][1]["socketedItems"][1] = gem("Future Support", 1);
    let new_item = json!({ "name": "Novelty", "typeLine": "Future Belt", "frameType": 3, "inventoryId": "Belt" });
    items["items"].as_array_mut().unwrap().push(new_item);
    tree["hashes"].as_array_mut().unwrap().push(json!(65_535));
    tree["skill_overrides"] = json!({ "1": { "name": "Tattoo of the Future" } });

    let session = Session::warm();
    let warnings = import(&session, format!("{items}\n{tree}")).await["warnings"].take();
    for lost in ["Novelty Future Belt", "Future Support", "Tattoo of the Future", "65535"] {
        assert_says(&warnings, lost);
    }
    assert_says(session.content("get_items", json!({})).await, "error('ran')");
    assert_says(&import(&session, &items).await["warnings"], "get-passive-skills is missing");
}

async fn a_poe2_character_keeps_its_gems_and_quest_rewards() {
    let mut spark = gem("Spark", 0);
    spark["socketedItems"] = json!([{ "typeLine": "Lightning Penetration", "support": true, "frameType": 4 }]);
    let character = json!({ "character": {
        "class": sample_ascendancy("poe2"), "realm": "poe2", "league": "Standard", "level": 90, "skills": [spark],
        "equipment": [{ "name": "", "typeLine": "Ruby Ring", "frameType": 0, "inventoryId": "Ring",
            "implicitMods": [{ "description": "+25% to [Resistances|Fire Resistance]" }] }],
        "passives": { "hashes": sample_nodes("poe2"), "quest_stats": ["+30 to [Spirit|Spirit]"] },
    } });
    let session = Session::warm();
    let summary = import(&session, character).await;
    assert_eq!((&summary["game"], &summary["main_skill"]["name"]), (&json!("poe2"), &json!("Spark")));
    assert_eq!(summary["main_skill"]["supports"], json!(["Lightning Penetration"]));
    assert_eq!(session.stat("Spirit").await, 30.0);
    assert_says(session.content("get_items", json!({})).await, "+25% to Fire Resistance");
}

async fn other_sources_get_their_way_out() {
    let session = Session::warm();
    for (arguments, way_out) in [
        (
            json!({ "source": "https://poe.ninja/poe1/builds/mirage/character/A-1234/B" }),
            "Copy the Path of Building code",
        ),
        (json!({ "source": "https://pobb.in/abcde" }), "load_build"),
        (json!({ "source": "Zoë" }), "four digits"),
        (json!({ "source": "Zoë#1234", "game": "poe2" }), "Path of Building 2"),
        (json!({ "source": "0123456789abcdef0123456789abcdef" }), "login cookie, which this program never uses"),
        (json!({ "source": "saves/ann.json" }), "Check the path"),
        (json!({ "source": items().to_string()[..200] }), "ends early"),
        (json!({ "source": format!("{}1", "{\"a\":".repeat(10_000)) }), "malformed"),
        (json!({ "source": "oauth" }), "offline"),
    ] {
        assert_says(session.error("import_character", arguments).await, way_out);
    }
}

async fn the_owner_of_a_client_id_signs_in_and_imports() {
    let services = Services::start().await;
    let oauth = json!({ "source": "OAuth", "game": "poe1", "character": "ANN" });
    assert_says(services.session(|_| {}).error("import_character", oauth.clone()).await, "client id of your own");
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let owner = services.session(|settings| {
        settings.online.oauth_client_id = Some("mine".into());
        settings.online.oauth_redirect = format!("http://127.0.0.1:{port}/callback");
    });
    let mut ann = items()["character"].take();
    services
        .answer("www.pathofexile.com/oauth/token", ok(json!({ "access_token": "secret", "token_type": "bearer" })))
        .await;
    services.answer("api.pathofexile.com/character", ok(json!({ "characters": [ann] }))).await;
    (ann["equipment"], ann["passives"]) = (items()["items"].take(), tree());
    ann["passives"]["bandit_choice"] = json!("Alira");
    services.answer("api.pathofexile.com/character/Ann", ok(json!({ "character": ann }))).await;

    let link =
        url::Url::parse(owner.call("import_character", oauth.clone()).await["sign_in"].as_str().unwrap()).unwrap();
    let (_, state) = link.query_pairs().find(|(key, _)| key == "state").unwrap();
    let mut browser = tokio::net::TcpStream::connect(("127.0.0.1", port)).await.unwrap();
    browser.write_all(format!("GET /callback?code=c&state={state} HTTP/1.0\r\n\r\n").as_bytes()).await.unwrap();
    browser.read_to_end(&mut Vec::new()).await.unwrap();

    let summary = owner.call("import_character", oauth).await;
    assert_eq!(summary["main_skill"]["name"], "Fireball");
    assert_says(&summary["assumptions"], "Alira");
}

async fn import_character_says_what_to_do_when_the_service_fails() {
    let advice =
        Advice { not_found: "Check its spelling", forbidden: "Privacy Settings", changed: "update pathofbuilding-mcp" };
    check_failures("import_character", json!({ "source": "Zoë#1234/Ann" }), None, advice).await;
}

fn read(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

async fn ninja_characters_agree_with_their_own_export() {
    let session = Session::warm();
    // What the JSON decides without tattoos, attribute choices and a configuration.
    let poe1 =
        ["Mana", "ManaUnreserved", "EnergyShield", "Evasion", "EffectiveBlockChance", "ChaosResist", "Dex", "Int"];
    let poe2 = ["Spirit", "SpiritUnreserved", "Armour", "EnergyShield", "FireResist", "ColdResist", "ChaosResist"];
    for (name, stats) in [
        ("poe1-ninja-3_28-chieftain", &poe1[..]),
        ("poe2-ninja-0_4-tactician", &poe2),
        ("poe2-ninja-0_4-chronomancer", &poe2),
    ] {
        let path = shared(&format!("characters/{name}.json"));
        let mut json = read(&path);
        let model = if json["charModel"].is_object() { &mut json["charModel"] } else { &mut json };
        session.load(model["pathOfBuildingExport"].take().as_str().unwrap()).await;
        let exported = session.stats().await;
        import(&session, path.display()).await;
        assert_same_stats(&session.stats().await, &exported, name);

        import(&session, json).await;
        let rebuilt = session.stats().await;
        stats.iter().for_each(|&stat| assert_eq!(rebuilt[stat], exported[stat], "{name} rebuilt: {stat}"));
    }

    // An export on a tree that this PoB may lack: poe.ninja's own figures are the witness then.
    let path = shared("characters/poe1-ninja-3_29-elementalist.json");
    let (summary, figures) = (import(&session, path.display()).await, read(&path)["defensiveStats"].take());
    assert!(summary["tree_version"] == "3_29" || summary["warnings"].to_string().contains("was rebuilt"));
    for (stat, figure) in [("Life", "life"), ("Mana", "mana"), ("EnergyShield", "energyShield"), ("Armour", "armour")] {
        assert!(is_close(session.stat(stat).await, figures[figure].as_f64().unwrap(), 0.001), "{stat}");
    }
}

async fn saved_profiles_import_whole() {
    let session = Session::warm();
    let path = |name: &str| shared(&format!("characters/poe1-ggg-{name}.get-items.json"));
    for (name, ascendancy, points) in [
        ("mercenaries-slayer", "Slayer", 122),
        ("phrecia-blind-prophet", "Blind Prophet", 112),
        ("s23-deadeye", "Deadeye", 117),
    ] {
        let summary = import(&session, path(name).display()).await;
        assert_eq!((&summary["ascendancy"], &summary["points"]["used"]), (&json!(ascendancy), &json!(points)));
        assert!(!summary["warnings"].to_string().contains("left out"), "{name}: {}", summary["warnings"]);
    }
    assert_says(session.error("import_character", json!({ "source": path("tencent-zh") })).await, "reads English only");
}
