// Gives Fortran's constructs the locations that messages and profiles show. Flang passes none with a launch,
// and the name of its module in place of a file with the other constructs.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace ferry::passes {
namespace {

/// In `ident_t`, and among the arguments of `__tgt_target_kernel`.
constexpr unsigned text_size_field = 3, text_field = 4, region_argument = 4;

/// The text is ";file;function;line;column;;". Empty if the source is not known.
std::string locate_launch(llvm::CallInst &call) {
  llvm::StringRef kernel = call.getArgOperand(region_argument)->getName();
  if (!kernel.consume_front(".") || !kernel.consume_back(".region_id")) return {};
  const llvm::Function *host_version = call.getModule()->getFunction(kernel);
  const llvm::DISubprogram *source = host_version != nullptr ? host_version->getSubprogram() : nullptr;
  if (source == nullptr) return {};
  return (";" + source->getFilename() + ";unknown;" + llvm::Twine(source->getLine()) + ";0;;").str();
}

std::string locate_data_construct(const llvm::CallInst &call, const llvm::Constant &location) {
  const llvm::DISubprogram *source = call.getFunction()->getSubprogram();
  llvm::StringRef text;
  if (source == nullptr || !llvm::getConstantStringInfo(location.getAggregateElement(text_field), text))
    return {};
  return (";" + source->getFilename() + ";" + text.drop_front().split(';').second).str();
}

} // namespace

bool locate_fortran_constructs(llvm::Module &module) {
  bool changed = false;
  for (llvm::CallInst *call : calls_to(module, "__tgt_target_")) {
    auto *old = call->arg_empty() ? nullptr : llvm::dyn_cast<llvm::GlobalVariable>(call->getArgOperand(0));
    auto *location = old != nullptr && old->hasInitializer()
                         ? llvm::dyn_cast<llvm::ConstantStruct>(old->getInitializer())
                         : nullptr;
    if (location == nullptr || location->getNumOperands() != text_field + 1) continue;
    const std::string text = call->getCalledFunction()->getName().starts_with("__tgt_target_kernel")
                                 ? locate_launch(*call)
                                 : locate_data_construct(*call, *location);
    if (text.empty()) continue;

    llvm::IRBuilder<> builder(call);
    llvm::SmallVector<llvm::Constant *> fields;
    for (llvm::Value *field : location->operands()) fields.push_back(llvm::cast<llvm::Constant>(field));
    fields[text_size_field] = builder.getInt32(text.size());
    fields[text_field] = builder.CreateGlobalString(text);
    call->setArgOperand(0, new llvm::GlobalVariable(module, location->getType(), /*isConstant=*/true,
                                                    llvm::GlobalValue::PrivateLinkage,
                                                    llvm::ConstantStruct::get(location->getType(), fields)));
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
