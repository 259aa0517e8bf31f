// Writes the record of compiler/unit.h for a clang module.
#pragma once

#include "compiler/clang/device_code.h"
#include "compiler/unit.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/Token.h>

namespace ferry::front_end {

/// A unit's id is a hash of its file's name and its tokens. So it differs between two builds of one source
/// with different macros.
class UnitHash {
public:
  void add(const clang::Token &token);
  std::uint64_t finish(const clang::ASTContext &context);

private:
  void add(llvm::StringRef text);

  std::uint64_t hash_ = 0;
};

/// Fills in what the record says of device code.
void describe_device_code(clang::ASTContext &context, const DeviceCode &code, Unit &unit);

/// Hands the code generator the function that carries the record's text to the passes.
void emit_unit_record(clang::ASTContext &context, const std::string &text, const DeviceCode &code,
                      llvm::ArrayRef<clang::QualType> object_types, clang::ASTConsumer &code_generator);

/// Makes the compilation see an empty file.
void skip_source(clang::Preprocessor &preprocessor);

/// Returns the declarations of the copies, for the function's body.
llvm::SmallVector<clang::Stmt *> copy_constants(const DeviceCode &code, clang::FunctionDecl &function);

} // namespace ferry::front_end
