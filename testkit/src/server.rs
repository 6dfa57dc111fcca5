//! Loopback listeners on one background runtime, so that tests stay synchronous.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::LazyLock;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::HeaderMap;
use axum::response::Response;
use axum::serve::ListenerExt;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::task::AbortHandle;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().expect("start a runtime"));
static PORTS: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());

/// Runs a future on the servers' runtime and waits for it.
pub fn block_on<F: Future>(future: F) -> F::Output {
    RUNTIME.block_on(future)
}

/// Whether one of this process's servers listens on the port.
pub(crate) fn is_ours(port: u16) -> bool {
    PORTS.lock().contains(&port)
}

/// A listener on 127.0.0.1 that closes when dropped.
pub(crate) struct Server {
    pub port: u16,
    task: AbortHandle,
}

impl Server {
    /// Port 0 picks a free one.
    pub fn start<F>(port: u16, serve: impl FnOnce(TcpListener) -> F) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let _runtime = RUNTIME.enter();
        let socket = std::net::TcpListener::bind(("127.0.0.1", port))
            .unwrap_or_else(|error| panic!("cannot listen on port {port}: {error}"));
        socket.set_nonblocking(true).expect("unblock the socket");
        let port = socket.local_addr().expect("a bound socket").port();
        let listener = TcpListener::from_std(socket).expect("register the socket");
        PORTS.lock().insert(port);
        let task = RUNTIME.spawn(serve(listener)).abort_handle();
        Self { port, task }
    }

    pub fn http(port: u16, router: Router) -> Self {
        Self::start(port, |listener| async {
            // Nagle's algorithm would add 40 ms to streamed answers.
            let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
            axum::serve(listener, router).await.expect("serve HTTP");
        })
    }

    pub fn origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        PORTS.lock().remove(&self.port);
        self.task.abort();
    }
}

/// A response that makes the server drop the connection.
pub(crate) fn cut_connection() -> Response {
    let broken = futures::stream::iter([Err::<Bytes, _>(io::Error::other("cut"))]);
    Response::new(Body::from_stream(broken))
}

/// Headers by their lower-case names.
pub(crate) fn header_map(headers: &HeaderMap) -> BTreeMap<String, String> {
    let pairs =
        headers.iter().map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()));
    pairs.collect()
}
