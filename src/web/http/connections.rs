//! Accepts connections, and closes those whose clients have stalled.
//!
//! A process may have only a limited number of connections open, on some systems 256. Clients that
//! kept theirs open for ever would shut all others out.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio::time::{Sleep, sleep};
use tower_http::timeout::RequestBodyTimeoutLayer;

/// How long a client may take over a request's headers, and how long it may pause while it sends a
/// body or reads an answer. The time that the server takes to answer does not count.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);
/// How long the server waits after it has failed to accept a connection.
const PAUSE: Duration = Duration::from_millis(100);

struct Connection {
    task: JoinHandle<()>,
    /// Counts the connection's users: one for its task, and one for each request that is being
    /// answered. A connection with no more than one user is idle.
    holders: Weak<()>,
}

/// Accepts and serves connections, and never returns.
pub(super) async fn accept(listener: TcpListener, routes: Router, patience: Duration) {
    let routes = routes.layer(RequestBodyTimeoutLayer::new(patience));
    let mut connections = VecDeque::new();
    loop {
        let accepted = listener.accept().await;
        connections.retain(|connection: &Connection| !connection.task.is_finished());
        match accepted {
            Ok((stream, _)) => {
                connections.push_back(Connection::serve(stream, routes.clone(), patience));
            }
            Err(error) if is_down_to_the_client(&error) => {}
            // The process is out of file descriptors or memory. Idle connections hold both, so the
            // older half of them are closed.
            Err(_) => {
                // A connection that has just arrived looks idle until its request has been read, so
                // the server waits a moment before it chooses which to close.
                sleep(PAUSE).await;
                let idle =
                    Vec::from_iter(connections.iter().filter(|connection| connection.is_idle()));
                idle[..idle.len().div_ceil(2)].iter().for_each(|oldest| oldest.task.abort());
                sleep(PAUSE).await;
            }
        }
    }
}

fn is_down_to_the_client(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset)
}

impl Connection {
    fn serve(stream: TcpStream, routes: Router, patience: Duration) -> Self {
        let _ = stream.set_nodelay(true);
        let held = Arc::new(());
        let holders = Arc::downgrade(&held);
        let routes = TowerToHyperService::new(routes);
        let service = service_fn(move |request| {
            let held = held.clone();
            let response = routes.call(request);
            async move {
                let _held = held;
                response.await
            }
        });
        let stream = TokioIo::new(WriteTimeout { stream, patience, deadline: None });
        let serving = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .serve_connection(stream, service);
        // An error on one connection affects only its client, so the error is ignored.
        Self { task: tokio::spawn(async { drop(serving.await) }), holders }
    }

    fn is_idle(&self) -> bool {
        self.holders.strong_count() <= 1
    }
}

/// A stream whose writes fail if they make no progress for `patience`. It is needed because hyper
/// has no time limit for a client that stops reading.
struct WriteTimeout {
    stream: TcpStream,
    patience: Duration,
    deadline: Option<Pin<Box<Sleep>>>,
}

impl AsyncWrite for WriteTimeout {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let Self { stream, patience, deadline } = &mut *self;
        if let Poll::Ready(written) = Pin::new(stream).poll_write(context, bytes) {
            *deadline = None;
            return Poll::Ready(written);
        }
        ready!(deadline.get_or_insert_with(|| Box::pin(sleep(*patience))).as_mut().poll(context));
        Poll::Ready(Err(ErrorKind::TimedOut.into()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

impl AsyncRead for WriteTimeout {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    use axum::routing::get;

    use super::*;

    const BRIEF: Duration = Duration::from_millis(300);
    /// The size of a response that is too large to fit in a connection's buffers.
    const LARGE: usize = 64 << 20;

    /// Starts a server and sends it a text. Reading from the returned client fails if the server
    /// stays silent for a minute without closing the connection.
    fn send(text: &str) -> (tokio::runtime::Runtime, std::net::TcpStream) {
        let slow = || async { sleep(3 * BRIEF).await };
        let routes = Router::new()
            .route("/", get(|| async { vec![b'x'; LARGE] }).post(|body: String| async { body }))
            .route("/slow", get(slow));
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let mut client = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        client.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        client.write_all(text.as_bytes()).unwrap();
        runtime.spawn(accept(listener, routes, BRIEF));
        (runtime, client)
    }

    #[test]
    fn a_client_that_stalls_is_cut_off_and_one_that_waits_for_its_answer_is_not() {
        for (sent, is_answered) in [
            ("", false),
            ("GET / HTTP/1.1\r\nHo", false),
            ("POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\nhalf", false),
            ("GET /slow HTTP/1.1\r\n\r\n", true),
        ] {
            let (_server, mut client) = send(sent);
            let mut reply = String::new();
            client.read_to_string(&mut reply).expect(sent);
            assert_eq!(reply.contains("200 OK"), is_answered, "{sent}");
        }
    }

    #[test]
    fn a_client_that_stops_reading_is_cut_off() {
        let (_server, mut client) = send("GET / HTTP/1.1\r\n\r\n");
        client.read_exact(&mut [0]).unwrap();
        std::thread::sleep(10 * BRIEF);
        assert!(io::copy(&mut client, &mut io::sink()).unwrap() < LARGE as u64);
    }
}
