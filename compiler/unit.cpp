// The record's first line is a JSON object. The signatures follow it.
#include "compiler/unit.h"

#include "include/contract/version.h"

#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/SourceMgr.h>

namespace ferry {
namespace {

llvm::StringRef find_unit_text(const llvm::Module &module) {
  if (const llvm::Function *carrier = find_carrier(module))
    return carrier->getFnAttribute(Unit::carrier_attribute).getValueAsString();
  const llvm::NamedMDNode *records = module.getNamedMetadata(Unit::metadata_name);
  if (records == nullptr || records->getNumOperands() != 1 || records->getOperand(0)->getNumOperands() != 1)
    return {};
  const auto *text = llvm::dyn_cast<llvm::MDString>(records->getOperand(0)->getOperand(0));
  return text != nullptr ? text->getString() : "";
}

} // namespace

llvm::Function *find_carrier(const llvm::Module &module) {
  for (const llvm::Function &function : module)
    if (function.getName().starts_with(Unit::carrier_name))
      return const_cast<llvm::Function *>(&function);
  return nullptr;
}

std::string Unit::format(llvm::StringRef signatures) const {
  const llvm::json::Value head = llvm::json::Object{{"version", contract::version},
                                                    {"id", id},
                                                    {"fortran", is_fortran},
                                                    {"device_code", has_device_code},
                                                    {"host_alone", is_for_host_alone},
                                                    {"llvm_runtime", uses_llvm_runtime},
                                                    {"static_variables", static_variables},
                                                    {"host_layouts", host_layouts},
                                                    {"own_layouts", own_layouts},
                                                    {"region_lines", llvm::json::Array(region_lines)}};
  return llvm::formatv("{0}\n{1}", head, signatures);
}

std::optional<Unit> read_unit(const llvm::Module &module) {
  const auto head = llvm::expectedToOptional(llvm::json::parse(find_unit_text(module).split('\n').first));
  if (!head)
    return std::nullopt;
  llvm::json::Path::Root root;
  llvm::json::ObjectMapper fields(*head, root);
  Unit unit;
  std::uint64_t version = 0;
  std::vector<std::uint64_t> lines;
  const bool is_read = fields && fields.map("version", version) && version == contract::version &&
                       fields.map("id", unit.id) && fields.mapOptional("fortran", unit.is_fortran) &&
                       fields.mapOptional("device_code", unit.has_device_code) &&
                       fields.mapOptional("host_alone", unit.is_for_host_alone) &&
                       fields.mapOptional("llvm_runtime", unit.uses_llvm_runtime) &&
                       fields.mapOptional("static_variables", unit.static_variables) &&
                       fields.mapOptional("host_layouts", unit.host_layouts) &&
                       fields.mapOptional("own_layouts", unit.own_layouts) &&
                       fields.mapOptional("region_lines", lines);
  unit.region_lines.insert(lines.begin(), lines.end());
  return is_read ? std::optional(unit) : std::nullopt;
}

void write_unit_text(llvm::Module &module, llvm::StringRef text) {
  llvm::LLVMContext &context = module.getContext();
  module.getOrInsertNamedMetadata(Unit::metadata_name)
      ->addOperand(llvm::MDNode::get(context, llvm::MDString::get(context, text)));
}

std::optional<HostUnit> read_host_unit(const std::string &path) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const std::unique_ptr<llvm::Module> module = llvm::getLazyIRFileModule(path, problem, context);
  const std::optional<Unit> unit = module != nullptr ? read_unit(*module) : std::nullopt;
  if (!unit)
    return std::nullopt;
  return HostUnit{*unit, find_unit_text(*module).split('\n').second.str()};
}

} // namespace ferry
