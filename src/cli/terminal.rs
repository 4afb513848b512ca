//! Output for a person at a terminal.

use std::io::Write;

use indicatif::{ProgressBar, ProgressStyle};

use crate::model::Job;

/// Prints a line. A build's text cannot steer the terminal, and a closed pipe is no error.
pub fn print(text: &str) {
    let text = text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "");
    let _ = writeln!(std::io::stdout(), "{text}");
}

/// Shows progress on stderr, if that is a terminal, until it is dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}").expect("the template is valid");
        Self(ProgressBar::no_length().with_style(style))
    }

    pub fn job(&self) -> Job {
        let bar = self.0.clone();
        Job::default().with_progress(move |progress| {
            bar.set_message(progress.stage);
            bar.set_length(progress.total);
            bar.set_position(progress.done);
        })
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
