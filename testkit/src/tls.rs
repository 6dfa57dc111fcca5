//! HTTPS in front of the other servers, with a certificate from a private CA.

use std::io;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::NamedTempFile;
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;

use crate::server::Server;

/// A private CA, and the fronts that use its certificate. They close when it is dropped.
pub struct Tls {
    ca_file: NamedTempFile,
    acceptor: TlsAcceptor,
    fronts: Mutex<Vec<Server>>,
}

impl Tls {
    pub fn with_private_ca() -> Self {
        Self::generate().expect("generate certificates")
    }

    fn generate() -> anyhow::Result<Self> {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "Test CA");
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;
        let key = KeyPair::generate()?;
        let leaf = CertificateParams::new(["127.0.0.1".to_owned()])?.signed_by(&key, &authority)?;

        let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![leaf.der().clone()], PrivateKeyDer::Pkcs8(key.serialize_der().into()))?;
        let ca_file = NamedTempFile::with_suffix(".pem")?;
        std::fs::write(&ca_file, authority.pem())?;
        Ok(Self { ca_file, acceptor: Arc::new(config).into(), fronts: Mutex::default() })
    }

    /// The CA's certificate as PEM, for `SSL_CERT_FILE`.
    pub fn ca_file(&self) -> &Path {
        self.ca_file.path()
    }

    /// Returns the `https://` origin of a new front for the server.
    pub(crate) fn front(&self, server: &Server) -> String {
        let (acceptor, port) = (self.acceptor.clone(), server.port);
        let front = Server::start(0, |listener| async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(decrypt(acceptor.clone(), client, port));
            }
        });
        let origin = format!("https://127.0.0.1:{}", front.port);
        self.fronts.lock().push(front);
        origin
    }
}

async fn decrypt(acceptor: TlsAcceptor, client: TcpStream, port: u16) -> io::Result<()> {
    let mut client = acceptor.accept(client).await?;
    let mut upstream = TcpStream::connect(("127.0.0.1", port)).await?;
    tokio::io::copy_bidirectional(&mut client, &mut upstream).await?;
    Ok(())
}
