//! Whether every call that fitted one signature fits another.

use itertools::{EitherOrBoth, Itertools};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub returns: Returns,
    /// Callers must await it, in a language where nothing else returns a future.
    pub is_async: bool,
    /// It redefines a method, which remains when this one goes.
    pub overrides: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Returns {
    /// It is not stated, or cannot be compared as text.
    #[default]
    Unknown,
    Nothing,
    Type(String),
}

impl Returns {
    /// A result where there was none breaks no call.
    fn mismatch(&self, new: &Self) -> Option<String> {
        match (self, new) {
            (Self::Type(_), Self::Nothing) => Some("no longer returns a value".to_owned()),
            (Self::Type(old), Self::Type(new)) if old != new => Some("returns another type".to_owned()),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Parameter {
    pub name: String,
    /// `None` when it is not stated, or cannot be compared as text.
    pub kind: Option<String>,
    pub passing: Passing,
    pub is_optional: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Passing {
    #[default]
    ByPosition,
    ByName,
    Either,
    /// Takes any further arguments by position.
    Rest,
    /// Takes any further arguments by name.
    NamedRest,
}

impl Parameter {
    fn has_position(&self) -> bool {
        matches!(self.passing, Passing::ByPosition | Passing::Either)
    }

    fn has_name(&self) -> bool {
        matches!(self.passing, Passing::ByName | Passing::Either)
    }

    fn mismatch(&self, new: &Self) -> Option<String> {
        if matches!((&self.kind, &new.kind), (Some(old), Some(new)) if old != new) {
            Some(format!("changes the type of `{}`", self.name))
        } else {
            (self.is_optional && !new.is_optional).then(|| format!("now requires `{}`", new.name))
        }
    }
}

impl Signature {
    /// What breaks a caller, as the rest of a sentence that starts with the function's name.
    pub fn mismatch(&self, new: &Self) -> Option<String> {
        let result = || match (self.is_async, new.is_async) {
            (false, true) => Some("is now async".to_owned()),
            (true, false) => Some("is no longer async".to_owned()),
            _ => self.returns.mismatch(&new.returns),
        };
        self.by_name(new).or_else(|| self.by_position(new)).or_else(|| self.further(new)).or_else(result)
    }

    fn takes(&self, passing: Passing) -> bool {
        self.parameters.iter().any(|parameter| parameter.passing == passing)
    }

    fn named(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.has_name() && parameter.name == name)
    }

    fn positional(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.has_position())
    }

    fn by_name(&self, new: &Self) -> Option<String> {
        let lost = self.parameters.iter().filter(|old| old.has_name()).find_map(|old| match new.named(&old.name) {
            Some(kept) => old.mismatch(kept),
            None => (!new.takes(Passing::NamedRest)).then(|| format!("no longer takes `{}`", old.name)),
        });
        lost.or_else(|| {
            let is_new = |it: &&Parameter| it.passing == Passing::ByName && self.named(&it.name).is_none();
            let required = new.parameters.iter().filter(is_new).find(|added| !added.is_optional)?;
            Some(format!("now requires `{}`", required.name))
        })
    }

    fn by_position(&self, new: &Self) -> Option<String> {
        let (old_count, new_count) = (self.positional().count(), new.positional().count());
        let lacks = |signature: &Self, name: &str| signature.parameters.iter().all(|it| it.name != name);
        let mismatch = self.positional().zip_longest(new.positional()).find_map(|pair| match pair {
            EitherOrBoth::Both(old, now) if old.has_name() && old.name != now.name => {
                Some(format!("takes `{}` in the place of `{}`", now.name, old.name))
            }
            EitherOrBoth::Both(old, now) => old.mismatch(now),
            EitherOrBoth::Left(_) if new.takes(Passing::Rest) => None,
            EitherOrBoth::Left(old) if new.named(&old.name).is_some() => {
                Some(format!("takes `{}` only by name", old.name))
            }
            EitherOrBoth::Left(old) => Some(format!("no longer takes `{}`", old.name)),
            EitherOrBoth::Right(added) => {
                let was_required = self.named(&added.name).is_some_and(|old| !old.is_optional);
                (!added.is_optional && !was_required).then(|| format!("now requires `{}`", added.name))
            }
        })?;
        // A parameter that comes or goes in the middle shifts the rest. It is the cause, so it is named.
        let added = new.positional().find(|it| new_count > old_count && !it.is_optional && lacks(self, &it.name));
        let removed = self.positional().find(|it| new_count < old_count && lacks(new, &it.name));
        Some(match (added, removed) {
            (Some(added), _) => format!("now requires `{}`", added.name),
            (_, Some(removed)) => format!("no longer takes `{}`", removed.name),
            _ => mismatch,
        })
    }

    /// Spelling out what `*args` or `**kwargs` stood for is no break, so only a bare loss counts.
    fn further(&self, new: &Self) -> Option<String> {
        let is_rest = |it: &&Parameter| matches!(it.passing, Passing::Rest | Passing::NamedRest);
        let lost = self.parameters.iter().filter(is_rest).find(|rest| !new.takes(rest.passing))?;
        (new.parameters.len() < self.parameters.len()).then(|| format!("no longer takes `{}`", lost.name))
    }
}
