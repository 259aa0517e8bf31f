#pragma once

#include "plugin/device.h"
#include "runtime/images/kernel_loader.h"
#include "runtime/images/messages.h"
#include "runtime/images/program.h"
#include "runtime/images/specialization.h"
#include "runtime/mapping/present_table.h"
#include "support/base/no_copy.h"

#include <unordered_map>

namespace ferry {

/// What device code can ask about the device that it runs on.
struct DeviceIdentity {
  int number = 0;
  int count = 1;
};

/// One library's image on one device: its kernels are found, its variables are present, and its
/// constructors have run.
class LoadedLibrary {
public:
  FERRY_NO_COPY(LoadedLibrary);

  LoadedLibrary(const Library &library, Bytes image, Device &device, PresentTable &table,
                DeviceIdentity identity, bool unified);
  /// Unloads the image. It does not run the destructors.
  ~LoadedLibrary();

  /// By the host address that names the target region; null if it is not this library's.
  const Kernel *find_kernel(Address region) const;

  /// Runs the destructors of the image's variables, once.
  void finalize();

private:
  using Symbols = std::vector<ElfFile::Symbol>;

  void load_kernels(const Library &library, const Symbols &symbols, const KernelLoader::Variables &variables);
  KernelLoader::Variables load_variables(const Library &library, bool unified);
  /// Returns pairs of a host and a device address, sorted for the device's binary search.
  std::vector<Address> load_indirect_functions(const Library &library);
  void list(Range host, Address device, const char *name);
  void describe_device(const Library &library, DeviceIdentity identity);
  void connect_messages(const Symbols &symbols);
  void connect_block_pool(const Symbols &symbols);
  void copy_vtables(const Symbols &symbols);
  void import_variables(const Symbols &symbols);
  void share_variables(const Library &library);
  /// Prepares the kernel that calls the `phase` ("init" or "fini") functions, if the image has any.
  std::optional<Function> prepare_phase(const std::string &phase, const Symbols &symbols);
  std::string name_in_image(const char *name) const;
  void run_alone(const Function &function);

  std::vector<Address> read_words(const std::string &variable);
  Address read_word(const std::string &variable) { return read_words(variable).at(0); }
  void write(Range device, const void *host, std::size_t size);
  /// A device copy of `bytes` that lasts as long as the image.
  Range keep_on_device(Bytes bytes);

  Device &device_;
  PresentTable &table_;
  std::unique_ptr<Module> module_;
  std::optional<Messages> messages_;
  std::unordered_map<Address, Kernel> kernels_;
  KernelVersions versions_;
  std::vector<Address> listed_variables_;
  std::vector<Address> device_variables_;
  std::vector<Address> tables_;
  std::optional<Function> finalizer_;
};

} // namespace ferry
