//! Compares two versions of a file's declarations.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use itertools::Itertools;

use super::{Break, Declaration, Shape, Surface, graphql};
use crate::text::regex;

/// With more declarations of one name than this, one of them is taken to fit.
const MAX_OVERLOADS: usize = 50;

type Found<'a> = (&'a Surface, &'a Declaration);

/// Where a declaration that left a file may have gone.
#[derive(Default)]
pub struct Arrivals {
    /// The declarations that the change writes, by their short name.
    written: HashMap<String, Vec<(Rc<Surface>, usize)>>,
    /// The members of all types in those files, any of which may be the base of another.
    members: HashSet<String>,
}

impl Arrivals {
    /// `is_written` says whether the change touches a declaration's header.
    pub fn add(&mut self, surface: &Rc<Surface>, is_written: impl Fn(&Declaration) -> bool) {
        for (index, declaration) in surface.declarations.iter().enumerate() {
            // An import of a name shows that it is used, not that it exists.
            if !declaration.is_public && declaration.shape == Shape::Alias {
                continue;
            }
            if !declaration.owner.is_empty() {
                self.members.insert(declaration.name.clone());
            }
            if is_written(declaration) {
                self.written.entry(declaration.name.clone()).or_default().push((surface.clone(), index));
            }
        }
    }

    fn named(&self, name: &str) -> impl Iterator<Item = Found<'_>> {
        let all = self.written.get(name).into_iter().flatten().take(100 * MAX_OVERLOADS);
        all.map(|(surface, index)| (&**surface, &surface.declarations[*index]))
    }
}

/// The short names of the public declarations that `new` lacks, to be looked for in other files.
pub fn missing_names<'a>(old: &'a Surface, new: &Surface) -> Vec<&'a str> {
    let kept = index(new);
    let missing = old.declarations.iter().filter(|it| it.is_public && !kept.contains_key(&it.full_name()));
    missing.map(|declaration| declaration.name.as_str()).collect()
}

/// What breaks users of `old`. `is_exposed` may rule out a declaration on grounds that the file does not show.
pub fn breaks(
    old: &Surface,
    new: &Surface,
    arrivals: &Arrivals,
    mut is_exposed: impl FnMut(&Declaration) -> bool,
) -> Vec<Break> {
    let unparsed_words = if new.has_gaps {
        regex!(r"(?-u:\w+)").find_iter(&new.source).map(|it| it.as_str()).collect()
    } else {
        HashSet::new()
    };
    let versions = Versions { old, new, before: index(old), after: index(new), arrivals, unparsed_words };
    let broken = old.declarations.iter().filter(|it| it.is_public).filter_map(|it| Some((it, versions.broken(it)?)));
    let demanded = new.declarations.iter().filter_map(|it| Some((it, versions.newly_required(it)?)));
    let exposed = broken.chain(demanded).filter(|(declaration, _)| is_exposed(declaration));
    exposed.map(|(_, found)| found).unique_by(|found| found.message.clone()).collect()
}

fn index(surface: &Surface) -> HashMap<String, Vec<&Declaration>> {
    surface.declarations.iter().into_group_map_by(|declaration| declaration.full_name())
}

struct Versions<'a> {
    old: &'a Surface,
    new: &'a Surface,
    before: HashMap<String, Vec<&'a Declaration>>,
    after: HashMap<String, Vec<&'a Declaration>>,
    arrivals: &'a Arrivals,
    /// Every word of a new version that was not understood in full.
    unparsed_words: HashSet<&'a str>,
}

impl<'a> Versions<'a> {
    /// What now goes by a declaration's name, in its own file or else in another.
    fn successors(&self, old: &Declaration) -> Vec<Found<'a>> {
        match self.after.get(&old.full_name()) {
            Some(kept) => kept.iter().take(MAX_OVERLOADS + 1).map(|kept| (self.new, *kept)).collect(),
            None => self.arrivals.named(&old.name).filter(|(_, moved)| moved.owner == old.owner).collect(),
        }
    }

    fn broken(&self, old: &Declaration) -> Option<Break> {
        let owner = self.before.get(&old.owner).and_then(|owner| owner.first());
        let owners = owner.map(|owner| self.successors(owner)).unwrap_or_default();
        // When a whole type goes, or now comes from elsewhere, its members are not listed one by one.
        let shows_members = |(_, owner): &Found<'_>| owner.is_public && owner.shape != Shape::Alias;
        let went_with_owner =
            owner.is_some_and(|it| it.shape != Shape::Reopenable) && !owners.iter().any(shows_members);
        if went_with_owner || old.shape == Shape::Reopenable {
            return None;
        }
        let report = |what: &str, now: Option<Found<'_>>| Break {
            line: now.filter(|(file, _)| std::ptr::eq(*file, self.new)).map(|(_, now)| *now.header_lines.start()),
            message: format!("`{}` {what}.", old.full_name()),
            before: self.old.show(old),
            after: now.map(|(file, now)| file.show(now)).unwrap_or_default(),
        };

        let successors = self.successors(old);
        if successors.is_empty() {
            return (!self.may_remain(old, &owners)).then(|| report("was removed", None));
        }
        let mismatch = |(_, now): &Found<'_>| match now.shape {
            Shape::Alias => None,
            _ if !now.is_public => Some("is no longer public".to_owned()),
            _ if now.is_required && !old.is_required => Some("is now required".to_owned()),
            _ => mismatch(&old.shape, &now.shape),
        };
        if successors.len() > MAX_OVERLOADS || successors.iter().any(|now| mismatch(now).is_none()) {
            return None;
        }
        // Of several overloads, the one that was not there before took this one's place.
        let siblings = self.before[&old.full_name()].iter().take(MAX_OVERLOADS);
        let is_unchanged =
            |now: &Declaration| siblings.clone().any(|it| !std::ptr::eq(*it, old) && it.shape == now.shape);
        match successors.iter().find(|(_, now)| !is_unchanged(now)) {
            Some(changed) => Some(report(&mismatch(changed)?, Some(*changed))),
            None => Some(report("lost an overload", None)),
        }
    }

    /// Whether something that is no longer declared may still be there, or was retired by the rules.
    fn may_remain(&self, old: &Declaration, owners: &[Found<'_>]) -> bool {
        let is_covered = |(_, owner): &Found<'_>| match (&owner.shape, &old.shape) {
            (Shape::Reserving(retired), Shape::Numbered { number, .. }) => retired.iter().any(|it| it.contains(number)),
            (Shape::Derived | Shape::Reopenable, _) => self.arrivals.members.contains(&old.name),
            _ => false,
        };
        matches!(&old.shape, Shape::Callable(signature) if signature.overrides)
            || owners.iter().any(is_covered)
            || self.unparsed_words.contains(old.name.as_str())
    }

    fn newly_required(&self, new: &Declaration) -> Option<Break> {
        let is_added = || self.before.contains_key(&new.owner) && !self.before.contains_key(&new.full_name());
        (new.is_required && is_added()).then(|| Break {
            line: Some(*new.header_lines.start()),
            message: format!("`{}` is new and required.", new.full_name()),
            before: String::new(),
            after: self.new.show(new),
        })
    }
}

fn mismatch(old: &Shape, new: &Shape) -> Option<String> {
    let fits = match (old, new) {
        (Shape::Callable(old), Shape::Callable(new)) => return old.mismatch(new),
        (Shape::Numbered { number: old, .. }, Shape::Numbered { number: new, .. }) if old != new => {
            return Some("has another number".to_owned());
        }
        (Shape::Numbered { kind: old, .. }, Shape::Numbered { kind: new, .. }) => old == new,
        (Shape::Exact(old), Shape::Exact(new)) => old == new,
        (Shape::Output(old), Shape::Output(new)) => graphql::is_within(new, old),
        (Shape::Input(old), Shape::Input(new)) => graphql::is_within(old, new),
        _ => true,
    };
    (!fits).then(|| "has another type".to_owned())
}

/// The messages for a change within one file.
#[cfg(test)]
pub fn messages(old: &Surface, new: Surface) -> Vec<String> {
    breaks(old, &new, &Arrivals::default(), |_| true).into_iter().map(|found| found.message).collect()
}
