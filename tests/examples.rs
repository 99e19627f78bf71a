//! Runs the examples as their users would, and drives the servers with real clients on loopback.
//!
//! A test whose client (curl, wrk) is not installed is skipped. `.ci/run` installs both.
#![cfg(all(unix, feature = "hyper", feature = "signal"))]

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

const GENEROUS: Duration = Duration::from_secs(40);

/// Builds the example first: `cargo test --test examples` does not.
fn example(name: &str) -> Command {
    let profile = if cfg!(debug_assertions) {
        "dev"
    } else {
        "release"
    };
    let messages = stdout_of(
        Command::new(env!("CARGO"))
            .args([
                "build",
                "--all-features",
                "--message-format=json-render-diagnostics",
            ])
            .args(["--profile", profile, "--example", name]),
    );
    let (_, rest) = messages
        .rsplit_once(r#""executable":""#)
        .expect("cargo names the executable");
    Command::new(rest.split('"').next().unwrap())
}

#[track_caller]
fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let (stdout, stderr) = (
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    assert!(
        output.status.success(),
        "{command:?}: {}\n{stdout}{stderr}",
        output.status
    );
    stdout.into_owned()
}

fn client(program: &str) -> Option<Command> {
    if Command::new(program).arg("--version").output().is_ok() {
        return Some(Command::new(program));
    }
    eprintln!("skipped: {program} is not installed");
    None
}

/// An example server on a free port. It is killed if the test fails.
struct Server {
    process: Child,
    stdout: BufReader<ChildStdout>,
    address: SocketAddr,
}

impl Server {
    fn start(name: &str) -> Self {
        Self::start_for(name, "300")
    }

    fn start_for(name: &str, seconds: &str) -> Self {
        let mut process = example(name)
            .args(["0", seconds])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        let greeting = read_line(&mut stdout);
        let address = greeting
            .split(' ')
            .find_map(|word| word.parse().ok())
            .expect("the server prints its address");
        Self {
            process,
            stdout,
            address,
        }
    }

    fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    fn connect(&self) -> Connection {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(GENEROUS)).unwrap();
        Connection(BufReader::new(stream))
    }

    fn terminate(&self) {
        kill_process(Pid::from_child(&self.process), Signal::TERM).unwrap();
    }

    /// Waits for a clean exit, and returns how many connections the server says it cut off.
    fn wait(&mut self) -> usize {
        let start = Instant::now();
        while self.process.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < GENEROUS, "the server is still running");
            thread::sleep(Duration::from_millis(20));
        }
        assert!(self.process.wait().unwrap().success());
        figure(
            &read_line(&mut self.stdout),
            "stopped; connections cut off:",
        )
        .parse()
        .unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

struct Connection(BufReader<TcpStream>);

impl Connection {
    fn send(&mut self, text: &str) {
        self.0.get_mut().write_all(text.as_bytes()).unwrap();
    }

    fn ask(&mut self, text: &str) -> String {
        self.send(text);
        read_line(&mut self.0)
    }

    fn read_until_closed(&mut self) -> String {
        let mut rest = Vec::new();
        if let Err(error) = self.0.read_to_end(&mut rest) {
            assert_eq!(error.kind(), ErrorKind::ConnectionReset);
        }
        String::from_utf8_lossy(&rest).into_owned()
    }
}

fn read_line(reader: &mut impl BufRead) -> String {
    let mut line = String::new();
    reader.read_line(&mut line).unwrap();
    line
}

/// What follows `label` on the line that starts with it.
#[track_caller]
fn figure<'a>(report: &'a str, label: &str) -> &'a str {
    let found = report.lines().find_map(|line| line.strip_prefix(label));
    found
        .unwrap_or_else(|| panic!("no {label:?} in:\n{report}"))
        .trim()
}

#[test]
fn idle_timeouts_holds_its_tasks_on_three_heap_entries() {
    let report = stdout_of(example("idle_timeouts").arg("3000"));
    assert_eq!(figure(&report, "timers"), "3000");
    assert_eq!(figure(&report, "heap entries"), "3");
    assert_eq!(figure(&report, "fired early"), "0");
    assert!(figure(&report, "CPU to wake and reset").ends_with(" ns"));
}

#[test]
fn a_bad_argument_gets_one_line_of_usage() {
    let program = example("idle_timeouts");
    for arguments in [
        &["many"][..],
        &["0"],
        &["-1"],
        &[""],
        &["--help"],
        &["99999999999999999999"],
        &["1", "2"],
    ] {
        let output = Command::new(program.get_program())
            .args(arguments)
            .output()
            .unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments:?}");
        assert!(
            message.starts_with("usage: idle_timeouts [TASKS") && message.lines().count() == 1,
            "{message}"
        );
    }
}

#[test]
fn custom_executor_serves_an_interval_and_a_timeout() {
    let output = stdout_of(&mut example("custom_executor"));
    assert!(
        output.contains("heartbeat 4") && output.contains("request timed out"),
        "{output}"
    );
}

#[test]
fn simulator_repeats_its_day_for_the_same_seed() {
    let simulate = |seed| {
        let output = stdout_of(example("simulator").arg(seed));
        output
            .lines()
            .map(|line| line.split_once(" (").unwrap().0.to_owned())
            .collect::<Vec<_>>()
    };
    let day = simulate("7");
    assert_eq!(day, simulate("7"));
    assert_ne!(day, simulate("8"));
}

#[test]
fn retry_succeeds_on_three_executors() {
    let output = stdout_of(&mut example("retry_with_backoff"));
    assert_eq!(
        output.matches("answered on attempt 4").count(),
        3,
        "{output}"
    );
}

#[test]
fn a_short_soak_passes_its_checks() {
    let output = stdout_of(example("soak").args(["3", "2000"]));
    assert!(output.contains("ok: 0 workers lost"), "{output}");
}

#[test]
fn repeating_callback_fires_after_five_seconds_then_three_until_ctrl_c() {
    let mut command = example("repeat_until_ctrl_c");
    let start = Instant::now();
    let mut process = command.arg("60").stdout(Stdio::piped()).spawn().unwrap();
    let mut stdout = BufReader::new(process.stdout.take().unwrap());
    assert!(read_line(&mut stdout).contains("press Ctrl-C"));
    for seconds in [5, 8] {
        assert!(read_line(&mut stdout).contains("checking the service"));
        assert!(start.elapsed() >= Duration::from_secs(seconds));
    }
    kill_process(Pid::from_child(&process), Signal::INT).unwrap();
    let last = stdout.lines().last().unwrap().unwrap();
    assert!(last.starts_with("Ctrl-C: stopping"), "{last}");
    assert!(process.wait().unwrap().success());
}

#[test]
fn servers_stop_unaided() {
    for name in ["line_server", "hyper_server"] {
        assert_eq!(Server::start_for(name, "1").wait(), 0);
    }
}

#[test]
fn line_server_closes_the_idle_and_keeps_the_busy() {
    let server = Server::start("line_server");
    let start = Instant::now();
    let (mut busy, mut idle) = (server.connect(), server.connect());
    let closed = thread::spawn(move || (idle.read_until_closed(), start.elapsed()));
    while !closed.is_finished() {
        assert_eq!(busy.ask("ping\n"), "PING\n");
        thread::sleep(Duration::from_millis(100));
    }
    let (farewell, waited) = closed.join().unwrap();
    assert_eq!(farewell, "closing: idle\n");
    assert!(waited >= Duration::from_secs(8));
    assert_eq!(busy.ask("still here\n"), "STILL HERE\n");
}

#[test]
fn line_server_refuses_an_endless_line() {
    let server = Server::start("line_server");
    assert_eq!(
        server.connect().ask(&"x".repeat(4096)),
        "closing: line too long\n"
    );
}

#[test]
fn line_server_drains_within_its_deadline_on_sigterm() {
    let mut server = Server::start("line_server");
    let [mut resting, mut finishing, mut stalled] = [(); 3].map(|()| server.connect());
    assert_eq!(resting.ask("one\n"), "ONE\n");
    assert_eq!(finishing.ask("one\ntw"), "ONE\n");
    assert_eq!(stalled.ask("one\ntw"), "ONE\n");

    let start = Instant::now();
    server.terminate();
    assert_eq!(resting.read_until_closed(), "closing: shutting down\n");
    assert_eq!(finishing.ask("o\n"), "TWO\n");
    assert_eq!(finishing.read_until_closed(), "closing: shutting down\n");
    assert_eq!(stalled.read_until_closed(), "");
    assert!(start.elapsed() >= Duration::from_secs(3));
    assert_eq!(server.wait(), 1);
}

#[test]
fn hyper_server_answers_curl_over_both_protocols() {
    let server = Server::start("hyper_server");
    for (flag, version) in [
        ("--http1.1", "HTTP/1.1"),
        ("--http2-prior-knowledge", "HTTP/2.0"),
    ] {
        let Some(mut curl) = client("curl") else {
            return;
        };
        curl.args([
            "--disable",
            "--silent",
            "--show-error",
            "--noproxy",
            "*",
            "--max-time",
            "40",
            flag,
            &server.url(),
        ]);
        assert_eq!(stdout_of(&mut curl), format!("hello over {version}\n"));
    }
}

#[test]
fn hyper_server_carries_wrk_without_errors() {
    let Some(mut wrk) = client("wrk") else { return };
    let mut server = Server::start("hyper_server");
    let report = stdout_of(wrk.args([
        "--threads=1",
        "--connections=32",
        "--duration=2",
        "--timeout=40",
        &server.url(),
    ]));
    assert!(
        !report.contains("Socket errors") && !report.contains("Non-2xx"),
        "{report}"
    );
    assert!(figure(&report, "Requests/sec:").parse::<f64>().unwrap() > 0.0);
    server.terminate();
    assert_eq!(server.wait(), 0);
}

#[test]
fn hyper_server_cuts_off_clients_that_stall() {
    let server = Server::start("hyper_server");
    let start = Instant::now();
    thread::scope(|scope| {
        for opening in [
            "",
            "PRI * HT",
            "GET / HTTP/1.1\r\nHost: loc",
            "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
        ] {
            let mut connection = server.connect();
            scope.spawn(move || {
                connection.send(opening);
                assert!(!connection.read_until_closed().contains("hello"));
                assert!(
                    start.elapsed() >= Duration::from_secs(5),
                    "{opening:?} was cut off early"
                );
            });
        }
    });
}

#[test]
fn hyper_server_stops_every_core_on_sigterm() {
    let mut server = Server::start("hyper_server");
    let _silent = server.connect();
    let mut kept_alive = [(); 16].map(|()| server.connect());
    for connection in &mut kept_alive {
        assert_eq!(
            connection.ask("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"),
            "HTTP/1.1 200 OK\r\n"
        );
    }
    server.terminate();
    assert_eq!(server.wait(), 0);
    for connection in &mut kept_alive {
        assert!(
            connection
                .read_until_closed()
                .ends_with("hello over HTTP/1.1\n")
        );
    }
}
