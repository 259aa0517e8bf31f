#include "utils/ferry/settings_table.h"

#include "support/settings/settings.h"

#include <iostream>

namespace ferry {

int print_settings_table() {
  const Settings defaults;
  std::cout << "| Variable | Default | Meaning | Takes |\n|---|---|---|---|\n";
  for (const SettingSpec &spec : setting_specs())
    std::cout << "| `" << spec.name << "` | " << spec.show(defaults) << " | " << spec.summary << " | "
              << spec.accepted << " |\n";
  return 0;
}

} // namespace ferry
