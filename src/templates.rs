//! Every prompt and comment body, embedded from `templates/`.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    let mut engine = Environment::new();
    engine.set_syntax(syntax.expect("the default delimiters are valid"));
    engine.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_loader(|name| Ok(source(name).map(str::to_owned)));
    engine
});

/// A template's text as it stands, for those that have no placeholders.
pub fn source(name: &str) -> Option<&'static str> {
    FILES.get_file(name)?.contents_utf8()
}

/// # Panics
/// On a fault in the template. Templates are part of the program, and values are never evaluated.
pub fn render(name: &str, values: impl Serialize) -> String {
    let rendered = ENGINE.get_template(name).and_then(|template| template.render(Serde(values)));
    rendered.unwrap_or_else(|error| panic!("template {name}: {error:#}")).trim().to_owned()
}
