//! Read and write timeouts. Unix streams deliver at once, so they suit a paused clock.
#![cfg(all(feature = "net", unix))]

mod sockets;
mod support;

use std::io::{self, ErrorKind, Write};
use std::pin::pin;
use std::rc::Rc;
use std::sync::{Arc, Barrier};
use std::task::Poll;
use std::thread;
use std::time::Duration;

use dueline::net::UnixStream;
use dueline::spawn;
use dueline::task::JoinHandle;
use dueline::time::{Driver, Instant, metrics, sleep, timeout};
use futures::{AsyncReadExt, AsyncWriteExt, poll};
use sockets::{MOMENT, run, run_paused, tcp_pair};
use support::wakers::{Probe, calling};

const SECOND: Duration = Duration::from_secs(1);
const LIMIT: Duration = Duration::from_secs(10);

fn limited_pair() -> (Rc<UnixStream>, UnixStream) {
    let (ours, theirs) = UnixStream::pair().unwrap();
    ours.set_read_timeout(Some(LIMIT)).unwrap();
    ours.set_write_timeout(Some(LIMIT)).unwrap();
    (Rc::new(ours), theirs)
}

async fn read(mut stream: &UnixStream) -> Result<usize, ErrorKind> {
    stream.read(&mut [0]).await.map_err(|error| error.kind())
}

/// The outcome of one read in its own task, and when it came.
fn spawn_read(stream: &Rc<UnixStream>) -> JoinHandle<(Result<usize, ErrorKind>, Instant)> {
    let stream = Rc::clone(stream);
    spawn(async move { (read(&stream).await, Instant::now()) })
}

const TIMED_OUT: Result<usize, ErrorKind> = Err(ErrorKind::TimedOut);

#[test]
fn the_count_starts_at_the_wait_and_again_after_a_timeout() {
    run_paused(async {
        let (ours, mut theirs) = limited_pair();
        for _ in 0..3 {
            sleep(LIMIT * 3).await;
            let start = Instant::now();
            assert_eq!(read(&ours).await, TIMED_OUT);
            assert_eq!(start.elapsed(), LIMIT);
        }
        theirs.write_all(b"x").await.unwrap();
        assert_eq!(read(&ours).await, Ok(1));
    });
}

#[test]
fn progress_restarts_the_count_and_leaves_no_timer() {
    run_paused(async {
        let (ours, mut theirs) = limited_pair();
        let start = Instant::now();
        let _writer = spawn(async move {
            for _ in 0..5 {
                sleep(LIMIT - SECOND).await;
                theirs.write_all(b"x").await.unwrap();
            }
            theirs
        });
        for _ in 0..5 {
            assert_eq!(read(&ours).await, Ok(1));
        }
        assert_eq!(metrics().timers, 0);
        assert_eq!(read(&ours).await, TIMED_OUT);
        assert_eq!(start.elapsed(), (LIMIT - SECOND) * 5 + LIMIT);
    });
}

#[test]
fn cancelled_waits_do_not_restart_the_count() {
    run_paused(async {
        let (ours, _theirs) = limited_pair();
        let start = Instant::now();
        for _ in 0..3 {
            assert!(timeout(SECOND * 3, read(&ours)).await.is_err());
        }
        assert_eq!(read(&ours).await, TIMED_OUT);
        assert_eq!(start.elapsed(), LIMIT);
    });
}

#[test]
fn data_wins_over_a_count_that_ran_out_unobserved() {
    run_paused(async {
        let (ours, mut theirs) = limited_pair();
        assert!(timeout(SECOND, read(&ours)).await.is_err());
        sleep(LIMIT * 2).await;
        // The loop has no turn between this write and the read.
        theirs.write_all(b"x").await.unwrap();
        assert_eq!(read(&ours).await, Ok(1));
    });
}

#[test]
fn a_write_times_out_when_the_peer_stops_reading_and_loses_nothing() {
    run_paused(async {
        let (ours, mut theirs) = limited_pair();
        let (start, mut sent) = (Instant::now(), 0);
        let error = loop {
            match (&*ours).write(&[1; 10_000]).await {
                Ok(length) => sent += length,
                Err(error) => break error,
            }
        };
        assert_eq!(
            (error.kind(), start.elapsed()),
            (ErrorKind::TimedOut, LIMIT)
        );
        theirs.read_exact(&mut vec![0; sent]).await.unwrap();
        (&*ours).write_all(&[2]).await.unwrap();
        let mut next = [0];
        theirs.read_exact(&mut next).await.unwrap();
        assert_eq!(next, [2]);
    });
}

#[test]
fn writing_does_not_put_off_a_read_timeout() {
    run_paused(async {
        let (ours, _theirs) = limited_pair();
        let (start, reader) = (Instant::now(), spawn_read(&ours));
        sleep(SECOND).await;
        (&*ours).write_all(b"x").await.unwrap();
        assert_eq!(reader.await.unwrap(), (TIMED_OUT, start + LIMIT));
    });
}

#[test]
fn several_waiters_time_out_in_turn() {
    run_paused(async {
        let (ours, _theirs) = limited_pair();
        let start = Instant::now();
        let readers = futures::future::try_join_all((0..3).map(|_| spawn_read(&ours)));
        let mut outcomes = readers.await.unwrap();
        outcomes.sort();
        assert_eq!(
            outcomes,
            [1, 2, 3].map(|turn| (TIMED_OUT, start + LIMIT * turn))
        );
    });
}

#[test]
fn a_waiter_times_out_whichever_other_gives_up() {
    for quitter in 0..2 {
        run_paused(async {
            let (ours, _theirs) = limited_pair();
            let start = Instant::now();
            let mut readers = vec![spawn_read(&ours), spawn_read(&ours)];
            sleep(SECOND).await;
            readers.remove(quitter).abort();
            assert_eq!(readers.remove(0).await.unwrap(), (TIMED_OUT, start + LIMIT));
        });
    }
}

#[test]
fn one_waiters_progress_restarts_the_count_for_the_other() {
    run_paused(async {
        let (ours, mut theirs) = limited_pair();
        let start = Instant::now();
        let readers = [spawn_read(&ours), spawn_read(&ours)];
        sleep(SECOND).await;
        theirs.write_all(b"x").await.unwrap();
        let mut outcomes = futures::future::try_join_all(readers).await.unwrap();
        outcomes.sort();
        assert_eq!(
            outcomes,
            [(Ok(1), start + SECOND), (TIMED_OUT, start + SECOND + LIMIT)]
        );
    });
}

#[test]
fn a_new_limit_applies_to_a_read_that_is_waiting() {
    run_paused(async {
        let (ours, _theirs) = UnixStream::pair().unwrap();
        let ours = Rc::new(ours);
        let reader = spawn_read(&ours);
        for limit in [Some(LIMIT), None, Some(Duration::MAX), Some(SECOND * 3)] {
            sleep(LIMIT - SECOND).await;
            ours.set_read_timeout(limit).unwrap();
            assert_eq!(ours.read_timeout().unwrap(), limit);
        }
        let expected = Instant::now() + SECOND * 3;
        assert_eq!(reader.await.unwrap(), (TIMED_OUT, expected));
    });
}

#[test]
fn a_zero_limit_is_refused() {
    run_paused(async {
        let (ours, _theirs) = limited_pair();
        let error = ours.set_write_timeout(Some(Duration::ZERO)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert_eq!(ours.write_timeout().unwrap(), Some(LIMIT));
    });
}

#[test]
fn dropping_a_stream_releases_its_timer() {
    run_paused(async {
        let (ours, _theirs) = limited_pair();
        assert!(poll!((&*ours).read(&mut [0])).is_pending());
        assert_eq!(metrics().timers, 1);
        drop(ours);
        assert_eq!(metrics().timers, 0);
    });
}

#[test]
fn a_timeout_is_never_early_after_a_slow_poll() {
    run(async {
        let (mut client, _server) = tcp_pair().await;
        client.set_read_timeout(Some(MOMENT)).unwrap();
        thread::sleep(MOMENT * 2);
        let start = std::time::Instant::now();
        assert_eq!(
            client.read(&mut [0]).await.unwrap_err().kind(),
            ErrorKind::TimedOut
        );
        assert!(start.elapsed() >= MOMENT);
    });
}

#[test]
fn a_stalled_loop_does_not_time_out_a_peer_that_kept_up() -> io::Result<()> {
    run(async {
        let (ours, mut theirs) = std::os::unix::net::UnixStream::pair()?;
        let ours = Rc::new(UnixStream::from_std(ours)?);
        ours.set_read_timeout(Some(MOMENT))?;
        let mut waiting = std::pin::pin!(read(&ours));
        assert!(poll!(&mut waiting).is_pending());
        dueline::task::yield_now().await;
        theirs.write_all(b"x")?;
        thread::sleep(MOMENT * 2);
        // Takes a reading of the clock, without giving the loop a turn.
        let _ = Instant::now();
        assert_eq!(waiting.await, Ok(1));
        Ok(())
    })
}

#[test]
fn a_timeout_works_under_another_executor() {
    run(async {
        let (ours, _theirs) = UnixStream::pair().unwrap();
        ours.set_read_timeout(Some(MOMENT)).unwrap();
        let elsewhere = dueline::spawn_blocking(move || futures::executor::block_on(read(&ours)));
        assert_eq!(elsewhere.await.unwrap(), TIMED_OUT);
    });
}

#[test]
fn a_waiter_that_finds_another_thread_arming_the_timeout_is_polled_again() {
    run(async {
        let (ours, _theirs) = UnixStream::pair().unwrap();
        ours.set_read_timeout(Some(MOMENT)).unwrap();
        let (arming, waiter) = (Arc::new(Barrier::new(2)), Probe::new());
        let mut waiting = pin!(read(&ours));
        thread::scope(|scope| {
            let gate = Arc::clone(&arming);
            scope.spawn(|| {
                // Arming unparks the driver's host, which holds this thread half way through.
                let driver = Driver::new(calling(move || _ = (gate.wait(), gate.wait())));
                let _entered = driver.enter();
                assert!(Probe::new().poll(&mut pin!(read(&ours))).is_pending());
                // The timer may have fired meanwhile, and then nothing else would wake the waiter.
                assert_eq!(waiter.wakes(), 1);
            });
            arming.wait();
            let polled = waiter.poll(&mut waiting);
            arming.wait();
            assert_eq!(polled, Poll::Pending);
        });
        assert_eq!(waiting.await, TIMED_OUT);
    });
}
