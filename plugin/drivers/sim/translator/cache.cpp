#include "plugin/drivers/sim/translator/cache.h"

#include "support/base/range.h"
#include "support/os/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/stat.h>

namespace ferry::sim {
namespace {

std::string digest(std::string_view bytes) {
  return llvm::toHex(llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(bytes)), /*LowerCase=*/true);
}

/// The cache holds code that will be run, so the folder must be the user's own, and nobody else may write it.
bool is_own_folder(const std::string &folder) {
  struct stat status{};
  return !llvm::sys::fs::create_directories(folder, true, llvm::sys::fs::owner_all) &&
         stat(folder.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// A file is its contents' digest and then the contents, so that a damaged one is noticed.
std::optional<std::string> read_entry(const std::string &path) try {
  const std::string entry = read_file(path);
  const std::size_t head = digest("").size();
  if (entry.size() < head || !entry.starts_with(digest(std::string_view(entry).substr(head))))
    return std::nullopt;
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return entry.substr(head);
} catch (const Error &) {
  return std::nullopt;
}

void write_entry(const std::string &path, const std::string &contents) {
  llvm::consumeError(llvm::writeToOutput(path, [&](llvm::raw_ostream &file) {
    file << digest(contents) << contents;
    return llvm::Error::success();
  }));
}

} // namespace

std::string cached(const std::string &folder, std::string_view input,
                   const std::function<std::string()> &make) {
  if (folder.empty() || !is_own_folder(folder))
    return make();
  // LLVM's pruning removes only files with this prefix.
  const std::string path = folder + "/llvmcache-" + digest(input);
  if (std::optional<std::string> known = read_entry(path))
    return std::move(*known);
  std::string contents = make();
  write_entry(path, contents);
  llvm::CachePruningPolicy policy;
  policy.MaxSizeBytes = gib;
  llvm::pruneCache(folder, policy);
  return contents;
}

} // namespace ferry::sim
