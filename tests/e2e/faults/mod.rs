//! Makes each request of each job go wrong in each way, runs the job again in peace, and checks what must
//! always hold. `CURIAM_TEST_FAULTS` sets how many of these trials are drawn, and `CURIAM_TEST_FAULTS_ONLY`
//! keeps those whose name holds its text.

mod invariants;
mod jobs;
mod trouble;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::scene::each;
use invariants::{Evidence, Run};
use jobs::{JOBS, Job};
use trouble::{Plan, Saboteur, Span, Step, Trouble};

const USUAL_TRIALS: usize = 24;
/// More than there are cores, as a retry spends its time waiting.
const PLAYERS: usize = 20;

/// A run that meets the plan's trouble, if there is one, and then a run that meets none.
fn play(job: &Job, plan: Option<Plan>) -> Evidence {
    let (stage, saboteur) = ((job.stage)(), Arc::new(Saboteur::new(plan.clone())));
    let model = saboteur.infiltrate(&stage.github, stage.script.clone());
    let start = || (stage.start)(&model).env("CURIAM_LOG", "debug");

    let outcome = saboteur.run(start());
    let first = Run::after(&stage, &model, &outcome);
    let second = Run::after(&stage, &model, &start().run());
    let is_a_draft = matches!(stage.paid_for, Some(("description" | "edits", _)));
    Evidence {
        plan: plan.filter(|_| saboteur.has_struck()),
        exit: stage.exit,
        is_a_draft,
        steps: saboteur.steps(),
        first,
        second,
    }
}

/// The requests of a run that nothing disturbs.
fn rehearse(job: &Job) -> Vec<Step> {
    let evidence = play(job, None);
    assert_eq!(evidence.broken(), [""; 0], "{}\n{}", job.name, evidence.first.printed);
    evidence.steps
}

/// Every trouble at every step, in a seeded order.
fn trials() -> Vec<(&'static Job, Plan)> {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut trials = Vec::new();
    for job in JOBS {
        for (step, trouble) in rehearse(job).into_iter().cartesian_product(Trouble::ALL) {
            let span = [Span::Once, Span::Once, Span::Lasting, Span::Outage][random.random_range(0..4)];
            trials.push((random.random::<u64>(), job, Plan { step, trouble, span }));
        }
    }
    println!("there are {} trials", trials.len());
    trials.into_iter().sorted_by_key(|trial| trial.0).map(|(_, job, plan)| (job, plan)).collect()
}

#[test]
fn no_fault_breaks_an_invariant() {
    let count = std::env::var("CURIAM_TEST_FAULTS").ok().map(|count| count.parse().unwrap());
    let only = std::env::var("CURIAM_TEST_FAULTS_ONLY").unwrap_or_default();
    let named = trials().into_iter().map(|(job, plan)| (format!("{}: {plan}", job.name), job, plan));
    // Stalls that last take minutes to wait out.
    let is_affordable = |plan: &Plan| count.is_some() || plan.span == Span::Once || !plan.trouble.is_stall();
    let chosen = named.filter(|(name, _, plan)| name.contains(&only) && is_affordable(plan));
    let chosen = chosen.take(count.unwrap_or(USUAL_TRIALS)).collect_vec();
    assert!(!chosen.is_empty(), "no trial is named {only:?}");
    let (queue, failures) = (Mutex::new(chosen.iter()), Mutex::new(Vec::new()));

    each(0..PLAYERS, |_| {
        for (name, job, plan) in std::iter::from_fn(|| queue.lock().unwrap().next()) {
            // Waiting for a run that hangs ends in a panic.
            let (broken, printed) = match catch_unwind(AssertUnwindSafe(|| play(job, Some(plan.clone())))) {
                Ok(evidence) if evidence.plan.is_none() => (vec!["the step is reached"], evidence.first.printed),
                Ok(evidence) => (evidence.broken(), evidence.first.printed + &evidence.second.printed),
                Err(_) => (vec!["no hang"], String::new()),
            };
            if broken.is_empty() {
                println!("holds: {name}");
            } else {
                println!("broken: {name}: {broken:?}\n{printed}");
                failures.lock().unwrap().push(format!("{name}: {broken:?}"));
            }
        }
    });

    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{} of {} trials failed:\n{}", failures.len(), chosen.len(), failures.join("\n"));
}
