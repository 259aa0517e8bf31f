"""Jobs of several ranks: the examples under mpirun, and `ferry report`."""

import json
import os
import re
import shutil
import unittest

from harness import BUILD_DIR, CC, FERRY, SOURCE_DIR, ToolTest, needs_toolkit

EXAMPLES = SOURCE_DIR / "examples"


@unittest.skipUnless(shutil.which("mpirun"), "needs Open MPI")
class Jobs(ToolTest):
    def mpirun(self, ranks: int, *command, device="cpu") -> str:
        as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
        local = ["--oversubscribe", "--mca", "btl", "self,vader", "--mca", "pml", "ob1"]
        return self.succeed("mpirun", *as_root, *local, "-n", str(ranks), *command, FERRY_DEVICE=device)

    def test_the_halo_solver_gives_one_answer_and_a_report(self) -> None:
        self.succeed(
            "mpicc", "--no-gpu-image", "-O2", EXAMPLES / "halo/halo.c", "-o", "halo", OMPI_CC=str(CC)
        )
        self.env |= {"FERRY_CPU_DEVICES": "2", "FERRY_BIND": "rank", "OMP_NUM_THREADS": "1"}
        checksum = re.search("checksum .*", self.mpirun(1, "./halo"))[0]
        self.assertIn(checksum, self.mpirun(8, "./halo"))
        output = self.mpirun(3, FERRY, "run", "--profile-json", "p%r.json", "--", "./halo")
        self.assertIn(checksum, output)
        self.assertEqual(
            sorted(re.findall(r"rank (\d) uses device (\d)", output)), [("0", "0"), ("1", "1"), ("2", "0")]
        )

        slow = json.loads((self.folder / "p1.json").read_text())
        for site in slow["sites"]:
            site["seconds"] += 1000
        self.write("p1.json", json.dumps(slow))
        report = self.succeed(FERRY, "report", "p0.json", "p1.json", "p2.json")
        self.assertRegex(report, r"halo.c:\d+: target in solve\n +60 ")
        self.assertRegex(report, r"all offloading\n.* 3.00 +rank 1\n")

    @needs_toolkit
    def test_ranks_start_and_talk_under_unified_shared_memory(self) -> None:
        flags = ["--offload-arch=sm_90", "-fopenmp-force-usm", "-O2"]
        self.succeed("mpicc", *flags, EXAMPLES / "halo/halo.c", "-o", "halo", OMPI_CC=str(CC))
        checksum = re.search("checksum .*", self.mpirun(1, "./halo"))[0]
        self.assertIn(checksum, self.mpirun(2, "./halo", device="sim"))

    def test_ranks_share_one_table(self) -> None:
        self.succeed(CC, "--no-gpu-image", "-O2", EXAMPLES / "shared_table/table.c", "-o", "table")
        output = self.mpirun(4, "./table", "4")
        self.assertEqual([output.count(word) for word in ("created", "opened", "correct")], [1, 3, 4])


class Report(ToolTest):
    def test_version_1_is_read(self) -> None:
        report = self.succeed(FERRY, "report", SOURCE_DIR / "test/tools/profile-v1.json")
        self.assertRegex(report, r"naive.c:12: target in sweep\n +100 .* 3.125 GiB")
        self.assertIn("1. naive.c:12: save up to", report)

    def test_bad_files_are_named(self) -> None:
        whole = (SOURCE_DIR / "test/tools/profile-v1.json").read_text()
        for text, cause in [
            ("", "not a whole profile"),
            (whole[:200], "not a whole profile"),
            ('{"traceEvents": []}', "not a profile"),
            (whole.replace('"version":1', '"version":2'), "version 2"),
            (whole.replace('"calls"', '"cells"'), "calls"),
        ]:
            self.write("bad.json", text)
            self.assertRegex(self.refuse(FERRY, "report", "bad.json"), f"'bad.json'.*{cause}")
        self.assertIn("cannot read 'absent.json'", self.refuse(FERRY, "report", "absent.json"))


@needs_toolkit
@unittest.skipUnless(shutil.which("flang-22"), "needs flang 22")
class FortranModule(ToolTest):
    def test_a_program_that_uses_it_links(self) -> None:
        source = SOURCE_DIR / "test/lit/fortran/sharing.f90"
        self.succeed(BUILD_DIR / "bin/ferry-fortran", "--offload-arch=sm_90", source, "-o", "sharing")
        self.assert_binds_to_ferry("sharing")

    def test_it_has_every_function_of_the_header(self) -> None:
        header, module = (
            (SOURCE_DIR / "include/ferry" / name).read_text() for name in ("ferry.h", "ferry.f90")
        )
        self.assertEqual(
            set(re.findall(r"(ferry_\w+)\(", header)), set(re.findall(r"function (\w+)\(", module))
        )


if __name__ == "__main__":
    unittest.main()
