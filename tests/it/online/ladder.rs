use serde_json::{Value, json};
use tempfile::TempDir;
use wiremock::ResponseTemplate;
use wiremock::matchers::query_param;

use super::{Advice, Services, assert_says, at, characters, check_failures, ok};
use crate::support::{Session, sample, shared};

tests![
    a_folder_of_builds_codes_and_characters_is_counted_and_opened,
    poe_ninja_is_not_asked_without_permission,
    with_permission_the_ladder_is_counted_and_opened,
    popular_builds_says_what_to_do_when_the_service_fails,
    load_ladder_build_says_what_to_do_when_the_service_fails;
    shared:
    a_folders_main_skills_are_those_of_its_index,
];

async fn a_folder_of_builds_codes_and_characters_is_counted_and_opened() {
    let (session, folder) = (Session::warm(), TempDir::new().unwrap());
    let own = session.load(sample("poe1")).await;
    let mut items = characters::items();
    items["character"]["level"] = json!(100);
    std::fs::create_dir(folder.path().join("Old")).unwrap();
    for (name, text) in [
        ("Old/Main.xml", std::fs::read_to_string(sample("poe1")).unwrap()),
        ("Shared é.txt", session.code().await),
        ("Ann.get-items.json", items.to_string()),
        ("Ann.get-passive-skills.json", characters::tree().to_string()),
        ("Sequel.xml", std::fs::read_to_string(sample("poe2")).unwrap()),
        ("shopping.txt", "boots".to_owned()),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let with = |mut arguments: Value| {
        arguments["source"] = json!(folder.path());
        arguments
    };

    let popular = session.call("popular_builds", with(json!({}))).await;
    assert_eq!(popular["ascendancies"], json!([{ "name": own["ascendancy"], "builds": 3, "percent": 100.0 }]));
    assert_eq!(
        (&popular["main_skills"][0]["name"], &popular["main_skills"][0]["builds"]),
        (&own["main_skill"]["name"], &json!(2))
    );
    assert_says(&popular["warnings"], "1 builds of the other game");
    assert_says(&popular["warnings"], "shopping");
    assert_eq!(session.call("popular_builds", with(json!({ "skill": "FIREBALL" }))).await["builds"], 1);
    assert_says(session.error("popular_builds", with(json!({ "skill": "Firebal" }))).await, "Closest: Fireball");

    let top = session.call("load_ladder_build", with(json!({}))).await;
    assert_eq!((&top["name"], &top["level"]), (&json!("Ann.get-items"), &json!(100)));
    assert_eq!(session.call("load_ladder_build", with(json!({ "name": "main" }))).await["dps"], own["dps"]);
    assert_says(session.error("load_ladder_build", with(json!({ "rank": 4 }))).await, "from 1 to 3");
    let random = session.call("load_ladder_build", with(json!({ "pick": "random", "game": "poe2" }))).await;
    assert_eq!(random["name"], "Sequel");
    assert_says(session.error("popular_builds", json!({ "source": folder.path().join("no") })).await, "no folder at");
}

async fn poe_ninja_is_not_asked_without_permission() {
    let services = Services::start().await;
    let session = services.session(|_| {});
    for tool in ["popular_builds", "load_ladder_build"] {
        assert_says(session.error(tool, json!({ "source": "poe.ninja" })).await, "POB_MCP_NINJA_PERMISSION=1");
        let page = "https://poe.ninja/poe1/builds/mirage/character/A-1234/B";
        assert_says(
            session.error(tool, json!({ "source": page })).await,
            "Copy the Path of Building code from that page",
        );
    }
    assert!(services.requests().await.is_empty());
}

/// A length-delimited protobuf field.
fn field(number: u8, content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut bytes = vec![number << 3 | 2];
    prost::encode_length_delimiter(content.as_ref().len(), &mut bytes).unwrap();
    [&bytes, content.as_ref()].concat()
}

/// A search's reply in the current layout, with a count for each entry of the two dictionaries.
fn search(names: &[&str], classes: [u8; 2], items: [u8; 2]) -> ResponseTemplate {
    let dimension = |id: &str, counts: [u8; 2]| {
        let counts = [field(3, [16, counts[0]]), field(3, [8, 1, 16, counts[1]])].concat();
        [field(2, [field(1, id), field(2, id), counts].concat()), field(6, [field(1, id), field(2, id)].concat())]
            .concat()
    };
    let column = |id: &str| field(12, [field(1, id), names.iter().flat_map(|name| field(7, name)).collect()].concat());
    let result = [
        vec![8, classes[0] + classes[1]],
        dimension("class", classes),
        dimension("items", items),
        column("name"),
        column("account"),
    ];
    ResponseTemplate::new(200).set_body_bytes(field(1, result.concat()))
}

async fn with_permission_the_ladder_is_counted_and_opened() {
    let services = Services::start().await;
    let session = services.session(|settings| settings.online.ninja_permission = true);
    let own = session.load(sample("poe1")).await;
    let index = json!({ "buildLeagues": [{ "name": "Tin Age", "url": "tinage" }] });
    let snapshots = json!([{ "url": "tinage", "name": "Tin Age", "version": "1-2", "snapshotName": "tin-age" }]);
    services.answer("poe.ninja/poe1/api/data/index-state", ok(index)).await;
    services.answer("poe.ninja/poe1/api/data/snapshot-versions", ok(snapshots)).await;
    let searches = "poe.ninja/api/protected/poe1/builds/1-2/search";
    at(searches)
        .and(query_param("class", "Slayer"))
        .respond_with(search(&["Cy", "Di"], [0, 10], [5, 5]))
        .mount(&services.server)
        .await;
    at(searches)
        .and(query_param("name", "Eve"))
        .respond_with(ResponseTemplate::new(403))
        .expect(1)
        .mount(&services.server)
        .await;
    services.answer(searches, search(&["Ann", "Bob"], [30, 10], [40, 8])).await;
    for (hash, [first, second]) in [("class", ["Deadeye", "Slayer"]), ("items", ["Rare Ring", "Mageblood"])] {
        let (header, lengths) =
            ([2, 0, 2, 0, 0, 16, 0, 2].map(u32::to_le_bytes), [first.len() as u8, second.len() as u8]);
        let body = [b"NDIC", header.as_flattened(), &lengths, first.as_bytes(), second.as_bytes()].concat();
        let names = ResponseTemplate::new(200).set_body_bytes(body);
        services.answer(&format!("poe.ninja/api/lookup/poe1/builds/dictionary/{hash}"), names).await;
    }
    at("poe.ninja/poe1/pob/raw/overview/code")
        .and(query_param("name", "Di"))
        .respond_with(ok(session.code().await))
        .mount(&services.server)
        .await;

    let popular = session.call("popular_builds", json!({ "source": "poe.ninja" })).await;
    assert_eq!(popular["ascendancies"][0], json!({ "name": "Deadeye", "builds": 30, "percent": 75.0 }));
    assert_eq!(popular["uniques"], json!([{ "name": "Mageblood", "builds": 8, "percent": 20.0 }]));
    let second =
        session.call("load_ladder_build", json!({ "source": "poe.ninja", "ascendancy": "slayer", "rank": 2 })).await;
    assert_eq!((&second["name"], &second["dps"]), (&json!("Di"), &own["dps"]));
    assert_says(
        session.error("popular_builds", json!({ "source": "poe.ninja", "ascendancy": "Slayr" })).await,
        "Closest: Slayer.",
    );
    assert_says(session.error("load_ladder_build", json!({ "source": "poe.ninja" })).await, "Choose another character");
    assert_says(
        session.error("load_ladder_build", json!({ "source": "poe.ninja", "name": "Eve" })).await,
        "closed to this program",
    );
}

const ADVICE: Advice =
    Advice { not_found: "Use a folder", forbidden: "Use a folder", changed: "update pathofbuilding-mcp" };

async fn popular_builds_says_what_to_do_when_the_service_fails() {
    check_failures("popular_builds", json!({ "source": "poe.ninja" }), None, ADVICE).await;
}

async fn load_ladder_build_says_what_to_do_when_the_service_fails() {
    check_failures("load_ladder_build", json!({ "source": "poe.ninja" }), None, ADVICE).await;
}

async fn a_folders_main_skills_are_those_of_its_index() {
    let index = std::fs::read_to_string(shared("index.tsv")).unwrap();
    let rows: Vec<Vec<&str>> =
        index.lines().filter(|row| row.starts_with("poe1/")).map(|row| row.split('\t').collect()).collect();
    let popular = Session::warm().call("popular_builds", json!({ "source": shared("poe1"), "limit": 3 })).await;
    assert_eq!(popular["builds"], rows.len());
    for (list, column) in [("ascendancies", 2), ("main_skills", 3)] {
        for share in popular[list].as_array().unwrap() {
            assert_eq!(share["builds"], rows.iter().filter(|row| share["name"] == row[column]).count(), "{share}");
        }
    }
    assert!(["keystones", "masteries", "uniques", "anoints", "gems"].iter().all(|list| popular[list][2].is_object()));
}
