// Turns a message of GPU code, in the form of runtime/device/messages.h, into its text.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>

namespace ferry {

/// By the words that stand for them.
using ConstantStrings = std::unordered_map<std::uint64_t, std::string>;

struct Message {
  std::uint64_t destination = 0;
  std::string text;
};

/// `words` are those after the message's length. A kernel may have overwritten them, so any will do: what
/// cannot be read is left as the format has it.
Message read_message(std::span<const std::uint64_t> words, const ConstantStrings &constants);

} // namespace ferry
