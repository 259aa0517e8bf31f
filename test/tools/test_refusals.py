"""A valid program that cannot be made right is refused, with its line and a way round that works."""

import shutil
import unittest

from harness import CC, CXX, ToolTest, needs_toolkit


@needs_toolkit
class Refusals(ToolTest):
    def refusal(self, region: str) -> str:
        self.write("a.c", f"int main(int n, char **v) {{\nint x = 0, out[9];\n{region}\nreturn x; }}\n")
        return self.refuse(CC, "-O2", "--offload-arch=sm_90", "--no-cpu-image", "a.c")

    def test_an_atomic_on_a_scalar_that_is_not_mapped(self) -> None:
        self.assertRegex(
            self.refusal(
                "#pragma omp target teams distribute parallel for\n"
                "for (int i = 0; i < 9; ++i)\n#pragma omp atomic capture\nout[i] = x++;"
            ),
            r"a\.c:5:.*add map\(x\)",
        )

    def test_last_values_that_would_be_lost(self) -> None:
        loop = "\nfor (int i = 0; i < n; ++i) x = i;"
        self.assertRegex(
            self.refusal(
                "#pragma omp target parallel for firstprivate(x) lastprivate(conditional: x)" + loop
            ),
            r"a\.c:3:.*reduction\(max\)",
        )
        self.assertRegex(
            self.refusal("#pragma omp target parallel for firstprivate(x) lastprivate(x)" + loop),
            r"a\.c:3:.*target map\(x\)",
        )

    def test_a_scan_of_a_plain_reduction(self) -> None:
        self.assertRegex(
            self.refusal(
                "#pragma omp parallel for reduction(+: x)\nfor (int i = 0; i < 9; ++i) { x += i;\n"
                "#pragma omp scan inclusive(x)\nout[i] = x; }"
            ),
            r"a\.c:5:.*reduction\(inscan",
        )

    def test_the_count_that_printf_returns(self) -> None:
        start = "extern int printf(const char *, ...);\n#pragma omp target map(x)\n"
        self.assertRegex(self.refusal(start + 'x = printf("%d", n);'), r"a\.c:5:.*count of characters")

    def test_a_change_to_a_member_that_is_a_device_pointer(self) -> None:
        self.write(
            "a.cpp",
            "struct Row { int *data;\nvoid clear() {\n#pragma omp target is_device_ptr(data)\n"
            "*data++ = 0;\n} };\nint main() { Row().clear(); }\n",
        )
        self.assertRegex(
            self.refuse(CXX, "--offload-arch=sm_90", "--no-cpu-image", "a.cpp"), r"a\.cpp:4:.*local copy"
        )

    def test_device_addresses_of_members(self) -> None:
        self.write(
            "a.cpp",
            "struct Row { long key; int data[8]; void use(int *);\nvoid pass() {\n"
            "#pragma omp target data map(data) use_device_addr(data)\nuse(data);\n} };\n",
        )
        self.assertRegex(
            self.refuse(CXX, "--offload-arch=sm_90", "-c", "a.cpp"), r"a\.cpp:3:.*use_device_ptr"
        )

    def test_atomics_on_bools(self) -> None:
        start = "_Bool seen[4] = {0};\n#pragma omp target parallel for reduction(||: seen[0:2])\n"
        self.assertRegex(
            self.refusal(start + "for (int i = 0; i < 2; ++i) seen[i] = 1;"), r"a\.c:4:.*use chars"
        )

    def test_a_call_in_a_map_clause(self) -> None:
        start = "extern int *get(void);\n#pragma omp target\nx = 1;\n#pragma omp target map(get())\n"
        self.assertRegex(self.refusal(start + "x = 2;"), r"a\.c:6:.*expected addressable lvalue")

    @unittest.skipUnless(shutil.which("clang-22"), "needs clang 22")
    def test_an_iterator(self) -> None:
        self.env["FERRY_CLANG"] = "clang-22"
        self.assertRegex(
            self.refusal("#pragma omp target update to(iterator(i = 0:9): out[i])"),
            r"a\.c:3:.*a loop of directives",
        )

    @unittest.skipUnless(shutil.which("clang-22"), "needs clang 22")
    def test_what_clang_ignores_of_openmp_6(self) -> None:
        self.env["FERRY_CLANG"] = "clang-22"
        command = (CC, "-fopenmp-version=60", "--offload-arch=sm_90", "--no-cpu-image", "-c", "a.c")
        self_map = "void set(int x) {\n#pragma omp target map(self, tofrom: x)\nx = 1; }\n"
        self.write("a.c", self_map)
        self.assertRegex(self.refuse(*command), r"a\.c:2:.*requires self_maps")
        self.write("a.c", "#pragma omp requires self_maps\n" + self_map)
        self.succeed(*command)
        private_sum = (
            "int sum(void) { int s = 0;\n#pragma omp for reduction(+: s)\n"
            "for (int i = 0; i < 9; ++i) s += i;\nreturn s; }\n"
        )
        self.write("a.c", private_sum)
        self.succeed(*command)
        self.write("a.c", private_sum + "#pragma omp declare target enter(sum)\n")
        self.assertRegex(self.refuse(*command), r"a\.c:2:.*reduce a shared one")

    def test_an_allocator_that_the_region_would_create(self) -> None:
        start = (
            "#include <omp.h>\nint main(void) {\nlong rest = 1;\n"
            "const omp_alloctrait_t traits[] = {{omp_atk_alignment, 1024}};\nomp_allocator_handle_t own;\n"
        )
        end = "rest = (long)omp_alloc(8, own) % 1024; }\nreturn rest; }\n"
        for construct in ("target", "target parallel"):
            self.write(
                "a.c", f"{start}#pragma omp {construct} map(rest) uses_allocators(own(traits))\n{{{end}"
            )
            self.assertRegex(self.refuse(CC, "-c", "a.c"), r"a\.c:7:.*'own'.*omp_init_allocator")
        way_round = (
            "omp_allocator_handle_t own = omp_init_allocator(omp_default_mem_space, 1, (void *)traits);"
        )
        self.write("a.c", f"{start}#pragma omp target map(rest) map(to: traits)\n{{{way_round}{end}")
        self.succeed(CC, "--offload-arch=sm_90", "a.c")
        self.succeed("./a.out", FERRY_DEVICE="sim")

    def test_an_iterator_in_a_mapper(self) -> None:
        self.write(
            "a.c",
            "struct Row { int n, *cells; };\n"
            "#pragma omp declare mapper(struct Row r) map(iterator(i = 0:r.n), tofrom: r.cells[i])\n",
        )
        self.assertRegex(self.refuse(CC, "-fopenmp-version=52", "-c", "a.c"), r"a\.c:2:.*write a section")

    def test_a_metadirective_that_asks_about_the_target_device(self) -> None:
        self.assertRegex(
            self.refusal("#pragma omp metadirective when(target_device={kind(any)}: target)\nout[0] = 1;"),
            r"a\.c:3:.*choose with an if statement",
        )

    def test_a_static_that_only_the_host_computes(self) -> None:
        self.write(
            "a.cpp",
            "int main(int n, char **) {\nstatic int k = n;\nauto get = [] { return k; };\n"
            "#pragma omp target map(n)\nn = get();\n}\n",
        )
        errors = self.refuse(CXX, "--offload-arch=sm_90", "--no-cpu-image", "a.cpp")
        self.assertRegex(errors, r"a\.cpp:3:.*'main::k'.*local variable")
        self.assertEqual(errors.count("only on the host"), 1)

    def test_a_region_in_a_generic_lambda_with_two_instances(self) -> None:
        self.write(
            "a.cpp",
            "int main(int n, char **) {\nauto clear = [](auto &x) {\n#pragma omp target map(x)\nx = 0; };\n"
            "double d;\nclear(n);\nclear(d);\n}\n",
        )
        self.assertRegex(self.refuse(CXX, "-c", "a.cpp"), r"a\.cpp:3:.*function template")

    def test_the_named_mapper_of_a_base(self) -> None:
        self.write(
            "a.cpp",
            "struct Row { int *cells; };\n#pragma omp declare mapper(own: Row r) map(r, r.cells[0:1])\n"
            "struct Wide : Row { double more[3]; };\nvoid send(Wide *rows) {\n"
            "#pragma omp target enter data map(mapper(own), to: rows[0:2])\n}\n",
        )
        self.assertRegex(self.refuse(CXX, "-c", "a.cpp"), r"a\.cpp:5:.*base 'Row'.*'declare mapper'")

    def test_long_double(self) -> None:
        errors = self.refusal("#pragma omp target map(x)\nx = (n / 3.0L) * n;")
        self.assertRegex(errors, r"a\.c:4:.*long double")
        self.assertNotRegex(errors, "Stack dump|crashed")

    def test_a_clause_that_clang_cannot_parse_ends_the_compilation(self) -> None:
        errors = self.refusal("#pragma omp target parallel inbranch\nx = 1;")
        self.assertRegex(errors, r"a\.c:3:.*unexpected OpenMP clause 'inbranch'")
        self.assertNotIn("too many errors", errors)

    def test_a_crash_of_clangs_has_its_line(self) -> None:
        errors = self.refusal("#pragma clang __debug crash")
        self.assertRegex(errors, r"ferry: error: a\.c:1: clang has crashed .*\n  help: ")


if __name__ == "__main__":
    unittest.main()
