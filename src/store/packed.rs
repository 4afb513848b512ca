//! Text, compressed for storage.

use std::io::Read;
use std::sync::Arc;

use flate2::Compression;
use flate2::bufread::{ZlibDecoder, ZlibEncoder};

use crate::model::{Error, Result, Revision};

/// Nearly as small as the default level on a build's XML, in less time.
const LEVEL: u32 = 3;

#[derive(Clone)]
pub(crate) struct Packed(pub(super) Arc<[u8]>);

impl Packed {
    pub fn of(text: &str) -> Self {
        let mut bytes = Vec::new();
        ZlibEncoder::new(text.as_bytes(), Compression::new(LEVEL)).read_to_end(&mut bytes).expect("memory is read");
        Self(bytes.into())
    }

    pub fn text(&self) -> Result<String> {
        let mut text = String::new();
        let read = ZlibDecoder::new(&*self.0).read_to_string(&mut text);
        read.map(|_| text).map_err(|error| Error::internal(format!("The stored copy is damaged: {error}.")))
    }
}

/// A build at an earlier step.
#[derive(Clone)]
pub(crate) enum Content {
    Calculated(Arc<Revision>),
    /// XML, which PoB sees only if an undo gets that far.
    Packed(Packed),
}

impl Content {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Calculated(revision) => revision.xml.len(),
            Self::Packed(xml) => xml.0.len(),
        }
    }

    pub fn packed(&self) -> Packed {
        match self {
            Self::Calculated(revision) => Packed::of(&revision.xml),
            Self::Packed(xml) => xml.clone(),
        }
    }
}
