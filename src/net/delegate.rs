//! What every socket takes unchanged from the one it wraps, which its `socket` returns.

/// Each line is a method of `$std` that never waits, and its example.
macro_rules! delegate {
    ($std:literal: $($(#[$doc:meta])* fn $method:ident($($argument:ident: $type:ty),*) -> $output:ty => $example:expr;)*) => {$(
        $(#[$doc])*
        ///
        /// # Errors
        #[doc = concat!("Those of [`", $std, "::", stringify!($method), "`].")]
        ///
        /// # Examples
        #[doc = $example]
        pub fn $method(&self, $($argument: $type),*) -> std::io::Result<$output> {
            self.socket().$method($($argument),*)
        }
    )*};
}

/// `Debug`, the handle traits, and `TryFrom` the matching type of std.
macro_rules! socket_traits {
    ($socket:ty, $std:ty) => {
        $crate::sys::socket::expose_handle!($socket);

        impl std::fmt::Debug for $socket {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.socket().fmt(f)
            }
        }

        impl TryFrom<$std> for $socket {
            type Error = std::io::Error;

            fn try_from(socket: $std) -> std::io::Result<Self> {
                Self::from_std(socket)
            }
        }
    };
}

/// `from_std` and `into_std`, given `wrap` and its inverse, `into_registered`.
macro_rules! std_conversions {
    ($socket:ident, $std:ty, $mio:ty) => {
        /// Makes `socket` non-blocking and hands it to this thread's runtime.
        ///
        /// # Errors
        /// Fails outside a runtime, or if the system cannot watch another socket.
        ///
        /// # Examples
        #[doc = example!($socket:
                            "# let standard = socket.into_std()?;",
                            concat!("let socket = ", stringify!($socket), "::from_std(standard)?;"),
                        )]
        pub fn from_std(socket: $std) -> std::io::Result<Self> {
            socket.set_nonblocking(true)?;
            $crate::io::Registered::new(<$mio>::from_std(socket)).map(Self::wrap)
        }

        /// Takes the socket from its runtime, for instance to give it to another. It stays
        /// non-blocking.
        ///
        /// # Errors
        /// None: the signature is tokio's.
        ///
        /// # Examples
        #[doc = example!($socket:
                            "let standard = socket.into_std()?;",
                            "standard.set_nonblocking(false)?;",
                        )]
        pub fn into_std(self) -> std::io::Result<$std> {
            Ok(self.into_registered().into_source().into())
        }
    };
}

pub(super) use {delegate, socket_traits, std_conversions};
