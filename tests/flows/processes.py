"""Running tripmill and Prefect as processes of their own, with no way out of this machine."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

GUARD = """
import os, sys

def refuse(event, arguments):
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event == "socket.bind" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host
    with open(os.environ["HOSTS_SEEN"], "a") as seen:
        print(host, file=seen)
    if host not in ("127.0.0.1", "::1", "localhost"):
        raise OSError("only loopback may be used")

sys.addaudithook(refuse)
"""


class Machine:
    """An environment in which every Python process notes each host that it uses, and refuses any but loopback."""

    def __init__(self, folder):
        self.home, self.seen = folder / "prefect", folder / "hosts.txt"
        (folder / "sitecustomize.py").write_text(GUARD)
        ours = ("PREFECT", "DO_NOT_TRACK", "GX_")  # the product must set these for itself
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)} | {
            "PYTHONPATH": os.pathsep.join([str(folder), *sys.path]),
            "PREFECT_HOME": str(self.home),
            "HOSTS_SEEN": str(self.seen),
        }

    def outside_hosts(self):
        hosts = set(self.seen.read_text().splitlines())
        assert "127.0.0.1" in hosts, "the guard saw nothing"
        return hosts - {"127.0.0.1", "::1", "localhost"}

    def run(self, *words, cwd=None, **variables):
        command = [sys.executable, "-m", *map(str, words)]
        done = subprocess.run(command, env=self.environment | variables, cwd=cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    @contextmanager
    def running(self, *words, **variables):
        command = [sys.executable, "-m", *map(str, words)]
        with subprocess.Popen(command, env=self.environment | variables, start_new_session=True) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def listener():
    """A server on loopback that answers with nothing. It gives its address, and a list of what it is sent."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.path + self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
            self.send_response(204)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", heard
        server.shutdown()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(find, patience_s=240):
    """The first true result of `find`."""
    deadline = time.monotonic() + patience_s
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.25)
    return found
