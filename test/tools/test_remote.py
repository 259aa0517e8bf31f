"""Remote devices: the transports, what a construct costs, and what happens when a side fails."""

import getpass
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path
from shlex import quote

from harness import CC, FERRY, SOURCE_DIR, ToolTest, needs_toolkit

SERVE = f"{quote(str(FERRY))} serve"
GREETING = b"ferry-remote-protocol 1\n"
MARKER = struct.pack("<Q", 0x1122334455667788)
SSHD = shutil.which("sshd", path="/usr/sbin")
PATIENCE = 30


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.01)


def processes_in(folder):
    """Those that have it as their working folder."""
    return {
        int(link.parent.name)
        for link in Path("/proc").glob("[0-9]*/cwd")
        if os.path.realpath(link) == str(folder)
    }


def children_of(process):
    return [int(word) for word in Path(f"/proc/{process}/task/{process}/children").read_text().split()]


class Relay:
    """Stands between one client and a server. It counts, and can hold either direction back."""

    def __init__(self, path, server_path):
        self.requests, self.notices = b"", 0
        self.passes_requests, self.passes_notices = threading.Event(), threading.Event()
        self.passes_requests.set()
        self.passes_notices.set()
        self.listener, self.server = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
        self.listener.bind(str(path))
        self.listener.listen()
        self.server.connect(str(server_path))
        threading.Thread(target=self.forward_requests, daemon=True).start()

    def forward_requests(self):
        with self.listener, self.listener.accept()[0] as client, self.server:
            threading.Thread(target=self.forward_notices, args=[client], daemon=True).start()
            while data := client.recv(1 << 16):
                self.requests += data
                self.passes_requests.wait()
                self.server.sendall(data)
            self.server.shutdown(socket.SHUT_RDWR)

    def forward_notices(self, client):
        with self.server.makefile("rb") as notices:
            client.sendall(notices.readline())
            while frame := notices.read(1):
                if frame != b"\0":
                    frame += notices.read(8)
                    frame += notices.read(sum(struct.unpack("<II", frame[1:])))
                    self.notices += 1
                self.passes_notices.wait()
                try:
                    client.sendall(frame)
                except OSError:
                    return


class RemoteTest(ToolTest):
    @classmethod
    def setUpClass(cls):
        cls.client = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "client"
        source = SOURCE_DIR / "test/tools/remote_client.c"
        image = "--offload-arch=sm_90" if os.environ["HAVE_CUDA"] == "ON" else "--no-gpu-image"
        subprocess.run([CC, image, "-O1", source, "-o", cls.client], check=True)

    def setUp(self):
        super().setUp()
        self.env["FERRY_DEVICE"] = "cpu"

    def start(self, *command, **env):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(command, cwd=self.folder, env=self.env | env, text=True, **pipes)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def start_server(self):
        server = self.start(FERRY, "serve", "--socket", "server.sock")
        self.assertEqual(server.stderr.readline(), "ferry: note: serving at 'server.sock'\n")
        return server

    def start_client(self, remote="server.sock", **env):
        client = self.start(FERRY, "run", "--remote", remote, "--", self.client, **env)
        self.assertEqual(self.tell(client, "map 1"), "map 1")
        return client

    def tell(self, client, line):
        print(line, file=client.stdin, flush=True)
        return client.stdout.readline().strip()

    def run_client(self, remote, *options):
        command = [FERRY, "run", "--remote", remote, *options, "--", self.client]
        return subprocess.run(
            command,
            input="map 3",
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def assert_one_error(self, errors, pattern):
        self.assertRegex(errors, rf"\Aferry: error: .*{pattern}.*\n(  (note|help): .*\n)*\Z")


class Transports(RemoteTest):
    def test_a_banner_is_skipped(self):
        result = self.run_client(f"echo Welcome; printf 'no line end'; {SERVE}")
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "map 3\n", ""))

    def test_the_command_is_no_child_and_ignores_the_terminals_signals(self):
        client = self.start_client(SERVE)
        self.assertEqual(children_of(client.pid), [])
        for process in processes_in(self.folder) - {client.pid}:
            os.kill(process, signal.SIGINT)
            os.kill(process, signal.SIGTSTP)
        self.assertEqual(self.tell(client, "map 1"), "map 2")

    def test_pipes_will_do(self):
        for remote in f"cat | {SERVE} | cat", f"cat | {SERVE}":
            self.assertEqual(self.run_client(remote).stdout, "map 3\n")

    def test_what_is_no_server_is_named(self):
        for remote, pattern in [
            (
                "echo Account expired; exit 3",
                r'did not answer\n.*exited with status 3\n.*it wrote "Account expired',
            ),
            ("yes yes 2>/dev/null", r'did not answer\n.*it wrote "y'),
            ("unix:absent.sock", r"No such file.*\n.*start 'ferry serve --socket absent.sock'"),
            ("echo ferry-remote-protocol 0; cat", r"version 0 .*\n.*upgrade Ferry on the server"),
            ("echo ferry-remote-protocol 99; cat", r"version 99 .*\n.*upgrade Ferry on this machine"),
            (r"printf 'ferry-remote-protocol 1\r\n'; cat", "through a terminal"),
            (
                "echo ferry-remote-protocol 1; echo Have a nice day; cat >/dev/null",
                "bytes that are not Ferry's",
            ),
        ]:
            with self.subTest(remote):
                result = self.run_client(remote)
                self.assert_one_error(result.stderr, f"cannot reach the remote device.*{pattern}")
                self.assertEqual((result.returncode, result.stdout), (-signal.SIGABRT, ""))

    def test_a_socket_serves_each_client_from_its_own_process_and_only_its_user(self):
        server = self.start_server()
        self.assertEqual((self.folder / "server.sock").stat().st_mode & 0o777, 0o600)
        clients = [self.start_client(), self.start_client("unix:server.sock")]
        self.assertEqual(len(children_of(server.pid)), 2)
        self.assertEqual(
            [self.tell(client, f"map {n}") for n, client in enumerate(clients)], ["map 1", "map 2"]
        )
        self.assertIn(
            "a server is at 'server.sock' already", self.refuse(FERRY, "serve", "--socket", "server.sock")
        )
        for client in clients:
            self.assertEqual((client.communicate()[1], client.returncode), ("", 0))
        wait_for(lambda: not children_of(server.pid))
        server.terminate()
        self.assertEqual(server.communicate()[1], "")
        self.assertFalse((self.folder / "server.sock").exists())

    def test_a_dead_servers_socket_is_replaced_but_no_other_file(self):
        server = self.start_server()
        server.kill()
        server.wait()
        self.start_server()
        self.assertIn("is not a socket", self.refuse(FERRY, "serve", "--socket", "main.c"))
        self.assertTrue((self.folder / "main.c").is_file())

    def test_the_tools_work(self):
        result = self.run_client(SERVE, "--check", "--profile-json", "profile.json", "--trace", "trace.json")
        self.assertEqual((result.returncode, result.stdout), (0, "map 3\n"), result.stderr)
        self.assertEqual(
            max(site["calls"] for site in json.loads((self.folder / "profile.json").read_text())["sites"]), 3
        )
        self.assertTrue(json.loads((self.folder / "trace.json").read_text()))
        self.assertRegex(
            self.attempt(FERRY, "doctor", "--remote", SERVE).stdout, r"ok +remote +\S+ answers in"
        )
        self.assertRegex(self.attempt(FERRY, "doctor", FERRY_REMOTE="exit 1").stdout, "FAILED +remote")
        self.assertIn(f"CPU device on {os.uname().nodename}", self.succeed(FERRY, "info", "--remote", SERVE))

    @needs_toolkit
    @unittest.skipUnless(SSHD, "needs sshd")
    def test_an_example_runs_through_ssh(self):
        for key in "host_key", "user_key":
            self.succeed("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        options = [
            f"ListenAddress=127.0.0.1:{port}",
            f"HostKey={self.folder}/host_key",
            "PidFile=none",
            "StrictModes=no",
        ]
        options += [
            f"AuthorizedKeysFile={self.folder}/user_key.pub",
            "AuthenticationMethods=publickey",
            "UsePAM=yes",
        ]
        daemon = self.start(SSHD, "-D", "-e", "-f", "/dev/null", *(f"-o{option}" for option in options))
        self.assertIn("Server listening", daemon.stderr.readline())
        self.write("known_hosts", f"[127.0.0.1]:{port} {(self.folder / 'host_key.pub').read_text()}")
        login = "ssh -F none -i user_key -oUserKnownHostsFile=known_hosts -oBatchMode=yes"
        login += f" -p {port} {getpass.getuser()}@127.0.0.1"

        self.succeed(CC, "--offload-arch=sm_90", "-O2", SOURCE_DIR / "examples/heat/heat.c", "-o", "heat")
        remote = f"{login} {quote('env FERRY_SIM_CACHE=off ' + SERVE)}"
        there = self.succeed(FERRY, "run", "--remote", remote, "--", "./heat", "32", FERRY_DEVICE="sim")
        self.assertRegex(there, r"Largest error .*: correct")


class RoundTrips(RemoteTest):
    def start_relayed(self, **env):
        self.start_server()
        relay = Relay(self.folder / "relay.sock", self.folder / "server.sock")
        return relay, self.start_client("relay.sock", **env)

    def test_a_warm_blocking_construct_costs_one(self):
        relay, client = self.start_relayed()
        for word in "launch", "map":
            self.tell(client, f"{word} 3")
            before = relay.notices
            self.tell(client, f"{word} 50")
            self.assertEqual(relay.notices - before, 50)

    def assert_needs_no_answer(self, word, **env):
        relay, client = self.start_relayed(FERRY_REMOTE_TIMEOUT="0", **env)
        self.tell(client, f"{word} 2")
        self.tell(client, "fetch 1")
        launches = relay.requests.count(MARKER)
        relay.passes_notices.clear()
        self.tell(client, f"{word} 100")
        wait_for(lambda: relay.requests.count(MARKER) == launches + 100)
        relay.passes_notices.set()
        self.assertEqual(self.tell(client, "fetch 1"), "fetch 103")

    @needs_toolkit
    def test_queued_work_costs_none(self):
        self.assert_needs_no_answer("queue")

    def test_running_ahead_costs_none(self):
        self.assert_needs_no_answer("launch", FERRY_RUN_AHEAD="on")


class Failures(RemoteTest):
    def assert_client_ends(self, client, pattern):
        self.assertEqual(client.wait(PATIENCE), -signal.SIGABRT)
        self.assert_one_error(client.stderr.read(), f"connection to the remote device.* is lost: {pattern}")

    def test_a_client_ends_with_its_server_whether_it_waits_or_not(self):
        server = self.start_server()
        idle, waiting = self.start_client(), self.start_client()
        self.tell(waiting, "spin 1")
        server.kill()
        for client in idle, waiting:
            self.assert_client_ends(client, "it was closed")

    def test_the_end_of_the_servers_process_is_explained(self):
        server = self.start_server()
        client = self.start_client()
        os.kill(children_of(children_of(server.pid)[0])[0], signal.SIGKILL)
        self.assert_client_ends(client, r"the server's process was ended by signal 9")

    def test_a_server_frees_a_dead_clients_device_even_while_a_kernel_runs(self):
        server = self.start_server()
        client = self.start_client()
        self.tell(client, "spin 1")
        client.kill()
        self.assert_one_error(server.stderr.readline(), f"process {client.pid}: the client has gone")
        wait_for(lambda: not children_of(server.pid))
        self.start_client()

    def test_both_sides_leave_a_silent_link(self):
        server = self.start_server()
        relay = Relay(self.folder / "relay.sock", self.folder / "server.sock")
        client = self.start_client("relay.sock", FERRY_REMOTE_TIMEOUT="2")
        # Heartbeats keep an idle connection.
        time.sleep(3)
        self.assertEqual(self.tell(client, "map 1"), "map 2")
        relay.passes_requests.clear()
        relay.passes_notices.clear()
        self.assert_client_ends(client, "it has been silent for 2 s")
        self.assert_one_error(server.stderr.readline(), "the client has been silent")

    def test_a_bad_request_is_refused_by_name(self):
        for frame, cause in [
            (b"\1" + struct.pack("<II", 8, 0) + b"\xff" * 8, b"malformed"),
            (b"\7", b"not Ferry's"),
        ]:
            result = subprocess.run(
                [FERRY, "serve"], input=GREETING + frame, capture_output=True, timeout=PATIENCE
            )
            self.assertEqual(result.returncode, 1)
            self.assertIn(cause, result.stdout)


if __name__ == "__main__":
    unittest.main()
