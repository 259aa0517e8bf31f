#include "plugin/drivers/sim/translator/host_compiler.h"

#include "plugin/drivers/sim/translator/program_translator.h"
#include "support/os/files.h"
#include "support/os/process.h"
#include "support/os/scratch_folder.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>

namespace ferry::sim {
namespace {

// LLVM's C interface does all that this file needs, and its headers compile in a fraction of the time.

std::string take_message(char *message) {
  std::string text = message;
  LLVMDisposeMessage(message);
  return text;
}

template <class Handle> auto owned(Handle handle, void (*dispose)(Handle)) {
  return std::unique_ptr<std::remove_pointer_t<Handle>, void (*)(Handle)>(handle, dispose);
}

auto make_host_machine(const std::string &triple) {
  // CodeGenPrepare starts over after each change, and would take most of the time on a large function.
  constexpr std::array options{"translate-ptx", "-disable-cgp"};
  LLVMParseCommandLineOptions(options.size(), options.data(), "");
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMTargetRef target = nullptr;
  if (char *error = nullptr; LLVMGetTargetFromTriple(triple.c_str(), &target, &error) != 0)
    fail("{}", take_message(error));
  return owned(LLVMCreateTargetMachine(target, triple.c_str(), take_message(LLVMGetHostCPUName()).c_str(),
                                       take_message(LLVMGetHostCPUFeatures()).c_str(), LLVMCodeGenLevelLess,
                                       LLVMRelocPIC, LLVMCodeModelDefault),
               LLVMDisposeTargetMachine);
}

/// The PTX is optimised already. These passes turn its registers into values, tidy the translation, and move
/// what the threads of a row share out of their loop.
void optimise(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  constexpr const char *passes =
      "function(simplifycfg,sroa,early-cse,instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg)";
  if (char *error = nullptr; LLVMVerifyModule(module, LLVMReturnStatusAction, &error) != 0)
    fail("the translation is not valid: {}", take_message(error));
  const auto options = owned(LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  if (LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options.get()))
    fail("{}", LLVMGetErrorMessage(error));
}

std::string compile_library(llvm::Module &module, LLVMTargetMachineRef machine) {
  optimise(wrap(&module), machine);

  const ScratchFolder scratch;
  const std::string object = scratch.path() / "gpu.o";
  const std::string library = scratch.path() / "gpu.so";
  if (char *error = nullptr;
      LLVMTargetMachineEmitToFile(machine, wrap(&module), object.c_str(), LLVMObjectFile, &error) != 0)
    fail("{}", take_message(error));
  const char *linker = access(FERRY_LINKER, X_OK) == 0 ? FERRY_LINKER : "ld";
  if (const Outcome linked =
          capture({linker, "-shared", object, "-l:libm.so.6", "-l:libc.so.6", "-o", library});
      !linked.succeeded)
    fail("{}", linked.output);
  return read_file(library);
}

} // namespace

std::string describe_host() {
  return take_message(LLVMGetHostCPUName()) + take_message(LLVMGetHostCPUFeatures());
}

std::string translate(Bytes input) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  const std::string triple = take_message(LLVMGetDefaultTargetTriple());
  const auto machine = make_host_machine(triple);
  if (llvm::identify_magic(as_text(input)) == llvm::file_magic::bitcode) {
    const auto kernel = llvm::cantFail(llvm::parseBitcodeFile({as_text(input), "kernel"}, context));
    return compile_library(*kernel, machine.get());
  }
  llvm::Module module("gpu", context);
  LLVMSetTarget(wrap(&module), triple.c_str());
  LLVMSetModuleDataLayout(wrap(&module),
                          owned(LLVMCreateTargetDataLayout(machine.get()), LLVMDisposeTargetData).get());
  ProgramTranslator(input, module).translate();
  return compile_library(module, machine.get());
}

} // namespace ferry::sim
