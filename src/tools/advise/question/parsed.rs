//! What a question names: things, stats, a slot, and the words that nothing here knows.

use regex_lite::Regex;
use serde_json::{Value, json};

use super::stats::{CONDITIONS, SLOTS, STATS, Stat};
use super::things::{self, Ascendancy, Kind, Known, Sense, Thing};
use super::words::{BOSSES, any_of, is_everyday, is_filler, pattern, plain, respelt};
use crate::judge::Playstyle;
use crate::model::{DAMAGE_TYPES, Game, Revision, Skill};

/// In place of a pattern: any stat, any thing's name, and any slot.
pub const STAT: &str = "#";
pub const NAME: &str = "_";
pub const SLOT: &str = "@";
pub const TYPES: &str = "physical|fire|cold|lightning|light|chaos|elemental";
pub const MINIONS: &str =
    "minions?|zombies?|spectres?|skeletons?|golems?|sentinels?|wol(?:f|ves)|pets?|summons?|companions?";

const MOST_WORDS_OF_A_NAME_ALONE: usize = 4;
const FEWEST_WORDS_WITH_AN_ASIDE: usize = 8;
#[rustfmt::skip]
const BEFORE_A_NOUN: [&str; 22] = [
    "my", "the", "a", "an", "each", "per", "these", "this", "of", "or", "than", "many", "much", "more", "with", "without",
    "for", "on", "in", "to", "i", "is",
];
/// They read like a twist, and are none: the guards keep the rest of the build anyway.
const NO_TWISTS: &str = "or (?:not|nah|no|what|fine|something|smth|so|bad|worse|nothing)\
    |without (?:losing|hurting|wrecking|ruining|killing|tanking|giving up|sacrificing|dropping)(?: \\w+){1,5}$";

pub struct Question<'a> {
    pub build: &'a Revision,
    pub known: &'a Known,
    /// As it was typed, in one spelling.
    pub typed: String,
    /// With `_` for each name.
    pub text: String,
    /// Apart from the skills that deal the build's damage.
    pub things: Vec<&'a Thing>,
    pub damage_skills: Vec<&'a Thing>,
    /// Each with the number before it.
    pub stats: Vec<(&'static Stat, Option<f64>)>,
    /// Apart from the build's own.
    pub ascendancies: Vec<&'a Ascendancy>,
    pub unknown: Vec<String>,
    /// Of each word of `text`.
    senses: Vec<Sense>,
}

impl<'a> Question<'a> {
    /// `topics` matches the words that some rule looks for.
    pub fn new(
        question: &str,
        build: &'a Revision,
        known: &'a Known,
        topics: impl Iterator<Item = &'static str>,
    ) -> Self {
        let tables = SLOTS.iter().chain(&CONDITIONS).map(|(words, _)| *words);
        let classes: Vec<_> = known.ascendancies.iter().map(|one| plain(&one.name)).collect();
        let classes = classes.join("|");
        let others: Vec<&str> = tables.chain(topics).chain([TYPES, MINIONS]).collect();
        let spelt = STATS.iter().map(|stat| stat.0).chain(others.iter().copied()).collect::<Vec<_>>().join("|");
        let others: Vec<_> = others.into_iter().chain([classes.as_str()]).map(any_of).collect();
        let stats: Vec<_> = STATS.iter().map(|stat| any_of(stat.0)).collect();
        let gem_levels = pattern(
            r"\+(\d) (?:to )?(?:all )?(?:\w+ ){0,2}?(?:gems?|skills?|levels?|spells?|minions?|melee)\b(?: gems?| skills?)?(?: levels?)?",
        );
        let text = plain(question);
        let text = gem_levels.replace_all(&text, "+$1 gem levels");
        let text = any_of(&format!("or ((?:a |the )?(?:{BOSSES}|big hits?))")).replace_all(&text, "against $1");
        let text = any_of(NO_TWISTS).replace_all(&text, "").split_whitespace().collect::<Vec<_>>().join(" ");
        let (named, text) = things::find(&senses(&text, &stats, &others), &known.things);
        let (ascendancies, text) = things::ascendancies(&senses(&text, &stats, &others), known, build);
        let mended = |(word, sense): (&str, Sense)| {
            Some(word)
                .filter(|_| sense == Sense::Unknown && !is_filler(word))
                .and_then(|word| respelt(word, &spelt))
                .unwrap_or(word.to_owned())
        };
        let text = senses(&text, &stats, &others).into_iter().map(mended).collect::<Vec<_>>().join(" ");
        let words = senses(&text, &stats, &others);
        let unknown = words.iter().filter(|(word, sense)| *sense == Sense::Unknown && !is_filler(word));
        let unknown = unknown.map(|(word, _)| (*word).to_owned()).collect();
        let senses = words.into_iter().map(|(_, sense)| sense).collect();
        let style = Playstyle::of(build);
        let deals_damage = |thing: &&Thing| {
            let names = style.damage.iter().map(|one| &one.skill.name).chain([&build.summary.main_skill.name]);
            thing.kind == Kind::Skill
                && names
                    .into_iter()
                    .any(|name| name.trim_start_matches("Vaal ") == thing.name.trim_start_matches("Vaal "))
        };
        let (damage_skills, things) = named.into_iter().partition(deals_damage);
        Self {
            build,
            known,
            typed: plain(question),
            stats: stats_in(&text),
            unknown,
            ascendancies,
            senses,
            text,
            things,
            damage_skills,
        }
    }

    pub fn has(&self, words: &str) -> bool {
        if words == SLOT { self.slot().is_some() } else { any_of(words).is_match(&self.text) }
    }

    /// Such as "nimis?", which asks what the thing is worth.
    pub fn is_terse(&self) -> bool {
        self.text.split(' ').count() <= MOST_WORDS_OF_A_NAME_ALONE
    }

    /// The words that matter, and that none of these patterns has. A twist needs one of `own`.
    pub fn words_beyond(&self, own: &[&str], general: &[&str], twists: &[&str]) -> Vec<&str> {
        let spans = |patterns: &[&str]| -> Vec<_> {
            let found = |words: &&str| any_of(words).find_iter(&self.text).map(|one| one.range()).collect::<Vec<_>>();
            patterns.iter().flat_map(found).collect()
        };
        let (takes_stats, takes_names) = (own.contains(&STAT), own.contains(&NAME) || self.things.is_empty());
        let slots = SLOTS.iter().map(|slot| slot.0).filter(|_| own.contains(&SLOT));
        let own: Vec<_> = own.iter().copied().chain(slots).collect();
        let (own, general, twists, mut end) = (spans(&own), spans(general), spans(twists), 0);
        let is_left = |&(word, sense): &(&str, &Sense)| {
            let start = end;
            end += word.len() + 1;
            let is_among = |spans: &[std::ops::Range<usize>]| spans.iter().any(|span| span.contains(&start));
            match sense {
                _ if is_among(&own) => false,
                _ if word == NAME => !takes_names,
                Sense::Stat => !takes_stats && !is_among(&general),
                _ => is_among(&twists) || !(is_filler(word) || is_among(&general)),
            }
        };
        self.text.split(' ').zip(&self.senses).filter(is_left).map(|(word, _)| word).collect()
    }

    /// An unknown word in a long sentence, where it is not what the sentence is about.
    pub fn is_an_aside(&self, word: &str) -> bool {
        let words: Vec<_> = self.text.split(' ').collect();
        let is_a_noun = words.windows(2).any(|pair| {
            let is_counted = pair[0].starts_with(|first: char| !first.is_alphabetic());
            pair[1] == word && (is_counted || BEFORE_A_NOUN.contains(&pair[0])) || pair == [word, "or"]
        });
        words.len() >= FEWEST_WORDS_WITH_AN_ASIDE && self.unknown == [word] && !is_a_noun
    }

    /// Whether minions or totems are the ones that live or die in it.
    pub fn is_of_others_dying(&self) -> bool {
        self.has("they|their|totems?|(?:^|my )_ (?:\\w+ )?(?:dies?|dying|surviv\\w*|tank\\w*)")
    }

    pub fn is_a_choice(&self) -> bool {
        self.has("or|than")
    }

    /// A stat, and the figure above the present one that the question wants it to reach.
    pub fn target(&self) -> Option<(String, f64)> {
        let [(stat, Some(amount))] = self.stats[..] else { return None };
        let metric = self.metrics_of(stat).into_iter().next().filter(|_| !stat.2.is_empty())?;
        (self.has(r"(?:want|to|reach|hit|get|need) [\d.]+\w*")
            && !self.has("more|if")
            && amount > self.build.stat(&metric))
        .then_some((metric, amount))
    }

    /// As "how much life do I have?" and "ehp?" do. Any other sentence about a stat wants more than its value.
    pub fn asks_for_a_figure(&self) -> bool {
        self.is_terse()
            || !self.has("i|im|my|me|it|is|are|does|do|can|feel\\w*")
            || self
                .has("whats?|how (?:much|many|high|big|fast|long)|(?:is|are) (?:my|the)|am i|do i|show|tell|check|list")
    }

    pub fn first<T: Copy>(&self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(words, _)| self.has(words)).map(|&(_, meaning)| meaning)
    }

    pub fn names(&self, name: &Value) -> bool {
        self.things.iter().chain(&self.damage_skills).any(|thing| *name == thing.name)
    }

    pub fn slot(&self) -> Option<&'static str> {
        self.first(&SLOTS)
    }

    pub fn slots(&self) -> Vec<&'static str> {
        let named = SLOTS.iter().filter(|(words, _)| self.has(words)).map(|(_, slot)| *slot);
        named.chain(self.has("rings?").then_some("Ring 2")).collect()
    }

    /// Those that the question names, or else all.
    fn damage_types(&self) -> Vec<&'static str> {
        let is_named = |kind: &&str| {
            self.has(&kind.to_lowercase().replace("lightning", "light(?:ning)?"))
                || self.has("elemental") && !["Physical", "Chaos"].contains(kind)
        };
        Some(DAMAGE_TYPES.into_iter().filter(is_named).collect::<Vec<_>>())
            .filter(|named| !named.is_empty())
            .unwrap_or(DAMAGE_TYPES.into())
    }

    /// The one skill besides the main one whose own figures the question is about.
    pub fn other_skill(&self) -> Option<&Skill> {
        let [named] = (if self.things.is_empty() { &self.damage_skills } else { &self.things })[..] else {
            return None;
        };
        let is_of_it = self.has("(?:on|of|does|my) _|^_") && !self.has("with _|or|without");
        self.build.skills.iter().find(|skill| is_of_it && !skill.is_main && skill.name == named.name)
    }

    /// PoB's names for a stat, as far as it has them for this build.
    pub fn metrics_of(&self, stat: &Stat) -> Vec<String> {
        let is_of_others = self.has("they|their|totems?");
        let (types, of_minions) = (self.damage_types(), self.has(MINIONS) || is_of_others && self.build.is_by_minion());
        let names = stat.1.split(' ').flat_map(|name| types.iter().map(move |kind| name.replace("{}", kind)));
        let own = |name: String| {
            let is_theirs = of_minions || self.build.is_by_minion() && is_of_offence(&name);
            match () {
                () if is_theirs && name != "DPS" => format!("Minion.{name}"),
                () if is_of_others && self.build.stats.contains_key(&format!("Totem{name}")) => {
                    format!("Totem{name}")
                }
                () => name,
            }
        };
        let of_the_skill = |skill: &Skill| {
            let both = names.clone().flat_map(|name| [format!("Minion.{name}"), name].map(|stat| skill.metric(&stat)));
            both.filter(|metric| self.build.stats.contains_key(metric)).collect::<Vec<_>>()
        };
        if let Some(found) = self.other_skill().map(of_the_skill).filter(|found| !found.is_empty()) {
            return found;
        }
        let names: indexmap::IndexSet<_> = names.map(own).filter(|name| self.build.stats.contains_key(name)).collect();
        names.into_iter().filter(|name| !name.ends_with("PhysicalResist")).collect()
    }

    pub fn metrics(&self) -> Vec<String> {
        self.stats.iter().flat_map(|(stat, _)| self.metrics_of(stat)).collect()
    }

    /// A modifier line for each stat that has one: with the question's number, or else a usual roll.
    pub fn lines(&self) -> Vec<String> {
        // Otherwise the number is what the build has.
        let is_added = !self.has("negative")
            && (self.text.contains('+') || self.has("or|if|more|extra|another|add\\w*|worth|per|how much"));
        let line = |(stat, amount): &(&Stat, Option<f64>)| {
            let (first, second) = stat.2.split_once('/').unwrap_or((stat.2, stat.2));
            let line = if self.build.game == Game::Poe1 { first } else { second };
            let line = match self.damage_types()[..] {
                [kind] => line.replace("{}", kind),
                _ => line.replace("{} Resistance", "all Elemental Resistances"),
            };
            let line = amount
                .filter(|_| is_added)
                .map_or(line.clone(), |amount| any_of(r"\d+").replace(&line, amount.to_string()).into_owned());
            let is_theirs = self.metrics_of(stat).first().is_some_and(|name| name.starts_with("Minion."));
            (!line.is_empty())
                .then(|| if is_theirs && !line.contains("Level") { format!("Minions have {line}") } else { line })
        };
        self.stats.iter().filter_map(line).collect()
    }

    /// `arguments` with the link of a skill that the question names.
    pub fn for_its_link(&self, mut arguments: Value) -> Value {
        let skills = self.damage_skills.iter().chain(&self.things).filter(|thing| thing.kind == Kind::Skill);
        if let Some(things::Place::Group(group)) = skills.filter_map(|skill| skill.place.as_ref()).next() {
            arguments["group"] = json!(group);
        }
        arguments
    }
}

pub fn is_of_offence(metric: &str) -> bool {
    let parts = ["DPS", "Crit", "Speed", "HitChance", "Poison", "Bleed", "Ignite", "Average"];
    parts.iter().any(|part| metric.contains(part)) && !metric.contains("Movement")
}

fn senses<'a>(text: &'a str, stats: &[Regex], others: &[Regex]) -> Vec<(&'a str, Sense)> {
    let spans = |patterns: &[Regex]| -> Vec<_> {
        patterns.iter().flat_map(|one| one.find_iter(text)).map(|found| found.range()).collect()
    };
    let (stats, others, mut at) = (spans(stats), spans(others), 0);
    let sense = |word: &'a str| {
        let start = at;
        at += word.len() + 1;
        // A topic's pattern may span words that it does not know.
        let begins_or_ends = |span: &std::ops::Range<usize>| span.start == start || span.end == start + word.len();
        match () {
            () if stats.iter().any(|span| span.contains(&start)) => (word, Sense::Stat),
            () if is_everyday(word) || others.iter().any(begins_or_ends) => (word, Sense::Other),
            () => (word, Sense::Unknown),
        }
    };
    text.split(' ').map(sense).collect()
}

/// In the order of the table.
fn stats_in(text: &str) -> Vec<(&'static Stat, Option<f64>)> {
    let (mut rest, mut found) = (text.replace("body armour", "body"), Vec::new());
    for stat in STATS {
        let with_amount = any_of(&format!(
            r"(?:([\d.]+)(k|%)? (?:more |extra |increased |flat |max )?(?:(?:{TYPES}) )?)?(?:{})",
            stat.0
        ));
        if let Some(named) = with_amount.captures(&rest) {
            let thousands = if named.get(2).is_some_and(|unit| unit.as_str() == "k") { 1000.0 } else { 1.0 };
            found.push((
                stat,
                named.get(1).and_then(|digits| digits.as_str().parse::<f64>().ok()).map(|number| number * thousands),
            ));
            rest = with_amount.replace_all(&rest, "").into_owned();
        }
    }
    found
}
