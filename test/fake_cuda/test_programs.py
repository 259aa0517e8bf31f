"""Runs real OpenMP programs on the stand-in for libcuda.so.1, and checks what Ferry asked of the driver."""

import json
import os
import signal
import struct
import subprocess
import tempfile
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(os.environ["STAND_IN_BUILD_DIR"])
OUT_OF_MEMORY, DEVICE_UNAVAILABLE, INVALID_IMAGE, UNKNOWN = 2, 46, 200, 999
ROUTINE_FAILED = 3
ON_GPU = {"FERRY_DEVICE": "gpu", "OMP_TARGET_OFFLOAD": "mandatory"}
COPIES = ("cuMemcpyAsync", "cuMemcpyHtoDAsync", "cuMemcpyDtoHAsync")


def run(*arguments, program="scenarios", **variables):
    ours = ("FERRY_", "OMP_", "LIBOMPTARGET_", "FAKE_CUDA_", "CUDA_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    environment |= {"LD_LIBRARY_PATH": str(BUILD / "driver"), **variables}
    return subprocess.run(
        [BUILD / program, *arguments],
        env=environment,
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )


def reports_of(process):
    return {name: value for line in process.stdout.splitlines() for name, value in json.loads(line).items()}


def work_of(report):
    """The driver calls, apart from the one that only reads the thread's own notes."""
    return Counter({name: count for name, count in report["calls"].items() if name != "cuCtxGetCurrent"})


def copies_of(report):
    by_kernel = sum(launch["kernel"].startswith("ferry_copy") for launch in report["launches"])
    return by_kernel + sum(report["calls"].get(name, 0) for name in COPIES)


class ProgramTest(unittest.TestCase):
    def reports(self, scenario, **variables):
        process = run(scenario, **variables)
        self.assertEqual((process.returncode, process.stderr), (0, ""))
        return reports_of(process)

    def assert_one_line(self, process, pattern):
        self.assertRegex(process.stderr, rf"\Aferry: {pattern}.*\n(  (note|help): .*\n)*\Z")


class LifeCycle(ProgramTest):
    def test_the_driver_starts_at_first_use_and_opens_only_the_device_in_use(self):
        reports = self.reports("first_use", FAKE_CUDA_DEVICES="90,90,90")
        self.assertFalse(reports["loaded_before_main"])
        self.assertEqual((reports["devices"], reports["counting"]["open"]), (3, []))
        self.assertEqual(reports["using"]["open"], [1])
        self.assertEqual({launch["device"] for launch in reports["using"]["launches"]}, {1})

    def test_gpus_that_cannot_run_the_program_get_no_number(self):
        reports = self.reports("first_use", FAKE_CUDA_DEVICES="90,80,90")
        self.assertEqual((reports["devices"], reports["using"]["open"]), (2, [2]))

    def test_the_callers_context_stays_current(self):
        self.assertTrue(self.reports("foreign_context", FAKE_CUDA_DEVICES="90,90")["context_kept"])

    def test_a_thread_without_a_context_gets_that_of_its_latest_device(self):
        reports = self.reports("current_context", FAKE_CUDA_DEVICES="90,90")
        self.assertEqual([reports[f"after_{step}"] for step in ("blocking", "switch", "nowait")], [1, 0, 1])

    def test_a_uid_is_the_gpus_uuid(self):
        reports = self.reports("uids", FAKE_CUDA_DEVICES="90,80,90")
        self.assertEqual(reports["uid"], "GPU-02000000-0000-0000-0000-000000000000")
        self.assertEqual(
            (reports["by_uid"], reports["by_position"], reports["naming"]["open"]), (1, -2 % 2**64, [])
        )

    def test_a_mig_instance_has_the_uid_that_nvidia_smi_shows(self):
        reports = self.reports("uids", FAKE_CUDA_DEVICES="90,80,90", FAKE_CUDA_TOGGLE="mig")
        self.assertEqual(reports["uid"], "MIG-02000000-0000-0000-0000-000000000000")

    def test_libcuda_can_be_left_unpatched(self):
        self.assertEqual(self.reports("increment", FERRY_LATE_TEARDOWN="off")["value"], 1)
        self.assertNotIn("42", run("copy_back_at_exit", FERRY_LATE_TEARDOWN="off").stdout)

    def test_a_static_destructor_can_copy_back(self):
        self.assertEqual(self.reports("copy_back_at_exit")["value"], 42)


class Launches(ProgramTest):
    def test_parameters_and_geometry(self):
        reports = self.reports("geometry")
        clauses, plain, bare, loop = reports["launches"]["launches"]
        no_reduction = 2**64 - 1
        self.assertEqual(
            (clauses["grid"], clauses["block"], clauses["shared"]), ([7, 1, 1], [96, 1, 1], 60000)
        )
        self.assertEqual(clauses["words"][:2], [no_reduction, reports["array"] + 80])
        self.assertEqual(clauses["words"][2] % 2**32, 77)
        self.assertEqual((plain["grid"], plain["words"][1:]), ([1, 1, 1], [reports["array"]]))
        self.assertEqual((bare["grid"], bare["block"], bare["shared"]), ([5, 1, 1], [33, 1, 1], 0))
        self.assertGreaterEqual(loop["grid"][0], 132)

    def test_the_environment_bounds_the_geometry(self):
        reports = self.reports("geometry", OMP_NUM_TEAMS="3", OMP_TEAMS_THREAD_LIMIT="64")
        loop = reports["launches"]["launches"][-1]
        self.assertEqual((loop["grid"], loop["block"]), ([3, 1, 1], [64, 1, 1]))


class Fallbacks(ProgramTest):
    def assert_on_cpu_device(self, process, reason):
        self.assert_one_line(process, f"warning: running on the CPU device.*{reason}")
        self.assertEqual((process.returncode, reports_of(process)["value"]), (0, 2))

    def test_no_driver(self):
        # A file that cannot be loaded also hides the real driver of a machine that has one.
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "libcuda.so.1").touch()
            self.assert_on_cpu_device(run("increment", LD_LIBRARY_PATH=folder), "no NVIDIA driver")

    def test_no_device(self):
        process = run("increment", FAKE_CUDA_DEVICES="", CUDA_VISIBLE_DEVICES="")
        self.assert_on_cpu_device(process, "no device.*CUDA_VISIBLE_DEVICES")

    def test_another_architecture(self):
        self.assert_on_cpu_device(
            run("increment", FAKE_CUDA_DEVICES="80"), "built for sm_90 while the GPU.* is sm_80"
        )

    def test_a_newer_gpu_compiles_the_ptx(self):
        process = run("increment", FAKE_CUDA_DEVICES="120")
        self.assertEqual((process.returncode, process.stderr), (0, ""))

    def test_an_older_driver_compiles_the_ptx(self):
        for image in 1, 2:
            self.reports("warm_constructs", FAKE_CUDA_FAIL=f"cuModuleLoadData,{image},{INVALID_IMAGE}")

    def test_the_ptx_has_a_version_that_the_driver_takes(self):
        for version in "11080", "12020":
            self.reports("warm_constructs", FAKE_CUDA_VERSION=version)

    def test_a_driver_that_is_too_old_is_named(self):
        process = run("increment", FAKE_CUDA_VERSION="11040")
        self.assert_on_cpu_device(process, "too old: it is for CUDA 11.4, and Ferry needs driver 515")

    def test_registered_memory_may_have_another_address_on_the_gpu(self):
        for toggle, expected in ("", 1), ("host_pointers", 0):
            reports = self.reports("locked_memory", FAKE_CUDA_TOGGLE=toggle)
            self.assertEqual((reports["same_address"], reports["accessible"]), (expected, expected))

    def test_without_concurrent_managed_access_the_driver_sees_each_wait(self):
        process = run("warm_constructs", FAKE_CUDA_TOGGLE="concurrent_managed", FERRY_RUN_AHEAD="on")
        self.assert_one_line(process, "warning: FERRY_RUN_AHEAD is ignored")
        for report in reports_of(process).values():
            self.assertGreater(report["calls"]["cuStreamSynchronize"], 0)

    def test_unified_shared_memory(self):
        process = run(program="unified_memory", FAKE_CUDA_TOGGLE="host_pointers")
        self.assert_on_cpu_device(process, "requires unified_shared_memory.*at its own addresses")
        process = run(program="unified_memory_with_own_malloc")
        self.assert_on_cpu_device(process, "requires unified_shared_memory.*needs Ferry's heap")

    def test_a_mandatory_gpu_makes_the_reason_an_error(self):
        process = run("increment", FAKE_CUDA_DEVICES="80", FERRY_DEVICE="gpu", OMP_TARGET_OFFLOAD="mandatory")
        self.assert_one_line(process, "error: .*built for sm_90")
        self.assertEqual(process.returncode, -signal.SIGABRT)


class UnifiedMemory(ProgramTest):
    CALLS = ("cuMemAllocManaged", "cuMemPrefetchAsync", "cuMemHostRegister")

    def calls(self, report):
        return [report["calls"].get(name, 0) for name in self.CALLS]

    def test_a_large_array_moves_once_and_a_warm_launch_copies_nothing(self):
        reports = self.reports("arrays", program="unified_memory")
        allocations, moves, registrations = self.calls(reports["first"])
        self.assertEqual((allocations, moves), (1, 1))
        self.assertGreater(registrations, 0)
        self.assertEqual((self.calls(reports["warm"]), copies_of(reports["warm"])), ([0, 0, 0], 0))
        self.assertEqual(len(reports["warm"]["launches"]), 100)

    def test_a_gpu_that_reaches_pageable_memory_is_left_to_it(self):
        for program in "unified_memory", "unified_memory_with_own_malloc":
            reports = self.reports("arrays", program=program, FAKE_CUDA_TOGGLE="pageable")
            self.assertEqual(self.calls(reports["first"]), [0, 0, 0])
            self.assertEqual(len(reports["first"]["launches"]), 1)

    def test_without_concurrent_access_arrays_stay_on_the_host(self):
        reports = self.reports("arrays", program="unified_memory", FAKE_CUDA_TOGGLE="concurrent_managed")
        self.assertEqual(self.calls(reports["first"])[:2], [0, 0])
        self.assertEqual(len(reports["first"]["launches"]), 1)

    def test_arrays_beyond_the_limit_stay_on_the_host(self):
        for limit, managed in ("0", 0), ("100M", 2), ("1G", 3):
            reports = self.reports("three_arrays", program="unified_memory", FERRY_MANAGED_LIMIT=limit)
            self.assertEqual(self.calls(reports["three"])[0], managed)

    def test_other_programs_do_not_load_the_heap(self):
        for program, has_heap in ("scenarios", False), ("unified_memory", True):
            libraries = run(program=program, LD_TRACE_LOADED_OBJECTS="1").stdout
            self.assertEqual("libferry_heap" in libraries, has_heap)


class Failures(ProgramTest):
    def assert_fatal(self, process, pattern):
        self.assert_one_line(process, f"error: .*{pattern}")
        self.assertEqual((process.returncode, process.stdout), (-signal.SIGABRT, ""))

    def test_a_failed_call_gives_one_error_with_its_cause(self):
        for function, nth, result, pattern in [
            (
                "cuDevicePrimaryCtxRetain",
                1,
                DEVICE_UNAVAILABLE,
                "opening the GPU failed.*busy or unavailable",
            ),
            ("cuModuleLoadData", 2, UNKNOWN, "sm_90 image.*loading the GPU image failed: unknown error"),
            ("cuStreamCreate", 1, OUT_OF_MEMORY, "creating a stream failed: out of memory"),
            ("cuMemAlloc", 1, UNKNOWN, "target region: allocating memory failed: unknown error"),
            ("cuLaunchKernel", 1, UNKNOWN, "kernel at line .* of .*increment.*launching.*unknown error"),
        ]:
            with self.subTest(function):
                self.assert_fatal(run("increment", FAKE_CUDA_FAIL=f"{function},{nth},{result}"), pattern)

    def test_a_fault_names_its_kernel(self):
        self.assert_fatal(run("kernel_fault"), "kernel at line .* of .*kernel_fault.*illegal memory access")

    def test_a_shortage_that_ferry_can_work_around_is_no_error(self):
        for function, nth in [("cuMemAlloc", 1), ("cuMemHostAlloc", 1), ("cuMemHostAlloc", 2)]:
            with self.subTest(function=function, nth=nth):
                self.assertEqual(
                    self.reports("increment", FAKE_CUDA_FAIL=f"{function},{nth},{OUT_OF_MEMORY}"),
                    {"value": 1},
                )


class Shortages(ProgramTest):
    """The program moves data in every way, and checks each byte."""

    def test_each_failing_call_gives_a_correct_run_or_one_error(self):
        calls = reports_of(run(program="shortages"))["first"]["calls"]
        self.assertGreater(len(calls), 25)
        cases = [
            f"{function},{nth},{result}"
            for function, count in calls.items()
            for nth in sorted({*range(1, min(count, 6) + 1), *range(count, 0, -max(count // 6, 1))})
            for result in (
                [UNKNOWN, OUT_OF_MEMORY] if "Alloc" in function or "Create" in function else [UNKNOWN]
            )
        ]
        with ThreadPoolExecutor(2) as pool:
            processes = pool.map(lambda case: run(program="shortages", FAKE_CUDA_FAIL=case, **ON_GPU), cases)
        for case, process in zip(cases, processes, strict=True):
            with self.subTest(case):
                if process.returncode == 0:
                    self.assertEqual((process.stderr, reports_of(process)["wrong"]), ("", 0))
                else:
                    self.assertIn(process.returncode, (-signal.SIGABRT, ROUTINE_FAILED))
                    self.assert_one_line(process, "error: ")

    def test_copies_carry_on_without_pinned_memory_or_threads(self):
        for shortage in ({"FAKE_CUDA_FAIL": f"cuMemHostAlloc,0,{OUT_OF_MEMORY}"}, {"NO_THREADS": "1"}):
            process = run(program="shortages", FERRY_COPY_THREADS="4", **shortage)
            self.assertEqual((process.returncode, process.stderr, reports_of(process)["wrong"]), (0, "", 0))

    def test_short_lived_threads_leave_nothing_behind(self):
        reports = reports_of(run("threads", program="shortages"))
        for held in ("objects", "device_bytes", "peak_pinned"):
            self.assertEqual(reports["early"][held], reports["late"][held], held)


class CallCounts(ProgramTest):
    """Speed, pinned by what is asked of the driver rather than by a clock."""

    def test_a_warm_launch_is_one_launch_and_its_wait(self):
        report = self.reports("warm_constructs")["resident"]
        del report["calls"]["cuCtxGetCurrent"]
        self.assertEqual(report["calls"].pop("cuLaunchKernel"), 1)
        self.assertEqual(sum(report["calls"].values()), 1, report["calls"])
        self.assertEqual(report["allocations"], 0)

    def test_profiling_adds_no_driver_call_to_a_small_blocking_construct(self):
        plain, profiled = (
            self.reports("warm_constructs", FERRY_PROFILE_JSON=file) for file in ("", os.devnull)
        )
        for name in ("resident", "sum_by_hand"):
            self.assertEqual(work_of(profiled[name]), work_of(plain[name]))

    def test_allocations_are_seen(self):
        self.assertGreater(self.reports("first_use", FAKE_CUDA_DEVICES="90,90")["using"]["allocations"], 0)

    def test_sixteen_scalars_are_one_copy_each_way(self):
        report = self.reports("warm_constructs")["scalars"]
        self.assertEqual(copies_of(report), 2, report["calls"])
        # The rest are the launch, its wait, and the event by which other threads can follow the upload.
        self.assertLessEqual(work_of(report).total(), 5, report["calls"])
        self.assertEqual(report["allocations"], 0)

    def test_a_warm_map_never_reaches_the_drivers_allocators(self):
        reports = self.reports("warm_constructs")
        for name in ("scalars", "large_map"):
            calls = reports[name]["calls"]
            self.assertFalse(
                calls.keys() & {"cuMemAlloc", "cuMemFree", "cuMemHostAlloc", "cuMemHostRegister"}, calls
            )

    def test_the_driver_is_asked_about_a_large_map_once_each_way(self):
        self.assertEqual(self.reports("warm_constructs")["large_map"]["calls"]["cuPointerGetAttributes"], 2)

    def test_a_chain_of_tasks_is_its_launches_in_one_stream(self):
        chain = self.reports("queued_chain")["chain"]
        self.assertEqual(len({launch["stream"] for launch in chain["launches"]}), 1)
        calls = work_of(chain)
        self.assertEqual(calls.pop("cuLaunchKernel"), 200)
        # How often the reaper has looked depends on the time.
        del calls["cuEventQuery"]
        self.assertLessEqual(calls.pop("cuGraphAddKernelNode", 0), 32)
        self.assertLessEqual(calls.total(), 50, calls)
        self.assertNotIn("cuStreamWaitEvent", calls)
        # A taskwait can return just before its task's queue is idle again. The chain then gets a new one.
        self.assertLessEqual(calls["cuStreamCreate"], 1)

    def test_constructs_that_run_ahead_are_their_launches(self):
        calls = work_of(self.reports("running_ahead", FERRY_RUN_AHEAD="on")["steps"])
        self.assertEqual(calls.pop("cuLaunchKernel"), 200)
        self.assertLessEqual(calls.total(), 20, calls)

    def test_a_time_step_waits_only_where_the_host_could_tell(self):
        def waits(**variables):
            reports = reports_of(run(program="time_steps", **variables))
            return {name: report["calls"].get("cuStreamWriteValue32", 0) for name, report in reports.items()}

        counts = waits()
        self.assertLessEqual(max(counts.pop("calls"), counts.pop("device_address")), 1)
        # A reduction's kernel cannot announce itself, so the stream also writes its number.
        self.assertEqual(counts, {"reduction": 2 * 200, "timer": 200, "pinned": 200})
        self.assertGreaterEqual(waits(FERRY_SYNC="on")["calls"], 400)

    def test_a_repeated_series_is_a_graph_that_gets_its_new_arguments(self):
        report = reports_of(run(program="time_steps"))["calls"]
        self.assertGreaterEqual(report["calls"]["cuGraphLaunch"], 10)
        factors = [
            struct.unpack("d", struct.pack("Q", launch["words"][2]))[0] for launch in report["launches"][1::2]
        ]
        self.assertEqual(factors, [step / 2 for step in range(200, 400)])

    def test_the_profile_advises_running_ahead_unless_it_is_on(self):
        for setting, is_advised in (("off", True), ("on", False)):
            profile = run("launch_bound", FERRY_PROFILE="on", FERRY_RUN_AHEAD=setting).stderr
            self.assertEqual("FERRY_RUN_AHEAD=on" in profile, is_advised, profile)

    def test_a_warm_reduction_copies_nothing(self):
        reports = self.reports("warm_constructs")
        self.assertEqual((copies_of(reports["reduction"]), copies_of(reports["sum_by_hand"])), (0, 2))
        self.assertEqual(reports["reduction"]["allocations"], 0)

    def test_a_strided_update_takes_a_handful_of_calls(self):
        reports = self.reports("strided_update")
        self.assertEqual(reports["wrong"], 0)
        self.assertLessEqual(work_of(reports["strided"]).total(), 5, reports["strided"]["calls"])

    def test_a_mapper_over_ten_thousand_elements_takes_a_handful_of_copies(self):
        reports = self.reports("deep_copy")
        self.assertEqual(reports["wrong"], 0)
        self.assertLessEqual(copies_of(reports["mapper"]), 12, reports["mapper"]["calls"])
        self.assertLessEqual(sum(reports["mapper"]["calls"].values()), 100, reports["mapper"]["calls"])

    def test_peer_access_is_set_up_once_each_way(self):
        calls = self.reports("peer_copies", FAKE_CUDA_DEVICES="90,90")["copies"]["calls"]
        self.assertEqual((calls["cuCtxEnablePeerAccess"], calls["cuMemcpyAsync"]), (2, 3))

    def test_pinned_memory_is_bounded(self):
        self.assertLessEqual(self.reports("large_copies")["copies"]["peak_pinned"], 256 << 20)


if __name__ == "__main__":
    unittest.main()
