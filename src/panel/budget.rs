//! The cap on a run's cost. A request's worst case is set aside before it is sent.

use tokio::sync::watch;

use crate::model::Spec;
use crate::report::Usage;

/// With less room than this a model cannot finish an answer, so the request is not worth its input.
const FEWEST_OUTPUT_TOKENS: u32 = 2_000;

#[derive(Default)]
struct Ledger {
    /// Includes the worst case of each request whose bill we never saw.
    spent: f64,
    held: f64,
    in_flight: usize,
    usage: Usage,
}

pub struct Budget {
    pub limit: f64,
    /// What to do when it runs out.
    pub remedy: &'static str,
    ledger: watch::Sender<Ledger>,
}

/// Counts as spent in full unless it is settled.
pub struct Reservation<'a> {
    budget: &'a Budget,
    held: f64,
    charge: f64,
    usage: Usage,
    pub output_tokens: u32,
}

impl Budget {
    pub fn new(limit: f64) -> Self {
        Self { limit, remedy: "Raise `max-cost`.", ledger: watch::Sender::default() }
    }

    pub fn with_remedy(self, remedy: &'static str) -> Self {
        Self { remedy, ..self }
    }

    pub fn usage(&self) -> Usage {
        let usage = self.ledger.borrow().usage;
        Usage { cost_usd: (usage.cost_usd * 1e6).round() / 1e6, ..usage }
    }

    /// Counts what was spent on another account in the same run.
    pub fn charge(&self, usage: Usage) {
        self.ledger.send_modify(|ledger| {
            ledger.spent += usage.cost_usd;
            ledger.usage += usage;
        });
    }

    pub fn spent(&self) -> f64 {
        self.ledger.borrow().spent
    }

    /// Room for one request within `share` of the limit. Requests in flight usually cost far less than
    /// they hold, so it waits for them before it shortens the answer or gives up.
    pub async fn reserve(
        &self,
        spec: &Spec,
        input_tokens: u64,
        wanted_output: u32,
        share: f64,
    ) -> Option<Reservation<'_>> {
        let cost = |output: u32| spec.worst_cost(input_tokens, output.into());
        let mut changes = self.ledger.subscribe();
        loop {
            changes.mark_unchanged();
            let mut decision = None;
            self.ledger.send_if_modified(|ledger| {
                let room = self.limit * share - ledger.spent - ledger.held;
                let shorter = std::iter::successors(Some(wanted_output), |tokens| {
                    Some(tokens / 2).filter(|half| *half >= FEWEST_OUTPUT_TOKENS)
                });
                let mut candidates = shorter.take(if ledger.in_flight == 0 { usize::MAX } else { 1 });
                let granted = candidates.find(|tokens| cost(*tokens) <= room.max(0.0));
                decision = (granted.is_some() || ledger.in_flight == 0).then_some(granted);
                if let Some(tokens) = granted {
                    ledger.held += cost(tokens);
                    ledger.in_flight += 1;
                }
                // Holding more lets no one else go ahead, so nobody is woken.
                false
            });
            if let Some(granted) = decision {
                let usage = Usage { requests: 1, ..Usage::default() };
                return granted.map(|tokens| Reservation {
                    budget: self,
                    held: cost(tokens),
                    charge: cost(tokens),
                    usage,
                    output_tokens: tokens,
                });
            }
            changes.changed().await.expect("the sender lives as long as the budget");
        }
    }
}

impl Reservation<'_> {
    pub fn settle(mut self, usage: Usage) {
        (self.charge, self.usage) = (usage.cost_usd, usage);
    }

    /// For a request that the provider turned away.
    pub fn release(mut self) {
        self.charge = 0.0;
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.budget.ledger.send_modify(|ledger| {
            ledger.in_flight -= 1;
            ledger.held -= self.held;
            ledger.spent += self.charge;
            ledger.usage += self.usage;
        });
    }
}
