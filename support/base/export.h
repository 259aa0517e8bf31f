#pragma once

#include <cstdint>

/// Marks a function that the library exports.
#define FERRY_EXPORT extern "C" [[gnu::visibility("default")]]

/// Within an exported function: the address in the program that the function will return to.
#define FERRY_CALLER reinterpret_cast<std::uintptr_t>(__builtin_return_address(0))
