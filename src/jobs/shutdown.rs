//! Being told to stop. The runner cancels a job with SIGINT and then SIGTERM, and kills it ten seconds on.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::consensus::signals::Exit;

static LISTENERS: AtomicUsize = AtomicUsize::new(0);

#[derive(Debug, thiserror::Error)]
#[error("the run was cancelled before it finished. Run it again for a result.")]
pub struct Cancelled;

/// From its making on, a signal no longer ends the process, so that the caller can tidy up.
pub struct Shutdown {
    #[cfg(unix)]
    signals: [Signal; 2],
    heard: bool,
}

impl Shutdown {
    pub fn listen() -> Result<Self> {
        LISTENERS.fetch_add(1, Ordering::SeqCst);
        Ok(Self {
            #[cfg(unix)]
            signals: [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?],
            heard: false,
        })
    }

    /// Drops `work` at a signal, also at one that came since the last call.
    pub async fn unless_cancelled<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T> {
        #[cfg(unix)]
        let signalled = futures::future::select_all(self.signals.iter_mut().map(|signal| Box::pin(signal.recv())));
        #[cfg(not(unix))]
        let signalled = tokio::signal::ctrl_c();
        tokio::select! {
            biased;
            _ = signalled => {
                self.heard = true;
                Err(Cancelled.into())
            }
            result = work => result,
        }
    }
}

impl Drop for Shutdown {
    fn drop(&mut self) {
        // A job that was cancelled is tidying up, and must be left to finish.
        if !self.heard {
            LISTENERS.fetch_sub(1, Ordering::SeqCst);
        }
    }
}

/// Ends the process on a signal that no job is listening for. The system would not end a container's first
/// process, and on a terminal it would leave a question's cursor hidden.
pub fn exit_on_unheard_signals() {
    let on_terminal = crate::local::picker::someone_is_there();
    if std::process::id() != 1 && !on_terminal {
        return;
    }
    let watch = async move {
        let mut shutdown = Shutdown::listen()?;
        loop {
            let signalled = shutdown.unless_cancelled(std::future::pending::<Result<()>>()).await;
            if signalled.is_err() && LISTENERS.load(Ordering::SeqCst) == 1 {
                if on_terminal {
                    console::Term::stderr().show_cursor()?;
                }
                std::process::exit(Exit::Incomplete as i32);
            }
        }
    };
    // On a thread of its own, as a job may block on its input.
    std::thread::spawn(|| -> Result<()> {
        tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(watch)
    });
}

pub async fn unless_cancelled<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    Shutdown::listen()?.unless_cancelled(work).await
}
