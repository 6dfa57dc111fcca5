//! A value as the payload of a marker: JSON, gzip, base64. Gzip's checksum exposes an edit or a cut.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use serde::Serialize;
use serde::de::DeserializeOwned;

const MAX_UNPACKED_BYTES: u64 = 8 << 20;

pub fn pack(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("stored values are plain data");
    let mut packed = Vec::new();
    GzEncoder::new(json.as_slice(), Compression::default()).read_to_end(&mut packed).expect("reading from memory");
    BASE64_STANDARD.encode(packed)
}

pub fn unpack<T: DeserializeOwned>(payload: &str) -> Option<T> {
    let packed = BASE64_STANDARD.decode(payload).ok()?;
    let mut json = Vec::new();
    GzDecoder::new(packed.as_slice()).take(MAX_UNPACKED_BYTES).read_to_end(&mut json).ok()?;
    serde_json::from_slice(&json).ok()
}
