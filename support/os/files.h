// Whole files, on disk and in memory.
#pragma once

#include "support/os/descriptor.h"

#include <string>
#include <string_view>

namespace ferry {

/// From the start of the file, wherever its position is. A pipe is read to its end.
std::string read_all(int descriptor);
void write_all(int descriptor, std::string_view bytes);

/// These throw an Error that names the file.
std::string read_file(const std::string &path);
/// Creates the file if there is none.
void append_to_file(const std::string &path, std::string_view bytes);

/// A file with no name that holds `bytes`, positioned at its start. `label` shows in /proc.
Descriptor anonymous_file(const char *label, std::string_view bytes = {});

} // namespace ferry
