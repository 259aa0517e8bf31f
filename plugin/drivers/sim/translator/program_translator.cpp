#include "plugin/drivers/sim/translator/program_translator.h"

#include "plugin/drivers/sim/translator/function_translator.h"
#include "support/ptx/attached_ptx.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>

namespace ferry::sim {
namespace {

std::vector<std::string_view> ptx_of(Bytes image) {
  if (ElfFile::has_magic(image))
    return attached_ptx(image);
  return {as_text(image)};
}

llvm::Constant *word(llvm::Module &module, u64 value) {
  return llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), value);
}

constexpr const char *variable_base_name = "variable_base";
constexpr const char *routines_name = "routines";

/// A word that the loader fills in.
llvm::GlobalVariable *add_import(llvm::Module &module, const char *name) {
  return new llvm::GlobalVariable(module, word(module, 0)->getType(), /*isConstant=*/false,
                                  llvm::GlobalValue::InternalLinkage, word(module, 0), name);
}

void export_description(llvm::Module &module, llvm::ArrayRef<llvm::Constant *> fields) {
  llvm::Constant *description = llvm::ConstantStruct::getAnon(fields);
  new llvm::GlobalVariable(module, description->getType(), /*isConstant=*/true,
                           llvm::GlobalValue::ExternalLinkage, description, description_symbol);
}

llvm::Function *declare_routine(llvm::Module &module, const ptx::Function &function) {
  // The prefix keeps a program's own `memcpy` or `fma` apart from the ones that the back end calls.
  llvm::Function *routine =
      llvm::Function::Create(routine_type(module.getContext()), llvm::GlobalValue::InternalLinkage,
                             "gpu." + llvm::Twine(function.name), module);
  routine->setDoesNotThrow();
  // These attributes let the optimiser read the thread's fields and a kernel's parameters ahead of a loop.
  routine->addDereferenceableParamAttr(0, sizeof(Thread));
  routine->addParamAttr(0,
                        llvm::Attribute::getWithAlignment(module.getContext(), llvm::Align(alignof(Thread))));
  if (const u64 size = packed_size(function, function.parameters); size != 0 && function.is_kernel)
    routine->addDereferenceableParamAttr(2, size);
  return routine;
}

} // namespace

ProgramTranslator::ProgramTranslator(Bytes image, llvm::Module &output)
    : program(ptx_of(image)), layout(program), module_(output), resources_(read_function_resources(image)) {
  add_import(module_, variable_base_name);
  site_indices_[""] = 0;
  sites_.push_back(add_string(""));
}

// To compile a kernel by itself costs two more processes, so the smallest kernels stay with their image.
std::set<const ptx::Function *> ProgramTranslator::choose_deferred_kernels() const {
  constexpr std::size_t instructions_at_once = 4000;
  std::vector<const ptx::Function *> kernels;
  for (const ptx::Symbol symbol : layout.functions)
    if (symbol.function->is_kernel)
      kernels.push_back(symbol.function);
  std::ranges::stable_sort(kernels, {},
                           [](const ptx::Function *kernel) { return kernel->instructions.size(); });
  std::set<const ptx::Function *> deferred;
  std::size_t instructions = 0;
  for (const ptx::Function *kernel : kernels) {
    instructions += kernel->instructions.size();
    if (instructions > instructions_at_once)
      deferred.insert(kernel);
  }
  return deferred;
}

void ProgramTranslator::translate() {
  const std::set<const ptx::Function *> deferred = choose_deferred_kernels();
  llvm::Constant *none = llvm::ConstantPointerNull::get(llvm::PointerType::getUnqual(module_.getContext()));
  for (const ptx::Symbol symbol : layout.functions) {
    indices_[symbol.function] = routines_.size();
    routines_.push_back(deferred.contains(symbol.function) ? none
                                                           : declare_routine(module_, *symbol.function));
  }
  for (const auto &[symbol, routine] : llvm::zip(layout.functions, routines_)) {
    if (routine == none)
      defer(symbol);
    else
      FunctionTranslator(*this, symbol, *llvm::cast<llvm::Function>(routine)).translate();
  }
  describe();
}

void ProgramTranslator::defer(ptx::Symbol kernel) {
  llvm::Module own("kernel", module_.getContext());
  own.setTargetTriple(module_.getTargetTriple());
  own.setDataLayout(module_.getDataLayout());
  llvm::Function *routine = declare_routine(own, *kernel.function);
  export_description(own, {routine, add_import(own, variable_base_name), add_import(own, routines_name)});
  FunctionTranslator(*this, kernel, *routine).translate();
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(own, stream);
  bitcode_[kernel.function] = {add_string(bitcode), bitcode.size()};
}

llvm::Value *ProgramTranslator::variable_base(FunctionTranslator &user) {
  llvm::GlobalVariable *import = user.GetInsertBlock()->getModule()->getNamedGlobal(variable_base_name);
  return user.never_changes(user.CreateLoad(user.getInt64Ty(), import));
}

llvm::Value *ProgramTranslator::address_of(FunctionTranslator &user, const ptx::Function &function) const {
  const u64 index = indices_.at(&function);
  llvm::GlobalVariable *import = user.GetInsertBlock()->getModule()->getNamedGlobal(routines_name);
  if (import == nullptr)
    return routines_[index];
  llvm::Type *pointer = user.getPtrTy();
  llvm::Value *table = user.never_changes(user.CreateLoad(pointer, import));
  return user.never_changes(user.CreateLoad(pointer, user.CreateConstGEP1_64(pointer, table, index)));
}

FunctionResources ProgramTranslator::resources_of(const ptx::Function &function) const {
  const auto found = resources_.find(function.name);
  return found != resources_.end() ? found->second : FunctionResources{};
}

u64 ProgramTranslator::site_of(const ptx::Module &home, ptx::Line line) {
  const auto [site, is_new] = site_indices_.try_emplace(ptx::describe_user_line(home, line), sites_.size());
  if (is_new)
    sites_.push_back(add_string(site->first));
  return site->second;
}

u64 ProgramTranslator::add_string(std::string_view text) {
  const u64 offset = strings_.size();
  strings_.append(text).push_back('\0');
  return offset;
}

llvm::Constant *ProgramTranslator::table_at(llvm::Constant *array, u64 size) {
  auto *data = new llvm::GlobalVariable(module_, array->getType(), /*isConstant=*/true,
                                        llvm::GlobalValue::PrivateLinkage, array);
  data->setAlignment(llvm::Align(alignof(u64)));
  return llvm::ConstantStruct::getAnon({data, word(module_, size)});
}

template <class T> llvm::Constant *ProgramTranslator::table_of(std::span<const T> rows) {
  return table_at(
      llvm::ConstantDataArray::getString(module_.getContext(), as_text(std::as_bytes(rows)), false),
      rows.size());
}

std::vector<Description::Kernel> ProgramTranslator::describe_kernels() {
  std::vector<Description::Kernel> kernels;
  for (const ptx::Symbol symbol : layout.functions) {
    const ptx::Function &kernel = *symbol.function;
    if (!kernel.is_kernel)
      continue;
    const FunctionResources resources = resources_of(kernel);
    const Range bitcode = bitcode_[&kernel];
    kernels.push_back({add_string(kernel.name), indices_.at(&kernel), packed_size(kernel, kernel.parameters),
                       can_run_rows(kernel), kernel.max_threads, kernel.required_threads,
                       layout.shared_bytes(kernel), resources.registers, resources.stack, resources.shared,
                       bitcode.begin, bitcode.size});
  }
  return kernels;
}

std::vector<Description::Variable> ProgramTranslator::describe_variables() {
  std::vector<Description::Variable> variables;
  for (const ptx::Symbol symbol : layout.variables) {
    const ptx::Variable &variable = *symbol.variable;
    variables.push_back({add_string(variable.name), layout.offset_of(variable), variable.size,
                         add_string(variable.initial_bytes), variable.initial_bytes.size()});
  }
  return variables;
}

std::vector<Description::Relocation> ProgramTranslator::describe_relocations() const {
  std::vector<Description::Relocation> relocations;
  for (const ptx::Symbol symbol : layout.variables)
    for (const ptx::Relocation &relocation : symbol.variable->relocations) {
      const ptx::Symbol target = program.find(*symbol.module, relocation.symbol);
      if (!target || (target.variable != nullptr && target.variable->space == ptx::Space::shared))
        fail("'{}' holds the address of '{}', which has no PTX", symbol.variable->name, relocation.symbol);
      const bool is_function = target.function != nullptr;
      relocations.push_back({layout.offset_of(*symbol.variable) + relocation.offset, is_function,
                             is_function ? indices_.at(target.function)
                                         : layout.offset_of(*target.variable) + relocation.addend,
                             relocation.shift, relocation.size});
    }
  return relocations;
}

void ProgramTranslator::describe() {
  llvm::Constant *variable_base = module_.getNamedGlobal(variable_base_name);
  llvm::Constant *routines =
      llvm::ConstantArray::get(llvm::ArrayType::get(variable_base->getType(), routines_.size()), routines_);
  // A braced list is evaluated in order, so all strings have been added before their table is made.
  export_description(module_, {table_of<Description::Kernel>(describe_kernels()),
                               table_of<Description::Variable>(describe_variables()),
                               table_of<Description::Relocation>(describe_relocations()),
                               table_at(routines, routines_.size()), table_of<u64>(sites_),
                               table_of<char>(strings_), word(module_, layout.variable_bytes),
                               word(module_, prints), word(module_, allocates), variable_base});
}

} // namespace ferry::sim
