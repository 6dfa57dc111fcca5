//! An HTTP proxy that records where it was asked to go.

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::TcpStream;
use url::{Position, Url};

use crate::server::{self, Server};

/// A plain request, or a `CONNECT` tunnel.
#[derive(Clone, Debug)]
pub struct Proxied {
    pub method: String,
    /// A URL, or `host:port` for a tunnel.
    pub target: String,
    /// False if the target was not one of this kit's servers.
    pub forwarded: bool,
}

/// Forwards to this kit's servers, and answers 502 for every other address.
pub struct Proxy {
    server: Server,
    log: Arc<Mutex<Vec<Proxied>>>,
}

impl Proxy {
    pub fn start() -> Self {
        let log = Arc::<Mutex<Vec<Proxied>>>::default();
        let shared = log.clone();
        let server = Server::start(0, |listener| async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(forward(client, shared.clone()));
            }
        });
        Self { server, log }
    }

    pub fn url(&self) -> String {
        self.server.origin()
    }

    pub fn requests(&self) -> Vec<Proxied> {
        self.log.lock().clone()
    }

    /// Whether anything went through to the host and port of this URL.
    pub fn carried(&self, url: &str) -> bool {
        let url = Url::parse(url).expect("a URL");
        let address = &url[Position::BeforeHost..Position::AfterPort];
        let log = self.log.lock();
        log.iter().any(|request| request.forwarded && request.target.contains(address))
    }
}

async fn forward(client: TcpStream, log: Arc<Mutex<Vec<Proxied>>>) -> io::Result<()> {
    let mut client = BufReader::new(client);
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if client.read_until(b'\n', &mut head).await? == 0 {
            return Ok(());
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&head).map_err(io::Error::other)?;
    let method = request.method.unwrap_or_default();
    let target = request.path.unwrap_or_default();
    let is_tunnel = method == "CONNECT";
    let scheme = if is_tunnel { "https://" } else { "" };
    let url = Url::parse(&format!("{scheme}{target}")).map_err(io::Error::other)?;
    let port = url.port().filter(|&port| url.host_str() == Some("127.0.0.1") && server::is_ours(port));
    log.lock().push(Proxied { method: method.to_owned(), target: target.to_owned(), forwarded: port.is_some() });
    let Some(port) = port else {
        let refusal = b"HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\nconnection: close\r\n\r\n";
        return client.write_all(refusal).await;
    };

    let mut upstream = TcpStream::connect(("127.0.0.1", port)).await?;
    if is_tunnel {
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    } else {
        let head = origin_form(method, &url, request.headers);
        upstream.write_all(&head).await?;
    }
    copy_bidirectional(&mut client, &mut upstream).await?;
    Ok(())
}

/// Asks for the connection to close, so that the client's next request is recorded too.
fn origin_form(method: &str, url: &Url, headers: &[httparse::Header]) -> Vec<u8> {
    let path = &url[Position::BeforePath..];
    let mut head = format!("{method} {path} HTTP/1.1\r\nconnection: close\r\n").into_bytes();
    for header in headers {
        if !header.name.eq_ignore_ascii_case("connection") {
            head.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat());
        }
    }
    head.extend(b"\r\n");
    head
}
