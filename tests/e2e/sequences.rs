//! Plays seeded sequences of pushes, rebases, re-runs, replies, decisions and faults on one pull request,
//! and checks after every step what must always hold. `CURIAM_TEST_SEQUENCES` sets how many.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use curiam_testkit::{Fault, Finding, Model, Panel, Reply, Request, Vote, When, json};
use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::conversation::{reply, say};
use crate::later_pushes::on_push;
use crate::scene::{Scene, change};

const STEPS: usize = 5;
const FILES: [&str; 2] = ["alpha", "omega"];

/// What the scripted panel knows: it finds `fault_in_<file>()` wherever it is shown one.
#[derive(Default)]
struct Truth {
    broken: Mutex<BTreeSet<&'static str>>,
    model_is_down: AtomicBool,
}

fn answer(truth: &Truth, request: &Request) -> Reply {
    let broken = truth.broken.lock().unwrap().clone();
    match (request.task.as_str(), request.seat.as_str()) {
        (_, "qa") if truth.model_is_down.load(Ordering::SeqCst) => Reply::refusal(),
        ("findings", "engineer") => {
            let shown = FILES.iter().filter(|file| request.text().contains(&format!("+fault_in_{file}()")));
            let finding = |file: &&str| {
                Finding::new(&format!("{file}.py"), 1, &format!("fault_in_{file}()"), file).priority("P0")
            };
            Reply::findings(&shown.map(finding).collect::<Vec<_>>())
        }
        ("votes", _) => Reply::votes(request, |title| {
            match FILES.iter().find(|file| title.contains(**file) && !broken.contains(**file)) {
                Some(file) => Vote::refute(&format!("{file}.py"), "mended()"),
                None => Vote::confirm(),
            }
        }),
        ("reply", _) => Reply::call("submit_reply", json!({ "body": "It still holds." })),
        _ => Panel::default().reply(request),
    }
}

struct Play {
    scene: Scene,
    model: Model,
    truth: Arc<Truth>,
    random: TestRng,
    /// The head's last run ended with nothing left to do.
    settled: bool,
    reviewed_heads: BTreeSet<String>,
    overridden_heads: BTreeSet<String>,
    dismissed: BTreeSet<String>,
    story: Vec<String>,
}

impl Play {
    fn new(seed: u64) -> Self {
        let truth = Arc::new(Truth::default());
        let known = truth.clone();
        Self {
            scene: Scene::of(change(&[("base.py", "x = 0\n")], &[("alpha.py", "mended()\n")])),
            model: Model::start(move |request| answer(&known, request)),
            truth,
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed.to_le_bytes(); 4].concat()),
            settled: false,
            reviewed_heads: BTreeSet::new(),
            overridden_heads: BTreeSet::new(),
            dismissed: BTreeSet::new(),
            story: vec![format!("seed {seed}")],
        }
    }

    fn step(&mut self) {
        let choice = self.random.random_range(0..12);
        self.story.push(format!("step {choice}"));
        let Scene { repo, github, pr } = self.scene.clone();
        let thread = github.review_comments(pr).first().cloned();
        match (choice, thread) {
            (0..=4, _) => self.push_and_run(),
            (5, _) => {
                repo.switch("main").commit("Move on", &[("base.py", &format!("x = {}\n", self.random.next_u32()))]);
                repo.switch("faster").git(&["rebase", "main"]);
                github.push(&repo, "main");
                github.push(&repo, "faster");
                self.run();
            }
            (6, Some(_)) => _ = reply(&self.scene, "maintainer", "Are you sure?", &self.model),
            (7, Some(thread)) => {
                reply(&self.scene, "maintainer", "/curiam dismiss", &self.model);
                self.dismissed.insert(thread.path);
            }
            (8, _) => {
                say(&self.scene, "maintainer", "/curiam override needed", &self.model).exits(0);
                self.overridden_heads.insert(self.scene.head());
            }
            (9, _) => {
                github.world(|world| world.comments.retain(|comment| !comment.body.starts_with("<!-- curiam:summary")));
                self.settled = false;
            }
            _ => self.run(),
        }
    }

    fn push_and_run(&mut self) {
        let (file, breaks) = (FILES[self.random.random_range(0..FILES.len())], self.random.random_bool(0.6));
        let mut broken = self.truth.broken.lock().unwrap();
        _ = if breaks { broken.insert(file) } else { broken.remove(file) };
        drop(broken);
        let line = if breaks { format!("fault_in_{file}()") } else { "mended()".into() };
        self.story.push(line.clone());
        self.scene.push(&[(&format!("{file}.py"), &format!("revision = {}\n{line}\n", self.random.next_u32()))]);
        self.run();
    }

    /// One run in three meets a fault, at the model or at one of its requests to GitHub.
    fn run(&mut self) {
        let (trouble, nth) = (self.random.random_range(0..12), self.random.random_range(1..=12));
        self.story.push(format!("trouble {trouble} at {nth}"));
        self.truth.model_is_down.store(trouble == 0, Ordering::SeqCst);
        match trouble {
            1 => self.scene.github.fail(When::any_write().nth(nth / 2 + 1), Fault::LandsThen(502)),
            2 | 3 => self.scene.github.fail(When::any_api_request().nth(nth), Fault::status(403)),
            _ => {}
        }
        let run = on_push(&self.scene, &self.model).run();
        self.scene.github.clear_faults();
        if run.output("status") == "complete" {
            self.reviewed_heads.insert(self.scene.head());
        }
        self.settled = trouble > 3 || trouble == 1;
    }

    fn check(&self) {
        let Scene { github, pr, .. } = &self.scene;
        let (head, story) = (self.scene.head(), &self.story);
        let summaries =
            github.comments(*pr).iter().filter(|comment| comment.body.starts_with("<!-- curiam:summary")).count();
        assert!(summaries == 1 || (summaries == 0 && !self.settled), "{summaries} summaries after {story:?}");

        let threads: Vec<String> =
            github.review_comments(*pr).into_iter().filter(|it| it.in_reply_to.is_none()).map(|it| it.path).collect();
        assert_eq!(threads.len(), threads.iter().collect::<BTreeSet<_>>().len(), "a second thread after {story:?}");

        let is_faulty =
            self.truth.broken.lock().unwrap().iter().any(|file| !self.dismissed.contains(&format!("{file}.py")));
        let is_overridden = self.overridden_heads.contains(&head);
        if self.scene.status().as_deref() == Some("success") {
            assert!(
                is_overridden || (self.reviewed_heads.contains(&head) && !is_faulty),
                "a false pass after {story:?}"
            );
            assert!(
                !self.scene.review_states().contains(&"CHANGES_REQUESTED".into()),
                "a stale request after {story:?}"
            );
        } else if self.settled && self.dismissed.is_empty() {
            assert!(is_faulty, "a false block after {story:?}");
        }
        assert!(!self.settled || self.scene.status().as_deref() != Some("pending"), "still pending after {story:?}");
    }
}

#[test]
fn no_sequence_passes_falsely_or_says_anything_twice() {
    let count = std::env::var("CURIAM_TEST_SEQUENCES").map_or(16, |count| count.parse().unwrap());
    let next = AtomicU64::new(0);
    // More players than cores, as a retry spends its time waiting.
    crate::scene::each(0..4, |_| {
        for seed in std::iter::repeat_with(|| next.fetch_add(1, Ordering::SeqCst)).take_while(|seed| *seed < count) {
            let mut play = Play::new(seed);
            for _ in 0..STEPS {
                play.step();
                play.check();
            }
        }
    });
}
