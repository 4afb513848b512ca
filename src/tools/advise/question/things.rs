//! Finds the gems, uniques and passives that a question names, in the build and in the game.

use std::cmp::Reverse;

use regex_lite::Regex;

use super::words::{BOSSES, any_of, is_everyday, is_filler, plain};
use crate::bridge;
use crate::bridge::catalogue::{Class, GemKind, NodeType};
use crate::bridge::review::Condition;
use crate::model::{Result, Revision};
use crate::tools::{Context, catalogue};
use crate::workspace::Build;

const MOST_WORDS: usize = 6;
/// Those that initials alone do not give, or that are known without the build having the thing.
const NICKNAMES: &str = "hh:Headhunter,mb:Mageblood,ci:Chaos Inoculation,rt:Resolute Technique,mom:Mind Over Matter,\
    eb:Eldritch Battery,eo:Elemental Overload,pt:Precise Technique,vp:Vaal Pact,bm:Blood Magic,rf:Righteous Fire,\
    wed:Elemental Damage with Attacks,edwa:Elemental Damage with Attacks,gmp:Greater Multiple Projectiles,\
    lmp:Lesser Multiple Projectiles,coc:Cast on Critical Strike,coc:Cast on Critical,cwdt:Cast when Damage Taken,\
    conc:Concentrated Effect,conc:Concentrated Area,kaoms:Kaom's Heart,shavs:Shavronne's Wrappings,\
    deter:Determination,determ:Determination,malev:Malevolence,\
    zeal:Zealotry,det:Determination,disc:Discipline,hoa:Herald of Ash,hoi:Herald of Ice,hot:Herald of Thunder,\
    ashes:Ashes of the Stars,omni:Crystallised Omniscience,aegis:Aegis Aurora,\
    ag:Animate Guardian,srs:Summon Raging Spirit,echo:Spell Echo,acro:Acrobatics,tabula:Tabula Rasa,dd:Detonate Dead,\
    pconc:Poisonous Concoction,adorned:The Adorned,watchers:Watcher's Eye,defiance:Defiance of Destiny";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Skill,
    Support,
    Unique,
    Keystone,
    Notable,
}

/// Where the build has it.
#[derive(Debug, Clone, PartialEq)]
pub enum Place {
    Group(u32),
    Slot(String),
    Tree,
    /// An item grants the passive.
    Granted,
}

#[derive(Debug, Clone)]
pub struct Thing {
    pub name: String,
    pub kind: Kind,
    pub place: Option<Place>,
    /// A passive's id, a unique's type, or a gem's tags.
    pub detail: String,
    pub text: String,
    /// Of a socketed gem.
    pub quality: i32,
    words: Vec<String>,
}

/// What a word is, before any name has been looked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Sense {
    Stat,
    /// An everyday word, or one of a topic.
    Other,
    Unknown,
}

/// How closely words name a thing, the loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    OneWordOfIt,
    Shortened,
    Misspelt,
    Exact,
}

impl Thing {
    fn new(name: &str, kind: Kind, place: Option<Place>, detail: &str, text: &str) -> Self {
        let is_idle = |word: &&str| ["support", "foulborn", "i", "ii", "iii", "iv", "v"].contains(word);
        let words = plain(name);
        let words = words.split(' ').filter(|word| !is_idle(word)).skip_while(|word| *word == "the");
        let words = words.map(str::to_owned).collect();
        Self { name: name.to_owned(), kind, place, detail: detail.to_owned(), text: text.to_owned(), quality: 0, words }
    }

    pub fn reserves(&self) -> bool {
        self.kind == Kind::Skill && ["Aura", "Herald", "Persistent"].iter().any(|tag| self.detail.contains(tag))
    }

    /// `is_telling` is false for words that mean something else too.
    fn fit(&self, typed: &[&str], joined: &str, is_telling: bool) -> Option<Fit> {
        let (name, is_own) = (self.words.concat(), self.place.is_some());
        let is_like = |typed: &str, word: &str| typed.trim_end_matches('s') == word.trim_end_matches('s');
        let slips = [7, 12].iter().filter(|&&length| name.len() >= length).count();
        let is_shortened = || {
            let mut words = self.words.iter().skip(1);
            let begins = |typed: &str, word: &String| typed.len() >= 2 && word.starts_with(typed.trim_end_matches('s'));
            begins(typed[0], &self.words[0]) && typed[1..].iter().all(|typed| words.any(|word| begins(typed, word)))
        };
        match typed {
            _ if is_like(joined, &name) => Some(Fit::Exact),
            // Nobody says the second half of a transfigured gem's name.
            _ if is_own && self.kind == Kind::Skill && name.starts_with(&format!("{joined}of")) => Some(Fit::Exact),
            _ if typed.iter().all(|word| is_everyday(word)) => None,
            _ if is_telling
                && !is_filler(joined)
                && joined.len().abs_diff(name.len()) <= slips
                && strsim::osa_distance(joined, &name) <= slips =>
            {
                (!is_everyday(typed[0]) && !is_everyday(typed[typed.len() - 1])).then_some(Fit::Misspelt)
            }
            [first, .., last]
                if (!is_everyday(first) || is_own && self.kind == Kind::Support && *first == self.words[0])
                    && !is_everyday(last)
                    && (is_telling || is_own || self.kind == Kind::Support)
                    && is_shortened() =>
            {
                Some(Fit::Shortened)
            }
            [word] if is_telling && !is_filler(word) => {
                let initials: String = self.words.iter().filter_map(|word| word.chars().next()).collect();
                let is_part = match self.kind {
                    Kind::Skill => {
                        word.len() > 3
                            && self.words.iter().any(|own| is_like(word, own) || own.len() > 8 && own.starts_with(word))
                    }
                    Kind::Unique => word.len() > 4 && self.words.iter().any(|own| is_like(word, own)),
                    _ => word.len() > 4 && is_like(word, &self.words[0]),
                };
                let is_rare = self.kind == Kind::Unique
                    && self.name.contains("'s ")
                    && word.len() > 4
                    && is_like(word, &self.words[0]);
                (is_own && (is_part || word.len() > 1 && *word == initials) || is_rare).then_some(Fit::OneWordOfIt)
            }
            _ => None,
        }
    }
}

pub struct Ascendancy {
    pub name: String,
    pub class: String,
}

pub struct Known {
    /// All that a question may name: the build's own first, and of those the main link's.
    pub things: Vec<Thing>,
    /// The slots of those that are up.
    pub flasks: Vec<String>,
    /// Each one's slot and name.
    pub jewels: Vec<(String, String)>,
    /// Those that are ticked.
    pub conditions: Vec<Condition>,
    pub ascendancies: Vec<Ascendancy>,
}

pub async fn known(context: &Context, build: &Build) -> Result<Known> {
    let (game, mut things, mut flasks, mut jewels) = (build.revision.game, Vec::new(), Vec::new(), Vec::new());
    let (gems, uniques) = (catalogue::gems(context, game).await?, catalogue::uniques(context, game).await?);
    let gem = |name: &str, is_support: bool, place: Option<Place>| {
        let known = gems.iter().find(|known| known.name == name);
        let (tags, text) = known.map_or(("", ""), |known| (&known.tags, &known.description));
        Thing::new(name, if is_support { Kind::Support } else { Kind::Skill }, place, tags, text)
    };
    let mut groups = context.read(build, bridge::build::skills()).await?.groups;
    groups.sort_by_key(|group| (group.main.is_none(), Reverse(group.gems.len())));
    for group in groups.iter().filter(|group| group.disabled.is_none()) {
        let enabled = group.gems.iter().filter(|one| one.disabled.is_none());
        let place = Some(Place::Group(group.group));
        things.extend(
            enabled.map(|one| Thing { quality: one.quality, ..gem(&one.name, one.support.is_some(), place.clone()) }),
        );
    }
    let any_tags = Regex::new(r"\{[^}]*\}").expect("it is valid");
    for item in context.read(build, bridge::build::items()).await?.items {
        let text = item.text.unwrap_or_default();
        jewels.extend(item.slot.clone().filter(|slot| slot.starts_with("Jewel ")).map(|slot| (slot, item.name)));
        flasks.extend(item.slot.clone().filter(|_| item.active == Some(true)));
        if let (Some(slot), None, true) = (item.slot, item.on_other_weapon_set, text.starts_with("Rarity: UNIQUE")) {
            let name = text.lines().nth(1).unwrap_or_default();
            let lines: Vec<_> = text.lines().skip_while(|line| !line.starts_with("Implicits: ")).skip(1).collect();
            let kind = uniques.iter().find(|known| known.name == name).map_or("", |known| &known.r#type);
            things.push(Thing::new(
                name,
                Kind::Unique,
                Some(Place::Slot(slot)),
                kind,
                &any_tags.replace_all(&lines.join("; "), ""),
            ));
        }
    }
    let granted = context.read(build, bridge::build::passives()).await?.granted;
    for node in context.read(build, bridge::catalogue::nodes(true)).await? {
        let kind = match node.r#type {
            NodeType::Keystone => Kind::Keystone,
            NodeType::Notable => Kind::Notable,
            _ => continue,
        };
        let place = granted.iter().any(|one| one.id == node.id).then_some(Place::Granted);
        let place = place.or((node.cost == Some(0)).then_some(Place::Tree));
        things.push(Thing::new(&node.name, kind, place, &node.id.to_string(), &node.stats.join("; ")));
    }
    // Of a support's tiers, the highest.
    things.extend(gems.iter().rev().map(|one| gem(&one.name, one.kind == GemKind::Support, None)));
    things
        .extend(uniques.iter().map(|one| Thing::new(&one.name, Kind::Unique, None, &one.r#type, &one.mods.join("; "))));
    let of_class =
        |class: Class| class.ascendancies.into_iter().map(move |name| Ascendancy { name, class: class.name.clone() });
    let classes = context.read(build, bridge::catalogue::classes()).await?.classes;
    let ascendancies: Vec<_> = classes.into_iter().flat_map(of_class).collect();
    things.retain(|thing| !thing.words.is_empty() && ascendancies.iter().all(|one| one.name != thing.name));
    let conditions = context.read(build, bridge::review::conditions()).await?.conditions;
    Ok(Known { things, flasks, jewels, conditions, ascendancies })
}

/// The ascendancies in `words` but the build's own, and the text with "ascendancy" in place of each of those.
pub fn ascendancies<'a>(words: &[(&str, Sense)], known: &'a Known, build: &Revision) -> (Vec<&'a Ascendancy>, String) {
    let (mut found, mut text) = (Vec::new(), words.iter().map(|word| word.0).collect::<Vec<_>>().join(" "));
    for one in &known.ascendancies {
        let name = plain(&one.name);
        let is_short_for_it = |(word, sense): &&(&str, Sense)| {
            *sense == Sense::Unknown
                && word.len() >= 4
                && !is_filler(word)
                && name.starts_with(word)
                && !name.contains(' ')
        };
        let typed = format!(" {} ", words.iter().find(is_short_for_it).map_or(name.as_str(), |word| word.0));
        let (padded, is_own) = (format!(" {text} "), build.summary.ascendancy.as_ref() == Some(&one.name));
        found.extend((padded.contains(&typed) && !is_own).then_some(one));
        text = padded.replace(&typed, if is_own { " mine " } else { " ascendancy " }).trim().to_owned();
    }
    (found, text)
}

/// The things in `words` in their order, and the text with `_` in place of each. Many supports are named like a stat.
/// Such words are gems beside another support, or where the build has the gem and no stat or number is left.
pub fn find<'a>(words: &[(&str, Sense)], all: &'a [Thing]) -> (Vec<&'a Thing>, String) {
    let [sure, eager] = [false, true].map(|are_gems| find_with(words, all, are_gems));
    let is_of_a_stat = |word: &str| {
        word.starts_with(|first: char| first == '+' || first.is_ascii_digit()) && !word.ends_with('l')
            || words.contains(&(word, Sense::Stat))
    };
    let is_all_gems = eager.0.iter().any(|thing| thing.place.is_some()) && !eager.1.split(' ').any(is_of_a_stat);
    let is_of_a_link =
        sure.0.iter().any(|thing| thing.kind == Kind::Support) || words.iter().any(|word| word.0 == "support");
    if is_all_gems || is_of_a_link { eager } else { sure }
}

fn find_with<'a>(mut words: &[(&str, Sense)], all: &'a [Thing], stats_are_gems: bool) -> (Vec<&'a Thing>, String) {
    let (mut found, mut rest) = (Vec::<&Thing>::new(), Vec::<&str>::new());
    while let Some((first, _)) = words.first() {
        let named = (1..=words.len().min(MOST_WORDS)).rev().find_map(|length| {
            let (typed, senses): (Vec<_>, Vec<_>) = words[..length].iter().copied().unzip();
            let is_called_a_gem = words.get(length).is_some_and(|(next, _)| ["support", "gem"].contains(next));
            let is_telling = senses.contains(&Sense::Unknown);
            let thing = best(&typed, all, is_telling, is_called_a_gem)?;
            let is_in_doubt = match thing.kind {
                Kind::Support => !is_telling && length > 1 && !is_called_a_gem && !stats_are_gems,
                _ => senses.iter().all(|sense| *sense == Sense::Stat) && thing.place.is_none(),
            };
            (!is_in_doubt).then_some((thing, length))
        });
        // "Shaper slam" is no Leap Slam.
        let is_of_a_boss = || rest.last().is_some_and(|word| any_of(BOSSES).is_match(word));
        let named = named.filter(|(_, length)| *length > 1 || !is_of_a_boss());
        rest.push(if named.is_some() { "_" } else { first });
        found.extend(named.map(|(thing, _)| thing).filter(|new| found.iter().all(|old| old.name != new.name)));
        words = &words[named.map_or(1, |(_, length)| length)..];
    }
    (found, rest.join(" "))
}

fn best<'a>(typed: &[&str], all: &'a [Thing], is_telling: bool, is_called_a_gem: bool) -> Option<&'a Thing> {
    let (joined, is_plain) = (typed.concat(), typed.iter().all(|word| is_everyday(word)));
    let nicknamed = NICKNAMES.split(',').filter_map(|entry| entry.strip_prefix(&joined)?.strip_prefix(':'));
    let nicknamed = nicknamed
        .filter_map(|name| {
            all.iter().find(|thing| {
                thing.name.eq_ignore_ascii_case(name) || thing.place.is_some() && thing.name.contains(name)
            })
        })
        .next();
    let may_be = |thing: &Thing, fit: Fit| match thing.kind {
        Kind::Support if is_called_a_gem => true,
        _ if is_plain => false,
        Kind::Notable => is_telling && (fit >= Fit::Misspelt || thing.place == Some(Place::Granted)),
        // Such as Minion Damage, or Chaos Golem.
        _ => is_telling || typed.len() > 1 && (fit == Fit::Exact || thing.kind == Kind::Support),
    };
    let fits = all.iter().filter_map(|thing| Some((thing.fit(typed, &joined, is_telling)?, thing)));
    let mut fits: Vec<_> = fits.filter(|(fit, thing)| may_be(thing, *fit)).collect();
    fits.sort_by_key(|(fit, thing)| {
        (typed.len() > 1 && *fit < Fit::Exact, thing.place.is_none(), Reverse(*fit), thing.kind)
    });
    match (&fits[..], nicknamed) {
        ([(_, own), ..], Some(_)) if own.place.is_some() => Some(own),
        (_, Some(thing)) => Some(thing),
        // A loose name that fits several of the game's things names none.
        ([(fit, one), (next, other), ..], _)
            if *fit < Fit::Misspelt && fit == next && one.place.is_none() && one.words != other.words =>
        {
            (*fit == Fit::Shortened).then(|| fits.iter().map(|fit| fit.1).min_by_key(|thing| thing.words.len()))?
        }
        (fits, _) => fits.first().map(|(_, thing)| *thing),
    }
}
