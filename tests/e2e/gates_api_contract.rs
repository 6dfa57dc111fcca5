use crate::gates_support::{SETTINGS, access_key, changed, gate, gating, items, review};

const PETS: &str = "\
openapi: 3.0.3
paths:
  /pets:
    get:
      responses:
        200:
          content:
            application/json:
              schema: { type: array, items: { $ref: '#/components/schemas/Pet' } }
components:
  schemas:
    Pet:
      properties:
        age: { type: integer }
        mother: { $ref: '#/components/schemas/Pet' }
";

#[test]
fn breaks_in_schemas_and_signatures_block_when_the_gate_is_gated() {
    let proto = |number: u32| format!("syntax = \"proto3\";\nmessage Pet {{\n  int32 age = {number};\n}}\n");
    let repo = changed(
        &[
            (SETTINGS, &gating("api_contract")),
            ("docs/api_spec.yaml", PETS),
            ("pets.graphql", "type Pet {\n  age: Int\n  name: String\n}\n"),
            ("pets.proto", &proto(1)),
            ("pets.py", "def feed(\n    pet,\n):\n    pass\n"),
        ],
        &[
            ("docs/api_spec.yaml", &PETS.replace("integer", "string")),
            ("pets.graphql", "type Pet {\n  age: Int\n}\n"),
            ("pets.proto", &proto(2)),
            ("pets.py", "def feed(\n    pet,\n    food,\n):\n    pass\n"),
        ],
    );

    assert_eq!(
        items(&gate(&repo, "api_contract", &[], 1)),
        [
            "docs/api_spec.yaml In the 200 response of `GET /pets`, `[].age` has another type.",
            "pets.graphql `Pet.name` was removed.",
            "pets.proto:3 `Pet.age` has another number.",
            "pets.py:1 `feed` now requires `food`.",
        ]
    );
    review(&repo, &["--format", "markdown"]).says("| `int32 age = 1` | `int32 age = 2` |");
}

#[test]
fn the_table_shows_both_sides_safely() {
    let key = access_key();
    let old = format!("def connect(host: A | B, key='{key}', note='`<b>@all'):\n    pass\n");
    let repo = changed(&[("net.py", &old)], &[("net.py", "def connect():\n    pass\n")]);

    let summary = review(&repo, &["--format", "markdown"]).exits(0).stdout;

    let gates = &summary[summary.find("#### Gates").unwrap()..summary.find("<details").unwrap()];
    insta::assert_snapshot!(gates, @r"
    #### Gates

    - **api_contract: fail** (advisory)

      | Change | Before | After |
      |---|---|---|
      | `net.py:1`: `connect` no longer takes `host`. | ``def connect(host: A \| B, key='[REDACTED]', note='`<b>@all')`` | `def connect()` |

    - Passed: secrets, conflict_markers, syntax, visual, coverage
    ");
    assert!(!review(&repo, &["--format", "json"]).stdout.contains(&key));
    review(&repo, &[]).says("    + def connect()");
}

#[test]
fn what_moved_or_was_renamed_is_compared_in_its_new_place() {
    let (feed, walk) = ("def feed(pet):\n    pass\n", "def walk(pet):\n    pass\n");
    let kennel = "class Kennel:\n    def open(self):\n        return 'the door is open now'\n";
    let repo = changed(
        &[("pets.py", &format!("{feed}{walk}")), ("care.py", "import os\n"), ("old.py", kennel), ("api.yaml", PETS)],
        &[("pets.py", "from care import feed\n"), ("care.py", &format!("import os\n{feed}{walk}"))],
    );
    let converted = r#"{ "openapi": "3.1.0", "paths": { "/pets": { "get": { "responses": { "200": { "content": { "*/*": {} } } } } } } }"#;
    repo.rename("old.py", "new.py").remove("api.yaml").commit("Move", &[("api.json", converted)]);
    assert_eq!(gate(&repo, "api_contract", &[], 0)["result"], "pass");

    repo.remove("new.py").commit("Break", &[("care.py", &format!("{feed}def walk(pet, lead):\n    pass\n"))]);
    assert_eq!(
        items(&gate(&repo, "api_contract", &[], 0)),
        ["old.py `Kennel` was removed.", "pets.py `walk` now requires `lead`."]
    );
}

#[test]
fn a_method_that_a_new_base_class_holds_is_still_there() {
    let method = "    def open(self):\n        pass\n";
    let repo = changed(
        &[("a.py", &format!("class Kennel:\n{method}"))],
        &[("a.py", &format!("class House:\n{method}class Kennel(House):\n    pass\n"))],
    );

    assert_eq!(gate(&repo, "api_contract", &[], 0)["result"], "pass");
}

#[test]
fn only_what_users_can_reach_is_a_promise() {
    let (python, rust) = ("def gone():\n    pass\n", "pub fn gone() {}\npub fn passed_on() {}\n");
    let private = [
        ("tests/helpers.py", python),
        ("pkg/_impl.py", python),
        ("listed.py", "import os\n__all__ = ['other']\ndef gone():\n    pass\n"),
        ("internal/a.go", "package a\nfunc Gone() {}\n"),
        ("src/main/java/org/internal/A.java", "public class A {}\n"),
        ("cmd/a.go", "package main\nfunc Gone() {}\n"),
        ("web/src/a.ts", "export function gone() {}\n"),
        ("tool/src/util.rs", rust),
        ("lib/src/hidden.rs", rust),
    ];
    let roots = [
        ("web/package.json", "{ \"private\": true }"),
        ("tool/src/main.rs", "pub mod util;\n"),
        ("lib/src/lib.rs", "mod hidden;\npub use hidden::passed_on;\n"),
    ];
    let repo = changed(&[&private[..], &roots].concat(), &private.map(|(path, _)| (path, "\n")));

    assert_eq!(items(&gate(&repo, "api_contract", &[], 0)), ["lib/src/hidden.rs `passed_on` was removed."]);
}

#[test]
fn an_alias_bomb_makes_the_gate_unavailable_and_is_still_valid_yaml() {
    let levels = (1..40).map(|level| format!("x{level}: &x{level} [*x{0}, *x{0}, *x{0}]\n", level - 1));
    let bomb = format!("{PETS}x0: &x0 [a]\n{}", levels.collect::<String>());
    let repo = changed(&[(SETTINGS, &gating("api_contract")), ("api.yaml", PETS)], &[("api.yaml", &bomb)]);

    let contract = gate(&repo, "api_contract", &[], 3);

    assert_eq!(contract["result"], "unavailable");
    assert!(contract["note"].as_str().unwrap().contains("api.yaml (malformed, or past a limit"), "{contract}");
    assert_eq!(gate(&repo, "syntax", &[], 3)["result"], "pass");
}

#[test]
fn source_that_no_longer_parses_has_lost_nothing() {
    let repo = changed(&[("a.py", "def f(a):\n    pass\n")], &[("a.py", "def f(a\n    pass\n")]);

    assert_eq!(gate(&repo, "api_contract", &[], 0)["note"], "could not read a.py (it no longer parses)");
}
