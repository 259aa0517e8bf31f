#include "compiler/wrappers/kernel_report.h"

#include "include/contract/images.h"
#include "include/contract/preloads.h"
#include "include/contract/specialization.h"
#include "plugin/images/cubin.h"
#include "plugin/images/image_format.h"
#include "support/base/error.h"
#include "support/base/kernel_name.h"
#include "support/base/text.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

namespace ferry::compiler {
namespace {

using contract::LoopForm;
using contract::Mode;
using contract::Specialization;
using contract::Step;

/// The `index`th of a variable's values. An image does not store a variable that is all zeros.
template <class Value> Value read_value(Bytes bytes, std::size_t index = 0) {
  Value value{};
  if (bytes.size() >= (index + 1) * sizeof value)
    std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
  return value;
}

const char *describe(contract::Lanes lanes) {
  switch (lanes) {
  case contract::Lanes::flat: return "solo mode, with its inner loops and its outer loop as one";
  case contract::Lanes::inner: return "solo mode, with lanes for its inner loops";
  case contract::Lanes::block: return "solo mode, with a block's threads for its inner loops";
  case contract::Lanes::outer: return "solo mode, with lanes for its inner loops if the outer loop is short";
  default: return "solo mode";
  }
}

const char *describe(contract::LaneObstacle obstacle) {
  using enum contract::LaneObstacle;
  switch (obstacle) {
  case needs_its_threads: return "it has no loop over teams, or its teams and threads have work of their own";
  case is_contiguous_outside: return "memory is contiguous along the outer loop";
  case carries_value: return "an iteration uses a value from another; name that in `reduction` or `private`";
  case writes_common_place: return "their iterations may write the same variable; name that in `private`";
  case is_minor_part: return "they are a small part of the work";
  default: return "it has a call or an atomic that only one thread may run";
  }
}

const char *describe(const contract::KernelFacts &facts) {
  switch (facts.mode) {
  case Mode::bare: return "bare mode";
  case Mode::generic: return "generic mode";
  case Mode::solo: return describe(facts.lanes);
  case Mode::spmd: break;
  }
  return facts.max_threads == 1 ? "SPMD mode, one thread in each team" : "SPMD mode";
}

std::string describe(const FunctionResources &resources) {
  return fmt::format(
      "{} registers, {} bytes of shared memory, {} local memory", resources.registers, resources.shared,
      resources.stack == FunctionResources::unbounded ? "unbounded"
                                                      : fmt::format("{} bytes of", resources.stack));
}

std::vector<std::string> list_gains(Bytes record) {
  const auto header = read_value<Specialization>(record);
  const auto has_step = [&](Step::Operation operation) {
    for (std::size_t place = 0; place < header.step_count; ++place)
      if (read_value<Step>(record.subspan(sizeof header), place).operation == operation)
        return true;
    return false;
  };
  std::vector<std::string> gains;
  if (header.loop_form == LoopForm::single)
    gains.emplace_back("a thread for each iteration");
  if (header.loop_form == LoopForm::strided)
    gains.emplace_back("a 32-bit loop in each thread");
  if (header.block_size != 0)
    gains.push_back(fmt::format("teams of {} threads", header.block_size));
  if (has_step(Step::writes))
    gains.emplace_back("arrays that do not overlap");
  if (has_step(Step::is_aligned))
    gains.emplace_back("aligned arrays");
  if (has_step(Step::reciprocal))
    gains.emplace_back("division by multiplication");
  return gains;
}

std::vector<const char *> list_notes(const contract::KernelFacts &facts, unsigned obstacles) {
  using Reason = std::pair<contract::Obstacle, const char *>;
  constexpr std::array reasons{
      Reason{contract::is_unoptimised, "it has code that was compiled without optimisation; use -O2"},
      Reason{contract::lacks_lto, "it was compiled with -fno-offload-lto, and so has no specialized version"},
      Reason{contract::has_own_schedule,
             "its loop keeps the general form, for a schedule, `ordered`, `lastprivate` or `linear` clause"},
      Reason{contract::has_loop_in_callee,
             "its loop keeps the general form, as part of it is in another function"},
      Reason{
          contract::has_bounds_in_memory,
          "its loop keeps the general form, as only the GPU can read its bounds; copy them to local scalars"},
      Reason{contract::has_team_size_in_memory, "its loop keeps the general form, as only the GPU can read "
                                                "its `num_threads` or `if`; copy that to a "
                                                "local scalar"},
      Reason{
          contract::writes_through_other_pointers,
          "it calls a function that is not inlined, or writes through a pointer that is not an argument, so "
          "no array counts as read-only"}};
  std::vector<const char *> notes;
  if (facts.mode == Mode::generic)
    notes.push_back(
        "a main thread hands out its parallel regions, as one is in a function that cannot be inlined");
  if (facts.team_heap_size != 0 || facts.has_heap_variables != 0)
    notes.push_back("some of its variables are on the device heap, being too large or of a size that varies");
  for (const auto &[obstacle, reason] : reasons)
    if ((obstacles & obstacle) != 0)
      notes.push_back(reason);
  return notes;
}

class Image {
public:
  explicit Image(Bytes cubin) : cubin_(cubin), resources_(read_function_resources(cubin)) {
    for (const ElfFile::Symbol &symbol : ElfFile(cubin).symbols())
      variables_.emplace(symbol.name, symbol.data);
  }

  std::string report() {
    std::multimap<std::pair<std::string, unsigned>, std::string> by_place;
    const std::string_view suffix = contract::report_request_suffix;
    for (const auto &[variable, request] : variables_) {
      if (!variable.ends_with(suffix))
        continue;
      const std::string kernel(variable.substr(0, variable.size() - suffix.size()));
      const KernelName name = read_kernel_name(kernel);
      const std::string file(as_text(request).substr(0, as_text(request).find('\0')));
      if (name.line != 0 && resources_.contains(kernel))
        by_place.emplace(std::pair(file, name.line),
                         fmt::format("{}{}: in '{}', for sm_{}: {}", file.empty() ? "line " : file + ':',
                                     name.line, name.function, identify_image(cubin_).compute_capability,
                                     describe_kernel(kernel)));
    }
    std::string text;
    for (const auto &[place, report] : by_place)
      text += report;
    return text;
  }

private:
  Bytes variable(const std::string &name) const {
    const auto found = variables_.find(name);
    return found != variables_.end() ? found->second : Bytes();
  }

  std::string describe_version(const std::string &model, const char *title) {
    const auto version = resources_.find(model + contract::specialized_suffix);
    if (version == resources_.end())
      return {};
    const auto gains = list_gains(variable(model + contract::specialization_suffix));
    return fmt::format("  {}: {}\n", title, describe(version->second)) +
           (gains.empty() ? "" : fmt::format("    with {}\n", join(gains, ", ")));
  }

  std::string describe_kernel(const std::string &kernel) {
    const auto facts = read_value<contract::KernelFacts>(variable(kernel + contract::kernel_facts_suffix));
    std::string text = fmt::format("{}\n  general: {}\n", describe(facts), describe(resources_.at(kernel)));
    const std::string preloaded = kernel + contract::preloaded_suffix;
    text += describe_version(kernel, "specialized") + describe_version(preloaded, "preloaded");
    const Bytes best =
        variable((resources_.contains(preloaded + contract::specialized_suffix) ? preloaded : kernel) +
                 contract::specialization_suffix);
    for (const char *note : list_notes(facts, read_value<Specialization>(best).obstacles))
      text += fmt::format("  note: {}\n", note);
    if (facts.lane_obstacle != contract::LaneObstacle::none)
      text += fmt::format("  note: its inner `loop`, `simd` and `do concurrent` loops are serial, as {}\n",
                          describe(facts.lane_obstacle));
    return text;
  }

  Bytes cubin_;
  ResourcesByName resources_;
  std::map<std::string_view, Bytes> variables_;
};

} // namespace

std::string report_kernels(Bytes cubin) { return Image(cubin).report(); }

} // namespace ferry::compiler
