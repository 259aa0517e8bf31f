#include "compiler/wrappers/image_checks.h"

#include "include/contract/images.h"
#include "include/contract/jobs.h"
#include "include/contract/stamps.h"
#include "plugin/images/cubin.h"
#include "support/base/error.h"

#include <llvm/ADT/StringRef.h>

namespace ferry::compiler {
namespace {

std::string source_of(llvm::StringRef ptx) {
  const llvm::StringRef name = ptx.split("\t.file\t1 \"").second.split('"').first;
  return name.empty() ? "an object" : "the object of " + name.str();
}

} // namespace

void check_ptx_modules(std::span<const std::string_view> modules) {
  for (const llvm::StringRef ptx : modules)
    if (ptx.contains(contract::image_stamp_prefix) && !ptx.contains(contract::image_stamp()))
      throw Error(fmt::format("{} was compiled by another release of Ferry", source_of(ptx)) +
                  help("rebuild it with this one"));
  const auto find_with = [modules](llvm::StringRef mark) {
    return std::ranges::find_if(modules, [mark](llvm::StringRef ptx) { return ptx.contains(mark); });
  };
  const auto sized = find_with(contract::sized_blocks_mark);
  if (sized != modules.end() && find_with(contract::plain_blocks_mark) != modules.end())
    throw Error(fmt::format("{} was compiled without LTO, and could not free what other GPU code allocates",
                            source_of(*sized)) +
                help("link with ferry-cc or ferry-c++, or rebuild it with LTO"));
}

void check_resource_records(Bytes cubin) {
  const ResourcesByName resources = read_function_resources(cubin);
  for (const ElfFile::Symbol &symbol : ElfFile(cubin).symbols()) {
    llvm::StringRef kernel = symbol.name;
    if (!kernel.consume_back(contract::kernel_facts_suffix))
      continue;
    const auto found = resources.find(kernel);
    if (found == resources.end() || found->second.registers == 0 || !found->second.has_stack_record)
      throw Error(fmt::format("this CUDA toolkit describes the kernel {} in a form that Ferry does not know",
                              kernel.str()) +
                  help("use CUDA 12 or 13"));
  }
}

} // namespace ferry::compiler
