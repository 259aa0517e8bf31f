// Turns the PTX of one image into an LLVM module for the host, with its `Description`.
#pragma once

#include "plugin/drivers/sim/translator/layout.h"
#include "plugin/images/cubin.h"
#include "support/base/range.h"

#include <llvm/IR/Module.h>

namespace ferry::sim {

class FunctionTranslator;

class ProgramTranslator {
public:
  /// `image` is a cubin with its PTX attached, or PTX alone.
  ProgramTranslator(Bytes image, llvm::Module &output);
  void translate();

  // The rest is for the translation of each function.
  const ptx::LinkedProgram program;
  const Layout layout;
  bool prints = false;
  bool allocates = false;

  static llvm::Value *variable_base(FunctionTranslator &user);
  llvm::Value *address_of(FunctionTranslator &user, const ptx::Function &function) const;
  FunctionResources resources_of(const ptx::Function &function) const;
  /// 0 for a line that is not the user's.
  u64 site_of(const ptx::Module &home, ptx::Line line);

private:
  std::set<const ptx::Function *> choose_deferred_kernels() const;
  void defer(ptx::Symbol kernel);
  u64 add_string(std::string_view text);
  template <class T> llvm::Constant *table_of(std::span<const T> rows);
  llvm::Constant *table_at(llvm::Constant *array, u64 size);
  std::vector<Description::Kernel> describe_kernels();
  std::vector<Description::Variable> describe_variables();
  std::vector<Description::Relocation> describe_relocations() const;
  void describe();

  llvm::Module &module_;
  ResourcesByName resources_;
  /// In the order of `layout.functions`.
  std::vector<llvm::Constant *> routines_;
  /// Where the deferred kernels' bitcode is in `strings_`.
  std::unordered_map<const ptx::Function *, Range> bitcode_;
  std::unordered_map<const ptx::Function *, u64> indices_;
  std::string strings_;
  std::vector<u64> sites_;
  std::unordered_map<std::string, u64> site_indices_;
};

} // namespace ferry::sim
