// The assembler spends registers on scheduling without regard to how many threads then fit a multiprocessor.
// Only the assembler can tell whether a kernel would spill with fewer, so it is asked.
#include "compiler/wrappers/register_budgets.h"

#include "plugin/images/cubin.h"

#include <fmt/format.h>

#include <bit>
#include <map>

namespace ferry::compiler {
namespace {

using Budgets = std::map<std::string_view, unsigned>;

/// The greatest power of two below the count. 0 if the kernel already leaves room for half of all threads.
unsigned choose_budget(unsigned registers) {
  const unsigned least = std::getenv("XLEAST") ? atoi(std::getenv("XLEAST")) : 64;
  return registers > least ? std::bit_floor(registers - 1) : 0;
}

std::string with_budgets(std::string ptx, const Budgets &budgets) {
  for (const auto &[kernel, registers] : budgets)
    if (const std::size_t entry = ptx.rfind(fmt::format(".entry {}(", kernel)); entry != std::string::npos)
      ptx.insert(ptx.find('{', entry), fmt::format(".maxnreg {}\n", registers));
  return ptx;
}

} // namespace

std::optional<std::string> fit_register_budgets(const std::string &ptx, const std::string &cubin,
                                                Assembler assemble) {
  const std::uint32_t most_spilled_bytes = std::getenv("XSPILL") ? atoi(std::getenv("XSPILL")) : 16;
  const ResourcesByName free = read_function_resources(as_bytes(cubin));
  Budgets budgets;
  for (const auto &[name, resources] : free)
    if (resources.has_stack_record && resources.stack != FunctionResources::unbounded &&
        choose_budget(resources.registers) != 0)
      budgets[name] = choose_budget(resources.registers);
  if (budgets.empty())
    return std::nullopt;
  std::optional<std::string> trial = assemble(with_budgets(ptx, budgets));
  if (!trial)
    return std::nullopt;
  const ResourcesByName limited = read_function_resources(as_bytes(*trial));
  const auto spills = [&](const Budgets::value_type &budget) {
    if (std::getenv("XLOG"))
      fputs(fmt::format("budget {} {} -> {} spill {}\n",
                        budget.first.substr(std::min<size_t>(30, budget.first.size())),
                        free.at(budget.first).registers, limited.at(budget.first).registers,
                        (int)limited.at(budget.first).stack - (int)free.at(budget.first).stack)
                .c_str(),
            stderr);
    return limited.at(budget.first).stack > free.at(budget.first).stack + most_spilled_bytes;
  };
  if (std::erase_if(budgets, spills) == 0)
    return trial;
  return budgets.empty() ? std::nullopt : assemble(with_budgets(ptx, budgets));
}

} // namespace ferry::compiler
