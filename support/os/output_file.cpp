#include "support/os/output_file.h"

#include "support/os/job.h"

#include <sys/file.h>
#include <sys/stat.h>

#include <filesystem>

namespace ferry {
namespace {

const pid_t loading_process = getpid();

} // namespace

bool is_forked_child() { return getpid() != loading_process; }

OutputFile::OutputFile(std::string_view pattern) {
  const std::filesystem::path shared = std::filesystem::absolute(expand_file_name(pattern, job_place().rank));
  std::filesystem::path own = shared;
  own.replace_extension(fmt::format("{}{}", getpid(), shared.extension().string()));
  std::error_code ignored;
  const bool is_special =
      std::filesystem::exists(shared, ignored) && !std::filesystem::is_regular_file(shared, ignored);
  const bool wants_own = is_forked_child() && !is_special && pattern.find("%p") == std::string_view::npos;
  for (const std::filesystem::path &candidate : {wants_own ? own : shared, own}) {
    path = candidate;
    const int number = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    error = number < 0 ? errno : 0;
    descriptor = number < 0 ? Descriptor() : Descriptor(number, "opening");
    if (!descriptor || is_special || flock(number, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
      return;
    print_message(
        "note", fmt::format("another process is writing '{}', so this one writes '{}'", path, own.string()));
  }
}

} // namespace ferry
