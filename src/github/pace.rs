//! Keeps a run within GitHub's rate limits.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};

/// All that one run waits for rate limits.
const ALLOWANCE: Duration = Duration::from_secs(180);
/// GitHub asks for a second between writes when there are many.
const UNPACED_WRITES: u32 = 20;

pub struct Pace {
    pause: Mutex<Pause>,
    writes: AtomicU32,
}

struct Pause {
    until: Instant,
    allowance: Duration,
}

impl Pace {
    pub fn new() -> Self {
        Self { pause: Mutex::new(Pause { until: Instant::now(), allowance: ALLOWANCE }), writes: AtomicU32::new(0) }
    }

    /// Waits until a request may be sent. GitHub can ban a client that goes on while it is limited.
    pub async fn turn(&self, is_write: bool) {
        let until = self.pause.lock().expect("no panic under this lock").until;
        if until > Instant::now() {
            sleep_until(until).await;
        }
        if is_write && self.writes.fetch_add(1, Ordering::Relaxed) >= UNPACED_WRITES {
            sleep(Duration::from_secs(1)).await;
        }
    }

    /// Holds all requests back, if the run can afford it. Requests that wait side by side count once.
    pub fn pause(&self, wait: Duration) -> Option<Duration> {
        let mut pause = self.pause.lock().expect("no panic under this lock");
        let now = Instant::now();
        let longer_by = wait.saturating_sub(pause.until.saturating_duration_since(now));
        pause.allowance = pause.allowance.checked_sub(longer_by)?;
        pause.until = pause.until.max(now + wait);
        Some(wait)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_that_are_limited_together_use_up_one_wait() {
        let (pace, minute) = (Pace::new(), Duration::from_secs(60));
        assert!((0..10).all(|_| pace.pause(minute).is_some()));
        assert_eq!(pace.pause(4 * minute), None);
        assert_eq!(pace.pause(Duration::MAX), None);
    }
}
