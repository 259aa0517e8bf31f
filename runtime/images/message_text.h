// Turns a message of GPU code, in the form of include/contract/messages.h, into its text.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>

namespace ferry {

/// An image's constant strings, by the word that stands for each in a message.
using ConstantStrings = std::unordered_map<std::uint64_t, std::string>;

struct Message {
  std::uint64_t destination = 0;
  std::string text;
};

/// `words` are those after the message's length. A kernel may have overwritten them, so any values are safe:
/// a conversion whose argument is missing is printed as it stands in the format.
Message read_message(std::span<const std::uint64_t> words, const ConstantStrings &constants);

} // namespace ferry
