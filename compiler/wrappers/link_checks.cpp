#include "compiler/wrappers/link_checks.h"

#include "support/base/error.h"
#include "support/base/text.h"
#include "support/elf/elf_file.h"

#include <llvm/Support/MemoryBuffer.h>

namespace ferry::compiler {
namespace {

using contract::ObjectStamp;

void check_stamps(const OffloadObject &object, const CommandLine &line) {
  // LLVM's device runtime needs nothing of Ferry's in an object.
  if (object.stamps.empty() && line.llvm_device_runtime)
    return;
  if (object.stamps.empty())
    throw Error(
        fmt::format("{} has offload code that plain clang or an earlier Ferry has compiled", object.name) +
        help("rebuild it with this release's ferry-cc, ferry-c++ or ferry-fortran"));
  for (const ObjectStamp &stamp : object.stamps) {
    if (stamp.version != contract::version)
      throw Error(fmt::format("{} was compiled by another release of Ferry", object.name) +
                  help("rebuild it with this one"));
    if (stamp.has(ObjectStamp::device_code) &&
        stamp.has(ObjectStamp::llvm_runtime) != line.llvm_device_runtime)
      throw Error(fmt::format("{} and this link differ in --llvm-device-runtime", object.name) +
                  help("rebuild it, and give that option to every step of the build or to none"));
  }
}

std::string describe_architectures(const std::set<std::string> &names) {
  return names.empty() ? "no GPU" : join(Command(names.begin(), names.end()), ",");
}

/// The link makes an image for each architecture that any object has. One that lacks an object's code would
/// still be chosen on its GPU. An archive's members only contribute to the images that there are.
void check_architectures(const LinkInputs &inputs, const CommandLine &line, const Images &images) {
  std::vector<OffloadObject> objects = inputs.objects;
  for (const std::string &source : inputs.sources)
    objects.push_back({.name = source,
                       .gpu_architectures = {images.architectures.begin(), images.architectures.end()},
                       .stamps = {ObjectStamp{.flags = ObjectStamp::device_code}}});
  std::map<std::string, const OffloadObject *> first_with;
  for (const OffloadObject &object : objects)
    for (const std::string &architecture : object.gpu_architectures)
      if (!object.is_archive_member && (object.stamps.empty() || object.has(ObjectStamp::device_code)))
        first_with.emplace(architecture, &object);

  for (const auto &[architecture, other] : first_with) {
    if (!images.gpu() && !line.llvm_device_runtime)
      throw Error(fmt::format("{} was compiled for {}, but this link has no GPU image", other->name,
                              describe_architectures(other->gpu_architectures)) +
                  help("rebuild it, and give every step of the build the same images"));
    for (const OffloadObject &object : objects)
      if (object.has(ObjectStamp::device_code) && !object.gpu_architectures.contains(architecture))
        throw Error(fmt::format("{} is compiled for {}, but {} for {}", object.name,
                                describe_architectures(object.gpu_architectures), other->name,
                                describe_architectures(other->gpu_architectures)) +
                    help("rebuild them with the same --offload-arch or FERRY_ARCH"));
  }
}

/// The linker may leave an empty section of this name, so only the section's contents count.
bool has_entries(const std::string &output, std::string_view section) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(output, absent))
    return false;
  const auto file = llvm::MemoryBuffer::getFile(output, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  const Bytes bytes = file ? as_bytes((*file)->getBuffer()) : Bytes();
  return ElfFile::has_magic(bytes) && !ElfFile(bytes).section_named(section).empty();
}

} // namespace

void check_link_inputs(const LinkInputs &inputs, const CommandLine &line, const Images &images) {
  for (const OffloadObject &object : inputs.objects)
    check_stamps(object, line);
  check_architectures(inputs, line, images);
}

Compiler choose_linker(const Installation &installation, const Compiler &chosen, const CommandLine &line,
                       const LinkInputs &inputs) {
  constexpr int newer = 22;
  const Command names = inputs.list_from_llvm(newer);
  if (chosen.major >= newer || names.empty())
    return chosen;
  if (!installation.versions.contains(newer) || line.llvm_device_runtime)
    throw Error(
        fmt::format("{} {} compiled by version {} of LLVM, whose offload code cannot be linked by version {}",
                    join(names, ", "), names.size() > 1 ? "were" : "was", newer, chosen.major) +
        help("configure Ferry with clang 22, and link without --llvm-device-runtime"));
  return {installation, installation.versions.at(newer).clang};
}

void refuse_unregistered_objects(const CommandLine &line, const Compiler &linker) {
  if (linker.has_device_linker_lto() || !has_entries(line.output, "llvm_offload_entries"))
    return;
  std::filesystem::remove(line.output);
  throw Error(
      fmt::format(
          "an object was compiled by a version of LLVM whose offload code cannot be linked by version {}",
          linker.major) +
      help("link with FERRY_CLANG=clang-22"));
}

} // namespace ferry::compiler
