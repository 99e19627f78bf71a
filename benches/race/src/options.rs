//! The command line.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use argh::FromArgs;

use crate::setup::Setup;

const DEFAULT_LIMIT: NonZeroU64 = NonZeroU64::new(30).unwrap();

/// A year. The peers' wheels do not reach much further.
const LONGEST_TIMEOUT_SECS: u64 = 365 * 24 * 60 * 60;

/// Race dueline against its peers, and print the results as Markdown.
#[derive(FromArgs)]
pub struct Options {
    /// groups or rows, each with an optional size: cpu, churn, idle-reset/1000000 (default: all)
    #[argh(positional)]
    pub filters: Vec<String>,

    /// list the selected rows with their contestants, and run nothing
    #[argh(switch)]
    pub list: bool,

    /// run only these contestants: dueline,tokio
    #[argh(option)]
    pub only: Option<List<String>>,

    /// interleaved runs to take the median of (default: 3)
    #[argh(option)]
    runs: Option<NonZeroUsize>,

    /// sizes to use in place of each row's own: 3000,300000
    #[argh(option)]
    pub sizes: Option<List<NonZeroUsize>>,

    /// seed of every random order and duration (default: 1)
    #[argh(option, default = "1")]
    seed: u64,

    /// timeouts in whole seconds: most rows use the first, mixed rows all of them, and jittered
    /// rows anything from the shortest to the longest (default: a dozen around 45)
    #[argh(option, default = "default_mix()")]
    mix: List<NonZeroU64>,

    /// milliseconds of measured work in a cell (default: 200)
    #[argh(option)]
    span: Option<NonZeroU64>,

    /// seconds after which a cell is stopped (default: 30)
    #[argh(option, default = "DEFAULT_LIMIT")]
    limit: NonZeroU64,

    /// run everything once at a tiny size, to check that it works
    #[argh(switch)]
    pub small: bool,

    /// draw the first group's ratios to this SVG file
    #[argh(option)]
    pub chart: Option<PathBuf>,

    /// run the one selected cell in this process, for a profiler
    #[argh(switch)]
    pub cell: bool,
}

impl Options {
    /// Refuses what would otherwise go wrong only once the race is under way, or over.
    pub fn check(&self) -> Result<(), String> {
        if self.mix.0.iter().any(|it| it.get() > LONGEST_TIMEOUT_SECS) {
            return Err(format!(
                "--mix takes timeouts of up to {LONGEST_TIMEOUT_SECS} s"
            ));
        }
        if self
            .mix
            .0
            .iter()
            .any(|it| self.span() >= Duration::from_secs(it.get()))
        {
            return Err("--span must be shorter than every timeout in --mix".into());
        }
        if !self.cell && self.span() >= self.limit() {
            return Err("--span must be shorter than --limit".into());
        }
        if let Some(chart) = &self.chart {
            let is_in_a_directory = Path::new(".")
                .join(chart)
                .parent()
                .is_some_and(Path::is_dir);
            if chart.is_dir() || !is_in_a_directory {
                return Err(format!(
                    "--chart takes a file in a directory that exists, not {}",
                    chart.display()
                ));
            }
        }
        Ok(())
    }

    pub fn limit(&self) -> Duration {
        Duration::from_secs(self.limit.get())
    }

    pub fn runs(&self) -> usize {
        let default = if self.small { 1 } else { 3 };
        self.runs.map_or(default, NonZeroUsize::get)
    }

    pub fn setup(&self, size: usize) -> Setup {
        let seconds = self.mix.0.iter().map(|seconds| seconds.get());
        Setup {
            size,
            seed: self.seed,
            mix: Vec::leak(seconds.map(Duration::from_secs).collect()),
            span: self.span(),
            small: self.small,
        }
    }

    /// The arguments that give a child process the same [`Setup`].
    pub fn setup_arguments(&self) -> Vec<String> {
        let mix: Vec<_> = self.mix.0.iter().map(ToString::to_string).collect();
        let mut arguments = vec![
            "--seed".into(),
            self.seed.to_string(),
            "--mix".into(),
            mix.join(","),
            "--span".into(),
            self.span().as_millis().to_string(),
        ];
        arguments.extend(self.small.then(|| "--small".into()));
        arguments
    }

    fn span(&self) -> Duration {
        let default = if self.small { 5 } else { 200 };
        Duration::from_millis(self.span.map_or(default, NonZeroU64::get))
    }
}

fn default_mix() -> List<NonZeroU64> {
    let mix = "45,30,32,35,38,40,42,48,50,55,58,60";
    mix.parse().expect("the default mix is well formed")
}

/// One or more values, separated by commas.
pub struct List<T>(pub Vec<T>);

impl<T: FromStr> FromStr for List<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        let values: Result<_, _> = text.split(',').map(str::parse).collect();
        values.map(Self)
    }
}
