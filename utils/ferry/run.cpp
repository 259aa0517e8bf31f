#include "utils/ferry/run.h"

#include "include/contract/layouts.h"
#include "runtime/unified/heap/heap.h"
#include "support/base/error.h"
#include "support/os/process.h"
#include "support/settings/settings.h"
#include "utils/ferry/installation.h"
#include "utils/ferry/mapped_file.h"

#include <unistd.h>

#include <cstring>

namespace ferry {
namespace {

void prepend(const char *variable, const std::string &value) {
  const char *rest = std::getenv(variable);
  setenv(variable, (rest != nullptr && *rest != '\0' ? value + ":" + rest : value).c_str(), 1);
}

/// Makes the pattern absolute, since the program may change its folder before the file is opened.
void set_file(const char *variable, const std::string &pattern) {
  if (pattern.empty())
    return;
  std::string folder;
  if (!pattern.starts_with('/'))
    for (const char c : std::filesystem::current_path().string() + '/')
      folder.append(c == '%' ? 2 : 1, c);
  const std::string parent = std::filesystem::path(pattern).parent_path();
  if (!parent.empty() && parent.find('%') == std::string::npos && !std::filesystem::is_directory(parent))
    fail("cannot write '{}': there is no folder '{}'", pattern, parent);
  setenv(variable, (folder + pattern).c_str(), 1);
}

void set_checked(const char *variable, const char *option, const std::string &value) {
  if (value.empty())
    return;
  const SettingSpec &spec =
      *std::ranges::find(setting_specs(), std::string_view(variable), &SettingSpec::name);
  if (Settings ignored; !spec.parse(ignored, value))
    fail("{} takes {}, and not '{}'", option, spec.accepted, value);
  setenv(variable, value.c_str(), 1);
}

/// False if the program cannot be read, since `replace_process` will then give the reason.
bool lacks_offload_code(const std::filesystem::path &program) try {
  const MappedFile file(program);
  return !ElfFile::has_magic(file.bytes()) || !ElfFile(file.bytes()).imports_any({"__tgt_register_lib"});
} catch (const Error &) {
  return false;
}

/// DT_RPATH, unlike DT_RUNPATH, comes before LD_LIBRARY_PATH, and may lead to LLVM's libomptarget.
bool has_overriding_run_path(const std::filesystem::path &program) try {
  const MappedFile file(program);
  bool overrides = false;
  for (Bytes rest = ElfFile(file.bytes()).section_named(".dynamic"); rest.size() >= sizeof(Elf64_Dyn);
       rest = rest.subspan(sizeof(Elf64_Dyn))) {
    Elf64_Dyn entry{};
    std::memcpy(&entry, rest.data(), sizeof entry);
    if (entry.d_tag == DT_RUNPATH)
      return false;
    overrides |= entry.d_tag == DT_RPATH;
  }
  return overrides;
} catch (const Error &) {
  return false; // a script, or something that exec will complain of
}

template <class Entry> bool lists_unified_memory(Bytes table) {
  for (; table.size() >= sizeof(Entry); table = table.subspan(sizeof(Entry))) {
    Entry entry{};
    std::memcpy(&entry, table.data(), sizeof entry);
    if ((entry.flags & abi::OffloadEntry::requirements) != 0 &&
        (entry.data & abi::requires_unified_shared_memory) != 0)
      return true;
  }
  return false;
}

bool requires_unified_memory(const std::filesystem::path &program) try {
  const MappedFile file(program);
  const ElfFile elf(file.bytes());
  return lists_unified_memory<abi::OffloadEntry>(elf.section_named("llvm_offload_entries")) ||
         lists_unified_memory<abi::UnversionedEntry>(elf.section_named("omp_offloading_entries"));
} catch (const Error &) {
  return false;
}

} // namespace

void use_remote(const std::string &address) {
  if (address.empty())
    fail("--remote needs a command, such as 'ssh HOST ferry serve', or the path of a socket");
  // The program may change its folder before it connects.
  std::error_code ignored;
  const bool is_socket = std::filesystem::is_socket(address, ignored);
  setenv("FERRY_REMOTE",
         (is_socket ? "unix:" + std::filesystem::absolute(address).string() : address).c_str(), 1);
}

int run_program(const RunOptions &options) {
  const auto library = library_folder() / "libomptarget.so.19.1";
  if (!exists(library))
    fail("{} is missing; build Ferry first", library.string());
  if (library.string().find_first_of(":;") != std::string::npos)
    fail("the loader cannot be told of {}, as its path has a colon or semicolon", library.string());
  prepend("LD_LIBRARY_PATH", library_folder());
  const std::filesystem::path program = find_program(options.command.front());
  // libomp forwards only to libraries that come after it.
  if (has_overriding_run_path(program))
    prepend("LD_PRELOAD", "libomp.so.5:" + library.string());
  if (options.unified_memory || requires_unified_memory(program))
    prepend("LD_PRELOAD", heap::library_name);

  if (!options.profile.empty())
    setenv("FERRY_PROFILE", options.profile.c_str(), 1);
  if (options.check)
    setenv("FERRY_CHECK", "on", 1);
  if (options.strict)
    setenv("FERRY_CHECK_STRICT", "on", 1);
  if (!options.suppressions.empty())
    setenv("FERRY_CHECK_SUPPRESS", std::filesystem::absolute(options.suppressions).c_str(), 1);
  set_checked("FERRY_RECORD", "--record", options.record);
  set_checked("FERRY_RECORD_LAUNCH", "--record-launch", options.record_launch);
  set_file("FERRY_RECORD_FILE", options.record_file.empty() && !options.record.empty()
                                    ? Settings().record_file
                                    : options.record_file);
  if ((options.check || !options.profile_json.empty() || !options.record.empty()) &&
      lacks_offload_code(program))
    print_message(
        "note",
        fmt::format(
            "'{}' has no offload code of its own; unless it loads or starts some, Ferry reports nothing",
            options.command.front()));
  set_file("FERRY_PROFILE_JSON", options.profile_json);
  set_file("FERRY_TRACE", options.trace);

  const int cause = replace_process(options.command);
  const std::string &name = options.command.front();
  const bool is_here =
      cause == ENOENT && name.find('/') == std::string::npos && access(name.c_str(), X_OK) == 0;
  print_error(fmt::format("cannot run '{}': {}{}", name, std::generic_category().message(cause),
                          is_here ? help("for the one in this folder, write ./" + name) : ""));
  return cause == ENOENT ? 127 : 126;
}

} // namespace ferry
