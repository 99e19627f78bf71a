//! The names of signals.

use std::ffi::c_int;

/// Which signal to listen for.
///
/// ```
/// use dueline::signal::SignalKind;
///
/// assert_eq!(SignalKind::terminate(), SignalKind::from_raw(15));
/// assert_eq!(SignalKind::interrupt().as_raw_value(), 2);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SignalKind(c_int);

macro_rules! named {
    ($($(#[$doc:meta])* $name:ident = $number:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// ```
        /// # use dueline::signal::{SignalKind, signal};
        /// # dueline::block_on(async {
        #[doc = concat!("let listener = signal(SignalKind::", stringify!($name), "())?;")]
        /// # std::io::Result::Ok(()) }).unwrap();
        /// ```
        #[must_use]
        pub const fn $name() -> Self {
            Self(libc::$number)
        }
    )*};
}

impl SignalKind {
    /// The signal with this number, which is checked when you listen for it.
    ///
    /// ```
    /// # use dueline::signal::SignalKind;
    /// assert_eq!(SignalKind::from_raw(1), SignalKind::hangup());
    /// ```
    #[must_use]
    pub const fn from_raw(number: c_int) -> Self {
        Self(number)
    }

    /// The signal's number on this system.
    ///
    /// ```
    /// assert_eq!(dueline::signal::SignalKind::quit().as_raw_value(), 3);
    /// ```
    #[must_use]
    pub const fn as_raw_value(&self) -> c_int {
        self.0
    }

    named! {
        /// `SIGALRM`: a timer of `alarm` or `setitimer` has run out.
        alarm = SIGALRM;
        /// `SIGCHLD`: a child process has ended or stopped.
        child = SIGCHLD;
        /// `SIGHUP`: the terminal has gone, or a daemon is asked to reload.
        hangup = SIGHUP;
        /// `SIGINT`: Ctrl-C.
        interrupt = SIGINT;
        /// `SIGIO`: a descriptor in asynchronous mode is ready.
        io = SIGIO;
        /// `SIGPIPE`: a write found nobody at the other end.
        pipe = SIGPIPE;
        /// `SIGQUIT`: a request to end with a core dump.
        quit = SIGQUIT;
        /// `SIGTERM`: a request to shut down.
        terminate = SIGTERM;
        /// `SIGUSR1`: the program decides what it means.
        user_defined1 = SIGUSR1;
        /// `SIGUSR2`: the program decides what it means.
        user_defined2 = SIGUSR2;
        /// `SIGWINCH`: the terminal has a new size.
        window_change = SIGWINCH;
    }
}

impl From<c_int> for SignalKind {
    fn from(number: c_int) -> Self {
        Self(number)
    }
}

impl From<SignalKind> for c_int {
    fn from(kind: SignalKind) -> Self {
        kind.0
    }
}
