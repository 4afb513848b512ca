//! Chooses tools by a question's words, for when there is no model to ask.

use regex_lite::Regex;
use serde_json::{Value, json};

pub const SUBJECTS: &str = "damage, defences, a stat and where it comes from, warnings, passives, supports, gear, \
    uniques, anoints, auras, flasks, jewels, maps, bosses, prices, or what to do next";
const MOST_CALLS: usize = 3;

const BETTER: &str = "best|better|upgrad\\w*|improv\\w*|should|recommend\\w*|suggest\\w*|replac\\w*|optimi\\w*|weakest\
    |worst|next|more|increase|boost|raise|buy|worth|swap|need|rank\\w*|good";
const DEFENSIVE: &str =
    "defen[cs]\\w*|ehp|tank\\w*|surviv\\w*|di(?:e|es|ed)|dying|squishy|one ?shot\\w*|max(?:imum)? hits?";
const BOSSES: &str = "boss\\w*|ubers?|pinnacles?|shaper|sirus|maven|atziri|exarch|eater";
const OFFENSIVE: &str = "dps|damage|offen[cs]\\w*";

#[rustfmt::skip]
const SLOTS: [(&str, &str); 9] = [
    ("helm(?:et)?", "Helmet"), ("body(?: armou?r)?|chest", "Body Armour"), ("gloves?", "Gloves"), ("boots?", "Boots"),
    ("belt", "Belt"), ("amulet", "Amulet"), ("rings?", "Ring 1"), ("off ?hand|quiver|focus", "Weapon 2"),
    ("weapon|wand|bow|crossbow|sword|axe|mace|staff|sceptre|dagger|claw|spear", "Weapon 1"),
];
/// The more particular wording comes first, and takes its words away from the others.
#[rustfmt::skip]
const STATS: [(&str, &[&str]); 25] = [
    ("fire res\\w*", &["FireResist"]), ("cold res\\w*", &["ColdResist"]), ("lightning res\\w*", &["LightningResist"]),
    ("chaos res\\w*", &["ChaosResist"]),
    ("res|resists?|resistances?", &["FireResist", "ColdResist", "LightningResist", "ChaosResist"]),
    ("mana cost", &["ManaCost"]), ("mana regen\\w*", &["ManaRegenRecovery"]), ("(?:life )?regen\\w*", &["LifeRegenRecovery"]),
    ("ehp|effective (?:hit pool|health|hp|life)", &["TotalEHP"]), ("energy shield|es", &["EnergyShield"]),
    ("life|hp|health", &["Life"]), ("mana", &["Mana", "ManaUnreserved"]), ("spirit", &["Spirit"]),
    ("armou?r", &["Armour"]), ("evasion", &["Evasion"]), ("block", &["EffectiveBlockChance", "EffectiveSpellBlockChance"]),
    ("suppress\\w*", &["EffectiveSpellSuppressionChance"]), ("crit\\w*(?: strike)? multi\\w*", &["CritMultiplier"]),
    ("crit\\w*", &["CritChance"]), ("accuracy|hit chance", &["HitChance"]),
    ("move(?:ment)? speed", &["EffectiveMovementSpeedMod"]), ("(?:attack|cast) (?:speed|rate)", &["Speed"]),
    ("str|strength", &["Str"]), ("dex|dexterity", &["Dex"]), ("int|intelligence", &["Int"]),
];
#[rustfmt::skip]
const OPTIONS: [(&str, &str); 9] = [
    ("auras?", "aura"), ("flasks?", "flask"), ("clusters?(?: jewels?)?", "cluster_notable"), ("jewels?", "jewel"),
    ("tattoos?", "tattoo"), ("bandits?", "bandit"), ("pantheons?", "pantheon"), ("ascendanc\\w*", "ascendancy"),
    ("runes?", "rune"),
];

type Call = (&'static str, Value);

fn pattern(words: &str) -> Regex {
    Regex::new(&format!("(?i)\\b(?:{words})\\b")).expect("the patterns are valid")
}

struct Question<'a>(&'a str);

/// The calls that fit, at most three; none if nothing does.
pub fn route(text: &str) -> Vec<Call> {
    let text = text.replace(['\u{2018}', '\u{2019}'], "'").replace('-', " ");
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let question = Question(&text);
    let stages = [Question::what_if, Question::subjects, Question::figures, Question::general];
    let mut calls = stages.iter().map(|stage| stage(&question)).find(|calls| !calls.is_empty()).unwrap_or_default();
    calls.truncate(MOST_CALLS);
    calls
}

impl Question<'_> {
    fn has(&self, words: &str) -> bool {
        pattern(words).is_match(self.0)
    }

    fn first<T: Copy>(&self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(words, _)| self.has(words)).map(|&(_, meaning)| meaning)
    }

    fn stats(&self) -> Vec<&'static str> {
        let (mut rest, mut found) = (pattern("body armou?r").replace_all(self.0, "").into_owned(), Vec::new());
        for (words, names) in STATS.map(|(words, names)| (pattern(words), names)) {
            if words.is_match(&rest) {
                found.extend(names);
                rest = words.replace_all(&rest, "").into_owned();
            }
        }
        found
    }

    /// One ranking for each side that the question names.
    fn for_each_goal(&self, tool: &'static str, arguments: &Value) -> Vec<Call> {
        let with = |name: &str, value: &str| {
            let mut arguments = arguments.clone();
            arguments[name] = json!(value);
            (tool, arguments)
        };
        let offence = self.has(OFFENSIVE).then(|| (tool, arguments.clone()));
        let defence = match self.stats().first() {
            Some(stat) if tool.starts_with("rank_") => Some(with("metric", stat)),
            _ => self.has(DEFENSIVE).then(|| with("goal", "defence")),
        };
        let calls: Vec<_> = offence.into_iter().chain(defence).collect();
        if calls.is_empty() { vec![(tool, arguments.clone())] } else { calls }
    }

    /// A change that is spelt out, such as "what if I replace Inspiration with Spell Echo?".
    fn what_if(&self) -> Vec<Call> {
        let name = r"(?:the |my |an? )?([\w' ]+?)";
        let (opening, end) = (r"(?i)(?:\b(?:if|should|can|could) i |^)", r"(?: instead)?\s*(?:[?.,!]|$)");
        let find = |verbs: String| Regex::new(&format!("{opening}{verbs}{end}")).expect("it is valid").captures(self.0);
        let vague = |name: &str| {
            Question(name).has("what|which|next|first|for|to|in|more|better|best|something|supports|gems?")
        };
        let edit = if let Some(found) = find(format!("(?:replace|swap|switch) {name} (?:with|for|to) {name}")) {
            (!vague(&found[2])).then(|| json!({ "op": "replace_gem", "gem": &found[1], "with": &found[2] }))
        } else if self.has("what (?:\\w+ ){0,3}should|which") {
            None
        } else if let Some(found) = find(format!("(?:allocate|take|took) {name}")) {
            (!vague(&found[1])).then(|| json!({ "op": "allocate_node", "node": &found[1] }))
        } else {
            let found = find(format!("(?:equip|wear|wore) {name}")).filter(|found| !vague(&found[1]));
            found.map(|found| json!({ "op": "equip_unique", "name": &found[1] }))
        };
        edit.map(|edit| ("compare_changes", json!({ "edits": [edit] }))).into_iter().collect()
    }

    fn subjects(&self) -> Vec<Call> {
        let (better, slot, none) = (self.has(BETTER), self.first(&SLOTS), json!({}));
        let tree = self.has("passives?|notables?|nodes?|keystones?|master(?:y|ies)|tree|points?");
        let mut calls = Vec::new();
        if self.has(
            "(?:other|another|different|which) (?:main )?skills?|else (?:could|can|should) i play|skill swap|reroll",
        ) {
            return vec![("rank_options", json!({ "kind": "skill" }))];
        } else if self.has("patch\\w*|nerf\\w*|(?:last|new|this|previous) league|out ?dated") {
            return vec![("analyze_character", none)];
        } else if self.has("loadouts?") {
            return vec![("get_warnings", json!({ "loadouts": true }))];
        } else if self.has("uptime|worst day|hardcore|hc") || self.has(DEFENSIVE) && self.has(BOSSES) {
            return vec![("explain_defences", none)];
        } else if self.has("respec\\w*|refund\\w*|unallocate|points? back|free up") {
            calls.push(("rank_passives", json!({ "mode": "remove" })));
        } else if self.has("anoint\\w*|oils?|instil\\w*") {
            return self.for_each_goal("rank_anoints", &none);
        } else if self.has("timeless") {
            return vec![("search_timeless_jewels", none)];
        } else if let Some(kind) = self.first(&OPTIONS).filter(|_| better) {
            return self.for_each_goal("rank_options", &json!({ "kind": kind }));
        } else if tree && better {
            calls.extend(self.for_each_goal("rank_passives", &none));
        } else if tree && self.stats().is_empty() {
            calls.push(("get_passive_tree", none.clone()));
        }
        if self.has("supports?|gems?|links?|[456]l") {
            calls.push(match (better, self.has("weakest|worst|replaces?")) {
                (_, true) => ("rank_support_gems", none.clone()),
                (true, _) => ("optimize_skills", none.clone()),
                _ => ("get_skills", none.clone()),
            });
        }
        if self.has("prices?|(?:build|gear|items?|uniques?) (?:costs?|worth)|expensive") {
            calls.push(("price_check", none.clone()));
        } else if self.has("uniques?") && better {
            calls
                .extend(self.for_each_goal("rank_uniques", &slot.map_or(none.clone(), |slot| json!({ "slot": slot }))));
        } else if slot.is_some() || self.has("gear|items?|equipment|wear\\w*|buy|craft\\w*|uniques?") {
            let word = slot.and_then(|slot| slot.split(' ').next());
            calls.extend(match better {
                true => {
                    self.for_each_goal("optimize_gear", &slot.map_or(none.clone(), |slot| json!({ "slots": [slot] })))
                }
                false => vec![("get_items", word.map_or(none.clone(), |word| json!({ "filter": word })))],
            });
        }
        let others = [
            ("wrong|warnings?|problems?|issues?|broken|mistakes?", "get_warnings"),
            ("inflated|realistic|honest|fake|config\\w*|conditions?|pob ?warrior\\w*", "audit_config"),
            (BOSSES, "evaluate_scenarios"),
            ("map mod\\w*|waystones?|reflect\\w*|maps? (?:can|should)", "evaluate_map"),
            ("stat (?:weights?|priorit\\w*)|(?:which|what) stats?", "get_stat_weights"),
        ];
        calls.extend(others.into_iter().filter(|(words, _)| self.has(words)).map(|(_, tool)| (tool, none.clone())));
        calls
    }

    fn figures(&self) -> Vec<Call> {
        let (stats, offence) = (self.stats(), self.has(OFFENSIVE) && !self.has("tak\\w* (?:\\w+ ){0,3}damage"));
        let explain = self.has("where|why|breakdown|break down|explain|sources?|comes? from");
        let mut calls = Vec::new();
        if self.has("fix|cap|reach|meet") && self.has("res|resists?|resistances?|attributes?|requirements?") {
            return vec![("fix_gaps", json!({}))];
        } else if self.has(DEFENSIVE) && (stats.is_empty() || self.has(BETTER))
            || self.has("tak\\w* (?:\\w+ ){0,3}damage")
        {
            calls.push(("explain_defences", json!({})));
        } else if let Some(stat) = stats.first().filter(|_| explain) {
            calls.push(("explain_stat", json!({ "stat": stat })));
        } else if let Some(stat) = stats.first().filter(|_| self.has("more|increase|raise|boost|improve")) {
            calls.push(("rank_gear_upgrades", json!({ "metric": stat })));
        } else if !stats.is_empty() {
            calls.push(("get_stats", json!({ "stats": stats })));
        }
        calls.extend(offence.then(|| match (explain, self.has(BETTER)) {
            (_, true) => ("analyze_character", json!({})),
            (true, _) => ("explain_stat", json!({ "stat": "DPS" })),
            _ => ("calculate_dps", json!({})),
        }));
        calls
    }

    fn general(&self) -> Vec<Call> {
        let about_it = self.has("build|character|char|do next|upgrad\\w*|improv\\w*|weakness\\w*|strengths|tier|score");
        let tool = if about_it && (self.has(BETTER) || self.has("rate|review|analy[sz]\\w*|score|tier|viable|weak\\w*|strengths|how")) {
            "analyze_character"
        } else if self.has("summar\\w*|overview|(?:what|which) (?:level|class|ascendancy)|main skill|(?:this|my) (?:build|character|level|class)") {
            "get_build_summary"
        } else {
            return Vec::new();
        };
        vec![(tool, json!({}))]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROUTES: &str = r#"
        What is my weakest defensive layer? -> explain_defences{}
        Why do I keep dying? -> explain_defences{}
        Is anything wrong with this build? -> get_warnings{}
        The best 5 notables by DPS per point? And for EHP? -> rank_passives{} rank_passives{"metric":"TotalEHP"}
        I need 10 points back: which cost least? -> rank_passives{"mode":"remove"}
        Which support in my main link is weakest, and what replaces it? -> rank_support_gems{}
        What are the best supports? -> optimize_skills{}
        What’s my DPS? -> calculate_dps{}
        how much life and fire res do i have -> get_stats{"stats":["FireResist","Life"]}
        Where does my energy shield come from? -> explain_stat{"stat":"EnergyShield"}
        How do I cap my resistances? -> fix_gaps{}
        How can I get more damage? -> analyze_character{}
        Which helmet should I wear for more survivability? -> optimize_gear{"slots":["Helmet"],"goal":"defence"}
        best unique boots -> rank_uniques{"slot":"Boots"}
        What should I anoint? -> rank_anoints{}
        Which aura is best? -> rank_options{"kind":"aura"}
        Is my DPS inflated? -> audit_config{}
        Can I do ubers? -> evaluate_scenarios{}
        Will I survive the Shaper's slam? -> explain_defences{}
        What did the patch do to my build? -> analyze_character{}
        What else could I play? -> rank_options{"kind":"skill"}
        Should I take Heart of Oak? -> compare_changes{"edits":[{"op":"allocate_node","node":"Heart of Oak"}]}
        What if I wear Kaom's Heart? -> compare_changes{"edits":[{"op":"equip_unique","name":"Kaom's Heart"}]}
        What should I do next? -> analyze_character{}
        Tell me about this build -> get_build_summary{}
        What is the best pizza in Naples? ->
    "#;

    #[test]
    fn questions_reach_the_tools_that_answer_them() {
        for (question, expected) in ROUTES.trim().lines().map(|line| line.split_once(" ->").unwrap()) {
            let calls: String = route(question).iter().map(|(tool, arguments)| format!(" {tool}{arguments}")).collect();
            assert_eq!(calls, expected, "{question}");
        }
    }
}
