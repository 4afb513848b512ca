use serde_json::{Value, json};
use wiremock::matchers::query_param;
use wiremock::{Mock, ResponseTemplate};

use super::*;
use crate::bridge::online::Unique;
use crate::net::tests::{Services, ok, status};
use crate::online::recording;

async fn serve(services: &Services, list: &str, response: ResponseTemplate) {
    Mock::given(query_param("type", list)).respond_with(response).mount(&services.server).await;
}

async fn economy(game: Game, lists: &[(&str, Value)]) -> Services {
    let services = Services::start().await;
    let leagues = json!([{ "id": "Tin Age" }, { "id": "Hardcore Tin Age" }, { "id": "Standard" }]);
    services.answer(&format!("poe.ninja/{}/api/economy/leagues", game.id()), ok(leagues.to_string())).await;
    for (list, body) in lists {
        serve(&services, list, ok(body.to_string())).await;
    }
    services
}

fn chaos_exchange() -> Value {
    json!({
        "core": { "primary": "chaos", "rates": { "divine": 0.01 } },
        "lines": [{ "id": "divine", "primaryValue": 100 }, { "id": "exalted", "primaryValue": 2 }],
        "items": [{ "id": "divine", "name": "Divine Orb" }, { "id": "exalted", "name": "Exalted Orb" }],
    })
}

async fn poe1_market() -> Market {
    let mods = |text: &str| json!([{ "text": "+(20-30) to Dexterity" }, { "text": text }, { "text": "Rare", "optional": true }]);
    let uniques = json!({ "lines": [
        { "name": "Shavronne's Wrappings", "links": 6, "chaosValue": 300 },
        { "name": "Shavronne's Wrappings", "links": 5, "chaosValue": 50 },
        { "name": "Shavronne's Wrappings", "itemClass": 10, "chaosValue": 4 },
        { "name": "Shavronne's Wrappings", "itemClass": 3, "chaosValue": 5 },
        { "name": "Mageblood", "variant": "4 Flasks", "chaosValue": 20000, "explicitModifiers": mods("Leftmost 4 Flasks apply") },
        { "name": "Mageblood", "variant": "2 Flasks", "chaosValue": 8000, "explicitModifiers": mods("Leftmost 2 Flasks apply") },
        { "name": "Voices", "chaosValue": 60000 },
        { "name": "Voices", "variant": "3 passives", "chaosValue": 7000 },
        { "name": "Voices", "variant": "7 passives", "chaosValue": 20 },
        { "name": "Mjölner", "chaosValue": 1 },
    ] });
    let gem = |variant, level, corrupted, price| json!({ "name": "Empower Support", "variant": variant, "gemLevel": level, "corrupted": corrupted, "chaosValue": price });
    let gems = json!({ "lines": [gem("4c", 4, true, 780), gem("3", 3, false, 200), gem("1c", 1, true, 60), gem("1", 1, false, 90)] });
    let services =
        economy(Game::Poe1, &[("Currency", chaos_exchange()), ("UniqueArmour", uniques), ("SkillGem", gems)]).await;
    let mut market = Market::open(&services.client(), Game::Poe1, None).await.unwrap();
    market.load(Goods::Uniques).await.unwrap();
    market.load(Goods::Gems).await.unwrap();
    market
}

fn prices(lines: Vec<&Listing>) -> Vec<f64> {
    lines.iter().map(|line| line.price).collect()
}

#[tokio::test]
async fn names_may_carry_links_and_variants() {
    let market = poe1_market().await;
    for (text, expected) in [
        ("shavronnes wrappings", &[4.0, 5.0, 50.0, 300.0][..]),
        ("6L Shavronne’s Wrappings", &[300.0]),
        ("Shavronne's Wrappings (5-link)", &[50.0]),
        ("Shavronne's Wrappings, 4 links", &[4.0, 5.0]),
        ("Mageblood 2 flasks", &[8000.0]),
        ("Empower 4", &[780.0]),
        ("Empower Support 1", &[90.0]),
        ("mjolner", &[1.0]),
        ("divine", &[100.0]),
    ] {
        assert_eq!(prices(market.search(text).unwrap()), expected, "{text}");
    }
    assert!(market.search("Magebloood").unwrap_err().message.ends_with("in Tin Age. Closest: Mageblood."));
    assert!(market.search("Mageblood 9 flasks").unwrap_err().message.ends_with("it has: 4 Flasks; 2 Flasks."));
}

#[tokio::test]
async fn a_worn_item_finds_its_own_line() {
    let market = poe1_market().await;
    let find = |name: &str, links, mods: &[&str]| {
        let mods = mods.iter().map(|line| line.to_string()).collect();
        prices(market.unique(&Unique { name: name.into(), links, mods, ..Unique::default() }))
    };
    assert_eq!(find("Shavronne's Wrappings", 6, &[]), [300.0]);
    assert_eq!(find("Shavronne's Wrappings", 4, &[]), [5.0]);
    assert_eq!(find("Mageblood", 0, &["+41 to Dexterity", "Leftmost 4 Flasks apply"]), [20000.0]);
    assert_eq!(find("Mageblood", 0, &[]), [8000.0, 20000.0]);
    assert_eq!(
        find("Voices", 0, &["Adds 3 Jewel Socket Passive Skills", "Adds 7 Small Passive Skills which grant nothing"]),
        [20.0]
    );
    assert!(find("Headhunter", 0, &[]).is_empty());
}

#[tokio::test]
async fn a_gem_costs_what_can_reach_its_level() {
    let market = poe1_market().await;
    assert_eq!([1, 3].map(|level| market.gem("Empower", level).unwrap().price), [60.0, 90.0]);
}

#[tokio::test]
async fn a_missing_list_is_a_warning_and_leagues_are_found_by_any_spelling() {
    let market = poe1_market().await;
    assert!(market.warnings()[0].starts_with("No UniqueWeapon prices: poe.ninja has no UniqueWeapon prices"));
    let services = economy(Game::Poe1, &[]).await;
    let find = async |name| find_league(&services.client(), Game::Poe1, Some(name)).await;
    assert_eq!(find("hc tin age").await.unwrap(), "Hardcore Tin Age");
    assert!(find("Mirage").await.unwrap_err().message.ends_with("It has Tin Age, Hardcore Tin Age, Standard."));
    serve(&services, "Currency", status(404)).await;
    assert!(Market::open(&services.client(), Game::Poe1, None).await.is_err());
}

#[tokio::test]
async fn poe2_lists_in_another_currency_are_converted() {
    let exchange = json!({ "core": { "primary": "divine", "rates": { "exalted": 400.0 } }, "lines": [] });
    let line = |base, price| json!({ "id": 1, "name": "Trenchtimbre", "baseType": base, "primaryValue": price });
    let weapons = json!({ "core": { "primary": "exalted" }, "lines": [line("Runeforged Spiked Club", 800), line("Spiked Club", 20)] });
    let services = economy(Game::Poe2, &[("Currency", exchange), ("UniqueWeapons", weapons)]).await;
    let mut market = Market::open(&services.client(), Game::Poe2, None).await.unwrap();
    market.load(Goods::Uniques).await.unwrap();
    let item = Unique { name: "Trenchtimbre".into(), base: "Spiked Club".into(), ..Unique::default() };
    assert_eq!((&*market.currency, prices(market.unique(&item))), ("divine", vec![0.05]));
    assert_eq!([market.in_words(0.05), market.in_words(2.0)], ["20 exalted", "2 divine"]);
    assert_eq!(market.value_of(&"100".parse().unwrap()).unwrap(), 0.25);
}

#[test]
fn budgets_read_as_players_write_them() {
    let read = |text: &str| text.parse::<Budget>().map(|budget| budget.in_words(Game::Poe1));
    for (text, meaning) in [
        ("200", "200 chaos"),
        ("50C", "50 chaos"),
        ("1,500 Chaos Orbs", "1500 chaos"),
        ("1.5 divs", "1.5 divine"),
        ("1,5d", "1.5 divine"),
        ("2k ex", "2000 exalted"),
        (" 3 Divine Orb ", "3 divine"),
    ] {
        assert_eq!(read(text).unwrap(), meaning);
    }
    assert!(["", "-5", "0", "cheap", "5 dollars", "NaN", "1e99"].iter().all(|text| read(text).is_err()));
}

#[test]
#[ignore = "needs the recordings in ../shared/reference/samples"]
fn recorded_replies_are_read_whole() {
    for (name, lines, currency) in [
        ("poe1-exchange-Currency", 102, "chaos"),
        ("poe1-item-SkillGem", 42, "chaos"),
        ("poe1-item-UniqueArmour", 42, "chaos"),
        ("poe1-item-UniqueJewel", 36, "chaos"),
        ("poe2-exchange-Currency", 8, "divine"),
        ("poe2-item-UniqueWeapons", 4, "divine"),
    ] {
        let body = recording(&format!("poe-ninja-economy/{name}.json"));
        let overview = Overview::parse(&body).unwrap();
        assert_eq!(overview.currency(), currency);
        assert_eq!(overview.listings().count(), lines, "{name}");
    }
}
