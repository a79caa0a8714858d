//! Parts that few of their many holders need.

use once_cell::race::OnceBox;
use std::ops::Deref;

/// One word, until its first use makes the default value.
pub struct OnDemand<T>(OnceBox<T>);

impl<T> OnDemand<T> {
    /// The value, without making it.
    pub fn if_used(&self) -> Option<&T> {
        self.0.get()
    }
}

impl<T> Default for OnDemand<T> {
    fn default() -> Self {
        OnDemand(OnceBox::new())
    }
}

impl<T: Default> Deref for OnDemand<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.get_or_init(Box::default)
    }
}
