#include "compiler/wrappers/link_inputs.h"

#include "support/base/text.h"
#include "support/elf/elf_file.h"
#include "support/os/files.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/OffloadBinary.h>
#include <llvm/Object/SymbolicFile.h>

namespace ferry::compiler {
namespace {

using Path = std::filesystem::path;

/// The file that an input names; empty if there is none. A library is looked for as the linker would, but
/// not in the system's folders, whose libraries have no offload code.
Path find_file(const std::string &word, const CommandLine &line) {
  std::error_code absent;
  if (!word.starts_with("-l"))
    return std::filesystem::canonical(word, absent);
  Command folders = line.library_folders;
  if (const char *more = std::getenv("LIBRARY_PATH"))
    append(folders, split(more, ":"));
  const std::string stem = "lib" + word.substr(2);
  const Command names =
      word.starts_with("-l:") ? Command{word.substr(3)} : Command{stem + ".so", stem + ".a"};
  for (const std::string &folder : folders)
    for (const std::string &name : names)
      if (Path file = std::filesystem::canonical(Path(folder) / name, absent); !file.empty())
        return file;
  return {};
}

/// A pipe is not looked at, as its bytes could not be read again.
llvm::file_magic identify_file(const Path &file) {
  llvm::file_magic magic = llvm::file_magic::unknown;
  std::error_code absent;
  if (is_regular_file(file, absent))
    absent = llvm::identify_magic(file.string(), magic);
  return magic;
}

/// The endings of C, C++ and Fortran, and of their preprocessed text.
bool is_source(const std::string &word) {
  const std::string ending = llvm::StringRef(Path(word).extension().string()).lower();
  return ending.starts_with(".c") || ending.starts_with(".f") || ending.starts_with(".i");
}

/// CMake names these in the link of one language, having seen them in that of another.
bool is_device_runtime(const Path &file) {
  return file.filename() == "libomptarget.devicertl.a" || file.filename() == "libompdevice.a";
}

/// The linker would only say that a symbol is missing.
void refuse_earlier_library(const std::string &name, llvm::StringRef bytes) {
  // The linker passes over a library for another processor.
  if (bytes[EI_CLASS] != ELFCLASS64)
    return;
  const llvm::StringRef symbols = as_text(ElfFile(as_bytes(bytes)).section_named(".dynstr"));
  if (symbols.contains("__ferry_launches_contract_") && !symbols.contains(contract::version_function))
    throw Error(fmt::format("another release of Ferry has built {}", name) +
                help("rebuild it with this one"));
}

void add_library_symbols(std::vector<std::string> &names, llvm::MemoryBufferRef library) {
  llvm::SmallVector<llvm::object::OffloadFile> images;
  llvm::consumeError(llvm::object::extractOffloadBinaries(library, images));
  for (const llvm::object::OffloadFile &image : images) {
    const Bytes cubin = as_bytes(image.getBinary()->getImage());
    if (!ElfFile::has_magic(cubin) || ElfFile(cubin).header().e_machine != EM_CUDA)
      continue;
    // A linker stores a name only once if it is the end of another.
    const llvm::StringRef exported = as_text(ElfFile(as_bytes(library.getBuffer())).section_named(".dynstr"));
    for (const ElfFile::Symbol &symbol : ElfFile(cubin).symbols())
      if (symbol.defined && exported.contains(std::string(symbol.name) + '\0'))
        names.emplace_back(symbol.name);
  }
}

std::vector<contract::ObjectStamp> read_stamps(llvm::MemoryBufferRef bytes) {
  std::vector<contract::ObjectStamp> stamps;
  llvm::LLVMContext context;
  const auto file = llvm::expectedToOptional(
      llvm::object::SymbolicFile::createSymbolicFile(bytes, llvm::file_magic::unknown, &context));
  if (!file)
    return stamps;
  for (const llvm::object::BasicSymbolRef &symbol : (*file)->symbols()) {
    std::string name;
    llvm::raw_string_ostream stream(name);
    llvm::consumeError(symbol.printName(stream));
    if (const auto stamp = contract::ObjectStamp::from_symbol(name))
      stamps.push_back(*stamp);
  }
  return stamps;
}

void add_object(std::vector<OffloadObject> &objects, OffloadObject object, llvm::MemoryBufferRef bytes) {
  llvm::SmallVector<llvm::object::OffloadFile> images;
  llvm::consumeError(llvm::object::extractOffloadBinaries(bytes, images));
  // CUDA and HIP objects have their images in the same section.
  llvm::erase_if(images, [](const llvm::object::OffloadFile &image) {
    return image.getBinary()->getOffloadKind() != llvm::object::OFK_OpenMP;
  });
  if (images.empty())
    return;
  for (const llvm::object::OffloadFile &image : images)
    if (image.getBinary()->getTriple().starts_with("nvptx"))
      object.gpu_architectures.insert(image.getBinary()->getArch().str());
  object.stamps = read_stamps(bytes);
  objects.push_back(std::move(object));
}

void add_members(std::vector<OffloadObject> &objects, const std::string &name, llvm::MemoryBufferRef bytes) {
  const auto archive = llvm::expectedToOptional(llvm::object::Archive::create(bytes));
  if (!archive)
    return;
  llvm::Error damage = llvm::Error::success();
  for (const llvm::object::Archive::Child &member : (*archive)->children(damage)) {
    const auto contents = llvm::expectedToOptional(member.getMemoryBufferRef());
    if (!contents)
      continue;
    // An archive aligns its members to only 2 bytes.
    const auto aligned = llvm::MemoryBuffer::getMemBufferCopy(contents->getBuffer());
    const std::string full_name = fmt::format("{}({})", name, contents->getBufferIdentifier().str());
    add_object(objects, {.name = full_name, .is_archive_member = true}, *aligned);
  }
  llvm::consumeError(std::move(damage));
}

} // namespace

bool OffloadObject::has(contract::ObjectStamp::Flag flag) const {
  return std::ranges::any_of(stamps, [flag](const contract::ObjectStamp &stamp) { return stamp.has(flag); });
}

bool OffloadObject::is_from_llvm(unsigned major) const {
  return std::ranges::find(stamps, major, &contract::ObjectStamp::llvm) != stamps.end();
}

LinkInputs::LinkInputs(const CommandLine &line) {
  if (!line.links())
    return;
  std::set<Path> seen;
  for (const CommandLine::Input &input : line.inputs) {
    const Path file = find_file(input.word, line);
    if (file.empty() || is_device_runtime(file) || !seen.insert(file).second)
      continue;
    const llvm::file_magic magic = identify_file(file);
    if (magic == llvm::file_magic::unknown && is_source(input.word))
      sources.push_back(input.word);

    if (magic != llvm::file_magic::archive && magic != llvm::file_magic::elf_relocatable &&
        magic != llvm::file_magic::bitcode && magic != llvm::file_magic::elf_shared_object)
      continue;
    const auto bytes =
        llvm::MemoryBuffer::getFile(file.string(), /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!bytes)
      continue;
    const std::string name = input.word.starts_with("-l") ? file.string() : input.word;
    if (magic == llvm::file_magic::elf_shared_object) {
      refuse_earlier_library(name, (*bytes)->getBuffer());
      add_library_symbols(library_symbols, **bytes);
    } else if (magic == llvm::file_magic::archive) {
      add_members(objects, name, **bytes);
    } else {
      add_object(objects, {.name = name}, **bytes);
    }
  }
}

bool LinkInputs::has(contract::ObjectStamp::Flag flag) const {
  return std::ranges::any_of(objects, [flag](const OffloadObject &object) { return object.has(flag); });
}

std::vector<std::string> LinkInputs::list_from_llvm(unsigned major) const {
  std::vector<std::string> names;
  for (const OffloadObject &object : objects)
    if (object.is_from_llvm(major))
      names.push_back(object.name);
  return names;
}

Command hide_repeated_archives(const CommandLine &line) {
  std::set<Path> seen;
  Command changed = line.arguments;
  for (const auto &[word, position] : line.inputs) {
    const Path file = find_file(word, line);
    if (identify_file(file) != llvm::file_magic::archive)
      continue;
    if (seen.insert(file).second || !position || word.find('"') != std::string::npos)
      continue;
    const std::string script = word.starts_with("-l")
                                   ? fmt::format("INPUT({})", word)
                                   : fmt::format("INPUT(\"{}\")", absolute(Path(word)).string());
    // The duplicated descriptor stays open in the programs that the wrapper starts.
    changed[*position] = fmt::format("-Wl,/proc/self/fd/{}", dup(anonymous_file("script", script).get()));
  }
  return changed;
}

std::string without_layout_warnings(std::string messages) {
  for (std::size_t at = 0;
       (at = messages.find("warning: Linking two modules of different data layouts")) != std::string::npos;) {
    const std::size_t start = messages.rfind('\n', at) + 1;
    messages.erase(start, messages.find_first_not_of('\n', messages.find('\n', at)) - start);
  }
  return messages;
}

} // namespace ferry::compiler
