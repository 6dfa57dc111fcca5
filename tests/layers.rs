//! Imports point only down the layers that `src/lib.rs` lists.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// The modules of each layer, the top one first.
fn layers() -> Vec<Vec<String>> {
    let module = Regex::new(r"pub mod (\w+);").unwrap();
    let lib = fs::read_to_string(Path::new(SOURCE).join("lib.rs")).unwrap();
    let groups =
        lib.split("\n\n").map(|group| module.captures_iter(group).map(|found| found[1].to_owned()).collect::<Vec<_>>());
    groups.filter(|modules| !modules.is_empty()).collect()
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => Some(path.with_extension("rs")).filter(|file| file.exists()).into_iter().collect(),
    }
}

#[test]
fn no_module_imports_from_a_layer_above_it_and_the_core_does_no_io() {
    let layers = layers();
    assert_eq!(layers.len(), 5);
    let mut faults = Vec::new();
    for (depth, modules) in layers.iter().enumerate().skip(1) {
        let above = layers[..depth].concat().join("|");
        let io = if depth == 4 { r"|\btokio::|std::(fs|net|process)\b" } else { "" };
        let forbidden = Regex::new(&format!(r"crate::(\{{[^}}]*)?\b({above})\b|std::env\b{io}")).unwrap();
        for file in modules.iter().flat_map(|module| files(Path::new(SOURCE).join(module))) {
            let source = fs::read_to_string(&file).unwrap();
            faults.extend(forbidden.find(&source).map(|found| format!("{}: {}", file.display(), found.as_str())));
        }
    }
    assert_eq!(faults, [] as [String; 0]);
}
