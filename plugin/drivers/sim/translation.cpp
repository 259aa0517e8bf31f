#include "plugin/drivers/sim/translation.h"

#include "support/base/error.h"
#include "support/os/files.h"
#include "support/os/process.h"
#include "support/settings/settings.h"
#include "support/sync/threads.h"

#include <future>

namespace ferry::sim {
namespace {

/// Empty for no cache.
std::string cache_folder() {
  if (settings().sim_cache)
    return *settings().sim_cache;
  const char *caches = std::getenv("XDG_CACHE_HOME");
  const char *home = std::getenv("HOME");
  if (caches != nullptr && *caches == '/')
    return std::string(caches) + "/ferry";
  return home != nullptr && *home == '/' ? std::string(home) + "/.cache/ferry" : "";
}

int run_with_notice(const Command &command, Redirections streams, const std::string &subject) {
  std::packaged_task<int()> run([&] { return run_process(command, streams); });
  std::future<int> status = run.get_future();
  std::thread runner = start_thread("ferry-translate", [&run] { run(); });
  if (status.wait_for(std::chrono::seconds(1)) == std::future_status::timeout)
    print_message("note", "the simulator is translating " + subject);
  runner.join();
  return status.get();
}

} // namespace

Descriptor run_translator(const std::filesystem::path &translator, Bytes input, const std::string &subject) {
  const Descriptor source = anonymous_file("ferry-ptx", as_text(input));
  const Descriptor errors = anonymous_file("ferry-errors");
  Descriptor output = anonymous_file("ferry-translation");
  const int status =
      run_with_notice({translator, cache_folder()}, {source.get(), output.get(), errors.get()}, subject);
  // A program that reaps all its children takes the exit status away, so empty output also counts as failure.
  if (status > 0 || lseek(output.get(), 0, SEEK_END) == 0) {
    const std::string message = read_all(errors.get());
    fail("the simulator cannot translate {}: {}", subject,
         message.empty() ? fmt::format("{} ended with status {}", translator.string(), status) : message);
  }
  return output;
}

} // namespace ferry::sim
