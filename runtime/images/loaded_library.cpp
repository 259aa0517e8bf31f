#include "runtime/images/loaded_library.h"

#include "include/contract/block_pool.h"
#include "include/contract/images.h"
#include "include/contract/ptx_names.h"
#include "include/contract/stamps.h"
#include "plugin/images/cubin.h"
#include "runtime/images/vtables.h"
#include "runtime/mapping/permanent.h"
#include "support/base/text.h"
#include "support/settings/settings.h"

#include <cstring>

namespace ferry {
namespace {

bool is_stamp(const ElfFile::Symbol &symbol) { return symbol.name.starts_with(contract::image_stamp_prefix); }

/// An image has either LLVM's GPU-side runtime, or all of this release's steps behind it. One that was linked
/// without LTO has a stamp from each of its objects.
void check_stamps(const std::vector<ElfFile::Symbol> &symbols) {
  const std::string rebuild = help("rebuild it with this release's ferry-cc, ferry-c++ or ferry-fortran");
  const bool is_stamped = std::ranges::any_of(symbols, is_stamp);
  for (const ElfFile::Symbol &symbol : symbols) {
    if (is_stamp(symbol) && symbol.name != contract::image_stamp())
      throw Error("another release of Ferry has built it" + rebuild);
    if (!is_stamped && symbol.name.ends_with(contract::kernel_facts_suffix))
      throw Error("the last of Ferry's passes have not run on it" + rebuild);
  }
}

/// Returns the device's address, or 0.
Address find_declared_variable(PresentTable &table, std::string_view name) {
  for (const auto &library : Program::instance().libraries())
    for (const Library::Symbol &variable : library->variables)
      if (variable.name == name)
        return mapped_address(table, variable.host.begin, /*exposes=*/true);
  return 0;
}

} // namespace

LoadedLibrary::LoadedLibrary(const Library &library, Bytes image, Device &device, PresentTable &table,
                             DeviceIdentity identity, bool unified)
    : device_(device), table_(table), module_(device.context().load(image)) {
  // The CPU device's loader runs constructors itself, and its kernels have no environment.
  const Symbols symbols = device.info().is_gpu() ? ElfFile(image).symbols() : Symbols{};
  check_stamps(symbols);
  connect_messages(symbols);
  connect_block_pool(symbols);
  copy_vtables(symbols);
  describe_device(library, identity);
  load_kernels(library, symbols, load_variables(library, unified));
  import_variables(symbols);
  finalizer_ = prepare_phase("fini", symbols);
  if (const auto initializer = prepare_phase("init", symbols))
    run_alone(*initializer);
  share_variables(library);
}

LoadedLibrary::~LoadedLibrary() {
  for (const Address host : listed_variables_)
    remove_permanent(table_, Entry::Origin::declare_target, host);
  for (const Address variable : device_variables_)
    device_.memory().disown(variable, Owner::image);
  device_.memory().release_parts(tables_);
}

const Kernel *LoadedLibrary::find_kernel(Address region) const {
  const auto found = kernels_.find(region);
  return found != kernels_.end() ? &found->second : nullptr;
}

void LoadedLibrary::finalize() {
  if (const auto finalizer = std::exchange(finalizer_, std::nullopt))
    run_alone(*finalizer);
}

// All kernels are loaded now, since loading one later could wait for kernels that are running.
void LoadedLibrary::load_kernels(const Library &library, const Symbols &symbols,
                                 const KernelLoader::Variables &variables) {
  KernelLoader loader(*module_, symbols, variables, versions_);
  const bool is_stamped = std::ranges::any_of(symbols, is_stamp);
  for (const Library::Symbol &symbol : library.kernels) {
    Kernel &kernel = kernels_[symbol.host.begin];
    kernel.name = symbol.name;
    kernel.messages = &*messages_;
    if (!loader.load(name_in_image(symbol.name), is_stamped, kernel))
      kernels_.erase(symbol.host.begin);
  }
}

KernelLoader::Variables LoadedLibrary::load_variables(const Library &library, bool unified) {
  KernelLoader::Variables own;
  for (const auto &[host, name] : library.variables) {
    // The linker drops a variable that no device code uses.
    const auto variable = module_->find_variable(name_in_image(name));
    if (!variable)
      continue;
    if (variable->size < host.size)
      fail("the declare target variable {} has {} bytes on the host but {} on the device", name, host.size,
           variable->size);
    // A variable may have no bytes, or several names.
    if (variable->size != 0 && !device_.memory().find(variable->begin)) {
      device_.memory().adopt(*variable, Owner::image);
      device_variables_.push_back(variable->begin);
    }
    // Under unified shared memory, device code reaches each host variable through such a pointer.
    if (unified && std::string_view(name).ends_with("_decl_tgt_ref_ptr"))
      write(*variable, pointer_to(host.begin), host.size);
    list(host, variable->begin, name);
    const PresentTable::Lock lock(table_, PresentTable::shard_of(host.begin));
    if (Entry *entry = table_.find(host.begin);
        entry != nullptr && entry->host == host && entry->device == variable->begin)
      own.emplace(name_in_image(name), entry);
  }
  return own;
}

std::vector<Address> LoadedLibrary::load_indirect_functions(const Library &library) {
  std::vector<Library::Symbol> functions = library.indirect_functions;
  std::ranges::sort(functions, {}, [](const Library::Symbol &function) { return function.host.begin; });
  std::vector<Address> pairs;
  for (const auto &[host, name] : functions) {
    if (!module_->find_variable(name_in_image(name)))
      continue;
    pairs.insert(pairs.end(), {host.begin, read_word(name_in_image(name))});
    // Listing the function in the present table translates a pointer to it that is passed to a kernel.
    list(Range{host.begin, 1}, pairs.back(), name);
  }
  return pairs;
}

/// A variable or function that several libraries share gets one entry, from the first to be loaded.
void LoadedLibrary::list(Range host, Address device, const char *name) {
  if (!add_permanent(table_, Entry::Origin::declare_target, host, device, name))
    listed_variables_.push_back(host.begin);
}

void LoadedLibrary::describe_device(const Library &library, DeviceIdentity identity) {
  // CPU kernels call libomp, which would answer these for the host.
  if (!device_.info().is_gpu()) {
    module_->define_constant("omp_get_device_num", identity.number);
    module_->define_constant("omp_is_initial_device", 0);
  }
  const std::vector<Address> pairs = load_indirect_functions(library);
  const auto variable = module_->find_variable("__omp_rtl_device_environment");
  if (!variable)
    return;

  const DeviceInfo &info = device_.info();
  const contract::DeviceEnvironment environment{
      .debug_kind = static_cast<std::uint32_t>(settings().device_debug),
      .device_count = static_cast<std::uint32_t>(identity.count),
      .device_number = static_cast<std::uint32_t>(identity.number),
      .dynamic_shared_bytes = static_cast<std::uint32_t>(settings().shared_memory_size),
      .clock_rate = 1'000'000'000,
      .indirect_table = keep_on_device(std::as_bytes(std::span(pairs))).begin,
      .indirect_table_size = pairs.size() / 2,
      .resident_warps = info.multiprocessors * info.threads_per_multiprocessor / info.warp_size};
  write(*variable, &environment, sizeof environment);
}

void LoadedLibrary::connect_messages(const Symbols &symbols) {
  messages_.emplace(device_.context(), symbols);
  for (const auto &[name, add_ring] : {std::pair(contract::print_ring_name, &Messages::add_print_ring),
                                       std::pair(contract::stop_ring_name, &Messages::add_stop_ring)})
    if (const auto variable = has_symbol(symbols, name) ? module_->find_variable(name) : std::nullopt) {
      const Address ring = (*messages_.*add_ring)();
      write(*variable, &ring, sizeof ring);
    }
}

void LoadedLibrary::connect_block_pool(const Symbols &symbols) {
  // A check needs the exact bounds of CUDA's blocks, and a recording would hold the whole pool.
  if (!has_symbol(symbols, contract::block_pool_name) || settings().check || settings().record_line)
    return;
  if (const auto variable = module_->find_variable(contract::block_pool_name)) {
    const Address pool = device_.block_pool();
    write(*variable, &pool, sizeof pool);
  }
}

void LoadedLibrary::copy_vtables(const Symbols &symbols) {
  if (!has_symbol(symbols, contract::vtable_spans_name))
    return;
  Vtables::Functions functions;
  for (const ElfFile::Symbol &symbol : symbols) {
    if (!symbol.name.starts_with(contract::virtual_functions_prefix))
      continue;
    const std::vector<Address> pairs = read_words(std::string(symbol.name));
    for (std::size_t at = 0; at + 1 < pairs.size(); at += 2)
      functions.emplace(pairs[at], pairs[at + 1]);
  }
  const std::vector<contract::VtableSpan> spans =
      Vtables::instance().copy(functions, [this](std::span<const Address> words) {
        return keep_on_device(std::as_bytes(words)).begin;
      });
  const Range on_device = keep_on_device(std::as_bytes(std::span(spans)));
  const contract::VtableSpans list{static_cast<const contract::VtableSpan *>(pointer_to(on_device.begin)),
                                   spans.size()};
  write(module_->find_variable(contract::vtable_spans_name).value(), &list, sizeof list);
}

// A library registers, and so is loaded, before those that depend on it.
void LoadedLibrary::import_variables(const Symbols &symbols) {
  for (const ElfFile::Symbol &symbol : symbols) {
    if (!symbol.name.starts_with(contract::import_prefix))
      continue;
    const std::string_view name = symbol.name.substr(std::strlen(contract::import_prefix));
    const Address device = find_declared_variable(table_, name);
    if (device == 0)
      throw Error(fmt::format("it needs the 'declare target' variable '{}', which no shared library has put "
                              "on this device",
                              demangle(name)) +
                  help("build that library with Ferry's wrappers, for the same GPU"));
    write(module_->find_variable(std::string(symbol.name)).value(), &device, sizeof device);
  }
}

// This follows the constructors, which are for the image's own copies.
void LoadedLibrary::share_variables(const Library &library) {
  std::ranges::sort(listed_variables_);
  for (const auto &[host, name] : library.variables) {
    if (std::ranges::binary_search(listed_variables_, host.begin))
      continue;
    const auto pointer = module_->find_variable(contract::shared_prefix + name_in_image(name));
    if (const Address first = pointer ? mapped_address(table_, host.begin, /*exposes=*/true) : 0; first != 0)
      write(*pointer, &first, sizeof first);
  }
}

std::optional<Function> LoadedLibrary::prepare_phase(const std::string &phase, const Symbols &symbols) {
  const auto [kernel_name, start_name, end_name, objects] = find_phase_symbols(phase, symbols);
  if (objects.empty())
    return std::nullopt;
  const auto kernel = module_->find_function(kernel_name);
  const auto start = module_->find_variable(start_name);
  const auto end = module_->find_variable(end_name);
  if (!kernel || !start || !end)
    fail("the image has constructors or destructors, but no kernel to run them");
  std::vector<Address> functions;
  functions.reserve(objects.size());
  for (const std::string &object : objects)
    functions.push_back(read_word(object));
  const Range array = keep_on_device(std::as_bytes(std::span(functions)));
  const Address array_end = array.end();
  write(*start, &array.begin, sizeof(Address));
  write(*end, &array_end, sizeof(Address));
  return kernel;
}

std::string LoadedLibrary::name_in_image(const char *name) const {
  return device_.info().is_gpu() ? to_ptx_name(name) : name;
}

void LoadedLibrary::run_alone(const Function &function) {
  WorkStream &work_stream = device_.work_streams().mine();
  messages_->kernel_starts();
  work_stream.stream().launch(function, {}, {});
  try {
    work_stream.synchronize();
  } catch (const DeviceFault &) {
    if (const std::optional<Message> reason = messages_->kernel_failed())
      fail("{}", reason->text);
    throw;
  }
  messages_->kernel_finished();
}

std::vector<Address> LoadedLibrary::read_words(const std::string &variable) {
  const auto range = module_->find_variable(variable);
  if (!range)
    fail("the image has no variable {}", variable);
  std::vector<Address> words(range->size / sizeof(Address));
  device_.copy(Direction::to_host, {*range, {range->begin, words.size() * sizeof(Address)}},
               address_of(words.data()));
  return words;
}

void LoadedLibrary::write(Range device, const void *host, std::size_t size) {
  device_.copy(Direction::to_device, {device, {device.begin, size}}, address_of(host));
}

Range LoadedLibrary::keep_on_device(Bytes bytes) {
  if (bytes.empty())
    return {};
  Range table{0, bytes.size()};
  device_.memory().allocate_pack({&table, 1});
  tables_.push_back(table.begin);
  write(table, bytes.data(), table.size);
  return table;
}

} // namespace ferry
