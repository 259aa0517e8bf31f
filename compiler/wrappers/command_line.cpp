#include "compiler/wrappers/command_line.h"

#include "compiler/compat/driver_options.h"
#include "compiler/wrappers/installation.h"
#include "compiler/wrappers/response_files.h"
#include "support/base/error.h"
#include "support/processor/processor.h"

#include <llvm/Option/Arg.h>
#include <llvm/Option/ArgList.h>

#include <array>

namespace ferry::compiler {
namespace {

namespace options = compat::options;

/// Aliases and members of groups match too.
template <class... Ids> bool is_one_of(const llvm::opt::Arg &argument, Ids... ids) {
  return (argument.getOption().matches(ids) || ...);
}

/// Hardening and instrumentation, which need the host's libraries or instructions. Clang's table has no
/// group for these.
bool is_for_host_only(const llvm::opt::Arg &argument) {
  constexpr std::array families{"-fcf-protection",
                                "-fstack-protector",
                                "-fno-stack-protector",
                                "-fstack-clash-protection",
                                "-fsplit-stack",
                                "-fzero-call-used-regs",
                                "-finstrument-function",
                                "-fpatchable-function-entry",
                                "-fxray-",
                                "-fsanitize-coverage",
                                "-fprofile-",
                                "-fno-profile-",
                                "-fcs-profile-generate",
                                "-ftest-coverage",
                                "-fcoverage-",
                                "-fmemory-profile"};
  const auto has_family = [&](const char *prefix) { return argument.getSpelling().starts_with(prefix); };
  return is_one_of(argument, options::OPT_coverage, options::OPT_pg, options::OPT_mfentry) ||
         std::ranges::any_of(families, has_family);
}

/// Libtool gives a compiler that it does not know the linker's own options. Returns how many words the option
/// has, or 0 for any other.
unsigned count_bare_linker_words(std::string_view word) {
  if (word == "-soname" || word == "-version-script" || word == "-retain-symbols-file")
    return 2;
  return word == "--whole-archive" || word == "--no-whole-archive" || word == "--export-dynamic" ? 1 : 0;
}

/// Each compiler would hand the other's source on with offload options that do not suit it.
void check_language(const std::string &file, CommandLine::Driver driver) {
  const llvm::StringRef extension = llvm::StringRef(file).rsplit('.').second;
  const bool is_fortran = contains({"f", "for", "f90", "f95", "f03", "f08"}, extension.lower());
  if (driver == CommandLine::Driver::flang ? contains({"c", "cc", "cpp", "cxx"}, extension) : is_fortran)
    fail("{} is a {} source{}", file, is_fortran ? "Fortran" : "C or C++",
         help(fmt::format("compile it with {} -c, and link all the objects with ferry-fortran",
                          is_fortran ? "ferry-fortran" : "ferry-cc -c or ferry-c++")));
}

} // namespace

CommandLine::CommandLine(const Command &given, Driver driver) {
  const Command words = expand_response_files(given);
  std::vector<const char *> pointers;
  for (const std::string &word : words)
    pointers.push_back(word.c_str());
  const llvm::opt::InputArgList list(pointers.data(), pointers.data() + pointers.size());
  const llvm::opt::Visibility visibility(driver == Driver::flang ? options::FlangOption | options::ClangOption
                                                                 : options::ClangOption);
  bool names_language = false;
  for (unsigned next = 0; next < words.size();) {
    const unsigned first = next;
    if (words[first].empty() || take_own_option(words[first])) {
      ++next;
      continue;
    }
    if (const unsigned count = count_bare_linker_words(words[first]); count != 0) {
      for (; next < std::min<std::size_t>(first + count, words.size()); ++next)
        append(arguments, {"-Xlinker", words[next]});
      continue;
    }
    const auto argument = compat::getDriverOptTable().ParseOneArg(list, next, visibility);
    if (argument == nullptr)
      fail("{} needs an argument", words[first]);
    if (take_offload_option(*argument))
      continue;
    observe(*argument);
    names_language |= is_one_of(*argument, options::OPT_x);
    if (is_one_of(*argument, options::OPT_INPUT) && !names_language)
      check_language(inputs.back().word, driver);
    if (is_one_of(*argument, options::OPT_l)) {
      arguments.push_back(inputs.back().word);
      continue;
    }
    if (is_for_host_only(*argument))
      arguments.emplace_back("-Xarch_host");
    arguments.insert(arguments.end(), words.begin() + first, words.begin() + next);
  }
}

/// Returns false for a word that is not one of the options that only the wrappers have.
bool CommandLine::take_own_option(std::string_view word) {
  if (word == "--cpu-image" || word == "--no-cpu-image") {
    cpu_image = word == "--cpu-image";
  } else if (word == "--no-gpu-image") {
    gpu_image = false;
  } else if (word == "--llvm-device-runtime") {
    llvm_device_runtime = true;
  } else if (word == "-stdpar" || word == "-stdpar=gpu") {
    append(arguments, {"-fdo-concurrent-to-openmp=device", "-fopenmp-force-usm"});
  } else if (word == "-openmp") {
    // CMake's FindOpenMP tries this spelling, which would otherwise name the output "penmp".
    arguments.emplace_back("-fopenmp");
  } else if (word == "--mpi") {
    mpi = true;
  } else if (word == "--report-kernels") {
    report_kernels = true;
  } else if (word == "--print-offload-config") {
    print_offload_config = true;
  } else if (word == "--print-clang-config" || word == "--print-clang-config=whole") {
    clang_config = word.ends_with("=whole") ? ClangConfig::whole : ClangConfig::movable;
    has_input = true;
  } else {
    return false;
  }
  return true;
}

/// Takes the options of clang's that the wrappers write themselves. Returns false for any other.
bool CommandLine::take_offload_option(const llvm::opt::Arg &argument) {
  const bool is_for_gpu = is_one_of(argument, options::OPT_Xopenmp_target) ||
                          (is_one_of(argument, options::OPT_Xopenmp_target_EQ) &&
                           llvm::StringRef(argument.getValue()).starts_with("nvptx64"));
  if (is_for_gpu) {
    const llvm::StringRef option = argument.getValues().back();
    if (option.starts_with("-march=") || option.starts_with("--offload-arch="))
      architectures.push_back(option.split('=').second.str());
    else
      append(arguments, {std::string("-Xopenmp-target=") + gpu_triple, option.str()});
  } else if (is_one_of(argument, options::OPT_offload_arch_EQ)) {
    if (argument.getNumValues() == 0 || *argument.getValue() == '\0')
      fail("--offload-arch= names no architecture");
    architectures.insert(architectures.end(), argument.getValues().begin(), argument.getValues().end());
  } else if (is_one_of(argument, compat::offload_targets_option)) {
    read_targets(argument);
  } else if (is_one_of(argument, options::OPT_fno_offload_lto)) {
    lto = false;
  } else if (is_one_of(argument, options::OPT_foffload_lto_EQ) && argument.containsValue("full")) {
    lto = true;
  } else {
    return false;
  }
  return true;
}

/// The wrapper writes -fopenmp-targets itself; the user's list only says which images to keep.
void CommandLine::read_targets(const llvm::opt::Arg &argument) {
  gpu_image = false;
  for (const std::string_view triple : argument.getValues()) {
    if (triple.starts_with("nvptx64"))
      gpu_image = true;
    else if (find_processor(triple) == nullptr)
      fail("Ferry cannot run code for '{}'; its targets are {} and the host's own", triple, gpu_triple);
  }
}

void CommandLine::observe(const llvm::opt::Arg &argument) {
  const std::string value = argument.getNumValues() != 0 ? argument.getValue() : "";
  has_input |= is_one_of(argument, options::OPT_INPUT, options::OPT_l, options::OPT_Wl_COMMA);
  makes_shared_library |= is_one_of(argument, options::OPT_shared);
  preprocesses |= is_one_of(argument, options::OPT_E);
  precompiles_header |= is_one_of(argument, options::OPT_x) && value.ends_with("-header");
  uses_lld |= is_one_of(argument, options::OPT_fuse_ld_EQ, options::OPT_ld_path_EQ) &&
              value.find("lld") != std::string::npos;
  asks_for_help |= is_one_of(argument, options::OPT_help);
  is_verbose |= is_one_of(argument, options::OPT_v);
  only_prints_jobs |= is_one_of(argument, options::OPT__HASH_HASH_HASH);
  saves_temporaries |= is_one_of(argument, options::OPT_save_temps_EQ);
  probes_for_function |= is_one_of(argument, options::OPT_D) && value.starts_with("CHECK_FUNCTION_EXISTS=");
  stops_before_link |=
      is_one_of(argument, options::OPT_Action_Group, options::OPT_M, options::OPT_MM, options::OPT_r) ||
      (is_one_of(argument, options::OPT_x) && value.ends_with("-header"));

  if (is_one_of(argument, options::OPT_INPUT)) {
    inputs.push_back({value, arguments.size()});
    precompiles_header |=
        value.ends_with(".h") || value.ends_with(".hpp") || value.ends_with(".hxx") || value.ends_with(".hh");
  } else if (is_one_of(argument, options::OPT_l)) {
    inputs.push_back({"-l" + value, arguments.size()});
  } else if (is_one_of(argument, options::OPT_L)) {
    library_folders.push_back(value);
  } else if (is_one_of(argument, options::OPT_Wl_COMMA, options::OPT_Xlinker)) {
    for (const char *word : argument.getValues())
      observe_linker_word(word);
  } else if (is_one_of(argument, options::OPT_o)) {
    output = value;
  } else if (is_one_of(argument, options::OPT_g_Group)) {
    names = !is_one_of(argument, options::OPT_g0, options::OPT_ggdb0);
  } else if (is_one_of(argument, options::OPT_O_Group)) {
    optimised = !is_one_of(argument, options::OPT_O0) && value != "1" && value != "g";
  } else if (is_one_of(argument, options::OPT_fsanitize_EQ)) {
    sanitizers.insert(sanitizers.end(), argument.getValues().begin(), argument.getValues().end());
  } else if (is_one_of(argument, options::OPT_fopenmp, options::OPT_fopenmp_EQ, options::OPT_fno_openmp)) {
    openmp = !is_one_of(argument, options::OPT_fno_openmp);
  } else if (is_one_of(argument, options::OPT_cuda_path_EQ)) {
    cuda_path = value;
  } else if (is_one_of(argument, options::OPT_target)) {
    target = value;
  }
}

void CommandLine::observe_linker_word(const std::string &word) {
  if (word.starts_with("-L"))
    library_folders.push_back(word.substr(2));
  else if (word.starts_with("-l") || word.ends_with(".a") || word.ends_with(".o"))
    inputs.push_back({word, std::nullopt});
}

} // namespace ferry::compiler
