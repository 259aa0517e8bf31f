// Notes what each kernel does with its parameters, and writes the preloaded versions. See
// include/contract/preloads.h.
#include "compiler/passes/analysis/kernel_facts.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/optimize/kernel_copies.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "include/contract/preloads.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Local.h>
#include <map>

namespace ferry::passes {
namespace {

using contract::ParameterUse;

bool only_keeps_alive(const llvm::User &list) {
  return llvm::all_of(list.users(),
                      [](const llvm::User *user) { return user->getName().starts_with("llvm."); });
}

ParameterUse classify(const llvm::Use &use) {
  const llvm::User *user = use.getUser();
  if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(user))
    return load->isSimple() ? ParameterUse::read : ParameterUse::written;
  if (llvm::isa<llvm::StoreInst>(user))
    return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex() ? ParameterUse::written
                                                                           : ParameterUse::captured;
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user))
    return use.getOperandNo() == 0 ? ParameterUse::written : ParameterUse::captured;
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(user);
      call != nullptr && call->isArgOperand(&use) && call->doesNotCapture(use.getOperandNo()))
    return call->onlyReadsMemory(use.getOperandNo()) ? ParameterUse::read : ParameterUse::written;
  const bool is_harmless =
      llvm::isa<llvm::ICmpInst>(user) ||
      (llvm::isa<llvm::PtrToIntInst>(user) && llvm::all_of(user->users(), llvm::IsaPred<llvm::ICmpInst>)) ||
      (llvm::isa<llvm::ConstantArray>(user) && only_keeps_alive(*user));
  return is_harmless ? ParameterUse::read : ParameterUse::captured;
}

/// For a parameter, or for a variable in the whole image.
ParameterUse find_use(const llvm::Value &object) {
  ParameterUse most = ParameterUse::read;
  llvm::SetVector<const llvm::Value *> addresses;
  addresses.insert(&object);
  for (std::size_t next = 0; next < addresses.size(); ++next)
    for (const llvm::Use &use : addresses[next]->uses())
      if (llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator, llvm::PHINode, llvm::SelectInst>(
              use.getUser()))
        addresses.insert(use.getUser());
      else
        most = std::max(most, classify(use));
  return most;
}

/// By an atomic or volatile read, a kernel could learn that memory has changed since its launch.
bool may_see_changes(const llvm::Function &function) {
  return !function.hasFnAttribute(attribute::runtime) &&
         llvm::any_of(llvm::instructions(function), [](const llvm::Instruction &instruction) {
           if ((!instruction.isAtomic() && !instruction.isVolatile()) || instruction.use_empty())
             return false;
           const llvm::Value *object = llvm::getUnderlyingObject(instruction.getOperand(0), /*MaxLookup=*/0);
           const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(object);
           const bool is_runtimes =
               variable != nullptr
                   ? variable->hasAttribute(attribute::runtime) || variable->getAddressSpace() == shared_space
                   : is_kernel(*instruction.getFunction()) && object == instruction.getFunction()->getArg(0);
           return !is_runtimes;
         });
}

class Preloading {
public:
  explicit Preloading(llvm::Module &module) : graph_(module) {
    seeing_changes_ = graph_.reaching([this](const llvm::Function &function) {
      return may_see_changes(function) || function.hasOptNone() || graph_.makes_foreign_call(function);
    });
  }

  void run(llvm::Function &kernel) {
    llvm::SmallVector<ParameterUse> uses;
    for (const llvm::Argument &parameter : kernel.args())
      uses.push_back(parameter.getType()->isPointerTy() ? find_use(parameter) : ParameterUse::captured);
    if (!seeing_changes_.contains(&kernel) && !kernel.hasFnAttribute(attribute::flushes) &&
        !list_loads(kernel).empty())
      write_version(kernel, uses);
    const llvm::ArrayRef bytes(reinterpret_cast<const std::uint8_t *>(uses.data()), uses.size());
    add_host_visible(*kernel.getParent(), kernel.getName() + contract::parameter_uses_suffix,
                     llvm::ConstantDataArray::get(kernel.getContext(), bytes));
  }

private:
  struct Load {
    llvm::LoadInst *instruction;
    unsigned offset;
  };
  using LoadsBySource = llvm::MapVector<llvm::Value *, llvm::SmallVector<Load>>;

  /// The host alone can change such a variable, if it has a counterpart there.
  bool is_source(llvm::Value &object) {
    const auto *parameter = llvm::dyn_cast<llvm::Argument>(&object);
    const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&object);
    const bool is_known = parameter != nullptr
                              ? parameter->getArgNo() != 0
                              : variable != nullptr && !has_unseen_code() && !variable->hasLocalLinkage() &&
                                    !variable->isDeclaration() && !variable->isConstant() &&
                                    variable->getAddressSpace() != shared_space &&
                                    !variable->getName().starts_with("__");
    if (!is_known)
      return false;
    const auto [known, is_new] = is_only_read_.try_emplace(&object);
    if (is_new)
      known->second = find_use(object) == ParameterUse::read;
    return known->second;
  }

  /// The loads from which the kernel computes its loops' bounds.
  static llvm::SetVector<const llvm::Value *> list_sources_of_bounds(llvm::Function &kernel) {
    llvm::SetVector<const llvm::Value *> sources;
    for (const llvm::CallInst *need : calls_in(kernel, query::loop_needs))
      sources.insert(need->getArgOperand(1));
    for (const llvm::CallInst *level : calls_in(kernel, query::first_iteration))
      sources.insert(level->getArgOperand(0));
    for (std::size_t next = 0; next < sources.size(); ++next)
      if (const auto *step = llvm::dyn_cast<llvm::Instruction>(sources[next]);
          step != nullptr && !llvm::isa<llvm::LoadInst>(step))
        sources.insert(step->value_op_begin(), step->value_op_end());
    return sources;
  }

  /// Each source is one more that the host must know, so only those with an address or a bound count.
  LoadsBySource list_loads(llvm::Function &kernel) {
    const llvm::DataLayout &layout = kernel.getDataLayout();
    LoadsBySource loads;
    for (llvm::LoadInst *load : list_all<llvm::LoadInst>(kernel)) {
      llvm::Type *type = load->getType();
      llvm::APInt offset(64, 0);
      llvm::Value *source = load->getPointerOperand()->stripAndAccumulateConstantOffsets(
          layout, offset, /*AllowNonInbounds=*/true);
      const bool fits = type == llvm::PointerType::get(type->getContext(), 0) ||
                        ((type->isIntegerTy() || type->isFloatingPointTy()) &&
                         layout.getTypeStoreSize(type) <= sizeof(std::uint64_t));
      if (fits && offset.ult(contract::largest_preloaded_object - sizeof(std::uint64_t)) &&
          is_source(*source))
        loads[source].push_back({load, static_cast<unsigned>(offset.getZExtValue())});
    }
    const auto bounds = list_sources_of_bounds(kernel);
    const auto matters = [&bounds](const LoadsBySource::value_type &entry) {
      return llvm::any_of(entry.second, [&bounds](const Load &load) {
        return load.instruction->getType()->isPointerTy() || bounds.contains(load.instruction);
      });
    };
    if (llvm::none_of(loads, matters))
      return {};
    loads.remove_if([&](const LoadsBySource::value_type &entry) {
      const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(entry.first);
      return !matters(entry) && (variable == nullptr || variable->getValueType()->isAggregateType());
    });
    return loads;
  }

  void write_version(llvm::Function &kernel, llvm::MutableArrayRef<ParameterUse> uses) {
    // The parameters of a kernel have 4 KiB, and later passes add theirs.
    constexpr std::size_t most_parameters = 470;
    llvm::Function &copy = copy_kernel(kernel, contract::preloaded_suffix, graph_);
    llvm::SmallVector<unsigned> record;
    llvm::SmallVector<llvm::Type *> types;
    llvm::SmallVector<std::pair<llvm::LoadInst *, unsigned>> replaced;
    std::string names;
    unsigned next_variable = kernel.arg_size();
    for (const auto &[source, loads] : list_loads(copy)) {
      const auto *parameter = llvm::dyn_cast<llvm::Argument>(source);
      const unsigned number = parameter != nullptr ? parameter->getArgNo() : next_variable++;
      if (parameter == nullptr)
        names += source->getName().str() + '\0';
      std::map<std::pair<unsigned, llvm::Type *>, unsigned> places;
      for (const auto &[load, offset] : loads) {
        llvm::Type *type = load->getType();
        const std::size_t place = kernel.arg_size() + types.size();
        if (!places.contains({offset, type}) && place < most_parameters) {
          places[{offset, type}] = place;
          types.push_back(type->isPointerTy() ? type : llvm::Type::getInt64Ty(kernel.getContext()));
          record.append(
              {number, offset, static_cast<unsigned>(kernel.getDataLayout().getTypeStoreSize(type))});
        }
        if (places.contains({offset, type}))
          replaced.emplace_back(load, places[{offset, type}]);
      }
    }
    const auto of_copy = llvm::to_vector(llvm::make_pointer_range(copy.args()));
    llvm::Function &version = replace_with_wider_kernel(copy, types);
    for (const llvm::Value *parameter : of_copy)
      is_only_read_.erase(parameter);
    version.addFnAttr(attribute::preloaded);
    write_kernel_facts(version, read_kernel_facts(kernel));
    for (const auto &[load, place] : replaced)
      take_from_parameter(*load, *version.getArg(place));
    for (const auto &[place, use] : llvm::enumerate(uses))
      if (use == ParameterUse::read && version.getArg(place)->use_empty())
        use = ParameterUse::preloaded;
    llvm::Module &module = *kernel.getParent();
    add_host_visible(module, kernel.getName() + contract::preloads_suffix,
                     llvm::ConstantDataArray::get(module.getContext(), llvm::ArrayRef(record)));
    if (!names.empty())
      add_host_visible(module, kernel.getName() + contract::preloaded_variables_suffix,
                       llvm::ConstantDataArray::getString(module.getContext(), names, /*AddNull=*/false));
  }

  static void take_from_parameter(llvm::LoadInst &load, llvm::Argument &parameter) {
    llvm::IRBuilder<> builder(&load);
    llvm::Value *value = &parameter;
    if (!load.getType()->isPointerTy())
      value = builder.CreateBitCast(
          builder.CreateTrunc(value, builder.getIntNTy(load.getType()->getPrimitiveSizeInBits())),
          load.getType());
    load.replaceAllUsesWith(value);
    llvm::RecursivelyDeleteTriviallyDeadInstructions(&load);
  }

  const CallGraph graph_;
  Functions seeing_changes_;
  llvm::DenseMap<const llvm::Value *, bool> is_only_read_;
};

} // namespace

bool preload_arguments(llvm::Module &module) {
  if (is_built_without_lto())
    return false;
  Preloading preloading(module);
  for (llvm::Function *kernel : list_kernels(module))
    if (!kernel->arg_empty())
      preloading.run(*kernel);
  return true;
}

} // namespace ferry::passes
