//! Chooses tools by a question's words, for when there is no model to ask. The first rule that fits answers. With too
//! many words that nothing here knows, none does, as the question may well be another.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::parsed::{MINIONS, Question};
use super::stats::CONDITIONS;
use super::things::{Kind, Place, Thing};
use super::trials::{self, variant};
use super::words::{any_of, is_everyday, plain};
use crate::model::{DPS, EHP, Game, HEADLINES};
use crate::tools::advise::figures::points;
use crate::tools::read::playstyle::PlaystyleReport;

const MOST_OFFERED: usize = 3;
const MOST_JEWELS: usize = 20;
/// In percent: from here a build counts as built on critical strikes, and a plan for them aims at the second.
const CRIT_BUILD: (f64, f64) = (35.0, 60.0);

const BETTER: &str = "best|better|upgrad\\w*|improv\\w*|should|recommend\\w*|suggest\\w*|replac\\w*|optimi\\w*|weakest\
    |worst|next|more|increase|boost|raise|buy|worth|swap\\w*|need|rank\\w*|good|want|put|pick|fix|scale|push|higher|ideas?|cheapest";
const DEFENSIVE: &str = "defence|ehp|tank\\w*|surviv\\w*|di(?:e|es|ed)|dying|deaths?|squish\\w*|(?:one|1) ?(?:shot|tap)\\w*\
    |rip\\w*|melt\\w*|kill(?:s|ing) me|paper|facetank\\w*|fall over|killing me|hardcore|tak\\w* (?:\\w+ ){0,3}damage|mitigat\\w*";
const BOSSES: &str =
    "boss\\w*|ubers?|pinnacles?|shaper|sirus|maven|atziri|exarch|eater|elder|cortex|arbiter|xesht|olroth";
const OFFENSIVE: &str = "dps|damage|offen[cs]\\w*|single target|how hard";
const CHOOSING: &str = "or|instead|than|beats?|swap\\w*|switch\\w*|replac\\w*|drop\\w*|remov\\w*|lose|without|worth\
    |add\\w*|allocate|equip\\w*|wear\\w*|fit|if|should|good|work\\w*|doing|does|do|gives?|matter|useful|useless|better|need\\w*";
pub const OVER_TIME: &str = "dots?|degens?|damage over time|ground|beams?";
const REMOVING: &str = "without|drop\\w*|remov\\w*|lose|unsocket|unequip|off|take out|cut|ditch";
const TRYING: &str = "without|drop\\w*|remov\\w*|lose|unsocket|unequip|off|out|cut|ditch|or|than|instead|over|beats?|swap\\w*\
    |switch\\w*|replac\\w*|worth|keep|need\\w*|good|bad|bait|trash|useful|useless|pointless|better|best|matter|working|gain|adds?\
    |gives?|giving|carrying|from _|_ (?:\\w+ ){0,2}(?:do|does|doing)|what(?:s| is) _";
const WHY: &str = "where|why|breakdown|break down|explain|sources?|comes? from|coming from";
const TREE: &str = "passives?|notables?|nodes?|keystones?|master(?:y|ies)|tree|points?|path\\w*";
#[rustfmt::skip]
const OPTIONS: [(&str, &str); 13] = [
    ("timeless|lethal pride|glorious vanity|brutal restraint|militant faith|elegant hubris", "timeless"),
    ("clusters?(?: jewels?)?", "cluster_notable"), ("jewels?", "jewel"), ("tattoos?", "tattoo"), ("bandits?", "bandit"),
    ("pantheons?", "pantheon"), ("ascendanc\\w*|lab", "ascendancy"), ("runes?|soul cores?", "rune"),
    ("implicits?|eldritch|corrupt\\w*|enchant\\w*", "implicit"), ("flasks?|charms?", "flask"),
    ("auras?|heralds?|reservation|spirit (?:gems?|skills?|on)", "aura"), ("spectres?|companions?", "minion"),
    ("curses?|marks?", "curse"),
];

pub enum Step {
    /// A tool and its arguments.
    Call(&'static str, Value),
    Say(String),
    /// The rule knows the subject, but not what is asked of it. No later rule may take the question for its own.
    Unsure,
}

struct Rule {
    /// What it answers, as a player might ask.
    question: &'static str,
    /// Of each, one alternative must be there.
    needs: &'static [&'static str],
    most_unknown: usize,
    /// Nothing if the rule does not fit after all.
    steps: fn(&Question) -> Vec<Step>,
}

const fn rule(
    question: &'static str,
    needs: &'static [&'static str],
    most_unknown: usize,
    steps: fn(&Question) -> Vec<Step>,
) -> Rule {
    Rule { question, needs, most_unknown, steps }
}

#[rustfmt::skip]
const RULES: &[Rule] = &[
    rule("", &["mtx|cosmetics?|skins?|fps|lag\\w*|ping|crash\\w*|disconnect\\w*|servers?|atlas|scarabs?|loot filter|filter|stash tabs?|carry|carries|guild|drop rates?|drops? from|where (?:\\w+ ){0,4}(?:drops?|farm)|farm\\w* (?:strat\\w*|currency)|strats?|(?:div|currency|profit) (?:per |an )?(?:hr|hour)|next (?:lea\\w+|patch)|league (?:start|end)s?|get nerfed|ggg|what killed|last night|yesterday|controller|lore|stutter\\w*|streamers?|my friend|wearing in game"], 9,
        |_| say("Path of Building cannot tell that. It calculates a build's stats, and knows nothing of the rest of the game.")),
    rule("What are my uniques worth?", &["prices?|sell\\w*|how (?:much|many) (?:div\\w*|chaos orbs?|exalts?)|(?:whats|what is|what are|how much is|how much are) (?:\\w+ ){0,3}worth$|(?:build|gear|_) costs?"], 1, prices),
    rule("Which map mods must I avoid?", &["map (?:mod\\w*|affix\\w*)|waystones?|maps? (?:\\w+ ){0,2}(?:runnable|doable|safe)|(?:cannot|cant) (?:leech|regeneration)|reflect\\w*|(?:no|less|reduced) (?:regeneration|leech|recovery)|brick\\w*|regex|mods (?:\\w+ ){0,4}(?:avoid|run|skip)|minus max"], 2, |_| call("evaluate_map")),
    rule("How do I level this build?", &["levelling|level (?:this|it|up as|with|as)|from (?:act|level) \\d+|campaign|acts"], 1, |_| call("plan_leveling")),
    rule("Show me my tree.", &["show|see|view|picture|visual\\w*|draw|link", "tree|page"], 1, |_| call("view_build")),
    rule("", &["export|share code|pob code|pastebin|save (?:it|this|my)"], 1, |_| say("A question writes nothing. export_build and save_to_pob hand the build back.")),
    rule("", &["(?:make|create|design) (?:me )?an? (?:\\w+ ){0,3}build"], 1, |_| say("A question opens no build. create_build makes one for a skill.")),
    rule("What else could I play?", &["(?:other|another|different|which|better) (?:main )?skills?|else (?:could|can|should) i play|skill swap|(?:swap|switch|change) skills?|reroll"], 2,
        |_| call_with("rank_options", json!({ "kind": "skill" }))),
    rule("What did the patch do to my build?", &["patch\\w*|nerf\\w*|(?:last|new|this|previous) league|out ?dated"], 1, |_| call("analyze_character")),
    rule("Are my loadouts in order?", &["loadouts?"], 1, |_| call_with("get_warnings", json!({ "loadouts": true }))),
    rule("Should I go crit?", &["(?:go|going|switch to|swap to|into|scale|invest in) (?:non )?crit|non crit|crit (?:or|build|version|worth)|drop crit"], 1, crit),
    rule("Is low life worth it?", &["(?:go|going|switch to|swap to|worth) low life|low life (?:or|worth|better|version)"], 2,
        |_| call_with("optimize_build", json!({ "given": [{ "op": "allocate_node", "node": "Pain Attunement" }] }))),
    rule("Why do I run out of mana?", &["oom|(?:out of|no) mana|mana (?:\\w+ ){0,2}(?:sustain|issues?|problems?|starv\\w*|drain\\w*|empty|gone|runs? out|sucks)|sustain\\w* (?:\\w+ ){0,2}(?:mana|costs?)"], 2, mana),
    rule("Do I outregenerate my degeneration?", &["sustain\\w*|degen\\w*|burn\\w* (?:myself|to death)|out ?regen\\w*"], 1, sustain),
    rule("Which of my passives are wasted?", &["respec\\w*|refund\\w*|unallocate|points? back|free up|(?:wasted?|useless|worst|weakest|dead|cut|save|drop|spare) (?:\\w+ ){0,2}(?:points?|nodes?|passives?|notables?)|(?:points?|nodes?|passives?) (?:\\w+ ){0,3}(?:wasted|useless|nothing|drop|cut|least)"], 1, refunds),
    rule("How often does my trigger fire?", &["procs?|proccing|trigger\\w*", "often|rate|per second|many|fast|cap\\w*|breakpoints?"], 1, playstyle),
    rule("What do my flasks give, and how long are they up?", &["flasks?|charms?", "down|off|without|no|uptime|run out|rel(?:y|iant)"], 1, flasks),
    rule("Which supports are best?", &["supports?|links?|linked|[456]l|[456] link|sixth|6th|(?:which|what|real|better|weakest|worst|best) gems?"], 1, supports),
    rule("Which of my jewels gives the least?", &["jewels?", "useless|worst|weakest|least|drop|carrying"], 1, jewels),
    rule("Is Inspiration better than Spell Echo?", &["_"], 1, named),
    rule("What should I anoint?", &["anoint\\w*|oils?|instil\\w*"], 1, |q| for_each_goal(q, "rank_anoints", &json!({}))),
    rule("Which gem should I level or give quality first?", &["21|quality|gcps?|gemcutters?|level up|corrupt\\w* gems?"], 3,
        |q| if q.text.contains('+') { Vec::new() } else { call_with("rank_options", json!({ "kind": "gem_upgrade" })) }),
    rule("What do power charges give me?", &["charges?|frenzies|onslaught|shocked|fortify", "with|without|or|gives?|worth|add|lose|from"], 1, conditions),
    rule("Am I immune to ailments?", &["immun\\w*|ailments?|(?:get|getting|be|being|got) (?:frozen|stunned|shocked|chilled|ignited|poisoned)|stun\\w*|corrupted blood|avoidance"], 1, |_| call("explain_defences")),
    rule("Is attack speed or crit chance worth more?", &["or|than|worth|do(?:es|ing)? (?:anything|nothing|much)|matter|gives?|scal\\w+|need more|useful|help|benefit|gain|if i (?:get|add|had|got)|more \\w+ more|another|\\d gem levels|bother"], 1, rolls),
    rule("Which stats should I look for?", &["stat (?:weights?|prio\\w*)|(?:which|what|best) (?:stats?|mods?|affix\\w*)|look for|prioriti[sz]e|scales? (?:\\w+ ){0,2}(?:best|most|with)|stack"], 1, weights),
    rule("Which aura, flask, jewel or rune is best?", &["timeless|clusters?|jewels?|tattoos?|bandits?|pantheons?|ascendanc\\w*|lab|runes?|soul cores?|implicits?|eldritch|corrupt\\w*|enchant\\w*|flasks?|charms?|auras?|heralds?|spirit (?:gems?|skills?|on)|spectres?|companions?|curses?|marks?"], 1, options),
    rule("How do I cap my resistances?", &["fix\\w*|(?:to|i) cap|reach|meet|scuffed|under cap|not capped|short|missing", "resistance|attributes?|requirements?|strength|dexterity|intelligence"], 3,
        |q| [figures(q), call("fix_gaps")].into_iter().flatten().collect()),
    rule("Where do my next passive points go?", &[TREE], 1, passives),
    rule("Is my DPS inflated?", &["inflat\\w*|realistic|honest|fake|legit|config\\w*|conditions?|warrior\\w*|padd\\w*|ticked|lying|dps real|in game"], 1, |_| call("audit_config")),
    rule("Can I do bosses?", &[BOSSES], 1, bosses),
    rule("Which item should I replace first?", &["gear|items?|equipment|wear\\w*|buy|craft\\w*|bench|uniques?|slots?|rares?|helmet|body|gloves?|boots?|belt|amulet|rings?|off ?hand|quiver|focus|(?:my|a|new) shield|weapons?|wands?|bow|crossbow|swords?|axes?|maces?|staff|quarterstaff|sceptres?|daggers?|claws?|spear|upgrades?|budget|div(?:ine)?s?"], 1, gear),
    rule("How many minions do I have?", &["many|max|limit|count|cap", "minions?|zombies?|spectres?|skeletons?|golems?|totems?|_"], 1,
        |q| if q.stats.is_empty() && q.has("many|max|limit|count") { playstyle(q) } else { Vec::new() }),
    rule("Why do I die?", &[DEFENSIVE], 1, defences),
    rule("How much life do I have, and where is it from?", &[], 0, stat),
    rule("What is my DPS, and how do I raise it?", &[OFFENSIVE], 0, damage),
    rule("What is wrong with this build?", &["wrong|warnings?|problems?|issues?|broken|mistakes?|red flags?|missing|mess\\w*"], 1,
        |_| [call("get_warnings"), call("analyze_character")].into_iter().flatten().collect()),
    rule("Optimise my build.", &["optimi[sz]e|min ?max\\w*|get me to|fix (?:my|this|it)"], 1, |_| call("optimize_build")),
    rule("What should I do next?", &["rate|review|roast|analy[sz]\\w*|score|tier|viable|weak\\w*|strengths|thoughts|tips|advice|improv\\w*|next|now what|what now|stuck|bricked|cooked|(?:is|hows|how is|how good is) (?:my|this) (?:build|char\\w*)|any good"], 1, |_| call("analyze_character")),
    rule("Summarise this build.", &["summar\\w*|overview|(?:what|which) (?:level|class)|main skill|how does (?:this|my) build|about (?:this|my) (?:build|character)"], 1, |q| both(playstyle(q), call("get_build_summary"))),
];

/// The words that some rule looks for.
pub fn topics() -> impl Iterator<Item = &'static str> {
    let needs: indexmap::IndexSet<_> = RULES.iter().flat_map(|rule| rule.needs).copied().collect();
    needs.into_iter().chain([BETTER, CHOOSING, TRYING, WHY, OVER_TIME, "gems?|ready|avoid|level"])
}

/// What to do, or else the nearest questions that have an answer.
pub fn route(question: &Question) -> Result<Vec<Step>, Vec<&'static str>> {
    let fitting = RULES.iter().filter(|rule| rule.needs.iter().all(|words| question.has(words)));
    let mut fitting = fitting.map(|rule| (rule, (rule.steps)(question))).filter(|(_, steps)| !steps.is_empty());
    let first = match fitting.next() {
        Some((rule, steps)) if question.unknown.len() <= rule.most_unknown && !matches!(steps[0], Step::Unsure) => {
            return Ok(steps);
        }
        first => first,
    };
    let shared =
        |rule: &Rule| plain(rule.question).split(' ').filter(|word| !is_everyday(word) && question.has(word)).count();
    let mut others: Vec<_> = RULES.iter().rev().collect();
    others.sort_by_key(|rule| Reverse(shared(rule)));
    let nearest = first.into_iter().chain(fitting).map(|(rule, _)| rule).chain(others).map(|rule| rule.question);
    let nearest: indexmap::IndexSet<_> = nearest.filter(|question| !question.is_empty()).collect();
    Err(nearest.into_iter().take(MOST_OFFERED).collect())
}

fn call(tool: &'static str) -> Vec<Step> {
    call_with(tool, json!({}))
}

fn call_with(tool: &'static str, arguments: Value) -> Vec<Step> {
    vec![Step::Call(tool, arguments)]
}

fn say(text: &str) -> Vec<Step> {
    vec![Step::Say(text.to_owned())]
}

fn both(first: Vec<Step>, second: Vec<Step>) -> Vec<Step> {
    first.into_iter().chain(second).collect()
}

/// With the stats that the question names, or else whichever change.
fn compare(question: &Question, variants: Vec<Value>) -> Vec<Step> {
    let named = Some(question.metrics()).filter(|named| named.iter().any(|name| !HEADLINES.contains(&name.as_str())));
    let stats = named.map(|named| [vec![DPS.to_owned(), EHP.to_owned()], named].concat());
    if variants.is_empty() {
        Vec::new()
    } else {
        call_with("compare_changes", json!({ "variants": variants, "stats": stats }))
    }
}

/// One call for each side that the question names.
fn for_each_goal(question: &Question, tool: &'static str, arguments: &Value) -> Vec<Step> {
    let with = |name: &str, value: &str| {
        let mut arguments = arguments.clone();
        arguments[name] = json!(value);
        Step::Call(tool, arguments)
    };
    let offence = question.has(OFFENSIVE).then(|| Step::Call(tool, arguments.clone()));
    let other = question.metrics().first().map(|stat| with("metric", stat));
    let other = other.or_else(|| question.has(DEFENSIVE).then(|| with("goal", "defence")));
    let calls: Vec<_> = offence.into_iter().chain(other).collect();
    if calls.is_empty() { call_with(tool, arguments.clone()) } else { calls }
}

fn prices(question: &Question) -> Vec<Step> {
    let names: Vec<_> =
        question.things.iter().filter(|thing| thing.kind <= Kind::Unique).map(|thing| &thing.name).collect();
    match (names.is_empty(), question.slot()) {
        _ if !question.stats.is_empty() => Vec::new(),
        (true, Some(_)) => say(
            "Only uniques and gems have a price here, by their names. trade_search makes a link for items like a worn one.",
        ),
        (true, None) => call("price_check"),
        (false, _) => call_with("price_check", json!({ "names": names })),
    }
}

/// Both ways get a plan, so that neither is set against a build that nobody has improved.
fn crit(question: &Question) -> Vec<Step> {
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

/// Each damage skill with its count and what it assumes, and what PoB cannot see.
fn playstyle(question: &Question) -> Vec<Step> {
    let style = PlaystyleReport::of(question.build);
    let skills: Vec<_> = style.damage_skills.iter().map(|skill| skill.line()).collect();
    say(format!("{}. {}", skills.join("; "), style.blind_spots.join(" ")).trim())
}

fn upkeep(question: &Question) -> Vec<Step> {
    let lines = PlaystyleReport::of(question.build).upkeep;
    say(&match &lines[..] {
        [] => "PoB finds nothing that the build pays for each second.".to_owned(),
        lines => format!("The build spends {}. Flasks and kills are not counted.", lines.join(", and ")),
    })
}

fn mana(question: &Question) -> Vec<Step> {
    let stats = ["ManaCost", "ManaPerSecondCost", "ManaUnreserved", "ManaRegenRecovery", "ManaLeechGainRate"];
    let stats: Vec<_> = stats.into_iter().filter(|name| question.build.stats.contains_key(*name)).collect();
    let cheaper = (question.build.stat("ManaCost") > 0.0)
        .then(|| Step::Call("rank_passives", json!({ "weights": { "ManaCost": -1 }, "limit": 3 })));
    let more = Step::Call("rank_gear_upgrades", json!({ "metric": "ManaRegenRecovery", "limit": 3 }));
    both(
        upkeep(question),
        [Step::Call("get_stats", json!({ "stats": stats })), more].into_iter().chain(cheaper).collect(),
    )
}

fn sustain(question: &Question) -> Vec<Step> {
    if question.build.stat("TotalBuildDegen") <= 0.0 {
        return both(
            say("PoB finds no degeneration that the build causes itself."),
            both(upkeep(question), figures(question)),
        );
    }
    let stats = ["TotalNetRegen", "NetLifeRegen", "NetEnergyShieldRegen", "TotalBuildDegen", "LifeRegenRecovery"];
    let stats: Vec<_> = stats.into_iter().filter(|name| question.build.stats.contains_key(*name)).collect();
    both(say("It is sustained if the net regeneration is above 0."), call_with("get_stats", json!({ "stats": stats })))
}

fn refunds(question: &Question) -> Vec<Step> {
    match question.has("respec\\w*") && !question.has("points? back|free up") {
        _ if !question.things.is_empty() => Vec::new(),
        true => for_each_goal(question, "optimize_passive_tree", &json!({})),
        false => call_with("rank_passives", json!({ "mode": "remove" })),
    }
}

fn flasks(question: &Question) -> Vec<Step> {
    let off = trials::flasks_down(question);
    let down = (!off.is_empty() && !question.has("uptime")).then(|| variant("With flasks down".into(), off));
    if question.things.is_empty() {
        both(compare(question, Vec::from_iter(down)), call("explain_defences"))
    } else {
        Vec::new()
    }
}

fn supports(question: &Question) -> Vec<Step> {
    let link = question.for_its_link(json!({}));
    match question.things.iter().find(|thing| thing.kind != Kind::Skill) {
        Some(own)
            if own.kind == Kind::Support
                && question.things.len() == 1
                && own.place.is_some()
                && question.has("what|which")
                && question.has(BETTER) =>
        {
            both(named(question), call_with("rank_support_gems", link))
        }
        Some(_) => Vec::new(),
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

fn jewels(question: &Question) -> Vec<Step> {
    let without = |(slot, name): &(String, String)| {
        variant(format!("Without {name} in {slot}"), vec![json!({ "op": "unequip_slot", "slot": slot })])
    };
    compare(question, question.known.jewels.iter().take(MOST_JEWELS).map(without).collect())
}

fn named(question: &Question) -> Vec<Step> {
    let Some(first) = question.things.first() else { return Vec::new() };
    let level =
        any_of(r"level (\d+) _|_ (?:level |to )(\d+)").captures(&question.text).map(|found| found.extract::<1>().1[0]);
    if let (Some(level), Some(Place::Group(group)), 1) = (level, &first.place, question.things.len()) {
        let edit = json!({ "op": "set_gem", "group": group, "gem": first.name, "level": level });
        return compare(question, vec![variant(format!("{} at level {level}", first.name), vec![edit])]);
    } else if question.things.len() == 1 && question.has(r"_ \d (?:or|over) \d") {
        return vec![Step::Unsure];
    }
    let is_only_the_setting = first.place.is_some() && !question.has(TRYING);
    let is_half_understood =
        question.things.len() == 1 && !question.unknown.is_empty() && question.has("or|for|than|instead|with");
    if first.kind == Kind::Unique && question.has("anoint\\w*|oils?|instil\\w*") {
        return Vec::new();
    } else if is_half_understood
        || first.place.is_some()
            && first.kind == Kind::Skill
            && !question.has(REMOVING)
            && question.things.len() == 1
            && !question.has(OFFENSIVE)
            && is_only_the_setting
        || first.kind == Kind::Skill
            && question.has("(?:will|can|does|is|are) my _ (?:\\w+ )?(?:die|surviv\\w*|tank\\w*)")
    {
        return vec![Step::Unsure];
    } else if is_only_the_setting
        && question.stats.is_empty()
        && first.kind != Kind::Skill
        && question.text.split(' ').count() > 4
    {
        return Vec::new();
    }
    let are_own_skills = question.things.iter().all(|thing| thing.kind == Kind::Skill && thing.place.is_some());
    let is_an_attack = |name: &String| question.build.stat(&format!("{name}.{DPS}")) > 0.0;
    if are_own_skills
        && question.things.iter().all(|thing| is_an_attack(&thing.name))
        && !question.has("without|drop\\w*|remov\\w*|worth")
    {
        return call("calculate_dps");
    } else if !question.stats.is_empty()
        && !question.has("rare|better|off")
        && question.things.iter().all(|thing| thing.place.is_some())
        && !question
            .has("without|drop\\w*|remov\\w*|lose|from|worth|or|take (?:off|out)|_ (?:\\w+ )?(?:do|doing|give|giving)")
    {
        // The thing is only the setting: "how many arrows with Dying Sun up?".
        return both(
            if question.has("gives?|or|scal\\w+|worth") { rolls(question) } else { figures(question) },
            compare(question, trials::variants(question)),
        );
    }
    let mut steps = compare(question, trials::variants(question));
    if question.has("what(?:s| is| does)? _|do|doing|work\\w*") {
        steps.extend(question.things.iter().map(|thing| Step::Say(format!("{}: {}", thing.name, thing.text))));
    }
    let wants_others =
        question.things.len() == 1 && question.has("or|better|best|replace\\w*|instead|alternatives?|upgrade|which");
    steps.extend(match (&first.place, first.kind) {
        (None, Kind::Keystone)
            if ["Chaos Inoculation", "Eldritch Battery", "Blood Magic", "Mind Over Matter"]
                .contains(&first.name.as_str()) =>
        {
            let given = json!({ "given": [{ "op": "allocate_node", "node": first.detail }], "goal": "balanced" });
            both(say("With the rest of the build fitted to it:"), call_with("optimize_build", given))
        }
        _ if !wants_others => Vec::new(),
        (Some(Place::Granted), _) => call("rank_anoints"),
        (Some(Place::Slot(slot)), _) if trials::is_gear(slot) => both(
            call_with("design_rare", json!({ "slot": slot })),
            call_with("rank_uniques", json!({ "slot": slot, "limit": 3 })),
        ),
        (Some(Place::Group(group)), Kind::Support) => call_with("rank_support_gems", json!({ "group": group })),
        (None, Kind::Skill) if question.has("auras?|heralds?|drop") => {
            let is_reserved = |own: &&Thing| {
                own.place.is_some()
                    && own.kind == Kind::Skill
                    && ["Aura", "Herald"].iter().any(|tag| own.detail.contains(tag))
            };
            compare(
                question,
                question
                    .known
                    .things
                    .iter()
                    .filter(is_reserved)
                    .filter_map(|own| trials::exchange(own, first, question))
                    .collect(),
            )
        }
        _ => Vec::new(),
    });
    steps
}

fn conditions(question: &Question) -> Vec<Step> {
    let named = CONDITIONS.iter().filter(|(words, _)| question.has(words));
    let both_ways = named.flat_map(|(words, key)| {
        let typed = any_of(words).find(&question.text).map_or("", |found| found.as_str());
        [("With", true), ("Without", false)].map(|(label, value)| {
            variant(format!("{label} {typed}"), vec![json!({ "op": "set_config", "key": key, "value": value })])
        })
    });
    compare(question, both_ways.collect())
}

fn rolls(question: &Question) -> Vec<Step> {
    let lines = if question.has("if") && question.has("negative") { Vec::new() } else { question.lines() };
    let is_a_choice = question.has("or|than") && !question.has("or (?:not|nah|no|what|fine)");
    if is_a_choice && lines.len() < 2 || question.has(WHY) || question.has("(?:which|what) (?:\\w+ ){0,2}gives?") {
        return Vec::new();
    }
    let tried =
        lines.into_iter().map(|line| variant(line.clone(), vec![json!({ "op": "add_custom_mod", "text": line })]));
    let tried = compare(question, tried.collect());
    if tried.is_empty() { tried } else { both(tried, figures(question)) }
}

fn weights(question: &Question) -> Vec<Step> {
    match question.slot() {
        Some(slot) => both(
            for_each_goal(question, "design_rare", &json!({ "slot": slot })),
            call_with("get_stat_weights", json!({ "limit": 10 })),
        ),
        None if question.has("jewels?") => both(
            call_with("rank_options", json!({ "kind": "jewel" })),
            call_with("get_stat_weights", json!({ "limit": 10 })),
        ),
        None => for_each_goal(question, "get_stat_weights", &json!({ "limit": 10 })),
    }
}

fn options(question: &Question) -> Vec<Step> {
    let is_poe2 = question.build.game == Game::Poe2;
    match question.first(&OPTIONS) {
        _ if !question.has(BETTER) && !question.has("which|what|fit|another|drop|use|run") => Vec::new(),
        Some("minion") if !question.stats.is_empty() || question.has("many") || question.has(DEFENSIVE) => Vec::new(),
        None | Some("curse") => Vec::new(),
        Some("timeless") => call("search_timeless_jewels"),
        Some("aura") => call_with("rank_options", json!({ "kind": if is_poe2 { "spirit" } else { "aura" } })),
        Some(kind) => for_each_goal(
            question,
            "rank_options",
            &json!({ "kind": kind, "slot": question.slot().filter(|_| kind == "implicit") }),
        ),
    }
}

fn passives(question: &Question) -> Vec<Step> {
    let kinds = [("master(?:y|ies)", "mastery"), ("keystones?", "keystone")];
    let one = question.has("(?:last|1|one|single|final) (?:passive )?point").then_some(1);
    match () {
        () if question.has("how many|unspent") && !question.has("where|spend") => say(&points(question.build)),
        () if question.has("tree") && question.has("optimi\\w*|fix|improv\\w*|better|efficient|good|ok|path\\w*") => {
            for_each_goal(question, "optimize_passive_tree", &json!({}))
        }
        () if one.is_some() => for_each_goal(
            question,
            "optimize_passive_tree",
            &json!({ "max_respec": 0, "points": 1, "given": [{ "op": "set_level", "level": (question.build.summary.level + 1).min(100) }] }),
        ),
        () if question.has(BETTER) || question.has("where|spend|take|near\\w*|close|or") => {
            for_each_goal(question, "rank_passives", &json!({ "type": question.first(&kinds) }))
        }
        () if question.stats.is_empty() && question.has("what|which|list") => call("get_passive_tree"),
        () => Vec::new(),
    }
}

fn bosses(question: &Question) -> Vec<Step> {
    match () {
        () if !question.stats.is_empty() && !question.has("enough|ready") && !question.has(DEFENSIVE) => Vec::new(),
        () if question.has("my _ (?:\\w+ )?(?:die|surviv\\w*)") => Vec::new(),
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
        () if question.has(OFFENSIVE) && question.has(BETTER) => {
            both(call("evaluate_scenarios"), call("analyze_character"))
        }
        () if question.has(OFFENSIVE) => call("evaluate_scenarios"),
        () => both(call("evaluate_scenarios"), call("explain_defences")),
    }
}

fn gear(question: &Question) -> Vec<Step> {
    let slot = question.slot();
    let amount = any_of(r"\d+ ?(?:div\w*|chaos|c|ex\w*)").find(&question.text).map(|found| found.as_str());
    let mut arguments = json!({ "slot": slot, "budget": amount });
    match () {
        () if question.has("if i (?:swap|switch|use|get|replace)") => vec![Step::Unsure],
        () if question.has("craft\\w*|bench") => {
            for_each_goal(question, "rank_gear_upgrades", &json!({ "slot": slot, "bench_only": question.has("bench") }))
        }
        () if question.has("uniques?") && question.has(&format!("{BETTER}|any|which")) => {
            for_each_goal(question, "rank_uniques", &arguments)
        }
        () if question.has("budget version|cheaper|on a budget") => {
            call_with("optimize_gear", json!({ "downgrade": true, "grade": "starter" }))
        }
        () if question.has(BETTER) || question.has("holding|bad|trash|ok|fine|spend") => {
            if question.has("rings?") {
                arguments["slot"] = json!(["Ring 1", "Ring 2"]);
            }
            for_each_goal(question, "optimize_gear", &arguments)
        }
        () if question.stats.is_empty() && !question.has(OFFENSIVE) && question.has("what|whats|which|show|list") => {
            call_with("get_items", json!({ "filter": slot.and_then(|slot| slot.split(' ').next()) }))
        }
        () => Vec::new(),
    }
}

fn defences(question: &Question) -> Vec<Step> {
    if question.has(MINIONS) || question.build.is_by_minion() && !question.damage_skills.is_empty() {
        let stats = [
            "Life",
            "EnergyShield",
            "Armour",
            "FireResist",
            "ColdResist",
            "LightningResist",
            "ChaosResist",
            "TotalEHP",
        ];
        let stats: Vec<_> = stats
            .map(|name| format!("Minion.{name}"))
            .into_iter()
            .filter(|name| question.build.stats.contains_key(name))
            .collect();
        return if stats.is_empty() {
            say("The main skill has no minion for PoB to calculate.")
        } else {
            call_with("get_stats", json!({ "stats": stats }))
        };
    }
    if question.has("totems?|my _ (?:\\w+ )?(?:die|surviv\\w*)") {
        return vec![Step::Unsure];
    }
    both(figures(question), call("explain_defences"))
}

fn figures(question: &Question) -> Vec<Step> {
    let stats = question.metrics();
    if stats.is_empty() { Vec::new() } else { call_with("get_stats", json!({ "stats": stats })) }
}

fn stat(question: &Question) -> Vec<Step> {
    let firsts: Vec<_> =
        question.stats.iter().filter_map(|(stat, _)| question.metrics_of(stat).into_iter().next()).collect();
    let is_of_another_skill =
        question.damage_skills.iter().any(|skill| skill.name != question.build.summary.main_skill.name);
    let Some(first) = firsts.first() else {
        return if question.stats.is_empty() {
            Vec::new()
        } else {
            both(say("PoB calculates none of that for this build's main skill."), call("calculate_dps"))
        };
    };
    let raise = |tool| Step::Call(tool, json!({ "metric": first, "limit": 4 }));
    match () {
        () if is_of_another_skill => call("calculate_dps"),
        () if question
            .has("how (?:do|can|to|should) (?:\\w+ ){0,2}(?:get|reach|cap)|more|increase|raise|boost|improve|want|too low|fix") =>
        {
            both(figures(question), vec![raise("rank_passives"), raise("rank_gear_upgrades")])
        }
        () if question.has(WHY) => both(figures(question), call_with("explain_stat", json!({ "stat": first }))),
        () if question.has(OFFENSIVE) => both(figures(question), call("calculate_dps")),
        () if question.has("enough|bad|too low|ok|okay|fine|problem|safe") && !question.has(MINIONS) => {
            both(figures(question), call("analyze_character"))
        }
        () => figures(question),
    }
}

fn damage(question: &Question) -> Vec<Step> {
    match () {
        () if question.has("\\d+ (?:\\w+ )?or \\d+") => vec![Step::Unsure],
        () if !question.damage_skills.is_empty() && question.has("or|which") => call("calculate_dps"),
        () if question.has("get me to|reach|get to") => call("optimize_build"),
        () if question.has("count\\w*|includ\\w*|says|shows?") => both(playstyle(question), call("calculate_dps")),
        () if question.has(BETTER)
            || question.has("low|bad|ass|trash|garbage|sucks?|zdps|wrong|meh|lacking|enough|weak|feels?") =>
        {
            call("analyze_character")
        }
        () if question.has(WHY) => both(call("calculate_dps"), call_with("explain_stat", json!({ "stat": DPS }))),
        () => call("calculate_dps"),
    }
}
