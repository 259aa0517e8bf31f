"""Fortran with C, with MPI, and with what flang cannot compile."""

import os
import shutil
import unittest

from harness import BUILD_DIR, CC, SOURCE_DIR, ToolTest, needs_toolkit

FC = BUILD_DIR / "bin/ferry-fortran"
AS_ROOT = ["--allow-run-as-root"] if os.geteuid() == 0 else []
MPIRUN = ["mpirun", *AS_ROOT, "--oversubscribe", "--mca", "btl", "self,vader", "--mca", "pml", "ob1"]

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
    "!$omp target enter data map(to: a(1:9:2))": "the whole range",
    "type t; real x; end type\n"
    "!$omp declare reduction(+: t: omp_out%x = omp_out%x + omp_in%x) initializer(omp_priv = t(0))": "a name",
    "!$omp metadirective when(construct={simd}: nothing) otherwise(simd)\n"
    "do i = 1, 9; a(i) = n; end do": "under an `if`",
}

FIXED_FORM = """
      PROGRAM LEGACY
      INCLUDE 'sizes.h'
      REAL A(N)
C$OMP TARGET DATA MAP(FROM: A)
C$OMP TARGET DATA USE_DEVICE_PTR(A)
      CALL FILL(A, N, LAST)
C$OMP END TARGET DATA
C$OMP END TARGET DATA
!$    PRINT '(I0, A, I0)', LAST, ' ;
!$   & ', NINT(SUM(A))
      END
      SUBROUTINE FILL(A, N, LAST)
      REAL A(N)
C$OMP TARGET TEAMS DISTRIBUTE IS_DEVICE_PTR(A)
C$OMP& LASTPRIVATE(LAST)
      DO 10 I = 1, N
        LAST = I
   10   A(I) = I
      END
"""

SHARED_VARIABLE = """
use constants
real :: weight
gravity(2) = 10
!$omp target update to(gravity)
!$omp target map(from: weight)
weight = twice()
!$omp end target
print '(i0)', nint(weight)
contains
real function twice()
!$omp declare target
twice = 2 * gravity(2)
end function
end
"""

RING = """
use mpi_f08
type(MPI_Request) :: requests(2)
type(MPI_Status) :: statuses(2)
integer :: rank, other, out(100000), in(100000), length
character(MPI_MAX_OBJECT_NAME) :: name
call MPI_Init()
call MPI_Comm_rank(MPI_COMM_WORLD, rank)
call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, ierror=other)
other = 1 - rank
out = 0
!$omp target data map(alloc: out) map(from: in)
!$omp target
out = rank + 1
!$omp end target
!$omp target data use_device_addr(out, in)
call MPI_Irecv(in, size(in), MPI_INTEGER, other, 7, MPI_COMM_WORLD, requests(1))
call MPI_Isend(out, size(out), MPI_INTEGER, other, 7, MPI_COMM_WORLD, requests(2))
call MPI_Waitall(2, requests, statuses)
!$omp end target data
!$omp end target data
call MPI_Allreduce(MPI_IN_PLACE, in, size(in), MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
if (any(requests /= MPI_REQUEST_NULL) .or. statuses(1)%MPI_TAG /= 7 .or. any(in /= 3)) error stop 1
call MPI_Waitall(0, requests, MPI_STATUSES_IGNORE)
call share_tail(in(1:8), out(1:16:2))
if (any(in(1:8) /= [3, 3, 3, 3, 3, 3, 6, 6]) .or. any(out(1:4) /= [2, 0, 2, 0])) error stop 2
if (rank == 0) print '(a)', name(:length)
call MPI_Finalize()
contains
subroutine share_tail(values, spaced)
integer :: values(:), spaced(:)
call MPI_Allreduce(MPI_IN_PLACE, values(7), 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
spaced = 1
call MPI_Allreduce(MPI_IN_PLACE, spaced, size(spaced), MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
end subroutine
end
"""

WITH_OPENMP = """
cmake_minimum_required(VERSION 3.25)
project(found Fortran)
find_package(OpenMP REQUIRED)
add_executable(kinds kinds.f90)
target_link_libraries(kinds OpenMP::OpenMP_Fortran)
"""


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
        on_host = self.succeed(*MPIRUN, "-n", "1", "./halo", OMP_TARGET_OFFLOAD="disabled")
        self.assertRegex(on_host, r"^checksum [1-9]")
        self.assertEqual(self.succeed(*MPIRUN, "-n", "3", "./halo"), on_host)

    @unittest.skipUnless(shutil.which("mpirun") and shutil.which("mpif90"), "needs Open MPI")
    def test_mpi_f08_sends_the_simulators_memory(self) -> None:
        self.write("ring.f90", RING)
        self.succeed(FC, "--mpi", "ring.f90", "-o", "ring")
        self.assertEqual(self.succeed(*MPIRUN, "-n", "2", "./ring"), "MPI_COMM_WORLD\n")

    def test_cmake_finds_openmp_and_only_the_kinds_that_compile(self) -> None:
        self.write("CMakeLists.txt", WITH_OPENMP)
        self.write("kinds.f90", "print *, selected_real_kind(33) == selected_real_kind(33 + iargc())\nend\n")
        self.succeed("cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=Release", FC=str(FC))
        self.succeed("cmake", "--build", "build")
        self.assertEqual(self.succeed("build/kinds"), " T\n")

    def test_a_shared_librarys_variable_reaches_a_device_routine(self) -> None:
        self.write(
            "constants.f90", "module constants\nreal :: gravity(2)\n!$omp declare target(gravity)\nend\n"
        )
        self.write("weight.f90", SHARED_VARIABLE)
        # This is how libtool links with a compiler that it does not know.
        self.succeed(FC, "-c", "constants.f90")
        self.succeed(FC, "-shared", "constants.o", "-soname", "libconstants.so", "-o", "libconstants.so")
        self.succeed(FC, "-O2", "weight.f90", "-L.", "-lconstants", f"-Wl,-rpath,{self.folder}")
        self.assertEqual(self.succeed("./a.out"), "20\n")

    def test_a_rewritten_source_keeps_its_form_and_its_lines(self) -> None:
        self.write("old/sizes.h", "C     The size.\n      PARAMETER (N =\n     &  9)\n")
        self.write("old/legacy.f", FIXED_FORM)
        objects = []
        for _ in range(2):
            self.succeed(FC, "-c", "old/legacy.f")
            objects.append((self.folder / "legacy.o").read_bytes())
        self.assertEqual(objects[0], objects[1])
        self.succeed(FC, "legacy.o")
        result = self.attempt("./a.out", LIBOMPTARGET_INFO="16")
        self.assertRegex(result.stdout, r"^9 ;45\n$")
        self.assertIn("legacy.f:15", result.stderr)

    def test_what_flang_lacks_has_its_line_and_a_rewrite(self) -> None:
        for statements, rewrite in REFUSED.items():
            self.write("gap.f90", f"subroutine gap(a, n)\ninteger :: a(9), n, i\n{statements}\nend\n")
            self.assertRegex(
                self.refuse(FC, "-c", "gap.f90"),
                rf"^ferry(-fortran)?: error: \S*gap.f90:[34]: .*\n  help: .*{rewrite}.*\n$",
            )
            self.assertFalse((self.folder / "gap.o").exists())

    def test_a_loop_that_associates_a_pointer_for_later_is_refused(self) -> None:
        self.write(
            "find.f90",
            "subroutine find(a, p)\nreal, target :: a(9)\nreal, pointer :: p\n"
            "do concurrent (i = 1:9)\nif (a(i) == 1) p => a(i)\nend do\nend\n",
        )
        self.assertRegex(
            self.refuse(FC, "-fdo-concurrent-to-openmp=device", "-c", "find.f90"),
            r"find.f90:4: .*associates 'p' for the code after it.*\s+help: record the index",
        )

    def test_openacc_beside_its_openmp_twin_gets_no_warning(self) -> None:
        self.write(
            "twin.f90", "real a(9)\n!$acc enter data create(a)\n!$omp target enter data map(alloc: a)\nend\n"
        )
        self.assertEqual(self.attempt(FC, "-c", "twin.f90").stderr, "")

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

    def test_a_source_of_the_other_language_has_its_wrapper_named(self) -> None:
        self.write("a.f90", "end\n")
        self.write("b.c", "int b;\n")
        self.assertRegex(
            self.refuse(FC, "a.f90", "b.c"), r"b\.c is a C or C\+\+ source\n  help: .*ferry-cc -c"
        )
        self.assertRegex(
            self.refuse(CC, "-c", "a.f90"), r"a\.f90 is a Fortran source\n  help: .*ferry-fortran -c"
        )

    def test_sections_take_a_reduction_of_their_own_module(self) -> None:
        self.write(
            "own.f90",
            "module m\n!$omp declare reduction(more: integer: omp_out = omp_out + omp_in) "
            "initializer(omp_priv = 0)\ncontains\nsubroutine add(n)\n"
            "!$omp parallel sections reduction(more: n)\nn = n + 1\n!$omp section\nn = n + 2\n"
            "!$omp end parallel sections\nend\nend\nuse m\nn = 4\ncall add(n)\nprint '(i0)', n\nend\n",
        )
        self.succeed(FC, "own.f90", "-o", "own")
        self.assertEqual(self.attempt("./own").stdout, "7\n")

    def test_cmakes_spelling_of_the_openmp_option(self) -> None:
        self.write("a.f90", "!$ print '(i0)', 7\nend\n")
        self.succeed(FC, "a.f90", "-o", "program", "-openmp")
        self.assertEqual(self.attempt("./program").stdout, "7\n")

    def test_a_file_without_modules_needs_no_folder_for_them(self) -> None:
        self.write("block.f90", "block data\ncommon /b/ x\n!$omp declare target(/b/)\ndata x /1/\nend\n")
        self.succeed(FC, "-J", "missing", "-c", "block.f90")

    def test_an_error_in_a_rewritten_file_names_the_source(self) -> None:
        self.write("late.f90", "!$omp parallel loop\ndo i = 1, 2\nj = 'text'\nend do\nend\n")
        message = self.refuse(FC, "-c", "late.f90")
        self.assertIn("late.f90:3", message)
        self.assertNotIn("rewritten", message)

    def test_a_crash_of_flangs_has_its_line(self) -> None:
        self.write(
            "crash.f90", "subroutine run(f)\nexternal f\n!$omp target\ncall f()\n!$omp end target\nend\n"
        )
        self.assertRegex(
            self.refuse(FC, "-c", "crash.f90"),
            r"^ferry: error: \S*crash.f90:[1-3]: flang has crashed.*\n  help: .*\n$",
        )


if __name__ == "__main__":
    unittest.main()
