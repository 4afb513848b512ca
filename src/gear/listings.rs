//! A buyer's view of given items: what each gives alone, and the sets to fall back on when one has sold.

use serde::Serialize;

use super::outfit::Outfit;
use super::wardrobe::Wardrobe;
use crate::bridge::gear::Source;
use crate::evaluate::Study;
use crate::model::{Details, Move, Result};
use crate::search::sets::Picks;
use crate::search::{Listing, Request, Row, rank};

const NEXT_BEST_SHOWN: usize = 3;
/// Of the sets without each item, as the judge may rule out the first.
const SETS_TRIED: usize = 2;

#[derive(Serialize)]
pub struct Offer {
    /// Its place among the given items, from 1.
    number: Option<usize>,
    /// As it was written.
    listed: Option<String>,
    #[serde(flatten)]
    row: Row,
    /// For one of the reply's `currency`.
    gain_percent_per_price: Option<f64>,
}

/// Each given item in its best slot, with the repairs that it needs: the safe gains first.
pub async fn each_alone(study: &Study<'_>, request: &Request, wardrobe: &Wardrobe) -> Result<(Vec<Offer>, usize)> {
    let mut given = wardrobe.picks_by_piece();
    given.retain(|&piece, _| wardrobe.offers.pieces[piece].source == Source::Given);
    let mut moves = Vec::new();
    for (piece, picks) in &given {
        // Where it goes with the other hand as that is, it is not tried with another item.
        let fewest = picks.iter().map(|&pick| wardrobe.pieces(&[pick]).count()).min();
        for &pick in picks.iter().filter(|&&pick| Some(wardrobe.pieces(&[pick]).count()) == fewest) {
            let (change, first) = (wardrobe.change(&[pick]), wardrobe.moves(&[pick])[0]);
            let (slot, place) = (&wardrobe.slots[first.slot], wardrobe.piece(first).map(|(_, place)| place));
            let sockets = place.and_then(|place| place.sockets.clone());
            moves.push(Move {
                name: wardrobe.pieces(&[pick]).map(|piece| piece.name.as_str()).collect::<Vec<_>>().join(" with "),
                family: Some(piece.to_string()),
                details: Details {
                    slot: Some(slot.name.clone()),
                    replaces: slot.worn.clone(),
                    sockets,
                    ..Details::default()
                },
                unmeasured_lost: place.map(|place| place.losses.clone()).unwrap_or_default(),
                least_gain: 0.0,
                inexact: false,
                ..change
            });
        }
    }
    let request = Request { confirm_first: false, ..request.listing(Listing::Choices) };
    let offer = |row: Row| {
        let piece = &wardrobe.offers.pieces[row.change.family.as_ref()?.parse::<usize>().ok()?];
        let gain = row.gain_percent.filter(|gain| *gain > 0.0 && piece.cost > 0.0);
        let gain_percent_per_price = gain.map(|gain| gain / piece.cost);
        Some(Offer { number: piece.number, listed: piece.price.clone(), row, gain_percent_per_price })
    };
    let rows: Vec<_> =
        rank(&study.with_grace(), &request, moves).await?.results.into_iter().filter_map(offer).collect();
    let omitted = given.len() - rows.len();
    Ok((rows, omitted))
}

/// The best safe set without each of the chosen set's given items.
pub async fn next_best(study: &Study<'_>, request: &Request, outfit: &mut Outfit<'_>) -> Result<Vec<Row>> {
    let (wardrobe, mut moves) = (outfit.search.space, Vec::<Move>::new());
    let chosen = wardrobe.moves(&outfit.set).into_iter().filter_map(|one| one.piece).map(|(piece, _)| piece);
    let bought = chosen.filter(|&piece| wardrobe.offers.pieces[piece].source == Source::Given);
    let bought: Vec<_> = bought.take(2 * NEXT_BEST_SHOWN).collect();
    for &piece in &bought {
        let has_it =
            |&pick: &usize| wardrobe.moves(&[pick]).iter().any(|one| one.piece.is_some_and(|own| own.0 == piece));
        let picks: Vec<_> = (0..wardrobe.picks()).filter(has_it).collect();
        for set in outfit.search.best_without(&picks, SETS_TRIED.max(2 * NEXT_BEST_SHOWN / bought.len())).await? {
            let how = Some(format!("without {}", wardrobe.offers.pieces[piece].name));
            let mut names: Vec<_> = wardrobe.pieces(&set).map(|piece| (&piece.name, piece.number)).collect();
            names.sort();
            // With one item to buy, any other set is of interest; with several, the best without each.
            let family = if bought.len() == 1 { Some(format!("{names:?}")) } else { how.clone() };
            let change = Move { family, details: Details { how, ..Details::default() }, ..wardrobe.change(&set) };
            moves.extend(moves.iter().all(|known| known.id != change.id).then_some(change));
        }
    }
    let request = Request { limit: NEXT_BEST_SHOWN, ..request.clone() };
    Ok(rank(&study.with_grace(), &request, moves).await?.results)
}
