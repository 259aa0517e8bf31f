// The calls with which an executable or shared library announces its offload code.
#include "include/contract/version.h"
#include "runtime/abi/entry_decoder.h"
#include "runtime/devices/binding.h"
#include "runtime/devices/devices.h"
#include "runtime/devices/early_start.h"
#include "runtime/devices/heap_client.h"
#include "runtime/images/vtables.h"
#include "support/elf/loaded_objects.h"

namespace ferry::abi {
namespace {

/// The wrappers make what they link need their release's symbol version, also if it has no GPU image.
void refuse_other_releases(const Library &library) {
  const std::string own = contract::symbol_version_prefix + std::to_string(contract::version);
  for (const std::string &name : dynamic_names_of(address_of(library.key)))
    if (name.starts_with(contract::symbol_version_prefix) && name != own)
      throw Error(fmt::format("another release of Ferry has built {}", library.name()) +
                  help("rebuild it with this release's ferry-cc, ferry-c++ or ferry-fortran"));
}

std::shared_ptr<Library> decode_library(const BinaryDescriptor &descriptor) {
  auto library = std::make_shared<Library>();
  library->key = &descriptor;
  if (auto object = object_holding(address_of(&descriptor))) {
    library->path = std::move(object->path);
    library->extent = object->extent;
  }
  library->read_only_parts = read_only_parts_of(address_of(&descriptor));
  refuse_other_releases(*library);
  for (const DeviceImage &image : std::span(descriptor.images, std::max(descriptor.image_count, 0))) {
    const Bytes bytes(image.begin, image.end);
    library->images.push_back({bytes, identify_image(bytes)});
  }
  try {
    decode_entries(descriptor, *library);
  } catch (const Error &error) {
    fail("{}: {}", library->name(), error.what());
  }
  return library;
}

} // namespace

/// Never called. Programs link against it so that the loader refuses any other runtime; see exports.map.
FERRY_EXPORT void FERRY_CONTRACT_FUNCTION() noexcept {}

FERRY_EXPORT void __tgt_register_lib(const BinaryDescriptor *descriptor) noexcept try {
  const std::shared_ptr<Library> library = decode_library(*descriptor);
  Program::instance().add(library);
  bind_rank_to_device();
  start_driver_early(*library);
  if (Program::instance().requirements().unified_shared_memory)
    connect_heap();
} catch (const std::exception &error) {
  die(fmt::format("cannot register offload code: {}", error.what()));
}

FERRY_EXPORT void __tgt_unregister_lib(const BinaryDescriptor *descriptor) noexcept try {
  if (const auto library = Program::instance().find(descriptor))
    retire_library(*library);
} catch (const DriverGone &) { // NOLINT(bugprone-empty-catch): the images went with the driver
} catch (const std::exception &error) {
  print_error(fmt::format("cannot run the destructors of device variables: {}", error.what()));
}

FERRY_EXPORT void __ferry_register_vtables(const contract::Vtable *vtables, std::size_t count) noexcept {
  Vtables::instance().add({vtables, count});
}

FERRY_EXPORT void __ferry_unregister_vtables(const contract::Vtable *vtables, std::size_t count) noexcept {
  Vtables::instance().remove({vtables, count});
}

FERRY_EXPORT void __tgt_register_requires(std::int64_t bits) noexcept {
  Program::instance().require(decode_requirements(bits));
}

// Ferry starts when it is first needed and lasts until the process ends, so these have nothing to do.
FERRY_EXPORT void __tgt_rtl_init() noexcept {}
FERRY_EXPORT void __tgt_rtl_deinit() noexcept {}
FERRY_EXPORT void __tgt_init_all_rtls() noexcept {}

} // namespace ferry::abi
