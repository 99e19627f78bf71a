//! A timer that hangs once in a billion, or leaks a little, shows itself only after a long run.
//!
//! This first arms a spike of ten times TIMERS and checks that their memory goes back. It then keeps
//! TIMERS timers busy beside threads, sockets and signals, and checks that none is early, that none
//! is lost, and that memory stays flat. It exits with a failure if any check does not hold.
//!
//! `cargo run --release --example soak [SECONDS] [TIMERS]`

#[path = "support/arguments.rs"]
mod arguments;
#[path = "support/memory.rs"]
mod memory;

use std::future::pending;
use std::process::{self, ExitCode};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
// Timers are judged by std's clock, not by their own.
use std::time::{Duration, Instant};
use std::{io, thread};

use arguments::Argument;
use dueline::net::{TcpListener, TcpStream};
use dueline::task::yield_now;
use dueline::time::{self, Sleep, lazy_timeout, sleep, timeout};
use fastrand::Rng;
use futures::channel::{mpsc, oneshot};
use futures::{AsyncReadExt, AsyncWriteExt, FutureExt, StreamExt, poll};

const SOCKET_PAIRS: usize = 16;
const HOUR: Duration = Duration::from_secs(3600);
/// A worker that has not finished this long after the end has lost a wake-up.
const GRACE: Duration = Duration::from_secs(60);
/// Growth below this is the allocator's noise.
const NOISE_BYTES: usize = 4 << 20;

static RUNNING: AtomicUsize = AtomicUsize::new(0);
static FIRED: AtomicUsize = AtomicUsize::new(0);
static EARLY: AtomicUsize = AtomicUsize::new(0);
static TRAVELLED: AtomicUsize = AtomicUsize::new(0);
static MESSAGES: AtomicUsize = AtomicUsize::new(0);
static SIGNALLED: AtomicUsize = AtomicUsize::new(0);

/// Counts a timer that has just fired.
fn judge(due: Instant) {
    FIRED.fetch_add(1, Relaxed);
    EARLY.fetch_add(usize::from(Instant::now() < due), Relaxed);
}

/// Spawns a task that must finish. No timeout guards it, which would hide a lost wake-up.
fn spawn_worker(work: impl Future<Output = io::Result<()>> + 'static) {
    RUNNING.fetch_add(1, Relaxed);
    dueline::spawn(work.map(|outcome| {
        if let Err(error) = outcome {
            eprintln!("FAILED: {error}");
            process::exit(1);
        }
        RUNNING.fetch_sub(1, Relaxed);
    }));
}

/// Holds one timer at a time, of every kind in turn.
async fn use_timers(mut rng: Rng, longest: Duration, end: Instant) -> io::Result<()> {
    while Instant::now() < end {
        let wait = if rng.bool() {
            longest / rng.u32(1..=3)
        } else {
            longest.mul_f64(rng.f64())
        };
        let due = Instant::now() + wait;
        match rng.u8(..5) {
            0 => sleep(wait).await,
            1 => drop(timeout(wait, pending::<()>()).await),
            2 => drop(lazy_timeout(wait, pending::<()>()).await),
            3 => drop(timeout(HOUR, sleep(wait)).await),
            _ => {
                let mut moved = sleep(if rng.bool() { HOUR } else { wait / 2 });
                let _ = poll!(&mut moved);
                moved.reset_after(wait);
                moved.await;
            }
        }
        judge(due);
    }
    Ok(())
}

/// A timer that was armed on one thread, on its way to another.
struct Traveller {
    timer: Sleep,
    due: Instant,
    finished: oneshot::Sender<()>,
}

async fn send_travellers(
    mut rng: Rng,
    abroad: mpsc::UnboundedSender<Traveller>,
    end: Instant,
) -> io::Result<()> {
    while Instant::now() < end {
        let wait = Duration::from_micros(rng.u64(..5000));
        let (due, mut timer) = (Instant::now() + wait, sleep(HOUR));
        let _ = poll!(&mut timer);
        timer.reset_after(wait);
        let (finished, has_finished) = oneshot::channel();
        abroad
            .unbounded_send(Traveller {
                timer,
                due,
                finished,
            })
            .map_err(|_| io::Error::other("a thread died"))?;
        has_finished.await.map_err(io::Error::other)?;
        TRAVELLED.fetch_add(1, Relaxed);
    }
    Ok(())
}

/// Awaits, resets or drops each arrival.
async fn receive_travellers(mut rng: Rng, mut arrivals: mpsc::UnboundedReceiver<Traveller>) {
    while let Some(Traveller {
        mut timer,
        mut due,
        finished,
    }) = arrivals.next().await
    {
        if rng.bool() {
            let wait = Duration::from_micros(rng.u64(..5000));
            due = Instant::now() + wait;
            timer.reset_after(wait);
        }
        if rng.u8(..4) > 0 {
            timer.await;
            judge(due);
        }
        finished.send(()).expect("the sender waits");
    }
}

/// Connects, passes a few messages, waits for the read timeout, and starts again.
async fn use_sockets(end: Instant) -> io::Result<()> {
    const IDLE_LIMIT: Duration = Duration::from_millis(200);
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    while Instant::now() < end {
        let mut client = TcpStream::connect(listener.local_addr()?).await?;
        let (mut server, _) = listener.accept().await?;
        let mut received = [0];
        for message in 0..20 {
            futures::future::try_join(
                server.read_exact(&mut received),
                client.write_all(&[message]),
            )
            .await?;
            if received != [message] {
                return Err(io::Error::other("a message was garbled"));
            }
            MESSAGES.fetch_add(1, Relaxed);
        }
        let due = Instant::now() + IDLE_LIMIT;
        server.set_read_timeout(Some(IDLE_LIMIT))?;
        match server.read(&mut received).await {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => judge(due),
            other => return Err(io::Error::other(format!("a silent socket gave {other:?}"))),
        }
    }
    Ok(())
}

#[cfg(unix)]
async fn use_signals(end: Instant) -> io::Result<()> {
    use dueline::signal::{SignalKind, signal};
    use rustix::process::{Signal, getpid, kill_process};

    let mut listener = signal(SignalKind::user_defined1())?;
    while Instant::now() < end {
        kill_process(getpid(), Signal::USR1)?;
        listener.recv().await;
        SIGNALLED.fetch_add(1, Relaxed);
        sleep(Duration::from_millis(5)).await;
    }
    Ok(())
}

/// Prints one check's result, and returns it.
fn verdict(holds: bool, what: std::fmt::Arguments<'_>) -> bool {
    println!("{}: {what}", if holds { "ok" } else { "FAILED" });
    holds
}

fn megabytes(bytes: usize) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

async fn memory_returns_after_spike(size: usize) -> bool {
    // The handles are there throughout, so that only the driver's memory is measured.
    let mut timers: Vec<_> = std::iter::repeat_with(Sleep::never).take(size).collect();
    let before = memory::resident_bytes();
    for timer in &mut timers {
        *timer = sleep(HOUR);
        let _ = poll!(timer);
    }
    let (armed, peak) = (time::metrics().timers, memory::resident_bytes());
    // The first and the last live on, as some would in a server.
    timers[1..size - 1].fill_with(Sleep::never);
    sleep(Duration::from_millis(100)).await;

    let (Some(before), Some(peak), Some(after)) = (before, peak, memory::resident_bytes()) else {
        println!("skipped: this system does not report memory");
        return true;
    };
    let (taken, kept) = (peak.saturating_sub(before), after.saturating_sub(before));
    let holds = armed == size && kept <= (taken / 4).max(NOISE_BYTES);
    verdict(
        holds,
        format_args!(
            "a spike of {armed} timers took {} and kept {}",
            megabytes(taken),
            megabytes(kept)
        ),
    )
}

async fn start_workers(timers: usize, length: Duration, end: Instant) {
    let mut rng = Rng::with_seed(1);
    let hosts: [fn(_); 2] = [futures::executor::block_on, dueline::block_on];
    for host in hosts {
        let (abroad, arrivals) = mpsc::unbounded();
        let receiver = receive_travellers(rng.fork(), arrivals);
        thread::spawn(move || host(receiver));
        spawn_worker(send_travellers(rng.fork(), abroad, end));
    }
    for _ in 0..SOCKET_PAIRS {
        spawn_worker(use_sockets(end));
    }
    #[cfg(unix)]
    spawn_worker(use_signals(end));
    for started in 0..timers {
        spawn_worker(use_timers(
            rng.fork(),
            (length / 10).min(Duration::from_secs(10)),
            end,
        ));
        if started % 1000 == 0 {
            yield_now().await;
        }
    }
}

/// Shows progress ten times. The first few readings are the warm-up, which the rest must not outgrow.
async fn memory_stays_flat(length: Duration, end: Instant) -> bool {
    let mut readings = Vec::new();
    for tenths_left in (0..10).rev() {
        time::sleep_until((end - length / 10 * tenths_left).into()).await;
        let [fired, travelled, messages, signalled] =
            [&FIRED, &TRAVELLED, &MESSAGES, &SIGNALLED].map(|count| count.load(Relaxed));
        let (armed, resident) = (time::metrics().timers, memory::resident_bytes());
        readings.extend(resident);
        let resident = resident.map_or(String::from("memory unknown"), megabytes);
        println!(
            "  {armed} armed, {fired} fired, {travelled} changed thread, {messages} messages, {signalled} signals, {resident}"
        );
    }
    let (Some(&warm), Some(&peak)) = (readings.iter().take(4).max(), readings.iter().max()) else {
        return true;
    };
    let holds = peak - warm <= (warm / 20).max(NOISE_BYTES);
    verdict(
        holds,
        format_args!(
            "memory was {} after the warm-up and {} at most",
            megabytes(warm),
            megabytes(peak)
        ),
    )
}

fn main() -> io::Result<ExitCode> {
    let [seconds, timers] = arguments::parse([
        Argument {
            name: "SECONDS",
            range: 1..=1_000_000,
            default: 300,
        },
        Argument {
            name: "TIMERS",
            range: 1..=10_000_000,
            default: 1_000_000,
        },
    ]);
    let runtime = dueline::Runtime::new()?;
    let returns = runtime.block_on(memory_returns_after_spike(timers * 10));

    let length = Duration::from_secs(seconds as u64);
    let end = Instant::now() + length;
    // A plain thread, so that it does not depend on what it watches.
    thread::spawn(move || {
        thread::sleep(length + GRACE);
        println!("FAILED: {} workers lost", RUNNING.load(Relaxed));
        process::exit(1);
    });
    runtime.block_on(start_workers(timers, length, end));
    let is_flat = runtime.block_on(memory_stays_flat(length, end));
    runtime.drain();

    let (early, lost, left) = (
        EARLY.load(Relaxed),
        RUNNING.load(Relaxed),
        runtime.block_on(async { time::metrics().timers }),
    );
    let checks = [
        returns,
        is_flat,
        verdict(
            early == 0,
            format_args!("{early} of {} timers fired early", FIRED.load(Relaxed)),
        ),
        verdict(
            lost == 0 && left == 0,
            format_args!("{lost} workers lost, {left} timers left armed"),
        ),
    ];
    Ok(if checks.contains(&false) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}
