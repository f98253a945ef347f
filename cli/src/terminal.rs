//! Standard output for results, and standard error for messages and a progress bar.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::ops::ControlFlow;
use std::time::Duration;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use featline::options::Progress;
use featline::{Options, Tally};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that is done sooner gets no progress bar.
const PROGRESS_BAR_DELAY: Duration = Duration::from_millis(500);

pub struct Terminal {
    out: BufWriter<AroundBar>,
}

/// Standard output, which takes the bar away while it writes.
struct AroundBar(Stdout, ProgressBar);

/// It respects `NO_COLOR` and `CLICOLOR_FORCE`.
pub fn has_colour(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

impl Terminal {
    pub fn new() -> Terminal {
        Terminal {
            out: BufWriter::with_capacity(64 << 10, AroundBar(io::stdout(), ProgressBar::hidden())),
        }
    }

    fn bar(&self) -> &ProgressBar {
        &self.out.get_ref().1
    }

    /// `options`, with a progress callback that draws the bar.
    pub fn watch(&self, options: Options) -> Options {
        let (bar, has_bar) = (self.bar().clone(), io::stderr().is_terminal());
        options.progress(move |progress| {
            if has_bar && bar.elapsed() > PROGRESS_BAR_DELAY {
                draw(&bar, progress);
            }
            ControlFlow::Continue(())
        })
    }

    pub fn end_bar(&self) {
        self.bar().finish_and_clear();
        self.bar().set_draw_target(ProgressDrawTarget::hidden());
    }

    /// Writes a message after the results so far.
    pub fn tell(&mut self, message: &str) {
        self.end_bar();
        // A failure of the first is met again at the end, and there is nowhere to report the second.
        _ = self.flush();
        _ = writeln!(io::stderr(), "{message}");
    }

    /// Says what a read left out or changed.
    pub fn tell_tally(&mut self, tally: &Tally) {
        if let Some(summary) = tally.summary() {
            self.tell(&format!("warning: {summary}"));
        }
        if tally.unknown_names > 0 {
            self.tell(&format!(
                "note: features that were left out because the vocabulary lacks their names: {}",
                tally.unknown_names
            ));
        }
    }
}

fn draw(bar: &ProgressBar, progress: Progress) {
    if bar.is_hidden() {
        let template = match progress.total_bytes {
            Some(_) => "{wide_bar} {bytes}/{total_bytes}, {bytes_per_sec}, {eta} left",
            None => "{spinner} {bytes}, {bytes_per_sec}",
        };
        bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        bar.set_length(progress.total_bytes.unwrap_or(0));
        bar.set_draw_target(ProgressDrawTarget::stderr());
    }
    bar.set_position(progress.bytes);
}

impl Write for AroundBar {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.1.is_hidden() {
            self.0.write(bytes)
        } else {
            self.1.suspend(|| self.0.write(bytes))
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Write for Terminal {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.end_bar();
    }
}
