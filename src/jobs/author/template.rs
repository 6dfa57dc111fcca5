//! Finds a repository's pull request template, wherever GitHub would.

use anyhow::Result;

use crate::error::bad_input;
use crate::jobs::pin::Pinned;
use crate::repo::Snapshot;
use crate::{settings, text};

const NAME: &str = "pull_request_template";
const MAX_BYTES: usize = 20_000;

/// The template that `pr.template` asks for.
pub fn read(Pinned { trusted, settings, .. }: &Pinned) -> Result<Option<String>> {
    let setting = settings.pr.template.trim();
    let path = match setting.to_lowercase().as_str() {
        "ignore" => None,
        "auto" => find(trusted)?,
        _ => Some(setting.trim_start_matches("./").to_owned()),
    };
    let Some(path) = path else { return Ok(None) };
    let problem = |what: &str| bad_input!("the template {path} {what}, or set `pr.template` in {}", settings::PATH);
    let file = trusted.read_through_links(&path)?.ok_or_else(|| problem("is not a committed file. Commit it"))?;
    if file.len() > MAX_BYTES {
        return Err(problem(&format!("is over {MAX_BYTES} bytes. Shorten it")));
    }
    Ok(Some(text::document(&file).trim_end().to_owned()).filter(|template| !template.is_empty()))
}

/// A single template wins over a folder of them, from which the default or else the first is taken.
fn find(commit: &Snapshot) -> Result<Option<String>> {
    let names_in = |folder: &str| anyhow::Ok(commit.list(folder.trim_end_matches('/'))?.unwrap_or_default());
    let root = names_in("")?;
    let spelt = |folder: &str| root.iter().find(|name| name.eq_ignore_ascii_case(folder)).map(String::as_str);
    let mut from_folder = None;
    for place in [spelt(".github/"), Some(""), spelt("docs/")].into_iter().flatten() {
        for name in names_in(place)? {
            let path = format!("{place}{name}");
            match name.to_lowercase().strip_prefix(NAME) {
                Some("" | ".md" | ".markdown" | ".txt") => return Ok(Some(path)),
                Some("/") if from_folder.is_none() => {
                    let files = names_in(&path)?.into_iter().filter(|file| file.to_lowercase().ends_with(".md"));
                    let is_default =
                        |file: &String| ["default.md", &format!("{NAME}.md")].contains(&&*file.to_lowercase());
                    from_folder = files.min_by_key(|file| !is_default(file)).map(|file| format!("{path}{file}"));
                }
                _ => {}
            }
        }
    }
    Ok(from_folder)
}
