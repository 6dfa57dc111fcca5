//! Closed sets of words, such as levels and priorities, that read the same in flags, settings,
//! reports and model output.

use itertools::Itertools;

/// The choice that `typed` was most likely meant to be.
pub fn near_miss<'a>(typed: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    choices
        .into_iter()
        .map(|choice| (strsim::jaro_winkler(&typed, &choice.to_lowercase()), choice))
        .filter(|(likeness, _)| *likeness >= 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, choice)| choice)
}

/// What to tell someone who typed a word that is not among `choices`.
pub fn suggest(typed: &str, choices: &[&str]) -> String {
    match near_miss(typed, choices.iter().copied()) {
        Some(choice) => format!("did you mean `{choice}`?"),
        None => format!("use one of {}", choices.iter().map(|choice| format!("`{choice}`")).join(", ")),
    }
}

/// Declares an enum whose variants are spelt as the given words, in any letter case.
macro_rules! keywords {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal),+ $(,)?
    }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        $(#[$meta])*
        $visibility enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant),+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.word())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::error::BadInput;

            fn from_str(typed: &str) -> Result<Self, Self::Err> {
                let typed = typed.trim();
                let known = Self::ALL.iter().find(|it| it.word().eq_ignore_ascii_case(typed));
                known.copied().ok_or_else(|| {
                    let remedy = $crate::keyword::suggest(typed, &[$($word),+]);
                    $crate::error::BadInput(format!("unknown value `{typed}`; {remedy}"))
                })
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let typed = <String as serde::Deserialize>::deserialize(input)?;
                typed.parse().map_err(serde::de::Error::custom)
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", "enum": [$($word),+] })
            }
        }
    };
}
pub(crate) use keywords;
