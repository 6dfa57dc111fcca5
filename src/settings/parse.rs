//! Reads the settings file, and explains what is wrong with a broken one.

use std::fmt::Display;

use serde::{Deserialize, Deserializer, de};

use super::{BUILT_IN_SEATS, LEAD, PATH, Settings};
use crate::error::BadInput;
use crate::globs::Globs;
use crate::keyword::{near_miss, suggest};
use crate::text::{self, regex};

const MAX_BYTES: usize = 256 * 1024;

impl Settings {
    pub fn parse(file: &[u8]) -> Result<Self, BadInput> {
        if file.len() > MAX_BYTES {
            return Err(BadInput(format!("{PATH} is larger than {} KiB; shorten it", MAX_BYTES / 1024)));
        }
        let source = text::document(file);
        let at = |offset: usize, problem: &dyn Display| {
            BadInput(format!("{PATH}, line {}: {problem}", text::line_at(&source, offset)))
        };
        let start = |error: &toml::de::Error| error.span().map_or(0, |span| span.start);

        let document = toml::Deserializer::parse(&source).map_err(|error| {
            let line = source.lines().nth(text::line_at(&source, start(&error)) as usize - 1);
            let line = text::clip(line.unwrap_or_default().trim(), 80);
            at(start(&error), &format_args!("`{line}` is not valid TOML: {}", error.message()))
        })?;
        let settings: Self = serde_path_to_error::deserialize(document)
            .map_err(|error| at(start(error.inner()), &explain(&error.path().to_string(), error.inner().message())))?;
        match settings.faulty_seat() {
            Some((name, problem)) => {
                let offset = source.find(&format!("seats.{name}")).or(source.find(name));
                Err(at(offset.unwrap_or(0), &format_args!("`seats.{name}`: {problem}")))
            }
            None => Ok(settings),
        }
    }

    fn faulty_seat(&self) -> Option<(&str, String)> {
        self.seats.iter().find_map(|(name, seat)| {
            let built_in = name == LEAD || BUILT_IN_SEATS.contains(&name.as_str());
            let problem = if !regex!("^[a-z][a-z0-9_-]{0,39}$").is_match(name) {
                "name a seat with lower-case letters, digits, `-` and `_`".to_owned()
            } else if !built_in && seat.brief.as_deref().is_none_or(|brief| brief.trim().is_empty()) {
                let guess = near_miss(name, BUILT_IN_SEATS).map(|seat| format!("; did you mean `{seat}`?"));
                format!("a new seat needs a `brief`{}", guess.unwrap_or_default())
            } else {
                return None;
            };
            Some((name.as_str(), problem))
        })
    }
}

const NOT_SETTINGS: [&str; 5] = ["model", "base_url", "api_key", "fail_on", "max_cost"];

fn explain(key: &str, message: &str) -> String {
    let Some(names) = message.strip_prefix("unknown field ") else {
        let in_plain_words =
            regex!("expected (a nonzero )?(u32|u64|usize)").replace(message, "expected a whole number");
        let in_plain_words = in_plain_words.replace("expected f64", "expected a number");
        let bound = if message.contains("nonzero") { " above zero" } else { "" };
        return format!("`{key}`: {in_plain_words}{bound}");
    };
    let names: Vec<&str> = names.split('`').skip(1).step_by(2).collect();
    let remedy = match names.split_first() {
        Some((typed, _)) if !key.contains('.') && NOT_SETTINGS.contains(&typed.replace('-', "_").as_str()) => {
            "it is an input of the Action and a flag, not a setting".to_owned()
        }
        Some((typed, known)) => suggest(typed, known),
        None => "remove it".to_owned(),
    };
    format!("unknown key `{key}`; {remedy}")
}

pub fn dollars<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    let amount = f64::deserialize(input)?;
    let valid = amount.is_finite() && amount >= 0.0;
    valid.then_some(amount).ok_or_else(|| de::Error::custom("expected an amount of dollars, zero or more"))
}

pub fn optional_dollars<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    dollars(input).map(Some)
}

pub fn patterns<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    Globs::deserialize(input).map(Vec::from)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Level;

    fn problem(source: &str) -> String {
        Settings::parse(source.as_bytes()).unwrap_err().0
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let settings = Settings::parse("\u{feff}\r\nlevel = \"Thorough\"\r\n".as_bytes()).unwrap();
        assert_eq!(settings.level, Level::Thorough);
        assert_eq!(Settings::parse(b"# Ours\rlevel = 'light'\r").unwrap().level, Level::Light);
        let settings = Settings::parse(b"seats.qa.brief = '''one\r\ntwo'''").unwrap();
        assert_eq!(settings.seats["qa"].brief.as_deref(), Some("one\ntwo"));
    }

    #[test]
    fn errors_name_the_line_the_key_and_the_near_miss() {
        assert_eq!(
            problem("\n[gates]\nsecret = \"off\"\n"),
            ".github/curiam.toml, line 3: unknown key `gates.secret`; did you mean `secrets`?"
        );
        assert_eq!(
            problem("level = \"thorugh\""),
            ".github/curiam.toml, line 1: `level`: unknown value `thorugh`; did you mean `thorough`?"
        );
        assert_eq!(
            problem("\n[seats.securty]\nmodel = \"openai/x\""),
            ".github/curiam.toml, line 2: `seats.securty`: a new seat needs a `brief`; did you mean `security`?"
        );
        assert!(
            problem("\n\nlevel = light").starts_with(".github/curiam.toml, line 3: `level = light` is not valid TOML")
        );
        assert!(problem("ignore = [\"a[\"]").contains("`ignore`: not a valid glob"));
        assert!(problem("max_cost_per_pr = \"7\"").ends_with("expected a number"));
        assert!(problem("max_iterations = 0").ends_with("expected a whole number above zero"));
        assert!(problem("max_cost_per_pr = -1").contains("`max_cost_per_pr`: expected an amount"));
    }
}
