"""Writes kernels with inner loops as a Fortran program, each with its directives and without."""

import textwrap

from nests.kernels import CONCURRENT, LAUNCHES, SEQUENTIAL, Kernel, Nest
from nests.statements import Head, Scope, StatementWriter, Variable, indented, initial_value

SUPPORT = """\
module support
  implicit none
  integer, volatile :: zero = 0
contains
  subroutine fill(cells, seed)
    integer :: cells(:, :), seed, i, j
    do j = 1, size(cells, 2)
      do i = 1, size(cells, 1)
        cells(i, j) = int(iand((i + j * 331_8 + seed) * 2654435761_8 / 65536, 65535_8))
      end do
    end do
  end subroutine
  integer function checksum(cells)
    integer :: cells(:, :), i, j
    checksum = 0
    do j = 1, size(cells, 2)
      do i = 1, size(cells, 1)
        checksum = int(mod(checksum * 1000003_8 + cells(i, j), 2147483647_8))
      end do
    end do
  end function
  ! Moves the values to a larger array, which has other strides.
  subroutine grow(cells)
    integer, allocatable :: cells(:, :), larger(:, :)
    allocate(larger(0:size(cells, 1), 0:size(cells, 2) - 1), source=1)
    larger(:size(cells, 1) - 1, :) = cells
    call move_alloc(larger, cells)
  end subroutine
end module
"""

MAIN = """\
! usage: PROGRAM [FIRST-KERNEL [SECONDS-FOR-EACH]]
program main
{uses}
  implicit none
  interface
    subroutine alarm(seconds) bind(c)
      integer, value :: seconds
    end subroutine
  end interface
  character(5), parameter :: names(5) = [character(5) :: 'a', 'b', 'x', 'tally', 'total']
  integer :: settings(2) = [0, 10], expected(5), found(5), k
  character(20) :: argument
  do k = 1, command_argument_count()
    call get_command_argument(k, argument)
    read (argument, *) settings(k)
  end do
  ! Loading the image does not count against the first kernel's time.
  call alarm(20 * settings(2))
  !$omp target map(k)
  k = 0
  !$omp end target
  do k = settings(1), {last}
    call alarm(settings(2))
    select case (k)
{cases}
    end select
    if (all(found == expected)) then
      print '(a, i0, a)', 'kernel ', k, ': right'
    else
      print '(a, i0, 2a)', 'kernel ', k, ': wrong ', trim(names(findloc(found == expected, .false., 1)))
    end if
    flush (6)
  end do
end program
"""
DUMMY_STORAGES = ("plain", "assumed", "strided")


def kind_of(type: str) -> int:
    return int(type.removeprefix("int").removeprefix("real")) // 8


def fortran_type(type: str) -> str:
    return f"{'real' if type.startswith('real') else 'integer'}({kind_of(type)})"


def control(head: Head, separator: str) -> str:
    ends = [head.least, head.greatest] if head.step > 0 else [head.greatest, head.least]
    return f"{head.counter} = {separator.join(ends if head.step == 1 else [*ends, str(head.step)])}"


def continued(line: str) -> str:
    margin = line[: len(line) - len(line.lstrip())] + ("!$omp " if "!$omp" in line else "    ")
    return f" &\n{margin}".join(textwrap.wrap(line, 110, break_long_words=False, break_on_hyphens=False))


class FortranWriter(StatementWriter):
    def __init__(self, kernel: Kernel, number: int, offloaded: bool) -> None:
        super().__init__(kernel, number, offloaded)
        self.locals: list[Variable] = []
        self.is_resident = kernel.change in ("update", "kernel")

    def reach(self, name: str) -> str:
        return f"s%{name}" if self.kernel.storage == "struct" else name

    def element(self, array: str, *indices: str) -> str:
        return f"{array}({', '.join(indices)})"

    def assign(self, target: str, value: str) -> str:
        return f"{target} = {value}"

    def convert(self, value: str, type: str) -> str:
        return f"{'real' if type.startswith('real') else 'int'}({value}, {kind_of(type)})"

    def omp(self, directive: str) -> list[str]:
        return [f"!$omp {directive}"] if self.offloaded else []

    def conditional(self, condition: str, body: list[str]) -> list[str]:
        return [f"if ({condition}) then", *indented(body), "end if"]

    def do_loops(self, heads: list[Head], body: list[str]) -> list[str]:
        for head in reversed(heads):
            body = [f"do {control(head, ', ')}", *indented(body), "end do"]
        return body

    def plain_loop(self, head: Head, body: list[str]) -> list[str]:
        self.scopes[-1].variables.append(Variable(head.counter))
        return self.do_loops([head], body)

    def construct(self, nest: Nest, heads: list[Head], scope: Scope, body: list[str]) -> list[str]:
        counters = [Variable(head.counter) for head in heads]
        if nest.directive == SEQUENTIAL:
            self.scopes[-1].variables += counters + scope.variables
            return self.do_loops(heads, body)
        self.locals += scope.variables
        private = ", ".join(variable.name for variable in scope.variables)
        if nest.directive == CONCURRENT and self.offloaded:
            self.locals += counters
            words = [f"do concurrent ({', '.join(control(head, ':') for head in heads)})"]
            if private:
                words.append(f"local({private})")
            if scope.accumulator:
                words.append(f"reduce({scope.accumulator.operator}: {scope.accumulator.name})")
            return [" ".join(words), *indented(body), "end do"]
        (self.scopes[-1].variables if self.scopes else self.locals).extend(counters)
        words = [nest.directive.replace("for", "do"), *self.clauses(nest, scope, {})]
        if private:
            words.append(f"private({private})")
        if not self.scopes:
            words = ["target", *words]
        return self.omp(" ".join(words)) + self.do_loops(heads, body)

    def declarations(self) -> list[str]:
        """Declares the variables that have been written since the last time."""
        variables, self.locals = self.locals, []
        return [
            f"integer :: p(0:{self.private_length()} - 1)"
            if each.type == "array"
            else f"{fortran_type(each.type)} :: {each.name}"
            for each in variables
        ]

    def call(self, scope: Scope, body: list[str], row: str) -> list[str]:
        self.locals += scope.variables
        numbers = ", ".join([*self.bounds, "length", "row"])
        is_pure = self.kernel.outer.directive == CONCURRENT
        lines = [
            *([] if is_pure else self.omp("declare target")),
            "integer, intent(inout) :: a(0:, 0:), b(0:, 0:)" + ("" if is_pure else ", tally(0:3)"),
            "integer, intent(in) :: x(0:, 0:)",
            f"integer, value :: {numbers}",
            *self.declarations(),
            *body,
        ]
        tally = [] if is_pure else ["tally"]
        self.routine = [
            f"{'pure ' if is_pure else ''}subroutine {self.name}_row({', '.join([*'abx', *tally, numbers])})",
            *indented(lines),
            "end subroutine",
        ]
        arguments = [*map(self.reach, "abx"), *tally, *map(self.reach, self.bounds), "length", row]
        return [f"call {self.name}_row({', '.join(arguments)})"]

    def owners(self) -> list[str]:
        """The allocatables that have the matrices' memory."""
        is_indirect = self.kernel.storage in (*DUMMY_STORAGES, "pointer")
        return [f"{name}0" if is_indirect else self.reach(name) for name in "abx"]

    def holders(self) -> tuple[list[str], list[str]]:
        """The declarations of the matrices and bounds: those in the module, and those in the routine."""
        storage, bounds = self.kernel.storage, ", ".join(self.bounds)
        members = ["integer, allocatable :: a(:, :), b(:, :), x(:, :)", f"integer :: {bounds}"]
        if storage == "globals":
            return members + self.omp(f"declare target(a, b, x, {bounds})"), []
        if storage == "struct":
            return ["type holder", *indented(members), "end type"], ["type(holder) :: s"]
        if storage == "allocatable":
            return [], members
        owners = ["integer, allocatable, target :: a0(:, :), b0(:, :), x0(:, :)", members[1]]
        pointers = ["integer, pointer :: a(:, :), b(:, :), x(:, :), y(:, :)"] if storage == "pointer" else []
        # A kernel must leave a mapped pointer as it found it, but may associate one that is the device's own.
        if self.kernel.change == "kernel":
            return pointers + self.omp("declare target(a, b, x, y)"), owners
        return [], owners + pointers

    def changes(self) -> list[str]:
        """Gives a launch its bounds, and swaps or moves the matrices for it."""
        kernel, (a, b, _) = self.kernel, self.owners()
        lines = []
        if kernel.change == "reallocate":
            lines += [f"call grow({owner})" for owner in self.owners()]
        if kernel.storage == "pointer":
            swap = [
                "if (launch == 1) then",
                "  a => b0",
                "  b => a0",
                "else",
                "  a => a0",
                "  b => b0",
                "end if",
            ]
            swap += ["x => x0", *(["y => a"] if kernel.has_alias else [])]
            if kernel.change == "kernel":
                swap = [*self.omp("target"), *swap, *self.omp("end target")]
            lines += swap
        elif not self.is_resident:
            lines += [f"call move_alloc({old}, {new})" for old, new in ((a, "other"), (b, a), ("other", b))]
        bounds = [
            f"{self.reach(name)} = counts(launch, {index})" for index, name in enumerate(self.bounds, 1)
        ]
        if kernel.storage in ("struct", "globals") and kernel.change == "kernel":
            bounds = [*self.omp("target"), *bounds, *self.omp("end target")]
        elif kernel.storage == "globals" or (kernel.storage == "struct" and self.is_resident):
            bounds += self.omp(f"target update to({', '.join(map(self.reach, self.bounds))})")
        return lines + bounds

    def launcher(self, nest: list[str], results: list[str]) -> tuple[list[str], list[str]]:
        """A routine that runs the nest on its dummy arguments, and the call."""
        shape = "(0:{} - 1, 0:{} - 1)".format("pitch", self.extents()[1])
        shape = shape if self.kernel.storage == "plain" else "(0:, 0:)"
        numbers = ", ".join([*self.bounds, "pitch", "length"])
        others = f"{numbers}, tally{', total' if self.outer_accumulator() else ''}"
        lines = [f"integer :: {numbers}", f"integer :: a{shape}, b{shape}, x{shape}", *results]
        routine = [
            f"subroutine {self.name}_launch(a, b, x, {others})",
            *indented(lines + self.declarations() + nest),
            "end subroutine",
        ]
        views = (
            ["(::2, :)", "(:, ubound(b0, 2):0:-2)", "(1::2, ::2)"]
            if self.kernel.storage == "strided"
            else [""] * 3
        )
        actual = ", ".join(owner + view for owner, view in zip(self.owners(), views, strict=True))
        return routine, [f"call {self.name}_launch({actual}, {others})"]

    def module(self) -> list[str]:
        kernel, nest, accumulator = self.kernel, self.outer_nest(), self.outer_accumulator()
        self.bounds = self.bounds or {"n0": (0,) * LAUNCHES}
        results = [
            "integer :: tally(0:3)",
            *([f"{fortran_type(accumulator.type)} :: total"] if accumulator else []),
        ]
        launcher: list[str] = []
        if kernel.storage in DUMMY_STORAGES:
            launcher, nest = self.launcher(nest, results)
        in_module, lines = self.holders()
        counts = [count for values in self.bounds.values() for count in values]
        lines = ["integer :: sums(5), length, pitch, launch", *lines, *results, *self.declarations()]
        pitch, other = (extent * (2 if kernel.storage == "strided" else 1) for extent in self.extents())
        lines += [
            "integer, allocatable :: other(:, :)",
            f"integer :: counts({LAUNCHES}, {len(self.bounds)})",
            f"counts = reshape({counts}, shape(counts))",
            f"pitch = {pitch} + zero",
            "tally = 0",
            *(f"{self.reach(name)} = 1" for name in self.bounds),
            *([f"total = {initial_value(accumulator)}"] if accumulator else []),
        ]
        for seed, owner in enumerate(self.owners()):
            lines += [f"allocate({owner}(0:pitch - 1, 0:{other - 1}))", f"call fill({owner}, {seed * 40000})"]
        data = "s" if kernel.storage == "struct" else ", ".join(self.owners())
        enter, leave = (
            self.omp(f"target enter data map(to: {data})"),
            self.omp(f"target exit data map(from: {data})"),
        )
        if kernel.storage == "globals" and not self.is_resident:
            nest = enter + nest + leave
        launches = self.do_loops([Head("launch", "1", f"{LAUNCHES} + zero")], self.changes() + nest)
        lines += enter + launches + leave if self.is_resident else launches
        sums = [f"checksum({owner})" for owner in self.owners()]
        sums += ["checksum(reshape(tally, [4, 1]))", "int(total)" if accumulator else "0"]
        lines += [f"sums({index}) = {value}" for index, value in enumerate(sums, 1)]
        routine = [f"subroutine {self.name}(length, sums)", *indented(lines), "end subroutine"]
        return [
            f"module {self.name}_module",
            *indented(["use support", "implicit none", *in_module]),
            "contains",
            *indented(self.routine + launcher + routine),
            "end module",
        ]


def write_program(kernels: list[Kernel]) -> str:
    modules, uses, cases = [], [], []
    for number, kernel in enumerate(kernels):
        cases.append(f"    case ({number})")
        for offloaded, sums in ((False, "expected"), (True, "found")):
            writer = FortranWriter(kernel, number, offloaded)
            modules.append("\n".join(map(continued, writer.module())) + "\n")
            uses.append(f"  use {writer.name}_module, only: {writer.name}")
            cases.append(f"      call {writer.name}({kernel.width * writer.spread} + zero, {sums})")
    uses.append("  use support, only: zero")
    main = MAIN.format(uses="\n".join(uses), cases="\n".join(cases), last=len(kernels) - 1)
    return "\n".join([SUPPORT, *modules, main])
