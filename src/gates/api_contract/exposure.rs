//! Whether a declaration that its file calls public can be reached from outside the project. Where
//! nothing at the merge base says otherwise, it can.

use std::collections::HashMap;

use serde_json::Value;

use crate::change::{extension, file_name, folders_above, stem, subject_of_test};
use crate::contract::{Declaration, Surface};
use crate::repo::Snapshot;
use crate::syntax::Language;
use crate::syntax::words::has_word;
use crate::text::{self, regex};

const PRIVATE_FOLDERS: &str = "internal private examples example samples demo demos docs scripts bench benches \
    benchmark benchmarks e2e fixtures __fixtures__ __mocks__ migrations vendor node_modules third_party .github";
/// A schema is a promise wherever it is kept, unless it is a sample or someone else's.
const FOLDERS_WITH_REAL_SCHEMAS: [&str; 3] = ["docs", "internal", "private"];

const MAX_JUDGED: usize = 2_000;

/// Judged by the path alone, before the file is read.
pub fn may_offer_an_interface(path: &str) -> bool {
    let language = Language::of(path);
    let hides = |folder: &str| {
        PRIVATE_FOLDERS.split(' ').any(|private| private == folder)
            && (language.is_some() || !FOLDERS_WITH_REAL_SCHEMAS.contains(&folder))
    };
    // Below `java/`, folders spell the name of a package, such as `com/example`.
    let (above_package, package) = path.split_once("/java/").unwrap_or((path, ""));
    let is_hidden = above_package.split('/').any(hides) || package.contains("/internal/");
    // A name such as `openapi_spec.yaml` marks no test.
    let tested =
        if language.is_some() { path.to_owned() } else { path.replace(file_name(path), "").replace("spec/", "") };
    let is_private_module = |part: &str| part.starts_with('_') && !part.starts_with("__init__.");
    let is_private = match language {
        Some(Language::Python) => {
            path.split('/').any(is_private_module) || matches!(&*stem(path), "conftest" | "setup" | "noxfile")
        }
        Some(Language::Rust) => matches!(&*stem(path), "main" | "build" | "tests") || path.contains("src/bin/"),
        _ => false,
    };
    !is_private && subject_of_test(&tested).is_none() && !is_hidden
}

pub struct Exposure<'a> {
    base: &'a Snapshot,
    texts: HashMap<String, Option<String>>,
    /// By file and outermost name.
    judged: HashMap<(String, String), bool>,
}

impl<'a> Exposure<'a> {
    pub fn new(base: &'a Snapshot) -> Self {
        Self { base, texts: HashMap::new(), judged: HashMap::new() }
    }

    pub fn reaches_users(&mut self, path: &str, file: &Surface, declaration: &Declaration) -> bool {
        let full_name = declaration.full_name();
        let name = full_name.split('.').next().unwrap_or_default();
        let key = (path.to_owned(), name.to_owned());
        // Each judgement reads whole files, and far fewer breaks than this are ever listed.
        if self.judged.len() > MAX_JUDGED && !self.judged.contains_key(&key) {
            return true;
        }
        let reaches = self.judged.get(&key).copied().unwrap_or_else(|| match extension(path).as_str() {
            "go" => !regex!(r"(?m)^package main\b").is_match(&file.source),
            "py" | "pyi" => is_in_dunder_all(&file.source, name),
            "rs" => self.is_reachable_in_crate(path, name),
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => !self.is_in_private_package(path),
            _ => true,
        });
        self.judged.insert(key, reaches);
        reaches
    }

    fn text(&mut self, path: String) -> Option<&str> {
        let read = |path: &String| Some(text::decode(&self.base.read(path).ok()??).into_owned());
        self.texts.entry(path).or_insert_with_key(read).as_deref()
    }

    fn is_in_private_package(&mut self, path: &str) -> bool {
        let is_private = |manifest: &str| serde_json::from_str::<Value>(manifest).is_ok_and(|it| it["private"] == true);
        folders_above(path).rev().find_map(|folder| self.text(format!("{folder}package.json")).map(is_private))
            == Some(true)
    }

    /// Climbs from the file's module to the root of its crate. A private module on the way hides the
    /// name, unless a module above it passes the name on with `pub use`.
    fn is_reachable_in_crate(&mut self, path: &str, name: &str) -> bool {
        if file_name(path) == "lib.rs" {
            return true;
        }
        let module_path = path.trim_end_matches(".rs").trim_end_matches("/mod");
        let mut module = file_name(module_path);
        let mut is_reachable = true;
        for folder in folders_above(module_path).rev() {
            let beside = format!("{}.rs", folder.trim_end_matches('/'));
            let parents = [format!("{folder}lib.rs"), format!("{folder}mod.rs"), beside, format!("{folder}main.rs")];
            let Some(parent) = parents.into_iter().find(|parent| self.text(parent.clone()).is_some()) else { break };
            let source = self.text(parent.clone()).unwrap_or_default();
            let passes_on =
                |statement: &str| has_word(statement, name) || (statement.contains('*') && has_word(statement, module));
            is_reachable = (is_reachable && !declares_private_module(source, module))
                || regex!(r"(?-u:\bpub use )[^;]*").find_iter(source).any(|statement| passes_on(statement.as_str()));
            match file_name(&parent) {
                "main.rs" => return false,
                "lib.rs" => break,
                _ => module = file_name(folder.trim_end_matches('/')),
            }
        }
        is_reachable
    }
}

fn declares_private_module(source: &str, module: &str) -> bool {
    let declaration = format!("mod {module};");
    let mut visibilities = source.lines().filter_map(|line| line.trim().strip_suffix(&declaration));
    visibilities.any(|visibility| visibility.trim() != "pub")
}

/// A module without `__all__` offers every public name.
fn is_in_dunder_all(source: &str, name: &str) -> bool {
    !source.contains("\n__all__") || ['"', '\''].iter().any(|quote| source.contains(&format!("{quote}{name}{quote}")))
}
