#pragma once

#include "plugin/images/image_format.h"

#include <atomic>
#include <mutex>

namespace ferry {

struct Requirements {
  bool unified_shared_memory = false;
  bool reverse_offload = false;
};

/// An executable or shared library with offload code. Its names and images point into its own memory.
struct Library {
  struct Image {
    Bytes bytes;
    ImageFormat format;
  };
  /// Something that exists on the host and, under this name, in the images.
  struct Symbol {
    Range host;
    const char *name;
  };

  /// The address of the descriptor with which the library registers and unregisters.
  const void *key = nullptr;
  /// Empty for the executable.
  std::string path;
  /// Where it lies in memory.
  Range extent;
  std::vector<Range> read_only_parts;
  std::vector<Image> images;
  std::vector<Symbol> kernels;
  std::vector<Symbol> variables;
  std::vector<Symbol> indirect_functions;
  Requirements requirements;

  /// The image that suits the device best, or null.
  const Image *image_for(const DeviceInfo &device) const;
  /// "sm_80 and x86-64"
  std::string describe_images() const;

  std::string name() const { return path.empty() ? "the program" : path; }
};

/// The loaded libraries. Adding one touches no driver, as it usually happens before `main`. Thread-safe.
class Program {
public:
  using Libraries = std::vector<std::shared_ptr<const Library>>;

  /// Never destroyed.
  static Program &instance();

  void add(std::shared_ptr<const Library> library);
  std::shared_ptr<const Library> find(const void *key) const;
  void remove(const Library &library);
  void require(Requirements requirements);

  Libraries libraries() const;
  /// The library that has the address in its code or data, or null.
  std::shared_ptr<const Library> library_holding(Address address) const;
  Requirements requirements() const;
  /// Changes whenever a library comes or goes.
  std::uint64_t generation() const { return generation_.load(std::memory_order_acquire); }

private:
  mutable std::mutex mutex_;
  Libraries libraries_;       // guarded by mutex_
  Requirements requirements_; // guarded by mutex_
  /// Changed under `mutex_`.
  std::atomic<std::uint64_t> generation_{1};
};

} // namespace ferry
