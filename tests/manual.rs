//! The reference tables of the manual agree with the code.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use curiam::settings::Settings;
use regex::Regex;
use serde_json::{Value, json};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// The paths of a folder's files that have this ending.
fn files(folder: &str, ending: &str) -> Vec<String> {
    let names = fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().file_name());
    names.map(|name| format!("{folder}/{}", name.display())).filter(|path| path.ends_with(ending)).collect()
}

/// The cells of each row, the heading first, of the table whose heading starts like this.
fn table(page: &str, heading: &str) -> Vec<Vec<String>> {
    let page = read(page);
    let lines = page.lines().skip_while(|line| !line.starts_with(heading)).take_while(|line| line.starts_with('|'));
    let cells = |line: &str| line.trim_matches('|').split('|').map(|cell| cell.trim().to_owned()).collect();
    let rows: Vec<_> = lines.filter(|line| !line.starts_with("|--")).map(cells).collect();
    assert!(rows.len() > 1, "no table starts with {heading}");
    rows
}

fn code_spans(text: &str) -> Vec<String> {
    text.split('`').skip(1).step_by(2).map(String::from).collect()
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

#[test]
fn the_commands_page_gives_every_flag_of_review_and_each_plain_default() {
    let (help, page) = (curiam(&["review", "--help"]), read("docs/commands.md"));
    for flag in matches(r"(?m)^      --([a-z-]+)", &help) {
        assert!(page.contains(&format!("--{flag}")) || page.contains(&format!("`{flag}`")), "--{flag} is missing");
    }
    let options = table("docs/commands.md", "| option | default |");
    for name in ["fail-on", "max-cost", "timeout", "format"] {
        let row = options.iter().find(|row| code_spans(&row[0]) == [name]).unwrap();
        assert_eq!(matches(&format!(r"(?s)  --{name} <.*?\[default:\s+(\w+)\]"), &help), [row[1].trim_matches('`')]);
    }
}

#[test]
fn the_conversation_page_names_every_verb_of_the_help() {
    let rows = table("docs/conversation.md", "| command | does |");
    let spans: Vec<_> = rows.iter().flat_map(|row| code_spans(&row[0])).collect();
    for verb in matches(r"(?m)^\| `/curiam (\w+)", &read("templates/comments/help.md")) {
        assert!(spans.iter().any(|span| span.split(' ').take(2).any(|word| word == verb)), "{verb} is missing");
    }
}

#[test]
fn the_table_of_permissions_is_that_of_the_starters() {
    let rows = table("SECURITY.md", "| workflow | `contents` |");
    let permissions = |row: &Vec<String>| {
        let granted = rows[0].iter().zip(row).skip(1).filter(|(_, access)| !access.is_empty());
        granted.map(|(scope, access)| (scope.trim_matches('`'), json!(access))).collect::<Value>()
    };
    for path in files("templates/starters", ".yml") {
        let name = Path::new(&path).file_stem().unwrap().to_string_lossy().into_owned();
        let workflow: Value = serde_saphyr::from_str(&read(&path)).unwrap();
        let declared: Vec<_> = workflow["jobs"].as_object().unwrap().values().map(|job| &job["permissions"]).collect();
        let listed: Vec<_> = rows.iter().filter(|row| code_spans(&row[0]).contains(&name)).map(permissions).collect();
        assert_eq!(declared, listed.iter().collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn the_architecture_page_has_the_layers_of_the_code_and_names_files_that_exist() {
    let lib = read("src/lib.rs");
    let layers = lib.split("\n\n").filter(|group| group.contains("pub mod"));
    let layers: Vec<BTreeSet<_>> = layers.map(|group| matches(r"mod (\w+);", group).into_iter().collect()).collect();
    let rows = table("docs/architecture.md", "| layer |");
    assert_eq!(
        rows[1..].iter().map(|row| code_spans(&row[1]).into_iter().collect()).collect::<Vec<BTreeSet<_>>>(),
        layers
    );

    for path in code_spans(&read("docs/architecture.md")).iter().filter(|span| span.contains('/')) {
        assert!(["", "src"].iter().any(|folder| Path::new(ROOT).join(folder).join(path).exists()), "no {path}");
    }
}

#[test]
fn every_page_is_in_the_readme_and_every_link_leads_somewhere() {
    let pages = files("docs", ".md");
    for page in &pages {
        assert!(read("README.md").contains(&format!("]({page})")), "the README does not list {page}");
    }
    let link = Regex::new(r#"(?:\]\(|src=")([\w./-]*)(?:#([\w-]+))?[)"]"#).unwrap();
    let anchor = |heading: &String| heading.to_lowercase().replace(' ', "-").replace(|c| "`,.:'/".contains(c), "");
    for page in pages.into_iter().chain(files(".", ".md")) {
        for found in link.captures_iter(&read(&page)) {
            let target =
                if found[1].is_empty() { page.clone().into() } else { Path::new(&page).with_file_name(&found[1]) };
            assert!(Path::new(ROOT).join(&target).exists(), "{page} links to {}", &found[0]);
            if let Some(wanted) = found.get(2) {
                let headings = matches(r"(?m)^#+ (.*)", &read(&target.to_string_lossy()));
                assert!(headings.iter().any(|it| anchor(it) == wanted.as_str()), "{page} links to {}", &found[0]);
            }
        }
    }
}
