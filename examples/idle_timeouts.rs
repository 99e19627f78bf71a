//! A server holds a million connections, and must close each one that goes quiet. What does that cost?
//!
//! Each connection is a task with an idle timer of 3, 4 or 5 seconds. A tenth of them get a message
//! every second for a while, and put their timers off with `reset_after`. The rest expire.
//!
//! `cargo run --release --example idle_timeouts [TASKS]`

#[path = "support/arguments.rs"]
mod arguments;
#[path = "support/cpu.rs"]
mod cpu;
#[path = "support/memory.rs"]
mod memory;

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::process::ExitCode;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
// Timers are judged by std's clock, not by their own.
use std::time::{Duration, Instant};

use arguments::Argument;
use dueline::task::yield_now;
use dueline::time::{self, sleep};
use futures::FutureExt;

const IDLE_LIMITS: [Duration; 3] = [
    Duration::from_secs(3),
    Duration::from_secs(4),
    Duration::from_secs(5),
];
const BUSY_ONE_IN: usize = 10;
const SECONDS_OF_TRAFFIC: u32 = 5;
/// How many connections are opened, or written to, before the loop gets a turn.
const BATCH: usize = 1000;

/// The task that serves one connection.
fn connection(server: Rc<Server>, id: usize) -> impl Future<Output = ()> {
    let limit = move || IDLE_LIMITS[id % IDLE_LIMITS.len()];
    server.sockets[id].last_heard.set(Instant::now());
    let mut idle = sleep(limit());
    poll_fn(move |cx| {
        let socket = &server.sockets[id];
        if socket.take_message(cx) {
            server.resets.set(server.resets.get() + 1);
            if server.is_last_round.get() {
                // The timer that will expire is judged from the very moment it is set.
                socket.last_heard.set(Instant::now());
            }
            idle.reset_after(limit());
        }
        idle.poll_unpin(cx)
            .map(|()| server.close(socket.last_heard.get() + limit()))
    })
}

/// Stands in for a socket: few systems allow a million real ones.
struct Socket {
    reader: Cell<Option<Waker>>,
    has_message: Cell<bool>,
    last_heard: Cell<Instant>,
}

impl Socket {
    fn new() -> Self {
        Self {
            reader: Cell::new(None),
            has_message: Cell::new(false),
            last_heard: Cell::new(Instant::now()),
        }
    }

    fn deliver_message(&self, now: Instant) {
        self.has_message.set(true);
        self.last_heard.set(now);
        if let Some(reader) = self.reader.take() {
            reader.wake();
        }
    }

    fn take_message(&self, cx: &Context<'_>) -> bool {
        self.reader.set(Some(cx.waker().clone()));
        self.has_message.take()
    }
}

#[derive(Default)]
struct Server {
    sockets: Vec<Socket>,
    is_last_round: Cell<bool>,
    resets: Cell<usize>,
    early: Cell<usize>,
    /// One entry for each closed connection.
    lateness: RefCell<Vec<Duration>>,
    last_closed: Cell<Option<Waker>>,
}

impl Server {
    async fn open_all(self: &Rc<Self>) {
        for id in 0..self.sockets.len() {
            dueline::spawn(connection(Rc::clone(self), id));
            if (id + 1) % BATCH == 0 {
                yield_now().await;
            }
        }
        yield_now().await;
    }

    async fn send_traffic(&self) {
        for batch in self.sockets.chunks(BATCH * BUSY_ONE_IN) {
            let now = Instant::now();
            batch
                .iter()
                .step_by(BUSY_ONE_IN)
                .for_each(|socket| socket.deliver_message(now));
            yield_now().await;
        }
    }

    fn close(&self, due: Instant) {
        let now = Instant::now();
        self.early.set(self.early.get() + usize::from(now < due));
        self.lateness
            .borrow_mut()
            .push(now.saturating_duration_since(due));
        if self.still_open() == 0 {
            self.last_closed.take().into_iter().for_each(Waker::wake);
        }
    }

    fn still_open(&self) -> usize {
        self.sockets.len() - self.lateness.borrow().len()
    }

    fn all_closed(&self) -> impl Future<Output = ()> {
        poll_fn(|cx| {
            self.last_closed.set(Some(cx.waker().clone()));
            if self.still_open() == 0 {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        })
    }
}

/// What the run measured. CPU and memory are missing where the system does not tell.
#[derive(Default)]
struct Measurements {
    most_timers: usize,
    most_heap_entries: usize,
    bytes: Option<usize>,
    cpu_opening: Option<Duration>,
    cpu_resetting: Option<Duration>,
    cpu_expiring: Option<Duration>,
}

impl Measurements {
    fn show_progress(&mut self, start: Instant, server: &Server) {
        let time::Metrics {
            timers,
            heap_entries,
            ..
        } = time::metrics();
        self.most_timers = self.most_timers.max(timers);
        self.most_heap_entries = self.most_heap_entries.max(heap_entries);
        let (seconds, resets, expired) = (
            start.elapsed().as_secs_f64(),
            server.resets.get(),
            server.lateness.borrow().len(),
        );
        println!("{seconds:>7.1} {timers:>10} {heap_entries:>13} {resets:>10} {expired:>10}");
    }
}

/// Adds the CPU time that passes during `work` to `account`.
async fn charge(account: &mut Option<Duration>, work: impl Future) {
    let before = cpu::used();
    work.await;
    *account = cpu::used()
        .zip(before)
        .map(|(after, before)| account.unwrap_or_default() + (after - before));
}

async fn run(server: &Rc<Server>) -> Measurements {
    let mut measured = Measurements::default();
    let (start, bytes_before) = (Instant::now(), memory::resident_bytes());
    println!("seconds     timers  heap entries     resets    expired");

    charge(&mut measured.cpu_opening, server.open_all()).await;
    measured.bytes = memory::resident_bytes()
        .zip(bytes_before)
        .map(|(after, before)| after.saturating_sub(before));
    measured.show_progress(start, server);

    // Rounds fall between the waves of expiries, so that each is charged for its own work.
    let mut rounds = time::interval_at(
        time::Instant::now() + Duration::from_millis(250),
        Duration::from_secs(1),
    );
    for round in 1.. {
        // The interval's own timer is not armed during a round, so the figures count connections alone.
        let (tick, closed) = (std::pin::pin!(rounds.tick()), server.all_closed());
        charge(
            &mut measured.cpu_expiring,
            futures::future::select(tick, closed),
        )
        .await;
        if server.still_open() == 0 {
            break;
        }
        if round <= SECONDS_OF_TRAFFIC {
            server.is_last_round.set(round == SECONDS_OF_TRAFFIC);
            charge(&mut measured.cpu_resetting, server.send_traffic()).await;
        }
        measured.show_progress(start, server);
    }
    drop(rounds);
    measured.show_progress(start, server);
    measured
}

fn report(server: &Server, measured: &Measurements) {
    let (tasks, resets) = (server.sockets.len(), server.resets.get());
    let each = |total: Option<u128>, count: usize, unit| match total
        .and_then(|total| total.checked_div(count as u128))
    {
        Some(share) => format!("{share} {unit}"),
        None => String::from("not measured"),
    };
    let cpu_each =
        |total: Option<Duration>, count| each(total.map(|total| total.as_nanos()), count, "ns");
    let mut lateness = server.lateness.take();
    lateness.sort_unstable();
    let [p50, p90, p99, max] =
        [0.5, 0.9, 0.99, 1.0].map(|share| lateness[((tasks - 1) as f64 * share) as usize]);

    println!();
    println!("timers                {}", measured.most_timers);
    println!("heap entries          {}", measured.most_heap_entries);
    println!(
        "CPU to spawn and arm  {}",
        cpu_each(measured.cpu_opening, tasks)
    );
    println!(
        "CPU to wake and reset {}",
        cpu_each(measured.cpu_resetting, resets)
    );
    println!(
        "CPU to fire and end   {}",
        cpu_each(measured.cpu_expiring, tasks)
    );
    println!(
        "memory for each task  {}",
        each(measured.bytes.map(|bytes| bytes as u128), tasks, "bytes")
    );
    println!("lateness              p50 {p50:.1?}, p90 {p90:.1?}, p99 {p99:.1?}, max {max:.1?}");
    println!("fired early           {}", server.early.get());
    if cfg!(debug_assertions) {
        println!("This is a debug build: add --release for true costs.");
    }
}

fn main() -> ExitCode {
    let [tasks] = arguments::parse([Argument {
        name: "TASKS",
        range: 1..=100_000_000,
        default: 1_000_000,
    }]);
    println!(
        "Holding {tasks} tasks with idle timeouts of {IDLE_LIMITS:?}; one in {BUSY_ONE_IN} is busy at first.\n"
    );

    // Made first, so that the memory measured is that of the tasks and their timers.
    let sockets = std::iter::repeat_with(Socket::new).take(tasks).collect();
    let server = Rc::new(Server {
        sockets,
        lateness: RefCell::new(Vec::with_capacity(tasks)),
        ..Server::default()
    });

    let measured = dueline::block_on(run(&server));
    report(&server, &measured);
    if server.early.get() == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
