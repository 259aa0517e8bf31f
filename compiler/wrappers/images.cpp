#include "compiler/wrappers/images.h"

#include "compiler/wrappers/toolkit.h"
#include "support/base/error.h"
#include "support/base/text.h"
#include "support/base/values.h"

#include <algorithm>

namespace ferry::compiler {
namespace {

using Names = std::vector<std::string>;

/// A cubin runs only within its major version, so these two cover Ampere, Ada and Hopper.
constexpr const char *default_architectures = "sm_80,sm_90";

std::string variable(const char *name) {
  const char *value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool wants_cpu_image(const CommandLine &line) {
  const std::string value = variable("FERRY_CPU_IMAGE");
  if (line.cpu_image || value.empty())
    return line.cpu_image.value_or(true);
  if (const std::optional<bool> wanted = parse_switch(value))
    return *wanted;
  fail("FERRY_CPU_IMAGE is '{}'; use on, off, 1, 0, yes or no", value);
}

/// nvidia-smi answers without starting CUDA, which can take a second. Clang's own probe serves containers
/// that have the driver and not its tools.
Names present_architectures(const Compiler &compiler) {
  Names names;
  if (!find_tool("nvidia-smi").empty()) {
    const Answer outcome = query_tool({"nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"});
    for (const std::string &line : split(outcome.text, "\n"))
      if (const Names parts = split(line, " .");
          parts.size() == 2 && parse_count(parts[0]) && parse_count(parts[1]))
        names.push_back("sm_" + parts[0] + parts[1]);
  } else if (std::filesystem::exists("/dev/nvidiactl") || std::filesystem::exists("/dev/dxg")) {
    const Answer outcome = query_tool({ask({compiler.path, "-print-prog-name=nvptx-arch"})});
    if (outcome.succeeded)
      names = split(outcome.text, "\n");
  }
  return names;
}

/// `list` is as the user wrote it.
void add_architectures(Images &images, const Compiler &compiler, const Names &offered,
                       const std::string &list) {
  for (const std::string &name : split(normalized(list), ", ")) {
    if (name == "native") {
      const Names present = present_architectures(compiler);
      if (present.empty())
        fail("{} asks for 'native', but no NVIDIA GPU was found", images.source);
      add_architectures(images, compiler, offered, join(present, ","));
    } else if (!contains(offered, name)) {
      fail("cannot build for '{}' (from {}); this compiler and toolkit have {}", name, images.source,
           join(offered, ", "));
    } else if (!contains(images.architectures, name)) {
      images.architectures.push_back(name);
    }
  }
}

void choose_architectures(Images &images, const Compiler &compiler, const Names &offered,
                          const CommandLine &line) {
  const bool by_option = !line.architectures.empty();
  if (by_option || !variable("FERRY_ARCH").empty()) {
    images.source = by_option ? "--offload-arch" : "FERRY_ARCH";
    add_architectures(images, compiler, offered,
                      by_option ? join(line.architectures, ",") : variable("FERRY_ARCH"));
    if (!images.gpu())
      fail("{} names no architecture", images.source);
    return;
  }
  images.source = "the GPU present";
  for (const std::string &name : present_architectures(compiler)) {
    if (contains(offered, name))
      add_architectures(images, compiler, offered, name);
    else
      print_diagnostic(
          "warning", fmt::format("cannot build for this machine's {} GPU; this compiler and toolkit have {}",
                                 name, join(offered, ", ")));
  }
  if (images.gpu())
    return;
  images.source = "the default";
  add_architectures(images, compiler, offered, default_architectures);
}

void require_toolkit(const Installation &installation) {
  if (!installation.has_toolkit())
    fail("the CUDA toolkit at {} is gone; set CUDA_HOME to another, or pass --no-gpu-image",
         installation.cuda_root.string());
}

} // namespace

bool Images::needs_ptx_9() const {
  return std::ranges::any_of(
      architectures, [](const std::string &name) { return name == "sm_88" || name.starts_with("sm_110"); });
}

Images choose_images(const Installation &installation, const Compiler &compiler, const CommandLine &line) {
  Images images{.cpu = wants_cpu_image(line)};
  const char *reason = "--no-gpu-image or -fopenmp-targets leaves out the GPU image";
  if (line.gpu_image && installation.cuda_root.empty()) {
    reason = "Ferry was built without a CUDA toolkit";
    if (!line.architectures.empty())
      print_diagnostic("warning", fmt::format("ignoring the GPU architecture {}: {}",
                                              join(line.architectures, ","), reason));
  } else if (line.gpu_image) {
    require_toolkit(installation);
    const std::filesystem::path toolkit =
        is_toolkit(line.cuda_path) ? line.cuda_path : installation.cuda_root.string();
    choose_architectures(images, compiler, toolkit_architectures(toolkit, compiler.architectures), line);
  }
  if (!images.gpu() && !images.cpu)
    fail("no image is left: the CPU image is switched off, and {}", reason);
  return images;
}

} // namespace ferry::compiler
