//! Path patterns as users know them from `.gitignore`.

use std::borrow::Cow;

use globset::{ErrorKind, GlobBuilder, GlobSet};
use serde::{Deserialize, Serialize};

/// A pattern without a slash matches at any depth, and one that names a folder matches all in it.
/// One that starts with `!` takes back what earlier ones matched.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Globs {
    patterns: Vec<String>,
    compiled: GlobSet,
}

impl Globs {
    pub fn new(patterns: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, globset::Error> {
        let mut patterns: Vec<String> = patterns.into_iter().map(Into::into).collect();
        // A blank one would match every path.
        patterns.retain(|pattern| !matches!(pattern.trim(), "" | "!"));
        let mut set = GlobSet::builder();
        for pattern in &patterns {
            let pattern = pattern.trim();
            let pattern = pattern.strip_prefix('!').unwrap_or(pattern).trim_end_matches('/');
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
        // Each pattern became two globs.
        let last = self.compiled.matches(path).into_iter().max();
        last.is_some_and(|glob| !self.patterns[glob / 2].trim().starts_with('!'))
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
        Self::new(patterns).map_err(|error| match error.kind() {
            ErrorKind::Regex(_) => "too many patterns with wildcards; name their folders instead".to_owned(),
            mistake => format!("not a valid glob: {mistake}"),
        })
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
    fn a_later_pattern_takes_back_what_an_earlier_one_matched() {
        let globs = Globs::new(["docs", "!docs/api", "*.snap", ""]).unwrap();
        let paths = ["docs/a.md", "docs/api/a.md", "docs/api/a.snap", "src/a.py"];
        assert_eq!(paths.map(|path| globs.matches(path)), [true, false, true, false]);
    }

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
