//! Reads what failed jobs left behind. A log that cannot be had costs its own job's failures and no more.

use anyhow::Result;
use tokio::sync::Semaphore;

use crate::change::Sha;
use crate::github::{GitHub, JobLogs, WorkflowJob};
use crate::logs::{self, Extraction, Infrastructure, Tree};
use crate::report::diagnosis::Failure;

/// Each download in progress holds a window of its log.
const DOWNLOADS_AT_ONCE: usize = 6;

pub struct LogReader<'a> {
    github: &'a GitHub,
    logs: JobLogs<'a>,
    slots: Semaphore,
}

pub struct Reading {
    job: String,
    /// Or why there is none.
    log: Result<Extraction, String>,
    pub tested_merge: Option<Sha>,
    /// What is known of the failure when the log does not show it.
    stand_in: Option<Failure>,
}

impl<'a> LogReader<'a> {
    pub fn new(github: &'a GitHub) -> Result<Self> {
        Ok(Self { github, logs: github.job_logs()?, slots: Semaphore::new(DOWNLOADS_AT_ONCE) })
    }

    /// Also returns the merge that the job tested.
    pub async fn extract(&self, job: &WorkflowJob) -> Result<(Extraction, Option<Sha>), String> {
        let _slot = self.slots.acquire().await.expect("the semaphore is never closed");
        match self.logs.read(job.id).await {
            Ok(log) => match log.extractor.finish() {
                Ok(extraction) => Ok((extraction, log.tested_merge)),
                Err(refusal) => Err(format!("{refusal}. Run the job again.")),
            },
            Err(error) if error.is_status(410) => Err("it has expired. Run the job again.".into()),
            Err(error) if error.is_status(404) => Err("GitHub has none. Run the job again.".into()),
            Err(error) => Err(error.to_string()),
        }
    }

    pub async fn read(&self, job: &WorkflowJob) -> Reading {
        let (log, tested_merge) = match self.extract(job).await {
            Ok((extraction, tested_merge)) => (Ok(extraction), tested_merge),
            Err(why) => (Err(why), None),
        };
        let shows_a_cause = log.as_ref().is_ok_and(|log| log.failures(None).iter().any(|failure| !failure.cancelled));
        let stand_in = if shows_a_cause { None } else { self.stand_in(job, log.is_ok()).await };
        Reading { job: job.name.clone(), log, tested_merge, stand_in }
    }

    /// A lost runner or a time limit shows only in the runner's notes on the job.
    async fn stand_in(&self, job: &WorkflowJob, has_log: bool) -> Option<Failure> {
        let notes = self.github.job_errors(job.id).await.unwrap_or_default();
        let outage = notes.iter().find_map(|note| Infrastructure::recognize(note));
        let time_limit = notes.iter().find(|note| note.contains("exceeded the maximum execution time"));
        let message = match outage.as_ref().map(|outage| &outage.evidence).or(time_limit) {
            Some(note) => crate::text::one_line(note),
            None if !has_log || job.was_cancelled() => return None,
            None if job.conclusion.as_deref() == Some("timed_out") => "The job ran out of time".into(),
            None => "The job failed, and its log shows no cause".into(),
        };
        let (step, jobs) = (job.failed_step().map(String::from), vec![job.name.clone()]);
        let mut failure = Failure { message, tool: "runner".into(), step, jobs, ..Failure::default() };
        outage.iter().for_each(|outage| failure.blame_outage(outage));
        Some(failure)
    }
}

impl Reading {
    pub fn log(&self) -> Option<(&str, &Extraction)> {
        Some((&self.job, self.log.as_ref().ok()?))
    }

    pub fn problem(&self) -> Option<String> {
        let why = self.log.as_ref().err().filter(|_| self.stand_in.is_none())?;
        Some(format!("The log of `{}` could not be read: {why}", self.job))
    }

    /// Of one run's jobs, with the equal ones joined.
    pub fn failures(readings: &[Self], tree: &Tree) -> Vec<Failure> {
        let telling = readings.iter().filter(|reading| reading.stand_in.is_none()).filter_map(Self::log);
        let merged = logs::merge(telling.map(|(job, log)| (job, log.failures(Some(tree)))));
        let mut failures: Vec<Failure> = merged.into_iter().map(Failure::from).collect();
        for stand_in in readings.iter().filter_map(|reading| reading.stand_in.clone()) {
            match failures.iter_mut().find(|known| known.message == stand_in.message) {
                Some(known) => known.jobs.extend(stand_in.jobs),
                None => failures.push(stand_in),
            }
        }
        failures
    }
}
