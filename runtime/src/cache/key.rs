//! Names derived from content.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::fmt;

/// Half of a SHA-256 digest, so that nobody can make a class file that passes for one already verified.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key(#[serde(with = "serde_bytes")] pub(super) [u8; 16]);

impl Key {
    pub fn of(parts: &[&[u8]]) -> Key {
        let mut digest = Sha256::new();
        for part in parts {
            digest.update((part.len() as u32).to_le_bytes());
            digest.update(part);
        }
        Key(*digest.finalize().first_chunk().expect("the digest is longer"))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// A key for one of this key's numbered parts. Each `level`, from 0 to 3, numbers independently of the others.
    pub fn numbered(self, level: u32, number: u32) -> Key {
        Key((u128::from_be_bytes(self.0) ^ u128::from(number) << (32 * level)).to_be_bytes())
    }

    /// Undoes `Display`.
    pub(super) fn parse(text: &str) -> Option<Key> {
        u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 32).map(|key| Key(key.to_be_bytes()))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}
