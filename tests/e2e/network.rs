//! Proxies, private certificate authorities and redirects: for git, GitHub and the model alike.

use curiam_testkit::{Fault, Model, Origin, Provider, Proxy, Tls, When};

use crate::scene::{Scene, assert_lacks, each, review};
use crate::support::repo;

fn secure(tls: &Tls) -> (Scene, Model) {
    let scene = Scene::usual();
    (Scene { github: scene.github.behind(tls), ..scene }, Model::content().behind(tls))
}

/// Whether git, GitHub's API and the model went through the proxy.
fn carried(proxy: &Proxy, scene: &Scene, model: &Model) -> [bool; 3] {
    let urls = [scene.github.git_url(), scene.github.api_url(), model.base_url(Provider::OpenAiCompatible)];
    urls.map(|url| proxy.carried(&url))
}

#[test]
fn http_proxy_carries_plain_requests_to_github_and_the_model() {
    let (scene, model, proxy) = (Scene::usual(), Model::content(), Proxy::start());
    scene.action(&model).proxy(&proxy).without_env("HTTPS_PROXY").run().exits(0);
    // libgit2 uses a proxy for HTTPS only.
    assert_eq!(carried(&proxy, &scene, &model)[1..], [true; 2]);
}

#[test]
fn https_proxy_tunnels_everything_however_it_is_written() {
    each([("HTTPS_PROXY", "http://"), ("https_proxy", "")], |(variable, scheme)| {
        let (tls, proxy) = (Tls::with_private_ca(), Proxy::start());
        let (scene, model) = secure(&tls);
        let run = scene.action(&model).proxy(&proxy).without_env("HTTP_PROXY").without_env("HTTPS_PROXY");
        run.env(variable, proxy.url().replace("http://", scheme)).trusting(&tls).run().exits(0);
        assert_eq!(carried(&proxy, &scene, &model), [true; 3]);
    });
}

#[test]
fn no_proxy_means_the_same_for_everything() {
    each(["example.invalid, 127.0.0.1", "127.0.0.0/8", "*"], |exempt| {
        let (tls, proxy) = (Tls::with_private_ca(), Proxy::start());
        let (scene, model) = secure(&tls);
        scene.action(&model).proxy(&proxy).env("NO_PROXY", exempt).trusting(&tls).run().exits(0);
        assert_eq!(carried(&proxy, &scene, &model), [false; 3]);
    });
}

#[test]
fn ca_file_is_trusted_by_everything() {
    let tls = Tls::with_private_ca();
    let (scene, model) = secure(&tls);
    scene.action(&model).input("ca-file", tls.ca_file().to_str().unwrap()).run().exits(0);
    assert_eq!(scene.signals(), ["success", "success"]);
}

#[test]
fn ca_file_adds_to_the_usual_certificates() {
    let (usual, extra) = (Tls::with_private_ca(), Tls::with_private_ca());
    let (scene, model) = (secure(&usual).0, Model::content().behind(&extra));
    scene.action(&model).trusting(&usual).input("ca-file", extra.ca_file().to_str().unwrap()).run().exits(0);
}

#[test]
fn an_unknown_authority_is_refused_with_the_remedy() {
    let tls = Tls::with_private_ca();
    let (scene, model) = secure(&tls);

    review(&scene.repo, &model).run().exits(3).says("ca-file");
    scene.action(&model).run().exits(3).says("ca-file");

    assert!(model.requests().is_empty() && scene.github.requests().is_empty());
}

#[test]
fn a_ca_file_without_certificates_is_bad_input() {
    let (repo, model) = (repo(), Model::content());
    for file in ["absent.pem", "app.py"] {
        review(&repo, &model).args(&["--ca-file", file]).run().exits(2).says("ca-file").says(file);
    }
}

#[test]
fn a_redirect_never_carries_the_token_elsewhere() {
    each([Origin::Git, Origin::Api], |origin| {
        let (scene, elsewhere) = (Scene::usual(), Scene::usual().github);
        let target = match origin {
            // To libgit2, another port is still the same host.
            Origin::Git => elsewhere.git_url().replace("127.0.0.1", "localhost") + "/info/refs?service=git-upload-pack",
            _ => format!("{}/repos/acme/widgets/pulls/1", elsewhere.api_url()),
        };
        let redirect = Fault::error(307, "Moved", &[("location", &target)]);
        scene.github.fail(When::matching(move |request| request.origin == origin).always(), redirect);

        let run = scene.action(&Model::content()).run();

        assert_ne!(run.code, Some(0));
        assert_lacks(&run.printed(), curiam_testkit::GitHub::TOKEN);
        assert!(elsewhere.requests().iter().all(|request| request.authorization().is_none()));
    });
}

#[test]
fn a_server_that_stalls_under_tls_is_given_up() {
    each([(Origin::Git, "cannot fetch"), (Origin::Api, "cannot read")], |(origin, complaint)| {
        let tls = Tls::with_private_ca();
        let (scene, model) = secure(&tls);
        let fault = if origin == Origin::Git { Fault::Stall } else { Fault::StallsMidway };
        scene.github.fail(When::matching(move |request| request.origin == origin).always(), fault);

        scene.action(&model).trusting(&tls).input("timeout", "2").run().exits(3).says(complaint);
    });
}
