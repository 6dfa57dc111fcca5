//! Fails on a change that can break the users of a schema or of a public declaration.

mod exposure;
mod openapi;
mod relevance;

use std::collections::HashSet;
use std::rc::Rc;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::outlines::touches_code;
use super::syntax::new_error_in_source;
use super::{Edit, Input, Observations, Outlines, regular};
use crate::change::anchor::touches;
use crate::change::{Content, FileChange, LineKind, Version, extension};
use crate::contract::{self, Arrivals, Break, Surface, graphql, protobuf};
use crate::report::{Comparison, GateItem};
use crate::syntax::Language;
use exposure::Exposure;

/// Files of one family can take over each other's declarations.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Family {
    Source(Language),
    GraphQl,
    Protobuf,
    OpenApi,
}

impl Family {
    fn of(path: &str) -> Option<Self> {
        Some(match extension(path).as_str() {
            "graphql" | "graphqls" | "gql" => Self::GraphQl,
            "proto" => Self::Protobuf,
            "json" | "yaml" | "yml" => Self::OpenApi,
            // Only a header offers anything to others.
            "c" | "cc" | "cpp" | "cxx" => return None,
            _ => match Language::of(path)? {
                Language::JavaScript | Language::Tsx => Self::Source(Language::TypeScript),
                language => Self::Source(language),
            },
        })
    }
}

pub fn check(input: &Input<'_>, outlines: &Outlines) -> Result<Observations> {
    let is_offered = |file: &&FileChange| {
        let is_same = file.old.as_ref().map(|old| &old.id) == file.new.as_ref().map(|new| &new.id);
        !is_same && file.content != Content::Binary && exposure::may_offer_an_interface(file.path())
    };
    let files = input.subject.change.files.iter().filter(is_offered).collect_vec();
    let gate = Gate { input, outlines, files: &files };
    let documents = openapi::Documents::new(input, &files);

    // First each file by itself; then, for all at once, whether what they lost went somewhere else.
    let mut pairs = Vec::new();
    let existing = files.iter().filter_map(|file| {
        let old = regular(&file.old).filter(|old| exposure::may_offer_an_interface(&old.path))?;
        let family = Family::of(&old.path).filter(|it| *it != Family::OpenApi || documents.is_document(old))?;
        Some((file.path(), (*file, old, family)))
    });
    let mut observed = Observations::of_each(existing, |(file, old, family)| {
        if family == Family::OpenApi {
            return Ok(documents.breaks(file, old)?.into_iter().map(|found| item(file, found)).collect());
        }
        pairs.extend(gate.pair(file, old, family)?);
        Ok(Vec::new())
    });
    let mut exposure = Exposure::new(&input.subject.base);
    for family in pairs.iter().map(|pair| pair.family).unique().collect_vec() {
        let pairs = pairs.iter().filter(|pair| pair.family == family).collect_vec();
        let arrivals = gate.arrivals(family, &pairs, &mut observed);
        for Pair { file, old_path, old, new, .. } in pairs {
            let found = contract::breaks(old, new, &arrivals, |it| exposure.reaches_users(old_path, old, it));
            observed.objections.extend(found.into_iter().map(|found| item(file, found)));
        }
    }
    Ok(observed)
}

fn item(file: &FileChange, Break { line, message, before, after }: Break) -> GateItem {
    GateItem { path: file.path().to_owned(), line, message, comparison: Some(Comparison::Text { before, after }) }
}

struct Gate<'a> {
    input: &'a Input<'a>,
    outlines: &'a Outlines,
    files: &'a [&'a FileChange],
}

/// The two versions of a file. A deleted one has an empty surface.
struct Pair<'a> {
    file: &'a FileChange,
    family: Family,
    old_path: &'a str,
    old: Rc<Surface>,
    new: Rc<Surface>,
}

impl<'a> Gate<'a> {
    fn surface(&self, version: &Version) -> Result<Rc<Surface>> {
        Ok(match Family::of(&version.path) {
            Some(Family::GraphQl) => graphql::surface(self.input.text(version)?)?.into(),
            Some(Family::Protobuf) => protobuf::surface(self.input.text(version)?)?.into(),
            Some(Family::Source(_)) => self.outlines.of(self.input, version)?.surface.clone(),
            Some(Family::OpenApi) | None => Rc::default(),
        })
    }

    /// `None` when the change to the file cannot concern a declaration, which spares parsing the old version.
    fn pair(&self, file: &'a FileChange, old: &'a Version, family: Family) -> Result<Option<Pair<'a>>> {
        let new = match (regular(&file.new), family) {
            // A link in a file's place leads to the same declarations.
            (None, _) if file.new.is_some() => return Ok(None),
            (None, _) => Rc::default(),
            (Some(_), Family::Source(language)) if !touches_code(file, language) => return Ok(None),
            (Some(new), Family::Source(language)) if Language::of(&new.path).is_some() => {
                let surface = self.surface(new)?;
                let error = new_error_in_source(self.input, self.outlines, Edit { file, old, new })?;
                ensure!(error.is_none(), "it no longer parses");
                if !relevance::may_change_a_declaration(file, language, &surface) {
                    return Ok(None);
                }
                surface
            }
            (Some(new), _) => self.surface(new)?,
        };
        Ok(Some(Pair { file, family, old_path: &old.path, old: self.surface(old)?, new }))
    }

    /// Reads only the files whose added lines mention a name that went missing.
    fn arrivals(&self, family: Family, pairs: &[&Pair<'_>], observed: &mut Observations) -> Arrivals {
        let missing: HashSet<&str> = pairs.iter().flat_map(|it| contract::missing_names(&it.old, &it.new)).collect();
        let mut arrivals = Arrivals::default();
        pairs.iter().for_each(|pair| arrivals.add(&pair.new, |_| false));
        for file in self.files.iter().filter(|file| !missing.is_empty() && Family::of(file.path()) == Some(family)) {
            let added = file.lines().filter(|line| line.kind == LineKind::Added);
            let mut words = added.flat_map(|line| line.text.split(|it: char| !it.is_alphanumeric() && it != '_'));
            // A name such as Ruby's `empty?` is more than a word.
            let is_wanted =
                |word: &str| ["", "?", "!", "="].iter().any(|mark| missing.contains(format!("{word}{mark}").as_str()));
            let Some(new) = regular(&file.new).filter(|_| words.any(is_wanted)) else { continue };
            if observed.is_late() {
                observed.unread.push(format!("{} (out of time)", new.path));
            } else if let Ok(surface) = self.surface(new) {
                let added = file.numbers(LineKind::Added);
                arrivals.add(&surface, |declaration| touches(&added, &declaration.header_lines));
            }
        }
        arrivals
    }
}
