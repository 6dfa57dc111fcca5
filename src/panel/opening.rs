//! The start of a prompt that several conversations share, byte for byte, so that a provider can cache it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use super::tools;
use crate::model::{ModelId, ToolSpec, Transcript};

pub struct Opening {
    tools: Arc<[ToolSpec]>,
    rules: Arc<str>,
    material: Arc<str>,
    /// For each model that has been sent this opening: whether its cache can be read yet.
    cached: Mutex<HashMap<ModelId, watch::Sender<bool>>>,
}

impl Opening {
    /// `rules` come from curiam and the trusted commit; `material` is the untrusted rest.
    pub fn new(submit_tools: impl IntoIterator<Item = ToolSpec>, rules: String, material: String) -> Self {
        let tools = tools::specs().into_iter().chain(submit_tools).collect();
        Self { tools, rules: rules.into(), material: material.into(), cached: Mutex::default() }
    }

    pub(super) fn followed_by(&self, task: String) -> Transcript {
        Transcript::new(self.tools.clone(), self.rules.clone(), self.material.clone(), task)
    }

    /// Lets the first conversation go ahead, and holds the others until its answer begins.
    pub(super) async fn wait_for_cache(&self, model: &ModelId) -> watch::Sender<bool> {
        let mut is_first = false;
        let signal = (self.cached.lock().expect("no panic under this lock").entry(model.clone()))
            .or_insert_with(|| {
                is_first = true;
                watch::Sender::new(!model.is_marked_for_cache())
            })
            .clone();
        if !is_first {
            signal.subscribe().wait_for(|ready| *ready).await.expect("we hold a sender");
        }
        signal
    }
}
