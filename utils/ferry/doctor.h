// `ferry doctor`: finds what keeps programs off the GPU.
#pragma once

namespace ferry {

/// Tries the compiler, toolkit, driver and GPU, and gives the fix for each that fails. Returns 0 if a program
/// that is built here runs on the GPU.
int examine_machine();

} // namespace ferry
