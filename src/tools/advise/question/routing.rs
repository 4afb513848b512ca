//! Chooses tools by a question's words, for when there is no model to ask. A rule answers only if it accounts for every
//! word that matters, as one that it passed over may make it another question.

use std::cmp::Reverse;

use serde_json::json;

use super::choices::{GODS, gear, options, passives, refunds, supports, weights};
use super::facts::{
    READY, TOO_SLOW, ailments, bosses, damage, defences, gaps, mana, map, playstyle, prices, readiness, stat, sustain,
};
use super::parsed::{MINIONS, NAME, Question, SLOT, STAT, TYPES};
use super::steps::{Step, both, call, call_with, compare, for_each_goal, say};
use super::trials::without_conditions;
use super::what_ifs::{
    conditions, crit, flasks, gem_upgrades, handicapped, jewels, named, rolls, settings, variants_of_a_unique,
};
use super::words::{
    ANY_BOSS, BETTER, BOSSES, CHOOSING, DEFENSIVE, GEM_UPGRADES, LACKING, MONEY, OFFENSIVE, OVER_TIME, TREE, TRYING,
    TWISTS, WHY, is_everyday, plain,
};

const MOST_OFFERED: usize = 3;
/// Any rule may pass over these.
const GENERAL: [&str; 7] =
    [BETTER, CHOOSING, TRYING, WHY, OFFENSIVE, ANY_BOSS, "gems?|levels?|skills|spec\\w*|cap\\w*|count\\w*|includ\\w*"];
const ANYTHING: &str = r"\S+";
const GEAR: &str = "gear|items?|equipment|wear\\w*|buy|craft\\w*|bench|uniques?|slots?|rares?|upgrades?|budget|div(?:ine)?s?|currency|stash";
const PLACES: &str = "[rt]1[4-7]s?|(?:red|yellow|white|juiced|high tier) maps|simu\\w*|sanctum|delve|ultimatum|sekhemas?|trials?|breach|rituals?|expedition|delirium|voidstones?|endgame";
const AURAS: &str = "auras?|heralds?|curses?|reserv\\w*|room";
const BESIDE_GEAR: &[&str] = &[GEAR, SLOT, MONEY, STAT, TYPES, DEFENSIVE, "or|versions?"];

struct Rule {
    /// What it answers, as a player might ask.
    question: &'static str,
    /// Of each, one alternative must be there.
    needs: &'static [&'static str],
    /// The other words that its steps allow for.
    allows: &'static [&'static str],
    /// Nothing if the rule does not fit after all.
    steps: fn(&Question) -> Vec<Step>,
}

const fn rule(
    question: &'static str,
    needs: &'static [&'static str],
    allows: &'static [&'static str],
    steps: fn(&Question) -> Vec<Step>,
) -> Rule {
    Rule { question, needs, allows, steps }
}

#[rustfmt::skip]
const RULES: &[Rule] = &[
    rule("", &["mtx|cosmetics?|skins?|fps|lag\\w*|ping|crash\\w*|disconnect\\w*|servers?|atlas|scarabs?|loot filter|filter|stash tabs?|carry|carries|guild|drop rates?|drops? from|where (?:\\w+ ){0,4}(?:drops?|farm)|(?:what|which|best) (?:\\w+ ){0,5}farm\\w*|farm\\w* (?:strat\\w*|currency)|strats?|(?:div|currency|profit) (?:per |an )?(?:hr|hour)|next (?:lea\\w+|patch)|league (?:start|end)s?|get nerfed|wipes?|release date|ggg|what killed|last night|yesterday|controller|lore|stutter\\w*|streamers?|my friend|wearing in game"], &[ANYTHING],
        |_| say("Path of Building cannot tell that. It calculates a build's stats, and knows nothing of the rest of the game.")),
    rule("What are my uniques worth?", &["prices?|sell\\w*|how (?:much|many) (?:div\\w*|chaos orbs?|exalts?)|(?:whats|what is|what are|how much is|how much are) (?:\\w+ ){0,3}worth$|(?:build|gear|_) costs?"], &[NAME, SLOT, GEAR, "whole|foulborn"], prices),
    rule("Which map mods must I avoid?", &["map (?:mod\\w*|affix\\w*)|waystones?|maps? (?:\\w+ ){0,2}(?:runnable|doable|safe)|(?:cannot|cant) (?:leech|regeneration)|reflect\\w*|(?:no|less|reduced) (?:regeneration|leech|recovery)|(?:maps?|mods?) (?:\\w+ ){0,3}brick\\w*|brick\\w* (?:\\w+ ){0,2}(?:maps?|me)|regex|mods (?:\\w+ ){0,4}(?:avoid|run|skip)|(?:minus|negative) (?:\\S+ )?max|hexproof"], &[ANYTHING], map),
    rule("How do I level this build?", &["levelling|level (?:this|it|up as|with|as)|from (?:act|level) \\d+|campaign|acts"], &[NAME, STAT, "transfigured"], |_| call("plan_leveling")),
    rule("Show me my tree.", &["show|see|view|picture|visual\\w*|draw|link", "tree|page"], &[TREE], |_| call("view_build")),
    rule("", &["export|share code|pob code|pastebin|save (?:it|this|my)"], &[ANYTHING], |_| say("A question writes nothing. export_build and save_to_pob hand the build back.")),
    rule("", &["(?:make|create|design) (?:me )?an? (?:\\w+ ){0,3}build"], &[ANYTHING], |_| say("A question opens no build. create_build makes one for a skill.")),
    rule("What else could I play?", &["(?:other|another|different|which|better) (?:main )?skills?|else (?:could|can|should) i play|skill swap|(?:swap|switch|change) skills?|reroll"], &[GEAR, "or|than"],
        |_| call_with("rank_options", json!({ "kind": "skill" }))),
    rule("What did the patch do to my build?", &["patch\\w*|nerf\\w*|(?:last|new|this|previous) league|out ?dated"], &[NAME], |_| call("analyze_character")),
    rule("Are my loadouts in order?", &["loadouts?"], &[], |_| call_with("get_warnings", json!({ "loadouts": true }))),
    rule("Should I go crit?", &["(?:go|going|switch to|swap to|into|scale|invest in) (?:non )?crit|non crit|crit (?:or|build|version|worth)|drop crit"], &[STAT, TREE, "or|than|versions?"], crit),
    rule("Is low life worth it?", &["(?:go|going|switch to|swap to|worth) low life|low life (?:or|worth|better|version)"], &[STAT],
        |_| call_with("optimize_build", json!({ "given": [{ "op": "allocate_node", "node": "Pain Attunement" }] }))),
    rule("Why do I run out of mana?", &["oom|(?:out of|no) mana|mana (?:\\w+ ){0,2}(?:sustain|issues?|problems?|starv\\w*|drain\\w*|empty|gone|runs? out|sucks|holds? up|last)|mana (?:\\w+ ){0,5}sustain\\w*|sustain\\w* (?:\\w+ ){0,2}(?:mana|costs?)"], &[NAME, STAT, TWISTS, "casts?|casting|channel\\w*|flasks?"], mana),
    rule("Do I outregenerate my degeneration?", &["sustain\\w*|costs? life|life costs? (?:\\w+ ){0,2}kill\\w*|degen\\w*|burn\\w* (?:myself|to death)|out ?regen\\w*|(?:life|energy shield) (?:\\w+ )?(?:drop|drain|go\\w* down|tick)\\w*"], &[NAME, STAT, DEFENSIVE, "casts?|casting|on|net"], sustain),
    rule("Which of my passives are wasted?", &["respec\\w*|refund\\w*|unallocate|points? back|free up|(?:wasted?|useless|least|worst|weakest|dead|cut|save|drop) (?:\\w+ ){0,2}(?:points?|nodes?|passives?|notables?)|(?:points?|nodes?|passives?) (?:\\w+ ){0,6}(?:wast\\w+|useless|nothing|drop|cut|least)"], &[TREE, STAT, DEFENSIVE, "for an? (?:\\w+ )?(?:jewel|cluster)(?: socket)?"], refunds),
    rule("How often does my trigger fire?", &["procs?|procc?ing|trigger\\w*", "often|rate|per second|many|fast|cap\\w*|breakpoints?"], &[NAME, TWISTS], playstyle),
    rule("", &["without|no|down|off", "flasks?|charges?"], &[ANYTHING], handicapped),
    rule("What do my flasks give, and how long are they up?", &["flasks?|charms?", "down|off|without|no|uptime|run out|rel(?:y|iant)"], &[STAT, DEFENSIVE], flasks),
    rule("Which supports are best?", &["supports?|links?|linked|[456]l|[456] link|sixth|6th|(?:which|what|real|better|weakest|worst|best) gems?"], &[NAME, "lineage|awakened|than|or is there"], supports),
    rule("Which of my jewels gives the least?", &["jewels?", "free|useless|worst|weakest|least|drop|carrying"], &[], jewels),
    rule("", &["stacks?|assum\\w*|sit at|set to"], &[ANYTHING], settings),
    rule("", &[NAME, "mods|versions?|variants?", "best|which|better"], &[AURAS], variants_of_a_unique),
    rule("What does a gem, unique or passive do for me? (Name it.)", &["_"], &[STAT, TYPES, SLOT, GEAR, TREE, AURAS, DEFENSIVE, MINIONS, "or|than|without|supports?|links?|anoint\\w*|instil\\w*|flasks?|jewels?|quality|foulborn|fit|immun\\w*|buffs?"], named),
    rule("What should I anoint?", &["anoint\\w*|oils?|instil\\w*"], &[SLOT, NAME, STAT, DEFENSIVE, TREE, GEAR], |q| for_each_goal(q, "rank_anoints", &json!({}))),
    rule("Which gem should I level or give quality first?", &[GEM_UPGRADES], &[NAME, "or"], gem_upgrades),
    rule("What do power charges give me?", &["charges?|frenzies|onslaught|shocked|fortify", "with|without|or|gives?|worth|add|lose|from|off|down|do i have|counted"], &[STAT, DEFENSIVE, "(?:power|frenzy|endurance) charges?|or|without"], conditions),
    rule("", &[LACKING], &[ANYTHING], |q| compare(q, without_conditions(q))),
    rule("Am I immune to ailments?", &["immun\\w*|ailments?|(?:get|getting|be|being|got) (?:frozen|stunned|shocked|chilled|ignited|poisoned)|stun\\w*|(?:bleed|poison|ignite)\\w* (?:\\w+ )?(?:hurt|kill)\\w* me|corrupted blood|avoidance"], &[STAT, DEFENSIVE, "or|frozen|boxes|strongboxes|opening"], ailments),
    rule("Is attack speed or crit chance worth more?", &["or|than|worth|do(?:es|ing)? (?:anything|nothing|much)|matter|gives?|scal\\w+|need more|useful|useless|work|how much (?:dps|damage)|help|benefit|gain|if i (?:get|add|had|got)|more \\w+ more|another|\\d+% more|\\d gem levels|bother"], &[STAT, SLOT, GEAR, TREE, TYPES, MINIONS, DEFENSIVE, OVER_TIME, "jewels?|per [\\d.]+k?|with (?:my )?_"], rolls),
    rule("Which stats should I look for?", &["stat (?:weights?|prio\\w*)|(?:which|what|best) (?:stats?|mods?|affix\\w*)|look for|prioriti[sz]e|scales? (?:\\w+ ){0,2}(?:best|most|with)|stack"], &[SLOT, GEAR, DEFENSIVE, "jewels?|mods?"], weights),
    rule("Which aura, flask, jewel or rune is best?", &["timeless|clusters?|jewels?|tattoos?|bandits?|alira|kraityn|oak|ascendanc\\w*|lab|runes?|soul cores?|implicits?|eldritch|corrupt\\w*|enchant\\w*|flasks?|charms?|auras?|heralds?|spirit|spectres?|companions?|curses?|marks?"], &[STAT, SLOT, TREE, DEFENSIVE, OVER_TIME, TYPES, "(?:this|my|same) gear|with (?:my )?_|or|than|mods?|versions?|kill\\w*|fit"], options),
    rule("Which pantheon should I take?", &[GODS], &[DEFENSIVE, "or|than|gods?|souls?|major|minor"], options),
    rule("How do I cap my resistances?", &["fix\\w*|(?:to|i) cap|reach|meet|scuffed|under cap|not capped|short|missing", "resistance|attributes?|requirements?|strength|dexterity|intelligence"], &[STAT, TYPES, GEAR], gaps),
    rule("Where do my next passive points go?", &[TREE], &[STAT, DEFENSIVE, "unspent|within|skill points?"], passives),
    rule("", &["spec|take|allocate|grab", "at (?:level )?\\d\\d+|next level"], &[], passives),
    rule("Is my DPS inflated?", &["inflat\\w*|realistic|honest|fake|legit|config\\w*|conditions?|pob warrior\\w*|tooltip|padd\\w*|ticked|(?:pob|it|is|dps|numbers?) lying|dps real|in game"], &["tooltip|or|than"], |_| call("audit_config")),
    rule("Can I do bosses?", &[BOSSES], &[STAT, DEFENSIVE, MONEY, PLACES, OVER_TIME, TOO_SLOW, "slams?|beams?|balls?|meteors?|dash|memory game|how long|viable|hardcore"], bosses),
    rule("Am I ready for red maps?", &[PLACES, READY], &["wave|floor|deep|run\\w*"], readiness),
    rule("Which item should I replace first?", &[GEAR], BESIDE_GEAR, gear),
    rule("", &[SLOT], BESIDE_GEAR, gear),
    rule("", &[MONEY], BESIDE_GEAR, gear),
    rule("Which of my skills deals the most?", &["_", "or|which|carrying|hardest|rank|hits? for"], &["or|than"], |q| if q.things.is_empty() && q.stats.is_empty() { call("calculate_dps") } else { Vec::new() }),
    rule("Is that DPS for one minion or for all?", &["(?:per|each|one) (?:\\w+ )?or (?:\\w+ )?(?:all|total|together|combined)"], &[ANYTHING], playstyle),
    rule("How many minions do I have?", &["many|max|limit|count|cap", "minions?|zombies?|spectres?|skeletons?|golems?|totems?|_"], &["breakpoints?|at once"],
        |q| if q.stats.is_empty() && q.has("many|max|limit|count") { playstyle(q) } else { Vec::new() }),
    rule("Why do I die?", &[DEFENSIVE], &[STAT, TYPES, MINIONS, OVER_TIME, PLACES, "slams?|viable|weak\\w*|rares?|packs?|or|fast"], defences),
    rule("What is my effective hit pool, and where is it from?", &[], &[STAT, TYPES, MINIONS, GEAR, "(?:on|of|for|does|my) _|totems?|(?:per|a) sec\\w*|how (?:long|fast)|overkill|cooked|magnitude|auras?"], stat),
    rule("What is my DPS, and how do I raise it?", &[OFFENSIVE], &[MINIONS, TYPES, "per sec\\w*|totems?|or|zdps|combined|weak|lacking|breakdown"], damage),
    rule("What is wrong with this build?", &["wrong|warnings?|problems?|issues?|broken|mistakes?|red flags?|missing|mess\\w*"], &[],
        |_| both(call("get_warnings"), call("analyze_character"))),
    rule("Optimise my build.", &["optimi[sz]e|min ?max\\w*|get me to|fix (?:my|this|it)"], &[], |_| call("optimize_build")),
    rule("What should I do next?", &["rate|review|roast|analy[sz]\\w*|score|tier|viable|weak\\w*|strengths|thoughts|tips|advice|improv\\w*|(?:do|what|whats) next|next steps?|now what|what now|stuck|bricked|cooked|(?:is|hows|how is|how good is) (?:my|this) (?:build|char\\w*)|any good"], &[PLACES], |_| call("analyze_character")),
    rule("Summarise this build.", &["summar\\w*|overview|(?:what|which) (?:level|class)|main skill|how (?:does )?(?:this|my) build|rotation|about (?:this|my) (?:build|character)"], &["copied|ninja|poe|play\\w*"], |q| both(playstyle(q), call("get_build_summary"))),
];

/// The words that some rule looks for.
pub fn topics() -> impl Iterator<Item = &'static str> {
    let needs: indexmap::IndexSet<_> = RULES.iter().flat_map(|rule| rule.needs).copied().collect();
    needs.into_iter().chain([BETTER, CHOOSING, TRYING, WHY, OVER_TIME, "gems?|ready|avoid|levels?|skills|spec\\w*"])
}

/// Why no rule answers.
pub struct Doubt {
    /// What the nearest rule has no use for.
    pub words: Vec<String>,
    /// The nearest questions that have an answer.
    pub nearest: Vec<&'static str>,
}

pub fn route(question: &Question) -> Result<Vec<Step>, Doubt> {
    let (mut fitting, mut twists) = (Vec::new(), vec![TWISTS]);
    for rule in RULES.iter().filter(|rule| rule.needs.iter().all(|words| question.has(words))) {
        let steps = (rule.steps)(question);
        let left = question.words_beyond(&[rule.needs, rule.allows].concat(), &GENERAL, &twists);
        match steps[..] {
            [] => continue,
            [Step::Unsure, ..] if left.is_empty() => {
                fitting = vec![(rule, left)];
                break;
            }
            [Step::Unsure, ..] => {}
            _ if left.is_empty() => return Ok(steps),
            _ if let [word] = left[..]
                && question.is_an_aside(word) =>
            {
                return Ok(both(say(&format!("Leaving aside the word \"{word}\":")), steps));
            }
            _ => {}
        }
        fitting.push((rule, left));
        // What made this rule fit is what the question is about, whichever rule answers.
        twists.extend(rule.needs.iter().take(1));
    }
    fitting.sort_by_key(|(_, left)| left.len());
    let shared =
        |rule: &Rule| plain(rule.question).split(' ').filter(|word| !is_everyday(word) && question.has(word)).count();
    let mut others: Vec<_> = RULES.iter().rev().collect();
    others.sort_by_key(|rule| Reverse(shared(rule)));
    let nearest = fitting.iter().map(|(rule, _)| *rule).chain(others).map(|rule| rule.question);
    let nearest: indexmap::IndexSet<_> = nearest.filter(|question| !question.is_empty()).collect();
    let words = fitting.first().map_or(question.unknown.clone(), |(_, left)| {
        left.iter().filter(|word| **word != NAME).map(|word| (*word).to_owned()).collect()
    });
    Err(Doubt { words, nearest: nearest.into_iter().take(MOST_OFFERED).collect() })
}
