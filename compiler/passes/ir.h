// Small services on IR that several passes need.
#pragma once

#include "include/contract/attributes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace ferry::passes {

constexpr unsigned global_space = 1;
constexpr unsigned shared_space = 3;

/// Starts the names of a target region's function, and of those that are outlined from it.
constexpr const char *region_prefix = "__omp_offloading_";
/// An attribute of a call that a pass has added around a region's host version.
constexpr const char *host_version_mark = "ferry-host-version";
/// The position of the region among the arguments of libomp's routines that fork one.
constexpr unsigned microtask_argument = 2;

/// Stops the build unless code that another compiler has written has the shape that a pass knows.
void require(bool is_known_shape);

/// A cast that checks as `require` does. LLVM's own is unchecked in a build without assertions.
template <class To, class From> decltype(auto) expect(From &&value) {
  require(llvm::isa_and_present<To>(value));
  return llvm::cast<To>(value);
}

bool is_for_gpu(const llvm::Module &module);
/// For a GPU, or for the CPU device.
bool is_for_device(const llvm::Module &module);
/// Only during the compilation of one file.
bool is_from_flang(const llvm::Module &module);
/// Returns whether the module had it.
bool erase_module_flag(llvm::Module &module, llvm::StringRef key);
bool is_kernel(const llvm::Function &function);
llvm::SmallVector<llvm::Function *> list_kernels(llvm::Module &module);
llvm::SmallVector<llvm::Function *> list_specialized_kernels(llvm::Module &module);

/// The call that stands for a kernel's start until its mode is chosen, with the compiler's kernel environment
/// and the hidden argument. A bare kernel has none.
constexpr const char *kernel_start = "__ferry_kernel_start";
llvm::CallInst *find_kernel_start(llvm::Function &kernel);

/// A copy of a function's instructions of one kind, for a loop that changes them.
template <class Kind> llvm::SmallVector<Kind *> list_all(llvm::Function &function) {
  llvm::SmallVector<Kind *> found;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *kind = llvm::dyn_cast<Kind>(&instruction))
      found.push_back(kind);
  return found;
}

/// The direct calls of all the functions whose names start with `prefix`.
llvm::SmallVector<llvm::CallInst *> calls_to(llvm::Module &module, llvm::StringRef prefix);
/// One function's direct calls of the function with exactly this name.
llvm::SmallVector<llvm::CallInst *> calls_in(llvm::Function &function, llvm::StringRef callee);
void replace_instruction(llvm::Instruction &instruction, llvm::Value *value);
/// Erases the calls, and gives their users the constant.
void replace_calls(llvm::ArrayRef<llvm::CallInst *> calls, unsigned value);

/// `kind` is `MD_alias_scope` or `MD_noalias`. The access keeps the scopes that it has.
void add_scopes(llvm::Instruction &access, unsigned kind, llvm::ArrayRef<llvm::Metadata *> scopes);

bool callee_has(const llvm::CallBase &call, llvm::StringRef attribute_name);

/// Calls an entry point of a runtime, and declares it with the arguments' types if need be. A null `result`
/// stands for void.
llvm::CallInst *call_runtime(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Type *result,
                             llvm::ArrayRef<llvm::Value *> arguments = {});

/// An internal function for the same GPU as `model`, with one empty block.
llvm::Function *add_function(llvm::Function &model, const llvm::Twine &name, llvm::Type *result,
                             llvm::ArrayRef<llvm::Type *> parameters);

/// Moves the body, and with it the name, to an internal function that has further parameters at the end. The
/// old function is left as a declaration.
llvm::Function *append_parameters(llvm::Function &function, llvm::ArrayRef<llvm::Type *> more);

/// Places a builder in the entry block, after the variables, with the function's first line.
void move_to_start(llvm::IRBuilderBase &builder, llvm::Function &function);
/// Each function that uses the variable loads its address from `pointer` instead. Initial values keep it.
void reach_through_pointer(llvm::GlobalVariable &variable, llvm::GlobalVariable &pointer);

/// A new variable in the function's frame.
llvm::AllocaInst *add_variable(llvm::Function &function, llvm::Type *type, llvm::Align alignment);
llvm::AllocaInst *add_bytes(llvm::Function &function, std::uint64_t size, llvm::Align alignment);

/// Empty if the size is known only at run time.
std::optional<std::uint64_t> size_of(const llvm::AllocaInst &variable);
llvm::Value *compute_size(llvm::IRBuilderBase &builder, llvm::AllocaInst &variable);

/// Gives a variable other memory, and erases it.
void replace_variable(llvm::AllocaInst &variable, llvm::Value *memory);

/// `elements` is not empty.
llvm::Constant *make_array(llvm::ArrayRef<llvm::Constant *> elements);

/// A constant that stays in the image for the host to read, though no code names it.
llvm::GlobalVariable *add_host_visible(llvm::Module &module, const llvm::Twine &name, llvm::Constant *value);

/// The location itself or, for code from a library's header, the user's line that it was inlined into. Null
/// if there is no such line.
llvm::DILocation *find_user_line(llvm::DILocation *place);

/// Has the function free what it has pushed on the device heap.
void pop_heap_variables_on_return(llvm::Function &function);

using SharedVariables = llvm::SetVector<llvm::GlobalVariable *>;
/// The variables in shared memory that the function itself names, without those of its callees.
SharedVariables list_shared_variables(llvm::Function &function);

/// Does nothing for null.
void erase_if_unused(llvm::GlobalValue *global);

/// What unoptimised code stores in an array of pointers, by index. An element that it does not store is null.
llvm::SmallVector<llvm::Value *> read_pointer_list(llvm::Value &list);

/// Removes the calls by which clang states an annotation, and returns the variables that had it.
llvm::SmallPtrSet<const llvm::Value *, 4> take_annotated(llvm::Module &module, llvm::StringRef annotation);

/// Makes the compilation fail, with the instruction's file and line.
void refuse(const llvm::Instruction &place, const llvm::Twine &message);

} // namespace ferry::passes
