//! One parser for each tool, or for each format that several tools share.
//!
//! To add one, write its file, declare it here and list it in [`all`].

mod ant;
mod ava;
mod cargo_test;
mod catch;
mod cmake;
mod ctest;
mod diagnostic;
mod directory;
mod docker;
mod dotnet_test;
mod formatter;
mod go_test;
mod googletest;
mod gradle;
mod jasmine;
mod jest;
mod junit;
mod linker;
mod listing;
mod maven;
mod minitest;
mod mocha;
mod node_test;
mod one_liner;
mod phpunit;
mod playwright;
mod pytest;
mod rspec;
mod rustc;
mod scalatest;
mod stack_trace;
mod tally;
mod tap;
mod test_unit;
mod two_liner;
mod unittest;
mod vitest;

/// What nearly every parser needs.
mod prelude {
    pub use super::{Cue, Tool};
    pub use crate::logs::finding::{Draft, Kind};
    pub(in crate::logs) use crate::logs::frames;
    pub use crate::logs::place::{Located, Place};
    pub use crate::logs::scan::Report;
    pub use crate::logs::text::{is_numbered, numbered, starts_with_any};
    pub use crate::logs::window::{Block, Line};
}

use prelude::{Block, Line, Report};

/// A cheap sign that a line, less its prefixes and indentation, may concern a tool.
pub enum Cue {
    Starts(&'static str),
    Ends(&'static str),
    Holds(&'static str),
    /// It starts with a digit.
    Digit,
    /// It starts with a file and a line number.
    Place,
    /// It is nothing but a file and a line number.
    LonePlace,
}

/// A parser. Each step of a log gets a fresh one.
pub trait Tool: Send {
    /// The tool is shown only the lines that have one of these.
    fn cues(&self) -> &'static [Cue];

    /// Reports what starts at `line`. No other tool sees the lines that are returned.
    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>>;
}

/// In the order in which they are asked: the particular before the general. At most 64.
pub fn all() -> Vec<Box<dyn Tool>> {
    vec![
        Box::new(directory::Directory),
        Box::new(tally::Tally),
        Box::new(pytest::Pytest::default()),
        Box::new(unittest::Unittest),
        Box::new(cargo_test::CargoTest::default()),
        Box::new(go_test::GoTest),
        Box::new(vitest::Vitest),
        Box::new(jest::Jest::default()),
        Box::new(playwright::Playwright::default()),
        Box::new(mocha::Mocha::default()),
        Box::new(jasmine::Jasmine),
        Box::new(node_test::NodeTest),
        Box::new(ava::Ava),
        Box::new(tap::Tap),
        Box::new(maven::Maven::default()),
        Box::new(ant::Ant::default()),
        Box::new(gradle::Gradle),
        Box::new(junit::Junit),
        Box::new(scalatest::ScalaTest),
        Box::new(googletest::GoogleTest),
        Box::new(catch::Catch),
        Box::new(ctest::CTest),
        Box::new(dotnet_test::DotnetTest),
        Box::new(minitest::Minitest),
        Box::new(test_unit::TestUnit),
        Box::new(rspec::RSpec::default()),
        Box::new(phpunit::PhpUnit::default()),
        Box::new(rustc::Rustc),
        Box::new(linker::Linker),
        Box::new(cmake::CMake),
        Box::new(docker::Docker),
        Box::new(formatter::Formatter),
        Box::new(listing::Listing),
        Box::new(two_liner::TwoLiner),
        Box::new(one_liner::OneLiner),
        Box::new(stack_trace::StackTrace),
        Box::new(diagnostic::Diagnostic),
    ]
}
