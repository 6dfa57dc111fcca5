//! What a file promises to those who use it, and which changes break that promise.
//!
//! Source code, GraphQL and protobuf are each read into a [`Surface`] of named declarations, and one
//! comparison serves them all. OpenAPI is a graph of unnamed schemas, and has its own.

mod compare;
pub mod graphql;
pub mod openapi;
pub mod protobuf;
mod signature;

use std::ops::{Range, RangeInclusive};

#[cfg(test)]
pub use compare::messages;
pub use compare::{Arrivals, breaks, missing_names};
pub use signature::{Parameter, Passing, Returns, Signature};

use crate::text;

/// Every member repeats its owner's name, so a name must be short.
const MAX_NAME_BYTES: usize = 200;

/// A change that can break a user. Either side is empty when it does not exist.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Break {
    pub line: Option<u32>,
    pub message: String,
    pub before: String,
    pub after: String,
}

/// The declarations of one version of a file.
#[derive(Debug, Default)]
pub struct Surface {
    pub source: String,
    pub declarations: Vec<Declaration>,
    /// The parser stumbled, so a declaration may be missing from the list.
    pub has_gaps: bool,
}

#[derive(Debug, Clone)]
pub struct Declaration {
    pub name: String,
    /// The full name of what it is a member of; empty at the top level.
    pub owner: String,
    pub is_public: bool,
    /// Its users must supply it, so adding it breaks them.
    pub is_required: bool,
    pub shape: Shape,
    /// The bytes of the source that are shown for it: a function without its body.
    pub header: Range<usize>,
    pub header_lines: RangeInclusive<u32>,
    /// Where it ends, with its body.
    pub last_line: u32,
}

/// What must stay the same about a declaration, besides that it exists.
#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    Opaque,
    /// Defined elsewhere, as an import is. It may be anything, with any members.
    Alias,
    /// A class with a base, from which it may inherit a member that it no longer declares.
    Derived,
    /// A Ruby class or module. Any file may open it again, so only its members can be said to go.
    Reopenable,
    Callable(Signature),
    /// Any other text is a break.
    Exact(String),
    /// A GraphQL type that the server sends.
    Output(String),
    /// A GraphQL type that the client sends.
    Input(String),
    /// A protobuf field or enum value.
    Numbered {
        number: i32,
        kind: String,
    },
    /// A protobuf message or enum, with the numbers that it has retired.
    Reserving(Vec<RangeInclusive<i32>>),
}

impl Declaration {
    /// A public declaration whose header is all of it.
    pub fn new(owner: &str, name: &str, shape: Shape, header: Range<usize>, lines: RangeInclusive<u32>) -> Self {
        Self {
            name: text::clip(name, MAX_NAME_BYTES).into_owned(),
            owner: text::clip(owner, 4 * MAX_NAME_BYTES).into_owned(),
            is_public: true,
            is_required: false,
            shape,
            header,
            last_line: *lines.end(),
            header_lines: lines,
        }
    }

    pub fn full_name(&self) -> String {
        if self.owner.is_empty() { self.name.clone() } else { format!("{}.{}", self.owner, self.name) }
    }
}

impl Surface {
    /// The header on one line. One that is too long to show is not cut, lest a credential be cut with it.
    fn show(&self, declaration: &Declaration) -> String {
        let header = self.source.get(declaration.header.clone()).filter(|header| header.len() <= 10_000);
        let line = text::one_line(header.unwrap_or(&declaration.name));
        line.replace("( ", "(")
            .replace(", )", ")")
            .replace(" )", ")")
            .trim_end_matches([' ', '{', ':', ';', ',', '='])
            .to_owned()
    }
}
