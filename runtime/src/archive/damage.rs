//! How a damaged image or jar is refused.

use std::io;

/// A compressed entry that claims to be larger than this counts as damaged.
pub const MAX_INFLATED_SIZE: usize = 1 << 30;

pub(super) fn invalid(message: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.to_string())
}

/// The size that an entry claims, if it is within the limit.
pub(super) fn inflated_size(claimed: u64) -> Option<usize> {
    usize::try_from(claimed).ok().filter(|&size| size <= MAX_INFLATED_SIZE)
}
