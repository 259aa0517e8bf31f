#include "compiler/flang/builder.h"

#include <mlir/Interfaces/DataLayoutInterfaces.h>

namespace ferry::fortran {
namespace {

/// LLVM keeps a function's source lines only if the function has a `DISubprogram` of its own.
mlir::Location place_of_new_function(mlir::Operation *within, mlir::Location line, mlir::StringAttr name) {
  for (mlir::Operation *outer = within; outer != nullptr; outer = outer->getParentOp())
    if (const auto place = outer->getLoc()->findInstanceOf<mlir::FusedLocWith<LLVM::DISubprogramAttr>>()) {
      const LLVM::DISubprogramAttr model = place.getMetadata();
      mlir::MLIRContext *context = model.getContext();
      return mlir::FusedLoc::get(
          context, {line},
          LLVM::DISubprogramAttr::get(context, mlir::DistinctAttr::create(mlir::UnitAttr::get(context)),
                                      model.getCompileUnit(), model.getFile(), name, name, model.getFile(),
                                      model.getLine(), model.getLine(), model.getSubprogramFlags(),
                                      model.getType(), {}, {}));
    }
  return line;
}

} // namespace

mlir::ArrayAttr with_element(mlir::ArrayAttr list, mlir::Attribute element) {
  llvm::SmallVector<mlir::Attribute> all;
  if (list)
    llvm::append_range(all, list);
  all.push_back(element);
  return mlir::ArrayAttr::get(element.getContext(), all);
}

std::optional<std::int64_t> constant_of(Value value) {
  // MLIR's matchers would miss flang's constants, as they know a trait by a compiler-dependent name.
  auto constant = value.getDefiningOp<LLVM::ConstantOp>();
  const auto number = constant ? llvm::dyn_cast<mlir::IntegerAttr>(constant.getValue()) : nullptr;
  return number ? number.getValue().trySExtValue() : std::nullopt;
}

Value Builder::number(std::int64_t value, unsigned bits) {
  return make<LLVM::ConstantOp>(getIntegerType(bits),
                                llvm::APInt(bits, value, /*isSigned=*/true, /*implicitTrunc=*/true));
}

Value Builder::resize(Value integer, unsigned bits) {
  const unsigned own = integer.getType().getIntOrFloatBitWidth();
  if (own == bits)
    return integer;
  if (own > bits)
    return make<LLVM::TruncOp>(getIntegerType(bits), integer);
  return make<LLVM::SExtOp>(getIntegerType(bits), integer);
}

Value Builder::variable(mlir::Type type) { return make<LLVM::AllocaOp>(pointer_type(), type, number(1)); }

Value Builder::element(mlir::Type type, Value first, Value index) {
  return make<LLVM::GEPOp>(pointer_type(), type, first, mlir::ValueRange(index));
}

std::uint64_t Builder::size_of(mlir::Type type) { return mlir::DataLayout(module()).getTypeSize(type); }

Value Builder::call(llvm::StringRef name, mlir::Type result, mlir::ValueRange arguments) {
  auto callee = module().lookupSymbol<LLVM::LLVMFuncOp>(name);
  if (!callee) {
    mlir::OpBuilder outside = mlir::OpBuilder::atBlockEnd(module().getBody());
    callee = LLVM::LLVMFuncOp::create(
        outside, getUnknownLoc(), name,
        LLVM::LLVMFunctionType::get(result ? result : LLVM::LLVMVoidType::get(getContext()),
                                    llvm::to_vector(arguments.getTypes())));
  }
  auto made = make<LLVM::CallOp>(callee, arguments);
  return result ? made.getResult() : Value();
}

LLVM::LLVMFuncOp Builder::add_function(llvm::StringRef purpose, mlir::Type result, mlir::TypeRange parameters,
                                       llvm::ArrayRef<llvm::StringRef> attributes) {
  mlir::Operation *within = getInsertionBlock()->getParentOp();
  auto outer = llvm::isa<LLVM::LLVMFuncOp>(within) ? llvm::cast<LLVM::LLVMFuncOp>(within)
                                                   : within->getParentOfType<LLVM::LLVMFuncOp>();
  const mlir::StringAttr name = getStringAttr(outer.getName() + "_" + purpose +
                                              llvm::Twine(module().getBody()->getOperations().size()));
  mlir::OpBuilder outside(outer);
  auto function = LLVM::LLVMFuncOp::create(
      outside, place_of_new_function(within, getLoc(), name), name,
      LLVM::LLVMFunctionType::get(result ? result : LLVM::LLVMVoidType::get(getContext()),
                                  llvm::to_vector(parameters)),
      LLVM::Linkage::Internal);
  function.setTargetCpuAttr(outer.getTargetCpuAttr());
  function.setTargetFeaturesAttr(outer.getTargetFeaturesAttr());
  llvm::SmallVector<mlir::Attribute> named;
  for (const llvm::StringRef attribute : attributes) {
    const auto [key, value] = attribute.split('=');
    named.push_back(value.empty() ? mlir::Attribute(getStringAttr(key)) : getStrArrayAttr({key, value}));
  }
  function.setPassthroughAttr(getArrayAttr(named));
  llvm::cast<omp::DeclareTargetInterface>(*function).setDeclareTarget(
      omp::DeclareTargetDeviceType::nohost, omp::DeclareTargetCaptureClause::to, /*automap=*/false);
  outside.setInsertionPointToStart(function.addEntryBlock(outside));
  LLVM::ReturnOp::create(outside, getLoc(), mlir::ValueRange());
  return function;
}

mlir::Block *Builder::split() {
  mlir::Block *before = getInsertionBlock();
  mlir::Block *after = before->splitBlock(getInsertionPoint());
  setInsertionPointToEnd(before);
  return after;
}

void Builder::when(Value condition, llvm::function_ref<void()> write_body) {
  mlir::Block *after = split();
  mlir::Block *body = new mlir::Block;
  body->insertBefore(after);
  make<LLVM::CondBrOp>(condition, body, after);
  setInsertionPointToEnd(body);
  setInsertionPoint(make<LLVM::BrOp>(after));
  write_body();
  setInsertionPointToStart(after);
}

void Builder::repeat(mlir::ValueRange start, llvm::function_ref<Value(mlir::ValueRange)> write_test,
                     WriteRound write_round) {
  mlir::Block *after = split();
  mlir::Block *test = new mlir::Block;
  mlir::Block *body = new mlir::Block;
  test->insertBefore(after);
  body->insertBefore(after);
  for (const Value value : start)
    test->addArgument(value.getType(), getLoc());
  make<LLVM::BrOp>(start, test);
  setInsertionPointToEnd(test);
  make<LLVM::CondBrOp>(write_test(test->getArguments()), body, after);
  setInsertionPointToEnd(body);
  auto way_back = make<LLVM::BrOp>(start, test);
  setInsertionPoint(way_back);
  way_back->setOperands(write_round(test->getArguments()));
  setInsertionPointToStart(after);
}

void Builder::count(Value first, Value end, Value step, llvm::function_ref<void(Value)> write_body) {
  repeat(
      first, [&](mlir::ValueRange now) { return compare(LLVM::ICmpPredicate::ult, now[0], end); },
      [&](mlir::ValueRange now) {
        write_body(now[0]);
        return Values{make<LLVM::AddOp>(now[0], step, LLVM::IntegerOverflowFlags::nuw)};
      });
}

Values Builder::move_here(mlir::Region &region, mlir::ValueRange arguments) {
  mlir::Block &entry = region.front();
  for (const auto &[parameter, argument] : llvm::zip(entry.getArguments(), arguments))
    Value(parameter).replaceAllUsesWith(argument);
  entry.eraseArguments(0, entry.getNumArguments());
  mlir::Block *after = split();
  make<LLVM::BrOp>(&entry);
  for (mlir::Block &part : region) {
    mlir::Operation *end = part.getTerminator();
    if (!llvm::isa<omp::YieldOp, omp::TerminatorOp>(end))
      continue;
    for (const Value result : end->getOperands().drop_front(after->getNumArguments()))
      after->addArgument(result.getType(), getLoc());
    setInsertionPoint(end);
    make<LLVM::BrOp>(end->getOperands(), after);
    end->erase();
  }
  after->getParent()->getBlocks().splice(after->getIterator(), region.getBlocks());
  setInsertionPointToStart(after);
  return {after->args_begin(), after->args_end()};
}

Values Builder::copy_here(mlir::Region &region, mlir::ValueRange arguments, mlir::IRMapping &copies) {
  mlir::Region copy;
  region.cloneInto(&copy, copies);
  // Many constructs share one recipe, so the copy gets the construct's source line, which is more useful.
  copy.walk([this](mlir::Operation *operation) { operation->setLoc(getLoc()); });
  return move_here(copy, arguments);
}

} // namespace ferry::fortran
