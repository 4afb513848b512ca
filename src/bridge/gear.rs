//! Worn rares, uniques, anoints, the parts of a new rare, and the items on offer for a set.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Call;
use crate::model::ware::{AffixKind, Pool, Roll, Tiers};
use crate::model::{Claim, Edit, Grade, Move, Tweak, Ware};

calls! {
    fn rares(slot: Option<&str>, max_level: Option<u32>, tiers: Tiers) -> Vec<Rare> = "gear.rares.list";
    /// The item's text after each `Tweak::Affixes`.
    fn changed_rares(changes: &[Tweak]) -> Vec<String> = "gear.rares.texts";
    fn anoints(slot: Option<&str>) -> Anoints = "gear.anoints.moves";
    fn unique_places(names: &[String]) -> Vec<UniquePlace> = "gear.uniques.places";
    /// Those of these uniques that are jewels with two or more modifiers from a list, such as Watcher's Eye.
    fn combinable(names: &[String]) -> Vec<String> = "gear.uniques.combinable";
    fn affixes(bases: &[&str], tiers: Tiers, grade: Grade) -> DesignAffixes = "gear.design.affixes";
    /// The slots in use; those that `names` stand for, or all, are `wanted`.
    fn slots(names: &[String]) -> Vec<Slot> = "gear.offers.slots";
    /// Weapons, armour and jewellery; with `everything` also flasks, jewels, anoints and gems.
    fn belongings(everything: bool) -> Vec<Belonging> = "gear.belongings.list";
    /// For each worn item whose colours do not suit its gems. Its id is the slot.
    fn recolourings() -> Vec<Move> = "gear.recolouring.of_all";
    fn bareness() -> Bareness = "gear.arms.bareness";
    /// Each way to fill the empty hands with plain items; with the `grips` of both hands, only that one.
    fn arms(grips: &[String]) -> Vec<Move> = "gear.arms.moves";
    /// Where else a ring that is equipped without a slot could go, if it has to replace one.
    fn other_places(edit: &Edit) -> Vec<String> = "gear.pasted.other_places";
    fn locality(lines: &[String], slot: Option<&str>) -> Locality = "build.item.locality.place";
}

pub fn uniques(query: &UniqueQuery) -> Call<UniqueMoves> {
    Call::new("gear.uniques.moves", json!(query))
}

pub fn bases(brief: &Brief) -> Call<DesignBases> {
    Call::new("gear.design.bases", json!(brief))
}

pub fn offers(sources: &Sources) -> Call<Offers> {
    Call::new("gear.offers.offers", json!(sources))
}

#[derive(Deserialize)]
pub struct Rare {
    pub slot: String,
    pub modifiable: bool,
    pub affixes: Vec<Affix>,
    /// What its lines take up that no known affix explains.
    pub taken: Vec<Claim>,
    /// An enchantment shrinks its resistances, which PoB does not calculate.
    pub shrinks_resistances: bool,
    /// One tier of each modifier that could go on it, if there is room.
    pub additions: Vec<Affix>,
    pub pool: Pool,
}

#[derive(Deserialize)]
pub struct Affix {
    pub id: String,
    pub kind: AffixKind,
    pub claims: Vec<Claim>,
    pub crafted: bool,
    #[serde(default)]
    pub fractured: bool,
    pub text: String,
    /// None for a worn one that is too low to matter to a buyer.
    pub roll: Option<Roll>,
}

#[derive(Deserialize)]
pub struct Belonging {
    pub name: String,
    /// Of an item.
    pub slot: Option<String>,
    pub wares: Vec<Ware>,
    /// What takes its place where no rare can, such as a plain flask of its base.
    pub stand_in: Option<Move>,
    pub is_anoint: bool,
}

#[derive(Deserialize)]
pub struct Bareness {
    /// For armour and jewellery, unless the build means them to be empty.
    pub empty_slots: Vec<String>,
    /// The main hand is empty, and the main skill is no attack that does without.
    pub lacks_weapon: bool,
}

#[derive(Deserialize)]
pub struct Anoints {
    pub moves: Vec<Move>,
    pub current: Vec<String>,
    pub obstacle: Option<String>,
}

#[derive(Deserialize)]
pub struct UniquePlace {
    pub slot: String,
    /// Slots of one kind take the same items.
    pub kind: String,
    pub empty: bool,
    pub is_unmeasured: bool,
}

#[derive(Serialize)]
pub struct UniqueQuery {
    /// Of those of one kind, only the first is tried.
    pub slots: Vec<String>,
    /// Leaves out what would change the weapon style, or a kind of flask.
    pub wide: bool,
    pub every_slot: bool,
    pub max_level: Option<u32>,
    pub legacy: bool,
    /// Only these, in each of the slots.
    pub only: Option<Vec<UniqueChoice>>,
}

#[derive(Serialize)]
pub struct UniqueChoice {
    pub name: String,
    pub variants: Vec<String>,
    pub slot: String,
}

#[derive(Deserialize)]
pub struct UniqueMoves {
    pub moves: Vec<Move>,
    /// For their many variants.
    pub left_out: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Sources {
    pub slots: Vec<String>,
    /// With these, the items that the build owns are on offer too.
    pub texts: Option<Vec<ItemText>>,
    pub rares: Vec<OfferedRare>,
    pub uniques: Vec<UniqueChoice>,
    /// Leaves out the items that lack a skill which the worn one grants.
    pub keeps_skills: bool,
    /// Gives the given items their `buys` too.
    pub grades_given: bool,
}

#[derive(Serialize)]
pub struct OfferedRare {
    pub slot: String,
    pub text: String,
    pub edit: Edit,
}

#[derive(Deserialize)]
pub struct Slot {
    pub name: String,
    pub kind: String,
    /// It may change.
    pub wanted: bool,
    pub hand: Option<Hand>,
    pub parent: Option<String>,
    pub takes_flasks: bool,
    pub takes_jewels: bool,
    pub needs: Sockets,
    pub worn: Option<String>,
    pub shape: Shape,
    pub is_unique: bool,
    /// It holds a unique that does something unmeasured, on which a build may rest.
    pub is_unmeasured: bool,
    pub emptied: Vec<Tweak>,
    /// The oils or emotions of the worn item's anoint, which a new one gets too.
    pub anoint: Vec<Ware>,
    /// It is empty, or what it holds has to go.
    #[serde(skip)]
    pub must_change: bool,
}

#[derive(Deserialize)]
pub struct Offers {
    pub pieces: Vec<Piece>,
    pub left_out: Vec<LeftOut>,
    /// The grips that go together, the main hand's first.
    pub grips: HashSet<(String, String)>,
    pub given: usize,
    /// How many of the given items the build has already.
    pub repeated: usize,
}

#[derive(Deserialize)]
pub struct Piece {
    pub name: String,
    pub source: Source,
    /// Its place among the given items, or the designed rares, from 1.
    pub number: Option<usize>,
    pub variant: Option<String>,
    /// In words.
    pub price: Option<String>,
    pub buys: Vec<Ware>,
    /// In the unit of the budget.
    #[serde(skip)]
    pub cost: f64,
    /// It has a price, which `cost` leaves out for want of a rate.
    #[serde(skip)]
    pub is_unconverted: bool,
    pub shape: Shape,
    pub has_radius: bool,
    pub places: Vec<Placement>,
}

#[derive(Deserialize)]
pub struct Placement {
    pub slot: String,
    pub probe: Vec<Tweak>,
    pub edits: Vec<Edit>,
    /// Skills and jewel sockets of the worn item, in words.
    pub losses: Vec<String>,
    pub sockets: Option<String>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct LeftOut {
    pub name: String,
    pub number: Option<usize>,
    pub reason: String,
    #[serde(skip_serializing)]
    pub unread: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Given,
    Owned,
    Unique,
    Rare,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hand {
    Main,
    Off,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Sockets {
    pub sockets: u32,
    pub links: u32,
}

#[derive(Default, Deserialize)]
pub struct Shape {
    pub grip: String,
    pub sockets: u32,
    pub links: u32,
    pub limit: Option<Claim>,
}

#[derive(Deserialize)]
pub struct Locality {
    pub slot: Option<String>,
    /// On lines that count as global here, and would be local on a worn item.
    pub remarks: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct Brief {
    pub slot: String,
    pub base: Option<String>,
    pub affixes: usize,
    pub tiers: Tiers,
    /// The highest that the affixes may come to together.
    pub grade: Grade,
    /// Carries the worn item's eldritch implicits over.
    pub keeps_implicits: bool,
    /// Leaves out the bases that lack a skill which the worn item grants, if any has it.
    pub keeps_skills: bool,
    /// Leaves out the bases and affixes with a line that PoB does not calculate, and armour that is foreign to the class.
    pub is_for_a_new_character: bool,
}

#[derive(Deserialize)]
pub struct DesignBases {
    pub slot: String,
    pub bases: Vec<DesignBase>,
    pub worn: Option<WornRare>,
}

#[derive(Clone, Deserialize)]
pub struct DesignBase {
    pub name: String,
    /// Without affixes.
    pub text: String,
    /// Armour of another family has other defences, and so other affixes.
    pub family: String,
    pub is_worn: bool,
    /// A passive allows nothing else in its slot, so it takes no affixes.
    pub is_normal: bool,
    pub tweaks: Vec<Tweak>,
    /// Skills and jewel sockets of the worn item, in words.
    pub losses: Vec<String>,
    pub implicit_ids: Vec<String>,
    pub carried_over: Vec<String>,
    pub sockets: Option<String>,
}

#[derive(Deserialize)]
pub struct DesignAffixes {
    pub affixes: Vec<DesignAffix>,
    /// Of each base.
    pub pools: Vec<Pool>,
}

#[derive(Clone, Deserialize)]
pub struct DesignAffix {
    pub id: String,
    pub kind: AffixKind,
    pub claims: Vec<Claim>,
    pub tier: usize,
    pub crafted: bool,
    /// At their middle rolls.
    pub lines: Vec<String>,
    /// At their lowest.
    pub least: Vec<String>,
    /// Every line of it is.
    pub is_calculated: bool,
    /// By the name of each base that can have it.
    pub rolls: HashMap<String, Roll>,
}

#[derive(Serialize, Deserialize)]
pub struct WornRare<Affix = WornAffix> {
    pub name: String,
    pub affixes: Vec<Affix>,
    pub unrecognised: Vec<String>,
    pub open_prefixes: usize,
    pub open_suffixes: usize,
    pub modifiable: bool,
}

#[derive(Serialize, Deserialize)]
pub struct WornAffix {
    pub kind: String,
    pub stats: String,
    pub tier: String,
    pub source: Option<String>,
}

#[derive(Serialize)]
pub struct ItemText {
    /// Of one or more items.
    pub text: String,
    /// The file that it is the whole of.
    pub file: Option<String>,
}
