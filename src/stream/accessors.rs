//! The ways to reach the stream beneath an adaptor, which are the same for all of them.

/// `$call` makes the adaptor, for the examples.
macro_rules! stream_accessors {
    (impl<S $(: $bound:path)?> $adaptor:ident, $call:literal) => {
        impl<S $(: $bound)?> $adaptor<S> {
            /// The stream beneath.
            ///
            #[doc = stream_accessors!(@example $call, "assert_eq!(adapted.get_ref().size_hint().0, 3);")]
            pub fn get_ref(&self) -> &S {
                &self.source.stream
            }

            /// The stream beneath. Items taken from it directly bypass the adaptor.
            ///
            #[doc = stream_accessors!(@example $call, "assert_eq!(adapted.get_mut().next().await, Some(1));")]
            pub fn get_mut(&mut self) -> &mut S {
                &mut self.source.stream
            }

            /// Returns the stream beneath, dropping any items that the adaptor holds.
            ///
            #[doc = stream_accessors!(@example $call, "assert_eq!(adapted.into_inner().count().await, 3);")]
            pub fn into_inner(self) -> S {
                self.source.stream
            }
        }
    };
    (@example $call:literal, $check:literal) => {
        concat!(
            "```\n",
            "# use dueline::{stream::TimeExt, time::Duration};\n",
            "# use futures::{Stream, StreamExt, stream};\n",
            "# futures::executor::block_on(async {\n",
            "let mut adapted = stream::iter(1..=3).", $call, ";\n",
            $check, "\n",
            "# });\n",
            "```",
        )
    };
}

pub(super) use stream_accessors;
