// The ways in which a process ends without running its destructors, and that leave time to save something.
#pragma once

namespace ferry {

/// Has `save` called before SIGTERM, SIGINT or SIGHUP ends this process, unless the program handles or
/// ignores that signal, and before a forked child calls `_exit`. It may be called on any thread, and more
/// than once.
void save_before_early_exit(void (*save)());

/// For the ordinary exit, which may come first. If one of those signals is waiting, it now takes effect.
void end_if_signalled();

} // namespace ferry
