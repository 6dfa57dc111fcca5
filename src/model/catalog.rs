//! Windows and list prices, checked against LiteLLM 1.116's price list.
//! `[models]` in the settings corrects or adds to them.

use super::{ModelId, Provider, Tokens};
use crate::report::Usage;
use crate::settings::{ModelSettings, Price};

const UNKNOWN_CONTEXT: usize = 128_000;
/// Ollama sets memory aside for the whole window, so a laptop cannot afford the usual assumption.
const OLLAMA_CONTEXT: usize = 32_768;
const CACHE_WRITE_FACTOR: f64 = 1.25;
/// What Bedrock adds for Claude, unless requests may go to any region.
const REGIONAL_FACTOR: f64 = 1.1;

/// What `max-cost` counts for a model that is not listed, and for one that is named like a big maker's.
const UNKNOWN_PRICE: Price = Price { input: 1.0, cached: None, output: 1.0 };
const UNKNOWN_FRONTIER_PRICE: Price = Price { input: 5.0, cached: Some(0.5), output: 25.0 };

/// The name, the most input tokens, and dollars for a million tokens: input, cached input, output.
type Listing = (&'static str, usize, f64, f64, f64);

const LISTINGS: &[Listing] = &[
    ("claude-fable-5-2", 1_000_000, 8.0, 0.2, 40.0),
    ("claude-fable-5-1", 1_000_000, 10.0, 0.25, 50.0),
    ("claude-fable-5", 1_000_000, 10.0, 1.0, 50.0),
    ("claude-mythos-5-2", 1_000_000, 8.0, 0.2, 40.0),
    ("claude-mythos-5-1", 1_000_000, 10.0, 0.25, 50.0),
    ("claude-mythos-5", 1_000_000, 10.0, 1.0, 50.0),
    ("claude-opus-5-6", 1_000_000, 4.0, 0.2, 20.0),
    ("claude-opus-5-5", 1_000_000, 4.0, 0.2, 20.0),
    ("claude-opus-5", 1_000_000, 5.0, 0.5, 25.0),
    ("claude-opus-4-8", 1_000_000, 5.0, 0.5, 25.0),
    ("claude-opus-4-7", 1_000_000, 5.0, 0.5, 25.0),
    ("claude-opus-4-6", 1_000_000, 5.0, 0.5, 25.0),
    ("claude-opus-4-5", 200_000, 5.0, 0.5, 25.0),
    ("claude-sonnet-5-6", 1_000_000, 2.0, 0.1, 10.0),
    ("claude-sonnet-5-5", 1_000_000, 2.0, 0.2, 10.0),
    ("claude-sonnet-5", 1_000_000, 2.0, 0.2, 10.0),
    ("claude-sonnet-4-6", 1_000_000, 3.0, 0.3, 15.0),
    ("claude-haiku-5-5", 1_000_000, 0.1, 0.01, 0.5),
    ("claude-haiku-4-5", 200_000, 1.0, 0.1, 5.0),
    ("gpt-6.3-astra", 922_000, 8.0, 0.4, 40.0),
    ("gpt-6.2-astra", 922_000, 8.0, 0.4, 40.0),
    ("gpt-6-astra", 922_000, 10.0, 1.0, 50.0),
    ("gpt-6.2-sol", 922_000, 2.0, 0.1, 10.0),
    ("gpt-6.1-sol", 922_000, 2.0, 0.1, 10.0),
    ("gpt-6-sol", 922_000, 2.0, 0.2, 10.0),
    ("gpt-6.1-terra", 922_000, 1.0, 0.05, 5.0),
    ("gpt-6-luna", 922_000, 0.1, 0.01, 0.5),
    ("gpt-5.6", 922_000, 5.0, 0.5, 30.0),
    ("gpt-5.6-terra", 922_000, 2.0, 0.2, 12.0),
    ("gpt-5.6-luna", 922_000, 0.2, 0.02, 1.2),
    ("gpt-5.5", 1_000_000, 5.0, 0.5, 30.0),
    ("gpt-5.5-pro", 1_000_000, 30.0, 30.0, 180.0),
    ("gpt-5.4", 1_000_000, 2.5, 0.25, 15.0),
    ("gpt-5.4-pro", 1_000_000, 30.0, 30.0, 180.0),
    ("gpt-5.4-mini", 272_000, 0.75, 0.075, 4.5),
    ("gpt-5.4-nano", 272_000, 0.2, 0.02, 1.25),
    ("gpt-5.2", 272_000, 1.75, 0.175, 14.0),
    ("gpt-5.2-pro", 272_000, 21.0, 21.0, 168.0),
    ("gpt-5.1", 272_000, 1.25, 0.125, 10.0),
    ("gpt-4.1", 1_000_000, 2.0, 0.5, 8.0),
    ("gpt-4.1-mini", 1_000_000, 0.4, 0.1, 1.6),
    ("gpt-4o", 128_000, 2.5, 1.25, 10.0),
    ("gpt-4o-mini", 128_000, 0.15, 0.075, 0.6),
    ("gemini-4-argon", 1_000_000, 4.0, 0.2, 20.0),
    ("gemini-4-carbon", 1_000_000, 4.0, 0.2, 20.0),
    ("gemini-4-neon", 1_000_000, 3.0, 0.15, 15.0),
    ("gemini-4-hydrogen", 1_000_000, 1.5, 0.075, 7.5),
    ("gemini-3.8-flash", 1_000_000, 1.5, 0.15, 7.5),
    ("gemini-3.5-flash", 1_000_000, 1.5, 0.15, 9.0),
    ("gemini-3.5-flash-lite", 1_000_000, 0.3, 0.03, 2.5),
    ("gemini-3.1-pro", 1_000_000, 2.0, 0.2, 12.0),
    ("gemini-3.1-flash-lite", 1_000_000, 0.25, 0.025, 1.5),
];

/// Above this many input tokens, a request's input and output cost this many times more.
#[derive(Debug, Clone, Copy)]
struct Surcharge(u64, f64, f64);

#[derive(Debug, Clone, Copy)]
pub struct Spec {
    /// In tokens.
    pub context: usize,
    price: Price,
    price_assumed: bool,
    surcharge: Option<Surcharge>,
}

impl Spec {
    pub fn of(id: &ModelId, given: Option<&ModelSettings>) -> Self {
        // A local model may be named after the one that it was distilled from.
        let listing = listing(&id.name).filter(|_| id.provider != Provider::Ollama);
        let spec = listing.map_or_else(|| Self::assumed(id), |listing| Self::listed(id, listing));
        let context = given.and_then(|given| given.context).map_or(spec.context, usize::from);
        match given.and_then(|given| given.price) {
            Some(price) => Self { context, price, price_assumed: false, surcharge: None },
            None => Self { context, ..spec },
        }
    }

    fn listed(id: &ModelId, (name, context, input, cached, output): Listing) -> Self {
        let surcharge = match name {
            "claude-haiku-5-5" => Some(Surcharge(100_000, 5.0, 5.0)),
            "gemini-3.1-pro" => Some(Surcharge(200_000, 2.0, 1.5)),
            _ if name.starts_with("gpt-") && !name.starts_with("gpt-4") => Some(Surcharge(272_000, 2.0, 1.5)),
            _ => None,
        };
        let is_regional =
            id.provider == Provider::Bedrock && name.starts_with("claude") && !id.name.contains("global.");
        let factor = if is_regional { REGIONAL_FACTOR } else { 1.0 };
        let price = Price { input: input * factor, cached: Some(cached * factor), output: output * factor };
        Self { context, price, price_assumed: false, surcharge }
    }

    fn assumed(id: &ModelId) -> Self {
        let (context, price) = match id.provider {
            Provider::Ollama => (OLLAMA_CONTEXT, UNKNOWN_PRICE),
            _ if id.family_vendor().is_some() && !id.name.contains("gpt-oss") => {
                (UNKNOWN_CONTEXT, UNKNOWN_FRONTIER_PRICE)
            }
            _ => (UNKNOWN_CONTEXT, UNKNOWN_PRICE),
        };
        Self { context, price, price_assumed: true, surcharge: None }
    }

    pub fn usage(&self, tokens: Tokens) -> Usage {
        Usage {
            requests: 1,
            input_tokens: tokens.input,
            cached_tokens: tokens.cache_read,
            output_tokens: tokens.output,
            cost_usd: self.cost(tokens),
            price_assumed: self.price_assumed,
        }
    }

    /// The most that a request of this size can cost.
    pub fn worst_cost(&self, input: u64, output: u64) -> f64 {
        self.cost(Tokens { input, cache_read: 0, cache_write: input, output })
    }

    fn cost(&self, tokens: Tokens) -> f64 {
        let price = self.price;
        let surcharge = self.surcharge.filter(|surcharge| tokens.input > surcharge.0);
        let Surcharge(_, input_factor, output_factor) = surcharge.unwrap_or(Surcharge(0, 1.0, 1.0));
        let write_factor = if self.price_assumed { 1.0 } else { CACHE_WRITE_FACTOR };
        let fresh = tokens.input.saturating_sub(tokens.cache_read + tokens.cache_write);
        let input = (fresh as f64 + tokens.cache_write as f64 * write_factor) * price.input
            + tokens.cache_read as f64 * price.cached.unwrap_or(price.input);
        (input * input_factor + tokens.output as f64 * price.output * output_factor) / 1e6
    }
}

/// Gateways and Bedrock wrap the maker's name in their own prefixes and suffixes, and swap dots and dashes.
fn listing(name: &str) -> Option<Listing> {
    let dashed = |name: &str| name.to_lowercase().replace('.', "-");
    let name = dashed(name);
    // `claude-opus-5-7` is not `claude-opus-5`, but `claude-opus-5-20260101` is.
    let goes_on_with_a_version = |rest: &str| {
        let digits = rest.trim_start_matches('-').bytes().take_while(u8::is_ascii_digit).count();
        digits > 0 && (digits <= 2 || !rest.starts_with('-'))
    };
    let fits = |listed: &str| name.split_once(&dashed(listed)).is_some_and(|(_, rest)| !goes_on_with_a_version(rest));
    LISTINGS.iter().copied().filter(|(listed, ..)| fits(listed)).max_by_key(|(listed, ..)| listed.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cost(model: &str, tokens: Tokens) -> String {
        format!("{:.4}", Spec::of(&model.parse().unwrap(), None).cost(tokens))
    }

    #[test]
    fn cache_reads_writes_and_long_prompts_have_their_own_prices() {
        let tokens = Tokens { input: 300_000, cache_read: 100_000, cache_write: 100_000, output: 10_000 };
        assert_eq!(cost("anthropic/claude-sonnet-5-5", tokens), "0.5700");
        assert_eq!(cost("bedrock/global.anthropic.claude-sonnet-5-5", tokens), "0.5700");
        assert_eq!(cost("bedrock/us.anthropic.claude-sonnet-5-5", tokens), "0.6270");
        assert_eq!(cost("openai/gpt-6.2-sol", tokens), "1.0700");
        assert_eq!(cost("openai-compatible/unheard-of", tokens), "0.3100");
    }

    #[test]
    fn a_name_finds_its_own_listing_and_no_neighbours() {
        let listed = |name| listing(name).map(|(listed, ..)| listed);
        assert_eq!(listed("anthropic/claude-sonnet-5.6"), Some("claude-sonnet-5-6"));
        assert_eq!(listed("eu.anthropic.claude-haiku-4-5-20251001-v1:0"), Some("claude-haiku-4-5"));
        assert_eq!(listed("gpt-5.4-mini-2026-03-17"), Some("gpt-5.4-mini"));
        assert_eq!(listed("gpt-5.5-pro"), Some("gpt-5.5-pro"));
        assert_eq!(listed("claude-opus-5-9"), None);
        assert_eq!(listed("gpt-5-2025-08-07"), None);
        assert_eq!(Spec::of(&"ollama/qwen-claude-opus-4-6-distilled".parse().unwrap(), None).context, OLLAMA_CONTEXT);
    }

    #[test]
    fn a_big_makers_next_model_is_assumed_to_be_dear() {
        let tokens = Tokens { input: 100_000, output: 10_000, ..Tokens::default() };
        assert_eq!(cost("anthropic/claude-opus-9", tokens), "0.7500");
        assert_eq!(cost("openai-compatible/gpt-oss-120b", tokens), "0.1100");
    }
}
