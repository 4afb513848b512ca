//! Questions of the kind "which is best?".

use serde_json::json;

use super::parsed::Question;
use super::steps::{Step, both, call, call_with, for_each_goal, say};
use super::things::{Ascendancy, Kind};
use super::trials::without_each_aura;
use super::what_ifs::{curses, named};
use super::words::{BETTER, DEFENSIVE, GEM_UPGRADES, MONEY, OFFENSIVE, any_of};
use crate::model::{DPS, EHP, Game};
use crate::tools::advise::figures::points;

pub const GODS: &str = "pantheons?|brine king|lunaris|solaris|arakaali|abberath|gruthkul|yugul|shakari|tukohama|ralakesh|garukhan|ryslatha";
#[rustfmt::skip]
const OPTIONS: [(&str, &str); 13] = [
    ("timeless|lethal pride|glorious vanity|brutal restraint|militant faith|elegant hubris", "timeless"),
    ("clusters?(?: jewels?)?", "cluster_notable"), ("jewels?", "jewel"), ("tattoos?", "tattoo"), ("bandits?|alira|kraityn|oak", "bandit"),
    (GODS, "pantheon"), ("ascendanc\\w*|lab", "ascendancy"), ("runes?|soul cores?", "rune"),
    ("implicits?|eldritch|corrupt\\w*|enchant\\w*", "implicit"), ("flasks?|charms?", "flask"),
    ("auras?|heralds?|reservation|spirit (?:gems?|skills?|on|unused|spare|free|to spare|left\\w*)|(?:spare|free|unused|leftover|extra) spirit", "aura"), ("spectres?|companions?", "minion"),
    ("curses?|marks?", "curse"),
];

pub fn supports(question: &Question) -> Vec<Step> {
    let link = question.for_its_link(json!({}));
    match question.things.iter().find(|thing| thing.kind != Kind::Skill) {
        Some(own)
            if own.kind == Kind::Support
                && question.things.len() == 1
                && own.place.is_some()
                && question.has("what|which|is there")
                && question.has(BETTER) =>
        {
            both(named(question), call_with("rank_support_gems", link))
        }
        Some(_) => Vec::new(),
        None if question.has(GEM_UPGRADES) => Vec::new(),
        None if question.has("(?:what|which|show|list) (?:are |me )?my|am i (?:using|running)")
            && !question.has(BETTER) =>
        {
            call("get_skills")
        }
        None if question.has("weakest|worst|least|replac\\w*|drop|swap|sixth|6th|nothing|useless") => {
            call_with("rank_support_gems", link)
        }
        None => both(call_with("optimize_skills", link.clone()), call_with("rank_support_gems", link)),
    }
}

pub fn passives(question: &Question) -> Vec<Step> {
    let kinds = [("master(?:y|ies)", "mastery"), ("keystones?", "keystone")];
    let counted = any_of(r"(last|one|single|final|\d\d?) (?:more |new |passive |spare |skill )?(?:points?|levels?)")
        .captures(&question.text);
    let points_to_come = counted.map(|found| found[1].parse().unwrap_or(1_u32)).filter(|count| *count > 0);
    match () {
        () if question.has("how many|unspent") && !question.has("where|spend") && question.stats.is_empty() => {
            say(&points(question.build))
        }
        () if question.has("tree")
            && question.has("optimi\\w*|wrong|fix|improv\\w*|better|efficient|good|ok|path\\w*") =>
        {
            for_each_goal(question, "optimize_passive_tree", &json!({}))
        }
        () if let Some(count) = points_to_come => {
            let level = json!({ "op": "set_level", "level": (question.build.summary.level + count).min(100) });
            for_each_goal(
                question,
                "optimize_passive_tree",
                &json!({ "max_respec": 0, "points": count, "given": [level] }),
            )
        }
        () if question.has(BETTER) || question.has("where|spend|take|spec|missing|near\\w*|close|within|many|or") => {
            for_each_goal(question, "rank_passives", &json!({ "type": question.first(&kinds) }))
        }
        () if question.stats.is_empty() && question.has("list|do i have|(?:what|which) are my") => {
            call("get_passive_tree")
        }
        () => Vec::new(),
    }
}

pub fn refunds(question: &Question) -> Vec<Step> {
    match question.has("respec\\w*") && !question.has("points? back|free up|useless|wast\\w+|worst|weakest") {
        _ if !question.things.is_empty() => Vec::new(),
        true => for_each_goal(question, "optimize_passive_tree", &json!({})),
        false => call_with("rank_passives", json!({ "mode": "remove" })),
    }
}

pub fn gear(question: &Question) -> Vec<Step> {
    let slot = question.slot();
    let amount =
        any_of(MONEY).find_iter(&question.text).min_by_key(|sum| !sum.as_str().contains("div")).map(|sum| sum.as_str());
    let mut arguments = json!({ "slot": slot, "budget": amount });
    match () {
        // An item that is only described cannot be tried.
        () if question.has("if i (?:swap|switch|use|get|replace|change)|with \\+?\\d+\\S*|how (?:do i|to) craft") => {
            vec![Step::Unsure]
        }
        () if question.has("craft\\w*|bench") => {
            for_each_goal(question, "rank_gear_upgrades", &json!({ "slot": slot, "bench_only": question.has("bench") }))
        }
        () if question.has("uniques?") && question.has(&format!("{BETTER}|any|which")) => {
            for_each_goal(question, "rank_uniques", &arguments)
        }
        () if question.has("budget version|cheaper|on a budget") => {
            call_with("optimize_gear", json!({ "downgrade": true, "grade": "starter" }))
        }
        () if amount.is_some()
            || question.has(BETTER)
            || question.has("which slot|holding|bad|trash|ok|fine|spend") =>
        {
            if question.slots().len() > 1 {
                arguments["slot"] = json!(question.slots());
            }
            for_each_goal(question, "optimize_gear", &arguments)
        }
        () if question.stats.is_empty()
            && !question.has(OFFENSIVE)
            && question.has("(?:whats|what is|what are|show|list) (?:me |on )?my|am i (?:wearing|using)") =>
        {
            call_with("get_items", json!({ "filter": slot.and_then(|slot| slot.split(' ').next()) }))
        }
        () => Vec::new(),
    }
}

pub fn weights(question: &Question) -> Vec<Step> {
    match question.slot() {
        Some(slot) => both(
            for_each_goal(question, "get_stat_weights", &json!({ "slot": slot, "limit": 10 })),
            for_each_goal(question, "design_rare", &json!({ "slot": slot })),
        ),
        None if question.has("jewels?") => both(
            call_with("rank_options", json!({ "kind": "jewel" })),
            call_with("get_stat_weights", json!({ "limit": 10 })),
        ),
        None => for_each_goal(question, "get_stat_weights", &json!({ "limit": 10 })),
    }
}

/// One of another class would leave the tree without its start.
fn ascendancies(question: &Question) -> Vec<Step> {
    let foreign = question.ascendancies.iter().filter(|one| one.class != question.build.summary.class);
    let said = |one: &&Ascendancy| {
        let Ascendancy { name, class } = one;
        Step::Say(format!("{name} is for the class {class}, so it takes a new character. create_build makes one."))
    };
    both(foreign.map(said).collect(), for_each_goal(question, "rank_options", &json!({ "kind": "ascendancy" })))
}

pub fn options(question: &Question) -> Vec<Step> {
    let is_poe2 = question.build.game == Game::Poe2;
    match question.first(&OPTIONS) {
        Some("ascendancy") if question.has("how (?:do|can|to)") => Vec::new(),
        Some("ascendancy") => ascendancies(question),
        _ if !question.has(BETTER) && !question.has("which|what|fit|another|drop|use|run|alira|kraityn|oak") && !question.has(GODS) => Vec::new(),
        Some("minion") if !question.stats.is_empty() || question.has("many") || question.has(DEFENSIVE) => Vec::new(),
        None => Vec::new(),
        Some("curse") => curses(question),
        Some("timeless") => call("search_timeless_jewels"),
        Some("aura")
            if question.has("(?:dont|doesnt|cant|wont|not) fit|over ?reserv\\w*|(?:which|what) (?:\\w+ ){0,4}(?:drop|least|worst|weakest)") =>
        {
            let stats = [DPS, EHP, if is_poe2 { "SpiritUnreserved" } else { "ManaUnreserved" }];
            call_with("compare_changes", json!({ "variants": without_each_aura(question), "stats": stats }))
        }
        Some("aura") => call_with("rank_options", json!({ "kind": if is_poe2 { "spirit" } else { "aura" } })),
        Some(kind) => for_each_goal(
            question,
            "rank_options",
            &json!({ "kind": kind, "slot": question.slot().filter(|_| ["implicit", "rune"].contains(&kind)) }),
        ),
    }
}
