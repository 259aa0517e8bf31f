// Offloads `do concurrent`, in place of flang's own pass. That one shares variables which each iteration
// needs for itself, confuses the operators of reductions, and cannot pass many kinds of variable.
#include "compiler/flang/accesses.h"
#include "compiler/flang/concurrent/iteration.h"
#include "compiler/flang/global_arguments.h"
#include "compiler/flang/kernel_arguments.h"

#include <deque>

namespace ferry::fortran {
namespace {

/// Runs one loop as `target teams distribute parallel do` or, on the host, as `parallel do`.
class Offload {
public:
  Offload(fir::DoConcurrentOp loop, bool uses_device)
      : loop_(loop), uses_device_(uses_device), builder_(loop), inputs_(isolate_loop(loop)) {
    llvm::for_each(inputs_.values, [this](Value input) { check_input(input); });
    facts_ = analyze_loop(loop, inputs_);
    llvm::for_each(inputs_.values, [this](Value input) { refuse_lost_association(input); });
    fir::DoConcurrentLoopOp nest = nest_of(loop);
    bounds_ = nest->getOperands().take_front(nest.getNumControlOperands());
  }

  void run() {
    const bool is_serial = warn_of_carried_variables();
    builder_.setInsertionPoint(loop_);
    for (const Value input : inputs_.values)
      describe_input(input);
    const Values narrow_bounds = narrow_to_index_types();
    // This marks the loop's place.
    mlir::Operation *end = builder_.index(0).getDefiningOp();
    body_ = outline_loop(loop_, inputs_);
    builder_.setInsertionPoint(end);
    // In device code a target construct does nothing. A kernel that calls this procedure runs the whole loop
    // itself.
    if (is_for_device(builder_.getModule()))
      write_whole_call();
    if (uses_device_)
      begin_target();
    if (is_serial)
      write_call(llvm::map_to_vector(bounds_, [this](Value bound) { return pass(bound); }));
    else
      write_nest(narrow_bounds);
  }

private:
  void check_input(Value input) const {
    const mlir::Type type = input.getType();
    const mlir::Type element = is_variable(input) ? element_of(type) : type;
    const auto is_described = [&] {
      return llvm::isa<fir::BoxCharType, fir::BaseBoxType>(fir::unwrapRefType(type)) ||
             !fir::hasDynamicSize(fir::unwrapRefType(type));
    };
    if (fir::isUnlimitedPolymorphicType(type))
      refuse(loop_, "this 'do concurrent' needs the dynamic type of '" + name_of(input) + "'",
             "put the loop inside 'select type'");
    if (!(fir::isa_trivial(element) || fir::isa_char(element) || fir::isa_derived(element)) ||
        !is_described() || fir::isRecordWithTypeParameters(element))
      refuse(loop_, "this 'do concurrent' cannot be given '" + name_of(input) + "'",
             "a kernel can call no dummy procedure or procedure pointer, and needs the shape and type of "
             "each variable");
  }

  void refuse_lost_association(Value input) const {
    if (facts_.localities.lookup(input).is_result && fir::isPointerType(input.getType()))
      refuse(loop_, "this 'do concurrent' associates '" + name_of(input) + "' for the code after it",
             "record the index in the loop, and associate the pointer afterwards");
  }

  bool warn_of_carried_variables() {
    const auto *carried = llvm::find_if(inputs_.values, [this](Value input) {
      return facts_.localities.lookup(input).kind == Locality::carried;
    });
    if (carried == inputs_.values.end())
      return false;
    const std::string name = name_of(*carried);
    // The GPU would allocate components that the host could neither read nor free.
    if (has_allocatables(element_of(carried->getType())) &&
        llvm::any_of(list_accesses(*carried, loop_), [](const Access &access) {
          return access.kind == Access::redefinition ||
                 (access.kind == Access::write && has_allocatables(element_of(access.address.getType())));
        }))
      refuse(loop_, "each iteration of this 'do concurrent' may allocate the components of '" + name + "'",
             "declare it in a 'block' inside the loop");
    warn(loop_, "this 'do concurrent' runs on one thread, as its iterations would race on '" + name + "'",
         "name it in 'local' or 'reduce', or give each iteration elements of its own");
    // In order, the iterations need no copies.
    for (auto &[variable, locality] : facts_.localities)
      if (locality.is_kept)
        locality.kind = Locality::redefined;
      else if (locality.kind != Locality::unused && locality.kind != Locality::read &&
               locality.kind != Locality::redefined)
        locality.kind = Locality::shared;
    return true;
  }

  /// A component or a `declare target` variable may be newer on the device, so only a plain scalar goes by
  /// value.
  void describe_input(Value input) {
    const Locality locality = facts_.localities.lookup(input);
    const bool may_be_absent = inputs_.may_be_absent.contains(input);
    const bool keeps_value = locality.kind == Locality::read || locality.kind == Locality::copied ||
                             locality.kind == Locality::unused;
    if (!is_variable(input)) {
      numbers_[input] = input;
    } else if (keeps_value && !may_be_absent && input.getDefiningOp<hlfir::DeclareOp>() &&
               !is_declared_for_device(input) && fir::isa_trivial(fir::unwrapRefType(input.getType()))) {
      numbers_[input] = builder_.load(input);
    } else {
      const Value nothing =
          locality.starts_undefined ? builder_.make<fir::AbsentOp>(input.getType()) : Value();
      Storage &storage = storages_[input] =
          take_apart(builder_, nothing ? nothing : input, may_be_absent || nothing);
      if (!inputs_.must_seem_absent.contains(input))
        storage.is_present = {};
      if (locality.kind == Locality::unused)
        storage.size = builder_.index(0);
    }
  }

  Values narrow_to_index_types() {
    const unsigned bits = count_index_bits(nest_of(loop_));
    return llvm::map_to_vector(
        bounds_, [&](Value bound) { return builder_.cast(builder_.getIntegerType(bits), bound); });
  }

  void begin_target() {
    using Flags = omp::ClauseMapFlags;
    target_ = builder_.make<omp::TargetOp>(omp::TargetOperands());
    target_->setDiscardableAttr(concurrent_mark, builder_.getUnitAttr());
    arguments_.emplace(target_);
    begin_region(target_);
    for (auto &[input, storage] : storages_) {
      const Locality locality = facts_.localities.lookup(input);
      const bool changes = locality.kind == Locality::shared || locality.kind == Locality::reduced ||
                           locality.kind == Locality::merged || locality.kind == Locality::merged_if_small ||
                           locality.is_kept ||
                           (locality.kind == Locality::redefined && fir::isPointerType(input.getType()));
      Flags flags = changes ? Flags::to | Flags::from : Flags::to;
      // See runtime/abi/host_loops.h.
      if (locality.kind != Locality::unused && is_assumed_size(input.getDefiningOp<hlfir::DeclareOp>()))
        flags = flags | Flags::ompx_hold;
      addresses_[input] = arguments_->map(storage, input.getType(), flags, name_of(input));
      if (locality.follows_pointers)
        arguments_->show_descriptor(storage, input.getType(), Flags::close | Flags::always, name_of(input));
      if (locality.reallocation != Reallocation::none)
        arguments_->show_descriptor(
            storage, input.getType(),
            locality.reallocation == Reallocation::certain ? Flags::close | Flags::ompx_hold : Flags::close,
            name_of(input));
    }
  }

  /// Goes on in the construct's region, before its end.
  void begin_region(mlir::Operation *construct) {
    builder_.createBlock(&construct->getRegion(0));
    if (!llvm::isa<omp::LoopWrapperInterface>(construct))
      builder_.setInsertionPoint(builder_.make<omp::TerminatorOp>());
  }

  Value pass(Value number) { return arguments_ ? arguments_->pass(builder_, number) : number; }

  Storage find_storage(Value input) {
    return arguments_ ? arguments_->pass(builder_, storages_[input], addresses_[input]) : storages_[input];
  }

  /// An array is reduced as a list of all its elements.
  Value make_reduction_item(Value input) {
    const Storage storage = find_storage(input);
    const mlir::Type element = element_of(input.getType());
    if (storage.extents.empty())
      return builder_.cast(builder_.getRefType(element), storage.address);
    const auto size =
        find_fixed_size(builder_.getModule(), hlfir::getFortranElementOrSequenceType(input.getType()));
    const std::int64_t known = size ? *size / find_fixed_size(builder_.getModule(), element).value()
                                    : fir::SequenceType::getUnknownExtent();
    const Storage list{.address = advance(builder_, storage.address, storage.offset),
                       .lower_bounds = {builder_.index(1)},
                       .extents = {builder_.make<arith::DivUIOp>(storage.size, storage.element_size)}};
    return put_together(
        builder_, builder_.getRefType(fir::BoxType::get(fir::SequenceType::get({known}, element))), list);
  }

  /// Makes a construct with the reductions, and has `items_` name its private copies.
  template <class Construct, class Clauses> Construct begin_reducing() {
    Clauses clauses;
    for (const auto &[input, item] : items_) {
      const bool is_list = has_mutable_descriptor(item.getType());
      clauses.reductionVars.push_back(item);
      clauses.reductionByref.push_back(is_list);
      clauses.reductionSyms.push_back(mlir::SymbolRefAttr::get(
          declare_reduction(builder_, facts_.localities[input].combiner,
                            is_list ? item.getType() : fir::unwrapRefType(item.getType()))));
    }
    auto construct = builder_.make<Construct>(clauses);
    begin_region(construct);
    for (auto &[input, item] : items_)
      item = construct.getRegion().addArgument(item.getType(), builder_.place);
    return construct;
  }

  void write_nest(const Values &bounds) {
    const unsigned count = facts_.order.size();
    omp::LoopNestOperands clauses;
    clauses.collapseNumLoops = builder_.getI64IntegerAttr(count);
    clauses.loopInclusive = builder_.getUnitAttr();
    Values on_host;
    for (const auto &[kind, list] :
         llvm::enumerate(std::array{&clauses.loopLowerBounds, &clauses.loopUpperBounds, &clauses.loopSteps}))
      for (const unsigned index : facts_.order)
        list->push_back(pass(on_host.emplace_back(bounds[kind * count + index])));
    for (const Value input : inputs_.values)
      if (facts_.localities.lookup(input).kind == Locality::reduced)
        items_[input] = make_reduction_item(input);

    if (uses_device_)
      begin_reducing<omp::TeamsOp, omp::TeamsOperands>();
    auto parallel = builder_.make<omp::ParallelOp>(omp::ParallelOperands());
    parallel.setComposite(uses_device_);
    begin_region(parallel);
    if (uses_device_) {
      auto distribute = builder_.make<omp::DistributeOp>(omp::DistributeOperands());
      distribute.setComposite(true);
      begin_region(distribute);
    }
    begin_reducing<omp::WsloopOp, omp::WsloopOperands>().setComposite(uses_device_);
    auto nest = builder_.make<omp::LoopNestOp>(clauses);
    builder_.createBlock(&nest.getRegion());
    builder_.setInsertionPoint(builder_.make<omp::YieldOp>());
    Values one_iteration(3 * count, builder_.index(1));
    for (const unsigned index : facts_.order) {
      one_iteration[index] =
          builder_.as_index(nest.getRegion().addArgument(bounds.front().getType(), builder_.place));
      one_iteration[count + index] = one_iteration[index];
    }
    write_call(one_iteration);
    if (uses_device_ && !is_for_device(builder_.getModule()))
      tell_host_of_bounds(nest, on_host);
  }

  /// The host chooses the grid by the number of iterations.
  void tell_host_of_bounds(omp::LoopNestOp nest, const Values &bounds) {
    if (!omp::bitEnumContainsAny(omp::TargetOp::getKernelExecFlags(target_.getInnermostCapturedOmpOp()),
                                 omp::TargetRegionFlags::trip_count))
      return;
    for (const auto &[place, bound] : llvm::enumerate(bounds)) {
      target_.getHostEvalVarsMutable().append(bound);
      nest->setOperand(place, target_.getRegion().insertArgument(place, bound.getType(), builder_.place));
    }
  }

  void write_whole_call() {
    Values arguments = bounds_;
    for (const Value input : inputs_.values) {
      const bool needs_stand_in =
          inputs_.may_be_absent.contains(input) && !inputs_.must_seem_absent.contains(input);
      arguments.push_back(needs_stand_in ? put_together(builder_, input.getType(), storages_[input]) : input);
    }
    builder_.make<fir::CallOp>(body_, arguments);
  }

  void write_call(Values arguments) {
    IterationCopies copies(builder_);
    for (const Value input : inputs_.values) {
      if (const Value number = pass(numbers_.lookup(input))) {
        arguments.push_back(is_variable(input) ? builder_.variable(number.getType()) : number);
        if (is_variable(input))
          builder_.store(number, arguments.back());
        arguments.back() =
            builder_.createConvertWithVolatileCast(builder_.place, input.getType(), arguments.back());
        continue;
      }
      Storage storage = find_storage(input);
      const Value item = items_.lookup(input);
      if (item && has_mutable_descriptor(item.getType()))
        storage.address = advance(builder_, builder_.make<fir::BoxAddrOp>(builder_.load(item)),
                                  builder_.make<arith::SubIOp>(builder_.index(0), storage.offset));
      else if (item)
        storage.address = item;
      arguments.push_back(copies.add(input.getType(), storage, facts_.localities.lookup(input)));
    }
    builder_.make<fir::CallOp>(body_, arguments).setInlineAttr(fir::FortranInlineEnum::always_inline);
    copies.finish();
  }

  fir::DoConcurrentOp loop_;
  const bool uses_device_;
  FirBuilder builder_;
  const LoopInputs inputs_;
  LoopFacts facts_;
  /// The first values, the last values and the steps.
  Values bounds_;
  /// Each input is in one of these two, as the host has it.
  llvm::DenseMap<Value, Value> numbers_;
  llvm::MapVector<Value, Storage> storages_;
  omp::TargetOp target_;
  std::optional<KernelArguments> arguments_;
  llvm::DenseMap<Value, Value> addresses_;
  llvm::MapVector<Value, Value> items_;
  mlir::func::FuncOp body_;
};

/// A loop in another, or in a target region, runs on the thread that meets it.
llvm::SmallVector<fir::DoConcurrentOp> list_outer_loops(mlir::ModuleOp module) {
  llvm::SmallVector<fir::DoConcurrentOp> loops;
  module.walk([&loops](fir::DoConcurrentOp loop) {
    if (!loop->getParentOfType<fir::DoConcurrentOp>() && !loop->getParentOfType<omp::TargetOp>())
      loops.push_back(loop);
  });
  return loops;
}

} // namespace

void offload_concurrent_loops(mlir::ModuleOp module, bool uses_device) {
  if (!uses_device && is_for_device(module))
    return;
  for (const mlir::func::FuncOp function : module.getOps<mlir::func::FuncOp>())
    restore_concurrent_loops(function);
  if (uses_device) {
    GlobalArguments globals(module);
    for (const fir::DoConcurrentOp loop : list_outer_loops(module))
      globals.pass_in(loop, [](hlfir::DeclareOp global, bool) { return global.getOriginalBase(); });
  }
  // The analysis of each loop looks at the others, so all are analysed before any is moved.
  std::deque<Offload> offloads;
  for (const fir::DoConcurrentOp loop : list_outer_loops(module))
    offloads.emplace_back(loop, uses_device);
  for (Offload &offload : offloads)
    offload.run();
  // Flang's recipes are of no use: `min`, `max`, `iand`, `ior` and `ieor` all get that of the first in the
  // file.
  module.walk(drop_reduce_clauses);
  for (fir::DeclareReductionOp recipe : llvm::to_vector(module.getOps<fir::DeclareReductionOp>()))
    recipe.erase();
  if (is_for_device(module))
    share_inner_loops(module);
}

} // namespace ferry::fortran
