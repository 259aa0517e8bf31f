// `ferry info`: what a program would find on this machine.
#pragma once

namespace ferry {

/// Prints the report and returns the exit status. A machine without a GPU is no failure; a compiler wrapper
/// that cannot work is one.
int run_info();

} // namespace ferry
