//! Being told to stop. The runner cancels a job with SIGINT and then SIGTERM, and kills it ten seconds on.

#[derive(Debug, thiserror::Error)]
#[error("the run was cancelled before it finished. Run it again for a result.")]
pub struct Cancelled;

/// Drops `work` at the first signal. From then on signals are ignored, so the caller can tidy up.
pub async fn unless_cancelled<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::select! {
        biased;
        signalled = signal() => Err(signalled.map_or_else(Into::into, |()| Cancelled.into())),
        result = work => result,
    }
}

#[cfg(unix)]
async fn signal() -> std::io::Result<()> {
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    tokio::select! {
        result = tokio::signal::ctrl_c() => result,
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn signal() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}
