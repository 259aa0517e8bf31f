#pragma once

/// Marks a function that the library exports.
#define FERRY_EXPORT extern "C" [[gnu::visibility("default")]]
