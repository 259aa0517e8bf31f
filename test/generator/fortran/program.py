"""Writes a program with a module for each kernel, in which each variable is in its scope."""

from collections.abc import Callable

from fortran.constructs import TEMPORARIES, offloaded_loop, serial_loop
from fortran.data import Data, indented
from fortran.kernels import Kernel
from fortran.uses import procedures

LoopWriter = Callable[[Kernel, list[Data]], list[str]]

CHECKS = """\
module checks
  implicit none
contains
  subroutine mix(total, value)
    integer, intent(inout) :: total
    integer, intent(in) :: value
    total = int(modulo(31_8 * total + value, 1000003_8))
  end subroutine
  subroutine judge(number, sums, expected)
    integer, intent(in) :: number, sums(0:), expected(0:)
    integer :: k
    if (all(sums == expected)) then
      print '(a, i0, a)', 'kernel ', number, ': right'
    else
      print '(a, i0, a, *(1x, i0))', 'kernel ', number, ': wrong in variables (0 is the trace):', &
        pack([(k, k = 0, size(sums) - 1)], sums /= expected)
    end if
    flush(6)
  end subroutine
end module
"""

MAIN = """\
! The optional arguments are the first kernel to run, and the seconds that each may take.
program main
{uses}
  use checks
  implicit none
  interface
    subroutine alarm(seconds) bind(c)
      integer, value :: seconds
    end subroutine
  end interface
  integer :: arguments(2) = 0, sums(0:9), k, zero
  character(20) :: text
  do k = 1, command_argument_count()
    call get_command_argument(k, text)
    read (text, *) arguments(k)
  end do
  zero = command_argument_count() / 100
  ! The simulator translates the image at the first launch, which must not count as a kernel's time.
  call alarm(20 * arguments(2))
  !$omp target map(tofrom: zero)
  zero = 2 * zero
  !$omp end target
  do k = arguments(1), {last}
    call alarm(arguments(2))
    sums = 0
    select case (k)
{cases}
    end select
  end do
end program
"""


def gather(variables: list[Data], writer: Callable[[Data], list[str]]) -> list[str]:
    return [line for data in variables for line in writer(data)]


def scope(variables: list[Data], lines: list[str]) -> list[str]:
    """The lines, with the variables declared and set before them and summed after them."""
    before = gather(variables, Data.owner_declarations) + gather(variables, Data.set_up)
    return [*before, *lines, *gather(variables, Data.checksum)]


def placed(variables: list[Data], *places: str) -> list[Data]:
    return [data for data in variables if data.variable.place in places]


def innermost_procedure(kernel: Kernel, variables: list[Data], write_loop: LoopWriter) -> list[str]:
    lines = write_loop(kernel, variables)
    for data in placed(variables, "associate"):
        lines = [f"associate ({data.name} => {data.selector()})", *indented(lines), "end associate"]
    if in_block := placed(variables, "block"):
        lines = ["block", *indented(scope(in_block, lines)), "end block"]
    last = max(kernel.count - 1, 0)
    traced = ["trace = -1", *lines, f"do q1 = 0, {last}", "  call mix(sums(0), trace(q1))", "end do"]
    return [
        *(f"integer({loop.kind}) :: i{depth}" for depth, loop in enumerate(kernel.loops, 1)),
        f"integer :: {TEMPORARIES}, trace(0:{last})",
        *scope(placed(variables, "procedure", "saved", "associate"), traced),
    ]


def work(kernel: Kernel, variables: list[Data], write_loop: LoopWriter) -> list[str]:
    lines = innermost_procedure(kernel, variables, write_loop)
    if in_host := placed(variables, "host"):
        inner = ["subroutine inner()", *indented(lines), "end subroutine"]
        lines = [*scope(in_host, ["call inner()"]), "contains", *inner]
    dummies = placed(variables, "dummy")
    return [
        f"subroutine work({', '.join(['zero', 'sums', *(data.name for data in dummies)])})",
        "  integer :: zero, sums(0:9), q1, q2, q3",
        *indented([*(data.dummy_declaration() for data in dummies), *lines]),
        "end subroutine",
    ]


def caller(number: int, variables: list[Data]) -> list[str]:
    dummies = [data for data in placed(variables, "dummy") if data.variable.optional != "absent"]
    in_module = placed(variables, "module")
    call = f"call work({', '.join(['zero', 'sums', *(data.actual_argument() for data in dummies)])})"
    lines = [*gather(in_module, Data.set_up), call, *gather(in_module, Data.checksum)]
    return [
        f"subroutine run{number}(zero, sums)",
        "  integer :: zero, sums(0:9), q1, q2, q3",
        *indented(scope(dummies, lines)),
        "end subroutine",
    ]


def module(number: int, kernel: Kernel, write_loop: LoopWriter) -> list[str]:
    variables = [Data(variable, index, kernel) for index, variable in enumerate(kernel.variables, 1)]
    declarations = [
        "use checks",
        "implicit none",
        "private",
        f"public :: run{number}",
        "integer :: q1",
        *gather(variables, Data.type_definitions),
        *gather(placed(variables, "module"), Data.owner_declarations),
    ]
    contents = gather(variables, procedures) + work(kernel, variables, write_loop) + caller(number, variables)
    return [
        f"module kernel{number}",
        *(f"  ! {data.name}: {' '.join(data.variable.words())}" for data in variables),
        *indented(declarations),
        "contains",
        *indented(contents),
        "end module",
    ]


def write(kernels: list[Kernel], write_loop: LoopWriter, reports: list[str]) -> str:
    modules = ["\n".join(module(number, kernel, write_loop)) + "\n" for number, kernel in enumerate(kernels)]
    uses = [f"  use kernel{number}" for number in range(len(kernels))]
    cases = [
        f"    case ({number})\n      call run{number}(zero, sums)\n      {report}"
        for number, report in enumerate(reports)
    ]
    main = MAIN.format(uses="\n".join(uses), cases="\n".join(cases), last=len(kernels) - 1)
    return "\n".join([CHECKS, *modules, main])


def write_reference(kernels: list[Kernel]) -> str:
    """A serial program that prints a line of checksums for each kernel."""
    reports = [f"print '(*(i0, 1x))', sums(:{len(kernel.variables)})" for kernel in kernels]
    return write(kernels, serial_loop, reports)


def write_program(kernels: list[Kernel], expected: list[list[int]]) -> str:
    """An offloading program that compares its checksums with those."""
    return write(
        kernels, offloaded_loop, [f"call judge(k, sums(:{len(sums) - 1}), {sums})" for sums in expected]
    )
