//! Path patterns as users know them from `.gitignore`.

use std::borrow::Cow;

use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, Serialize};

/// A pattern without a slash matches at any depth, and one that names a folder matches all in it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Globs {
    patterns: Vec<String>,
    compiled: GlobSet,
}

impl Globs {
    pub fn new(patterns: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, globset::Error> {
        let patterns: Vec<String> = patterns.into_iter().map(Into::into).collect();
        let mut set = GlobSet::builder();
        for pattern in &patterns {
            let pattern = pattern.trim().trim_end_matches('/');
            let rooted = match pattern.strip_prefix("./").or(pattern.strip_prefix('/')) {
                Some(from_root) => from_root.to_owned(),
                None if pattern.contains('/') => pattern.to_owned(),
                None => format!("**/{pattern}"),
            };
            for glob in [format!("{rooted}/**"), rooted] {
                set.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
            }
        }
        Ok(Self { patterns, compiled: set.build()? })
    }

    pub fn matches(&self, path: &str) -> bool {
        self.compiled.is_match(path)
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        Self::new(patterns).map_err(|error| format!("not a valid glob: {}", error.kind()))
    }
}

impl From<Globs> for Vec<String> {
    fn from(globs: Globs) -> Self {
        globs.patterns
    }
}

impl schemars::JsonSchema for Globs {
    fn schema_name() -> Cow<'static, str> {
        "Globs".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        Vec::<String>::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_gitignore() {
        for (pattern, path, expected) in [
            ("*.snap", "a/b/c.snap", true),
            ("docs", "docs/a/b.md", true),
            ("docs/", "web/docs/b.md", true),
            ("/docs", "web/docs/b.md", false),
            ("./db/**", "db/x/1.sql", true),
            ("src/*.py", "src/a/b.py", false),
            ("src/**/*.{ts,tsx}", "src/b.tsx", true),
        ] {
            assert_eq!(Globs::new([pattern]).unwrap().matches(path), expected, "{pattern} on {path}");
        }
    }
}
