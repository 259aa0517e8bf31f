#pragma once

#include <cstdint>

/// Marks a function that the library exports.
#define FERRY_EXPORT extern "C" [[gnu::visibility("default")]]

/// In such a function: the address in the program that it will return to.
#define FERRY_CALLER reinterpret_cast<std::uintptr_t>(__builtin_return_address(0))
