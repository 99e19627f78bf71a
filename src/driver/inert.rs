//! Wakers that own nothing.

use std::num::NonZeroU32;
use std::task::{RawWakerVTable, Waker};

/// A host's word that a run of its wakers are plain numbers: cloning or dropping one does nothing,
/// and waking one runs no foreign code. A timer can remember such a waker in four bytes.
#[derive(Clone, Copy)]
pub(crate) struct InertWakers {
    pub(crate) vtable: Option<&'static RawWakerVTable>,
    /// The data of the first waker in the run.
    pub(crate) first: usize,
    pub(crate) count: u32,
}

/// Stands for one inert waker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token(NonZeroU32);

impl Token {
    #[inline]
    pub(super) fn to_bits(token: Option<Self>) -> u32 {
        token.map_or(0, |token| token.0.get())
    }

    #[inline]
    pub(super) fn from_bits(bits: u32) -> Option<Self> {
        NonZeroU32::new(bits).map(Self)
    }
}

impl InertWakers {
    pub(super) const NONE: Self = Self {
        vtable: None,
        first: 0,
        count: 0,
    };

    #[inline]
    pub(super) fn token(&self, waker: &Waker) -> Option<Token> {
        let place = waker.data().addr().wrapping_sub(self.first);
        let ours = self
            .vtable
            .is_some_and(|vtable| std::ptr::eq(vtable, waker.vtable()));
        if ours && place < self.count as usize {
            Token::from_bits(place as u32 + 1)
        } else {
            None
        }
    }
}
