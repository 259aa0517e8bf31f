// Turns the calls that print, or that end the program, into messages to the host. A function that the program
// defines itself is left alone.
#include "include/contract/messages.h"

#include "compiler/passes/analysis/call_graph.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/library/message_writer.h"
#include "compiler/passes/passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

using Values = llvm::SmallVector<llvm::Value *>;

/// Clang stores the arguments of `printf` in a struct for CUDA. Nothing if this is some other list.
std::optional<Values> unpack_arguments(llvm::CallInst &call) {
  llvm::Value *packed = call.getArgOperand(1)->stripPointerCasts();
  if (llvm::isa<llvm::ConstantPointerNull>(packed))
    return Values();
  auto *variable = llvm::dyn_cast<llvm::AllocaInst>(packed);
  auto *type = variable != nullptr ? llvm::dyn_cast<llvm::StructType>(variable->getAllocatedType()) : nullptr;
  if (type == nullptr)
    return std::nullopt;
  llvm::IRBuilder<> builder(&call);
  Values arguments;
  for (const auto &[index, member] : llvm::enumerate(type->elements()))
    arguments.push_back(builder.CreateLoad(member, builder.CreateStructGEP(type, variable, index)));
  return arguments;
}

/// The host formats the text, so the GPU does not know the count of characters. It does know that there is
/// no error, which is all that a test of the sign asks.
llvm::Value *make_count(llvm::CallInst &call) {
  const auto tests_sign = [](const llvm::User *user) {
    using namespace llvm::PatternMatch;
    if (match(user, m_Shr(m_Value(), m_SpecificInt(31))))
      return true;
    const auto *test = llvm::dyn_cast<llvm::ICmpInst>(user);
    const auto *limit = test != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(test->getOperand(1)) : nullptr;
    bool is_true_if_negative = false;
    return limit != nullptr &&
           llvm::isSignBitCheck(test->getPredicate(), limit->getValue(), is_true_if_negative);
  };
  if (!llvm::all_of(call.users(), tests_sign))
    refuse(call, "GPU code cannot use the count of characters that 'printf' returns, since the host formats "
                 "the text; leave the result unused, or only test it with '< 0'");
  return llvm::IRBuilder<>(&call).getInt32(0);
}

/// Returns the value that replaces the call's result, or null if the call does not print.
llvm::Value *rewrite_output(llvm::CallInst &call, llvm::StringRef name) {
  llvm::IRBuilder<> builder(&call);
  MessageWriter writer(call);
  const Values values(call.args());
  const llvm::ArrayRef<llvm::Value *> all(values);
  llvm::Value *standard = builder.getInt64(contract::to_stdout);
  // The checked forms have a flag before the format.
  const unsigned flags = name.ends_with("_chk") ? 1 : 0;
  if (name == "vprintf" || name == "__llvm_omp_vprintf") {
    const std::optional<Values> arguments = unpack_arguments(call);
    if (!arguments)
      return nullptr;
    writer.print(standard, all[0], *arguments);
    return make_count(call);
  }
  if (name == "printf" || name == "__printf_chk") {
    writer.print(standard, all[flags], all.drop_front(flags + 1));
    return make_count(call);
  }
  if (name == "fprintf" || name == "__fprintf_chk") {
    writer.print(all[0], all[flags + 1], all.drop_front(flags + 2));
    return make_count(call);
  }
  if (name == "puts") {
    writer.print(standard, "%s\n", all[0]);
    return builder.getInt32(1);
  }
  if (name == "fputs") {
    writer.print(all[1], "%s", all[0]);
    return builder.getInt32(1);
  }
  if (name == "putchar") {
    writer.print(standard, "%c", all[0]);
    return all[0];
  }
  if (name == "fputc" || name == "putc") {
    writer.print(all[1], "%c", all[0]);
    return all[0];
  }
  return name == "fflush" ? builder.getInt32(0) : nullptr;
}

/// The C++ library throws through functions such as `std::__throw_out_of_range_fmt(format, ...)`.
bool rewrite_library_throw(llvm::CallInst &call, llvm::StringRef name) {
  if (!name.starts_with("_ZSt") || !name.contains("__throw_"))
    return false;
  const std::string demangled = llvm::demangle(name);
  llvm::StringRef type = llvm::StringRef(demangled).split("__throw_").second.split('(').first;
  llvm::StringRef format;
  const bool has_format =
      type.consume_back("_fmt") && llvm::getConstantStringInfo(call.getArgOperand(0), format);
  const std::string start = "the C++ library threw std::" + type.str();
  const Values arguments(call.args());
  if (has_format)
    MessageWriter(call).fail(start + ": " + format, llvm::ArrayRef(arguments).drop_front());
  else
    MessageWriter(call).fail(
        start + (!arguments.empty() && arguments[0]->getType()->isPointerTy() ? ": %s" : ""), arguments);
  return true;
}

bool rewrite_error_directive(llvm::CallInst &call) {
  constexpr std::uint64_t warning = 1;
  MessageWriter writer(call);
  llvm::Value *message = call.getArgOperand(2);
  const char *text =
      llvm::isa<llvm::ConstantPointerNull>(message) ? "an 'error' directive was reached" : "%s";
  if (const auto *severity = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(1));
      severity != nullptr && severity->getZExtValue() == warning)
    writer.print(llvm::IRBuilder<>(&call).getInt64(contract::to_stderr),
                 "ferry: warning: " + writer.describe_place() + text + "\n", message);
  else
    writer.fail(text, message);
  return true;
}

/// The last two arguments say whether it is an `error stop`, and whether it is quiet.
bool rewrite_fortran_stop(llvm::CallInst &call, bool has_text) {
  MessageWriter writer(call);
  const Values all(call.args());
  const bool is_error =
      !llvm::isa<llvm::Constant>(all.end()[-2]) || expect<llvm::Constant>(all.end()[-2])->isOneValue();
  llvm::Value *status = has_text ? llvm::IRBuilder<>(&call).getInt32(is_error ? 1 : 0) : all[0];
  const std::string start = writer.describe_place() + (is_error ? "Fortran ERROR STOP" : "Fortran STOP");
  // The optimiser removes the branch if the argument is a constant, as it nearly always is.
  llvm::Instruction *quietly =
      llvm::SplitBlockAndInsertIfThen(llvm::IRBuilder<>(&call).CreateIsNotNull(all.back()), &call, false);
  quietly->setDebugLoc(call.getDebugLoc());
  MessageWriter(*quietly).exit(status);
  if (has_text)
    writer.exit(status, start + ": %.*s\n", {all[1], all[0]});
  else
    writer.exit(status, start + ": code %d\n", status);
  return true;
}

bool rewrite_stop(llvm::CallInst &call, llvm::StringRef name) {
  MessageWriter writer(call);
  const Values all(call.args());
  if (name == "exit" || name == "_exit" || name == "_Exit" || name == "quick_exit") {
    writer.exit(all[0]);
    return true;
  }
  if (name.starts_with("_FortranAStopStatement"))
    return rewrite_fortran_stop(call, name.ends_with("Text"));
  if (name == "_FortranAExit") {
    writer.exit(all[0]);
    return true;
  }
  if (name == "_FortranAReportFatalUserError") {
    writer.fail("%s", all[0]);
    return true;
  }
  if (name == "__ferry_fail") {
    writer.fail("%s", all);
    return true;
  }
  if (name == "abort" || name == "_FortranAAbort") {
    writer.fail("abort was called");
    return true;
  }
  if (name == "_ZSt9terminatev") {
    writer.fail("std::terminate was called");
    return true;
  }
  // Clang compiles a `throw` to this.
  if (name == "llvm.trap") {
    writer.fail("it threw an exception, which GPU code cannot catch, or it trapped");
    return true;
  }
  if (name == "__assert_fail") {
    writer.fail("the assertion `%s' failed in %s", {all[0], all[3]});
    return true;
  }
  if (name == "_ZSt21__glibcxx_assert_failPKciS0_S0_") {
    writer.fail("the C++ library's assertion '%s' failed in %s", {all[3], all[2]});
    return true;
  }
  return name == "__kmpc_error" ? rewrite_error_directive(call) : rewrite_library_throw(call, name);
}

/// A target region gets `stdout` and `stderr` from the host, but a function that names them needs definitions
/// on the device.
void define_standard_streams(llvm::Module &module) {
  llvm::IRBuilder<> builder(module.getContext());
  for (const auto &[name, number] :
       {std::pair("stdout", contract::to_stdout), std::pair("stderr", contract::to_stderr)})
    if (llvm::GlobalVariable *stream = module.getNamedGlobal(name);
        stream != nullptr && stream->isDeclaration() && stream->getValueType()->isPointerTy()) {
      stream->setInitializer(
          llvm::ConstantExpr::getIntToPtr(builder.getInt64(number), stream->getValueType()));
      stream->setLinkage(llvm::GlobalValue::InternalLinkage);
      stream->setConstant(true);
    }
}

void mark_exiting_kernels(llvm::Module &module) {
  const llvm::Function *exit = module.getFunction("exit");
  if (exit == nullptr)
    return;
  const Functions exiting =
      CallGraph(module).reaching([exit](const llvm::Function &function) { return &function == exit; });
  for (llvm::Function *kernel : list_kernels(module))
    if (exiting.contains(kernel))
      kernel->addFnAttr(attribute::exits);
}

} // namespace

bool write_messages(llvm::Module &module) {
  mark_exiting_kernels(module);
  define_standard_streams(module);
  bool changed = false;
  for (llvm::CallInst *call : calls_to(module, "")) {
    const llvm::Function *callee = call->getCalledFunction();
    if (callee == nullptr || !callee->isDeclaration())
      continue;
    if (llvm::Value *result = rewrite_output(*call, callee->getName()))
      call->replaceAllUsesWith(result);
    else if (!rewrite_stop(*call, callee->getName()))
      continue;
    call->eraseFromParent();
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
