//! Windows and list prices. `[models]` in the settings corrects or adds to them.

use super::{ModelId, Provider, Tokens};
use crate::report::Usage;
use crate::settings::{ModelSettings, Price};

const UNKNOWN_CONTEXT: usize = 128_000;
/// Ollama sets memory aside for the whole window, so a laptop cannot afford the usual assumption.
const OLLAMA_CONTEXT: usize = 32_768;
const KNOWN_CONTEXT: usize = 1_000_000;
const CACHE_WRITE_FACTOR: f64 = 1.25;

/// Dollars for a million tokens: input, cached input, output.
const PRICES: [(&str, f64, f64, f64); 11] = [
    ("claude-fable-5-2", 8.0, 0.20, 40.0),
    ("claude-opus-5-5", 4.0, 0.20, 20.0),
    ("claude-sonnet-5-5", 2.0, 0.20, 10.0),
    ("claude-haiku-5-5", 0.10, 0.01, 0.50),
    ("gpt-6.3-astra", 8.0, 0.40, 40.0),
    ("gpt-6.2-sol", 2.0, 0.10, 10.0),
    ("gpt-6.1-terra", 1.0, 0.05, 5.0),
    ("gpt-6-luna", 0.10, 0.01, 0.50),
    ("gemini-4-argon", 4.0, 0.20, 20.0),
    ("gemini-4-carbon", 4.0, 0.20, 20.0),
    ("gemini-3.8-flash", 1.50, 0.15, 7.50),
];

/// Above this many input tokens, a request's input and output cost this many times more.
#[derive(Debug, Clone, Copy)]
struct Surcharge(u64, f64, f64);

#[derive(Debug, Clone, Copy)]
pub struct Spec {
    /// In tokens.
    pub context: usize,
    price: Option<Price>,
    surcharge: Option<Surcharge>,
}

impl Spec {
    pub fn of(id: &ModelId, given: Option<&ModelSettings>) -> Self {
        // Gateways and Bedrock wrap the maker's name in their own prefixes and suffixes.
        let listed = PRICES.iter().find(|(name, ..)| id.name.contains(name));
        let given_price = given.and_then(|given| given.price);
        let surcharge = match listed {
            Some(("claude-haiku-5-5", ..)) => Some(Surcharge(100_000, 5.0, 5.0)),
            Some((name, ..)) if name.starts_with("gpt-") => Some(Surcharge(272_000, 2.0, 1.5)),
            _ => None,
        };
        let assumed_context = match (listed, id.provider) {
            (Some(_), _) => KNOWN_CONTEXT,
            (None, Provider::Ollama) => OLLAMA_CONTEXT,
            (None, _) => UNKNOWN_CONTEXT,
        };
        Self {
            context: given.and_then(|given| given.context).map_or(assumed_context, usize::from),
            price: given_price.or(listed.map(|&(_, input, cached, output)| Price {
                input,
                cached: Some(cached),
                output,
            })),
            surcharge: surcharge.filter(|_| given_price.is_none()),
        }
    }

    pub fn usage(&self, tokens: Tokens) -> Usage {
        Usage {
            requests: 1,
            input_tokens: tokens.input,
            cached_tokens: tokens.cache_read,
            output_tokens: tokens.output,
            cost_usd: self.cost(tokens),
            price_assumed: self.price.is_none(),
        }
    }

    /// The most that a request of this size can cost.
    pub fn worst_cost(&self, input: u64, output: u64) -> f64 {
        self.cost(Tokens { input, cache_read: 0, cache_write: input, output })
    }

    fn cost(&self, tokens: Tokens) -> f64 {
        let Some(price) = self.price else { return (tokens.input + tokens.output) as f64 / 1e6 };
        let surcharge = self.surcharge.filter(|surcharge| tokens.input > surcharge.0);
        let Surcharge(_, input_factor, output_factor) = surcharge.unwrap_or(Surcharge(0, 1.0, 1.0));
        let fresh = tokens.input.saturating_sub(tokens.cache_read + tokens.cache_write);
        let input = (fresh as f64 + tokens.cache_write as f64 * CACHE_WRITE_FACTOR) * price.input
            + tokens.cache_read as f64 * price.cached.unwrap_or(price.input);
        (input * input_factor + tokens.output as f64 * price.output * output_factor) / 1e6
    }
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
        assert_eq!(cost("bedrock/us.anthropic.claude-sonnet-5-5", tokens), "0.5700");
        assert_eq!(cost("openai/gpt-6.2-sol", tokens), "1.0700");
        assert_eq!(cost("openai-compatible/unheard-of", tokens), "0.3100");
    }
}
