//! The part of libevent's C API that the race calls. It is loaded at run time, so that the race
//! builds without it.

use std::ffi::{c_int, c_short, c_void};
use std::sync::LazyLock;

use libc::timeval;
use libloading::Library;

pub type Base = *mut c_void;
pub type Event = *mut c_void;
pub type Callback = unsafe extern "C" fn(c_int, c_short, *mut c_void);

pub const NO_FD: c_int = -1;
pub const EV_TIMEOUT: c_short = 1;
pub const EVLOOP_ONCE: c_int = 1;

/// `None` where libevent is not installed.
pub static API: LazyLock<Option<Api>> = LazyLock::new(|| Api::load().ok());

macro_rules! api {
    ($(fn $name:ident($($parameter:ty),*) $(-> $output:ty)?;)*) => {
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $output)?,)*
        }

        impl Api {
            fn load() -> Result<Self, libloading::Error> {
                // SAFETY: loading libevent runs nothing of note, the signatures are those in
                // <event2/event.h>, and the library is leaked so that the pointers stay valid.
                unsafe {
                    let library = Library::new(libloading::library_filename("event_core"))?;
                    let library = Box::leak(Box::new(library));
                    Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?,)* })
                }
            }
        }
    };
}

api! {
    fn event_base_new() -> Base;
    fn event_base_loop(Base, c_int) -> c_int;
    fn event_base_init_common_timeout(Base, *const timeval) -> *const timeval;
    fn event_base_once(Base, c_int, c_short, Callback, *mut c_void, *const timeval) -> c_int;
    fn event_new(Base, c_int, c_short, Callback, *mut c_void) -> Event;
    fn event_add(Event, *const timeval) -> c_int;
    fn event_free(Event);
}
