use serde_json::json;

use super::*;

fn items(ring: Value) -> Value {
    json!({ "items": [ring], "character": { "name": "Ann", "class": "Deadeye", "league": "Standard", "level": 90 } })
}

fn ring() -> Value {
    json!({ "typeLine": "Iron Ring", "inventoryId": "Ring", "frameType": 2,
        "explicitMods": ["b"], "craftedMods": ["c"], "fracturedMods": ["a"] })
}

fn tree() -> Value {
    json!({ "hashes": [1], "mastery_effects": { "7": 9 }, "skill_overrides": [], "jewel_data": {}, "items": [] })
}

fn read(documents: Vec<Value>) -> Value {
    serde_json::to_value(Character::read(documents).unwrap()).unwrap()
}

#[test]
fn old_and_current_formats_read_alike() {
    let current = json!({ "typeLine": "Iron Ring", "inventoryId": "Ring", "frameTypeId": "Rare", "explicitMods": [
        { "description": "a", "flags": { "fractured": true } },
        { "description": "b", "flags": [] },
        { "description": "c", "flags": { "crafted": true } },
    ] });
    let mut old_tree = tree();
    old_tree["mastery_effects"] = json!([((9 << 16) + 7).to_string()]);
    let (old, mut new) = (read(vec![items(ring()), old_tree]), read(vec![items(current), tree()]));
    new["equipment"][0].as_object_mut().unwrap().remove("frameTypeId");
    assert_eq!(old, new);
    assert_eq!(old["equipment"][0]["explicitMods"][0], json!({ "description": "a", "flags": { "fractured": true } }));
}

#[test]
fn the_two_halves_come_in_any_order_and_wrapping() {
    let expected = read(vec![items(ring()), tree()]);
    assert_eq!(read(vec![json!([tree(), items(ring())])]), expected);
    assert_eq!(read(vec![json!({ "items": items(ring()), "passiveSkills": tree() })]), expected);
    assert!(Character::read(vec![items(ring())]).unwrap().gaps[0].contains("passive tree"));
}

#[test]
fn the_game_shows_in_the_json() {
    let oauth = |realm| json!({ "character": { "class": "Deadeye", "realm": realm, "equipment": [], "passives": { "hashes": [] } } });
    let ninja = json!({ "charModel": { "class": "Deadeye", "passiveSelection": [], "passiveSelectionSet1": [], "level": null } });
    let games = [oauth("pc"), oauth("poe2"), ninja].map(|json| Character::read(vec![json]).unwrap().game());
    assert_eq!(games, [Game::Poe1, Game::Poe2, Game::Poe2]);
}

#[test]
fn what_is_no_character_is_refused_with_the_cause() {
    let mut many = items(ring());
    many["items"] = vec![ring(); 301].into();
    for (documents, cause) in [
        (vec![json!({ "error": { "code": 6 } })], "is not a character"),
        (vec![json!({ "items": [ring()] })], "names no class"),
        (vec![items(ring()), items(ring())], "more than one character"),
        (vec![items(json!({ "typeLine": "Iron Ring", "explicitMods": [5] }))], "explicitMods[0]"),
        (vec![many], "more than 300 items"),
    ] {
        let message = Character::read(documents).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}
