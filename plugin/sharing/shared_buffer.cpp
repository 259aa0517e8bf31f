#include "plugin/sharing/shared_buffer.h"

#include "support/base/values.h"

#include <map>
#include <mutex>

namespace ferry {
namespace {

constexpr const char *buffer_names = "buffer";

std::unique_ptr<SharedMemory> allocate(Device &device, std::size_t size) {
  std::unique_ptr<SharedMemory> memory;
  for (int attempt = 0; attempt < 2 && !memory && size <= device.info().memory; ++attempt) {
    if (attempt != 0)
      device.memory().pool().trim();
    memory = device.context().sharing()->create_shared(size);
  }
  if (!memory)
    refuse(FERRY_ERROR_OUT_OF_MEMORY, "out of device memory: {} were requested, and {} are free",
           format_size(size), format_size(device.context().free_memory()));
  // Host pages are zero already, and filling them would only make them take up memory early.
  if (device.info().is_gpu()) {
    WorkStream &work_stream = device.work_streams().mine();
    work_stream.stream().fill(memory->range, 0);
    work_stream.synchronize();
  }
  return memory;
}

} // namespace

SharedBuffer::View::View(Device &owner, std::unique_ptr<SharedMemory> mapped, std::size_t size)
    : device(owner), memory(std::move(mapped)), range{memory->range.begin, size} {
  device.memory().adopt(range, Owner::shared);
}

SharedBuffer::View::~View() { device.memory().disown(range.begin, Owner::shared); }

SharedBuffer::~SharedBuffer() = default;

std::shared_ptr<SharedBuffer::View>
SharedBuffer::find_view(Device &device, std::string_view name,
                        const std::function<std::shared_ptr<View>()> &make) {
  // Never destroyed, since a buffer may be opened during exit.
  static auto &mutex = *new std::mutex;
  static auto &views =
      *new std::map<std::pair<Device *, std::string>, std::weak_ptr<View>>; // guarded by mutex
  const std::scoped_lock lock(mutex);
  std::erase_if(views, [](const auto &entry) { return entry.second.expired(); });
  std::weak_ptr<View> &known = views[{&device, std::string(name)}];
  std::shared_ptr<View> view = known.lock();
  if (!view) {
    view = make();
    known = view;
  }
  return view;
}

std::unique_ptr<SharedBuffer> SharedBuffer::create(Device &device, std::optional<std::string_view> name,
                                                   std::size_t size) {
  if (size == 0)
    refuse(FERRY_ERROR_WRONG_SIZE, "a buffer cannot have 0 bytes");
  std::unique_ptr<SharedName> claimed = name ? SharedName::claim(buffer_names, *name) : nullptr;
  if (name && !claimed)
    return nullptr;
  const auto make = [&] { return std::make_shared<View>(device, allocate(device, size), size); };
  std::unique_ptr<SharedBuffer> buffer(new SharedBuffer(name ? find_view(device, *name, make) : make()));
  if (claimed) {
    claimed->contents = {size, device.info().identity,
                         Descriptor::copy_of(buffer->memory().descriptor.get())};
    claimed->serve();
  }
  buffer->name_ = std::move(claimed);
  return buffer;
}

std::unique_ptr<SharedBuffer> SharedBuffer::open(Device &device, std::string_view name, std::size_t size,
                                                 Clock::time_point deadline) {
  std::unique_ptr<SharedName> found = SharedName::find(buffer_names, name, deadline);
  if (!found)
    return nullptr;
  const SharedName::Contents &contents = found->contents;
  if (size != 0 && size != contents.size)
    refuse(FERRY_ERROR_WRONG_SIZE, "'{}' has {} bytes, not {}", name, contents.size, size);
  if (contents.device != device.info().identity)
    refuse(FERRY_ERROR_WRONG_DEVICE, "'{}' is on {}, not on {}", name, contents.device,
           device.info().identity);
  std::unique_ptr<SharedBuffer> buffer(new SharedBuffer(
      find_view(device, name, [&] { return import(device, contents.memory.get(), contents.size)->view_; })));
  found->serve();
  buffer->name_ = std::move(found);
  return buffer;
}

std::unique_ptr<SharedBuffer> SharedBuffer::import(Device &device, int descriptor, std::size_t size) {
  if (size == 0 || size > device.info().memory)
    refuse(FERRY_ERROR_WRONG_SIZE, "a buffer on this device cannot have {} bytes", size);
  if (fcntl(descriptor, F_GETFD) < 0)
    refuse(FERRY_ERROR_INVALID_ARGUMENT, "{} is not an open file descriptor", descriptor);
  return std::unique_ptr<SharedBuffer>(new SharedBuffer(std::make_shared<View>(
      device, device.context().sharing()->import_shared(Descriptor::copy_of(descriptor), size), size)));
}

SharedName &SharedBuffer::name() const {
  if (!name_)
    refuse(FERRY_ERROR_INVALID_ARGUMENT, "the buffer has no name, and so nobody to publish to or wait for");
  return *name_;
}

void SharedBuffer::publish() {
  if (!name().is_creator())
    refuse(FERRY_ERROR_PERMISSION, "only the buffer's creator can publish it");
  name_->publish();
}

void SharedBuffer::await_publication(Clock::time_point deadline) const {
  switch (name().await_creator(deadline)) {
  case SharedName::Creator::published: return;
  case SharedName::Creator::working:
    refuse(FERRY_ERROR_TIMEOUT, "the creator has not yet published the buffer");
  case SharedName::Creator::gone:
    refuse(FERRY_ERROR_ABANDONED, "the creator has gone without publishing the buffer");
  }
}

} // namespace ferry
