//! The binary, run as users run it, against real repositories, the fake GitHub and a scripted model.
//! One test program, because each further one costs a link.

mod checks;
mod diagnose_causes;
mod diagnose_comment;
mod diagnose_logs;
mod diagnose_runs;
mod diagnose_support;
mod first_review;
mod init;
mod related_code;
mod support;
mod triage_judgement;
mod triage_publishing;
mod triage_reviews;
mod triage_scene;
