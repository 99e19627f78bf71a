//! A hyper HTTP/1.1 server, with a timeout on reading headers, under wrk.

use std::convert::Infallible;
use std::process::Command;

use hyper::Response;
use hyper::server::conn::http1;
use hyper::service::service_fn;

use crate::contestants::Network;
use crate::figure::Figures;
use crate::harness::measure::Meter;
use crate::harness::{BATCH, tally, thread};
use crate::row::Requirement;
use crate::setup::Setup;

pub const WRK: Requirement = Requirement {
    name: "wrk",
    is_met: || Command::new("wrk").arg("--version").output().is_ok(),
};

pub async fn server<R: Network>(setup: Setup) -> Figures {
    let limit = setup.timeout();
    let address = R::serve(move |stream| async move {
        let hello = service_fn(|_| async {
            tally::add_one();
            Ok::<_, Infallible>(Response::new(String::from("hello")))
        });
        let mut builder = http1::Builder::new();
        builder.timer(R::hyper_timer()).header_read_timeout(limit);
        // wrk ends by dropping its connections mid-request. It reports any error before that.
        let _ = builder.serve_connection(R::hyper_io(stream), hello).await;
    })
    .expect("the server starts");

    let mut wrk = Command::new("wrk");
    wrk.args(["--threads", "1", "--connections", &setup.size.to_string()])
        .args(["--duration", &setup.span.as_secs().max(1).to_string()])
        .arg(format!("http://{address}/"));
    let finished = thread::run(move || wrk.output());

    // The warm-up, in which the connections are made.
    tally::wait_for(BATCH).await;
    let (meter, count) = (Meter::start(), tally::count());
    let output = finished.await.expect("wrk starts");
    let cost = meter.stop(tally::count() - count);

    let report = String::from_utf8_lossy(&output.stdout);
    let saw_errors = report.contains("Socket errors") || report.contains("Non-2xx");
    assert!(
        output.status.success() && !saw_errors,
        "wrk failed: {report}"
    );
    cost.figures()
}
