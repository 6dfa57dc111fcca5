//! Who may do what.

use std::collections::BTreeMap;

/// A person's permission on the repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    None,
    Read,
    Triage,
    Write,
    Maintain,
    Admin,
}

/// A key of a workflow's `permissions`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Actions,
    Checks,
    Contents,
    Issues,
    Metadata,
    PullRequests,
    Statuses,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    None,
    Read,
    Write,
}

/// An identity and its permissions. It starts with all of them.
#[derive(Clone, Debug)]
pub struct Token {
    pub login: String,
    otherwise: Access,
    grants: BTreeMap<Scope, Access>,
}

impl Token {
    /// `GITHUB_TOKEN`, which acts as `github-actions[bot]`.
    pub fn workflow() -> Self {
        Self::app("github-actions")
    }

    /// An installation token, which acts as `slug[bot]`.
    pub fn app(slug: &str) -> Self {
        Self::personal(&format!("{slug}[bot]"))
    }

    /// A person's token. It can do no more than their [`Role`] allows.
    pub fn personal(login: &str) -> Self {
        Self { login: login.to_owned(), otherwise: Access::Write, grants: BTreeMap::new() }
    }

    /// What a fork's or Dependabot's run gets.
    pub fn read_only(mut self) -> Self {
        self.otherwise = Access::Read;
        self
    }

    /// Like a `permissions` block: whatever is not named is lost.
    pub fn only(mut self, grants: &[(Scope, Access)]) -> Self {
        self.otherwise = Access::None;
        self.grants = grants.iter().copied().collect();
        self
    }

    pub fn with(mut self, scope: Scope, access: Access) -> Self {
        self.grants.insert(scope, access);
        self
    }

    pub(super) fn is_personal(&self) -> bool {
        !is_bot(&self.login)
    }

    pub(super) fn allows(&self, role: Role, scope: Scope, access: Access) -> bool {
        let granted = *self.grants.get(&scope).unwrap_or(&self.otherwise);
        let needed_role = match (scope, access) {
            (Scope::Issues | Scope::PullRequests, _) | (_, Access::Read) => Role::Read,
            _ => Role::Write,
        };
        (scope == Scope::Metadata || granted >= access) && (!self.is_personal() || role >= needed_role)
    }
}

pub(super) fn is_bot(login: &str) -> bool {
    login.ends_with("[bot]")
}
