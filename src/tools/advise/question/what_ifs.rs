//! Questions of the kind "what if?": about a named thing, a stat, a condition or a mechanism.

use serde_json::{Value, json};

use super::parsed::Question;
use super::stats::CONDITIONS;
use super::steps::{Step, both, call, call_with, compare, figures, say, stats};
use super::things::{Kind, Place, Thing};
use super::trials::{self, variant};
use super::words::{CHOOSING, DEFENSIVE, OFFENSIVE, REMOVING, TRYING, WHY, any_of};
use crate::bridge::review::Condition;
use crate::model::{DPS, Game};

const TAKING: &str =
    "have|take|taking|allocate|anoint\\w*|instil\\w*|grab|get|spec|path|worth|good|or|what(?:s| is| does) _";
const THAN_ITS_ABSENCE: &str =
    "rare|off|down|keep|replace\\w*|else|better one|(?:what|the one) i have|current\\w*|mine";
const TAKEN_FOR_ITS_OWN: &str =
    "do i (?:have|use|run)|am i (?:using|running)|doing|giving|counted|includ\\w*|why|with _ up";
const MOST_VARIANTS: usize = 20;
const HIGHEST_GEM_LEVEL: u32 = 30;
/// In percent: from here a build counts as built on critical strikes, and a plan for them aims at the second.
const CRIT_BUILD: (f64, f64) = (35.0, 60.0);
/// Taken alone, these say nothing of what they are worth.
const NEED_REPAIRS: [&str; 4] = ["Chaos Inoculation", "Eldritch Battery", "Blood Magic", "Mind Over Matter"];

/// A question about gems, uniques or passives by name.
pub fn named(question: &Question) -> Vec<Step> {
    let Some(first) = question.things.first() else { return Vec::new() };
    let (is_alone, are_own) = (question.things.len() == 1, question.things.iter().all(|thing| thing.place.is_some()));
    let deals_damage =
        |thing: &&Thing| thing.kind == Kind::Skill && question.build.stat(&format!("{}.{DPS}", thing.name)) > 0.0;
    let is_a_sentence = !question.is_terse();
    // Set against something that has no name here, such as "a +3 bow".
    let is_set_against_nothing = question
        .has("(?:or|than|instead of|place of|over) (?:a |my |the |just )?[^_ ]\\S*|_ or")
        && question.damage_skills.is_empty()
        && question.slot().is_none()
        && !question.has(THAN_ITS_ABSENCE);
    let is_half_understood =
        is_alone && (is_set_against_nothing || question.has("or|for|than|instead|with") && question.text.contains('+'));
    match () {
        () if is_alone && first.kind <= Kind::Support && question.has(r"level \d+|_ (?:to )?\d+|\d+ _") => {
            levels(question, first)
        }
        // The build lacks it already, and has no setting of that name.
        () if is_alone && !are_own && question.has("without _") && trials::variants(question).is_empty() => {
            say(&format!("The build does not use {}.", first.name))
        }
        // A notable may have a plain word for its name.
        () if is_alone && first.kind == Kind::Notable && !are_own && !question.has(TAKING) => Vec::new(),
        // Words that happen to be a name, as in "my mana drains".
        () if !are_own
            && first.kind == Kind::Skill
            && is_a_sentence
            && !question.has(CHOOSING)
            && !question.has(TRYING)
            && !question.has(TAKING)
            && !question.has("go|try\\w*|use|using|about|get|have|room|squeeze|compar\\w*") =>
        {
            vec![Step::Unsure]
        }
        // Its own figures are asked for, and not its worth.
        () if question.other_skill().is_some() && !question.stats.is_empty() && !question.has(TRYING) => Vec::new(),
        () if question.stats.is_empty() && question.has("how (?:long|often|many|(?:\\w+ ){1,3}more _)") => {
            vec![Step::Unsure]
        }
        () if question.has("how (?:do|can|to) (?:i )?(?:get|apply|keep|sustain|use)") => vec![Step::Unsure],
        () if first.kind == Kind::Unique && question.has("anoint\\w*|oils?|instil\\w*") => Vec::new(),
        () if is_half_understood || question.is_of_others_dying() && question.has(DEFENSIVE) => vec![Step::Unsure],
        // What the build lacks as a gem, it may have as an effect.
        () if first.place.is_none() && question.has("counted|includ\\w*") => vec![Step::Unsure],
        () if are_own
            && question.things.iter().all(deals_damage)
            && !question.has(REMOVING)
            && !question.has("worth") =>
        {
            if question.has(OFFENSIVE) || question.has("or") {
                call("calculate_dps")
            } else {
                vec![Step::Unsure]
            }
        }
        // The thing is only the setting, as in "how many arrows with Dying Sun up?".
        () if are_own && !question.has(TRYING) && !question.has(OFFENSIVE) && !question.has(TAKEN_FOR_ITS_OWN)
            || are_own && question.has("with _") && !question.stats.is_empty() =>
        {
            match (first.kind, Some(rolls(question)).filter(|_| question.has("gives?|or|scal\\w+|worth"))) {
                (Kind::Skill, _) if !question.stats.is_empty() && !question.has("with _") => vec![Step::Unsure],
                (_, Some(tried)) if !tried.is_empty() => tried,
                _ if question.stats.is_empty() && is_a_sentence => Vec::new(),
                _ => both(both(figures(question), compare(question, trials::variants(question))), texts(question)),
            }
        }
        () => {
            let texts =
                if question.has("what(?:s| is| does)? _|do|doing|work\\w*|why") { texts(question) } else { Vec::new() };
            [presence(question), compare(question, trials::variants(question)), texts, others_like(question, first)]
                .into_iter()
                .flatten()
                .collect()
        }
    }
}

/// Whether the build has each thing, where the question asks that or takes it for granted.
fn presence(question: &Question) -> Vec<Step> {
    let is_asked = question.has("^(?:do i (?:have|use|run)|am i (?:using|running))");
    let said = |thing: &&Thing| match thing.place {
        Some(_) => is_asked.then(|| format!("The build has {}.", thing.name)),
        None => question.has(TAKEN_FOR_ITS_OWN).then(|| format!("The build does not have {}.", thing.name)),
    };
    question.things.iter().filter_map(said).map(Step::Say).collect()
}

/// What is true of the things and stats that a question names, whatever it asks of them.
pub fn background(question: &Question) -> Vec<Step> {
    let own = question.things.iter().copied().filter(|thing| thing.place.is_some());
    let without = own.filter_map(trials::without).chain(trials::without_conditions(question)).collect();
    let skills = if question.damage_skills.is_empty() { Vec::new() } else { call("calculate_dps") };
    [figures(question), compare(question, without), skills, texts(question)].into_iter().flatten().collect()
}

/// The values of the ticked conditions that a question names, and the build without them.
pub fn settings(question: &Question) -> Vec<Step> {
    let said = |one: &Condition| Step::Say(format!("The setting \"{}\" is {}.", one.label, one.value));
    let values = trials::conditions_in(question).into_iter().map(said).collect();
    both(values, compare(question, trials::without_conditions(question)))
}

/// The best of a worn unique's variants, among all else that fits there.
pub fn variants_of_a_unique(question: &Question) -> Vec<Step> {
    match question.things[..] {
        [Thing { place: Some(Place::Slot(slot)), .. }] => call_with("rank_uniques", json!({ "slot": slot })),
        _ => Vec::new(),
    }
}

/// Each curse and mark, in place of the build's first if it has one.
pub fn curses(question: &Question) -> Vec<Step> {
    let is_a_curse = |thing: &&Thing| {
        thing.kind == Kind::Skill
            && thing.detail.split(", ").any(|tag| ["Hex", "Curse", "Mark"].contains(&tag))
            && !thing.name.contains(" of ")
            && !thing.name.starts_with("Vaal ")
    };
    let (own, others): (Vec<&Thing>, Vec<_>) =
        question.known.things.iter().filter(is_a_curse).partition(|one| one.place.is_some());
    let tried = |new: &Thing| match own.first() {
        Some(old) => trials::exchange(old, new, question),
        None => Some(trials::with(new, question)),
    };
    let new = others.into_iter().filter(|new| own.iter().all(|old| old.name != new.name));
    compare(question, new.filter_map(tried).take(MOST_VARIANTS).collect())
}

fn texts(question: &Question) -> Vec<Step> {
    let described = question.things.iter().filter(|thing| !thing.text.is_empty());
    described.map(|thing| Step::Say(format!("{}: {}", thing.name, thing.text))).collect()
}

/// The gem at each level that the question names. Path of Exile 2's supports have tiers instead, each a gem of its own.
fn levels(question: &Question, gem: &Thing) -> Vec<Step> {
    let (Some(Place::Group(group)), false) =
        (&gem.place, gem.kind == Kind::Support && question.build.game == Game::Poe2)
    else {
        return if question.has(r"\d (?:or|over) \d") {
            vec![Step::Unsure]
        } else {
            compare(question, trials::variants(question))
        };
    };
    let at = |level: u32| {
        variant(
            format!("{} at level {level}", gem.name),
            vec![json!({ "op": "set_gem", "group": group, "gem": gem.name, "level": level })],
        )
    };
    let levels: Vec<_> = question
        .text
        .split(' ')
        .filter_map(|word| word.parse().ok())
        .filter(|level| (1..=HIGHEST_GEM_LEVEL).contains(level))
        .collect();
    both(compare(question, levels.into_iter().map(at).collect()), compare(question, trials::variants(question)))
}

/// What a named gem's level or quality gives, or else the best upgrade of any gem.
pub fn gem_upgrades(question: &Question) -> Vec<Step> {
    let raised = |gem: &&Thing| {
        let Some(Place::Group(group)) = gem.place else { return None };
        let (field, value) = if question.has("quality|gcps?|gemcutters?") { ("quality", 20) } else { ("level", 21) };
        let edit = json!({ "op": "set_gem", "group": group, "gem": gem.name, field: value });
        Some((variant(format!("{} at {field} {value}", gem.name), vec![edit]), format!("{}.{DPS}", gem.name)))
    };
    let (variants, stats): (Vec<_>, Vec<_>) = question.damage_skills.iter().filter_map(raised).unzip();
    match () {
        () if question.text.contains('+') => Vec::new(),
        () if variants.is_empty() => call_with("rank_options", json!({ "kind": "gem_upgrade" })),
        () => call_with("compare_changes", json!({ "variants": variants, "stats": stats })),
    }
}

/// What else could take its place, if that is asked; and a keystone that changes how a build works, with its repairs.
fn others_like(question: &Question, thing: &Thing) -> Vec<Step> {
    let is_asked = question.things.len() == 1
        && question.has("or|better|best|replace\\w*|swap|instead|alternatives?|upgrade|which");
    match (&thing.place, thing.kind) {
        (None, Kind::Keystone) if NEED_REPAIRS.contains(&thing.name.as_str()) => {
            let given = json!({ "given": [{ "op": "allocate_node", "node": thing.detail }], "goal": "balanced" });
            both(say("With the rest of the build fitted to it:"), call_with("optimize_build", given))
        }
        (None, Kind::Skill) if question.things.len() == 1 && question.has("auras?|heralds?|drop") => {
            let reserved = question.known.things.iter().filter(|own| own.reserves());
            compare(question, reserved.filter_map(|own| trials::exchange(own, thing, question)).collect())
        }
        _ if !is_asked => Vec::new(),
        (Some(Place::Granted), _) => call("rank_anoints"),
        (Some(Place::Slot(slot)), _) if trials::is_gear(slot) => both(
            call_with("design_rare", json!({ "slot": slot })),
            call_with("rank_uniques", json!({ "slot": slot, "limit": 3 })),
        ),
        (Some(Place::Group(group)), Kind::Support) => call_with("rank_support_gems", json!({ "group": group })),
        _ => Vec::new(),
    }
}

pub fn rolls(question: &Question) -> Vec<Step> {
    let lines = if question.has("if") && question.has("negative") { Vec::new() } else { question.lines() };
    if question.is_a_choice() && lines.len() < 2
        || question.has(WHY)
        || question.target().is_some()
        || question.has("(?:which|what) (?:\\w+ ){0,2}gives?")
    {
        return Vec::new();
    }
    let tried =
        lines.into_iter().map(|line| variant(line.clone(), vec![json!({ "op": "add_custom_mod", "text": line })]));
    let tried = compare(question, tried.collect());
    let is_of_the_tree = question.has("spec\\w*|invest\\w*|points|nodes?");
    let on_the_tree = question.metrics().into_iter().take(1).filter(|_| is_of_the_tree);
    let on_the_tree = on_the_tree.map(|stat| Step::Call("rank_passives", json!({ "metric": stat, "limit": 4 })));
    if tried.is_empty() { tried } else { both(both(tried, figures(question)), on_the_tree.collect()) }
}

pub fn conditions(question: &Question) -> Vec<Step> {
    if question.has("how (?:do|can|to)") {
        return vec![Step::Unsure];
    }
    let named = CONDITIONS.iter().filter(|(words, _)| question.has(words));
    let both_ways = named.flat_map(|(words, key)| {
        let typed = any_of(words).find(&question.text).map_or("", |found| found.as_str());
        [("With", true), ("Without", false)].map(|(label, value)| {
            variant(format!("{label} {typed}"), vec![json!({ "op": "set_config", "key": key, "value": value })])
        })
    });
    compare(question, both_ways.collect())
}

/// Both ways get a plan, so that neither is set against a build that nobody has improved.
pub fn crit(question: &Question) -> Vec<Step> {
    if !question.has("go|going|to|into|non|drop|build|version|worth") || question.stats.len() > 1 {
        return Vec::new();
    }
    let chance = question.metrics().first().cloned().unwrap_or_else(|| "CritChance".into());
    let plan = |mut arguments: Value| {
        arguments["max_respec"] = json!(40);
        call_with("optimize_passive_tree", arguments)
    };
    if question.build.stat(&chance) >= CRIT_BUILD.0 {
        let never = variant(
            "Without critical hits".into(),
            vec![json!({ "op": "add_custom_mod", "text": "Never deal Critical Strikes" })],
        );
        return [
            say("The build is built on critical hits already."),
            figures(question),
            compare(question, vec![never]),
        ]
        .into_iter()
        .flatten()
        .collect();
    }
    let with_crit = both(
        say(&format!("A respec for {}% critical chance:", CRIT_BUILD.1)),
        plan(json!({ "targets": { chance: CRIT_BUILD.1 } })),
    );
    both(with_crit, both(say("The best respec of that size, of any kind:"), plan(json!({}))))
}

/// The build without all that the question names at once, and against uber bosses if it names those.
pub fn handicapped(question: &Question) -> Vec<Step> {
    let is_named =
        |words: &str| question.has(words) || words.contains("charges") && question.has("(?:no|or|and|without) charges");
    let off = |key: &str| json!({ "op": "set_config", "key": key });
    let ticks: Vec<_> = CONDITIONS.iter().filter(|(words, _)| is_named(words)).map(|(_, key)| off(key)).collect();
    let settings = trials::conditions_in(question).into_iter().map(|one| off(&one.key)).collect();
    let flasks = if question.has("flasks?") { trials::flasks_down(question) } else { Vec::new() };
    let things: Vec<_> = question.things.iter().filter_map(|thing| trials::removal(thing)).collect();
    let ubers = Vec::from_iter(
        question.has("ubers?").then(|| json!({ "op": "set_config", "key": "enemyIsBoss", "value": "Uber" })),
    );
    let label = if ubers.is_empty() { "Without all of that" } else { "Against an uber boss, without all of that" };
    let parts = [ticks, settings, flasks, things, ubers];
    match parts.iter().filter(|edits| !edits.is_empty()).count() {
        0 | 1 => Vec::new(),
        _ => both(stats(question, DPS), compare(question, vec![variant(label.into(), parts.concat())])),
    }
}

pub fn flasks(question: &Question) -> Vec<Step> {
    let off = trials::flasks_down(question);
    let down = (!off.is_empty() && !question.has("uptime")).then(|| variant("With flasks down".into(), off));
    if question.things.is_empty() {
        let is_of_defence = question.stats.is_empty() && !question.has(OFFENSIVE) || down.is_none();
        both(compare(question, Vec::from_iter(down)), if is_of_defence { call("explain_defences") } else { Vec::new() })
    } else {
        Vec::new()
    }
}

pub fn jewels(question: &Question) -> Vec<Step> {
    let without = |(slot, name): &(String, String)| {
        variant(format!("Without {name} in {slot}"), vec![json!({ "op": "unequip_slot", "slot": slot })])
    };
    compare(question, question.known.jewels.iter().take(MOST_VARIANTS).map(without).collect())
}
