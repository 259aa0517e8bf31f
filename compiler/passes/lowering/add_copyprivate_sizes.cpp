// A GPU thread cannot read another's stack, so the runtime hands `copyprivate` variables over as bytes. For
// that it needs their sizes, which the compiler does not pass.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {
namespace {

/// Unoptimised code keeps a reference in a stack variable, so a load is followed to the address that was
/// stored there. Null if the size is not known.
llvm::Value *size_of_referent(llvm::Value &address, llvm::IRBuilder<> &builder) {
  const llvm::DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
  llvm::Value *object = address.stripPointerCasts();
  if (auto *variable = llvm::dyn_cast<llvm::AllocaInst>(object))
    return compute_size(builder, *variable);
  if (auto *load = llvm::dyn_cast<llvm::LoadInst>(object);
      load != nullptr && llvm::isa<llvm::AllocaInst>(load->getPointerOperand()))
    for (llvm::User *user : load->getPointerOperand()->users())
      if (auto *store = llvm::dyn_cast<llvm::StoreInst>(user))
        return size_of_referent(*store->getValueOperand(), builder);
  if (const auto *parameter = llvm::dyn_cast<llvm::Argument>(object)) {
    const std::uint64_t size = parameter->hasByValAttr() ? parameter->getPassPointeeByValueCopySize(layout)
                                                         : parameter->getDereferenceableBytes();
    if (size != 0)
      return builder.getInt64(size);
  }
  return nullptr;
}

} // namespace

bool add_copyprivate_sizes(llvm::Module &module) {
  constexpr unsigned list_argument = 3;
  constexpr unsigned assign_argument = 4;
  constexpr unsigned is_source_argument = 5;
  const auto calls = calls_to(module, "__kmpc_copyprivate");
  for (llvm::CallInst *call : calls) {
    require(call->arg_size() == is_source_argument + 1);
    llvm::IRBuilder<> builder(call);
    llvm::Value *list = call->getArgOperand(list_argument);
    const auto addresses = read_pointer_list(*list);
    require(!llvm::is_contained(addresses, nullptr));
    llvm::Value *sizes = add_variable(
        *call->getFunction(), llvm::ArrayType::get(builder.getInt64Ty(), addresses.size()), llvm::Align(8));
    for (const auto &[index, address] : llvm::enumerate(addresses)) {
      if (llvm::Value *size = size_of_referent(*address, builder))
        builder.CreateStore(size, builder.CreateConstGEP1_64(size->getType(), sizes, index));
      else
        refuse(
            *call,
            "in GPU code, copyprivate needs a variable or a parameter; copy this item to a local variable");
    }
    call_runtime(builder, "__ferry_copyprivate", nullptr,
                 {list, sizes, builder.getInt32(addresses.size()), call->getArgOperand(assign_argument),
                  call->getArgOperand(is_source_argument)});
    call->eraseFromParent();
  }
  return !calls.empty();
}

} // namespace ferry::passes
