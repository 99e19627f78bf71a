//! `Instant` arithmetic and conversions.

use std::time::{Duration, Instant as StdInstant};

use dueline::time::Instant;

use crate::support::{HOUR, secs};

#[test]
fn arithmetic_is_exact_to_the_nanosecond() {
    let (start, step) = (Instant::now(), Duration::new(5, 1));
    let mut later = start;
    later += step;
    assert_eq!(Some(later), start.checked_add(step));
    assert_eq!(later - start, step);
    assert_eq!(later.checked_duration_since(start), Some(step));
    assert_eq!(later.checked_sub(step), Some(start));
    later -= step;
    assert_eq!(later, start);
}

#[test]
fn reaches_back_before_the_process_started() {
    let now = Instant::now();
    assert_eq!(now - (now - 24 * HOUR), 24 * HOUR);
}

#[test]
fn time_since_a_later_instant_is_zero() {
    let now = Instant::now();
    let later = now + HOUR;
    assert_eq!(now - later, Duration::ZERO);
    assert_eq!(now.duration_since(later), Duration::ZERO);
    assert_eq!(now.saturating_duration_since(later), Duration::ZERO);
    assert_eq!(later.elapsed(), Duration::ZERO);
    assert_eq!(now.checked_duration_since(later), None);
}

#[test]
fn operators_saturate_where_checked_methods_refuse() {
    let now = Instant::now();
    let (first, last) = (now - Duration::MAX, now + Duration::MAX);
    assert!(first < now && now < last);
    assert_eq!((first - secs(1), last + secs(1)), (first, last));
    assert!(last - first >= last - now);
    assert_eq!(now.checked_add(Duration::MAX), None);
    assert_eq!(now.checked_sub(Duration::MAX), None);
}

#[test]
fn converts_to_and_from_std_without_loss() {
    let std_now = StdInstant::now();
    for instant in [std_now, std_now + HOUR, std_now - secs(1)] {
        assert_eq!(StdInstant::from(Instant::from(instant)), instant);
        assert_eq!(Instant::from_std(instant).into_std(), instant);
    }
}

#[test]
fn extremes_convert_to_std_without_a_panic() {
    let now = Instant::now();
    assert!((now + Duration::MAX).into_std() > now.into_std() + HOUR);
    assert!((now - Duration::MAX).into_std() <= now.into_std());
}

#[test]
fn agrees_with_the_std_clock() {
    let before = StdInstant::now();
    let now = Instant::now().into_std();
    assert!((before..=StdInstant::now()).contains(&now));
}
