//! Runs other programs.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

/// Runs a command to its end, showing its output.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_start(command))?;
    ensure!(status.success(), "{} failed ({status})", describe(command));
    Ok(())
}

/// Runs a command to its end, and gives its standard output.
pub fn read(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output().with_context(|| cannot_start(command))?;
    ensure!(output.status.success(), "{} failed ({})", describe(command), output.status);
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Installs Debian or Ubuntu packages.
pub fn install(packages: &[&str]) -> Result<()> {
    let script = crate::files::repo("tools/install-packages");
    run(Command::new(script).args(packages)).with_context(|| format!("please install {}", packages.join(" and ")))
}

fn describe(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    format!("`{}`", words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" "))
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}; is it installed?", command.get_program().display())
}

/// A running program whose two output streams are read as one, under a deadline. Dropping it ends the program.
pub struct Watched {
    child: Child,
    lines: Receiver<String>,
    deadline: Instant,
    allowed: Duration,
}

impl Watched {
    pub fn start(mut command: Command, allowed: Duration) -> Result<Self> {
        let (reader, writer) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let child = command.spawn().with_context(|| cannot_start(&command))?;
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(without_colours(String::from_utf8_lossy(&line).trim_end())))
        });
        Ok(Self { child, lines, deadline: Instant::now() + allowed, allowed })
    }

    /// Moves the deadline to `allowed` from now.
    pub fn allow(&mut self, allowed: Duration) {
        (self.deadline, self.allowed) = (Instant::now() + allowed, allowed);
    }

    /// The next line, or `None` at the end of the output. It is an error for the deadline to pass.
    pub fn next_line(&mut self) -> Result<Option<String>> {
        match self.deadline.checked_duration_since(Instant::now()).map(|left| self.lines.recv_timeout(left)) {
            Some(Ok(line)) => Ok(Some(line)),
            Some(Err(RecvTimeoutError::Disconnected)) => Ok(None),
            Some(Err(RecvTimeoutError::Timeout)) | None => bail!("timed out after {} s", self.allowed.as_secs()),
        }
    }

    /// Once the output has ended, how the program did.
    pub fn status(&mut self) -> Result<ExitStatus> {
        Ok(self.child.wait()?)
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn without_colours(line: &str) -> String {
    let mut pieces = line.split('\x1b');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| text + piece.split_once('m').map_or(piece, |(_, rest)| rest))
}
