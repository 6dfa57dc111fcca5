//! Being told to stop. The runner cancels a job with SIGINT and then SIGTERM, and kills it ten seconds on.
//!
//! A signal ends a job where it stands, unless the job holds a [`Reprieve`] because it has something to
//! put in order. Either way the process is gone before it would be killed.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::consensus::signals::Exit;

/// The most that a job with a reprieve gets.
const GRACE: Duration = Duration::from_secs(9);
/// A job without one ends at once, unless it is blocked, as on its input.
const TIME_TO_NOTICE: Duration = Duration::from_secs(2);

static SIGNALLED_AT: LazyLock<watch::Sender<Option<Instant>>> = LazyLock::new(watch::Sender::default);
static REPRIEVES: AtomicUsize = AtomicUsize::new(0);

#[derive(Debug, thiserror::Error)]
#[error("the run was cancelled before it finished. Run it again for a result.")]
pub struct Cancelled;

/// While one exists, a signal leaves it to the job to end itself.
pub struct Reprieve(());

impl Reprieve {
    pub fn take() -> Self {
        REPRIEVES.fetch_add(1, Ordering::SeqCst);
        Self(())
    }

    fn is_held() -> bool {
        REPRIEVES.load(Ordering::SeqCst) > 0
    }
}

impl Drop for Reprieve {
    fn drop(&mut self) {
        // A job that was cancelled is tidying up, and must be left to finish.
        if SIGNALLED_AT.borrow().is_none() {
            REPRIEVES.fetch_sub(1, Ordering::SeqCst);
        }
    }
}

/// Runs a whole job, and listens for signals meanwhile.
pub async fn until_cancelled(job: impl Future<Output = Result<Exit>>) -> Result<Exit> {
    watch_for_signals()?;
    tokio::select! {
        biased;
        false = async { signalled().await; Reprieve::is_held() } => Err(Cancelled.into()),
        exit = job => exit,
    }
}

/// Drops `work` at a signal, also at one that came earlier. The caller lives on, to tidy up.
pub async fn unless_cancelled<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let _reprieve = Reprieve::take();
    tokio::select! {
        biased;
        _ = signalled() => Err(Cancelled.into()),
        result = work => result,
    }
}

/// Lets `work` go on until `limit` after a signal, so that it cannot use up the time of what follows.
pub async fn within_grace<T>(limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    let _reprieve = Reprieve::take();
    tokio::select! {
        biased;
        () = async { tokio::time::sleep_until(signalled().await + limit).await } => None,
        result = work => Some(result),
    }
}

async fn signalled() -> Instant {
    let moment = SIGNALLED_AT.subscribe().wait_for(Option::is_some).await.ok().and_then(|moment| *moment);
    moment.expect("the sender is never dropped")
}

/// On a thread of its own, as a job may block.
fn watch_for_signals() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let signal = {
        let _its_driver = runtime.enter();
        next_signal()?
    };
    std::thread::spawn(move || {
        runtime.block_on(signal);
        SIGNALLED_AT.send_replace(Some(Instant::now()));
        if crate::local::picker::someone_is_there() {
            // A question hides it.
            console::Term::stderr().show_cursor().ok();
        }
        std::thread::sleep(if Reprieve::is_held() { GRACE } else { TIME_TO_NOTICE });
        std::process::exit(Exit::Incomplete as i32);
    });
    Ok(())
}

#[cfg(unix)]
fn next_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn next_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
