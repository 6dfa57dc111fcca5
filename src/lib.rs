//! A panel of model reviewers for pull requests.

pub mod logs;
