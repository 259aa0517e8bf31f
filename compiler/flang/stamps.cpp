// Flang compiles a file once for the host and once for each GPU, and pairs a kernel's arguments by their
// positions alone. So each target construct has a signature: one line of text with its place and its
// arguments.
#include "compiler/flang/steps.h"
#include "compiler/unit.h"
#include "include/contract/jobs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/xxhash.h>
#include <mlir/Interfaces/DataLayoutInterfaces.h>

namespace ferry::fortran {
namespace {

std::string describe_place(omp::TargetOp target) {
  const auto place = target.getLoc()->findInstanceOf<mlir::FileLineColLoc>();
  return (target->getParentOfType<LLVM::LLVMFuncOp>().getName() + ":" +
          llvm::Twine(place ? place.getLine() : 0))
      .str();
}

std::string describe_arguments(omp::TargetOp target) {
  const mlir::DataLayout layout = mlir::DataLayout::closest(target);
  std::string text;
  llvm::raw_string_ostream out(text);
  Values maps(target.getMapVars());
  llvm::append_range(maps, target.getHasDeviceAddrVars());
  for (const Value value : maps) {
    auto map = value.getDefiningOp<omp::MapInfoOp>();
    const bool is_by_value = map.getMapCaptureType() == omp::VariableCaptureKind::ByCopy;
    out << " '" << map.getName().value_or("") << "' by " << (is_by_value ? "value" : "address");
    // Only the host keeps a section's bounds, and with them the type of its elements.
    if (is_by_value || (llvm::isa<LLVM::LLVMStructType>(map.getVarType()) && !map.getVarPtrPtr()))
      out << " of " << layout.getTypeSize(map.getVarType()).getFixedValue() << " bytes";
    out << ';';
  }
  return text;
}

bool has_data_constructs(mlir::ModuleOp module) {
  return module.walk([](omp::MapInfoOp) { return mlir::WalkResult::interrupt(); }).wasInterrupted();
}

} // namespace

void stamp_host_module(mlir::ModuleOp module, llvm::StringRef file) {
  // A procedure's symbol is unique in its program, so the file's name is enough for the id.
  Unit unit{.id = llvm::xxh3_64bits(file), .is_fortran = true};
  std::string signatures;
  module.walk([&](omp::TargetOp target) {
    signatures += describe_place(target) + describe_arguments(target) + '\n';
    unit.has_device_code = true;
  });
  for (omp::DeclareTargetInterface symbol : module.getOps<omp::DeclareTargetInterface>())
    unit.has_device_code |= symbol.isDeclareTarget();
  // The GPU's job reads the file with the host's macros.
  unit.is_for_host_alone = !unit.has_device_code;
  if (!unit.has_device_code && !has_data_constructs(module))
    warn_of_openacc(file);
  attach_unit_text(module, unit.format(signatures));
}

HostUnit require_host_unit(llvm::StringRef file) {
  const char *bitcode = std::getenv(contract::flang_host_variable);
  const std::optional<HostUnit> host = read_host_unit(bitcode != nullptr ? bitcode : "");
  if (!host)
    stop_compilation(file + ": Ferry's plugin has not run on the host's version of this file");
  return *host;
}

void stamp_gpu_module(mlir::ModuleOp module, const HostUnit &host) {
  llvm::StringSet<> of_host;
  of_host.insert_range(llvm::split(host.signatures, '\n'));
  module.walk([&](omp::TargetOp target) {
    const std::string arguments = describe_arguments(target);
    if (of_host.contains(describe_place(target) + arguments))
      return;
    mlir::emitError(target.getLoc(),
                    "the host would pass this construct other arguments than the GPU takes, which are" +
                        arguments + " check that the file and its modules are the same for both");
    stop_compilation();
  });
  attach_unit_text(module, host.unit.format(""));
}

} // namespace ferry::fortran
