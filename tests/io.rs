//! `io::Async`.
#![cfg(all(feature = "rt", unix))]

mod sockets;

use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::{UnixDatagram, UnixStream};
use std::pin::pin;
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use dueline::io::Async;
use dueline::task::yield_now;
use dueline::time::{sleep, timeout};
use dueline::{Runtime, spawn};
use futures::{FutureExt, poll};
use sockets::{MOMENT, run};

const PATIENCE: Duration = Duration::from_secs(60);

fn pair() -> (Async<UnixStream>, UnixStream) {
    let (ours, theirs) = UnixStream::pair().unwrap();
    (Async::new(ours).unwrap(), theirs)
}

async fn read_byte(io: &Async<UnixStream>) -> std::io::Result<u8> {
    let mut byte = [0];
    io.read_with(|mut socket| socket.read(&mut byte)).await?;
    Ok(byte[0])
}

struct Idle;

impl Wake for Idle {
    fn wake(self: Arc<Self>) {}
}

#[test]
fn readable_is_level_triggered() {
    run(async {
        let (ours, mut theirs) = pair();
        for _ in 0..3 {
            assert!(timeout(MOMENT, ours.readable()).await.is_err());
            theirs.write_all(b"ab").unwrap();
            for _ in 0..2 {
                ours.readable().await.unwrap();
                ours.readable().await.unwrap();
                ours.get_ref().read_exact(&mut [0]).unwrap();
            }
        }
        drop(theirs);
        ours.readable().await.unwrap();
        ours.readable().await.unwrap();
    });
}

#[test]
fn writable_waits_for_room() {
    run(async {
        let (ours, mut theirs) = pair();
        ours.writable().await.unwrap();
        let mut sent = 0;
        while let Ok(length) = ours.get_ref().write(&[0; 4096]) {
            sent += length;
        }
        let mut writable = pin!(ours.writable());
        assert!(timeout(MOMENT, &mut writable).await.is_err());
        theirs.read_exact(&mut vec![0; sent]).unwrap();
        writable.await.unwrap();
    });
}

#[test]
fn pipes_carry_data_to_their_end() {
    run(async {
        let mut cat = Command::new("cat")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let file = |fd: std::os::fd::OwnedFd| Async::new(std::fs::File::from(fd)).unwrap();
        let input = file(cat.stdin.take().unwrap().into());
        let output = file(cat.stdout.take().unwrap().into());
        const TOTAL: usize = 1 << 20;
        spawn(async move {
            let mut left = &vec![7; TOTAL][..];
            while !left.is_empty() {
                left = &left[input.write_with(|mut pipe| pipe.write(left)).await.unwrap()..];
            }
        });
        let mut received = Vec::new();
        output
            .read_with(|mut pipe| pipe.read_to_end(&mut received))
            .await
            .unwrap();
        assert!(received == vec![7; TOTAL]);
        cat.wait().unwrap();
    });
}

#[test]
fn every_waiter_is_served() {
    run(async {
        let (ours, mut theirs) = pair();
        let ours = Rc::new(ours);
        let reader = |_| {
            let ours = Rc::clone(&ours);
            spawn(async move { read_byte(&ours).await.unwrap() })
        };
        let readers: Vec<_> = (0..250).map(reader).collect();
        sleep(MOMENT).await;
        for byte in 0..250 {
            theirs.write_all(&[byte]).unwrap();
            yield_now().await;
        }
        let mut bytes = futures::future::try_join_all(readers).await.unwrap();
        bytes.sort_unstable();
        assert_eq!(bytes, Vec::from_iter(0..250));
    });
}

#[test]
fn waiters_that_gave_up_do_not_pile_up_or_displace_one_that_stays() {
    run(async {
        let (ours, mut theirs) = pair();
        let ours = Rc::new(ours);
        let give_up = || {
            let task = Arc::new(Idle);
            let waker = Waker::from(Arc::clone(&task));
            assert!(
                ours.poll_readable(&mut Context::from_waker(&waker))
                    .is_pending()
            );
            task
        };
        let mut quitters = vec![give_up()];
        let shared = Rc::clone(&ours);
        let patient = spawn(async move { read_byte(&shared).await.unwrap() });
        for _ in 0..100 {
            yield_now().await;
            quitters.extend((0..100).map(|_| give_up()));
        }
        let held = quitters
            .iter()
            .filter(|task| Arc::strong_count(task) > 1)
            .count();
        assert!(held < 100, "{held} wakers are still held");
        theirs.write_all(&[9]).unwrap();
        assert_eq!(patient.await.unwrap(), 9);
    });
}

#[test]
fn a_panicking_waker_costs_nobody_else_their_wake_up() {
    struct Bomb;
    impl Wake for Bomb {
        fn wake(self: Arc<Self>) {
            panic!("a faulty waker");
        }
    }
    run(async {
        let (ours, mut theirs) = pair();
        let bomb = Waker::from(Arc::new(Bomb));
        assert!(
            ours.poll_readable(&mut Context::from_waker(&bomb))
                .is_pending()
        );
        let mut read = pin!(read_byte(&ours));
        assert!(poll!(&mut read).is_pending());
        theirs.write_all(&[1]).unwrap();
        assert_eq!(read.await.unwrap(), 1);
    });
}

#[test]
fn a_waker_may_drop_another_source() {
    struct Owner(#[expect(dead_code)] Async<UnixStream>);
    impl Wake for Owner {
        fn wake(self: Arc<Self>) {}
    }
    run(async {
        let ((ours, mut theirs), (owned, owned_peer)) = (pair(), pair());
        let owner = Waker::from(Arc::new(Owner(owned)));
        assert!(
            ours.poll_readable(&mut Context::from_waker(&owner))
                .is_pending()
        );
        drop(owner);
        theirs.write_all(&[1]).unwrap();
        let owned_peer = Async::new(owned_peer).unwrap();
        assert_eq!(
            owned_peer
                .read_with(|mut socket| socket.read(&mut [0]))
                .await
                .unwrap(),
            0
        );
    });
}

#[test]
fn an_interrupted_operation_is_retried_and_other_errors_are_returned() {
    run(async {
        let (ours, _theirs) = pair();
        let mut errors = [ErrorKind::Interrupted, ErrorKind::InvalidData].into_iter();
        let outcome = ours
            .read_with(|_| Err::<(), _>(errors.next().unwrap().into()))
            .await;
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::InvalidData);
    });
}

#[test]
fn an_endless_loop_of_ready_operations_can_be_timed_out() {
    run(async {
        let (ours, _theirs) = pair();
        let neighbour = spawn(async {});
        let endless = async { while ours.writable().await.is_ok() {} };
        assert!(timeout(MOMENT, endless).await.is_err());
        assert!(neighbour.is_finished());
    });
}

#[test]
fn an_endless_race_of_many_ready_sources_gives_other_tasks_a_turn() {
    run(async {
        let pairs: Vec<_> = (0..40).map(|_| pair()).collect();
        for _ in 0..3 {
            let neighbour = spawn(async {});
            for races in 0.. {
                if neighbour.is_finished() {
                    break;
                }
                assert!(races < 1000, "the task never yields");
                let race = |cx: &mut Context<'_>| {
                    let mut polls = pairs.iter().map(|(ours, _)| ours.poll_writable(cx));
                    polls.find(Poll::is_ready).unwrap_or(Poll::Pending)
                };
                std::future::poll_fn(race).await.unwrap();
            }
        }
    });
}

#[test]
fn a_greedy_neighbour_in_the_same_task_does_not_starve_an_operation() {
    run(async {
        let ((busy, _peer), (ours, mut theirs)) = (pair(), pair());
        theirs.write_all(&[5]).unwrap();
        let mut greedy = pin!(async { while busy.writable().await.is_ok() {} }.fuse());
        futures::select_biased! {
            () = greedy => unreachable!(),
            byte = read_byte(&ours).fuse() => assert_eq!(byte.unwrap(), 5),
        }
    });
}

#[test]
fn into_inner_frees_the_descriptor_for_another_registration() {
    run(async {
        let (ours, mut theirs) = pair();
        let ours = Async::new(ours.into_inner().unwrap()).unwrap();
        let mut read = pin!(read_byte(&ours));
        assert!(poll!(&mut read).is_pending());
        theirs.write_all(&[3]).unwrap();
        assert_eq!(read.await.unwrap(), 3);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn what_cannot_be_watched_is_refused_and_harms_nothing() {
    run(async {
        let file = std::fs::File::open(std::env::current_exe().unwrap()).unwrap();
        assert_eq!(
            Async::new(file).unwrap_err().kind(),
            ErrorKind::PermissionDenied
        );

        let (ours, mut theirs) = pair();
        assert_eq!(
            Async::new(ours.get_ref()).unwrap_err().kind(),
            ErrorKind::AlreadyExists
        );
        let mut read = pin!(read_byte(&ours));
        assert!(poll!(&mut read).is_pending());
        theirs.write_all(&[3]).unwrap();
        assert_eq!(read.await.unwrap(), 3);
    });
}

#[test]
fn making_one_outside_a_runtime_says_what_to_do() {
    let error = Async::new(UnixDatagram::unbound().unwrap()).unwrap_err();
    assert!(error.to_string().contains("block_on"), "{error}");
}

#[test]
fn dropping_the_runtime_fails_a_wait_on_another_thread() {
    let runtime = Runtime::new().unwrap();
    let (ours, _theirs) = runtime.block_on(async { pair() });
    let (started, has_started) = std::sync::mpsc::channel();
    let waiter = std::thread::spawn(move || {
        futures::executor::block_on(async {
            let mut readable = pin!(ours.readable());
            assert!(poll!(&mut readable).is_pending());
            started.send(()).unwrap();
            (readable.await, ours.writable().await)
        })
    });
    has_started.recv().unwrap();
    drop(runtime);
    let (read, write) = waiter.join().unwrap();
    assert!(read.unwrap_err().to_string().contains("runtime"));
    assert!(write.is_err());
}

#[test]
fn a_paused_clock_does_not_jump_over_an_event() {
    let runtime = Runtime::builder().start_paused(true).build().unwrap();
    runtime.block_on(async {
        let (ours, mut theirs) = pair();
        let start = dueline::time::Instant::now();
        spawn(async move { theirs.write_all(&[1]).map(|()| theirs) });
        assert_eq!(
            timeout(PATIENCE, read_byte(&ours)).await.unwrap().unwrap(),
            1
        );
        assert_eq!(start.elapsed(), Duration::ZERO);
    });
}
