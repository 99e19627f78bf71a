//! The model test, with histories from libFuzzer. From the repository's root:
//!
//! ```sh
//! cargo +nightly fuzz run --fuzz-dir tests/fuzz model -- -max_total_time=600 -len_control=0 -timeout=60
//! ```

#![no_main]

#[path = "../model/harness/mod.rs"]
mod harness;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| harness::play(bytes));
