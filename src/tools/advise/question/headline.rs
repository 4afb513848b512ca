//! The sentences of a tool's result that answer a question.

use serde_json::{Value, json};

use super::parsed::{Question, is_of_offence};
use super::words;
use crate::model::text::shorten;
use crate::model::{DPS, number, signed_percent};
use crate::tools::registry::render;

const ROWS_IN_A_HEADLINE: usize = 4;
const LONGEST_HEADLINE: usize = 700;

/// Of a boss's hit.
fn survival(row: &Value) -> Option<String> {
    let verdict = |field: &str| {
        Some(match (row[field].as_bool()?, row[format!("worst_day_{field}")].as_bool()?) {
            (false, _) => "kills you",
            (true, false) => "kills you only on your worst day",
            (true, true) => "is survived",
        })
    };
    let uber = verdict("uber_survived").map(|verdict| format!("; the uber one {verdict}"));
    Some(format!("{} {}{}.", row["name"].as_str()?, verdict("survived")?, uber.unwrap_or_default()))
}

/// What a single what-if does to the stats that the question is about. Its own answer has only DPS and EHP.
fn named_changes(result: &Value, question: &Question) -> String {
    let Some([variant]) = result["variants"].as_array().map(Vec::as_slice) else { return String::new() };
    let named = question.metrics();
    let said = |row: &Value| {
        let (stat, [before, after]) =
            (row["stat"].as_str()?, [row["before"].as_f64()?, row["after"].as_f64()?].map(number));
        let is_of_room = stat.ends_with("Unreserved") && question.things.iter().any(|thing| thing.reserves());
        (stat != DPS && (is_of_room || named.iter().any(|name| name == stat)))
            .then(|| format!("{stat} {before} to {after}."))
    };
    let rows = variant["changes"].as_array().into_iter().flatten();
    rows.filter_map(said).take(ROWS_IN_A_HEADLINE).collect::<Vec<_>>().join(" ")
}

/// A result's own answer, or else the part of it that says the most; after the bosses that the question names.
pub fn take(tool: &str, result: &mut Value, question: &Question) -> String {
    let own = result.as_object_mut().and_then(|fields| fields.shift_remove("answer"));
    let rows = |list: &str| result[list].as_array().into_iter().flatten();
    let in_a_line = |row: &Value| {
        let mut fields = row.as_object().cloned().unwrap_or_default();
        let name =
            ["name", "stat"].iter().find_map(|name| Some(format!("{}: ", fields.shift_remove(*name)?.as_str()?)));
        fields.retain(|name, _| !["group", "main", "edits", "proposal"].contains(&name.as_str()));
        let figures = render::text(&fields.into()).replace(":\n", " ").replace(": ", " ").replace('\n', ", ");
        format!("{}{}.", name.unwrap_or_default(), shorten(&figures, LONGEST_HEADLINE))
    };
    let words_named = |row: &Value| {
        let name = words::plain(row["name"].as_str().unwrap_or_default());
        let is_telling = |word: &&str| word.len() > 3 && !words::is_everyday(word) && *word != "boss";
        name.split(' ')
            .filter(is_telling)
            .filter(|word| question.has(&format!("{}\\w*", word.trim_end_matches('s'))))
            .count()
    };
    let first =
        |rows: Vec<&Value>| rows.into_iter().take(ROWS_IN_A_HEADLINE).map(in_a_line).collect::<Vec<_>>().join(" ");
    let part = match tool {
        "get_stats" => in_a_line(&result["stats"]),
        "get_warnings" => rows("warnings").filter_map(Value::as_str).collect::<Vec<_>>().join(" "),
        // The review's own answer does not say how a figure stands among players'.
        "analyze_character" if !question.stats.is_empty() || question.has(words::OFFENSIVE) => {
            let name = if question.metrics().iter().all(|metric| is_of_offence(metric)) { "dps" } else { "ehp" };
            let said = |row: &Value| {
                let [own, typical] = [row["value"].as_f64()?, row["typical"].as_f64()?].map(number);
                Some(format!(
                    "In the standard fight its {} is {own}; players' median is {typical}.",
                    name.to_uppercase()
                ))
            };
            rows("measures").find(|row| row["name"] == name).and_then(said).unwrap_or_default()
        }
        "get_stat_weights" => {
            let said = |row: &Value| {
                Some(format!("{}: {}.", row["stat"].as_str()?, signed_percent(row["gain_percent"].as_f64()?)))
            };
            rows("results").filter_map(said).take(ROWS_IN_A_HEADLINE).collect::<Vec<_>>().join(" ")
        }
        "evaluate_scenarios" => {
            let brief = |row: &Value| json!({ "name": row["name"], "dps": row["dps"], "ehp": row["ehp"] });
            first(rows("scenarios").skip(1).map(brief).collect::<Vec<_>>().iter().collect())
        }
        "calculate_dps" => first(
            rows("skills")
                .filter(|row| question.names(&row["name"]) || row["main"] == true && question.damage_skills.is_empty())
                .collect(),
        ),
        "explain_defences" if question.has(words::OVER_TIME) => first(rows("over_time").collect()),
        "explain_defences" => {
            let all = || rows("bosses").chain(rows("over_time"));
            let most = all().map(words_named).max().unwrap_or(0).max(1);
            let named = all().filter(|row| words_named(row) == most).take(ROWS_IN_A_HEADLINE);
            named.map(|row| survival(row).unwrap_or_else(|| in_a_line(row))).collect::<Vec<_>>().join(" ")
        }
        _ => String::new(),
    };
    let named = if tool == "compare_changes" { named_changes(result, question) } else { String::new() };
    let headline = [part.as_str(), own.as_ref().and_then(Value::as_str).unwrap_or_default(), &named].join(" ");
    if headline.trim().is_empty() { format!("See the result of {tool}.") } else { headline.trim().to_owned() }
}
