"""The generator's own logic, without a compiler."""

import unittest

import fortran.choices
import fortran.program
import nests.c_program
import nests.choices
import nests.fortran_program
import nests.shrinking
import objects.actions
import objects.choices
import objects.planning
import objects.program
import objects.shrinking
from choices import draw_kernel
from kernels import Effect, Kernel, Level, Loop
from objects.cases import Case, Mapping
from objects.cases import Kernel as ObjectKernel
from objects.data import OBJECT, Member, Struct
from program import write_program
from shrinking import shrink, simpler_kernels


class Generator(unittest.TestCase):
    def test_a_number_always_gives_the_same_valid_kernel(self) -> None:
        kernels = [draw_kernel(number) for number in range(500)]
        self.assertEqual(kernels[:20], [draw_kernel(number) for number in range(20)])
        self.assertTrue(all(kernel.is_valid() for kernel in kernels))
        self.assertEqual(len(set(kernels)), len(kernels))

    def test_the_serial_version_has_no_directive(self) -> None:
        for number in range(50):
            offloaded, serial = write_program([draw_kernel(number)]).split("static void serial0")
            self.assertIn("#pragma omp target", offloaded)
            self.assertNotIn("#pragma", serial.partition("int main")[0])

    def test_a_failure_shrinks_to_its_cause(self) -> None:
        def fails(kernel: Kernel) -> bool:
            return kernel.count >= 33 and any(effect.type == "short" for effect in kernel.effects)

        loops = (Loop(100, start=500, step=-3, test="<="), Loop(7))
        level = Level(("target", "teams distribute simd"), loops, ("num_teams(3)", "simdlen(4)"))
        effects = (
            Effect("store"),
            Effect("reduction", "short", "max", 5, section=True),
            Effect("lastprivate"),
        )
        self.assertEqual(
            shrink(
                Kernel((level,), effects),
                simpler_kernels,
                lambda kernels: [fails(kernel) for kernel in kernels],
            ),
            Kernel((Level(("target teams distribute",), (Loop(33),)),), (Effect("reduction", "short"),)),
        )


class FortranGenerator(unittest.TestCase):
    def test_a_number_always_gives_the_same_valid_kernel(self) -> None:
        kernels = [fortran.choices.draw_kernel(number, all_forms=True) for number in range(200)]
        self.assertEqual(kernels[7], fortran.choices.draw_kernel(7, all_forms=True))
        self.assertTrue(all(kernel.is_valid() for kernel in kernels))
        self.assertEqual(len(set(kernels)), len(kernels))

    def test_the_reference_is_serial(self) -> None:
        source = fortran.program.write_reference(
            [fortran.choices.draw_kernel(number) for number in range(50)]
        )
        kernels = source.partition("program main")[0]
        self.assertFalse("!$omp target" in kernels or "do concurrent" in kernels)


class NestGenerator(unittest.TestCase):
    def test_a_number_always_gives_the_same_kernel(self) -> None:
        kernels = [nests.choices.draw_kernel(number, "c") for number in range(100)]
        self.assertEqual(kernels[7], nests.choices.draw_kernel(7, "c"))
        self.assertEqual(len(set(kernels)), len(kernels))

    def test_the_serial_versions_have_no_directive(self) -> None:
        for number in range(50):
            in_c = nests.c_program.CWriter(nests.choices.draw_kernel(number, "c"), 0, False)
            self.assertNotIn("#pragma", "".join(in_c.function()))
            in_fortran = nests.fortran_program.FortranWriter(
                nests.choices.draw_kernel(number, "fortran"), 0, False
            )
            self.assertNotRegex("".join(in_fortran.module()), r"!\$omp|concurrent")

    def test_simpler_kernels_can_be_written(self) -> None:
        for language, writer in (("c", nests.c_program), ("fortran", nests.fortran_program)):
            for number in range(5):
                simpler = nests.shrinking.simpler_kernels(nests.choices.draw_kernel(number, language))
                self.assertTrue(writer.write_program([kernel for kernel in simpler if kernel.is_valid()]))


class ObjectGenerator(unittest.TestCase):
    def test_a_number_always_gives_the_same_valid_case(self) -> None:
        cases = [objects.choices.draw_case(number) for number in range(100)]
        self.assertEqual(cases[7], objects.choices.draw_case(7))
        self.assertTrue(all(case.is_valid() for case in cases))
        self.assertEqual(len(set(cases)), len(cases))

    def test_the_serial_version_has_no_directive(self) -> None:
        for number in range(50):
            case = objects.choices.draw_case(number, all_forms=True)
            files = objects.actions.CaseWriter(case, False).lines_by_file(objects.planning.plan_of(case))
            self.assertNotRegex(str(files), "#pragma|on_device")

    def test_an_array_that_enters_before_its_object_is_not_attached(self) -> None:
        def case(*entries: tuple[str, ...]) -> Case:
            struct = Struct("outer", (Member("x"), Member("p", "pointer")))
            return Case(struct, (Mapping(entries, entries, (ObjectKernel("p", "x"),)),))

        self.assertTrue(case((OBJECT,), ("p",)).is_valid())
        self.assertTrue(case(("p", OBJECT)).is_valid())
        self.assertFalse(case(("p",), (OBJECT,)).is_valid())

    def test_simpler_cases_can_be_written(self) -> None:
        for number in range(10):
            simpler = objects.shrinking.simpler_cases(objects.choices.draw_case(number, all_forms=True))
            self.assertTrue(objects.program.write_files([case for case in simpler if case.is_valid()]))


if __name__ == "__main__":
    unittest.main()
