// Builds and reads the messages of messages.fbs.
#pragma once

#include "plugin/drivers/remote/channel.h"

#include <messages_generated.h>

#include <array>

namespace ferry::remote {

using Handle = std::uint64_t;
constexpr Handle first_event_handle = Handle{1} << 32U;

/// The settings that drivers read. The client's values apply on the server too.
inline constexpr std::array forwarded_settings{"FERRY_CPU_JITTER", "LIBOMPTARGET_STACK_SIZE",
                                               "LIBOMPTARGET_HEAP_SIZE"};

/// The most bytes and the most runs that one request moves. A checkpoint also follows once a stream has moved
/// `largest_transfer` bytes since the previous one.
constexpr std::size_t largest_transfer = 4 * mib;
constexpr std::size_t most_runs = 64 * kib;

using Builder = flatbuffers::FlatBufferBuilder;

/// These finish a message, whose bytes last until the builder is cleared.
template <class Body> Bytes finish_request(Builder &builder, flatbuffers::Offset<Body> body) {
  builder.Finish(wire::CreateRequest(builder, wire::RequestBodyTraits<Body>::enum_value, body.Union()));
  return std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
}
template <class Body> Bytes finish_notice(Builder &builder, flatbuffers::Offset<Body> body) {
  builder.Finish(wire::CreateNotice(builder, wire::NoticeBodyTraits<Body>::enum_value, body.Union()));
  return std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
}

/// `Root` is `wire::Request` or `wire::Notice`.
template <class Root> const Root &decode(Bytes message) {
  const auto *bytes = reinterpret_cast<const std::uint8_t *>(message.data());
  if (!flatbuffers::Verifier(bytes, message.size()).VerifyBuffer<Root>())
    violate("a message is malformed");
  return *flatbuffers::GetRoot<Root>(bytes);
}

/// The verifier does not check the alignment of a vector's elements, so they are copied.
template <class Element, class Stored>
void copy_elements(const flatbuffers::Vector<Stored> &vector, std::vector<Element> &elements) {
  elements.resize(vector.size());
  if (!elements.empty())
    std::memcpy(elements.data(), vector.Data(), elements.size() * sizeof(Element));
}

inline Range to_range(const wire::Span &span) { return {span.begin(), span.size()}; }
inline wire::Span to_span(Range range) { return {range.begin, range.size}; }

} // namespace ferry::remote
