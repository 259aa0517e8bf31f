// Keeps translations between runs. The cache only saves time, so nothing that goes wrong with it is an error.
#pragma once

#include <functional>
#include <string>

namespace ferry::sim {

/// The result that `make` gave for the same `input` before, or else a new one. With an empty `folder`,
/// nothing is kept. Any number of processes may share a folder.
std::string cached(const std::string &folder, std::string_view input,
                   const std::function<std::string()> &make);

} // namespace ferry::sim
