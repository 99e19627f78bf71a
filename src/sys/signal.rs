//! Catches Unix signals, and gives them back.
//!
//! The handler counts the signal and then rings a bell: it writes a byte to one socket, which the
//! whole process shares and never closes. Whoever silences the bell reads the counts afterwards.

use std::ffi::c_int;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{mem, ptr};

/// One more than the highest signal number of any supported system.
const SIGNAL_LIMIT: usize = 129;

/// The first two cannot be caught. Returning from the others runs the faulty instruction again.
const UNCATCHABLE: [c_int; 6] = [
    libc::SIGKILL,
    libc::SIGSTOP,
    libc::SIGBUS,
    libc::SIGFPE,
    libc::SIGILL,
    libc::SIGSEGV,
];

static DELIVERIES: [AtomicUsize; SIGNAL_LIMIT] = [const { AtomicUsize::new(0) }; SIGNAL_LIMIT];
static BELL: OnceLock<Bell> = OnceLock::new();

/// The number of a signal that a handler may catch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Catchable(c_int);

impl Catchable {
    pub(crate) fn new(number: c_int) -> io::Result<Self> {
        let complaint = if !(1..SIGNAL_LIMIT as c_int).contains(&number) {
            "does not exist"
        } else if UNCATCHABLE.contains(&number) {
            "cannot be caught"
        } else {
            return Ok(Self(number));
        };
        Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            format!("signal {number} {complaint}"),
        ))
    }

    /// How often it has been caught. The count wraps.
    pub(crate) fn deliveries(self) -> usize {
        DELIVERIES[self.0 as usize].load(Ordering::SeqCst)
    }
}

/// The socket pair that tells event loops of a signal.
pub(crate) struct Bell {
    ringer: UnixStream,
    ear: UnixStream,
}

impl Bell {
    pub(crate) fn get() -> io::Result<&'static Bell> {
        if let Some(bell) = BELL.get() {
            return Ok(bell);
        }
        let (ringer, ear) = UnixStream::pair()?;
        ringer.set_nonblocking(true)?;
        ear.set_nonblocking(true)?;
        Ok(BELL.get_or_init(|| Bell { ringer, ear }))
    }

    /// Readable from when the bell rings until anyone silences it. It never blocks.
    pub(crate) fn ear(&self) -> &UnixStream {
        &self.ear
    }

    pub(crate) fn silence(mut ear: &UnixStream) {
        while matches!(ear.read(&mut [0; 256]), Ok(1..)) {}
    }
}

/// Only async-signal-safe work belongs here: no lock, no allocation, no panic.
extern "C" fn handle(number: c_int) {
    let interrupted_errno = errno::errno();
    if let Some(deliveries) = DELIVERIES.get(number as usize) {
        deliveries.fetch_add(1, Ordering::SeqCst);
    }
    if let Some(bell) = BELL.get() {
        // If the socket is full, the bell is ringing already.
        let _ = (&bell.ringer).write(&[0]);
    }
    errno::set_errno(interrupted_errno);
}

/// Keeps our handler on a signal. Dropping it puts the earlier handling back.
pub(crate) struct Trap {
    signal: Catchable,
    handler: libc::sighandler_t,
    earlier: libc::sigaction,
}

#[allow(unsafe_code)]
impl Trap {
    pub(crate) fn set(signal: Catchable) -> io::Result<Self> {
        let handler = handle as extern "C" fn(c_int) as libc::sighandler_t;
        // SAFETY: all zeros is a valid `sigaction`, with an empty mask. `handle` is async-signal-safe,
        // and has the signature that goes with these flags. Both pointers are to live values.
        let (status, earlier) = unsafe {
            let [mut ours, mut earlier]: [libc::sigaction; 2] = mem::zeroed();
            ours.sa_sigaction = handler;
            ours.sa_flags = libc::SA_RESTART as _;
            (libc::sigaction(signal.0, &ours, &mut earlier), earlier)
        };
        if status != 0 {
            let cause = io::Error::last_os_error();
            let message = format!("signal {} cannot be caught: {cause}", signal.0);
            return Err(io::Error::new(cause.kind(), message));
        }
        Ok(Self {
            signal,
            handler,
            earlier,
        })
    }
}

#[allow(unsafe_code)]
impl Drop for Trap {
    fn drop(&mut self) {
        let mut current = self.earlier;
        // SAFETY: the pointers are null or to live values, and `earlier` is what the system itself
        // reported for this signal.
        unsafe {
            libc::sigaction(self.signal.0, ptr::null(), &mut current);
            // A handler that someone else has installed since is not ours to remove.
            if current.sa_sigaction == self.handler {
                libc::sigaction(self.signal.0, &self.earlier, ptr::null_mut());
            }
        }
    }
}
