//! Enters several contestants for one workload.
//!
//! These are macros because the workload is a generic function, which each contestant instantiates.

/// `entrants!([Type::SETTINGS, ..], module::workload(arguments))`. The workload gets the cell's
/// set-up before those arguments.
macro_rules! entrants {
    ([$($type:ident::$settings:ident),+], $module:ident::$workload:ident $arguments:tt) => {
        vec![$(entrants!(@one $type::$settings, $module::$workload $arguments)),+]
    };
    (@one $type:ident::$settings:ident, $module:ident::$workload:ident($($argument:expr),*)) => {
        crate::contestants::$type::$settings
            .enter(|setup| crate::workloads::$module::$workload::<crate::contestants::$type>(setup, $($argument),*))
    };
}

/// Every runtime, on its own timers.
macro_rules! runtimes {
    ($($workload:tt)+) => {
        entrants!(
            [Dueline::DEFAULT, Tokio::DEFAULT, Monoio::DEFAULT, Compio::DEFAULT, Smol::DEFAULT],
            $($workload)+
        )
    };
}

macro_rules! runtimes_but_monoio {
    ($($workload:tt)+) => {
        entrants!([Dueline::DEFAULT, Tokio::DEFAULT, Compio::DEFAULT, Smol::DEFAULT], $($workload)+)
    };
}

/// The timer libraries that need no runtime of their own, under async-executor. smol is there to
/// show what async-io gains from a host that runs its reactor.
macro_rules! hosted {
    ($($workload:tt)+) => {
        entrants!(
            [HostedDueline::HOSTED, Smol::HOSTED, HostedFuturesTimer::HOSTED, Smol::BESIDE_HOSTED],
            $($workload)+
        )
    };
}

macro_rules! delays {
    ($($workload:tt)+) => {
        entrants!([HostedDelay::HOSTED, HostedFuturesTimer::HOSTED], $($workload)+)
    };
}

macro_rules! dueline_and_tokio {
    ($($workload:tt)+) => {
        entrants!([Dueline::DEFAULT, Tokio::DEFAULT], $($workload)+)
    };
}

macro_rules! dueline {
    ($($workload:tt)+) => {
        entrants!([Dueline::DEFAULT], $($workload)+)
    };
}

macro_rules! libevent {
    ($($workload:tt)+) => {
        entrants!([Libevent::HEAP, Libevent::COMMON], $($workload)+)
    };
}
