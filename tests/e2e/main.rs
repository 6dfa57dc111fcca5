//! The binary, run as users run it, against real repositories, the fake GitHub and a scripted model.
//! One test program, because each further one costs a link.

mod action_events;
mod anchors;
mod bad_input;
mod basic_gates;
mod checks;
mod diagnose_causes;
mod diagnose_comment;
mod diagnose_logs;
mod diagnose_runs;
mod diagnose_support;
mod first_review;
mod formats;
mod init;
mod local_review;
mod network;
mod providers;
mod publishing;
mod reading_tools;
mod related_code;
mod saved_reports;
mod scene;
mod seats;
mod size_and_cost;
mod starters;
mod support;
mod triage_judgement;
mod triage_publishing;
mod triage_reviews;
mod triage_scene;
mod trusted_settings;
mod untrusted_text;
mod unusual_files;
mod verdicts;
