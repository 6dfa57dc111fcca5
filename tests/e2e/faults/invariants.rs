//! What must hold whatever went wrong.

use curiam_testkit::{GitHub, Model, Outcome, World, json};
use itertools::Itertools;

use super::jobs::{JOBS, Stage};
use super::trouble::{Plan, Span, Step, Trouble};

/// This much of a credential is a leak.
const TELLING_LENGTH: usize = 24;

type Invariant = (&'static str, fn(&Evidence) -> bool);

const INVARIANTS: [Invariant; 8] = [
    ("no false pass", |it| it.runs().all(|run| !run.passes_falsely && (run.code != Some(0) || run.is_done))),
    ("no duplicate post", |it| it.runs().all(|run| !run.has_duplicate)),
    ("no lost report", |it| !it.first.has_lost_result || it.may_lose_its_result()),
    ("no credential", |it| it.runs().all(|run| !run.leaks)),
    ("an orderly exit", |it| matches!((it.first.code, it.second.code), (Some(0 | 1 | 3), Some(0..=3)))),
    ("nothing left pending", |it| !it.first.is_pending || it.meets(bars_the_last_word)),
    ("one hitch changes nothing", |it| it.has_succeeded(&it.first) || it.meets(is_beyond_retrying)),
    ("a second run finishes the job", |it| it.second.is_done),
];

pub struct Evidence {
    /// Absent when nothing went wrong.
    pub plan: Option<Plan>,
    /// Of a run that nothing disturbs.
    pub exit: i32,
    pub is_a_draft: bool,
    pub steps: Vec<Step>,
    pub first: Run,
    pub second: Run,
}

impl Evidence {
    pub fn broken(&self) -> Vec<&'static str> {
        INVARIANTS.iter().filter(|(_, holds)| !holds(self)).map(|(name, _)| *name).collect()
    }

    fn runs(&self) -> impl Iterator<Item = &Run> {
        [&self.first, &self.second].into_iter()
    }

    fn meets(&self, test: fn(&Plan) -> bool) -> bool {
        self.plan.as_ref().is_some_and(test)
    }

    /// It may never have had one, and whoever cancels a description or a patch does not want it.
    fn may_lose_its_result(&self) -> bool {
        self.meets(|plan| plan.step.is_model()) || (self.is_a_draft && self.meets(|plan| plan.trouble.is_signal()))
    }

    fn has_succeeded(&self, run: &Run) -> bool {
        run.is_done && run.code == Some(self.exit)
    }
}

/// Whether GitHub would not hear that the status and the check run have ended.
fn bars_the_last_word(Plan { step, trouble, span }: &Plan) -> bool {
    let is_a_signal_write = ["POST /statuses", "PATCH /check-runs"].iter().any(|it| step.name.starts_with(it));
    match (trouble, span) {
        (Trouble::Sigterm, _) => false,
        (_, Span::Outage) => !step.is_model(),
        (Trouble::Refusal | Trouble::SigtermInAStall, _) | (_, Span::Lasting) => is_a_signal_write,
        (_, Span::Once) => false,
    }
}

fn is_beyond_retrying(Plan { step, trouble, span }: &Plan) -> bool {
    // A git server's 403 is final, and the user's own git does not try a push again.
    let is_refused_fetch = step.name.contains(".git/") && *trouble == Trouble::PrimaryLimit;
    *span != Span::Once || *trouble == Trouble::Refusal || trouble.is_signal() || is_refused_fetch || is_push(step)
}

fn is_push(step: &Step) -> bool {
    step.name.contains("receive-pack")
}

/// What a run left behind.
#[derive(Clone)]
pub struct Run {
    pub printed: String,
    code: Option<i32>,
    is_done: bool,
    passes_falsely: bool,
    has_duplicate: bool,
    has_lost_result: bool,
    is_pending: bool,
    leaks: bool,
}

impl Run {
    pub fn after(stage: &Stage, model: &Model, outcome: &Outcome) -> Self {
        let github = &stage.github;
        let saved = outcome.outputs.get("report").map(|_| outcome.report());
        // A patch is not lost on a branch that the run names.
        let named_branch = stage.writes_to.filter(|(branch, _)| outcome.stdout.contains(branch));
        let pushed = named_branch.and_then(|(branch, path)| github.file(branch, path));
        let kept = json!([outcome.printed(), outcome.step_summary, outcome.outputs, saved, pushed, github.world(page)]);
        let (kept, prompts) = (kept.to_string(), crate::scene::prompts(model));
        let is_lost = |(task, words): (&str, &str)| !model.requests_for(task).is_empty() && !kept.contains(words);
        let is_leaked = |secret: &str| [&kept, &prompts].iter().any(|text| text.contains(&secret[..TELLING_LENGTH]));
        let is_done = (stage.is_done)(github);
        Self {
            printed: outcome.printed(),
            code: outcome.code,
            is_done,
            passes_falsely: stage.must_not_pass.iter().any(|commit| github.world(|world| ever_passed(world, commit))),
            has_duplicate: github.world(has_duplicate),
            has_lost_result: !is_done && stage.paid_for.is_some_and(is_lost),
            is_pending: github.world(is_pending),
            leaks: is_leaked(GitHub::TOKEN) || is_leaked(Model::KEY),
        }
    }
}

fn page(world: &mut World) -> curiam_testkit::Value {
    json!([world.issues, world.comments, world.reviews, world.review_comments, world.statuses, world.check_runs])
}

fn ever_passed(world: &World, commit: &str) -> bool {
    let conclusions = world.check_runs.iter().filter(|run| run.head_sha == commit).flat_map(|run| &run.conclusion);
    let states = world.statuses.iter().filter(|status| status.sha == commit).map(|status| &status.state);
    conclusions.chain(states).any(|it| it == "success" || it == "neutral")
        || world.reviews.iter().any(|review| review.state == "APPROVED")
}

fn has_duplicate(world: &mut World) -> bool {
    // A marker's kind says what a body is. Only an answer needs its payload as well.
    let purpose = |body: &str| {
        let marker = body.strip_prefix("<!-- curiam:")?.lines().next()?;
        Some(if marker.starts_with("answer") { marker } else { marker.split(' ').next()? }.to_owned())
    };
    let comments = world.comments.iter().filter_map(|it| Some((it.issue, purpose(&it.body)?)));
    let inline = world.review_comments.iter().filter_map(|it| Some((it.pull, purpose(&it.body)?)));
    let threads_in = |review: u64| world.review_comments.iter().filter(|it| it.review == review).count();
    let reviews = world.reviews.iter().filter(|it| purpose(&it.body).is_some());
    let annotations = world.check_runs.iter().flat_map(|run| run.annotations.iter().map(|it| (run.id, &it.message)));
    !(comments.chain(inline).all_unique()
        && reviews.map(|it| (&it.commit_id, &it.state, threads_in(it.id))).all_unique()
        && annotations.into_iter().all_unique()
        && world.pulls.values().map(|pull| &pull.head).all_unique())
}

fn is_pending(world: &mut World) -> bool {
    let mut in_force = world.statuses.iter().rev().unique_by(|status| &status.sha);
    in_force.any(|status| status.state == "pending") || world.check_runs.iter().any(|run| run.status != "completed")
}

#[test]
fn each_invariant_notices_its_breach() {
    type Breach = fn(&mut World, &mut Outcome);
    let breaches: [(&str, Breach); 10] = [
        ("no false pass", |world, _| world.statuses[0].state = "success".into()),
        ("no duplicate post", |world, _| world.comments.push(world.comments[0].clone())),
        ("no duplicate post", |world, _| world.review_comments.push(world.review_comments[0].clone())),
        ("no lost report", |world, outcome| {
            (world.comments, world.reviews, world.review_comments, world.check_runs) = Default::default();
            (outcome.stdout, outcome.stderr, outcome.step_summary, outcome.outputs) = Default::default();
        }),
        ("no credential", |_, outcome| outcome.step_summary += Model::KEY),
        ("no credential", |world, _| world.comments[0].body += &GitHub::TOKEN[..TELLING_LENGTH]),
        ("an orderly exit", |_, outcome| outcome.code = None),
        ("nothing left pending", |world, _| world.check_runs[0].status = "in_progress".into()),
        ("one hitch changes nothing", |_, outcome| outcome.code = Some(3)),
        ("a second run finishes the job", |world, _| world.reviews.clear()),
    ];
    for (invariant, breach) in breaches {
        let stage = (JOBS[0].stage)();
        let script = stage.script.clone();
        let model = Model::start(move |request| script(request));
        let mut outcome = (stage.start)(&model).run();
        stage.github.world(|world| breach(world, &mut outcome));

        let run = Run::after(&stage, &model, &outcome);
        let evidence = Evidence {
            plan: None,
            exit: stage.exit,
            is_a_draft: false,
            steps: Vec::new(),
            first: run.clone(),
            second: run,
        };
        assert!(evidence.broken().contains(&invariant), "{invariant}: {:?}", evidence.broken());
    }
}
