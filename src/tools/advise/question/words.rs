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
    versus:or insted:instead wo:without asc:ascendancy ascendency:ascendancy uncapped:under_cap st:single_target zombos:zombies \
    skellies:skeletons skeles:skeletons qstaff:quarterstaff hc:hardcore ll:low_life neg:negative";
/// A slip in one of these is forgiven.
const KEY_WORDS: &str = "anoint resistance evasion suppression ascendancy accuracy damage defence lightning physical \
    elemental upgrade support passive unique amulet minion survive dexterity intelligence strength pantheon mastery \
    levelling keystone regeneration";
const EVERYDAY: &str = "a able about absolutely actual actually add after again all almost alone along already also \
    always am amount an and another any anymore anyone anything anyway anyways apart appreciate approx are around as \
    ass at atm away awful back bad bait barely basically be because been before being believe below best big bit \
    both bother bro brutal btw build but by called can cannot cant carrying chance change changes char character \
    cheap check close come comes compared completely confused constantly cope correct could couldnt count counted \
    counting crap curious current currently cuz damn day dead deal dealing deals decent definitely did didnt \
    difference do does doesnt doing done dont down dude during each easily easy eat either element elements else end \
    endgame enough entire especially even ever every everything exactly extra fall far fast feel feels few figure \
    finally find fine first five for four free from full fully game get gets getting give gives giving go goal goes \
    going gone gonna good got gotta great guess guys had half happen happens hard has have having help here hey high \
    higher hit hits hmm hold honest honestly how however huge i id idea idk if im imo in insane inside instantly \
    instead into is isnt it its itself ive juiced just keep kill killing kinda know last later least left less let \
    lets like literally lmao lol long longer look looking looks lost lot low lower made make makes making many map \
    mapping maps matter max maybe me mean mid might mine mobs monsters more most move much my myself n nah near \
    nearly need needs negative never new next nice no none noob nope normal not nothing now number numbers of off \
    often ok okay old on once one ones only or other others out over overall overkill own pack packs part people per \
    place play playing please pls plz pob point pointless possible ppl pretty probably put quick randomly rather \
    ready real really reason red remaining rest right rly rn room roughly run running same say says sec second \
    seconds see seem seems seriously setup several shit shoot should show single sit sitting skill slow small smth \
    so some something soon sorry spam spamming spare spend spent spinning squeeze stack stacks start still stop \
    stuff stupid such sucks super supposed sure t15s t16 t16s t17 t17s take taking tbh tell terrible than thanks \
    that thats the their them then there these they thing things think this those though three through thru thx til \
    till time tldr to today together too total trash tried try trying turn two u ugh unless until up upon ur us use \
    used useful using usually value very w wait wanna want was wasnt way we well went were what whats when where \
    wheres whether which while who whole why will wise with without wondering wont worse worth would wtf y ya yall \
    yeah yes yet you your youre zero";

/// In lower case, with single spaces, and without slang or punctuation.
pub fn plain(question: &str) -> String {
    let text = question
        .to_lowercase()
        .replace(['\'', '\u{2018}', '\u{2019}'], "")
        .replace("w/o", " without ")
        .replace('>', " or ");
    let text = pattern(r"(?:^|\s)-(\d)").replace_all(&text, " negative $1");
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
