#include "runtime/mapping/source_text.h"
#include "support/base/text.h"
#include "support/os/job.h"
#include "test/unit/fixtures.h"

namespace ferry::test {
namespace {

TEST(SourceText, PlacesComeFromTheLocationOrElseTheKernel) {
  const char *kernel = "__omp_offloading_fe00_1a2b__ZN2ns5solveIdEEvPT__l42";
  EXPECT_EQ(read_place(";a;b.c;main;12;1;;").describe(), "a;b.c:12");
  EXPECT_EQ(read_place(";unknown;unknown;0;0;;", kernel).describe(),
            "void ns::solve<double>(double*), line 42");
  EXPECT_EQ(read_place(nullptr, "__omp_offloading_1_2__QMgridPsweep_l7").describe(), "sweep, line 7");
  EXPECT_EQ(read_place(nullptr, "__omp_offloading_1_2_f_l7_1").describe(), "f, line 7");
  for (const char *broken : {"", ";", ";;", ";;;;", ";a;;", "text"})
    EXPECT_EQ(read_place(broken).line, 0U);
}

TEST(SourceText, ExpressionsAreReadInEitherCompilersOrder) {
  EXPECT_EQ(read_expression(";s.f;main.c;3;1;;"), "s.f");
  EXPECT_EQ(read_expression(";a[';'];main.c;3;1;;"), "a[';']");
  EXPECT_EQ(read_expression(";main.f90;grid;3;1;;"), "grid");
  EXPECT_EQ(read_expression(";unknown;unknown;0;0;;"), "");
  EXPECT_EQ(read_expression("_ZN2ns5tableE"), "ns::table");
}

TEST(SourceText, AStepIsReadOnlyWhereItIsANumber) {
  using Subscripts = std::vector<Subscript>;
  const auto read = [](const std::string &text) {
    return read_subscripts((";" + text + ";main.c;3;1;;").c_str());
  };
  const Subscript index;
  const Subscript zero{.is_zero = true};
  const Subscript unit{true, 1};
  const Subscript two{true, 2};
  const Subscript computed{true, std::nullopt};
  EXPECT_EQ(read("a[0][n][1:n][:][1:n:2][1::2U]"), (Subscripts{zero, index, unit, unit, two, two}));
  EXPECT_EQ(read("(*p)[c ? 4 : 6:2][b[1:1:3]:2:2][ns::v:2][n:ns::k:2UL]"),
            (Subscripts{unit, two, unit, two}));
  for (const char *text :
       {"a[1:2:n]", "a[1:2:2 * n]", "a[1:2:c ? 3 : 2]", "a[1:2:(n)2]", "a[1:2:ns::k]", "a[1:::n]"})
    EXPECT_EQ(read(text), Subscripts{computed}) << text;
  for (const char *text : {"unknown", "a", "a[1].b[0:2]", "(a[1])[0:2]", "a[':':2]"})
    EXPECT_EQ(read(text), Subscripts{}) << text;
}

TEST(Text, AFunctionsShortNameIsItsScopeAndItsOwn) {
  for (const auto &[signature, name] :
       {std::pair{"main", "main"},
        {"the main program", "the main program"},
        {"solver+0x12ab", "solver+0x12ab"},
        {"void a::Grid<std::complex<float>, 3>::sweep<int>(int (*)(int), bool) const", "a::Grid::sweep<int>"},
        {"(anonymous namespace)::step(double*)", "step"},
        {"std::vector<int> const* f<2, 3>()", "f"},
        {"Less::operator<(Less const&) const", "Less::operator<"},
        {"Box::operator bool() const", "Box::operator bool"},
        {"run(int)::$_0::operator()(int) const", "run::$_0::operator()"}})
    EXPECT_EQ(short_function_name(signature), name);
}

TEST(Text, TimesHaveThreeDigits) {
  EXPECT_EQ(format_seconds(8.5e-7), "850 ns");
  EXPECT_EQ(format_seconds(9.9996e-4), "1.00 ms");
  EXPECT_EQ(format_seconds(12.34), "12.3 s");
}

TEST(Text, WrappingCountsCharactersAndCutsNoWord) {
  EXPECT_EQ(wrap("ééé ééé a-very-long-word b", "1. ", 10), "1. ééé ééé\n   a-very-long-word\n   b\n");
}

TEST(FileNames, DifferBetweenRanks) {
  EXPECT_EQ(expand_file_name("t-%r-%%-%x%", 5), "t-5-%-%x%");
  EXPECT_EQ(expand_file_name("a.b/t.json", 5), "a.b/t.rank5.json");
  EXPECT_EQ(expand_file_name("a.b/t", 5), "a.b/t.rank5");
  EXPECT_EQ(expand_file_name("t.json", std::nullopt), "t.json");
}

} // namespace
} // namespace ferry::test
