#include "compiler/passes/library/message_writer.h"

#include "compiler/passes/ir.h"
#include "include/contract/format.h"
#include "include/contract/messages.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

/// A message's length, its destination and its number of arguments.
constexpr unsigned head_words = 3;

llvm::Value *to_word(llvm::IRBuilder<> &builder, llvm::Value *value) {
  llvm::Type *type = value->getType();
  llvm::Type *word = builder.getInt64Ty();
  if (type->isFloatingPointTy())
    return builder.CreateBitCast(builder.CreateFPCast(value, builder.getDoubleTy()), word);
  if (type->isPointerTy())
    return builder.CreatePtrToInt(value, word);
  return type->isIntegerTy() ? builder.CreateSExtOrTrunc(value, word) : builder.getInt64(0);
}

/// Leaves the text in the image, and returns the word that stands for it.
llvm::Value *name_constant(llvm::IRBuilder<> &builder, llvm::StringRef text) {
  llvm::Module &module = *builder.GetInsertBlock()->getModule();
  const std::uint64_t word = llvm::xxh3_64bits(text) | contract::string_is_constant;
  if (const std::string name = contract::constant_string_prefix + llvm::utohexstr(word, /*LowerCase=*/true);
      module.getNamedGlobal(name) == nullptr)
    add_host_visible(module, name, llvm::ConstantDataArray::getString(module.getContext(), text));
  return builder.getInt64(word);
}

} // namespace

std::string escape_percents(llvm::StringRef text) {
  std::string format;
  for (const char c : text)
    format.append(c == '%' ? 2 : 1, c);
  return format;
}

std::string MessageWriter::describe_place() const {
  const llvm::DILocation *line = find_user_line(place_.getDebugLoc().get());
  if (line == nullptr || line->getLine() == 0)
    return {};
  return escape_percents(line->getFilename()) + ":" + std::to_string(line->getLine()) + ": ";
}

void MessageWriter::print(llvm::Value *destination, llvm::Value *format,
                          llvm::ArrayRef<llvm::Value *> arguments) {
  if (llvm::StringRef text; llvm::getConstantStringInfo(format, text))
    return print(destination, text, arguments);
  llvm::IRBuilder<> builder(&place_);
  llvm::Value *words = add_variable(
      *place_.getFunction(), llvm::ArrayType::get(builder.getInt64Ty(), arguments.size()), llvm::Align(8));
  for (const auto &[index, argument] : llvm::enumerate(arguments))
    builder.CreateStore(to_word(builder, argument),
                        builder.CreateConstGEP1_64(builder.getInt64Ty(), words, index));
  call_runtime(builder, "__ferry_print_message", nullptr,
               {to_word(builder, destination), format, words, builder.getInt32(arguments.size())});
}

void MessageWriter::print(llvm::Value *destination, llvm::StringRef format,
                          llvm::ArrayRef<llvm::Value *> arguments) {
  write(/*stops=*/false, destination, format, arguments);
}

void MessageWriter::fail(const llvm::Twine &format, llvm::ArrayRef<llvm::Value *> arguments) {
  stop(llvm::IRBuilder<>(&place_).getInt64(contract::stops_with_error), describe_place() + format.str(),
       arguments);
}

void MessageWriter::exit(llvm::Value *status, llvm::StringRef format,
                         llvm::ArrayRef<llvm::Value *> arguments) {
  llvm::IRBuilder<> builder(&place_);
  stop(builder.CreateOr(builder.CreateZExt(status, builder.getInt64Ty()), contract::stops_with_exit), format,
       arguments);
}

void MessageWriter::stop(llvm::Value *destination, llvm::StringRef format,
                         llvm::ArrayRef<llvm::Value *> arguments) {
  write(/*stops=*/true, destination, format, arguments);
  llvm::IRBuilder<> builder(&place_);
  call_runtime(builder, "__ferry_stop_kernel", nullptr)->setDoesNotReturn();
}

void MessageWriter::write(bool stops, llvm::Value *destination, llvm::StringRef format,
                          llvm::ArrayRef<llvm::Value *> arguments) {
  llvm::IRBuilder<> builder(&place_);
  llvm::Type *word = builder.getInt64Ty();
  llvm::Value *ring =
      call_runtime(builder, stops ? "__ferry_find_stop_ring" : "__ferry_find_print_ring", builder.getPtrTy());
  llvm::Value *capacity = builder.getInt64(stops ? contract::stop_ring_words : contract::print_ring_words);

  // Each part is a word, or a string and its size.
  llvm::SmallVector<std::pair<llvm::Value *, llvm::Value *>> parts{
      {to_word(builder, destination), nullptr},
      {builder.getInt64(arguments.size()), nullptr},
      {name_constant(builder, format), nullptr}};
  llvm::Value *length = builder.getInt64(head_words + 1 + arguments.size());
  const std::string terminated = format.str();
  for (const auto &[index, argument] : llvm::enumerate(arguments)) {
    contract::Conversion conversion{};
    llvm::StringRef text;
    if (!contract::FormatReader::find_string(terminated.c_str(), static_cast<long>(index), conversion)) {
      parts.emplace_back(to_word(builder, argument), nullptr);
    } else if (!argument->getType()->isPointerTy()) {
      parts.emplace_back(builder.getInt64(contract::null_string), nullptr);
    } else if (!conversion.is_wide() && llvm::getConstantStringInfo(argument, text)) {
      parts.emplace_back(name_constant(builder, text), nullptr);
    } else {
      const bool is_given = static_cast<std::size_t>(conversion.precision_argument) < arguments.size();
      llvm::Value *most = is_given ? to_word(builder, arguments[conversion.precision_argument])
                                   : builder.getInt64(conversion.precision);
      if (stops)
        most = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, most,
                                             builder.getInt64(contract::longest_stop_string));
      llvm::Value *size = call_runtime(builder, "__ferry_measure_string", word,
                                       {argument, most, builder.getInt1(conversion.is_wide())});
      length = builder.CreateAdd(length, builder.CreateLShr(builder.CreateAdd(size, builder.getInt64(7)), 3));
      parts.emplace_back(argument, size);
    }
  }

  llvm::Value *start = call_runtime(builder, "__ferry_begin_message", word, {ring, capacity, length});
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNeg(start), &place_, /*Unreachable=*/false));
  llvm::Value *next = builder.CreateAdd(start, builder.getInt64(1));
  for (const auto &[value, size] : parts)
    next = size != nullptr
               ? call_runtime(builder, "__ferry_put_string", word, {ring, capacity, next, value, size})
               : call_runtime(builder, "__ferry_put_word", word, {ring, capacity, next, value});
  call_runtime(builder, "__ferry_end_message", nullptr, {ring, capacity, start, next});
}

} // namespace ferry::passes
