use std::collections::{BTreeMap, HashSet};

use insta::assert_snapshot;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{all, arguments, render, schema, trim};
use crate::model::{Edit, Game};

fn assert_plain(schema: &Value, place: &str) {
    let keywords = ["type", "description", "enum", "items", "properties", "required", "additionalProperties"];
    for keyword in schema.as_object().unwrap().keys() {
        assert!(keywords.contains(&keyword.as_str()), "{place} uses {keyword}");
    }
    assert!(schema["type"].is_string(), "{place} needs one type");
    assert_eq!(schema["type"] == "array", schema["items"].is_object(), "{place}: a list needs items");
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        assert!(field["description"].is_string(), "{place}.{name} needs a description");
        assert_plain(field, &format!("{place}.{name}"));
    }
    for key in ["items", "additionalProperties"].into_iter().filter(|key| schema[key].is_object()) {
        assert_plain(&schema[key], place);
    }
}

#[test]
fn every_tool_has_a_name_description_and_schema_that_all_clients_accept() {
    let mut names = HashSet::new();
    for tool in all() {
        assert!(names.insert(tool.name), "{} is declared twice", tool.name);
        assert!(tool.name.len() <= 64 && tool.name.bytes().all(|c| c.is_ascii_lowercase() || c == b'_'));
        assert!((3..=24).contains(&tool.title.len()), "{}", tool.name);
        assert!((20..2048).contains(&tool.description.len()), "{}", tool.name);
        assert_eq!(tool.schema()["additionalProperties"], false, "{} must refuse unknown names", tool.name);
        assert_eq!(tool.input_schema()["type"], "object");
        assert_plain(&tool.input_schema(), tool.name);
    }
}

#[test]
fn query_and_filter_stand_for_each_other() {
    let mut pairs = 0;
    for tool in all() {
        for (own, other) in [("query", "filter"), ("filter", "query")] {
            if tool.schema()["properties"][own].is_object() {
                assert_eq!(arguments::tidy(json!({ other: "x" }), tool.schema()).unwrap(), json!({ own: "x" }));
                pairs += 1;
            }
        }
    }
    assert!(pairs > 10);
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Sample {
    name: String,
    game: Option<Game>,
    limit: Option<u32>,
    apply: Option<bool>,
    stats: Option<Vec<String>>,
    weights: Option<BTreeMap<String, f64>>,
    edits: Option<Vec<Edit>>,
}

fn parse(arguments: Value) -> crate::model::Result<Sample> {
    arguments::typed(arguments::tidy(arguments, &schema::full::<Sample>())?)
}

#[test]
fn arguments_sent_as_strings_mean_the_same() {
    let clean = json!({ "name": "7", "game": "poe2", "limit": 5, "apply": true, "stats": ["Life"],
        "weights": { "DPS": 1.5 }, "edits": [{ "op": "set_level", "level": 90 }] });
    let stringly = json!({ "name": 7, "game": "PoE2", "limit": "5.0", "apply": "True", "stats": "Life",
        "weights": "{\"DPS\": \"1.5\"}", "edits": ["{\"op\": \"set_level\", \"level\": \"90\"}"] });
    assert_eq!(parse(stringly).unwrap(), parse(clean).unwrap());
    assert_eq!(parse(json!({ "name": "", "limit": null })).unwrap().limit, None);
}

#[test]
fn a_wrong_argument_is_named() {
    let error = |arguments| parse(arguments).unwrap_err().message;
    assert_snapshot!(error(json!({ "name": "", "limt": 3 })), @"Unknown name `limt` in the arguments. Closest: limit. Accepted: name, game, limit, apply, stats, weights, edits.");
    assert_snapshot!(error(json!({})), @"`name` is missing from the arguments.");
    assert_snapshot!(error(json!({ "name": "", "limit": "many" })), @r#"Expected an integer for `limit`, not "many"."#);
    assert_snapshot!(error(json!({ "name": "", "game": "poe3" })), @r#""poe3" is no choice for `game`. Choices: poe1, poe2."#);
    let edits = json!([{ "op": "set_level", "level": 2 }, { "op": "set_levl" }]);
    assert!(
        error(json!({ "name": "", "edits": edits }))
            .starts_with("Unknown `op` \"set_levl\" in edit 2. Closest: set_level")
    );
}

#[test]
fn edits_are_published_as_plain_objects() {
    let published = schema::simplify(&schema::full::<Sample>());
    assert_eq!(published["properties"]["edits"]["items"], json!({ "type": "object", "additionalProperties": true }));
}

#[test]
fn numbers_round_as_players_read_them() {
    let shown = [7029853.4, 999.96, 123.45, 5.678, 0.01234, -0.00001, -1200.0, 0.0, f64::MAX].map(crate::model::number);
    assert_eq!(shown, ["7,029,853", "1,000", "123.5", "5.68", "0.012", "0", "-1,200", "0", "infinite"]);
}

#[test]
fn results_render_as_lean_text() {
    let result = json!({
        "answer": "Two rows.", "empty": [], "points": { "used": 97, "available": 112 },
        "results": [
            { "name": "Heart of Oak", "id": 36949, "after": 4388.0, "edits": [{ "op": "x" }], "proposal": "p1" },
            { "name": "Finesse", "id": 54142, "worse": ["Life", "Armour"], "after": 4210.0 },
        ],
        "items": [{ "slot": "Belt", "text": "Rarity: NORMAL\nHeavy Belt" }],
        "warnings": ["First.", "Second."],
    });
    assert_snapshot!(render::text(&result), @r"
    Two rows.
    points: used 97, available 112
    results:
    name | id | worse | after | proposal
    Heart of Oak | 36949 |  | 4,388 | p1
    Finesse | 54142 | Life, Armour | 4,210
    items:
    - slot: Belt
      text:
    > Rarity: NORMAL
    > Heavy Belt
    warnings:
    - First.
    - Second.
    ");
}

#[test]
fn an_oversized_result_is_cut_and_says_so() {
    let mut result = json!({ "answer": "Kept.", "rows": vec!["x".repeat(100); 400] });
    trim::fit(&mut result, |value| value.to_string().len());
    let left_out = 400 - result["rows"].as_array().unwrap().len();
    assert!(result.to_string().len() <= trim::MAX_CHARACTERS && result["answer"] == "Kept.");
    assert!(result["truncated"].as_str().unwrap().contains(&format!("the last {left_out} entries of `rows`")));
}

#[test]
fn edits_that_do_not_fit_are_left_out_whole() {
    let mut result = json!({ "answer": "Kept.", "edits": vec![json!({ "op": "swap_weapons" }); 2_000] });
    trim::fit(&mut result, |value| value.to_string().len());
    assert_eq!((&result["answer"], result.get("edits")), (&json!("Kept."), None));
    assert!(result["truncated"].as_str().unwrap().contains("2000 entries of `edits`"));
}
