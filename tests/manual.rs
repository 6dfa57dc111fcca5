//! The reference tables of the manual agree with the code.

use std::fs;
use std::process::Command;

use curiam::settings::Settings;
use regex::Regex;

fn read(path: &str) -> String {
    fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR")))
        .unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn curiam(arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_curiam")).args(arguments).env_clear().output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn matches(pattern: &str, text: &str) -> Vec<String> {
    let found: Vec<_> = Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect();
    assert!(!found.is_empty(), "nothing matches {pattern}");
    found
}

#[test]
fn the_settings_page_gives_every_default_and_valid_examples() {
    let blocks = matches("(?s)```toml\n(.*?)```", &read("docs/settings.md"));
    let mut defaults = toml::Table::try_from(Settings::default()).unwrap();
    defaults.retain(|_, value| value.as_table().is_none_or(|table| !table.is_empty()));
    assert_eq!(blocks[0].parse::<toml::Table>().unwrap(), defaults);
    Settings::parse(blocks[1].as_bytes()).unwrap();
}

/// `CURIAM_WRITE_SCHEMA=1 cargo test --test manual` brings it up to date.
#[test]
fn the_settings_schema_is_the_one_that_the_code_derives() {
    let derived = serde_json::to_string_pretty(&schemars::schema_for!(Settings)).unwrap() + "\n";
    if std::env::var_os("CURIAM_WRITE_SCHEMA").is_some() {
        fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/curiam.schema.json"), &derived).unwrap();
    }
    assert_eq!(read("docs/curiam.schema.json"), derived);
}

#[test]
fn the_commands_page_names_every_command_input_and_output() {
    let commands = matches(r"(?m)^  ([a-z][a-z-]+)  ", &curiam(&["--help"]));
    let of_the_action = matches(r"(?m)^  ([a-z-]+):\n    description", &read("action.yml"));
    let page = read("docs/commands.md");
    for name in commands.iter().chain(&of_the_action).filter(|name| *name != "help") {
        assert!(
            page.contains(&format!("`{name}`")) || page.contains(&format!("`{name} ")),
            "{name} is not in the manual"
        );
    }
}

#[test]
fn the_readme_shows_the_workflow_that_init_writes() {
    assert!(read("README.md").contains(&read("templates/starters/review.yml")));
}

#[test]
fn completions_offer_commands_flags_and_keywords() {
    for shell in ["bash", "zsh", "fish"] {
        let script = curiam(&["completions", shell]);
        for word in ["commit-message", "body-file", "never"] {
            assert!(script.contains(word), "{shell} lacks {word}");
        }
    }
    assert!(curiam(&["completions", "bash"]).contains(r#"compgen -W "light balanced thorough""#));
}
