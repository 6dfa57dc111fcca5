use curiam_testkit::{Curiam, GitHub, Model, Reply, Repo, Value};
use serde_json::json;

use crate::support::BINARY;

const PRICE: &str = "\
from tax import tax_rate


def net_price(order):
    if order.is_free:
        return 0
    total = 0
    for item in order.items:
        total += item.price
    total -= order.discount
    return total * tax_rate(order)
";

/// A shop whose branch `change` is checked out, with `more` files on both branches.
fn shop(more: &[(&str, &str)]) -> Repo {
    let repo = Repo::with(&[
        ("price.py", PRICE),
        ("tax.py", "def unrelated():\n    pass\n\n\ndef tax_rate(order):\n    return RATES[order.country]\n"),
        ("web/checkout.py", "def pay(basket):\n    amount = net_price(basket)\n    charge(amount)\n"),
        ("tests/test_price.py", "def test_free():\n    assert net_price(FREE) == 0\n"),
        ("weather.py", "def forecast():\n    return 'rain'\n"),
    ]);
    repo.commit("More", more);
    repo.branch("change");
    repo.commit("Round", &[("price.py", &PRICE.replace("total * tax_rate(order)", "round(total * tax_rate(order))"))]);
    repo
}

fn context(repo: &Repo, args: &[&str]) -> Curiam {
    Curiam::cli(BINARY, &["context", "--base", "main"]).args(args).in_repo(repo)
}

fn report(repo: &Repo) -> Value {
    context(repo, &["--head", "HEAD", "--format", "json"]).run().exits(0).report()
}

fn paths<'a>(report: &'a Value, list: &str) -> Vec<&'a str> {
    let mut paths: Vec<&str> = report[list].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap()).collect();
    paths.sort_unstable();
    paths
}

#[track_caller]
fn field<'a>(report: &'a Value, list: &str, path: &str, name: &str) -> &'a str {
    let entry = report[list].as_array().unwrap().iter().find(|it| it["path"] == path);
    entry.unwrap_or_else(|| panic!("no {path} in {list}: {report:#}"))[name].as_str().unwrap()
}

#[test]
fn callees_callers_and_tests_are_related_and_nothing_else() {
    let report = report(&shop(&[]));

    assert_eq!(report["version"], 1);
    assert_eq!(report["cohorts"], json!([["price.py"]]));
    assert_eq!(paths(&report, "related"), ["tax.py", "tests/test_price.py", "web/checkout.py"]);
    assert!(field(&report, "related", "tax.py", "reason").contains("defines `tax_rate`"));
    assert!(field(&report, "related", "web/checkout.py", "reason").contains("`net_price`"));
    assert!(field(&report, "related", "tests/test_price.py", "reason").contains("tests price.py"));
}

#[test]
fn excerpts_begin_with_what_the_diff_leaves_out_of_the_changed_function() {
    let report = report(&shop(&[]));

    assert_eq!(report["excerpts"][0]["path"], "price.py");
    assert_eq!(
        report["excerpts"][0]["text"],
        "@@\n4  def net_price(order):\n5      if order.is_free:\n6          return 0\n7      total = 0\n"
    );
    assert_eq!(
        field(&report, "excerpts", "tax.py", "text"),
        "@@\n5  def tax_rate(order):\n6      return RATES[order.country]\n"
    );
    assert!(field(&report, "excerpts", "web/checkout.py", "text").contains("3      charge(amount)"));
}

#[test]
fn a_caller_that_a_rename_missed_comes_first() {
    let repo = Repo::with(&[
        ("store.go", "package app\n\nfunc LoadUser(id int) User {\n\treturn users[id]\n}\n"),
        ("api/show.go", "package api\n\nfunc show(id int) {\n\tprint(app.LoadUser(id))\n}\n"),
        ("cache.go", "package app\n\nvar users = []User{}\n"),
    ]);
    repo.branch("change");
    repo.commit("Rename", &[("store.go", &repo.read("store.go").replace("LoadUser", "FindUser"))]);

    let report = report(&repo);

    assert_eq!(report["related"][0]["path"], "api/show.go");
    assert!(field(&report, "excerpts", "api/show.go", "reason").starts_with("still names `LoadUser`"));
}

#[test]
fn a_twin_of_a_fixed_line_is_shown_in_a_language_without_a_grammar() {
    let code =
        |name: &str| format!("function {name}(rows)\n  local last = rows[row_count(rows) + 1]\n  return last\nend\n");
    let repo = Repo::with(&[("a.lua", &code("newest")), ("b.lua", &code("oldest"))]);
    repo.branch("change");
    repo.commit("Fix", &[("a.lua", &code("newest").replace(" + 1", ""))]);

    let report = report(&repo);

    assert_eq!(field(&report, "excerpts", "b.lua", "reason"), "has a line that the change removes elsewhere");
    assert!(field(&report, "excerpts", "b.lua", "text").ends_with("3    return last\n4  end\n"));
}

/// Nothing but their history links `engine.py` and `deploy/values.yml`.
fn repo_with_a_habit() -> Repo {
    let repo = Repo::with(&[("weather.py", "rain = 1\n")]);
    for number in 1..=3 {
        repo.commit(
            "Both",
            &[("engine.py", &format!("a = {number}\n")), ("deploy/values.yml", &format!("b: {number}\n"))],
        );
    }
    repo.branch("change");
    repo.commit("One", &[("engine.py", "a = 4\n")]);
    repo
}

#[test]
fn files_that_changed_together_are_related_as_far_as_the_history_goes() {
    let repo = repo_with_a_habit();
    let shallow = Repo::cloned(&format!("file://{}", repo.path().display()), &["--depth=2"]);
    shallow.git(&["branch", "main", "HEAD^"]);

    assert_eq!(
        field(&report(&repo), "related", "deploy/values.yml", "reason"),
        "changed with engine.py in 3 recent commits"
    );
    assert_eq!(report(&shallow)["related"], json!([]));
}

#[test]
fn a_pull_request_has_history_without_a_checkout() {
    let github = GitHub::start(&repo_with_a_habit());
    let pr = github.open_pull("change").to_string();

    let report =
        Curiam::cli(BINARY, &["context", "--pr", &pr, "--format", "json"]).github(&github).run().exits(0).report();

    assert_eq!(paths(&report, "related"), ["deploy/values.yml"]);
}

#[test]
fn files_that_are_set_aside_are_never_related() {
    let call = "def use(order):\n    return net_price(order)\n";
    let repo = shop(&[
        (".github/curiam.toml", "ignore = ['old/**']\n"),
        ("web/.gitattributes", "made.py linguist-generated\n"),
        ("web/made.py", call),
        ("old/use.py", call),
        ("vendor/use.py", call),
        ("pnpm-lock.yaml", "net_price: 1\n"),
        ("stub.py", &format!("# Generated by a tool. DO NOT EDIT.\n{call}")),
        ("binary.py", &format!("\0{call}")),
        ("bundle.js", &"net_price(a);".repeat(5_000)),
    ]);

    let report = report(&repo);

    assert_eq!(paths(&report, "related"), ["tax.py", "tests/test_price.py", "web/checkout.py"]);
    assert_eq!(paths(&report, "excerpts"), ["price.py", "tax.py", "tests/test_price.py", "web/checkout.py"]);
}

#[test]
fn credentials_are_hidden_and_line_endings_make_no_difference() {
    let token = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    let repo = shop(&[("tax.py", &format!("\u{feff}def tax_rate(order):\r\n    return ask('{token}')\r\n"))]);

    let report = report(&repo);

    assert_eq!(
        field(&report, "excerpts", "tax.py", "text"),
        "@@\n1  def tax_rate(order):\n2      return ask('[REDACTED]')\n"
    );
}

#[test]
fn huge_nested_and_malformed_source_leaves_the_rest_intact() {
    let repo = shop(&[
        ("huge.py", &"a = 1\n".repeat(400_000)),
        ("nested.js", "a\n"),
        ("broken.rs", "a\n"),
        ("chain.py", "a\n"),
    ]);
    repo.commit(
        "Odd",
        &[
            ("huge.py", &("a = 1\n".repeat(400_000) + "b = 2\n")),
            ("nested.js", &"[\n".repeat(20_000)),
            ("broken.rs", &"fn ) { \"é <<\n".repeat(3_000)),
            ("chain.py", &format!("a = (\n{})\n", " b +\n".repeat(10_000))),
        ],
    );

    let report = report(&repo);

    assert_eq!(report["notices"], json!(["Too large to show the code around the changed lines: huge.py."]));
    assert!(field(&report, "excerpts", "tax.py", "text").contains("def tax_rate"));
}

#[test]
fn a_file_that_cannot_be_read_costs_only_a_notice() {
    let repo = shop(&[]);
    let id = repo.git(&["rev-parse", "HEAD:tax.py"]);
    repo.remove(&format!(".git/objects/{}/{}", &id[..2], &id[2..]));

    let report = report(&repo);

    assert_eq!(report["notices"], json!(["The search for related code could not read 1 file."]));
    assert_eq!(paths(&report, "related"), ["tests/test_price.py", "web/checkout.py"]);
}

#[test]
fn excerpts_keep_to_their_budget() {
    let function = |number: usize, value: &str| {
        format!("def step_{number}():\n{}    return {value}\n\n\n", "    log('a line of some length')\n".repeat(40))
    };
    let file = |value: &str| (0..100).map(|number| function(number, value)).collect::<String>();
    let repo = Repo::with(&[("steps.py", &file("1"))]);
    repo.branch("change").commit("Two", &[("steps.py", &file("2"))]);

    let shown = field(&report(&repo), "excerpts", "steps.py", "text").len();

    assert!((20_000..=24_000).contains(&shown), "{shown}");
}

#[test]
fn the_working_tree_is_shown_as_text_or_markdown() {
    let repo = shop(&[]);
    repo.write("weather.py", "def forecast():\n    return 'sun'\n");

    context(&repo, &[]).run().exits(0).says("  price.py, weather.py").says("  tax.py: defines `tax_rate`");
    context(&repo, &["--format", "markdown"]).run().exits(0).says("## Related files").says("```\n@@\n5  def tax_rate");
    context(&repo, &["--head", "main"]).run().exits(0).says("The change has no file to review.");
    context(&repo, &["--format", "sarif"]).run().exits(2).says("no SARIF form");
}

#[test]
fn find_symbol_gives_the_definition_and_then_the_uses() {
    let model = Model::start(|request| match (request.task.as_str(), request.turn) {
        ("findings", 1) => Reply::call("find_symbol", json!({ "name": "tax.tax_rate()" })),
        ("findings", _) => Reply::findings(&[]),
        _ => Reply::walkthrough("Rounds."),
    });
    let repo = shop(&[("a.md", "Call tax_rate first.\n"), ("rates.py", "old_tax_rate = 1\n")]);

    Curiam::cli(BINARY, &["review", "--base", "main", "--level", "light"]).in_repo(&repo).model(&model).run().exits(0);

    assert_eq!(
        model.requests_for("findings")[1].tool_results()[0],
        "Defined in tax.py, lines 5 to 6:\n@@\n5  def tax_rate(order):\n6      return RATES[order.country]\n\n\
         Named in:\nprice.py:1: from tax import tax_rate\n\
         price.py:11 (in net_price): return round(total * tax_rate(order))\na.md:1: Call tax_rate first."
    );
}

#[test]
fn a_docstring_is_not_taken_for_code() {
    let code = |word: &str| {
        format!("def show():\n    \"\"\"Like this:\n\n    class {word}:\n    \"\"\"\n{}", "    pass\n".repeat(9))
    };
    let repo = Repo::with(&[("a.py", &code("Basket")), ("b.py", "basket = Basket()\n")]);
    repo.branch("change").commit("Reword", &[("a.py", &code("Cart"))]);

    assert_eq!(report(&repo)["excerpts"], json!([]));
}
