// Finds an image's kernels with all their versions, and reads what the compiler has recorded about them.
#pragma once

#include "runtime/images/specialization.h"
#include "support/elf/elf_file.h"

#include <deque>
#include <unordered_map>

namespace ferry {

/// What the kernels of one image point at.
struct KernelVersions {
  std::deque<SpecializedKernel> versions;
  std::deque<Assumptions> lane_counts;
};

class KernelLoader {
public:
  /// The `declare target` variables that this image has on the device, by their names in it.
  using Variables = std::unordered_map<std::string, Entry *>;

  KernelLoader(Module &module, std::span<const ElfFile::Symbol> symbols, const Variables &variables,
               KernelVersions &storage);

  /// False if the image lacks it. `is_stamped` says that Ferry's passes have made the image.
  bool load(const std::string &name, bool is_stamped, Kernel &kernel);

private:
  /// Empty if there is no such variable.
  Bytes record(const std::string &name) const;
  const SpecializedKernel *load_specialized(const Kernel &general, const std::string &name);
  const Assumptions *load_lane_count(const std::string &name);
  void load_preloads(Kernel &kernel, const std::string &name);

  Module &module_;
  std::unordered_map<std::string_view, Bytes> records_;
  const Variables &variables_;
  KernelVersions &storage_;
};

} // namespace ferry
