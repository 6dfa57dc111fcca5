//! Checks the settings, and prints those in force.

use anyhow::Result;

use super::Setup;
use super::pin::{instructions, working_tree_settings};
use crate::consensus::signals::Exit;
use crate::local;
use crate::model::Choice;
use crate::render::{self, Format, plain};
use crate::settings::{self, Settings};

pub async fn run(setup: &Setup) -> Result<Exit> {
    let (settings, source) = read(setup).await?;
    for (name, seat) in &settings.seats {
        crate::panel::model_of_seat(name, seat)?;
    }
    crate::model::described_models(&settings.models)?;
    let model = match &setup.models.choice {
        Choice::Model(model) if setup.models.lacks_key() => format!("{model} (its key is not set)"),
        Choice::Model(model) => model.to_string(),
        Choice::None => crate::model::NONE.into(),
        Choice::Unset => "not set".into(),
    };
    let printed = match setup.output.format {
        Format::Json => render::json(&settings),
        _ => plain::inert(&format!(
            "# settings: {source}\n# model: {model}\n# max-cost: {}\n# fail-on: {}\n\n{}",
            setup.max_cost,
            setup.fail_on,
            toml::to_string(&settings)?
        )),
    };
    local::print(&setup.redactor.redact(&printed)).map(|()| Exit::Done)
}

/// The settings, and where they come from.
async fn read(setup: &Setup) -> Result<(Settings, String)> {
    let trusted = match setup.checkout() {
        Ok(checkout) if checkout.work_dir()?.is_some() => {
            let (settings, has_file) = working_tree_settings(setup, &checkout)?;
            if !settings.instructions.is_empty() {
                let tree = checkout.freeze_working_tree(&checkout.resolve("HEAD")?)?;
                instructions(&settings, &tree.repo.snapshot(tree.commit))?;
            }
            return Ok((
                settings,
                if has_file {
                    settings::PATH.into()
                } else {
                    format!("the defaults, as there is no {}", settings::PATH)
                },
            ));
        }
        Ok(bare) => bare.snapshot(bare.resolve("HEAD")?),
        Err(error) if setup.repo.is_none() => return Err(error),
        Err(_) => {
            let github = setup.connect()?;
            let commit = github.trusted_commit(None).await?;
            setup.repo_with(&github, vec![commit.clone()], 1).await?.snapshot(commit)
        }
    };
    let settings = setup.settings_at(&trusted)?;
    instructions(&settings, &trusted)?;
    Ok((settings, format!("as of {}", trusted.commit().short())))
}
