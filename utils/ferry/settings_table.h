#pragma once

namespace ferry {

/// Prints the table that docs/settings.md holds. Returns the exit status.
int print_settings_table();

} // namespace ferry
