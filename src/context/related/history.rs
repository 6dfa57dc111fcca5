//! Which files tend to change together with the changed ones.

use foldhash::{HashMap, HashSet};

use crate::context::Subject;

/// As many as a fetch brings. Five hundred found no more files.
const MAX_COMMITS: usize = 200;
/// A commit this many commits ago counts half.
const HALF_LIFE: f32 = 50.0;

/// The paths of each recent commit, newest first, with the changed files under their new names.
pub type Commits = Vec<Vec<String>>;

#[derive(Default, Clone)]
pub struct Habit<'a> {
    /// How much it changed lately, with anything.
    activity: f32,
    /// For each changed file, the share of its commits that changed this file too, added up.
    pub together: f32,
    /// For each changed file, in how many commits.
    pub partners: Vec<(&'a str, usize)>,
}

/// Only what came before the change counts. A history that cannot be read is an empty one.
pub fn read(subject: &Subject) -> Commits {
    let read = subject.base.repo().recent_changes(subject.base.commit(), MAX_COMMITS);
    let mut commits = read.inspect_err(|error| tracing::debug!("no history: {error:#}")).unwrap_or_default();
    let new_names: HashMap<&str, &str> =
        subject.change.to_review().filter_map(|file| Some((&*file.old.as_ref()?.path, file.path()))).collect();
    for path in commits.iter_mut().flatten() {
        if let Some(new_name) = new_names.get(path.as_str()) {
            *path = (*new_name).to_owned();
        }
    }
    commits
}

pub fn habits<'a>(commits: &'a Commits, changed: &HashSet<&str>) -> HashMap<&'a str, Habit<'a>> {
    let weighted = || commits.iter().enumerate().map(|(age, paths)| (1.0 / (1.0 + age as f32 / HALF_LIFE), paths));
    let mut habits: HashMap<&str, Habit<'_>> = HashMap::default();
    for (weight, paths) in weighted() {
        paths.iter().for_each(|path| habits.entry(path).or_default().activity += weight);
    }
    for (weight, paths) in weighted() {
        for partner in paths.iter().filter(|path| changed.contains(path.as_str())) {
            let share = weight / (paths.len() as f32).sqrt() / (1.0 + habits[partner.as_str()].activity);
            for path in paths.iter().filter(|path| !changed.contains(path.as_str())) {
                let habit = habits.entry(path).or_default();
                habit.together += share;
                match habit.partners.iter_mut().find(|(known, _)| known == partner) {
                    Some((_, count)) => *count += 1,
                    None => habit.partners.push((partner, 1)),
                }
            }
        }
    }
    habits
}
