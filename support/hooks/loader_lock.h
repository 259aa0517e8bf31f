#pragma once

#include <functional>

namespace ferry {

/// Runs `work` while this thread holds the dynamic loader's lock, which it may hold already.
///
/// A library's constructor runs under that lock, and may offload. Set-up that such a constructor could wait
/// for, and that itself calls the loader, must therefore take the loader's lock before any other.
void with_loader_lock(const std::function<void()> &work);

/// Whether this thread is inside the `work` of `with_loader_lock`.
bool is_setting_up();

} // namespace ferry
