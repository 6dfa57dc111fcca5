//! Weighs the signs into one order, and gives each of the best files its reason.

use itertools::Itertools;

use super::RelatedFile;
use super::history::Commits;
use super::scan::Scanned;
use super::signs::{Judge, Sign, Signs};
use super::terms::Terms;

/// From a softmax regression on cases of `bench/related.py`, which measures the result. Those cases ask only
/// for source that changed too, so callees and callers were raised afterwards, and `Source` lowered.
const WEIGHTS: [(Sign, f32); 17] = [
    (Sign::Callee, 1.0),
    (Sign::Caller, 0.6),
    (Sign::Dependent, 0.9),
    (Sign::Importer, 0.9),
    (Sign::Leftover, 1.1),
    (Sign::Twin, 1.5),
    (Sign::SharedName, 0.6),
    (Sign::SharedWord, 2.1),
    (Sign::Density, 2.3),
    (Sign::Namesake, 1.1),
    (Sign::SimilarName, 0.7),
    (Sign::Mentioned, 0.9),
    (Sign::ChangesTogether, 1.6),
    (Sign::Neighbour, 0.5),
    (Sign::Size, 1.0),
    (Sign::Test, 0.3),
    (Sign::Source, 2.0),
];

/// Puts the changed files first and the others in order of rank, and returns the best of those.
pub fn sort(scanned: &mut Vec<Scanned>, terms: &Terms, commits: &Commits, limit: usize) -> Vec<RelatedFile> {
    let (changed, others): (Vec<_>, Vec<_>) = scanned.drain(..).partition(|file| file.is_changed);
    let judge = Judge::new(terms, commits, &others);
    let mut signs = others.iter().map(|file| judge.signs(file)).collect_vec();
    weigh(&mut signs);

    let mut ranked =
        others.into_iter().zip(&signs).map(|(file, signs)| (signs.iter().sum::<f32>(), file, signs)).collect_vec();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let explained = ranked.iter().filter_map(|(_, file, signs)| {
        Some(RelatedFile { path: file.path.clone(), reason: reason(&judge, file, signs)? })
    });
    let best = explained.take(limit).collect();
    *scanned = changed.into_iter().chain(ranked.into_iter().map(|(_, file, _)| file)).collect();
    best
}

/// Each sign counts as a share of its strongest case, so that one set of weights serves changes of any
/// size. A sign that is weak everywhere stays weak.
fn weigh(files: &mut [Signs]) {
    for (sign, weight) in WEIGHTS.map(|(sign, weight)| (sign as usize, weight)) {
        let strongest = files.iter().map(|signs| signs[sign]).fold(0.0, f32::max);
        files.iter_mut().for_each(|signs| signs[sign] = weight * (signs[sign] / (strongest + 0.1)).sqrt());
    }
}

/// The two strongest signs that say something definite, or else a vague one. A file without any is not related.
fn reason(judge: &Judge<'_>, file: &Scanned, signs: &Signs) -> Option<String> {
    let shown = WEIGHTS.iter().map(|(sign, _)| *sign).filter(|sign| signs[*sign as usize] > 0.0);
    let (vague, definite): (Vec<_>, Vec<_>) = shown
        .sorted_by(|a, b| signs[*b as usize].total_cmp(&signs[*a as usize]))
        .partition(|sign| matches!(sign, Sign::Dependent | Sign::SharedName | Sign::SharedWord));
    let reasons = definite.into_iter().filter_map(|sign| judge.describe(sign, file)).take(2).join("; ");
    if reasons.is_empty() { judge.describe(*vague.first()?, file) } else { Some(reasons) }
}
