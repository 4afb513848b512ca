//! Questions about the build as it is.

use serde_json::json;

use super::parsed::{MINIONS, Question, is_of_offence};
use super::stats::{CONDITIONS, MAP_MODS};
use super::steps::{Step, both, call, call_with, figures, say, stats};
use super::things::Kind;
use super::trials::variants;
use super::words::{BETTER, DEFENSIVE, OFFENSIVE, REMOVING, WHY};
use crate::judge::{Playstyle, USUAL_CAP};
use crate::model::{AFFLICTIONS, DPS, number};
use crate::tools::read::playstyle::PlaystyleReport;

pub const READY: &str =
    "ready|can|could|good|viable|ok|enough|possible|doable|handle|able|beat|stand a chance|how (?:\\w+ ){1,4}against";
pub const TOO_SLOW: &str = "takes? (?:forever|ages|too long)|clear\\w* is (?:\\w+ )?(?:fine|ok|good|great)|slow\\w*";

pub fn stat(question: &Question) -> Vec<Step> {
    let firsts: Vec<_> =
        question.stats.iter().filter_map(|(stat, _)| question.metrics_of(stat).into_iter().next()).collect();
    let is_of_another_skill =
        question.damage_skills.iter().any(|skill| skill.name != question.build.summary.main_skill.name);
    let Some(first) = firsts.first() else {
        return if question.stats.is_empty() {
            Vec::new()
        } else if !question.is_terse() {
            vec![Step::Unsure]
        } else {
            both(say("PoB calculates none of that for this build's main skill."), call("calculate_dps"))
        };
    };
    if let Some((metric, amount)) = question.target() {
        return both(figures(question), call_with("optimize_build", json!({ "targets": { metric: amount } })));
    }
    let raise = |tool| Step::Call(tool, json!({ "metric": first, "limit": 4 }));
    match () {
        () if question.is_a_choice() && question.has("better|best|more|worth") => vec![Step::Unsure],
        () if is_of_another_skill && is_of_offence(first) => call("calculate_dps"),
        () if question
            .has("(?:how|ways?) (?:do|can|to|should) (?:\\w+ ){0,2}(?:get|reach|cap|max)|more|higher|scale|increase|raise|boost|improve|want|fix|where (?:do|can) i|spec\\w* into") =>
        {
            both(figures(question), vec![raise("rank_passives"), raise("rank_gear_upgrades")])
        }
        // A breakdown says what a figure is made of, and not what happens to it in play.
        () if question.has("why") && question.has("when|while|after|keeps?|sometimes") => vec![Step::Unsure],
        () if question.has(WHY) => both(figures(question), call_with("explain_stat", json!({ "stat": first }))),
        () if question.has(OFFENSIVE) && question.asks_for_a_figure() => both(figures(question), call("calculate_dps")),
        () if question.has("enough|bad|low|ok|okay|fine|good|normal|problem|safe|cooked") && !question.has(MINIONS) => {
            both(figures(question), call("analyze_character"))
        }
        () if question.has(BETTER) || question.has("what (?:\\w+ ){0,2}(?:do|use|spend)$|how (?:do|can|to)") => {
            vec![Step::Unsure]
        }
        () if question.asks_for_a_figure() => figures(question),
        () if first == "Mana" && question.has("eat\\w*|burn\\w*|drain\\w*|all my|empty|dry") => mana(question),
        () => vec![Step::Unsure],
    }
}

pub fn ailments(question: &Question) -> Vec<Step> {
    let chances = AFFLICTIONS.map(|name| format!("{name}AvoidChance")).join(" ");
    let of_stuns = if question.has("stun\\w*") { figures(question) } else { Vec::new() };
    match question.has("(?:i|to) (?:heavy )?stun") {
        true => Vec::new(),
        false => both(
            both(of_stuns, stats(question, &format!("{chances} CorruptedBloodImmunity"))),
            call("explain_defences"),
        ),
    }
}

/// Of an encounter that PoB has no figures for.
pub fn readiness(_: &Question) -> Vec<Step> {
    let caveat =
        say("PoB has no figures for that content, so this is the build against other players' and against bosses.");
    both(caveat, both(call("analyze_character"), call("explain_defences")))
}

pub fn gaps(question: &Question) -> Vec<Step> {
    let first = question.metrics().into_iter().take(1).filter(|_| question.has("why"));
    let sources = first.map(|stat| Step::Call("explain_stat", json!({ "stat": stat }))).collect();
    let repair = call_with("fix_gaps", json!({ "chaos_resistance": question.has("chaos").then_some(USUAL_CAP) }));
    [figures(question), sources, repair].into_iter().flatten().collect()
}

pub fn damage(question: &Question) -> Vec<Step> {
    match () {
        () if question.damage_skills.len() > 1 && question.has("or|which") => call("calculate_dps"),
        () if question.is_a_choice() && !question.has("all") => vec![Step::Unsure],
        () if question.has(MINIONS) && !question.build.is_by_minion() => {
            let theirs = stats(question, "Minion.CombinedDPS Minion.AverageDamage Minion.Speed ActiveMinionLimit");
            if theirs.is_empty() { call("calculate_dps") } else { theirs }
        }
        () if question.has("get me to|reach|get to") => call("optimize_build"),
        () if question.has("total|with all|together|combined") && !question.has(BETTER) => {
            both(total_damage(question), playstyle(question))
        }
        () if question.has("count\\w*|includ\\w*|says|one (?:\\w+ )?or|all of them") => {
            both(playstyle(question), call("calculate_dps"))
        }
        () if question.has(BETTER)
            || question.has("low|bad|ass|trash|garbage|sucks?|zdps|wrong|right|meh|lacking|enough|weak|feels?") =>
        {
            // The review's first step may be for defence.
            [total_damage(question), call("rank_support_gems"), call("rank_passives"), call("analyze_character")]
                .into_iter()
                .flatten()
                .collect()
        }
        () if question.has(WHY) => both(call("calculate_dps"), call_with("explain_stat", json!({ "stat": DPS }))),
        () if question.asks_for_a_figure() => call("calculate_dps"),
        () => both(call("calculate_dps"), call("analyze_character")),
    }
}

fn total_damage(question: &Question) -> Vec<Step> {
    let total: f64 = Playstyle::of(question.build).damage.iter().map(|one| one.total()).sum();
    say(&format!("All damage skills together deal {} a second.", number(total)))
}

/// Each damage skill with its count and what it assumes, and what PoB cannot see.
pub fn playstyle(question: &Question) -> Vec<Step> {
    let style = PlaystyleReport::of(question.build);
    let skills: Vec<_> = style.damage_skills.iter().map(|skill| skill.line()).collect();
    say(format!("{}. {}", skills.join("; "), style.blind_spots.join(" ")).trim())
}

pub fn defences(question: &Question) -> Vec<Step> {
    if question.has(MINIONS) || question.build.is_by_minion() && !question.damage_skills.is_empty() {
        let theirs = "Minion.Life Minion.EnergyShield Minion.Armour Minion.FireResist Minion.ColdResist \
            Minion.LightningResist Minion.ChaosResist Minion.TotalEHP";
        Some(stats(question, theirs)).filter(|found| !found.is_empty()).unwrap_or(vec![Step::Unsure])
    } else if question.is_of_others_dying() {
        let theirs = "TotemLife TotemFireResist TotemColdResist TotemLightningResist TotemChaosResist";
        Some(stats(question, theirs)).filter(|found| !found.is_empty()).unwrap_or(vec![Step::Unsure])
    } else {
        both(figures(question), call("explain_defences"))
    }
}

pub fn bosses(question: &Question) -> Vec<Step> {
    match () {
        () if !question.stats.is_empty() && !question.has("enough|ready") && !question.has(DEFENSIVE) => Vec::new(),
        () if question.is_of_others_dying() && question.has(DEFENSIVE) => Vec::new(),
        () if question.has("how long") && question.has("kill|take") && !question.has("me") => both(
            say("PoB has no figure for a boss's life, only the damage a second against it."),
            call("evaluate_scenarios"),
        ),
        () if question.has("how long") => vec![Step::Unsure],
        () if question.has(MINIONS)
            || !question.damage_skills.is_empty() && question.has(DEFENSIVE) && question.build.is_by_minion() =>
        {
            Vec::new()
        }
        () if question.damage_skills.len() > 1 || !question.damage_skills.is_empty() && question.has("or") => {
            call("calculate_dps")
        }
        () if question.has(DEFENSIVE) => call("explain_defences"),
        () if question.has(OFFENSIVE) && question.has(BETTER)
            || question.has(TOO_SLOW)
            || question.has("fix|upgrad\\w*") =>
        {
            both(call("evaluate_scenarios"), call("analyze_character"))
        }
        () if question.has(OFFENSIVE) => call("evaluate_scenarios"),
        () if question.is_terse() || question.has(READY) => both(call("evaluate_scenarios"), call("explain_defences")),
        () => vec![Step::Unsure],
    }
}

pub fn map(question: &Question) -> Vec<Step> {
    let named = MAP_MODS.iter().filter(|(words, _)| question.has(words)).map(|(_, line)| *line).collect::<Vec<_>>();
    call_with("evaluate_map", json!({ "text": (!named.is_empty()).then(|| named.join("\n")) }))
}

pub fn mana(question: &Question) -> Vec<Step> {
    if !question.things.is_empty() {
        let stats = ["ManaPerSecondCost", "ManaRegenRecovery", "ManaLeechGainRate", "ManaUnreserved", DPS];
        return both(
            upkeep(question),
            call_with("compare_changes", json!({ "variants": variants(question), "stats": stats })),
        );
    }
    let costs = stats(question, "ManaCost ManaPerSecondCost ManaUnreserved ManaRegenRecovery ManaLeechGainRate");
    let more = call_with("rank_gear_upgrades", json!({ "metric": "ManaRegenRecovery", "limit": 3 }));
    let cheaper = call_with("rank_passives", json!({ "weights": { "ManaCost": -1 }, "limit": 3 }));
    let ways_out = if question.build.stat("ManaCost") > 0.0 {
        both(say("One change may not close the gap. These do the most:"), both(more, cheaper))
    } else {
        Vec::new()
    };
    both(both(upkeep(question), costs), ways_out)
}

pub fn sustain(question: &Question) -> Vec<Step> {
    if question.has("charges?|flasks?|rage") || CONDITIONS.iter().any(|(words, _)| question.has(words)) {
        return vec![Step::Unsure];
    }
    let recovery =
        "TotalNetRegen TotalBuildDegen LifePerSecondCost LifeRegenRecovery LifeLeechGainRate EnergyShieldRegenRecovery";
    let degeneration = match question.build.stat("TotalBuildDegen") > 0.0 {
        true => "Its own degeneration is sustained if TotalNetRegen is above 0.",
        false => "PoB finds no degeneration that the build causes itself.",
    };
    both(both(say(degeneration), upkeep(question)), stats(question, recovery))
}

fn upkeep(question: &Question) -> Vec<Step> {
    let lines = PlaystyleReport::of(question.build).upkeep;
    say(&match &lines[..] {
        [] => "PoB finds nothing that the build pays for each second.".to_owned(),
        lines => format!("The build spends {}. Flasks and kills are not counted.", lines.join(", and ")),
    })
}

pub fn prices(question: &Question) -> Vec<Step> {
    let names: Vec<_> =
        question.things.iter().filter(|thing| thing.kind <= Kind::Unique).map(|thing| &thing.name).collect();
    match (names.is_empty(), question.slot()) {
        _ if !question.stats.is_empty() || question.has(REMOVING) || question.has(OFFENSIVE) => Vec::new(),
        (true, Some(_)) => say(
            "Only uniques and gems have a price here, by their names. trade_search makes a link for items like a worn one.",
        ),
        (true, None) => call("price_check"),
        (false, _) => call_with("price_check", json!({ "names": names })),
    }
}
