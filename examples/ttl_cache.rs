//! A cache should forget an entry that nobody has read for a while, without a task or a timer for
//! each entry, and without scanning the whole map.
//!
//! One `DelayQueue` holds every entry's expiry. A read pushes the expiry back, and the loop that
//! serves the reads also evicts. No runtime is needed, so this runs on the `futures` executor.

use std::collections::HashMap;
use std::pin::pin;

use dueline::time::delay_queue::Key;
use dueline::time::{DelayQueue, Duration, Instant, sleep};
use futures::{FutureExt, StreamExt, select_biased, stream};

const TIME_TO_LIVE: Duration = Duration::from_millis(250);

#[derive(Default)]
struct Cache {
    entries: HashMap<String, (String, Key)>,
    expiries: DelayQueue<String>,
}

impl Cache {
    fn get(&mut self, name: &str) -> Option<&str> {
        let (value, key) = self.entries.get(name)?;
        self.expiries.reset(key, TIME_TO_LIVE);
        Some(value)
    }

    fn put(&mut self, name: &str, value: String) {
        let key = self.expiries.insert(name.to_owned(), TIME_TO_LIVE);
        if let Some((_, replaced)) = self.entries.insert(name.to_owned(), (value, key)) {
            self.expiries.remove(&replaced);
        }
    }

    /// Waits for an entry to expire, and returns its name. Safe to cancel.
    async fn evict_next(&mut self) -> String {
        let name = self.expiries.next_expired().await.into_inner();
        self.entries.remove(&name);
        name
    }
}

fn main() {
    futures::executor::block_on(async {
        let names = ["ada", "bob", "ada", "ada", "ada", "bob"];
        let requests =
            stream::iter(names).then(|name| sleep(Duration::from_millis(100)).map(move |()| name));
        let mut requests = pin!(requests.fuse());

        let mut cache = Cache::default();
        let start = Instant::now();
        let report = |event: String| println!("{:>4} ms  {event}", start.elapsed().as_millis());
        while !(requests.is_done() && cache.entries.is_empty()) {
            select_biased! {
                name = cache.evict_next().fuse() => report(format!("evicted {name}")),
                request = requests.next() => {
                    let Some(name) = request else { continue };
                    if let Some(value) = cache.get(name) {
                        report(format!("hit: {value}"));
                    } else {
                        report(format!("miss: loading {name}"));
                        cache.put(name, format!("{name}'s profile"));
                    }
                }
            }
        }
    });
}
