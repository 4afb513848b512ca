//! Chooses tools by a question's words, for when there is no model to ask. The first rule that fits answers, unless the
//! words that nothing here knows leave a doubt that it is this question.

use std::cmp::Reverse;

use serde_json::json;

use self::Words::{Unmistakable, Usual, Vague};
use super::choices::{gear, options, passives, refunds, supports, weights};
use super::facts::{bosses, damage, defences, gaps, mana, map, playstyle, prices, stat, sustain};
use super::parsed::Question;
use super::steps::{Step, both, call, call_with, compare, figures, for_each_goal, say};
use super::trials::without_conditions;
use super::what_ifs::{conditions, crit, flasks, gem_upgrades, jewels, named, rolls};
use super::words::{
    BETTER, BOSSES, CHOOSING, DEFENSIVE, GEM_UPGRADES, LACKING, OFFENSIVE, OVER_TIME, TREE, TRYING, WHY, is_everyday,
    plain,
};

const MOST_OFFERED: usize = 3;
const MOST_UNKNOWN: usize = 2;

/// How much a rule's words say by themselves.
#[derive(Clone, Copy)]
enum Words {
    Unmistakable,
    Usual,
    Vague,
}

impl Words {
    fn are_enough(self, question: &Question) -> bool {
        match self {
            Unmistakable => true,
            Usual => !question.has_unknown_subject && question.unknown.len() <= MOST_UNKNOWN,
            Vague => {
                !question.has_unknown_subject && question.unknown.len() < MOST_UNKNOWN && question.stats.is_empty()
            }
        }
    }
}

struct Rule {
    /// What it answers, as a player might ask.
    question: &'static str,
    /// Of each, one alternative must be there.
    needs: &'static [&'static str],
    words: Words,
    /// Nothing if the rule does not fit after all.
    steps: fn(&Question) -> Vec<Step>,
}

const fn rule(
    question: &'static str,
    needs: &'static [&'static str],
    words: Words,
    steps: fn(&Question) -> Vec<Step>,
) -> Rule {
    Rule { question, needs, words, steps }
}

#[rustfmt::skip]
const RULES: &[Rule] = &[
    rule("", &["mtx|cosmetics?|skins?|fps|lag\\w*|ping|crash\\w*|disconnect\\w*|servers?|atlas|scarabs?|loot filter|filter|stash tabs?|carry|carries|guild|drop rates?|drops? from|where (?:\\w+ ){0,4}(?:drops?|farm)|farm\\w* (?:strat\\w*|currency)|strats?|(?:div|currency|profit) (?:per |an )?(?:hr|hour)|next (?:lea\\w+|patch)|league (?:start|end)s?|get nerfed|wipes?|release date|ggg|what killed|last night|yesterday|controller|lore|stutter\\w*|streamers?|my friend|wearing in game"], Unmistakable,
        |_| say("Path of Building cannot tell that. It calculates a build's stats, and knows nothing of the rest of the game.")),
    rule("What are my uniques worth?", &["prices?|sell\\w*|how (?:much|many) (?:div\\w*|chaos orbs?|exalts?)|(?:whats|what is|what are|how much is|how much are) (?:\\w+ ){0,3}worth$|(?:build|gear|_) costs?"], Usual, prices),
    rule("Which map mods must I avoid?", &["map (?:mod\\w*|affix\\w*)|waystones?|maps? (?:\\w+ ){0,2}(?:runnable|doable|safe)|(?:cannot|cant) (?:leech|regeneration)|reflect\\w*|(?:no|less|reduced) (?:regeneration|leech|recovery)|brick\\w*|regex|mods (?:\\w+ ){0,4}(?:avoid|run|skip)|(?:minus|negative) max|hexproof"], Unmistakable, map),
    rule("How do I level this build?", &["levelling|level (?:this|it|up as|with|as)|from (?:act|level) \\d+|campaign|acts"], Unmistakable, |_| call("plan_leveling")),
    rule("Show me my tree.", &["show|see|view|picture|visual\\w*|draw|link", "tree|page"], Usual, |_| call("view_build")),
    rule("", &["export|share code|pob code|pastebin|save (?:it|this|my)"], Usual, |_| say("A question writes nothing. export_build and save_to_pob hand the build back.")),
    rule("", &["(?:make|create|design) (?:me )?an? (?:\\w+ ){0,3}build"], Usual, |_| say("A question opens no build. create_build makes one for a skill.")),
    rule("What else could I play?", &["(?:other|another|different|which|better) (?:main )?skills?|else (?:could|can|should) i play|skill swap|(?:swap|switch|change) skills?|reroll"], Usual,
        |_| call_with("rank_options", json!({ "kind": "skill" }))),
    rule("What did the patch do to my build?", &["patch\\w*|nerf\\w*|(?:last|new|this|previous) league|out ?dated"], Usual, |_| call("analyze_character")),
    rule("Are my loadouts in order?", &["loadouts?"], Usual, |_| call_with("get_warnings", json!({ "loadouts": true }))),
    rule("Should I go crit?", &["(?:go|going|switch to|swap to|into|scale|invest in) (?:non )?crit|non crit|crit (?:or|build|version|worth)|drop crit"], Usual, crit),
    rule("Is low life worth it?", &["(?:go|going|switch to|swap to|worth) low life|low life (?:or|worth|better|version)"], Usual,
        |_| call_with("optimize_build", json!({ "given": [{ "op": "allocate_node", "node": "Pain Attunement" }] }))),
    rule("Why do I run out of mana?", &["oom|(?:out of|no) mana|mana (?:\\w+ ){0,2}(?:sustain|issues?|problems?|starv\\w*|drain\\w*|empty|gone|runs? out|sucks)|sustain\\w* (?:\\w+ ){0,2}(?:mana|costs?)"], Unmistakable, mana),
    rule("Do I outregenerate my degeneration?", &["sustain\\w*|costs? life|life costs? (?:\\w+ ){0,2}kill\\w*|degen\\w*|burn\\w* (?:myself|to death)|out ?regen\\w*|(?:life|energy shield) (?:\\w+ )?(?:drop|drain|go\\w* down|tick)\\w*"], Usual, sustain),
    rule("Which of my passives are wasted?", &["respec\\w*|refund\\w*|unallocate|points? back|free up|(?:wasted?|useless|worst|weakest|dead|cut|save|drop|spare) (?:\\w+ ){0,2}(?:points?|nodes?|passives?|notables?)|(?:points?|nodes?|passives?) (?:\\w+ ){0,6}(?:wast\\w+|useless|nothing|drop|cut|least)"], Usual, refunds),
    rule("How often does my trigger fire?", &["procs?|procc?ing|trigger\\w*", "often|rate|per second|many|fast|cap\\w*|breakpoints?"], Usual, playstyle),
    rule("What do my flasks give, and how long are they up?", &["flasks?|charms?", "down|off|without|no|uptime|run out|rel(?:y|iant)"], Usual, flasks),
    rule("Which supports are best?", &["supports?|links?|linked|[456]l|[456] link|sixth|6th|(?:which|what|real|better|weakest|worst|best) gems?"], Usual, supports),
    rule("Which of my jewels gives the least?", &["jewels?", "free|useless|worst|weakest|least|drop|carrying"], Usual, jewels),
    rule("Is Inspiration better than Spell Echo?", &["_"], Usual, named),
    rule("What should I anoint?", &["anoint\\w*|oils?|instil\\w*"], Unmistakable, |q| for_each_goal(q, "rank_anoints", &json!({}))),
    rule("Which gem should I level or give quality first?", &[GEM_UPGRADES], Usual, gem_upgrades),
    rule("What do power charges give me?", &["charges?|frenzies|onslaught|shocked|fortify", "with|without|or|gives?|worth|add|lose|from"], Usual, conditions),
    rule("", &[LACKING], Unmistakable, |q| compare(q, without_conditions(q))),
    rule("Am I immune to ailments?", &["immun\\w*|ailments?|(?:get|getting|be|being|got) (?:frozen|stunned|shocked|chilled|ignited|poisoned)|stun\\w*|corrupted blood|avoidance"], Usual, |q| both(figures(q), call("explain_defences"))),
    rule("Is attack speed or crit chance worth more?", &["or|than|worth|do(?:es|ing)? (?:anything|nothing|much)|matter|gives?|scal\\w+|need more|useful|help|benefit|gain|if i (?:get|add|had|got)|more \\w+ more|another|\\d+% more|\\d gem levels|bother"], Usual, rolls),
    rule("Which stats should I look for?", &["stat (?:weights?|prio\\w*)|(?:which|what|best) (?:stats?|mods?|affix\\w*)|look for|prioriti[sz]e|scales? (?:\\w+ ){0,2}(?:best|most|with)|stack"], Usual, weights),
    rule("Which aura, flask, jewel or rune is best?", &["timeless|clusters?|jewels?|tattoos?|bandits?|alira|kraityn|oak|pantheons?|ascendanc\\w*|lab|runes?|soul cores?|implicits?|eldritch|corrupt\\w*|enchant\\w*|flasks?|charms?|auras?|heralds?|spirit|spectres?|companions?|curses?|marks?"], Usual, options),
    rule("How do I cap my resistances?", &["fix\\w*|(?:to|i) cap|reach|meet|scuffed|under cap|not capped|short|missing", "resistance|attributes?|requirements?|strength|dexterity|intelligence"], Usual, gaps),
    rule("Where do my next passive points go?", &[TREE], Usual, passives),
    rule("Is my DPS inflated?", &["inflat\\w*|realistic|honest|fake|legit|config\\w*|conditions?|warrior\\w*|padd\\w*|ticked|(?:pob|it|is|dps|numbers?) lying|dps real|in game"], Usual, |_| call("audit_config")),
    rule("Can I do bosses?", &[BOSSES], Usual, bosses),
    rule("Which item should I replace first?", &["gear|items?|equipment|wear\\w*|buy|craft\\w*|bench|uniques?|slots?|rares?|helmet|body|gloves?|boots?|belt|amulet|rings?|off ?hand|quiver|focus|(?:my|a|new) shield|weapons?|wands?|bow|crossbow|swords?|axes?|maces?|staff|quarterstaff|sceptres?|daggers?|claws?|spear|upgrades?|budget|div(?:ine)?s?"], Usual, gear),
    rule("Which of my skills deals the most?", &["_", "or|which|carrying|hardest|rank|hits? for"], Usual, |q| if q.things.is_empty() && q.stats.is_empty() { call("calculate_dps") } else { Vec::new() }),
    rule("How many minions do I have?", &["many|max|limit|count|cap", "minions?|zombies?|spectres?|skeletons?|golems?|totems?|_"], Usual,
        |q| if q.stats.is_empty() && q.has("many|max|limit|count") { playstyle(q) } else { Vec::new() }),
    rule("Why do I die?", &[DEFENSIVE], Usual, defences),
    rule("How much life do I have, and where is it from?", &[], Usual, stat),
    rule("What is my DPS, and how do I raise it?", &[OFFENSIVE], Usual, damage),
    rule("What is wrong with this build?", &["wrong|warnings?|problems?|issues?|broken|mistakes?|red flags?|missing|mess\\w*"], Vague,
        |_| both(call("get_warnings"), call("analyze_character"))),
    rule("Optimise my build.", &["optimi[sz]e|min ?max\\w*|get me to|fix (?:my|this|it)"], Vague, |_| call("optimize_build")),
    rule("What should I do next?", &["rate|review|roast|analy[sz]\\w*|score|tier|viable|weak\\w*|strengths|thoughts|tips|advice|improv\\w*|(?:do|what|whats) next|next steps?|now what|what now|stuck|bricked|cooked|(?:is|hows|how is|how good is) (?:my|this) (?:build|char\\w*)|any good"], Vague, |_| call("analyze_character")),
    rule("Summarise this build.", &["summar\\w*|overview|(?:what|which) (?:level|class)|main skill|how does (?:this|my) build|about (?:this|my) (?:build|character)"], Vague, |q| both(playstyle(q), call("get_build_summary"))),
];

/// The words that some rule looks for.
pub fn topics() -> impl Iterator<Item = &'static str> {
    let needs: indexmap::IndexSet<_> = RULES.iter().flat_map(|rule| rule.needs).copied().collect();
    needs.into_iter().chain([BETTER, CHOOSING, TRYING, WHY, OVER_TIME, "gems?|ready|avoid|levels?|skills|spec\\w*"])
}

/// What to do, or else the nearest questions that have an answer.
pub fn route(question: &Question) -> Result<Vec<Step>, Vec<&'static str>> {
    let fitting = RULES.iter().filter(|rule| rule.needs.iter().all(|words| question.has(words)));
    let mut fitting = fitting.map(|rule| (rule, (rule.steps)(question))).filter(|(_, steps)| !steps.is_empty());
    let first = match fitting.next() {
        Some((rule, steps)) if rule.words.are_enough(question) && !matches!(steps[0], Step::Unsure) => {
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
