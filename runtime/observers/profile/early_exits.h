// The ways in which a process ends without running its destructors, and that leave time to save something.
#pragma once

namespace ferry {

/// Has `save` called before SIGTERM, SIGINT or SIGHUP ends this process, unless the program handles or
/// ignores that signal, and before a forked child calls `_exit`. `save` may run on any thread, and may run
/// more than once.
void save_before_early_exit(void (*save)());

/// An ordinary exit may overtake one of those signals. It calls this after saving, so that the signal still
/// ends the process.
void end_if_signalled();

} // namespace ferry
