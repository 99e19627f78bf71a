//! Doc examples that share their set-up.

/// An example made of `$line`s, which run in a task after the hidden [`fixture`] named first.
macro_rules! example {
    ($fixture:ident: $($line:expr),+ $(,)?) => {
        concat!(
            "```\n",
            "# use std::{io::ErrorKind, time::Duration};\n",
            "# use dueline::net::*;\n",
            "# use futures::{AsyncReadExt, AsyncWriteExt, StreamExt};\n",
            "# dueline::block_on(async {\n",
            $crate::net::example::fixture!($fixture),
            $($line, "\n",)+
            "# std::io::Result::Ok(()) }).unwrap();\n",
            "```",
        )
    };
}

/// Hidden lines that make a `socket`, and its `peer` where it has one.
macro_rules! fixture {
    (Nothing) => {
        ""
    };
    (TcpListener) => {
        "# let socket = TcpListener::bind(\"127.0.0.1:0\").await?;\n"
    };
    (TcpStream) => {
        "# let listener = TcpListener::bind(\"127.0.0.1:0\").await?;\n\
         # let mut socket = TcpStream::connect(listener.local_addr()?).await?;\n\
         # let (mut peer, _) = listener.accept().await?;\n"
    };
    (UdpSocket) => {
        "# let socket = UdpSocket::bind(\"127.0.0.1:0\").await?;\n\
         # let peer = UdpSocket::bind(\"127.0.0.1:0\").await?;\n\
         # peer.connect(socket.local_addr()?).await?;\n"
    };
    (UdpSocketV6) => {
        "# let Ok(socket) = UdpSocket::bind(\"[::1]:0\").await else { return Ok(()) };\n"
    };
    (UnixPath) => {
        "# struct Remove(std::path::PathBuf);\n\
         # impl Drop for Remove { fn drop(&mut self) { _ = std::fs::remove_file(&self.0) } }\n\
         # let path = std::env::temp_dir().join(format!(\"dueline-{:x}\", fastrand::u64(..)));\n\
         # let _remove = Remove(path.clone());\n"
    };
    (UnixListener) => {
        concat!(
            $crate::net::example::fixture!(UnixPath),
            "# let socket = UnixListener::bind(&path)?;\n"
        )
    };
    (UnixStream) => {
        "# let (mut socket, mut peer) = UnixStream::pair()?;\n"
    };
}

pub(super) use {example, fixture};
