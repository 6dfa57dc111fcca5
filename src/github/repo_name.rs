//! `OWNER/NAME`.

use std::fmt;
use std::str::FromStr;

use url::Url;

use crate::error::BadInput;
use crate::text::regex;

/// Holds only the characters that GitHub allows, so it is safe in a URL.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RepoName {
    pub owner: String,
    pub name: String,
}

impl RepoName {
    /// The repository of a git remote, in the HTTP or the SSH form.
    pub fn from_remote_url(url: &str) -> Option<Self> {
        let found = regex!(r"^(?:[a-z+]+://[^/]+/|[^/]+:)(?:.*/)?([^/]+/[^/]+?)(?:\.git)?/?$").captures(url)?;
        found[1].parse().ok()
    }

    /// The host of a git remote, if that is clearly not `server`. SSH names such as `work` or
    /// `github.com-work` are the user's aliases, and `ssh.github.com` is GitHub too.
    pub fn other_host<'a>(url: &'a str, server: &Url) -> Option<&'a str> {
        let host = regex!(r"^(?:[a-z+]+://)?(?:[^/]*@)?([^/:]+)").captures(url)?.get(1)?.as_str();
        let is_alias = !url.starts_with("http") && !host.contains('.');
        (!is_alias && !host.to_lowercase().contains(server.host_str()?)).then_some(host)
    }
}

impl FromStr for RepoName {
    type Err = BadInput;

    fn from_str(full_name: &str) -> Result<Self, BadInput> {
        let valid = |part: &str| {
            !part.trim_matches('.').is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        match full_name.split_once('/') {
            Some((owner, name)) if valid(owner) && valid(name) => Ok(Self { owner: owner.into(), name: name.into() }),
            _ => Err(BadInput(format!("`{full_name}` is not a repository; write it as OWNER/NAME"))),
        }
    }
}

impl fmt::Display for RepoName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.owner, self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::RepoName;

    #[test]
    fn remotes_in_every_usual_form_name_their_repository() {
        for url in ["https://github.com/a/b.js", "git@github.com:a/b.js.git", "ssh://git@ghe.example:22/a/b.js.git/"] {
            assert_eq!(RepoName::from_remote_url(url).unwrap().to_string(), "a/b.js", "{url}");
        }
        assert_eq!(RepoName::from_remote_url("/srv/git/a/b.git"), None);
    }

    #[test]
    fn only_a_remote_that_is_clearly_elsewhere_has_another_host() {
        let other = |url| RepoName::other_host(url, &"https://github.com".parse().unwrap());
        for url in
            ["https://me:pw@GitHub.com/a/b", "work:a/b", "git@github.com-work:a/b", "ssh://ssh.github.com:443/a/b"]
        {
            assert_eq!(other(url), None, "{url}");
        }
        assert_eq!(other("git@gitlab.com:a/b.git"), Some("gitlab.com"));
        assert_eq!(other("https://me:github.com@forge/a/b"), Some("forge"));
    }
}
