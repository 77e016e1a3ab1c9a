//! Outgoing HTTP.

use reqwest::ClientBuilder;
use reqwest::redirect::Policy;

/// Talks only to the address that it is given: no proxy, and no redirect, gets to see the data.
pub fn builder() -> ClientBuilder {
    #[allow(
        deprecated,
        reason = "the alternative would add a second cryptography library"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    ClientBuilder::new().no_proxy().redirect(Policy::none())
}
