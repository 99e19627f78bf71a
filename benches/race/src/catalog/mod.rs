//! Every row of the race: its workload, its sizes and who takes part.

#[macro_use]
mod fields;

use crate::contestants::{Compio, Dueline, HostedDueline, HostedFuturesTimer, Monoio, Smol, Tokio};
use crate::harness::durations::Spread::{Jitter, Mixed, One};
use crate::row::Role::{Aside, Ours, Peer};
use crate::row::{Entrant, Group, Row};
use crate::setup::Setup;
use crate::workloads::{churn, http, tasks};

const NO_SIZE: &[usize] = &[];
const ALL_SIZES: &[usize] = &[1_000, 100_000, 1_000_000];
const LARGE_SIZES: &[usize] = &[100_000, 1_000_000];
const MODEST_SIZES: &[usize] = &[1_000, 100_000];
const EXTREME_SIZES: &[usize] = &[1_000, 1_000_000];
const MILLION: &[usize] = &[1_000_000];
const ONE_AND_MANY: &[usize] = &[1, 1_000];

/// Below this size, wake-ups or whole pages outweigh what a row sets out to measure.
const BULK: usize = 20_000;

pub fn groups() -> Vec<Group> {
    let group = |name, title, rows| Group { name, title, rows };
    vec![
        group("cpu", "one timer operation", cpu()),
        group("memory", "one task waiting in a timeout", memory()),
        group("late", "a lone sleep", late()),
        group("dense", "one expiry among many, out of phase", dense()),
        group("hosted", "timers under async-executor", hosted()),
        group(
            "threads",
            "churn on one thread and on two, under async-executor",
            threads(),
        ),
        group("callbacks", "callback timers", callbacks()),
        group("width", "the rest of the API", width()),
        group(
            "scale",
            "dueline at ten times the size, against itself",
            scale(),
        ),
        group("pause", "the longest single pause of the loop", pause()),
        group("queue", "one `DelayQueue` item", queue()),
        group("stream", "one item through a stream adaptor", stream()),
        group("net", "the server's side of one request", net()),
    ]
}

fn cpu() -> Vec<Row> {
    vec![
        Row::new("churn", ALL_SIZES, runtimes!(churn::sleeps(One)))
            .with(Aside, libevent!(callbacks::rearm())),
        Row::new("churn-mixed", ALL_SIZES, runtimes!(churn::sleeps(Mixed))),
        Row::new("churn-jitter", ALL_SIZES, runtimes!(churn::sleeps(Jitter))),
        Row::new("rpc", ALL_SIZES, runtimes!(rpc::timeout())),
        Row::new("rpc-lazy", ALL_SIZES, runtimes!(rpc::lazy_timeout()))
            .with(Peer, entrants!([Pingora::DEFAULT], rpc::lazy_timeout())),
        Row::new("idle", ALL_SIZES, runtimes!(idle::reset_after())),
        Row::new("idle-reset", ALL_SIZES, runtimes!(idle::reset_from_now())),
        Row::new("fire", LARGE_SIZES, runtimes!(fire::tasks(One)))
            .with(Aside, libevent!(callbacks::fire()))
            .at_least(BULK),
        Row::new("fire-jitter", LARGE_SIZES, runtimes!(fire::tasks(Jitter))).at_least(BULK),
    ]
}

fn memory() -> Vec<Row> {
    vec![Row::new("memory", MILLION, runtimes!(memory::waiting_tasks())).at_least(BULK)]
}

fn late() -> Vec<Row> {
    fn row<const MICROS: u64>(name: &'static str) -> Row {
        Row::new(name, NO_SIZE, runtimes!(late::lone_sleep(MICROS)))
            .with(Ours, entrants!([Dueline::EXACT], late::lone_sleep(MICROS)))
    }
    vec![
        row::<100>("late-100us"),
        row::<1_000>("late-1ms"),
        row::<10_000>("late-10ms"),
    ]
}

fn dense() -> Vec<Row> {
    let row = Row::new("dense", &[10_000, 100_000], runtimes!(periodic::dense()));
    // With more tasks than this, every contestant falls behind its timers.
    vec![row.at_most(500_000)]
}

fn hosted() -> Vec<Row> {
    vec![
        Row::new("hosted-churn", MODEST_SIZES, hosted!(churn::sleeps(One))),
        Row::new(
            "hosted-churn-jitter",
            MODEST_SIZES,
            hosted!(churn::sleeps(Jitter)),
        ),
        Row::new("hosted-rpc", MODEST_SIZES, hosted!(rpc::timeout())),
        Row::new("hosted-idle", MODEST_SIZES, hosted!(idle::reset_after())),
        Row::new("hosted-fire", &[100_000], hosted!(fire::tasks(One))).at_least(BULK),
        Row::new("hosted-late-100us", NO_SIZE, hosted!(late::lone_sleep(100))),
        Row::new("hosted-late-1ms", NO_SIZE, hosted!(late::lone_sleep(1_000))),
        Row::new(
            "hosted-late-10ms",
            NO_SIZE,
            hosted!(late::lone_sleep(10_000)),
        ),
    ]
}

fn threads() -> Vec<Row> {
    let entrants = vec![
        HostedDueline::HOSTED.enter_from_outside(churn::on_two_threads),
        Smol::HOSTED.enter_from_outside(churn::on_two_threads),
        HostedFuturesTimer::HOSTED.enter_from_outside(churn::on_two_threads),
    ];
    // With a long set-up, the threads' measured spans would not line up.
    vec![Row::new("threads", &[1_000], entrants).at_most(BULK)]
}

fn callbacks() -> Vec<Row> {
    vec![
        Row::new(
            "callback-rearm",
            EXTREME_SIZES,
            dueline!(callbacks::rearm()),
        )
        .with(Peer, libevent!(callbacks::rearm())),
        Row::new(
            "callback-replace",
            EXTREME_SIZES,
            dueline!(callbacks::replace()),
        )
        .with(Peer, libevent!(callbacks::replace())),
        Row::new("callback-fire", &[100_000], dueline!(callbacks::fire()))
            .with(Peer, libevent!(callbacks::fire()))
            .at_least(BULK),
    ]
}

fn width() -> Vec<Row> {
    // smol has nothing to start: its reactor is global.
    let start_up = vec![
        Dueline::DEFAULT.enter_from_outside(tasks::start_up),
        Tokio::DEFAULT.enter_from_outside(tasks::start_up),
        Tokio::WITH_IO.enter_from_outside(tasks::start_up),
        Monoio::DEFAULT.enter_from_outside(tasks::start_up),
        Compio::DEFAULT.enter_from_outside(tasks::start_up),
    ];
    let paused = entrants!([Dueline::PAUSED, Tokio::PAUSED], periodic::simulated());
    vec![
        Row::new("interval", MODEST_SIZES, runtimes!(periodic::intervals())),
        Row::new("sleep-until", MODEST_SIZES, runtimes!(churn::deadlines())),
        Row::new("timeout-at", MODEST_SIZES, runtimes!(rpc::timeout_at())),
        Row::new("timeout-ready", NO_SIZE, runtimes!(rpc::ready_timeout())),
        Row::new(
            "lazy-timeout-ready",
            NO_SIZE,
            runtimes!(rpc::ready_lazy_timeout()),
        )
        .with(
            Peer,
            entrants!([Pingora::DEFAULT], rpc::ready_lazy_timeout()),
        ),
        Row::new("unordered", MODEST_SIZES, runtimes!(fire::unordered())),
        Row::new("backwards", MODEST_SIZES, runtimes!(fire::backwards())),
        Row::new("delay", MODEST_SIZES, delays!(churn::sleeps(One))),
        Row::new("delay-reset", MODEST_SIZES, delays!(idle::reset_after())),
        Row::new("paused", MODEST_SIZES, paused),
        Row::new(
            "spawn-join",
            MODEST_SIZES,
            runtimes!(tasks::spawn_and_join()),
        ),
        Row::new(
            "join-set",
            MODEST_SIZES,
            dueline_and_tokio!(tasks::join_set()),
        ),
        // monoio has no yield: a task that wakes itself runs again at once.
        Row::new(
            "yield",
            MODEST_SIZES,
            runtimes_but_monoio!(tasks::yield_now()),
        ),
        // Its wakers stay on their thread, unless it is built with a feature that slows it.
        Row::new(
            "remote-wake",
            ONE_AND_MANY,
            runtimes_but_monoio!(remote::wakes()),
        ),
        Row::new(
            "handle-spawn",
            ONE_AND_MANY,
            dueline_and_tokio!(remote::spawns()),
        ),
        Row::new(
            "spawn-blocking",
            ONE_AND_MANY,
            dueline_and_tokio!(tasks::spawn_blocking()),
        ),
        Row::new("start-up", NO_SIZE, start_up),
    ]
}

fn scale() -> Vec<Row> {
    macro_rules! row {
        ($name:literal, $($workload:tt)+) => {
            Row::new($name, MILLION, tenfold(dueline!($($workload)+)))
                .with(Peer, dueline!($($workload)+))
                .at_least(BULK)
        };
    }
    vec![
        row!("scale-churn", churn::sleeps(One)),
        row!("scale-churn-mixed", churn::sleeps(Mixed)),
        row!("scale-churn-jitter", churn::sleeps(Jitter)),
        row!("scale-rpc", rpc::timeout()),
        row!("scale-rpc-lazy", rpc::lazy_timeout()),
        row!("scale-idle", idle::reset_after()),
        row!("scale-idle-reset", idle::reset_from_now()),
        row!("scale-fire", fire::tasks(One)),
        row!("scale-fire-jitter", fire::tasks(Jitter)),
    ]
}

fn pause() -> Vec<Row> {
    let row = Row::new("pause", MILLION, dueline_and_tokio!(pause::longest()));
    vec![
        row.with(Aside, tenfold(dueline!(pause::longest())))
            .at_least(BULK),
    ]
}

/// Runs dueline at ten times the row's size.
fn tenfold(dueline: Vec<Entrant>) -> Vec<Entrant> {
    let enlarge = |entrant: Entrant| Entrant {
        name: "dueline-10x",
        run: Box::new(move |setup| {
            (entrant.run)(Setup {
                size: setup.size * 10,
                ..setup
            })
        }),
        ..entrant
    };
    dueline.into_iter().map(enlarge).collect()
}

fn queue() -> Vec<Row> {
    vec![
        Row::new(
            "queue-one-ttl",
            EXTREME_SIZES,
            dueline_and_tokio!(delay_queue::operations(One)),
        ),
        Row::new(
            "queue-jitter",
            EXTREME_SIZES,
            dueline_and_tokio!(delay_queue::operations(Jitter)),
        ),
        Row::new(
            "queue-memory",
            MILLION,
            dueline_and_tokio!(delay_queue::memory()),
        )
        .at_least(BULK),
    ]
}

fn stream() -> Vec<Row> {
    vec![
        Row::new(
            "stream-timeout",
            MODEST_SIZES,
            dueline_and_tokio!(streams::timeout()),
        ),
        Row::new(
            "stream-throttle",
            MODEST_SIZES,
            dueline_and_tokio!(streams::throttle()),
        ),
        Row::new(
            "stream-chunks",
            MODEST_SIZES,
            dueline_and_tokio!(streams::chunks_timeout()),
        ),
        Row::new(
            "stream-debounce",
            MODEST_SIZES,
            dueline!(streams::debounce()),
        ),
    ]
}

fn net() -> Vec<Row> {
    // Both ends of each connection have to fit in the usual limit of 1,024 descriptors.
    let row = |name, entrants| Row::new(name, &[10, 400], entrants).at_most(500);
    vec![
        row(
            "echo",
            entrants!([Dueline::DEFAULT, Tokio::WITH_IO], echo::server()),
        ),
        row(
            "hyper",
            entrants!([Dueline::DEFAULT, Tokio::WITH_IO], http::server()),
        )
        .needing(http::WRK),
    ]
}
