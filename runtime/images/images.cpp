#include "runtime/images/images.h"

#include "runtime/images/requirements.h"
#include "runtime/mapping/table_text.h"
#include "runtime/observers/observer_list.h"
#include "support/hooks/loader_lock.h"

namespace ferry {

std::list<Images::Record>::iterator Images::find_record(const Library &library) {
  return std::ranges::find_if(records_,
                              [&](const Record &record) { return record.library.get() == &library; });
}

void Images::unify_memory() {
  if (!unmet_requirement(device_.info(), {.unified_shared_memory = true}).empty())
    return;
  if (!device_.info().reaches_host_memory)
    with_loader_lock(
        [this] { unified_memory_ = &UnifiedMemory::start(device_.context(), identity_.number); });
  else if (heap::Heap *heap = find_heap())
    heap->step_aside();
  unified_ = true;
}

void Images::load_new_libraries(std::uint64_t generation) {
  if (Program::instance().requirements().unified_shared_memory && !unified())
    unify_memory();
  // The images' constructors may use host memory.
  if (UnifiedMemory *memory = unified_memory())
    memory->host_memory().catch_up();
  for (const auto &library : Program::instance().libraries())
    // The lock also keeps another thread's `dlclose` from unmapping the library while its image is read.
    if (!has_record(*library))
      with_loader_lock([&] { load(library); });
  loaded_generation_.store(generation, std::memory_order_release);
}

bool Images::has_record(const Library &library) {
  const std::lock_guard lock(mutex_);
  return find_record(library) != records_.end();
}

void Images::load(const std::shared_ptr<const Library> &library) {
  if (Program::instance().find(library->key) != library || has_record(*library))
    return;
  const DeviceInfo &info = device_.info();
  const Library::Image *image = library->image_for(info);
  std::unique_ptr<LoadedLibrary> loaded;
  std::string obstacle = image != nullptr ? unmet_requirement(info, library->requirements)
                         : info.code == DeviceCode::attached_ptx
                             ? lack_of_ptx(library->name())
                             : fmt::format("{} was built for {} while the device is {}", library->name(),
                                           library->describe_images(), info.architecture);
  try {
    if (obstacle.empty())
      loaded = std::make_unique<LoadedLibrary>(*library, image->bytes, device_, table_, identity_, unified());
  } catch (const DriverGone &error) {
    obstacle = error.what();
  } catch (const std::exception &error) {
    // Its variables would be missing from the table, so not even data constructs could be trusted.
    die(fmt::format("cannot load the {} image of {}: {}", image->format.description, library->name(),
                    error.what()));
  }

  const bool is_loaded = loaded != nullptr;
  {
    const std::lock_guard lock(mutex_);
    records_.push_back({library, std::move(loaded), std::move(obstacle)});
  }
  if (is_loaded)
    announce(&Observer::image_loaded,
             ImageEvent{identity_.number, library->path, image->bytes, library->extent});
}

const Kernel *Images::find_kernel(Address region) {
  const std::uint64_t generation = catch_up();
  KnownKernels &all = known_kernels_.mine();
  KnownKernel &known = all[region % all.size()];
  if (known.region != region || known.generation != generation)
    known = {region, generation, look_up_kernel(region)};
  return known.kernel;
}

const Kernel *Images::look_up_kernel(Address region) {
  const std::lock_guard lock(mutex_);
  for (const Record &record : records_)
    if (const Kernel *kernel = record.loaded ? record.loaded->find_kernel(region) : nullptr)
      return kernel;
  for (const Record &record : records_)
    for (const Library::Symbol &kernel : record.library->kernels) {
      if (kernel.host.begin != region)
        continue;
      if (record.loaded)
        fail("the device image of {} has no kernel {}", record.library->name(), kernel.name);
      fail("kernel {} cannot run: {}", kernel.name, record.obstacle);
    }
  return nullptr;
}

void Images::finalize(const Library &library) {
  std::unique_lock lock(mutex_);
  const auto record = find_record(library);
  LoadedLibrary *loaded = record != records_.end() ? record->loaded.get() : nullptr;
  lock.unlock();
  if (loaded != nullptr)
    loaded->finalize();
}

void Images::unload(const Library &library) {
  std::list<Record> leaving;
  std::unique_lock lock(mutex_);
  if (const auto record = find_record(library); record != records_.end())
    leaving.splice(leaving.end(), records_, record);
  lock.unlock();
  if (leaving.empty() || !leaving.front().loaded)
    return;
  announce(&Observer::image_unloaded, ImageEvent{identity_.number, library.path, {}, library.extent});
  forget_names(table_, library.extent);
}

} // namespace ferry
