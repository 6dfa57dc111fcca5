//! The agent loop: a seat reads with tools until it submits. Prose, a refusal or a cut-off answer is
//! never taken for "nothing found".

use std::sync::Arc;
use std::time::Duration;

use backon::Retryable;
use futures::future::join_all;
use serde_json::json;
use tokio::sync::{SemaphorePermit, watch};

use super::tasks::Task;
use super::{Bench, Opening, Seat, tools};
use crate::local::ProgressLine;
use crate::model::{Ending, ModelError, Reply, Request, Tokens, Transcript};
use crate::{net, templates, text};

/// Useless answers that one conversation may correct.
const MAX_REPAIRS: u32 = 2;
const MAX_CALLS_IN_A_TURN: usize = 24;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(120);

#[derive(Debug, Clone, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("the budget of ${0:.2} does not cover the work. {1}")]
    Budget(f64, &'static str),
    #[error("the model refused to answer. Choose another `model`.")]
    Refused,
    #[error("the model gave no usable answer: {0}. Choose a `model` that is better at calling tools.")]
    Unusable(&'static str),
    #[error("the model did not submit within {0} requests. Raise `max_iterations`.")]
    OutOfTurns(u32),
}

pub struct Conversation<'a> {
    bench: &'a Bench,
    seat: &'a Seat,
    opening: &'a Opening,
    transcript: Transcript,
    requests: u32,
    repairs: u32,
    budget_share: f64,
    /// The reply that held the last submission, and that call's position in it.
    submitted: Option<(Reply, usize)>,
    line: ProgressLine,
    _slot: SemaphorePermit<'a>,
}

impl<'a> Conversation<'a> {
    pub(super) fn new(
        bench: &'a Bench,
        seat: &'a Seat,
        opening: &'a Opening,
        task: String,
        slot: SemaphorePermit<'a>,
    ) -> Self {
        let transcript = opening.followed_by(format!("{}\n\n{task}", seat.persona));
        let line = bench.progress.line(&seat.name);
        Self {
            bench,
            seat,
            opening,
            transcript,
            requests: 0,
            repairs: 0,
            budget_share: 1.0,
            submitted: None,
            line,
            _slot: slot,
        }
    }

    /// Marks work that must not take the money that the review itself needs.
    pub fn optional(&mut self) -> &mut Self {
        self.budget_share = 0.5;
        self
    }

    pub async fn submission<T: Task>(&mut self) -> Result<T, Failure> {
        self.line.say(T::ACTIVITY);
        let result = self.read_until_submitted::<T>().await;
        self.line.say(&result.as_ref().map_or_else(|failure| format!("failed: {failure}"), T::outcome));
        result
    }

    /// Answers the last submission with an objection, so that the next one can mend it.
    pub fn send_back(&mut self, objection: String) {
        if let Some((reply, position)) = self.submitted.take() {
            let mut results = vec![correction("not_run", json!({})); reply.calls.len()];
            results[position] = objection;
            self.transcript.push_results(reply, results);
        }
    }

    async fn read_until_submitted<T: Task>(&mut self) -> Result<T, Failure> {
        let tool = T::tool_name();
        while self.requests < self.bench.max_iterations {
            self.requests += 1;
            let reply = match self.ask::<T>().await {
                Err(Failure::Model(ModelError::Malformed(why))) => {
                    self.count_repair("its answer was not valid JSON")?;
                    self.transcript.push_correction("", correction("malformed", json!({ "tool": tool, "why": why })));
                    continue;
                }
                reply => reply?,
            };
            match reply.ending {
                Ending::Refused => return Err(Failure::Refused),
                Ending::Truncated => {
                    self.count_repair("its answer was cut off at the output limit")?;
                    self.transcript.push_correction("", correction("truncated", json!({ "tool": tool })));
                }
                Ending::Garbled => {
                    self.count_repair("the provider could not read its answer")?;
                    let why = "the provider rejected it";
                    self.transcript.push_correction("", correction("malformed", json!({ "tool": tool, "why": why })));
                }
                Ending::Finished if reply.calls.is_empty() => {
                    self.count_repair("it wrote prose where it had to call a tool")?;
                    self.transcript
                        .push_correction(&text::clip(&reply.text, 8_000), correction("prose", json!({ "tool": tool })));
                }
                Ending::Finished => match reply.calls.iter().position(|call| call.name == tool) {
                    None => self.answer_reads(reply, &tool).await,
                    Some(position) => {
                        let parsed = parse_all::<T>(&reply, &tool);
                        self.submitted = Some((reply, position));
                        match parsed {
                            Ok(submission) => return Ok(submission),
                            Err(why) => {
                                self.count_repair("its submission did not fit the schema")?;
                                self.send_back(correction("malformed", json!({ "tool": tool, "why": why })));
                            }
                        }
                    }
                },
            }
        }
        Err(Failure::OutOfTurns(self.requests))
    }

    fn count_repair(&mut self, fault: &'static str) -> Result<(), Failure> {
        self.repairs += 1;
        if self.repairs > MAX_REPAIRS { Err(Failure::Unusable(fault)) } else { Ok(()) }
    }

    async fn answer_reads(&mut self, reply: Reply, submit_tool: &str) {
        self.line.say(&tools::describe(&reply.calls[0]));
        // A quarter of the window stays free for the submission.
        let window = self.seat.model.spec.context * 3 / 4;
        let room = window.saturating_sub(self.transcript.estimated_tokens() as usize) * Transcript::BYTES_PER_TOKEN;
        let reads = reply.calls.iter().enumerate().map(async |(index, call)| match index {
            _ if call.name.starts_with("submit_") => correction("wrong_task", json!({ "tool": submit_tool })),
            MAX_CALLS_IN_A_TURN.. => correction("not_run", json!({})),
            _ => self.bench.reader.answer(call).await,
        });
        let mut results = join_all(reads).await;

        let out_of_room = results.iter().map(String::len).sum::<usize>() > room;
        if out_of_room {
            let share = (room / results.len()).max(200);
            results.iter_mut().for_each(|result| *result = text::clip(result, share).into_owned());
        }
        if let Some(last) = results.last_mut().filter(|_| out_of_room || self.requests + 1 >= self.bench.max_iterations)
        {
            *last = format!("{last}\n\n{}", correction("last_turn", json!({ "tool": submit_tool })));
        }
        self.transcript.push_results(reply, results);
    }

    async fn ask<T: Task>(&self) -> Result<Reply, Failure> {
        let cached = self.opening.wait_for_cache(&self.seat.model.id).await;
        let mut may_time_out = true;
        let wait_for = |failure: &Failure, scheduled: Option<Duration>| match failure {
            Failure::Model(ModelError::Unavailable { retry_after: Some(wait), .. }) => {
                scheduled.and(Some(*wait)).filter(|wait| *wait <= MAX_RETRY_AFTER)
            }
            Failure::Model(ModelError::Unavailable { .. } | ModelError::Interrupted(_)) => scheduled,
            Failure::Model(ModelError::TimedOut(_)) => scheduled.filter(|_| std::mem::take(&mut may_time_out)),
            _ => None,
        };
        let attempt = || async {
            let result = self.attempt::<T>(cached.clone()).await;
            cached.send_replace(true);
            result
        };
        let log = |failure: &Failure, wait: Duration| {
            tracing::debug!("{} tries again in {wait:.1?}: {failure}", self.seat.name)
        };
        attempt.retry(net::backoff()).adjust(wait_for).notify(log).await
    }

    async fn attempt<T: Task>(&self, cached: watch::Sender<bool>) -> Result<Reply, Failure> {
        let (model, budget) = (&self.seat.model, &self.bench.budget);
        let input = self.transcript.estimated_tokens();
        let wanted_output = T::MAX_OUTPUT_TOKENS.min((model.spec.context / 4).try_into().unwrap_or(u32::MAX));
        let reservation = budget.reserve(&model.spec, input, wanted_output, self.budget_share).await;
        let reservation = reservation.ok_or(Failure::Budget(budget.limit, budget.remedy))?;
        let request = Request {
            transcript: &self.transcript,
            task: T::NAME,
            seat: &self.seat.name,
            max_output_tokens: reservation.output_tokens,
            on_streaming: Arc::new(move || cached.send_modify(|ready| *ready = true)),
        };
        let result = model.send(request).await;
        match &result {
            Ok(reply) => reservation.settle(model.spec.usage(reply.tokens.unwrap_or_else(|| estimate(input, reply)))),
            Err(ModelError::Unavailable { .. } | ModelError::TooLong | ModelError::Rejected(_)) => {
                reservation.release()
            }
            Err(ModelError::Interrupted(_) | ModelError::TimedOut(_) | ModelError::Malformed(_)) => drop(reservation),
        }
        Ok(result?)
    }
}

/// Some models submit in several calls of one turn.
fn parse_all<T: Task>(reply: &Reply, tool: &str) -> Result<T, String> {
    let parts = reply.calls.iter().filter(|call| call.name == tool).map(|call| tools::arguments::<T>(&call.arguments));
    parts.reduce(|first, second| Ok(first?.and(second?))).expect("the reply holds such a call")
}

/// For a server that reports no usage, which must not make its requests free.
fn estimate(input: u64, reply: &Reply) -> Tokens {
    let written = reply.text.len() + reply.calls.iter().map(|call| call.arguments.to_string().len()).sum::<usize>();
    Tokens { input, output: (written / Transcript::BYTES_PER_TOKEN) as u64, ..Tokens::default() }
}

fn correction(case: &str, mut values: serde_json::Value) -> String {
    values["case"] = case.into();
    templates::render("prompts/corrections.md", values)
}
