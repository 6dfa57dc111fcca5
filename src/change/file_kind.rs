//! What a file is, judged by its name.

use crate::keyword::keywords;

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Without a trailing slash; empty at the root.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Each folder that holds `path`, with a trailing slash, outermost first. The root is the empty string.
pub fn folders_above(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    [""].into_iter().chain(path.match_indices('/').map(|(slash, _)| &path[..=slash]))
}

/// In lower case; empty when there is none.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_ascii_lowercase())
}

/// The file's name up to its first dot, in lower case.
pub fn stem(path: &str) -> String {
    file_name(path).split('.').next().unwrap_or_default().to_lowercase()
}

/// For a test file, the [`stem`] of the file that it is likely to test.
pub fn subject_of_test(path: &str) -> Option<String> {
    let name = file_name(path);
    let stem = name.split('.').next().unwrap_or_default();
    let without_suffix =
        ["_test", "_tests", "_spec", "Test", "Tests", "Spec"].iter().find_map(|suffix| stem.strip_suffix(suffix));
    let in_test_folder =
        || path.split('/').any(|folder| matches!(folder, "test" | "tests" | "__tests__" | "spec" | "testdata"));
    let marked = name.contains(".test.") || name.contains(".spec.") || in_test_folder();
    stem.strip_prefix("test_").or(without_suffix).or(marked.then_some(stem)).map(str::to_lowercase)
}

keywords! {
    /// The review checklists in `templates/checklists`.
    pub enum Checklist {
        Python = "python",
        TypeScript = "typescript",
        JavaScript = "javascript",
        Rust = "rust",
        Go = "go",
        Generic = "generic",
    }
}

impl Checklist {
    pub fn for_path(path: &str) -> Self {
        match extension(path).as_str() {
            "py" | "pyi" | "pyx" => Self::Python,
            "ts" | "tsx" | "mts" | "cts" => Self::TypeScript,
            "js" | "jsx" | "mjs" | "cjs" | "vue" | "svelte" => Self::JavaScript,
            "rs" => Self::Rust,
            "go" => Self::Go,
            _ => Self::Generic,
        }
    }

    /// TypeScript and JavaScript share one checklist, and the user's instructions for either.
    pub fn shared(self) -> Self {
        if self == Self::JavaScript { Self::TypeScript } else { self }
    }
}

/// Ordered by how much harm a mistake in such a file tends to do, the worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileKind {
    Source,
    Configuration,
    Other,
    Data,
    Prose,
}

const SOURCE: &[&str] = &[
    "asm", "astro", "bash", "bat", "c", "cc", "cjs", "clj", "cmake", "cmd", "cpp", "cs", "css", "cts", "cu", "cxx",
    "dart", "erl", "ex", "exs", "fs", "go", "gradle", "groovy", "h", "hh", "hpp", "hs", "htm", "html", "java", "jl",
    "js", "jsx", "kt", "kts", "lua", "m", "mjs", "ml", "mm", "mts", "nim", "nix", "php", "pl", "pm", "proto", "ps1",
    "py", "pyi", "pyx", "r", "rb", "rs", "scala", "scss", "sh", "sol", "sql", "svelte", "swift", "tf", "ts", "tsx",
    "vb", "vue", "zig", "zsh",
];
const CONFIGURATION: &[&str] = &["cfg", "conf", "env", "graphql", "ini", "properties", "toml", "yaml", "yml"];
const DATA: &[&str] =
    &["csv", "geojson", "har", "ipynb", "json", "jsonl", "log", "map", "ndjson", "po", "snap", "svg", "tsv", "xml"];
const PROSE: &[&str] = &["adoc", "markdown", "md", "mdx", "rst", "txt"];

impl FileKind {
    pub fn of(path: &str) -> Self {
        let extension = extension(path);
        let among = |list: &[&str]| list.contains(&extension.as_str());
        let build_script = ["Dockerfile", "Makefile", "Jenkinsfile", "Rakefile", "Gemfile", "CMakeLists.txt"];
        if among(SOURCE) || build_script.contains(&file_name(path)) {
            Self::Source
        } else if among(CONFIGURATION) || file_name(path) == "package.json" {
            Self::Configuration
        } else if among(DATA) {
            Self::Data
        } else if among(PROSE) {
            Self::Prose
        } else {
            Self::Other
        }
    }
}
