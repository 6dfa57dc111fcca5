use proptest::prelude::*;

use super::*;
use crate::contract::messages;

fn read(path: &str, source: &str) -> Surface {
    surface(path, Language::of(path).unwrap(), &crate::syntax::parse(path, source).unwrap(), source.to_owned())
}

/// Each case is the old code, the new code, and the message; an empty one for no break.
#[track_caller]
fn check(path: &str, cases: &[(&str, &str, &str)]) {
    let outcome = |(old, new, expected): &(&str, &str, &str)| {
        let found = messages(&read(path, old), read(path, new)).join(" ");
        (found != *expected).then(|| format!("{old:?} to {new:?} gave {found:?}"))
    };
    let wrong = cases.iter().filter_map(outcome).join("\n");
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn python() {
    check(
        "pkg/__init__.py",
        &[
            ("def f(a): pass", "", "`f` was removed."),
            ("def f(a): pass", "def f(a, b): pass", "`f` now requires `b`."),
            ("def f(a, b): pass", "def f(c, a, b): pass", "`f` now requires `c`."),
            ("def f(a=1): pass", "def f(a): pass", "`f` now requires `a`."),
            ("def f(a): pass", "def f(b): pass", "`f` no longer takes `a`."),
            ("def f(a, b): pass", "def f(b, a): pass", "`f` takes `b` in the place of `a`."),
            ("def f(a, b=1): pass", "def f(a, *, b=1): pass", "`f` takes `b` only by name."),
            ("def f(**more): pass", "def f(): pass", "`f` no longer takes `**more`."),
            ("def f(): pass", "async def f(): pass", "`f` is now async."),
            ("class A:\n def b(self): pass", "class A: pass", "`A.b` was removed."),
            ("class A:\n def b(self): pass", "", "`A` was removed."),
            ("from .a import b, c", "from .a import b", "`c` was removed."),
            ("def f(a): pass", "@cache\ndef f(\n    a: int,  # why\n    b=1, *, c=2,\n) -> int: pass", ""),
            ("def f(a, /): pass", "def f(b): pass", ""),
            ("def f(*, a, b): pass", "def f(b, a): pass", ""),
            ("def f(a, b=1): pass", "def f(*args, **kwargs): pass", ""),
            ("def _f(): pass\nclass _A:\n def b(self): pass\nfrom os import path", "", ""),
            ("def f(): pass", "with quiet():\n def f(): pass", ""),
            ("def f():\n def inner(): pass", "def f(): pass", ""),
            ("class A:\n def b(self): pass", "from other import A", ""),
            ("class A:\n def b(self): pass", "def __getattr__(name):\n if name == 'A': return B", ""),
            ("def f(): pass", "try:\n f = g\nexcept E:\n pass", ""),
            ("class A:\n def b(self, c): pass", "class A:\n @staticmethod\n def b(c): pass", ""),
            ("class A(B):\n def c(self): super().c()", "class A(B): pass", ""),
        ],
    );
}

#[test]
fn typescript() {
    check(
        "a.ts",
        &[
            ("export function f() {}", "function f() {}", "`f` is no longer public."),
            ("export const f = (a: A) => 1", "export function f(a: A, b: B) {}", "`f` now requires `b`."),
            (
                "function f(a: string) {}\nexport { f }",
                "export function f(a: number) {}",
                "`f` changes the type of `a`.",
            ),
            ("export class A { b(c?: C) {} }", "export class A { b(c: C) {} }", "`A.b` now requires `c`."),
            ("export interface A { b: B; c: C }", "export interface A { b: B }", "`A.c` was removed."),
            ("export enum A { B, C = 1 }", "export enum A { C = 1 }", "`A.B` was removed."),
            ("export { a, b as c } from './x'", "export { a } from './x'", "`c` was removed."),
            ("export function f(a: string) {}", "export const f = (b: string | A, c?: C, d = 1) => {}", ""),
            ("export class A { private b() {} #c = 1 }\nclass D { e() {} }", "export class A {}\nclass D {}", ""),
            ("export class A { b: B }", "export class A { constructor(public b: B) {} }", ""),
            ("export function f(): string {}", "export function f(): void {}", "`f` no longer returns a value."),
            ("export function f(): string {}", "export function f() {}", ""),
            ("export interface A { b: B }", "export type A = { b: B }", ""),
            ("export default function a() {}", "const b = () => 1\nexport default b", ""),
            ("export function f(a: A) {}", "export { f } from './f'", ""),
        ],
    );
}

#[test]
fn javascript() {
    check(
        "a.js",
        &[
            ("exports.f = function (a) {}", "", "`f` was removed."),
            ("function f(a, b) {}\nmodule.exports = { f }", "export const f = a => 1", "`f` no longer takes `b`."),
            ("export function f(a) {}", "export function f(a, options) {}", ""),
        ],
    );
}

#[test]
fn go() {
    check(
        "a.go",
        &[
            ("func F(a int) {}", "func F(a int64) {}", "`F` changes the type of `a`."),
            ("func (a *A[T]) F() int {}", "func (a *A[T]) F() (int, error) {}", "`A.F` returns another type."),
            ("type A struct { B, C int }", "type A struct { B int }", "`A.C` was removed."),
            ("type A interface { B(int) }", "type A interface { B() }", "`A.B` no longer takes `int`."),
            ("const (\nA = 1\nB = 2\n)", "const A = 3", "`B` was removed."),
            ("func F(a int, b int) (error) {}", "func F(c, d int, e ...Option) (err error) {}", ""),
            ("func F() error {}", "func F() {}", "`F` no longer returns a value."),
            ("func F() {}", "func F() error {}", ""),
            ("func F(a interface{}) {}", "func F(a any) {}", ""),
            ("func f() {}\nfunc (a a) F() {}\ntype B struct { c int }", "type B struct {}", ""),
        ],
    );
}

#[test]
fn rust() {
    check(
        "a.rs",
        &[
            ("pub fn f() {}", "pub(crate) fn f() {}", "`f` is no longer public."),
            (
                "impl A { pub fn f(&self, b: u8) {} }",
                "impl A { pub fn f(&self, b: u16) {} }",
                "`A.f` changes the type of `b`.",
            ),
            ("pub enum A { B, C { d: u8 } }", "pub enum A { B }", "`A.C` was removed."),
            ("pub trait A { fn b(); }", "pub trait A { fn b(c: u8); }", "`A.b` now requires `c`."),
            ("pub use a::{b, c::D};", "pub use a::b;", "`D` was removed."),
            ("pub struct A { pub b: u8, c: u8 }", "pub struct A { pub b: i8 }", "`A.b` has another type."),
            ("pub fn f<'a>(a: &'a String) -> io::Result<Bb<'a>> {}", "pub fn f(mut b: &str) -> Result<Bb<'_>> {}", ""),
            ("pub fn f() -> u8 {}", "pub fn f() {}", "`f` no longer returns a value."),
            ("pub fn f() -> () {}", "pub fn f() {}", ""),
            ("pub fn f() -> u8 {}", "pub fn f() -> impl Display {}", ""),
            ("pub fn f(a: &Path) {}", "pub fn f(a: impl AsRef<Path>) {}", ""),
            ("impl Aa { pub fn new() -> Aa {} }", "impl Aa { pub const fn new() -> Self {} }", ""),
            (
                "#[doc(hidden)]\npub fn f() {}\nmod m { pub fn g() {} }\nstruct A;\nimpl A { pub fn h() {} }",
                "struct A;",
                "",
            ),
        ],
    );
}

#[test]
fn java() {
    check(
        "A.java",
        &[
            (
                "public class A { public void b(int c) {} }",
                "public class A { void b(int c) {} }",
                "`A.b` is no longer public.",
            ),
            ("public interface A { int b(); }", "public interface A { long b(); }", "`A.b` returns another type."),
            (
                "public class A { public A() {} public A(int b) {} }",
                "public class A { public A() {} }",
                "`A.A` lost an overload.",
            ),
            ("public class A { public int b = 1; }", "public class A {}", "`A.b` was removed."),
            ("public interface A { int b(); }", "public interface A { void b(); }", "`A.b` no longer returns a value."),
            ("public interface A { void b(); }", "public interface A { int b(); }", ""),
            ("public enum A { B, C }", "public enum A { B }", "`A.C` was removed."),
            (
                "public class A { public void b(java.util.List<Cc> c) {} }",
                "public class A { public void b() {} public void b(final @Nullable List< Cc > d) {} }",
                "",
            ),
            ("public class A { @Override public String toString() {} void b() {} }", "public class A {}", ""),
        ],
    );
}

#[test]
fn c_sharp() {
    check(
        "A.cs",
        &[
            (
                "namespace N { public class A { public int B { get; } } }",
                "namespace N;\npublic class A {}",
                "`A.B` was removed.",
            ),
            (
                "public class A { public int B(int c) => 1; }",
                "public class A { public long B(int c) => 1; }",
                "`A.B` returns another type.",
            ),
            (
                "public class A { public void B(string c) {} }",
                "public class A { public void B(string? c, int d = 1, params int[] e) {} }",
                "",
            ),
            ("internal class A { public void B() {} }", "", ""),
        ],
    );
}

#[test]
fn ruby() {
    check(
        "a.rb",
        &[
            ("class A\n def b(c) end\nend", "class A\n def b(c, d:) end\nend", "`A.b` now requires `d`."),
            ("class A\n def b; end\nend", "class A\n private\n def b; end\nend", "`A.b` is no longer public."),
            ("module A\n def self.b; end\nend", "", "`A.b` was removed."),
            ("class A\n def b(c) end\nend", "class A\n def b(d, e = 1, f: 2, &g) end\nend", ""),
            ("class A\n def b; supervisor; end\nend", "class A\nend", "`A.b` was removed."),
            ("class A\n def b; super; end\nend", "class A\nend", ""),
            ("class A\n def b; end\nend", "class A\n memoize def b; end\nend", ""),
            ("class A\n def b; end\nend", "class A\n private def b; end\nend", "`A.b` is no longer public."),
            ("class A\n def b; end\nend", "class A\n if old?\n def b; end\n else\n def b; end\n end\nend", ""),
            ("class A\n def b; end\nend", "class A\n private\n public def b; end\nend", ""),
            ("class A\n def b; end\n def c; end\n private :c\nend", "class A\n attr_reader :b\nend", ""),
        ],
    );
}

#[test]
fn c_and_cpp() {
    check(
        "a.h",
        &[
            ("#ifndef A\nint *f(void);\n#endif", "#ifndef A\nint *f(int a);\n#endif", "`f` now requires `a`."),
            ("class A { void b(); public: void c(); };", "class A {};", "`A.c` was removed."),
            ("void f(char *a, Bb b);", "void f(const char* name, const Bb &b, int c = 1);", ""),
            ("int f();", "void f();", "`f` no longer returns a value."),
            ("char f();", "char *f();", "`f` returns another type."),
            ("void *f();", "void f();", "`f` no longer returns a value."),
            ("void f(int a);", "void f(int a, ...);", ""),
            ("void f(int a);", "template <class... As> void f(int a, As&&... more);", ""),
            ("void f(int a);", "#define f(a) g(a, 0)\n", ""),
        ],
    );
}

#[test]
fn a_header_is_shown_on_one_line_without_its_body() {
    let old = read("a.py", "def f(\n    a,\n    b=1,\n):\n    # why\n    return a\n");
    let found = crate::contract::breaks(&old, &Surface::default(), &Default::default(), |_| true);
    assert_eq!(found[0].before, "def f(a, b=1)");
}

#[test]
fn deep_nesting_is_not_followed() {
    let nested = format!("{}{}", "class A;".repeat(20_000), "end;".repeat(20_000));
    assert!(read("a.rb", &nested).declarations.len() <= MAX_DEPTH);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_text_breaks_against_itself(
        source in "(def |class |export |pub |fn |func |public |int |end|é|[ab(){}:,;=*\n ]){0,30}",
        path in proptest::sample::select(&["a.py", "a.ts", "a.rs", "a.go", "a.java", "a.cs", "a.rb", "a.h"][..]),
    ) {
        prop_assert_eq!(messages(&read(path, &source), read(path, &source)), [""; 0]);
    }
}
