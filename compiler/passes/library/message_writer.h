// Writes the code for one message, in the form of include/contract/messages.h.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace ferry::passes {

class MessageWriter {
public:
  /// The code goes before `place`.
  explicit MessageWriter(llvm::Instruction &place) : place_(place) {}

  /// `destination` is a `FILE *`, `contract::to_stdout` or `contract::to_stderr`. The second form is for a
  /// format that is known at compile time.
  void print(llvm::Value *destination, llvm::Value *format, llvm::ArrayRef<llvm::Value *> arguments);
  void print(llvm::Value *destination, llvm::StringRef format, llvm::ArrayRef<llvm::Value *> arguments = {});

  /// Stops the kernel with an error, which starts with the place's file and line if it is in the program's
  /// own code.
  void fail(const llvm::Twine &format, llvm::ArrayRef<llvm::Value *> arguments = {});
  /// Stops the kernel, and ends the program with `status`. The text goes to stderr as it is.
  void exit(llvm::Value *status, llvm::StringRef format = "", llvm::ArrayRef<llvm::Value *> arguments = {});

  /// "file:line: " as part of a format, or nothing.
  std::string describe_place() const;

private:
  void write(bool stops, llvm::Value *destination, llvm::StringRef format,
             llvm::ArrayRef<llvm::Value *> arguments);
  void stop(llvm::Value *destination, llvm::StringRef format, llvm::ArrayRef<llvm::Value *> arguments);

  llvm::Instruction &place_;
};

/// The text as a format that prints it.
std::string escape_percents(llvm::StringRef text);

} // namespace ferry::passes
