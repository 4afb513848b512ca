use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use super::{Advice, Services, assert_says, check_failures, ok};
use crate::support::{Session, is_close, sample};

tests![
    a_weight_is_what_pob_says_that_the_stat_is_worth,
    every_kind_of_slot_gets_both_links_in_both_games,
    the_default_league_is_poe_ninjas_and_the_trade_site_is_never_asked,
    trade_search_says_what_to_do_when_the_league_cannot_be_found,
];

const LIFE: &str = "explicit.stat_3299347043";

pub fn query_of(link: &Value) -> Value {
    let packed = URL_SAFE_NO_PAD.decode(link.as_str().unwrap().rsplit('/').next().unwrap()).unwrap();
    serde_json::from_reader(flate2::read::GzDecoder::new(&packed[..])).unwrap()
}

async fn a_weight_is_what_pob_says_that_the_stat_is_worth() {
    let session = Session::on(sample("poe1")).await;
    let arguments = json!({ "slot": "helm", "league": "hc tin age", "budget": "2 div", "weights": { "Life": 1 } });
    let search = session.call("trade_search", arguments).await;
    assert_says(&search["url"], "https://www.pathofexile.com/trade/search/Hardcore%20Tin%20Age/H4sI");
    assert_says(&search["answer"], "Log in");
    let query = query_of(&search["url"]);
    assert_eq!(query["filters"]["type_filters"]["filters"]["category"]["option"], "armour.helmet");
    assert_eq!(query["filters"]["trade_filters"]["filters"]["price"], json!({ "max": 300.0 }));
    assert_says(&search["warnings"], "2 divine is 300 chaos, at a usual rate");
    let filters = query["stats"][0]["filters"].as_array().unwrap();
    let weight = filters.iter().find(|filter| filter["id"] == LIFE).unwrap()["value"]["weight"].as_f64().unwrap();

    let edits = json!([{ "op": "add_custom_mod", "text": "+50 to maximum Life" }]);
    let change = &session.call("compare_changes", json!({ "edits": edits, "stats": ["Life"] })).await["changes"][0];
    let gain = change["after"].as_f64().unwrap() / change["before"].as_f64().unwrap() - 1.0;
    assert!(is_close(50.0 * weight / 1000.0, gain, 0.05), "a weight of {weight} for a gain of {gain}");
    assert!(search["weights"].as_array().unwrap().iter().all(|row| !row["stat"].to_string().contains("Resistance")));
}

async fn every_kind_of_slot_gets_both_links_in_both_games() {
    for (game, site, slots) in [
        ("poe1", "/trade/search/", [("Weapon 1", "weapon."), ("Body Armour", "armour.chest")]),
        ("poe2", "/trade2/search/poe2/", [("Weapon 2", "armour.focus"), ("Boots", "armour.boots")]),
    ] {
        let session = Session::on(sample(game)).await;
        for (slot, category) in slots {
            let search = session.call("trade_search", json!({ "slot": slot, "league": "Standard" })).await;
            let (weighted, plain) = (query_of(&search["url"]), query_of(&search["plain_url"]));
            assert_says(&search["plain_url"], site);
            assert_says(&weighted["filters"]["type_filters"], category);
            assert_eq!((&weighted["stats"][0]["type"], &plain["stats"][0]["type"]), (&json!("weight"), &json!("and")));
            assert!((2..=29).contains(&weighted["stats"][0]["filters"].as_array().unwrap().len()));
            assert!(weighted["stats"][0]["value"]["min"].as_f64().unwrap() > 0.0);
            // The samples' armour holds resistances that the builds need.
            assert_eq!(
                plain["stats"].to_string().contains("_resistance"),
                slot != "Weapon 1",
                "{game} {slot}: {plain}"
            );
        }
        assert_says(session.error("trade_search", json!({ "slot": "Helmt", "league": "Standard" })).await, "Helmet");
        assert_says(session.error("trade_search", json!({ "slot": "Belt", "budget": "cheap" })).await, "not a budget");
    }
}

async fn the_default_league_is_poe_ninjas_and_the_trade_site_is_never_asked() {
    let services = Services::start().await;
    services.answer("poe.ninja/poe1/api/economy/leagues", ok(json!([{ "id": "Tin Age" }, { "id": "Standard" }]))).await;
    let session = services.session(|_| {});
    session.load(sample("poe1")).await;
    assert_eq!(session.call("trade_search", json!({ "slot": "Belt" })).await["league"], "Tin Age");
    assert_eq!(services.requests().await.len(), 1);
}

async fn trade_search_says_what_to_do_when_the_league_cannot_be_found() {
    let advice = Advice { not_found: "name a `league`", forbidden: "name a `league`", changed: "name a `league`" };
    check_failures("trade_search", json!({ "slot": "Belt" }), Some(&sample("poe1")), advice).await;
}
