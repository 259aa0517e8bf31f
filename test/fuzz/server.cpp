// Feeds requests to the server. They are mostly well formed, so that they get past the decoder, and their
// numbers are small, so that they often name something. The driver stops the run if it is given what is not
// the client's.
#include "plugin/drivers/remote/server/server.h"

#include "plugin/drivers/common/host_context.h"
#include "plugin/drivers/common/strided.h"
#include "support/os/files.h"

#include <fuzzer/FuzzedDataProvider.h>

namespace {

using namespace ferry;
using namespace ferry::remote;

/// Allocation n lies at `first_address + n * spacing`. Nothing is there.
constexpr Address first_address = 0x10000;
constexpr Address spacing = 0x1000;

/// It does all work at once, by checking that it could.
class CheckingStream final : public Stream {
public:
  explicit CheckingStream(AddressSpace &space) : space_(space) {}

  void copy(const CopyRun &run) override {
    check({run.to, run.size});
    check({run.from, run.size});
  }
  void copy_staged(Direction /*direction*/, std::span<const CopyRun> runs) override {
    for (const CopyRun &run : runs)
      copy(run);
  }
  void copy_strided(const StridedCopy &copy, Range /*window*/) override {
    check(destination_span(copy));
    check(source_span(copy));
  }
  void copy_strided_staged(Direction direction, const StridedCopy &copy, Range window,
                           Address stage) override {
    check(direction == Direction::to_device ? destination_span(copy) : source_span(copy));
    check({stage, window.size});
  }
  void fill(Range range, std::uint8_t /*value*/) override { check(range); }
  void launch(const Function &function, const Grid &grid,
              std::span<const std::uint64_t> /*arguments*/) override {
    // ASan notices if the module has gone.
    ++*static_cast<int *>(function.handle);
    if (grid.threads[0] == 0)
      throw DeviceFault("a fault");
  }
  void record(Event & /*event*/) override {}
  void record(Timer & /*timer*/) override {}
  void wait(Event & /*event*/) override {}
  void write_count(Address count, std::uint32_t /*value*/) override { check({count, sizeof(std::uint32_t)}); }
  void wait_for_count(Address /*count*/, std::uint32_t /*value*/) override { std::abort(); }
  void synchronize() override {}
  bool finishes_within(std::chrono::nanoseconds /*patience*/) override { return true; }

private:
  void check(Range range) {
    if (const auto known = space_.find(range.begin);
        range.size != 0 && !(known && known->range.contains(range)))
      std::abort();
  }

  AddressSpace &space_;
};

class CheckingModule final : public Module {
public:
  std::optional<Function> find_function(const std::string & /*name*/) override {
    return Function{&launches_};
  }
  std::optional<Range> find_variable(const std::string & /*name*/) override { return std::nullopt; }

private:
  int launches_ = 0;
};

class CheckingContext final : public HostContext {
public:
  CheckingContext(AddressSpace &space, int ordinal, Address &next)
      : HostContext(space, ordinal), next_(next) {}

  Address allocate(MemoryKind kind, std::size_t size) override {
    if (kind != MemoryKind::device)
      return HostContext::allocate(kind, size);
    if (size > spacing)
      return 0;
    space().add({kind, {next_, size}, ordinal()});
    return std::exchange(next_, next_ + spacing);
  }
  void release(MemoryKind kind, Address address) noexcept override {
    if (kind != MemoryKind::device)
      return HostContext::release(kind, address);
    if (space().remove(address) == 0)
      std::abort();
  }
  std::unique_ptr<Stream> create_stream() override { return std::make_unique<CheckingStream>(space()); }
  std::unique_ptr<Module> load(Bytes /*image*/) override { return std::make_unique<CheckingModule>(); }
  unsigned resident_blocks(const Function & /*function*/, unsigned threads, std::size_t /*shared*/) override {
    return 2048 / threads;
  }

private:
  Address &next_;
};

class CheckingDriver final : public Driver {
public:
  std::string description() const override { return {}; }
  const std::vector<DeviceInfo> &devices() const override { return devices_; }
  std::unique_ptr<Context> open(int ordinal) override {
    return std::make_unique<CheckingContext>(space_, ordinal, next_);
  }

private:
  const std::vector<DeviceInfo> devices_{2};
  AddressSpace space_;
  Address next_ = first_address;
};

class CheckingMachine final : public Machine {
public:
  std::string name() const override { return {}; }
  std::unique_ptr<Driver> open(DriverKind /*kind*/, std::size_t /*count*/) override {
    return std::make_unique<CheckingDriver>();
  }
};

/// Turns the fuzzer's bytes into a client's.
class Script {
public:
  explicit Script(FuzzedDataProvider &input) : input_(input) {
    add([](Builder &builder) {
      return wire::CreateHello(builder, builder.CreateVectorOfStrings(std::vector<std::string>()));
    });
    add(wire::CreateOpenDriver, 0, 2);
    add(wire::CreateOpenDevice, 0, 0);
    for (const wire::Object object : wire::EnumValuesObject())
      add(wire::CreateCreate, device, object);
    add(wire::CreateAddEvent, device, event);
    add(wire::CreateLoad, device);
    add(wire::CreateFindFunctionDirect, module, "");
    add(wire::CreateAllocate, device, 1000);
    const std::size_t start = bytes.size();
    while (input.remaining_bytes() > 4)
      add_any();
    if (bytes.size() > start && input.ConsumeBool())
      bytes[input.ConsumeIntegralInRange(start, bytes.size() - 1)] = input.ConsumeIntegral<char>();
  }

  std::string bytes;

private:
  /// The handles that the first requests get.
  enum : Handle { device = 1, stream, timer, module, kernel, event = first_event_handle };

  std::uint64_t number(std::uint64_t usual) {
    const auto choice = input_.ConsumeIntegral<std::uint8_t>();
    return choice < 176   ? usual
           : choice < 208 ? choice % 16
           : choice < 240 ? usual + input_.ConsumeIntegral<std::int16_t>()
                          : input_.ConsumeIntegral<std::uint64_t>();
  }
  wire::Span span() { return {number(first_address), number(16)}; }
  template <class Element, class Make> std::vector<Element> several(Make make) {
    std::vector<Element> elements(number(2) % 40);
    std::ranges::generate(elements, make);
    return elements;
  }

  template <class Create, class... Fields> void add(Create create, Fields... fields) {
    Builder builder;
    const std::string_view message = as_text(finish_request(builder, create(builder, fields...)));
    const std::array sizes{static_cast<std::uint32_t>(message.size()), static_cast<std::uint32_t>(payload_)};
    bytes.append(1, 1)
        .append(as_text(std::as_bytes(std::span(sizes))))
        .append(message)
        .append(std::exchange(payload_, 0), 'x');
  }

  void add_transfer() {
    const auto runs = several<wire::Span>([this] { return span(); });
    const bool is_upload = input_.ConsumeBool();
    for (const wire::Span &run : runs)
      payload_ += is_upload ? run.size() : 0;
    payload_ = number(payload_) % (64 * kib);
    add(wire::CreateTransferDirect, number(stream), is_upload, &runs);
  }

  void add_strided() {
    const auto axes = several<wire::Axis>([this] { return wire::Axis(number(2), number(32), number(32)); });
    const wire::Span window(number(0), number(16));
    const auto sides = static_cast<wire::Sides>(input_.ConsumeIntegralInRange(0, 3));
    payload_ = number(sides == wire::Sides::upload ? window.size() : 0) % (64 * kib);
    add(wire::CreateCopyStridedDirect, number(stream), sides, number(first_address), number(first_address),
        number(8), &axes, &window);
  }

  void add_any() {
    using Body = wire::RequestBody;
    const wire::Span range = span();
    const wire::Extent extent(number(1), 1, 1);
    const std::vector<std::uint64_t> arguments(2);
    switch (static_cast<Body>(input_.ConsumeIntegralInRange(0, static_cast<int>(Body::MAX)))) {
    case Body::OpenDriver: return add(wire::CreateOpenDriver, number(1), number(1));
    case Body::OpenDevice: return add(wire::CreateOpenDevice, number(0), number(1));
    case Body::Create: return add(wire::CreateCreate, number(device), static_cast<wire::Object>(number(0)));
    case Body::Load: return add(wire::CreateLoad, number(device));
    case Body::CreateRing: return add(wire::CreateCreateRing, number(device), number(64));
    case Body::Allocate: return add(wire::CreateAllocate, number(device), number(100));
    case Body::AskFreeMemory: return add(wire::CreateAskFreeMemory, number(device));
    case Body::FindFunction: return add(wire::CreateFindFunctionDirect, number(module), "");
    case Body::FindVariable: return add(wire::CreateFindVariableDirect, number(module), "");
    case Body::DefineConstant: return add(wire::CreateDefineConstantDirect, number(module), "", 0);
    case Body::AskResidentBlocks:
      return add(wire::CreateAskResidentBlocks, number(kernel), number(32), number(0));
    case Body::AskElapsed: return add(wire::CreateAskElapsed, number(timer), number(timer));
    case Body::RecoverRing: return add(wire::CreateRecoverRing, number(kernel + 1));
    case Body::AddEvent: return add(wire::CreateAddEvent, number(device), number(event + 1));
    case Body::Close: return add(wire::CreateClose, number(module));
    case Body::Release: return add(wire::CreateRelease, number(first_address));
    case Body::Connect: return add(wire::CreateConnect, number(device), number(device));
    case Body::Transfer: return add_transfer();
    case Body::Copy:
      return add(wire::CreateCopy, number(stream), number(first_address), range.begin(), range.size());
    case Body::CopyStrided: return add_strided();
    case Body::Fill: return add(wire::CreateFill, number(stream), &range, 0);
    case Body::Launch:
      return add(wire::CreateLaunchDirect, number(stream), number(kernel), &extent, &extent, 0, &arguments);
    case Body::Record: return add(wire::CreateRecord, number(stream), number(event));
    case Body::Wait: return add(wire::CreateWait, number(stream), number(event));
    case Body::Count: return add(wire::CreateCount, number(stream));
    case Body::Checkpoint: return add(wire::CreateCheckpoint, number(stream));
    default: return add(wire::CreateExiting);
    }
  }

  FuzzedDataProvider &input_;
  std::size_t payload_ = 0;
};

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) try {
  FuzzedDataProvider input(data, size);
  Channel channel(anonymous_file("requests", Script(input).bytes), anonymous_file("notices"),
                  /*reads_while_blocked=*/true);
  CheckingMachine machine;
  Server server(channel, machine, nullptr);
  server.accept();
  server.run();
} catch (const BrokenChannel &) {
  return 0;
}
