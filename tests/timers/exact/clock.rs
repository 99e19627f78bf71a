//! Pausing, advancing and resuming.

use std::thread;
use std::time::{Duration, Instant as StdInstant};

use dueline::time::{self, Instant, Sleep, advance, sleep};

use crate::support::wakers::{Probe, armed};
use crate::support::{HOUR, Log, elsewhere, ms, secs};

on_every_paused_host!(
    stands_still,
    advance_moves_it_exactly,
    advance_wakes_what_is_due_in_order,
    advance_by_the_longest_duration_does_not_reach_never,
    resume_keeps_the_advanced_time,
    is_private_to_its_thread,
);

async fn stands_still() {
    let start = Instant::now();
    thread::sleep(ms(2));
    assert_eq!(Instant::now(), start);
    assert_eq!(start.elapsed(), Duration::ZERO);
}

async fn advance_moves_it_exactly() {
    for step in [Duration::ZERO, Duration::from_nanos(1), ms(1), HOUR] {
        let start = Instant::now();
        advance(step).await;
        assert_eq!(start.elapsed(), step);
    }
}

async fn advance_wakes_what_is_due_in_order() {
    let log = Log::new();
    let _timers = [3, 1, 4, 2].map(|n| armed(&log.waker(n), sleep(secs(n))));
    advance(secs(1) - Duration::from_nanos(1)).await;
    assert_eq!(log.take(), []);
    advance(secs(2) + Duration::from_nanos(1)).await;
    assert_eq!(log.take(), [1, 2, 3]);
}

async fn advance_by_the_longest_duration_does_not_reach_never() {
    let probe = Probe::new();
    let start = Instant::now();
    let mut endless = [Sleep::never(), sleep(Duration::MAX)].map(|timer| probe.arm(timer));
    let mut finite = sleep(HOUR);
    advance(Duration::MAX).await;
    advance(Duration::MAX).await;
    assert!(Instant::now() > start);
    assert!(probe.poll(&mut finite).is_ready());
    assert!(
        endless
            .iter_mut()
            .all(|timer| probe.poll(timer).is_pending())
    );
}

async fn resume_keeps_the_advanced_time() {
    let start = Instant::now();
    advance(HOUR).await;
    let real_start = StdInstant::now();
    time::resume();
    thread::sleep(ms(2));
    time::pause();
    assert!((HOUR + ms(2)..=HOUR + real_start.elapsed()).contains(&start.elapsed()));
}

async fn is_private_to_its_thread() {
    let start = Instant::now();
    advance(2 * HOUR).await;
    assert!(elsewhere(Instant::now) < start + HOUR);
}
