//! The protobuf reply to a search. Only the fields that we use are declared.

use prost::Message;

use super::HOST;
use crate::model::Result;
use crate::net::changed_format;

pub(crate) struct Search(Found);

/// One character of the ladder.
#[derive(Debug, PartialEq)]
pub(crate) struct Row {
    pub name: String,
    pub account: String,
}

impl Search {
    pub(super) fn parse(body: &[u8]) -> Result<Self> {
        let found = Envelope::decode(body).ok().and_then(|envelope| envelope.result);
        let search = found.map(Self).ok_or_else(|| changed_format(HOST, "not a search result"))?;
        if search.total() > 0 && (search.rows().is_empty() || search.dimension("class").is_none()) {
            return Err(changed_format(HOST, "no characters or classes in it"));
        }
        Ok(search)
    }

    /// How many characters match.
    pub fn total(&self) -> u32 {
        self.0.total
    }

    /// The first hundred, in the site's order.
    pub fn rows(&self) -> Vec<Row> {
        let rows = self.strings("name").into_iter().zip(self.strings("account"));
        rows.map(|(name, account)| Row { name, account }).collect()
    }

    /// The hash of a dimension's dictionary, and its counts by index in that dictionary.
    pub(super) fn dimension(&self, id: &str) -> Option<(&str, impl Iterator<Item = (usize, u32)>)> {
        let dimension = self.0.dimensions.iter().find(|dimension| dimension.id == id)?;
        let reference = self.0.dictionaries.iter().find(|reference| reference.id == dimension.dictionary)?;
        Some((reference.hash.as_str(), dimension.counts.iter().map(|count| (count.index as usize, count.count))))
    }

    fn strings(&self, id: &str) -> Vec<String> {
        self.0.columns.iter().find(|column| column.id == id).map(|column| column.strings.clone()).unwrap_or_default()
    }
}

#[derive(Message)]
struct Envelope {
    #[prost(message, optional, tag = "1")]
    result: Option<Found>,
}

#[derive(Message)]
struct Found {
    #[prost(uint32, tag = "1")]
    total: u32,
    #[prost(message, repeated, tag = "2")]
    dimensions: Vec<Dimension>,
    #[prost(message, repeated, tag = "6")]
    dictionaries: Vec<Reference>,
    #[prost(message, repeated, tag = "12")]
    columns: Vec<Column>,
}

#[derive(Message)]
struct Dimension {
    #[prost(string, tag = "1")]
    id: String,
    #[prost(string, tag = "2")]
    dictionary: String,
    #[prost(message, repeated, tag = "3")]
    counts: Vec<Count>,
}

#[derive(Message)]
struct Count {
    #[prost(uint32, tag = "1")]
    index: u32,
    #[prost(uint32, tag = "2")]
    count: u32,
}

#[derive(Message)]
struct Reference {
    #[prost(string, tag = "1")]
    id: String,
    #[prost(string, tag = "2")]
    hash: String,
}

#[derive(Message)]
struct Column {
    #[prost(string, tag = "1")]
    id: String,
    #[prost(string, repeated, tag = "7")]
    strings: Vec<String>,
}
