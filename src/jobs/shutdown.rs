//! Being told to stop. The runner cancels a job with SIGINT and then SIGTERM, and kills it ten seconds on.

use anyhow::Result;
#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};

#[derive(Debug, thiserror::Error)]
#[error("the run was cancelled before it finished. Run it again for a result.")]
pub struct Cancelled;

/// From its making on, a signal no longer ends the process, so that the caller can tidy up.
pub struct Shutdown {
    #[cfg(unix)]
    signals: [Signal; 2],
}

impl Shutdown {
    pub fn listen() -> Result<Self> {
        Ok(Self {
            #[cfg(unix)]
            signals: [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?],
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
            _ = signalled => Err(Cancelled.into()),
            result = work => result,
        }
    }
}

pub async fn unless_cancelled<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    Shutdown::listen()?.unless_cancelled(work).await
}
