//! A question's words in one spelling, and which of them are everyday ones.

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
    versus:or wo:without asc:ascendancy ascendency:ascendancy uncapped:under_cap st:single_target zombos:zombies \
    skellies:skeletons skeles:skeletons qstaff:quarterstaff hc:hardcore ll:low_life neg:negative";
/// A slip in one of these is forgiven.
const KEY_WORDS: &str = "anoint resistance evasion suppression ascendancy accuracy damage defence lightning physical \
    elemental upgrade support passive unique amulet minion survive dexterity intelligence strength pantheon mastery \
    levelling keystone regeneration";
const EVERYDAY: &str = "a about actual actually again all already also always am an and another any anymore anyone \
    anything anyway are around as at atm away back bad basically be because been before being big bit both bro btw \
    build but by can cant chance char character check come comes could cuz current currently decent did didnt do does doesnt \
    doing dont down during each else enough even ever every exactly far feel feels few fine first for from full get \
    gets getting give gives giving go goes going gonna good got guys had happen happens hard has have having help here hey high hit \
    hits honestly how huge i id idk if im imo in into is isnt it its ive just keep kinda know last left less like \
    literally lmao lol look looking looks lot low make makes many matter max maybe me mean mine more most much my \
    myself nah need needs negative new next no none normal not now number numbers of off ok okay on once one only or other out over \
    overall own per play please pls plz pob ppl pretty put quick rly rn real really right run running same say says see \
    seem seems setup should show single skill small smth so some something still stuff such super sure take tbh tell \
    than that thats the their them then there these they thing things think this those though thx time to together too total \
    try u up ur us use used using value very w wanna want was way we well were what whats when where wheres which \
    while who why will with without worth would wtf yes yet you your";

/// In lower case, with single spaces, and without slang or punctuation.
pub fn plain(question: &str) -> String {
    let text = question.to_lowercase().replace(['\'', '\u{2018}', '\u{2019}'], "").replace("w/o", " without ");
    let words = pattern(r"\+?\d+(?:\.\d+)?(?:%|[a-z]+\b)?|[a-z\u{e0}-\u{ff}][a-z0-9\u{e0}-\u{ff}]*");
    let proper = |word: &str| {
        let slang = SLANG.split(' ').find_map(|entry| entry.strip_prefix(word)?.strip_prefix(':'));
        let is_meant = |key: &&str| word.len() > 5 && !word.starts_with(key) && strsim::osa_distance(word, key) == 1;
        let meant = slang.or_else(|| KEY_WORDS.split(' ').find(|key| is_meant(key) && !key.starts_with(word)));
        meant.unwrap_or(word).replace('_', " ")
    };
    words.find_iter(&text).map(|word| word.as_str()).map(proper).collect::<Vec<_>>().join(" ")
}

pub fn is_everyday(word: &str) -> bool {
    !word.starts_with(char::is_alphabetic) || EVERYDAY.split(' ').any(|known| known == word)
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are valid")
}

/// Matches any of these alternatives, as whole words.
pub fn any_of(words: &str) -> Regex {
    pattern(&format!("\\b(?:{words})\\b"))
}
