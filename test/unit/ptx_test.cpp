// Reading PTX, linking its modules, and carrying it after a cubin.
#include "support/ptx/attached_ptx.h"
#include "support/ptx/linked_program.h"
#include "test/unit/fixtures.h"

namespace ferry::test {
namespace {

constexpr std::string_view sample_ptx = R"(
.version 8.5
.target sm_90, debug
.address_size 64
.extern .func (.param .b32 result) elsewhere(.param .b64 p);
.visible .global .align 4 .b8 table[12] = {1, 0, 0, 0, 2};
.global .align 8 .u64 pointers[2] = {generic(table)+4, kernel};
.global .align 1 .u8 packed[3] = {7, 0xFF(generic(table)), 0xFF00(generic(table))};
.extern .shared .align 16 .b8 dynamic[];
.visible .entry kernel(.param .u64 .ptr .global .align 1 first, .param .align 16 .b8 second[24])
.maxntid 32, 2, 2
{
  .reg .b32 %r<3>; /* a comment with a } */
  .loc 2 17 4
  { .reg .pred %r1;
  inner: @!%r1 bra inner; }
  .loc 2 0 0
  ld.global.v2.u32 {%r1, _}, [table+-8];
  shfl.sync.up.b32 %r1|%p, 0f3F800000, -1, 0x1F;
}
.section .debug_loc { }
.file 2 "odd \"name\" \303\251.c"
)";

TEST(Ptx, ReadsVariablesWithTheirInitialValues) {
  const ptx::Module module = ptx::parse(sample_ptx);
  ASSERT_EQ(module.variables.size(), 4U);
  EXPECT_EQ(module.variables[0].size, 12U);
  EXPECT_EQ(module.variables[0].initial_bytes, std::string("\1\0\0\0\2", 5));
  const auto &pointers = module.variables[1].relocations;
  const auto &bytes = module.variables[2].relocations;
  ASSERT_EQ(pointers.size(), 2U);
  EXPECT_EQ(std::tie(pointers[0].symbol, pointers[0].addend, pointers[1].offset),
            std::tuple("table", 4U, 8U));
  ASSERT_EQ(bytes.size(), 2U);
  EXPECT_EQ(std::tie(bytes[1].offset, bytes[1].shift, bytes[1].size), std::tuple(2U, 8U, 1U));
  EXPECT_EQ(module.variables[3].size, 0U);
}

TEST(Ptx, ReadsAFunctionsScopesOperandsAndLines) {
  const ptx::Module module = ptx::parse(sample_ptx);
  ASSERT_EQ(module.functions.size(), 1U);
  const ptx::Function &kernel = module.functions[0];
  EXPECT_EQ(kernel.max_threads, 128U);
  EXPECT_EQ(kernel.find_variable("first", 0)->alignment, 8U);
  EXPECT_EQ(kernel.find_variable("second", 0)->size, 24U);
  EXPECT_TRUE(kernel.find_variable("%r1", 1)->type.is_predicate());
  EXPECT_EQ(kernel.find_variable("%r2", 1)->type.width, 32U);
  EXPECT_EQ(kernel.find_variable("%r3", 0), nullptr);

  ASSERT_EQ(kernel.instructions.size(), 3U);
  EXPECT_TRUE(kernel.instructions[0].guard->negated);
  EXPECT_EQ(kernel.instructions[1].operands[1].value, static_cast<std::uint64_t>(-8));
  const auto &shuffle = kernel.instructions[2].operands;
  EXPECT_EQ(shuffle[0].parts.size(), 2U);
  EXPECT_EQ(std::tie(shuffle[1].value, shuffle[2].value, shuffle[3].value),
            std::tuple(0x3f800000U, UINT64_MAX, 31U));
  EXPECT_EQ(ptx::describe_user_line(module, kernel.instructions[2].line), "odd \"name\" é.c:17");
}

TEST(Ptx, RefusesWhatItCannotReadByLine) {
  EXPECT_TRUE(
      fails_with("line 2 of the PTX, at '.surfref'", [] { ptx::parse(".version 8.5\n.surfref s;"); }));
  for (std::size_t size = sample_ptx.find(".visible .entry") + 1; size < sample_ptx.find("}\n.section");
       ++size)
    EXPECT_TRUE(fails_with("of the PTX", [&] { ptx::parse(sample_ptx.substr(0, size)); })) << size;
}

TEST(Ptx, LinksAsTheLinkerDoes) {
  const std::array<std::string_view, 2> texts{
      ".weak .func f() { ret; } .func own() { ret; } .extern .global .b8 v[1];",
      ".visible .func f() { trap; } .func own() { trap; } .weak .global .b8 v[1];"};
  const ptx::LinkedProgram program(texts);
  const ptx::Module &first = program.modules()[0];
  const ptx::Module &second = program.modules()[1];
  EXPECT_EQ(program.find(first, "f").module, &second);
  EXPECT_EQ(program.find(first, "own").module, &first);
  EXPECT_EQ(program.find(first, "v").module, &second);
  EXPECT_FALSE(program.find(first, "missing"));
  EXPECT_EQ(program.definitions().size(), 4U);
}

TEST(AttachedPtx, ComesBackAsItWasAndNeverFromOutsideTheImage) {
  const std::vector<std::string_view> modules{"first", "", "third"};
  const std::string image = "cubin" + format_attached_ptx(modules);
  EXPECT_EQ(attached_ptx(as_bytes(image)), modules);
  EXPECT_TRUE(attached_ptx(as_bytes(std::string_view("cubin"))).empty());
  EXPECT_TRUE(attached_ptx(as_bytes(std::string_view(image).substr(6))).empty());
}

} // namespace
} // namespace ferry::test
