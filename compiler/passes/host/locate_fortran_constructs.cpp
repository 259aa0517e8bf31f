// Completes the locations that Fortran's constructs pass to the runtime. They get their language, and the
// file and line that messages and profiles show: flang passes none with a launch, and its module's name in
// place of a file with the other constructs.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/construct_arguments.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace ferry::passes {
namespace {

/// The positions of three fields of `ident_t`, and of one argument of `__tgt_target_kernel`.
constexpr unsigned language_field = 0;
constexpr unsigned text_size_field = 3;
constexpr unsigned text_field = 4;
constexpr unsigned region_argument = 4;

/// The text is ";file;function;line;column;;". Empty if the source is not known.
std::string locate_launch(llvm::CallInst &call) {
  llvm::StringRef kernel = call.getArgOperand(region_argument)->getName();
  if (!kernel.consume_front(".") || !kernel.consume_back(".region_id"))
    return {};
  const llvm::Function *host_version = call.getModule()->getFunction(kernel);
  const llvm::DISubprogram *source = host_version != nullptr ? host_version->getSubprogram() : nullptr;
  if (source == nullptr)
    return {};
  return (";" + source->getFilename() + ";unknown;" + llvm::Twine(source->getLine()) + ";0;;").str();
}

std::string locate_data_construct(const llvm::CallInst &call, const llvm::Constant &location) {
  const llvm::DISubprogram *source = call.getFunction()->getSubprogram();
  llvm::StringRef text;
  if (source == nullptr || !llvm::getConstantStringInfo(location.getAggregateElement(text_field), text))
    return {};
  return (";" + source->getFilename() + ";" + text.drop_front().split(';').second).str();
}

/// Null if the call has none.
llvm::ConstantStruct *location_of(const llvm::CallInst &call) {
  auto *variable = call.arg_empty() ? nullptr : llvm::dyn_cast<llvm::GlobalVariable>(call.getArgOperand(0));
  auto *location = variable != nullptr && variable->hasInitializer()
                       ? llvm::dyn_cast<llvm::ConstantStruct>(variable->getInitializer())
                       : nullptr;
  return location != nullptr && location->getNumOperands() == text_field + 1 ? location : nullptr;
}

/// The call gets a copy, since other calls share the location.
void change_location(llvm::CallInst &call, llvm::ArrayRef<std::pair<unsigned, llvm::Constant *>> changes) {
  llvm::ConstantStruct *location = location_of(call);
  llvm::SmallVector<llvm::Constant *> fields;
  for (llvm::Value *field : location->operands())
    fields.push_back(expect<llvm::Constant>(field));
  for (const auto &[field, value] : changes)
    fields[field] = value;
  call.setArgOperand(0, new llvm::GlobalVariable(*call.getModule(), location->getType(), /*isConstant=*/true,
                                                 llvm::GlobalValue::PrivateLinkage,
                                                 llvm::ConstantStruct::get(location->getType(), fields)));
}

} // namespace

bool locate_fortran_constructs(llvm::Module &module) {
  bool changed = false;
  for (llvm::CallInst *call : calls_to(module, "__tgt_target_")) {
    const llvm::ConstantStruct *location = location_of(*call);
    require(location != nullptr);
    const std::string text = call->getCalledFunction()->getName().starts_with("__tgt_target_kernel")
                                 ? locate_launch(*call)
                                 : locate_data_construct(*call, *location);
    llvm::IRBuilder<> builder(call);
    llvm::SmallVector<std::pair<unsigned, llvm::Constant *>> changes{
        {language_field, builder.getInt32(abi::fortran_language)}};
    if (!text.empty()) {
      changes.emplace_back(text_size_field, builder.getInt32(text.size()));
      changes.emplace_back(text_field, builder.CreateGlobalString(text));
    }
    change_location(*call, changes);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
