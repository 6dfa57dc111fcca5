//! Who sits on the panel.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use crate::error::bad_input;
use crate::globs::Globs;
use crate::keyword::suggest;
use crate::model::{Model, ModelId, Models};
use crate::settings::{self, BUILT_IN_SEATS, LEAD, SeatSettings, Settings};
use crate::templates;

pub struct Seat {
    pub name: String,
    pub persona: String,
    pub model: Arc<Model>,
    /// Empty for a seat that reads every file.
    pub paths: Globs,
}

impl Seat {
    pub fn new(name: &str, settings: &Settings, models: &Models, default_model: &ModelId) -> Result<Self> {
        let own = settings.seats.get(name).cloned().unwrap_or_default();
        let model = model_of_seat(name, &own)?.unwrap_or_else(|| default_model.clone());
        let built_in = templates::source(&format!("seats/{name}.md")).map(str::trim);
        let persona = templates::render(
            "prompts/persona.md",
            serde_json::json!({ "name": name, "built_in": built_in, "brief": own.brief }),
        );
        Ok(Self { name: name.to_owned(), persona, model: models.open(&model, &settings.models)?, paths: own.paths })
    }

    pub fn applies_to(&self, path: &str) -> bool {
        self.paths.is_empty() || self.paths.matches(path)
    }
}

pub fn model_of_seat(name: &str, seat: &SeatSettings) -> Result<Option<ModelId>> {
    let model = seat.model.as_deref().map(str::parse).transpose();
    model.map_err(|error| bad_input!("{}, `seats.{name}.model`: {error}", settings::PATH))
}

#[derive(Debug, thiserror::Error)]
#[error("there is no reviewer `{0}`")]
pub struct UnknownSeat(String);

pub struct Roster {
    pub seats: Vec<Seat>,
    pub lead: Seat,
}

impl Roster {
    /// The names of the `reviewers` or, when none is asked for, of the level's seats and every custom seat.
    pub fn names(settings: &Settings, reviewers: &[String]) -> Result<Vec<String>> {
        let custom =
            settings.seats.keys().map(String::as_str).filter(|name| *name != LEAD && !BUILT_IN_SEATS.contains(name));
        if reviewers.is_empty() {
            return Ok(settings.level.seats().iter().copied().chain(custom).map(String::from).collect());
        }
        let known = BUILT_IN_SEATS.into_iter().chain(custom).collect_vec();
        let checked = reviewers.iter().map(|name| name.trim().to_lowercase()).unique().map(|name| {
            let unknown = || bad_input!("{}", suggest(&name, &known)).context(UnknownSeat(name.clone()));
            known.contains(&name.as_str()).then(|| name.clone()).ok_or_else(unknown)
        });
        checked.collect()
    }

    pub fn new(names: &[String], settings: &Settings, models: &Models, default_model: &ModelId) -> Result<Self> {
        let seat = |name: &str| Seat::new(name, settings, models, default_model);
        Ok(Self { seats: names.iter().map(|name| seat(name)).try_collect()?, lead: seat(LEAD)? })
    }

    pub fn seat(&self, name: &str) -> &Seat {
        self.seats.iter().find(|seat| seat.name == name).unwrap_or(&self.lead)
    }

    pub fn smallest_window(&self) -> usize {
        self.seats.iter().map(|seat| seat.model.spec.context).fold(self.lead.model.spec.context, usize::min)
    }

    pub fn models(&self) -> BTreeMap<String, String> {
        self.seats.iter().map(|seat| (seat.name.clone(), seat.model.id.to_string())).collect()
    }
}
