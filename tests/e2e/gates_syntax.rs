use crate::gates_support::{SETTINGS, changed, gate, gating, items};

#[test]
fn a_file_that_stops_parsing_blocks_when_the_gate_is_gated() {
    let repo = changed(
        &[
            (SETTINGS, &gating("syntax")),
            ("a.json", "{\n  \"a\": 1\n}\n"),
            ("b.yml", "a: 1\n"),
            ("c.toml", "a = 1\n"),
            ("d.py", "import os\n\ndef f():\n    pass\n"),
            ("e.c", "int f(void) {\n  return 1;\n}\n"),
        ],
        &[
            ("a.json", "{\n  \"a\": 1,\n}\n"),
            ("b.yml", "a: 1\nb: c: d\n"),
            ("c.toml", "a = 1\nb = \n"),
            ("d.py", "import os\n\ndef f(:\n    pass\n"),
            ("e.c", "int f(void) {\n  if (1) {\n  return 1;\n}\n"),
        ],
    );

    let items = items(&gate(&repo, "syntax", &[], 1));

    let places: Vec<_> = items.iter().map(|item| item.split(' ').next().unwrap()).collect();
    assert_eq!(places, ["a.json:3", "b.yml:2", "c.toml:2", "d.py:3", "e.c:2"]);
    assert_eq!(items[4], "e.c:2 This file parsed before the change, and does not now: a `{` is never closed.");
}

#[test]
fn what_may_be_the_parsers_fault_or_was_never_valid_passes() {
    let repo = changed(
        &[
            ("tsconfig.json", "{}\n"),
            ("tool.json", "// mine\n{}\n"),
            ("broken.py", "def f(:\n"),
            ("values.yaml", "a: 1\n"),
            ("macro.c", "int a;\n"),
            ("open.go", "package a\n"),
            ("saved.json", "{}\n"),
            ("tests/fixtures/bad.json", "{}\n"),
        ],
        &[
            ("tsconfig.json", "{ /* why */ \"a\": 1, }\n"),
            ("tool.json", "// mine\n{ \"a\": 1 }\n"),
            ("broken.py", "def f(:\ndef g(:\n"),
            ("values.yaml", "{{- if .on }}\na: 1\n{{- end }}\n"),
            ("macro.c", "int a;\nBEGIN API(int) f(unsigned OF((b, c))) NOTHROW { each(x in y) z END }\n"),
            ("open.go", "package a\ntype A[T any] = B[T]"),
            ("saved.json", "\u{feff}{\r\n}\r\n"),
            ("tests/fixtures/bad.json", "{\n"),
        ],
    );

    assert_eq!(gate(&repo, "syntax", &[], 0)["result"], "pass");
}

#[test]
fn json_that_had_comments_is_still_judged() {
    let repo = changed(&[("tool.json", "// mine\n{}\n")], &[("tool.json", "// mine\n{ \"a\": }\n")]);

    assert_eq!(gate(&repo, "syntax", &[], 0)["result"], "fail");
}

#[test]
fn a_file_past_a_limit_is_named_and_never_passes() {
    let before = [(SETTINGS, &*gating("syntax")), ("deep.js", "a;\n"), ("fine.js", "a;\n")];
    let repo = changed(&before, &[("deep.js", &"[\n".repeat(50_000))]);

    let alone = gate(&repo, "syntax", &[], 3);
    assert_eq!(alone["result"], "unavailable");
    assert_eq!(alone["note"], "could not read deep.js (too large or too deeply nested)");

    repo.commit("More", &[("fine.js", "b;\n")]);
    assert_eq!(gate(&repo, "syntax", &[], 3)["result"], "partial");
}
