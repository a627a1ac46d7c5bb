//! A loopback HTTP server that gives scripted replies.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub enum Reply {
    /// Sends these bytes and hangs up.
    Close(Vec<u8>),
    /// Sends these bytes and then nothing, until the client hangs up.
    Stall(Vec<u8>),
}

impl Reply {
    pub fn file(body: &[u8]) -> Self {
        Self::Close([&announce(body.len()), body].concat())
    }

    pub fn status(status: &str) -> Self {
        Self::Close(format!("HTTP/1.1 {status}\r\nContent-Length: 0\r\n\r\n").into_bytes())
    }
}

/// The head of a reply with a body of this length.
pub fn announce(length: usize) -> Vec<u8> {
    format!("HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n").into_bytes()
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// Answers one connection with each reply.
    pub fn start(replies: impl IntoIterator<Item = Reply>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let log = Arc::clone(&requests);
        let mut replies = Vec::from_iter(replies).into_iter();
        // The port stays ours after the last reply, so that no retry can reach another test.
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let reply = replies.next().unwrap_or(Reply::Close(Vec::new()));
                let log = Arc::clone(&log);
                thread::spawn(move || answer(&stream, reply, &log));
            }
        });
        Self { url, requests }
    }

    /// The target of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn answer(mut stream: &TcpStream, reply: Reply, log: &Mutex<Vec<String>>) -> io::Result<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let target = head.first().and_then(|line| line.split(' ').nth(1));
    log.lock().unwrap().extend(target.map(str::to_owned));
    match reply {
        Reply::Close(bytes) => stream.write_all(&bytes),
        Reply::Stall(bytes) => {
            stream.write_all(&bytes)?;
            io::copy(&mut stream, &mut io::sink()).map(drop)
        }
    }
}
