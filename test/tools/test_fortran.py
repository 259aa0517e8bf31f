"""Fortran with C, with MPI, and with what flang cannot compile."""

import os
import shutil
import unittest

from harness import BUILD_DIR, CC, SOURCE_DIR, ToolTest, needs_toolkit

FC = BUILD_DIR / "bin/ferry-fortran"

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(mixed C Fortran)
add_library(doubling STATIC doubling.c)
add_executable(mixed main.f90)
target_link_libraries(mixed doubling)
"""

DOUBLING = """
void double_all(double *values, int count) {
#pragma omp target teams distribute parallel for map(values[0 : count])
  for (int i = 0; i < count; ++i) values[i] *= 2;
}
"""

MAIN = """
program mixed
  interface
    subroutine double_all(values, count) bind(c)
      real(8) :: values(*)
      integer, value :: count
    end subroutine
  end interface
  real(8) :: values(100)
  values = 0
  !$omp target data map(from: values)
  !$omp target
  values = 3
  !$omp end target
  call double_all(values, 100)
  !$omp end target data
  print '(i0)', nint(sum(values))
end program
"""

REFUSED = {
    "!$omp target update to(a(1:9:2))": "contiguous array",
    "!$omp target teams distribute lastprivate(n)\ndo i = 1, 9; n = i; end do": "last iteration",
}


@needs_toolkit
@unittest.skipUnless((BUILD_DIR / "lib/ferry/22/fortran.so").exists(), "needs flang 22")
class Fortran(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.env |= {"FERRY_ARCH": "sm_90", "FERRY_DEVICE": "sim", "OMP_TARGET_OFFLOAD": "mandatory"}

    def test_c_and_fortran_kernels_share_data(self) -> None:
        for name, text in (("CMakeLists.txt", PROJECT), ("doubling.c", DOUBLING), ("main.f90", MAIN)):
            self.write(name, text)
        self.succeed("cmake", "-B", "build", CC=str(CC), FC=str(FC))
        self.succeed("cmake", "--build", "build")
        self.assertEqual(self.succeed("build/mixed"), "600\n")

    @unittest.skipUnless(shutil.which("mpirun") and shutil.which("mpif90"), "needs Open MPI")
    def test_the_halo_solver_gives_one_answer(self) -> None:
        self.succeed(FC, "--mpi", "-O2", SOURCE_DIR / "examples/fortran/halo.f90", "-o", "halo")
        as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
        mpirun = ["mpirun", *as_root, "--oversubscribe", "--mca", "btl", "self,vader", "--mca", "pml", "ob1"]
        on_host = self.succeed(*mpirun, "-n", "1", "./halo", OMP_TARGET_OFFLOAD="disabled")
        self.assertRegex(on_host, r"^checksum [1-9]")
        self.assertEqual(self.succeed(*mpirun, "-n", "3", "./halo"), on_host)

    def test_what_flang_lacks_has_its_line_and_a_rewrite(self) -> None:
        for statements, rewrite in REFUSED.items():
            self.write("gap.f90", f"subroutine gap(a, n)\ninteger :: a(9), n, i\n{statements}\nend\n")
            self.assertRegex(
                self.refuse(FC, "-c", "gap.f90"),
                rf"^ferry: error: \S*gap.f90:[34]: .*\n  help: .*{rewrite}.*\n$",
            )
            self.assertFalse((self.folder / "gap.o").exists())

    def test_a_lost_result_is_warned_of_and_a_temporary_is_not(self) -> None:
        loop = "do i = 1, 9\nt = i\nsum = sum + t\nend do\n!$omp end target\nprint *, sum\nend\n"
        self.write("lost.f90", "sum = 0\n!$omp target\n!$omp teams loop reduction(+: sum)\n" + loop)
        warnings = self.attempt(FC, "-c", "lost.f90").stderr
        self.assertRegex(
            warnings, r"^ferry: warning: \S*lost.f90:2: .*reduction into 'sum' is lost.*\n  help: .*\n$"
        )
        self.write("kept.f90", "sum = 0\n!$omp target map(sum)\n!$omp teams loop reduction(+: sum)\n" + loop)
        self.assertEqual(self.attempt(FC, "-c", "kept.f90").stderr, "")

    def test_openacc_alone_is_warned_of(self) -> None:
        self.write("acc.f90", "real a(9)\n  !$ACC kernels\na = 1\n  !$acc end kernels\nend\n")
        self.assertRegex(
            self.attempt(FC, "-c", "acc.f90").stderr, r"^ferry: warning: acc.f90:2: OpenACC.*\n  help: .*\n$"
        )
        self.write("both.f90", "real a(9)\n!$acc kernels\n!$omp target\na = 1\n!$omp end target\nend\n")
        self.assertEqual(self.attempt(FC, "-c", "both.f90").stderr, "")

    @unittest.skipUnless(shutil.which("gfortran"), "needs gfortran")
    def test_a_module_of_gfortrans_gives_one_message(self) -> None:
        self.write("library.f90", "module library\ninteger n\nend\n")
        self.succeed("gfortran", "-c", "library.f90")
        self.write("user.f90", "use library\nend\n")
        self.assertRegex(
            self.refuse(FC, "-c", "user.f90"),
            r"^ferry: error: \S*user.f90:1: gfortran has built .*'library'.*\n  help: .*FC=ferry-f.*\n$",
        )

    def test_a_crash_of_flangs_has_its_line(self) -> None:
        nest = "do concurrent (j = 1:9) local(t)\nt = 0\ndo concurrent (i = 1:9) reduce(+: t)\nt = t + i\n"
        self.write("crash.f90", nest + "end do\nend do\nend\n")
        self.assertRegex(
            self.refuse(FC, "-c", "crash.f90"),
            r"^ferry: error: \S*crash.f90:3: flang has crashed.*\n  help: .*\n$",
        )

    def test_a_false_conflict_of_clauses_has_a_rewrite_that_works(self) -> None:
        region = "!$omp target map(x)\nx = 7\n!$omp end target\n"
        threads = "!$omp parallel num_threads(1) shared(x)\n{}!$omp end parallel\nprint '(i0)', x\nend\n"
        self.write("nested.f90", "integer x\n" + threads.format(region))
        self.assertRegex(self.refuse(FC, "-c", "nested.f90"), r"\n  help: .* a procedure of its own\n$")
        self.write(
            "apart.f90",
            f"subroutine f(x)\ninteger x\n{region}end\ninteger x\n" + threads.format("call f(x)\n"),
        )
        self.succeed(FC, "apart.f90", "-o", "apart")
        self.assertEqual(self.succeed("./apart"), "7\n")


if __name__ == "__main__":
    unittest.main()
