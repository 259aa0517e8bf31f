#include "runtime/observers/nvtx.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define FERRY_HAVE_NVTX
#endif

namespace ferry {
namespace {

#ifdef FERRY_HAVE_NVTX
class Ranges final : public Observer {
  void began(const Operation &operation) override {
    nvtxRangePushA(fmt::format("{} {}", operation.name(), operation.place().describe()).c_str());
  }
  void left(const Operation & /*operation*/) override { nvtxRangePop(); }
};

std::unique_ptr<Observer> make_ranges() { return std::make_unique<Ranges>(); }
#else
std::unique_ptr<Observer> make_ranges() {
  print_warning("this Ferry was built without NVTX's headers, so constructs do not appear as ranges");
  return nullptr;
}
#endif

} // namespace

std::unique_ptr<Observer> make_nvtx_ranges() {
  return std::getenv("NVTX_INJECTION64_PATH") != nullptr ? make_ranges() : nullptr;
}

} // namespace ferry
