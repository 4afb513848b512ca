//! Where a class gets each gem in Path of Exile 1's campaign, from the data of exile-leveling.

use std::collections::HashMap;
use std::time::Duration;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::address;
use crate::model::Result;
use crate::net::{Client, Request, json};

pub const CREDIT: &str = "Quests and vendors are from exile-leveling by HeartofPhos (MIT licence).";
const HOST: &str = "raw.githubusercontent.com";
const FOLDER: &str = "HeartofPhos/exile-leveling/e9a248c4a452f58da6e0f30751b20072ad3276cd/common/data/json";
/// The files of one commit never change.
const MAX_AGE: Duration = Duration::from_secs(365 * 24 * 3600);
/// Such offers exist only in the game's Chinese edition.
const OTHER_EDITION: &str = "_tencent";

/// The gems that one person gives or sells from some point on.
pub struct Offer {
    pub act: u32,
    /// The game's ids of those for the class.
    pub gems: Vec<String>,
    /// The same for every class, from which the level of the quest shows.
    pub all_gems: Vec<String>,
    pub in_words: String,
}

#[derive(Deserialize)]
struct Quest {
    name: String,
    act: String,
    reward_offers: IndexMap<String, Rewards>,
}

#[derive(Deserialize)]
struct Rewards {
    quest_npc: String,
    quest: IndexMap<String, Reward>,
    vendor: IndexMap<String, Reward>,
}

#[derive(Deserialize)]
struct Reward {
    /// Empty for all.
    classes: Vec<String>,
    npc: Option<String>,
}

#[derive(Deserialize)]
struct FirstGems {
    start_gem_id: String,
    chest_gem_id: String,
}

async fn file<T: DeserializeOwned>(client: &Client, name: &str) -> Result<T> {
    let request = Request::get(address(&format!("https://{HOST}/{FOLDER}/{name}.json"), &[])?);
    Ok(client.cached(request, MAX_AGE, |body| json(HOST, body)).await?.value)
}

/// Of each quest, the reward comes before the vendor.
pub async fn offers(client: &Client, class: &str) -> Result<Vec<Offer>> {
    let (quests, mut first): (IndexMap<String, Quest>, HashMap<String, FirstGems>) =
        futures::try_join!(file(client, "quests"), file(client, "characters"))?;
    let mut offers = Vec::from_iter(first.remove(class).map(|first| {
        let gems = vec![first.start_gem_id, first.chest_gem_id];
        Offer { act: 1, all_gems: gems.clone(), gems, in_words: "found on the Twilight Strand (act 1)".into() }
    }));
    for quest in quests.values() {
        let Ok(act @ 1..) = quest.act.parse() else { continue };
        for (_, rewards) in quest.reward_offers.iter().filter(|(id, _)| !id.ends_with(OTHER_EDITION)) {
            for (wares, way) in [(&rewards.quest, "gives it for"), (&rewards.vendor, "sells it after")] {
                let is_open = |ware: &Reward| ware.classes.is_empty() || ware.classes.iter().any(|one| one == class);
                let person = wares.values().find_map(|ware| ware.npc.as_ref()).unwrap_or(&rewards.quest_npc);
                offers.push(Offer {
                    act,
                    gems: wares.iter().filter(|(_, ware)| is_open(ware)).map(|(id, _)| id.clone()).collect(),
                    all_gems: wares.keys().cloned().collect(),
                    in_words: format!("{person} {way} {} (act {act})", quest.name),
                });
            }
        }
    }
    Ok(offers)
}
