//! Holds the guide to the registry. It writes a call as `tool {JSON}` and an edit as JSON; a bare name in backticks
//! is a tool, an operation, or an argument of one that the same paragraph names.

use std::path::Path;

use regex_lite::Regex;
use serde_json::Value;

use super::{SECTIONS, Section};
use crate::model::Edit;
use crate::tools::registry::{self, arguments, schema};

const SKILL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/skills/pob-build-designer");

/// The reference table's measures, in the order of the guide's rows.
const BENCHMARKS: [&str; 9] = [
    "dps",
    "ehp",
    "physical_max_hit",
    "elemental_max_hit",
    "chaos_max_hit",
    "recovery",
    "gear_dps_factor",
    "tree_dps_factor",
    "link_dps_factor",
];

/// The schema of each tool's and each operation's arguments, by name.
fn schemas() -> Vec<(String, Value)> {
    let edit = schema::full::<Edit>();
    let operations = schema::operations(&edit).into_iter().map(|(name, schema)| (name.to_owned(), schema.clone()));
    registry::all().map(|tool| (tool.name.to_owned(), tool.schema().clone())).chain(operations).collect()
}

fn faults(markdown: &str) -> Vec<String> {
    let schemas = schemas();
    let code = Regex::new(r"(?s)```json\n(.*?)```|`([^`]+)`").unwrap();
    let snake_case = Regex::new(r"\b[a-z]+_[a-z_]+\b").unwrap();
    let mut faults = Vec::new();
    // A block of JSON belongs to the paragraph that introduces it; each row and list item stands alone.
    let markdown = markdown.replace("\n\n```json", "\n```json");
    for paragraph in Regex::new(r"\n\n|\n\||\n- |\n\d+\. ").unwrap().split(&markdown) {
        let spans: Vec<_> = code.captures_iter(paragraph).map(|found| found.extract::<1>().1[0]).collect();
        let first_words: Vec<_> = spans.iter().filter_map(|span| span.split_whitespace().next()).collect();
        let named: Vec<_> = schemas.iter().filter(|(name, _)| first_words.contains(&name.as_str())).collect();
        faults.extend(spans.iter().filter_map(|span| fault(span, &named).map(|fault| format!("`{span}`: {fault}"))));
        let prose = code.replace_all(paragraph, "");
        faults.extend(snake_case.find_iter(&prose).map(|name| format!("{} needs backticks", name.as_str())));
    }
    faults
}

fn fault(span: &str, named: &[&(String, Value)]) -> Option<String> {
    let (name, json) = span.split_at(span.find('{').unwrap_or(span.len()));
    let name = name.trim();
    if json.is_empty() {
        let is_metric = name.starts_with(char::is_uppercase);
        let is_known = |(known, schema): &&(String, Value)| known == name || schema["properties"][name].is_object();
        return (!is_metric && !named.iter().any(is_known)).then(|| "no such tool, operation or argument".into());
    }
    let Ok(json) = serde_json::from_str::<Value>(json) else { return Some("not JSON".into()) };
    let takers = named.iter().filter(|(known, _)| name.is_empty() || known == name);
    let outcomes: Vec<_> = takers.map(|(_, schema)| arguments::coerce(json.clone(), schema, "the call")).collect();
    match outcomes.first() {
        None => Some("no such tool".into()),
        Some(Err(error)) if outcomes.iter().all(Result::is_err) => Some(error.message.clone()),
        Some(_) => None,
    }
}

#[test]
fn the_guide_names_only_tools_and_arguments_that_exist() {
    let evals = std::fs::read_to_string(Path::new(SKILL).join("evals/evals.json")).unwrap();
    let evals: Value = serde_json::from_str(&evals).unwrap();
    let expectations =
        evals["evals"].as_array().unwrap().iter().flat_map(|eval| eval["expectations"].as_array().unwrap());
    let texts = SECTIONS.iter().map(|section| section.text()).chain(expectations.map(|line| line.as_str().unwrap()));
    assert_eq!(texts.flat_map(faults).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_check_finds_each_kind_of_wrong_name() {
    assert_eq!(faults(r#"`rank_passives {"mode": "remove"}` takes `limit`, or `{"metric": "Life"}`."#), [""; 0]);
    for wrong in [
        "Call `rank_pasives`.",
        "Call rank_pasives.",
        r#"`rank_pasives {"limit": 5}`"#,
        r#"`rank_passives {"limt": 5}`"#,
        r#"`rank_passives {"mode": "delete"}`"#,
        "`get_warnings` takes `limit`.",
        "`rank_passives`\n\nIt takes `limit`.",
        r#"`apply_changes {"edits": [{"op": "take_node"}]}`"#,
        "`apply_changes`:\n\n```json\n{\"edits\": [{\"op\": \"set_level\", \"lvl\": 2}]}\n```",
    ] {
        assert_eq!(faults(wrong).len(), 1, "{wrong}");
    }
}

#[test]
fn every_file_is_served_and_linked_and_every_link_leads_to_one() {
    let link = Regex::new(r"\]\(([^)]+)\)").unwrap();
    for section in SECTIONS {
        let folder = Path::new(SKILL).join(if section.name == "SKILL" { "" } else { "references" });
        for (_, [target]) in link.captures_iter(section.text()).map(|found| found.extract()) {
            assert!(folder.join(target).is_file() && Section::named(target).is_ok(), "{}: {target}", section.name);
        }
    }
    for entry in std::fs::read_dir(Path::new(SKILL).join("references")).unwrap() {
        let file = format!("references/{}", entry.unwrap().file_name().display());
        assert!(Section::named(&file).is_ok() && SECTIONS[0].text().contains(&file), "{file}");
    }
}

#[test]
fn the_benchmarks_are_the_measured_ones() {
    let reference: Value = serde_json::from_str(include_str!("../../review/score/reference.json")).unwrap();
    let tables: Vec<_> = Section::named("benchmarks").unwrap().text().split("## Path of Exile ").skip(1).collect();
    for (game, table) in [("poe1", tables[0]), ("poe2", tables[1])] {
        let measured = &reference[game];
        let sample = format!("{} builds, of median level {}.", measured["builds"], measured["level"]);
        assert!(table.contains(&sample), "{game}: {sample}");
        let rows = table.lines().skip_while(|line| !line.starts_with("|---")).skip(1);
        let shown: Vec<_> = rows.map_while(|row| Some(row.split_once(" | ")?.1.trim_end_matches(" |"))).collect();
        let figures = |name: &str| {
            let figure = |column| crate::model::number(measured["measures"][name][column].as_f64().unwrap());
            ["p10", "p25", "median", "p75"].map(figure).join(" | ")
        };
        assert_eq!(shown, BENCHMARKS.map(figures), "{game}");
    }
}
