// Flang's module files do not say which variables are `declare target`. Another file would take such a scalar
// for firstprivate, and would not map a `link` variable for the procedures that use it. So a module file gets
// a comment for each, which any flang can read past. Further comments hold the stubs of pure procedures.
#include "compiler/flang/fir_builder.h"
#include "include/contract/jobs.h"

#include <flang/Optimizer/Support/InternalNames.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <map>

namespace ferry::fortran {
namespace {

namespace fs = std::filesystem;
using Clause = omp::DeclareTargetCaptureClause;

constexpr const char *note_prefix = "!ferry$ ";

/// File systems take their times from a coarser clock, or from another machine's.
const fs::file_time_type before_this_job = fs::file_time_type::clock::now() - std::chrono::seconds(2);

llvm::SmallVector<llvm::StringRef> list_folders() {
  return llvm::to_vector(llvm::split(std::getenv(contract::flang_modules_variable), '\n'));
}

std::string format_note(llvm::StringRef symbol, Clause clause) {
  return (llvm::Twine(note_prefix) + (clause == Clause::link ? "link " : "enter ") + symbol + "\n").str();
}

std::string start_stub_note(llvm::StringRef procedure) {
  return (llvm::Twine(note_prefix) + "stub " + procedure + " ").str();
}

/// Empty unless it is the unique name of a module's own variable or procedure.
std::string name_module_file(llvm::StringRef symbol) {
  const auto parts = fir::NameUniquer::deconstruct(symbol).second;
  if (parts.modules.empty() || !parts.procs.empty())
    return {};
  return parts.modules.front() + (parts.modules.size() > 1 ? "-" + parts.modules.back() : "") + ".mod";
}

/// The folder need not exist: flang makes the one for its output only when it writes a module.
std::vector<fs::path> list_module_files(const fs::path &folder) {
  std::vector<fs::path> paths;
  std::error_code ignored;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder, ignored))
    if (entry.path().extension() == ".mod")
      paths.push_back(entry);
  return paths;
}

/// Empty if it cannot be read. Another job may have just renamed it.
std::string read_module_file(const fs::path &path) {
  const auto file = llvm::MemoryBuffer::getFile(path.string());
  return file ? (*file)->getBuffer().str() : "";
}

/// The module files of one folder. A file's first line ends in the FNV-1a hash of the rest, and the files of
/// the modules that use it repeat that checksum.
class ModuleFiles {
public:
  explicit ModuleFiles(const fs::path &folder) {
    for (const fs::path &path : list_module_files(folder)) {
      std::string text = read_module_file(path);
      std::error_code ignored;
      if (text.starts_with(magic) && text.size() > header_size)
        files_[path] = {std::move(text), fs::last_write_time(path, ignored) >= before_this_job};
    }
  }

  void add_note(llvm::StringRef symbol, const std::string &note) {
    const std::string own = name_module_file(symbol);
    for (auto &[path, file] : files_) {
      const bool has_variable =
          own.empty() ? file.is_new && has_foreign_name(file.text, symbol) : path.filename() == own;
      if (has_variable && !llvm::StringRef(file.text).contains(note)) {
        file.text += note;
        update_checksum(file);
      }
    }
  }

  void write() const {
    for (const auto &[path, file] : files_) {
      const auto write_text = [&file](llvm::raw_ostream &out) {
        out << file.text;
        return llvm::Error::success();
      };
      if (!file.has_changed)
        continue;
      if (llvm::Error error = llvm::writeToOutput(path.string(), write_text))
        stop_compilation(toString(std::move(error)));
    }
  }

private:
  struct File {
    std::string text;
    bool is_new = false;
    bool has_changed = false;
  };

  static constexpr std::string_view magic = "\xef\xbb\xbf!mod$ v1 sum:";
  static constexpr std::size_t checksum_size = 16;
  static constexpr std::size_t header_size = magic.size() + checksum_size + 1;

  /// The symbol of a common block or of a `bind(c)` variable does not name its module.
  static bool has_foreign_name(llvm::StringRef text, llvm::StringRef symbol) {
    return text.contains(("name=\"" + symbol + "\"").str()) ||
           text.contains(("\ncommon/" + symbol.drop_back() + "/").str());
  }

  void update_checksum(File &file) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : std::string_view(file.text).substr(header_size))
      hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    const std::string checksum = llvm::utohexstr(hash, /*LowerCase=*/true, checksum_size);
    const std::string old_need = "!need$ " + file.text.substr(magic.size(), checksum_size);
    file.text.replace(magic.size(), checksum_size, checksum);
    file.has_changed = true;
    for (auto &[path, user] : files_)
      if (const std::size_t place = user.text.find(old_need); place != std::string::npos) {
        user.text.replace(place, old_need.size(), "!need$ " + checksum);
        update_checksum(user);
      }
  }

  std::map<fs::path, File> files_;
};

std::string find_module_file(const std::string &name) {
  const llvm::SmallVector<llvm::StringRef> folders = list_folders();
  for (const llvm::StringRef folder : llvm::drop_begin(folders))
    if (std::string text = read_module_file(fs::path(folder.str()) / name); !text.empty())
      return text;
  return {};
}

/// For a `bind(c)` variable, which flang does not trace to its module.
std::string collect_all_notes() {
  std::string notes;
  for (const llvm::StringRef folder : list_folders())
    for (const fs::path &path : list_module_files(folder.str())) {
      const std::string text = read_module_file(path);
      notes += llvm::StringRef(text).substr(text.find(note_prefix));
    }
  return notes;
}

} // namespace

void export_declared_variables(mlir::ModuleOp module) {
  std::optional<ModuleFiles> files;
  for (fir::GlobalOp variable : module.getOps<fir::GlobalOp>()) {
    auto marks = llvm::cast<omp::DeclareTargetInterface>(*variable);
    if (!marks.isDeclareTarget() || marks.getDeclareTargetDeviceType() == omp::DeclareTargetDeviceType::host)
      continue;
    if (!files)
      files.emplace(list_folders().front().str());
    files->add_note(variable.getSymName(),
                    format_note(variable.getSymName(), marks.getDeclareTargetCaptureClause()));
  }
  if (files)
    files->write();
}

void record_stubs(llvm::ArrayRef<Stub> stubs) {
  if (stubs.empty())
    return;
  ModuleFiles files(list_folders().front().str());
  for (const auto &[procedure, text] : stubs)
    files.add_note(procedure, start_stub_note(procedure) + text + '\n');
  files.write();
}

std::string find_stub(llvm::StringRef procedure) {
  const std::string name = name_module_file(procedure);
  const std::string text = name.empty() ? "" : find_module_file(name);
  return llvm::StringRef(text).split(start_stub_note(procedure)).second.split('\n').first.str();
}

void import_declared_variables(mlir::ModuleOp module) {
  const mlir::SymbolTable symbols(module);
  std::map<std::string, std::string> texts;
  llvm::DenseSet<mlir::StringAttr> seen;
  module.walk([&](hlfir::DeclareOp declaration) {
    fir::AddrOfOp address = find_global_address(declaration.getMemref());
    if (!address || declaration->use_empty() || as_variable(declaration).isParameter() ||
        !seen.insert(address.getSymbol().getRootReference()).second)
      return;
    const llvm::StringRef symbol = address.getSymbol().getRootReference();
    auto global = symbols.lookup<fir::GlobalOp>(symbol);
    auto variable = llvm::dyn_cast_if_present<omp::DeclareTargetInterface>(global.getOperation());
    const std::string name = name_module_file(declaration.getUniqName());
    if (!variable || variable.isDeclareTarget() || (name.empty() && global.isInitialized()))
      return;
    if (!texts.contains(name))
      texts[name] = name.empty() ? collect_all_notes() : find_module_file(name);
    const llvm::StringRef text = texts[name];
    if (text.contains(format_note(symbol, Clause::link)))
      variable.setDeclareTarget(omp::DeclareTargetDeviceType::any, Clause::link, /*automap=*/false);
    else if (text.contains(format_note(symbol, Clause::enter)))
      variable->setDiscardableAttr(entered_mark, mlir::UnitAttr::get(module.getContext()));
  });
}

} // namespace ferry::fortran
