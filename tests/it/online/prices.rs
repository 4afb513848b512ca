use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;

use insta::assert_snapshot;
use serde_json::{Value, json};
use tempfile::TempDir;
use wiremock::matchers::query_param;
use wiremock::{Mock, ResponseTemplate};

use super::{Advice, Services, assert_says, at, check_failures, ok};
use crate::support::{Session, is_close, sample};

tests![
    names_are_priced_by_variant_and_links,
    worn_uniques_are_priced_and_added_up,
    old_prices_are_served_with_their_age_when_the_service_is_down,
    price_check_says_what_to_do_when_the_service_fails,
    rankings_show_prices_and_keep_to_a_budget,
    a_budget_without_prices_becomes_a_grade,
    gear_keeps_to_a_budget_in_any_currency,
    a_jewel_of_many_kinds_does_not_fit_a_budget_at_its_cheapest,
    ; redis:
    two_instances_on_one_redis_make_one_request_between_them,
];

/// poe.ninja with these lists by their `type`, and every other list empty. A divine is 100 chaos.
async fn economy(game: &str, lists: &[(&str, Value)]) -> Services {
    let services = Services::start().await;
    let core = json!({ "primary": "chaos", "rates": { "divine": 0.01, "exalted": 2 } });
    services
        .answer(
            &format!("poe.ninja/{game}/api/economy/leagues"),
            ok(json!([{ "id": "Tin Age" }, { "id": "Standard" }])),
        )
        .await;
    for (list, lines) in lists {
        let body = if lines[0]["chaosValue"].is_null() {
            json!({ "core": core, "lines": lines })
        } else {
            json!({ "lines": lines })
        };
        Mock::given(query_param("type", *list)).respond_with(ok(body)).mount(&services.server).await;
    }
    for endpoint in ["exchange/current/overview", "stash/current/item/overview"] {
        let empty = ok(json!({ "core": core, "lines": [] })).set_delay(Duration::from_millis(10));
        at(&format!("poe.ninja/{game}/api/economy/{endpoint}")).respond_with(empty).mount(&services.server).await;
    }
    services
}

async fn armours() -> Services {
    let line = |links: u32, price: f64, listed| json!({ "name": "Shavronne's Wrappings", "links": links, "chaosValue": price, "listingCount": listed });
    let gem = json!({ "name": "Empower Support", "variant": "4c", "chaosValue": 780, "listingCount": 37 });
    economy("poe1", &[("UniqueArmour", json!([line(6, 308.0, 3), line(0, 4.5, 200)])), ("SkillGem", json!([gem]))])
        .await
}

fn wrappings() -> Value {
    json!({ "names": ["shavronnes wrappings 6L"], "game": "poe1" })
}

async fn names_are_priced_by_variant_and_links() {
    let services = armours().await;
    let session = services.session(|_| {});
    assert_eq!(session.call("price_check", wrappings()).await["prices"][0]["price"], 308.0);
    assert!(!services.requests().await.iter().any(|request| request.url.as_str().contains("SkillGem")));

    let names = json!({ "names": ["Shavronne's Wrappings", "Empower 4", "Shavron Wrappings"], "game": "poe1" });
    assert_snapshot!(session.reply("price_check", names).await.text, @r#"
    league: Tin Age
    currency: chaos
    age_minutes: 0
    prices:
    name | variant | links | price | about | listed | note
    Shavronne's Wrappings |  |  | 4.5 | 4.5 chaos | 200
    Shavronne's Wrappings |  | 6 | 308 | 3.1 divine | 3 | few listings
    Empower Support | 4c |  | 780 | 7.8 divine | 37
    not_priced: poe.ninja has no price for "Shavron Wrappings" in Tin Age. Closest: Shavronne's Wrappings.
    "#);
    let other_league = json!({ "names": "Mageblood", "game": "poe1", "league": "Mirage" });
    assert_says(session.error("price_check", other_league).await, "It has Tin Age, Standard.");
    let network = &session.call("server_status", json!({})).await["network"];
    assert_eq!(network["requests"], services.requests().await.len());
}

async fn worn_uniques_are_priced_and_added_up() {
    let services = armours().await;
    let session = services.session(|_| {});
    let unique = |id, text| format!("<Item id=\"{id}\">Rarity: UNIQUE\n{text}\nImplicits: 0</Item>");
    let xml = format!(
        "<PathOfBuilding><Build level=\"90\" targetVersion=\"3_0\"/><Tree/><Items>{}{}\
         <Slot name=\"Body Armour\" itemId=\"1\"/><Slot name=\"Belt\" itemId=\"2\"/></Items></PathOfBuilding>",
        unique(1, "Shavronne's Wrappings\nOccultist's Vestment\nSockets: B-B-B-B-B-B"),
        unique(2, "Headhunter\nLeather Belt"),
    );
    let sample = std::fs::read_to_string(sample("poe1")).unwrap();
    let tree = &sample[sample.find("<Tree").unwrap()..sample.find("</Tree>").unwrap() + "</Tree>".len()];
    session.load(xml.replace("<Tree/>", tree)).await;
    let prices = session.call("price_check", json!({})).await;
    assert_eq!((&prices["total"], &prices["prices"][0]["slot"]), (&json!(308.0), &json!("Body Armour")));
    assert_eq!(prices["not_priced"], json!(["Headhunter"]));
}

async fn old_prices_are_served_with_their_age_when_the_service_is_down() {
    let (services, data) = (armours().await, TempDir::new().unwrap());
    let session = || services.session(|settings| settings.data_dir = data.path().to_owned());
    let age_by = |minutes: u32| {
        let database = rusqlite::Connection::open(data.path().join("store.sqlite")).unwrap();
        database.execute("UPDATE http_cache SET fetched_ms = fetched_ms - ?", [minutes * 60_000]).unwrap();
    };
    session().call("price_check", wrappings()).await;
    services.server.reset().await;
    let down = ResponseTemplate::new(503).insert_header("retry-after", "300");
    Mock::given(wiremock::matchers::any()).respond_with(down).mount(&services.server).await;

    age_by(14);
    let kept = session().call("price_check", wrappings()).await;
    assert_eq!((&kept["age_minutes"], &kept["warnings"], services.requests().await.len()), (&json!(14), &json!([]), 0));
    age_by(30);
    let stale = session().call("price_check", wrappings()).await;
    assert_eq!(stale["prices"][0]["price"], 308.0);
    assert_says(&stale["warnings"], "These figures are 44 minutes old. poe.ninja is having trouble");
}

async fn price_check_says_what_to_do_when_the_service_fails() {
    let advice = Advice {
        not_found: "name a `league`",
        forbidden: "look the price up on the site",
        changed: "update pathofbuilding-mcp",
    };
    check_failures("price_check", wrappings(), None, advice).await;
}

async fn two_instances_on_one_redis_make_one_request_between_them() {
    struct Stopped(std::process::Child);
    impl Drop for Stopped {
        fn drop(&mut self) {
            _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let flags = ["--bind", "127.0.0.1", "--save", "", "--port", &port.to_string()];
    let _redis = Stopped(Command::new("redis-server").args(flags).stdout(Stdio::null()).spawn().unwrap());
    for _ in (0..500).take_while(|_| TcpStream::connect(("127.0.0.1", port)).is_err()) {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }

    let services = armours().await;
    let instance = async || {
        let data = TempDir::new().unwrap();
        let mut command = tokio::process::Command::new(crate::support::pob::BINARY);
        command.env("POB_MCP_MAINTENANCE", "0");
        command.args(["call", "price_check", &wrappings().to_string()]).env("POB_MCP_DATA_DIR", data.path());
        command.env("POB_MCP_MIRROR", &services.mirror).env("POB_MCP_REDIS_URL", format!("redis://127.0.0.1:{port}"));
        let output = command.env_remove("POB_MCP_OFFLINE").output().await.unwrap();
        assert_says(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()), "3.1 divine");
    };
    tokio::join!(instance(), instance());
    let addresses: Vec<String> = services.requests().await.iter().map(|request| request.url.to_string()).collect();
    assert_eq!(addresses.len(), addresses.iter().collect::<std::collections::HashSet<_>>().len(), "{addresses:#?}");
}

/// Cheapest first.
const OILS: &str =
    "Clear Sepia Amber Verdant Teal Azure Indigo Violet Crimson Black Opalescent Silver Golden Prismatic";

async fn rankings_show_prices_and_keep_to_a_budget() {
    let unpriced = Session::on(sample("poe1")).await;
    let belts = json!({ "slot": "Belt", "metric": "Life", "limit": 3, "grade": "any" });
    let (uniques, gems) =
        (unpriced.call("rank_uniques", belts.clone()).await, unpriced.call("rank_support_gems", json!({})).await);
    let name = |ranking: &Value, place: usize| ranking["results"][place]["name"].as_str().unwrap().to_owned();
    assert!(!uniques.to_string().contains("price"), "{uniques}");

    let line = |name: String, price: f64| json!({ "name": name, "chaosValue": price });
    let oils =
        OILS.split(' ').zip(1..).map(|(oil, price)| json!({ "name": format!("{oil} Oil"), "primaryValue": price }));
    let lists = [
        ("UniqueAccessory", json!([line(name(&uniques, 0), 500.0), line(name(&uniques, 2), 50.0)])),
        ("SkillGem", json!([line(name(&gems, 0) + " Support", 900.0)])),
        ("Oil", oils.collect()),
    ];
    let services = economy("poe1", &lists).await;
    let session = services.session(|_| {});
    session.load(sample("poe1")).await;
    let with = |key: &str, value: &str| {
        let mut arguments = belts.clone();
        arguments[key] = json!(value);
        arguments
    };

    let affordable = session.call("rank_uniques", with("budget", "1 div")).await;
    let [row] = &affordable["results"].as_array().unwrap()[..] else { panic!("{affordable}") };
    assert_eq!((name(&affordable, 0), &row["price"]), (name(&uniques, 2), &json!(50.0)));
    assert!(is_close(
        row["gain_percent_per_divine"].as_f64().unwrap(),
        2.0 * row["gain_percent"].as_f64().unwrap(),
        1e-9
    ));
    let priced = session.call("rank_uniques", belts.clone()).await;
    assert_eq!([0, 1, 2].map(|place| priced["results"][place]["price"].as_f64()), [Some(500.0), None, Some(50.0)]);
    assert_says(&priced["answer"], "5 divine");
    let modest = session.call("rank_uniques", with("grade", "modest")).await;
    assert!(!modest.to_string().contains(&name(&uniques, 0)), "{modest}");
    assert_says(session.error("rank_uniques", with("league", "Mirage")).await, "It has Tin Age");

    assert_eq!(name(&session.call("rank_support_gems", json!({ "budget": 100 })).await, 0), name(&gems, 1));
    let anoints = session.call("rank_anoints", json!({ "budget": "20c", "limit": 1 })).await;
    let recipe = anoints["results"][0]["recipe"].as_str().unwrap_or_else(|| panic!("{anoints}"));
    let cost: usize = recipe.split(", ").map(|oil| 1 + OILS.split(' ').position(|known| known == oil).unwrap()).sum();
    assert!(cost <= 20 && anoints["results"][0]["price"] == cost as f64, "{anoints}");
}

async fn a_budget_without_prices_becomes_a_grade() {
    let session = Session::on(sample("poe1")).await;
    let ranking =
        session.call("rank_uniques", json!({ "slot": "Belt", "metric": "Life", "limit": 3, "budget": "10c" })).await;
    assert!(ranking["results"][0].is_object() && ranking["grade"] == "starter", "{ranking}");
    assert_says(&ranking["answer"], "the budget of 10 chaos became the grade starter");
    assert_says(&ranking["answer"], "offline");
}

async fn gear_keeps_to_a_budget_in_any_currency() {
    let line = |name: &str, price: f64| json!({ "name": name, "chaosValue": price });
    let belts = json!([line("Bisco's Leash", 1.0), line("Cyclopean Coil", 900.0)]);
    let services = economy("poe1", &[("UniqueAccessory", belts)]).await;
    let session = services.session(|_| {});
    session.load(sample("poe1")).await;
    let given = json!([{ "op": "unequip_slot", "slot": "Belt" }]);
    for (budget, is_affordable) in [("10 divine", true), ("8 divine", false)] {
        let arguments = json!({ "slots": ["Belt"], "weights": { "Int": 1 }, "budget": budget, "given": given, "time_limit_s": 3600 });
        let step = &session.call("optimize_gear", arguments).await["steps"][0];
        assert_eq!(step["name"] == "Cyclopean Coil" && step["price"] == "9 divine", is_affordable, "{step}");
    }

    let flask = "Rarity: Magic\nQuicksilver Flask\n--------\nItem Level: 5\n--------\nNote: ~price 2 divine";
    for (budget, steps) in [("200c", 1), ("199c", 0)] {
        let arguments = json!({ "items": [flask], "weights": { "EffectiveMovementSpeedMod": 1 }, "budget": budget });
        let choice = session.call("choose_best_gear", arguments).await;
        assert_eq!(choice["steps"].as_array().unwrap().len(), steps, "{choice}");
    }
}

async fn a_jewel_of_many_kinds_does_not_fit_a_budget_at_its_cheapest() {
    let services = economy("poe1", &[("UniqueJewel", json!([{ "name": "Watcher's Eye", "chaosValue": 20 }]))]).await;
    let session = services.session(|_| {});
    session.load(sample("poe1")).await;
    session.call("apply_changes", json!({ "edits": [{ "op": "allocate_node", "node": "61419" }] })).await;
    let ranked =
        async |budget| session.call("rank_uniques", json!({ "slot": "jewels", "budget": budget, "limit": 1 })).await;
    assert_eq!(ranked("1 divine").await["results"], json!([]));
    assert_says(&ranked("50 divine").await["answer"], "at least 20 chaos, and this one may be over the budget");

    let search = session.call("trade_search", json!({ "slot": "Belt", "budget": "2 divine" })).await;
    assert_eq!(
        super::trade::query_of(&search["url"])["filters"]["trade_filters"]["filters"]["price"],
        json!({ "max": 200.0 })
    );
}
