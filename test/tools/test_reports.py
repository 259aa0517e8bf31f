"""What profiles, traces and recordings keep when a run ends badly, and what `ferry` makes of them."""

import json
import re
import signal
import subprocess
import unittest
from html.parser import HTMLParser

from harness import CC, FERRY, SOURCE_DIR, ToolTest

PROFILE = SOURCE_DIR / "test/tools/profile-v1.json"
WORKER = """
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
static void work(void) {
  int value = 0;
#pragma omp target map(value)
  ++value;
}
int main(int argc, char **argv) {
  for (int i = 0; i < 2 && strcmp(argv[1], "fork") == 0; ++i)
    if (fork() == 0) work(), _exit(0);
  while (wait(NULL) > 0) {}
  if (strcmp(argv[1], "idle") != 0) work();
  puts("started"), fflush(stdout);
  while (strcmp(argv[1], "busy") == 0) work();
  if (strcmp(argv[1], "hold") == 0) getchar();
}
"""


class Endings(ToolTest):
    def setUp(self):
        super().setUp()
        self.succeed(CC, "--no-gpu-image", self.write("worker.c", WORKER), "-o", "worker")

    def start(self, mode, *options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [FERRY, "run", *options, "--", "./worker", mode]
        process = self.enterContext(
            subprocess.Popen(command, cwd=self.folder, env=self.env, text=True, **pipes)
        )
        self.addCleanup(process.kill)
        self.assertEqual(process.stdout.readline(), "started\n")
        return process

    def read_all(self, pattern):
        return [json.loads(path.read_text()) for path in self.folder.glob(pattern)]

    def test_a_signal_leaves_the_profile_and_still_ends_the_program(self):
        for mode, number in ("busy", signal.SIGTERM), ("hold", signal.SIGTERM), ("busy", signal.SIGINT):
            if signal.getsignal(number) == signal.SIG_IGN:
                continue
            process = self.start(mode, "--profile", "--profile-json", f"{mode}{number}.json")
            process.send_signal(number)
            self.assertEqual(process.wait(30), -number)
            self.assertIn("worker.c:8: target in work", process.stderr.read())
            self.assertGreater(self.read_all(f"{mode}{number}.json")[0]["sites"][0]["calls"], 0)

    def test_forked_workers_get_files_of_their_own(self):
        self.succeed(FERRY, "run", "--profile-json", "p.json", "--trace", "t.json", "--", "./worker", "fork")
        self.assertEqual([profile["sites"][0]["calls"] for profile in self.read_all("p*.json")], [1, 1, 1])
        self.assertEqual(len({trace["traceEvents"][0]["pid"] for trace in self.read_all("t*.json")}), 3)

    def test_a_trace_that_is_in_use_is_left_alone(self):
        first = self.start("hold", "--trace", "t.json")
        second = self.attempt(FERRY, "run", "--trace", "t.json", "--", "./worker", "once")
        self.assertRegex(second.stderr, r"another process is writing .*t\.json.*t\.\d+\.json")
        first.communicate()
        self.assertEqual(
            [len({event["pid"] for event in trace["traceEvents"]}) for trace in self.read_all("t*.json")],
            [1, 1],
        )

    def test_a_run_with_nothing_to_write_says_so(self):
        result = self.attempt(FERRY, "run", "--profile-json", "p.json", "--", "./worker", "idle")
        self.assertIn("p.json' was not written: worker used no device", result.stderr)
        self.assertIn("has no offload code", self.attempt(FERRY, "run", "--check", "--", "true").stderr)

    def test_a_bad_recording_is_refused_by_name(self):
        self.succeed(FERRY, "run", "--record", "worker.c:8", "--", "./worker", "once")
        self.assertIn("the same as recorded", self.succeed(FERRY, "replay", "launch.ferry"))
        whole = (self.folder / "launch.ferry").read_bytes()
        for contents, cause in [
            (b"", "not a recording"),
            (WORKER.encode(), "not a recording"),
            (whole[:20], "truncated"),
            (whole[:100], "truncated.*description"),
            (whole[:-1], "truncated.*the result in 'value'"),
            (whole[:8] + b"\2" + whole[9:], "version 2"),
            (whole.replace(b'"kernel"', b'"kennel"', 1), "damaged.*kernel"),
            (whole.replace(b'"region":0', b'"region":7'), "damaged"),
        ]:
            (self.folder / "bad.ferry").write_bytes(contents)
            self.assertRegex(self.refuse(FERRY, "replay", "bad.ferry"), f"'bad.ferry'.*{cause}")
        self.assertIn(
            "FILE:LINE or LINE", self.refuse(FERRY, "run", "--record", "worker.c", "--", "./worker")
        )


class Forms(ToolTest):
    def write_profile(self, name, sites, rank=None):
        profile = json.loads(PROFILE.read_text())
        model = profile["sites"][0]
        profile["rank"] = rank
        profile["sites"] = [
            model
            | {"file": file, "line": line, "place": f"{file}:{line}", "function": function, "seconds": line}
            for file, line, function in sites
        ]
        return self.write(name, json.dumps(profile))

    def test_long_profiles_are_short_unless_all_is_asked_for(self):
        sites = [
            ("/a/long/way/grid.h", line, f"void n::Grid<{line}>::sweep(int) const") for line in range(1, 13)
        ]
        self.write_profile("p.json", [*sites, ("/a/x/same.c", 100, "f"), ("/a/y/same.c", 22, "g")])
        report = self.succeed(FERRY, "report", "p.json")
        self.assertIn(" 50.0% x/same.c:100: target in f\n", report)
        self.assertIn("  6.0% grid.h:12: target in n::Grid::sweep\n", report)
        self.assertIn("  5.0% in 4 more;", report)
        self.assertEqual(self.succeed(FERRY, "report", "--all", "p.json").count(": target in"), 14)
        grouped = self.succeed(FERRY, "report", "--by-function", "p.json")
        self.assertEqual(
            re.findall(r"(\S+)% (\S+): all", grouped),
            [("50.0", "f"), ("39.0", "n::Grid::sweep"), ("11.0", "g")],
        )

    def test_the_page_keeps_names_as_text_and_needs_no_other_file(self):
        odd = "<img src=x onerror='go()'>&amp;.c"
        for rank in range(2):
            self.write_profile(f"{rank}.json", [(odd, 3 + rank, "</script>"), ("b.c", 1, "g")], rank)
        tags, texts, parser = [], [], HTMLParser()
        parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
        parser.handle_data = texts.append
        parser.feed(self.succeed(FERRY, "report", "--html", "0.json", "1.json"))
        self.assertFalse(
            [tag for tag, attributes in tags if tag == "img" or {"src", "href"} & attributes.keys()]
        )
        self.assertEqual([tag for tag, _ in tags].count("script"), 1)
        self.assertLessEqual({f"{odd}:3", "rank 0", "rank 1"}, set(texts))

    def test_pipes_full_disks_and_wrong_types(self):
        self.assertIn(
            "naive.c:12", self.succeed("sh", "-c", 'cat "$1" | "$0" report /dev/stdin', FERRY, PROFILE)
        )
        self.assertIn("No space left", self.refuse("sh", "-c", '"$0" report "$1" >/dev/full', FERRY, PROFILE))
        self.write("bad.json", re.sub(r'"calls":\d+', '"calls":"many"', PROFILE.read_text()))
        self.assertIn("/sites/0/calls", self.refuse(FERRY, "report", "bad.json"))


if __name__ == "__main__":
    unittest.main()
