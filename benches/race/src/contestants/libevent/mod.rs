//! libevent, with and without common timeouts.
//!
//! The workload is polled from inside a callback, because only there does libevent use its cached
//! reading of the clock.

mod api;

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_short, c_void};
use std::pin::Pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Wake, Waker};
use std::time::Duration;
use std::{mem, ptr};

use libc::timeval;

use self::api::{API, Api, Base, EV_TIMEOUT, EVLOOP_ONCE, Event, NO_FD};
use super::{Callbacks, Contestant, EventLoop};
use crate::row::{Requirement, Role};

thread_local! {
    /// Never freed, so it is valid from the time it is set.
    static BASE: Cell<Base> = const { Cell::new(ptr::null_mut()) };
    static COMMON_TIMEOUTS: Cell<bool> = const { Cell::new(false) };
    static WORKLOAD: RefCell<Option<Pin<Box<dyn Future<Output = ()>>>>> = const { RefCell::new(None) };
}

pub struct Libevent {
    common_timeouts: bool,
}

impl Libevent {
    pub const HEAP: Contestant<Self> = Self::named("libevent", || Self {
        common_timeouts: false,
    });
    pub const COMMON: Contestant<Self> = Self::named("libevent-common", || Self {
        common_timeouts: true,
    });

    const fn named(name: &'static str, build: fn() -> Self) -> Contestant<Self> {
        let requirement = Requirement {
            name: "libevent-dev",
            is_met: || API.is_some(),
        };
        Contestant {
            requirement: Some(requirement),
            ..Contestant::new(name, Role::Peer, build)
        }
    }
}

fn api() -> &'static Api {
    API.as_ref().expect("libevent is installed")
}

fn base() -> Base {
    let base = BASE.get();
    assert!(!base.is_null(), "libevent is not running on this thread");
    base
}

impl EventLoop for Libevent {
    fn run<F: Future + 'static>(self, workload: F) -> F::Output {
        // SAFETY: it has no preconditions.
        BASE.set(unsafe { (api().event_base_new)() });
        COMMON_TIMEOUTS.set(self.common_timeouts);
        let (sender, receiver) = mpsc::channel();
        WORKLOAD.set(Some(Box::pin(
            async move { drop(sender.send(workload.await)) },
        )));

        Arc::new(NextTurn).wake();
        loop {
            // SAFETY: the base is valid.
            let status = unsafe { (api().event_base_loop)(base(), EVLOOP_ONCE) };
            assert_eq!(status, 0, "libevent's loop failed or ran dry");
            if let Ok(output) = receiver.try_recv() {
                return output;
            }
        }
    }

    fn turn() -> impl Future {
        futures_lite::future::yield_now()
    }

    fn settle() -> impl Future {
        Self::turn()
    }
}

/// Polls the workload on the loop's next turn.
struct NextTurn;

impl Wake for NextTurn {
    fn wake(self: Arc<Self>) {
        // An event that is added with a zero timeout waits for the next turn. One made by
        // `event_base_once` would run in this one.
        thread_local! {
            static POLL: Timer = Timer::new(poll_workload);
        }
        POLL.with(|timer| {
            Libevent::rearm(
                timer,
                timeval {
                    tv_sec: 0,
                    tv_usec: 0,
                },
            )
        });
    }
}

fn poll_workload() {
    let waker = Waker::from(Arc::new(NextTurn));
    WORKLOAD.with_borrow_mut(|slot| {
        slot.take_if(|workload| {
            workload
                .as_mut()
                .poll(&mut Context::from_waker(&waker))
                .is_ready()
        })
    });
}

/// An event that has not been freed.
pub struct Timer(Event);

impl Timer {
    fn new(callback: fn()) -> Self {
        // SAFETY: the base is valid, and `call` gets the argument that it expects.
        let event = unsafe { (api().event_new)(base(), NO_FD, 0, call, callback as *mut c_void) };
        assert!(!event.is_null());
        Self(event)
    }
}

/// # Safety
/// `callback` must have been cast from a `fn()`.
unsafe extern "C" fn call(_: c_int, _: c_short, callback: *mut c_void) {
    // SAFETY: by the contract above.
    unsafe { mem::transmute::<*mut c_void, fn()>(callback)() }
}

impl Callbacks for Libevent {
    type Delay = timeval;
    type Timer = Timer;

    const NEVER_EARLY: bool = false;

    fn delay(duration: Duration) -> timeval {
        let plain = timeval {
            tv_sec: duration.as_secs() as _,
            tv_usec: duration.subsec_micros() as _,
        };
        if !COMMON_TIMEOUTS.get() {
            return plain;
        }
        // SAFETY: the base is valid, and the answer is null or points into it.
        let common = unsafe { (api().event_base_init_common_timeout)(base(), &plain).as_ref() };
        *common.expect("there is room for another common timeout")
    }

    fn once(delay: timeval, callback: fn()) {
        let callback = callback as *mut c_void;
        // SAFETY: the base is valid, and `call` gets the argument that it expects.
        let status =
            unsafe { (api().event_base_once)(base(), NO_FD, EV_TIMEOUT, call, callback, &delay) };
        assert_eq!(status, 0);
    }

    fn arm(delay: timeval, callback: fn()) -> Timer {
        let timer = Timer::new(callback);
        Self::rearm(&timer, delay);
        timer
    }

    fn rearm(timer: &Timer, delay: timeval) {
        // SAFETY: the event has not been freed.
        assert_eq!(unsafe { (api().event_add)(timer.0, &delay) }, 0);
    }

    fn discard(timer: Timer) {
        // SAFETY: the event has not been freed, and this was the only pointer to it.
        unsafe { (api().event_free)(timer.0) }
    }
}
