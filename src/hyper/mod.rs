//! Runs [hyper](https://docs.rs/hyper/1) 1.x on dueline: its timers, its tasks and its I/O.
//!
//! ```
//! use std::convert::Infallible;
//!
//! use dueline::hyper::{Io, Timer};
//! use dueline::net::{TcpListener, TcpStream};
//! use dueline::time::Duration;
//! use hyper::server::conn::http1;
//! use hyper::service::service_fn;
//!
//! dueline::block_on(async {
//!     let listener = TcpListener::bind("127.0.0.1:0").await?;
//!     let _silent_client = TcpStream::connect(listener.local_addr()?).await?;
//!     let (stream, _) = listener.accept().await?;
//!
//!     let hello = service_fn(|_| async { Ok::<_, Infallible>(hyper::Response::new(String::from("hello"))) });
//!     let served = http1::Builder::new()
//!         .timer(Timer)
//!         .header_read_timeout(Duration::from_millis(10))
//!         .serve_connection(Io::new(stream), hello)
//!         .await;
//!     assert!(served.is_err_and(|error| error.is_timeout()));
//!     std::io::Result::Ok(())
//! })?;
//! # std::io::Result::Ok(())
//! ```

mod executor;
mod io;
mod timer;

pub use executor::Executor;
pub use io::Io;
pub use timer::Timer;
