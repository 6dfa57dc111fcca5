//! The shapes of credentials.

/// The secret is the pattern's first group, or the whole match when it has none.
pub struct Rule {
    pub name: &'static str,
    /// The pattern is compiled and run only on text that holds one of these, in any letter case.
    pub keywords: &'static [&'static str],
    pub pattern: &'static str,
    /// Whether the shape alone proves a credential. Other matches are hidden but fail no gate.
    pub distinctive: bool,
}

const fn issued(name: &'static str, keywords: &'static [&'static str], pattern: &'static str) -> Rule {
    Rule { name, keywords, pattern, distinctive: true }
}

const fn likely(name: &'static str, keywords: &'static [&'static str], pattern: &'static str) -> Rule {
    Rule { name, keywords, pattern, distinctive: false }
}

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    issued("private key", &["private key"],
        r#"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|["',+]|[A-Za-z-]+: [\w ,.-]+)*([A-Za-z0-9+/]{32}(?:[A-Za-z0-9+/=]|(?:\s|\\[rn]|["',])+[A-Za-z0-9+/=]{16}|(?:\s|\\[rn])+[A-Za-z0-9+/=]+(?:\s|\\[rn])*-----END)*)"#),
    issued("AWS access key", &["AKIA", "ASIA"], r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    issued("AWS secret key", &["aws_secret", "secret_access_key", "secretaccesskey"],
        r#"(?i:aws_secret(?:_key)?|secret_?access_?key)["']?[ \t]*[:=]>?[ \t]*["']?([A-Za-z0-9+/]{40})(?:["'\s,;]|$)"#),
    issued("GitHub token", &["ghp_", "gho_", "ghu_", "ghr_"], r"\bgh[pour]_[A-Za-z0-9]{36,}"),
    issued("GitHub App token", &["ghs_"], r"\bghs_[\w.-]{35,}[\w-]"),
    issued("GitHub token", &["github_pat_"], r"\bgithub_pat_\w{50,}"),
    issued("GitLab token", &["glpat-", "gldt-", "glrt-"], r"\bgl(?:pat|dt|rt)-[\w.-]{19,}[\w-]"),
    issued("Anthropic key", &["sk-ant-"], r"\bsk-ant-[a-z]+\d\d-[\w-]{32,}"),
    issued("OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], r"\bsk-(?:proj|svcacct|admin)-[\w-]{40,}"),
    issued("OpenAI key", &["T3BlbkFJ"], r"\bsk-[A-Za-z0-9]{20}T3BlbkFJ[A-Za-z0-9]{20}"),
    issued("OpenRouter key", &["sk-or-v1-"], r"\bsk-or-v1-[0-9a-f]{64}"),
    issued("Bedrock key", &["ABSK"], r"\bABSK[A-Za-z0-9+/]{100,}={0,2}"),
    issued("Google API key", &["AIza"], r"\bAIza[\w-]{35}"),
    issued("Google OAuth secret", &["GOCSPX-"], r"\bGOCSPX-[\w-]{28}"),
    issued("Azure storage key", &["AccountKey="], r"AccountKey=([A-Za-z0-9+/]{86}==)"),
    issued("Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-"], r"\bxox[bpars]-\d+-[A-Za-z0-9-]{20,}"),
    issued("Slack webhook", &["hooks.slack.com"], r"hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{40,})"),
    issued("Discord webhook", &["/api/webhooks/"], r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{60,})"),
    issued("Stripe key", &["k_live_"], r"\b[sr]k_live_[A-Za-z0-9]{20,}"),
    issued("SendGrid key", &["SG."], r"\bSG\.[\w-]{22}\.[\w-]{43}"),
    issued("npm token", &["npm_"], r"\bnpm_[A-Za-z0-9]{36}\b"),
    issued("PyPI token", &["pypi-AgE"], r"\bpypi-AgE[\w-]{50,}"),
    issued("RubyGems key", &["rubygems_"], r"\brubygems_[0-9a-f]{48}\b"),
    issued("Docker Hub token", &["dckr_pat_"], r"\bdckr_pat_[\w-]{27,}"),
    issued("Hugging Face token", &["hf_"], r"\bhf_[A-Za-z0-9]{34}\b"),
    issued("DigitalOcean token", &["dop_v1_", "doo_v1_"], r"\bdo[po]_v1_[0-9a-f]{64}"),
    issued("Shopify token", &["shpat_", "shpss_", "shpca_"], r"\bshp(?:at|ss|ca)_[0-9a-fA-F]{32}"),
    issued("Vault token", &["hvs."], r"\bhvs\.[\w-]{90,}"),
    issued("age key", &["AGE-SECRET-KEY-1"], r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    likely("Stripe test key", &["k_test_"], r"\b[sr]k_test_[A-Za-z0-9]{20,}"),
    likely("JSON web token", &["eyJ"], r"\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}"),
    likely("password in a URL", &["://"], r"://[\w.%+-]*:([\w.%+!*~=-]{6,})@"),
    likely("authorization header", &["bearer ", "basic "], r"\b(?:[Bb]earer|[Bb]asic) ([\w.+/=-]{20,})"),
    likely("credential", &["password", "passwd", "secret", "token", "api_key", "apikey", "api-key"],
        r#"(?i:passw(?:or)?d|secret|token|api[_-]?key)(?i:_?key)?["']?(?:[ \t]*(?::=|=>|[:=])[ \t]*["']([\w+/=.!@#$%^&*-]{12,})["']|=([\w+/=-]{16,})(?:[\s&]|$))"#),
];
