//! Measures the wording test that merges findings, on labelled pairs.
//!
//! Reads lines of `{"a": …, "b": …, "same": true}` from standard input, and prints precision and recall.

use curiam::consensus::cluster::Wording;
use curiam::report::Finding;
use serde::Deserialize;

#[derive(Deserialize)]
struct Pair {
    a: String,
    b: String,
    same: bool,
}

fn main() -> serde_json::Result<()> {
    let wording = |title: String| Wording::of(&Finding { title, ..Finding::default() });
    let (mut pairs, mut same, mut merged, mut rightly_merged) = (0, 0, 0, 0);
    for pair in serde_json::Deserializer::from_reader(std::io::stdin().lock()).into_iter() {
        let pair: Pair = pair?;
        let merges = wording(pair.a).says_the_same(&wording(pair.b));
        pairs += 1;
        same += u32::from(pair.same);
        merged += u32::from(merges);
        rightly_merged += u32::from(merges && pair.same);
    }
    let share = |of: u32| f64::from(rightly_merged) / f64::from(of);
    println!("{pairs} pairs, {same} the same: precision {:.3}, recall {:.3}", share(merged), share(same));
    Ok(())
}
