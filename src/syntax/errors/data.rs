//! Syntax errors in JSON, YAML and TOML.

use anyhow::{Result, bail, ensure};
use jsonc_parser::errors::ParseErrorKind;
use serde::de::IgnoredAny;
use serde_saphyr::granit_parser as yaml;

use super::SyntaxError;
use crate::change::{extension, file_name};
use crate::text::{self, regex};

/// For the parsers that keep nothing of what they have read.
const MAX_STREAMED_BYTES: usize = 32 << 20;
/// For those that build a tree, of up to a hundred times the size of the text.
const MAX_LOADED_BYTES: usize = 4 << 20;

/// The starts of the names of `.json` files whose readers allow comments.
const NAMES_WITH_COMMENTS: &str = "tsconfig jsconfig tslint tsdoc typedoc api-extractor deno. devcontainer \
    .devcontainer .eslintrc .babelrc babel.config .swcrc .jshintrc .oxlintrc .markdownlint .mocharc cspell .cspell \
    turbo. nx. project. rush. angular. renovate .renovaterc wrangler. appsettings launchsettings global. \
    pyrightconfig language-configuration";
const FOLDERS_WITH_COMMENTS: [&str; 4] = [".vscode", ".devcontainer", ".zed", "tsconfig"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DataFormat {
    Json,
    /// With trailing commas too.
    JsonWithComments,
    Json5,
    Toml,
    Yaml,
    /// Where a chart or a role keeps what a template engine reads first.
    YamlAmongTemplates,
}

impl DataFormat {
    pub fn of(path: &str) -> Option<Self> {
        let is_under = |folders: &[&str]| path.split('/').any(|folder| folders.contains(&folder));
        let name = file_name(path).to_ascii_lowercase();
        let allows_comments =
            || NAMES_WITH_COMMENTS.split(' ').any(|start| name.starts_with(start)) || is_under(&FOLDERS_WITH_COMMENTS);
        Some(match extension(path).as_str() {
            "json" if allows_comments() => Self::JsonWithComments,
            "json" => Self::Json,
            "jsonc" => Self::JsonWithComments,
            "json5" => Self::Json5,
            "toml" => Self::Toml,
            "yaml" | "yml" if is_under(&["templates"]) => Self::YamlAmongTemplates,
            "yaml" | "yml" => Self::Yaml,
            _ => return None,
        })
    }

    /// Fails for text that is past a limit.
    pub fn first_error(self, text: &str) -> Result<Option<SyntaxError>> {
        let is_streamed = matches!(self, Self::Json | Self::Yaml | Self::YamlAmongTemplates);
        ensure!(text.len() <= if is_streamed { MAX_STREAMED_BYTES } else { MAX_LOADED_BYTES }, "too large");
        Ok(match self {
            Self::Json => in_json(text),
            Self::JsonWithComments => in_loose_json(text, false)?,
            Self::Json5 => in_loose_json(text, true)?,
            Self::Toml => in_toml(text)?.filter(|_| !is_template(text)),
            Self::YamlAmongTemplates if text.contains("{{") => None,
            Self::Yaml | Self::YamlAmongTemplates => in_yaml(text)?.filter(|_| !is_template(text)),
        })
    }
}

/// A placeholder outside quotes. GitHub's `${{ … }}` is none: its files are parsed with it in place.
fn is_template(text: &str) -> bool {
    regex!(r#"(?m)^(?:[^"'#\n]*[^$"'#\n])?(?:\{\{.*\}\}|\{%.*%\}|<%.*%>)"#).is_match(text)
}

fn in_json(text: &str) -> Option<SyntaxError> {
    let error = serde_json::from_str::<IgnoredAny>(text).err()?;
    let message = error.to_string();
    let without_place = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    Some(SyntaxError { line: error.line().max(1) as u32, message: without_place.to_owned() })
}

fn in_loose_json(text: &str, is_json5: bool) -> Result<Option<SyntaxError>> {
    let options = jsonc_parser::ParseOptions {
        allow_missing_commas: false,
        allow_loose_object_property_names: is_json5,
        allow_single_quoted_strings: is_json5,
        ..Default::default()
    };
    match jsonc_parser::parse_to_value(text, &options) {
        Ok(_) => Ok(None),
        Err(error) if matches!(error.kind(), ParseErrorKind::NestingDepthExceeded) => bail!("too deeply nested"),
        Err(error) => Ok(Some(SyntaxError {
            line: error.line_display() as u32,
            message: error.kind().to_string().to_lowercase(),
        })),
    }
}

fn in_toml(text: &str) -> Result<Option<SyntaxError>> {
    let Err(error) = toml::de::DeTable::parse(text) else { return Ok(None) };
    ensure!(!error.message().contains("recursion"), "too deeply nested");
    let line = text::line_at(text, error.span().map_or(0, |span| span.start));
    Ok(Some(SyntaxError { line, message: text::one_line(error.message()) }))
}

/// Only the events are read, so no alias is expanded and no tag needs to be known.
fn in_yaml(text: &str) -> Result<Option<SyntaxError>> {
    // The parsers in common use accept brackets and quotes that are indented less than the standard asks.
    let options = yaml::options! { strict_indentation: false };
    let Some(error) = yaml::Parser::new_from_str_with_options(text, options).find_map(Result::err) else {
        return Ok(None);
    };
    ensure!(!matches!(error.kind(), yaml::ErrorKind::RecursionLimitExceeded), "too deeply nested");
    Ok(Some(SyntaxError { line: error.marker().line() as u32, message: error.info() }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn error_line(path: &str, text: &str) -> Option<u32> {
        DataFormat::of(path).unwrap().first_error(text).unwrap().map(|error| error.line)
    }

    #[test]
    fn an_error_is_found_on_its_line() {
        for (path, text, line) in [
            ("package.json", "{\r\n\"a\": 1,\r\n}", 3),
            ("a.JSON", "{\n// no\n}", 2),
            ("tsconfig.json", "{\n\"a\": 1 \"b\": 2}", 2),
            ("a.toml", "a = 1\na = 2\n", 2),
            ("a.yml", "a: 1\n---\nb: c: d\n", 3),
            ("ci.yml", "a: ${{ b }}\nc: d: e\n", 2),
            ("play.yml", "a: \"{{ b }}\"\nc: d: e\n", 2),
            ("a.yml", "a: *nowhere\n", 1),
        ] {
            assert_eq!(error_line(path, text), Some(line), "{text}");
        }
    }

    #[test]
    fn dialects_and_templates_are_no_errors() {
        for (path, text) in [
            ("web/tsconfig.base.json", "{ // why\n\"a\": [1,], }"),
            (".vscode/tasks.json", "/* a */ {}"),
            ("a.json5", "{a: 'b', c: 0xff}"),
            ("a.yaml", "a: !Ref b\n---\n- !!python/name:c\n- &d {e: 1}\n- <<: *d\n"),
            ("a.yaml", "a:\n  b: [\n    1\n  ]\n"),
            ("a.yaml", "{{- if .Values.a }}\nb: c\n{{- end }}\n"),
            ("database.yml", "a: <%= b ? c : d %>\n"),
            ("chart/templates/a.yaml", "a: \"{{ include \"b\" . }}\"\n"),
            ("a.toml", "{% if a %}\nb = 1\n{% endif %}\n"),
            ("a.yaml", ""),
        ] {
            assert_eq!(error_line(path, text), None, "{text}");
        }
    }

    #[test]
    fn deep_nesting_is_past_a_limit_and_no_error() {
        let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
        assert!(DataFormat::Json.first_error(&deep).unwrap().is_none());
        assert!(DataFormat::JsonWithComments.first_error(&deep).is_err());
        assert!(DataFormat::Yaml.first_error(&deep).is_err());
        assert!(DataFormat::Yaml.first_error(&"- ".repeat(100_000)).is_err());
        assert!(DataFormat::Toml.first_error(&format!("a = {deep}")).is_err());
        assert!(DataFormat::Toml.first_error(&format!("{}a = 1", "a.".repeat(100_000))).is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_error_lies_within_the_text(text in r#"[-a1é\[\]{}:,="'&*!|/#\n ]{0,40}"#) {
            for path in ["a.json", "a.jsonc", "a.toml", "a.yaml"] {
                let lines = 1..=text.matches('\n').count() as u32 + 2;
                prop_assert!(error_line(path, &text).is_none_or(|line| lines.contains(&line)));
            }
        }
    }
}
