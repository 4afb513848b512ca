//! A question's words in one spelling, and which of them are everyday ones.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use parking_lot::Mutex;
use regex_lite::Regex;

/// What players type, and what it stands for. Names that differ from league to league are matched in `things`.
const SLANG: &str = "dmg:damage dam:damage deeps:dps res:resistance resist:resistance resists:resistance \
    reses:resistance resistances:resistance ele:elemental eles:elemental phys:physical supp:suppression \
    suppress:suppression supps:supports acc:accuracy eva:evasion ev:evasion es:energy_shield hp:life health:life \
    armor:armour ms:movement_speed movespeed:movement_speed aps:attack_speed atk:attack multi:multiplier crits:crit \
    critical:crit avg:average aoe:area proj:projectile projs:projectiles pen:penetration lvl:level lvls:levels \
    lvling:levelling leveling:levelling qual:quality ammy:amulet amu:amulet neck:amulet helm:helmet hat:helmet \
    chest:body_armour xbow:crossbow wep:weapon weap:weapon nade:grenade nades:grenades pts:points pt:point \
    str:strength dex:dexterity int:intelligence regen:regeneration cdr:cooldown_recovery cd:cooldown \
    defense:defence defenses:defence defences:defence def:defence defensive:defence defensively:defence vs:or \
    versus:or insted:instead wo:without asc:ascendancy ascendency:ascendancy annoint:anoint uncapped:under_cap st:single_target zombos:zombies \
    skellies:skeletons skeles:skeletons qstaff:quarterstaff hc:hardcore ll:low_life neg:negative \
    secs:seconds dieing:dying inc:increased r:are";
const EVERYDAY: &str = "a able about absolutely actual actually add after again against all almost alone along \
    already also always am amount an and another any anymore anyone anything anyway anyways apart appreciate approx \
    are around as asking ass assuming at atm attack attacks away awful back bad bait barely basically be because \
    been before being believe below best big bigger bis bit both bother bro brutal btw buffs build but by called can \
    cannot cant carrying chance change changes char character cheap cheaper check close come comes coming compared \
    completely confused constantly cope correct could couldnt count counted counting crap curious current currently \
    cuz damn day days dead deal dealing deals decent definitely did didnt difference do does doesnt doing done dont \
    down dude dumb during each earning easily easy eat either element elements else end endgame enough entire \
    especially even ever every everything exactly extra fall falls far fast feel feeling feels few figure finally find \
    fine first five flat for four free from full fully game get gets getting gimme give gives giving go goal goes \
    going gone gonna good got gotta great guess guys had half happen happens happy hard harder has have having he \
    help her here hey high higher his hit hits hmm hold honest honestly how however hows huge i id idea idk if im \
    imo in insane inside instantly instead into is isnt it its itself ive juiced just keep keeps kill killed killing kinda \
    know last later least left less let lets like literally lmao lol long longer look looking looks losing lost lot \
    low lower lying made make makes making many map mapping maps matter max maybe me mean melee mid might mine mobs mod \
    mods moment monsters more most mostly move much my myself n nah nay near nearly need needs negative never new \
    next nice no none noob nope normal not nothing noticed now number numbers of off often ok okay old on once one \
    ones only or other others out over overall overkill own pack packs part paying people per place plain play \
    playing please pls plz pob point pointless possible ppl pressing pretty probably pull put quick quickly randomly \
    rather ready real really reason red remaining rest right rly rn room roughly run running same say says sec \
    second seconds see seem seems seriously setup several shit shoot should show shows since single sit sitting \
    skill slow small smth so socket socketed sockets some something somewhere soon sorry spam spamming spare spell \
    spells spend spent spinning squeeze stack stacks start still stop stuff stupid such sucks super supposed sure \
    t15s t16 t16s t17 t17s take taking tbh tell terrible than thanks that thats the their them then there these they \
    thing things think thinking this those though three through thru thx til till time tldr to today together too \
    total trash tried try trying turn two u ugh under unless until up upon ur us use used useful using usually value \
    very w wait wanna want was wasnt way we week well went were what whats when where wheres whether which while who \
    whole whos why will wise with within without wondering wont worse worth would wtf y ya yall yay yeah yeet yes \
    yet you your youre zero";
/// They say nothing of what is asked, but may be part of a name.
const IDLE: &str = "accident accurate advice af afford affect ahead allow amazing annoy answer apparently applied apply attempt \
    aware badly bang beginner behind benefit besides between bigger bonus boost bought brand break bring buck buy care \
    case cause certain choice choose clear clue compare comparison confuse consider constant contribute cool correctly couple \
    decide decision depend deserve different double drop early effect effective effectively either em \
    enjoy excellent exist expect expensive experience explain fact fail fair fairly feasible fit follow forever forget found \
    friend function fund gain gap garbage general glass guide guy hand hate heard hello hi hope horrible hundred hurt \
    ideal imagine impact important improve increase info interest junk kept kick kind lack large lately learn leave legit \
    lil little live load loss love luck main major manage massive meant meh mention mind minor miss nuts obvious \
    obviously option overall own percent perform perhaps pick piece player plenty plus poor position possibly prefer pricey priority \
    proper properly purpose question quite raw reach read realistically reasonable recently reduce regular rely remove \
    result rough safe save sell sense serious side significant similar simple slightly slot sold solid sort split stand \
    stat stay step stick straight strong struggle suck suddenly suggest suppose swap switch therefore thought tiny told \
    ton top totally trouble truly twice typical understand unsure waste weird whatever wish work worry wrong yo";

/// In lower case, with single spaces, and without slang or punctuation.
pub fn plain(question: &str) -> String {
    let text = question
        .to_lowercase()
        .replace(['\'', '\u{2018}', '\u{2019}'], "")
        .replace("w/o", " without ")
        .replace('>', " or ");
    let text = pattern(r"(?:^|\s)-(\d)").replace_all(&text, " negative $1");
    let text = pattern(r"(\d) ?d\b").replace_all(&text, "$1 div");
    let words = pattern(r"\+?\d+(?:\.\d+)?(?:%|[a-z]+\b)?|[a-z\u{e0}-\u{ff}][a-z0-9\u{e0}-\u{ff}]*");
    let proper = |word: &str| {
        let slang = SLANG.split(' ').find_map(|entry| entry.strip_prefix(word)?.strip_prefix(':'));
        slang.unwrap_or(word).replace('_', " ")
    };
    words.find_iter(&text).map(|word| word.as_str()).map(proper).collect::<Vec<_>>().join(" ")
}

/// The word that a slip was meant for: slang, an everyday one, or one that is spelt out in `patterns`.
pub fn respelt(word: &str, patterns: &str) -> Option<String> {
    let known = SLANG
        .split([' ', ':', '_'])
        .chain([EVERYDAY, IDLE].into_iter().flat_map(|words| words.split(' ')))
        .chain(patterns.split(|letter: char| !letter.is_ascii_lowercase()));
    let mut near = known
        .filter(|known| known.len() > 4 && known.get(..1) == word.get(..1) && strsim::osa_distance(word, known) == 1);
    near.next().filter(|_| word.len() > 4).map(plain)
}

pub fn is_everyday(word: &str) -> bool {
    static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| EVERYDAY.split(' ').collect());
    let plain_form = word.strip_suffix("est").filter(|stem| stem.len() > 3);
    let plain_form = plain_form.map(|stem| stem.strip_suffix('i').map_or(stem.to_owned(), |stem| format!("{stem}y")));
    !word.starts_with(char::is_alphabetic)
        || KNOWN.contains(word)
        || plain_form.is_some_and(|form| KNOWN.contains(&*form))
}

/// An everyday or idle word, in any of its forms.
pub fn is_filler(word: &str) -> bool {
    static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| IDLE.split(' ').collect());
    let stems = ["", "s", "es", "ed", "er", "est", "ing", "ly"].into_iter().filter_map(|end| word.strip_suffix(end));
    let is_known = |stem: &str| KNOWN.contains(stem) || is_everyday(stem);
    stems.filter(|stem| stem.len() > 2 || *stem == word).any(|stem| {
        let undoubled = stem.char_indices().last().map(|(at, last)| (&stem[..at], last));
        is_known(stem)
            || stem != word && is_known(&format!("{stem}e"))
            || stem != word && undoubled.is_some_and(|(rest, last)| rest.ends_with(last) && is_known(rest))
    })
}

/// Never made of a question's own words, so there are only so many.
pub fn pattern(text: &str) -> Regex {
    static COMPILED: LazyLock<Mutex<HashMap<String, Regex>>> = LazyLock::new(Mutex::default);
    COMPILED.lock().entry(text.to_owned()).or_insert_with(|| Regex::new(text).expect("the patterns are valid")).clone()
}

/// Matches any of these alternatives, as whole words.
pub fn any_of(words: &str) -> Regex {
    pattern(&format!("\\b(?:{words})\\b"))
}

// The subjects and the wishes that several rules look for.
pub const BETTER: &str = "best|better|upgrad\\w*|improv\\w*|should|recommend\\w*|suggest\\w*|replac\\w*|optimi\\w*|weakest\
    |worst|next|more|increase|boost|raise|buy|worth|swap\\w*|need|rank\\w*|good|want|put|pick|fix|scale|push|higher|ideas?|cheapest";
pub const DEFENSIVE: &str = "defence|ehp|tank\\w*|surviv\\w*|died?|dying|clapped|deleted?s?|chunk\\w*|explode|live through|take a hit|deaths?|squish\\w*|(?:one|1) ?(?:shot|tap)\\w*\
    |rip\\w*|melt\\w*|kill(?:s|ing) me|paper|scared|danger\\w*|kill myself|facetank\\w*|fall over|killing me|hardcore|tak\\w* (?:\\w+ ){0,3}damage|alive|mitigat\\w*";
pub const BOSSES: &str =
    "boss\\w*|ubers?|pinnacles?|shaper|sirus|maven|atziri|exarch|eater|elder|cortex|arbiter|xesht|olroth";
pub const ANY_BOSS: &str = "boss\\w*|ubers?|pinnacles?";
pub const OFFENSIVE: &str = "dps|damage|offen[cs]\\w*|single target|how hard";
pub const CHOOSING: &str = "or|instead|than|beats?|swap\\w*|switch\\w*|replac\\w*|drop\\w*|remov\\w*|lose|without|worth\
    |add\\w*|allocate|equip\\w*|wear\\w*|fit|if|should|good|work\\w*|doing|does|do|gives?|matter|useful|useless|better|need\\w*";
pub const OVER_TIME: &str = "dots?|degens?|damage over time|ground|beams?";
pub const REMOVING: &str = "without|drop\\w*|remov\\w*|lose|unsocket|unequip|off|take out|cut|ditch";
pub const LACKING: &str = "without|no|lose|losing|(?:fall|drop|run|wear)s? (?:off|out)|expires?";
pub const TRYING: &str = "without|drop\\w*|remov\\w*|lose|unsocket|unequip|off|out|cut|ditch|pull|sold|earning|bis|or|than|instead|over|beats?|swap\\w*\
    |switch\\w*|replac\\w*|worth|keep|need\\w*|good|bad|bait|trash|useful|useless|pointless|better|best|matter|working|gain|adds?\
    |gives?|giving|carrying|from _|_ (?:\\w+ ){0,2}(?:do|does|doing)|what(?:s| is) _";
pub const WHY: &str = "where|why|breakdown|break down|explain|sources?|comes? from|coming from";
pub const TREE: &str = "passives?|notables?|nodes?|keystones?|master(?:y|ies)|tree|points?|path\\w*";
/// Each turns a question into another one, so only a rule that allows for it may answer.
pub const TWISTS: &str = "or|than|without|uptime|procs?|procc?ing|trigger\\w*|how (?:often|long|fast|quick\\w*)|versions?|variants?\
    |mods?|seeds?|stack(?:s|ed)|clear\\w*|per (?:[\\d.]+k?|sec\\w*)|tak\\w* extra|(?:what|which) (?:_ )?level|slow\\w*|fast\\w*";
pub const MONEY: &str = "[\\d.]+ ?(?:div\\w*|chaos|c|ex\\w*|mirrors?)";
pub const GEM_UPGRADES: &str = "(?:gems?|_|level|to) 21|21 20|quality|gcps?|gemcutters?|level up|corrupt\\w* gems?";
