#pragma once

#include "plugin/drivers/driver.h"

namespace ferry {

/// Host memory in an anonymous file.
class SharedPages final : public SharedMemory {
public:
  /// New pages of zeros.
  explicit SharedPages(std::size_t size);
  /// The first `size` bytes of a file. Throws WrongSize if it has fewer.
  SharedPages(Descriptor file, std::size_t size);
  ~SharedPages() override;
};

} // namespace ferry
