//! What curiam does. The Action, the command line and a comment all come down to one [`Job`].

mod config;
mod init;
mod output;
mod pin;
mod posting;
mod publish;
pub mod remember;
mod review;
mod setup;
mod shutdown;

use anyhow::Result;

use crate::consensus::signals::Exit;
pub use output::Output;
pub use publish::Publish;
pub use review::{REVIEW_LABEL, Review, Target, Trigger};
pub use setup::Setup;

pub enum Job {
    Review(Review),
    Publish(Publish),
    Config,
    Init,
    /// An event that calls for no work, and why.
    Skip(String),
}

impl Job {
    pub async fn run(self, setup: &Setup) -> Result<Exit> {
        match self {
            Self::Review(review) => review.run(setup).await,
            Self::Publish(publish) => publish.run(setup).await,
            Self::Config => config::run(setup).await,
            Self::Init => init::run(setup),
            Self::Skip(reason) => setup.output.skipped(&reason).map(|()| Exit::Done),
        }
    }
}
