//! How alike two descriptions of a fault are.

use std::collections::HashMap;

use rust_stemmers::{Algorithm, Stemmer};

use crate::text::regex;

/// A word inside an identifier says less than the whole identifier, or than a word of prose.
const PART_WEIGHT: f64 = 0.5;

const FILLER: &str = "a after all also an and any are as at be because been before being bug but by call called calls \
    can cause caused causes causing code could do does due eg else etc even for from function had has have how if in \
    instead into is issue it its lead leading leads line make makes may method might new no not now of on only or over \
    potential potentially result resulting results should so still such than that the their them then there these they \
    this those to use used uses using via was were what when where which while who will with without would";

/// The weighted terms of one description.
pub struct Terms(HashMap<String, f64>);

impl Terms {
    pub fn of(description: &str) -> Self {
        let stemmer = Stemmer::create(Algorithm::English);
        let mut terms = HashMap::new();
        let words = description.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        for word in words {
            let parts: Vec<&str> = if word.is_ascii() {
                regex!("[A-Z]?[a-z]+|[A-Z]+|[0-9]+").find_iter(word).map(|part| part.as_str()).collect()
            } else {
                vec![word]
            };
            let weight = if parts.len() > 1 { PART_WEIGHT } else { 1.0 };
            if parts.len() > 1 {
                terms.insert(word.to_lowercase(), 1.0);
            }
            for part in parts.iter().map(|part| part.to_lowercase()) {
                if part.len() > 1 && !FILLER.split(' ').any(|filler| filler == part) {
                    let known: &mut f64 = terms.entry(stemmer.stem(&part).into_owned()).or_default();
                    *known = known.max(weight);
                }
            }
        }
        Self(terms)
    }

    pub fn overlap(&self, other: &Self) -> bool {
        self.0.keys().any(|term| other.0.contains_key(term))
    }

    pub fn cosine(&self, other: &Self) -> f64 {
        let dot =
            |a: &Self, b: &Self| a.0.iter().filter_map(|(term, weight)| Some(weight * b.0.get(term)?)).sum::<f64>();
        dot(self, other) / (dot(self, self) * dot(other, other)).sqrt()
    }
}
