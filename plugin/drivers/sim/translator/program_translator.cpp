#include "plugin/drivers/sim/translator/program_translator.h"

#include "plugin/drivers/sim/translator/function_translator.h"
#include "support/ptx/attached_ptx.h"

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

} // namespace

ProgramTranslator::ProgramTranslator(Bytes image, llvm::Module &output)
    : program(ptx_of(image)), layout(program), module(output),
      variable_base(new llvm::GlobalVariable(module, word(module, 0)->getType(), /*isConstant=*/false,
                                             llvm::GlobalValue::InternalLinkage, word(module, 0),
                                             "variable_base")) {
  resources_ = read_function_resources(image);
  site_indices_[""] = 0;
  sites_.push_back(add_string(""));
}

void ProgramTranslator::translate() {
  for (const ptx::Symbol symbol : layout.functions) {
    indices_[symbol.function] = routines_.size();
    // The prefix keeps a program's own `memcpy` or `fma` apart from the ones that the back end calls.
    llvm::Function *routine =
        llvm::Function::Create(routine_type(module.getContext()), llvm::GlobalValue::InternalLinkage,
                               "gpu." + llvm::Twine(symbol.function->name), module);
    routine->setDoesNotThrow();
    // These attributes let the optimiser read the thread's fields and a kernel's parameters ahead of a loop.
    routine->addDereferenceableParamAttr(0, sizeof(Thread));
    routine->addParamAttr(
        0, llvm::Attribute::getWithAlignment(module.getContext(), llvm::Align(alignof(Thread))));
    if (const u64 size = packed_size(*symbol.function, symbol.function->parameters);
        size != 0 && symbol.function->is_kernel)
      routine->addDereferenceableParamAttr(2, size);
    routines_.push_back(routine);
  }
  for (const ptx::Symbol symbol : layout.functions)
    FunctionTranslator(*this, symbol).translate();
  describe();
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
  auto *data = new llvm::GlobalVariable(module, array->getType(), /*isConstant=*/true,
                                        llvm::GlobalValue::PrivateLinkage, array);
  data->setAlignment(llvm::Align(alignof(u64)));
  return llvm::ConstantStruct::getAnon({data, word(module, size)});
}

template <class T> llvm::Constant *ProgramTranslator::table_of(std::span<const T> rows) {
  return table_at(
      llvm::ConstantDataArray::getString(module.getContext(), as_text(std::as_bytes(rows)), false),
      rows.size());
}

std::vector<Description::Kernel> ProgramTranslator::describe_kernels() {
  std::vector<Description::Kernel> kernels;
  for (const ptx::Symbol symbol : layout.functions) {
    const ptx::Function &kernel = *symbol.function;
    if (!kernel.is_kernel)
      continue;
    const FunctionResources resources = resources_of(kernel);
    kernels.push_back({add_string(kernel.name), indices_.at(&kernel), packed_size(kernel, kernel.parameters),
                       can_run_rows(kernel), kernel.max_threads, kernel.required_threads,
                       layout.shared_bytes(kernel), resources.registers, resources.stack, resources.shared});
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
  const std::vector<llvm::Constant *> routines(routines_.begin(), routines_.end());
  llvm::Constant *routine_array =
      llvm::ConstantArray::get(llvm::ArrayType::get(variable_base->getType(), routines.size()), routines);
  // A braced list is evaluated in order, so all strings have been added before their table is made.
  llvm::Constant *description = llvm::ConstantStruct::getAnon(
      {table_of<Description::Kernel>(describe_kernels()),
       table_of<Description::Variable>(describe_variables()),
       table_of<Description::Relocation>(describe_relocations()), table_at(routine_array, routines.size()),
       table_of<u64>(sites_), table_of<char>(strings_), word(module, layout.variable_bytes),
       word(module, prints), word(module, allocates), variable_base});
  new llvm::GlobalVariable(module, description->getType(), /*isConstant=*/true,
                           llvm::GlobalValue::ExternalLinkage, description, description_symbol);
}

} // namespace ferry::sim
