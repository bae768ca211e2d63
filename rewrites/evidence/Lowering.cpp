// MLIR's conversions, driven without their passes: a pass would run the folders, and a faulty fold
// would then change the original just as the rewrite did.
#include "rewrites/evidence/Lowering.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "rewrites/evidence/Emitter.h"

namespace tlsp::evidence {
namespace {

using Filter = function_ref<bool(Operation *)>;
using Populate = function_ref<void(RewritePatternSet &)>;

template <typename Dialect>
bool belongsTo(Operation *op) {
  return isa_and_present<Dialect>(op->getDialect());
}

bool holdsAny(ModuleOp module, Filter filter) {
  return module
      .walk([&](Operation *op) {
        return filter(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Converts every op that is `unwanted`. If there is none, the patterns are not even built.
LogicalResult convert(ModuleOp module, Filter unwanted, Populate populate) {
  if (!holdsAny(module, unwanted))
    return success();
  RewritePatternSet patterns(module.getContext());
  populate(patterns);
  ConversionTarget target(*module.getContext());
  target.markUnknownOpDynamicallyLegal([&](Operation *op) { return !unwanted(op); });
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyFullConversion(module, target, std::move(patterns), config);
}

/// Applies the patterns wherever they match, and drops dead code.
LogicalResult rewrite(ModuleOp module, Populate populate) {
  RewritePatternSet patterns(module.getContext());
  populate(patterns);
  return applyPatternsGreedily(
      module, std::move(patterns),
      GreedyRewriteConfig()
          .enableFolding(false)
          .enableConstantCSE(false)
          .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled));
}

/// For the passes whose work is not offered as patterns.
LogicalResult runPass(ModuleOp module, Filter needsIt,
                      function_ref<std::unique_ptr<Pass>()> create) {
  if (!holdsAny(module, needsIt))
    return success();
  PassManager passes(module.getContext(), ModuleOp::getOperationName(),
                     PassManager::Nesting::Implicit);
  passes.enableVerifier(false);
  passes.addPass(create());
  return passes.run(module);
}

LogicalResult lowerTosa(ModuleOp module) {
  // The patterns crash on a result type that says less than the operands do.
  auto isVague = [](Operation *op) {
    return belongsTo<tosa::TosaDialect>(op) && llvm::any_of(op->getResultTypes(), [](Type type) {
             return isa<TensorType>(type) && !cast<TensorType>(type).hasStaticShape();
           });
  };
  if (failed(runPass(module, isVague, [] { return tosa::createTosaInferShapesPass(); })))
    return failure();
  TypeConverter types;
  tosa::populateTosaTypeConversion(types);
  // The patterns read zero points and shapes from constants, which therefore go last.
  auto computes = [](Operation *op) {
    return belongsTo<tosa::TosaDialect>(op) && !isa<tosa::ConstOp, tosa::ConstShapeOp>(op);
  };
  if (failed(convert(module, computes, [&](RewritePatternSet &patterns) {
        tosa::populateTosaToLinalgNamedConversionPatterns(types, &patterns, {});
        tosa::populateTosaToLinalgConversionPatterns(types, &patterns);
        tosa::populateTosaToTensorConversionPatterns(types, &patterns);
        tosa::populateTosaRescaleToArithConversionPatterns(&patterns);
        tosa::populateTosaToSCFConversionPatterns(&patterns);
      })))
    return failure();
  for (auto shape : opsIn<tosa::ConstShapeOp>(module))
    if (shape->use_empty())
      shape.erase();
  return convert(module, belongsTo<tosa::TosaDialect>, [](RewritePatternSet &patterns) {
    tosa::populateTosaToArithConversionPatterns(&patterns);
  });
}

LogicalResult decomposeSoftmax(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  for (auto softmax : opsIn<linalg::SoftmaxOp>(module)) {
    if (!softmax.hasPureTensorSemantics())
      return softmax.emitError("linalg.softmax on buffers has no lowering");
    FailureOr<Values> results = softmax.decomposeOperation(rewriter);
    if (failed(results))
      return softmax.emitError("linalg.softmax does not decompose");
    rewriter.replaceOp(softmax, *results);
  }
  return success();
}

LogicalResult expandRealloc(ModuleOp module) {
  return convert(module, llvm::IsaPred<memref::ReallocOp>, [](RewritePatternSet &patterns) {
    memref::populateExpandReallocPatterns(patterns);
  });
}

LogicalResult lowerAffine(ModuleOp module) {
  return convert(module, belongsTo<affine::AffineDialect>, [](RewritePatternSet &patterns) {
    affine::populateAffineExpandIndexOpsPatterns(patterns);
    populateAffineToStdConversionPatterns(patterns);
    populateAffineToVectorConversionPatterns(patterns);
  });
}

/// The lowering of affine ops sets `nsw`, which the program never promised.
LogicalResult lowerAffineWithoutFlags(ModuleOp module) {
  using Flagged = arith::ArithIntegerOverflowFlagsInterface;
  constexpr llvm::StringLiteral kOwn = "tlsp.own";
  for (Flagged op : opsIn<Flagged>(module))
    op->setDiscardableAttr(kOwn, UnitAttr::get(module.getContext()));
  if (failed(lowerAffine(module)))
    return failure();
  for (Flagged op : opsIn<Flagged>(module))
    if (!op->removeDiscardableAttr(kOwn))
      op->setAttr(op.getIntegerOverflowAttrName(),
                  arith::IntegerOverflowFlagsAttr::get(module.getContext(),
                                                       arith::IntegerOverflowFlags::none));
  return success();
}

/// Makes vectors tensors and integers signless, and drops encodings and memory spaces.
void simplifyTypes(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](VectorType type) {
    return RankedTensorType::get(runTimeShape(type), type.getElementType());
  });
  replacer.addReplacement(
      [](IntegerType type) { return IntegerType::get(type.getContext(), type.getWidth()); });
  replacer.addReplacement([](RankedTensorType type) { return type.dropEncoding(); });
  replacer.addReplacement([](MemRefType type) {
    return MemRefType::get(type.getShape(), type.getElementType(), type.getLayout());
  });
  replacer.addReplacement(
      [](UnrankedMemRefType type) { return UnrankedMemRefType::get(type.getElementType(), {}); });
  replacer.addReplacement([&](DenseIntOrFPElementsAttr constant) {
    auto type = cast<ShapedType>(replacer.replace(constant.getType()));
    return std::pair<Attribute, WalkResult>(
        DenseElementsAttr::getFromRawBuffer(type, constant.getRawData()), WalkResult::skip());
  });
  module.walk([&](Operation *op) {
    replacer.replaceElementsIn(op, isa<arith::ConstantOp, func::FuncOp, memref::GlobalOp>(op),
                               /*replaceLocs=*/false, /*replaceTypes=*/true);
  });
  for (Operation *op : opsIn(module))
    if (isa<UnrealizedConversionCastOp, memref::MemorySpaceCastOp, memref::AssumeAlignmentOp>(op) &&
        op->getOperandTypes() == op->getResultTypes()) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    }
}

/// Bufferization takes an init that the body does not read to be overwritten entirely, which is
/// wrong for a diagonal, a stride or an empty reduction.
void keepPartlyWrittenInits(ModuleOp module) {
  for (auto op : opsIn<linalg::LinalgOp>(module))
    for (OpOperand &init : op.getDpsInitsMutable())
      if (!op.getMatchingIndexingMap(&init).isPermutation()) {
        auto builder = OpBuilder::atBlockBegin(op.getBlock());
        Value element = op.getMatchingBlockArgument(&init);
        Value either = arith::ConstantOp::create(builder, op.getLoc(), builder.getBoolAttr(true));
        arith::SelectOp::create(builder, op.getLoc(), either, element, element);
      }
}

LogicalResult bufferize(ModuleOp module) {
  if (!holdsAny(module, [](Operation *op) {
        return llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
      }))
    return success();
  keepPartlyWrittenInits(module);
  bufferization::OneShotBufferizationOptions options;
  options.bufferizeFunctionBoundaries = true;
  options.allowReturnAllocsFromLoops = true;
  // Padding for alignment would hide small overruns from the machine.
  options.bufferAlignment = 0;
  bufferization::BufferizationState state;
  return bufferization::runOneShotModuleBufferize(module, options, state);
}

LogicalResult lowerToLoops(ModuleOp module, Probes &probes) {
  IRRewriter rewriter(module.getContext());
  for (auto op : opsIn<linalg::LinalgOp, WalkOrder::PostOrder>(module)) {
    rewriter.setInsertionPoint(op);
    FailureOr<linalg::LinalgLoops> loops = linalg::linalgOpToLoops(rewriter, op);
    if (failed(loops))
      return op.emitOpError("does not become loops");
    if (!loops->empty() && !op.hasOnlyProjectedPermutations())
      loops->front()->walk([&](Operation *access) {
        Emitter emit(access, probes, op->getName());
        if (auto load = dyn_cast<memref::LoadOp>(access))
          emit.requireInside(load.getMemref(), load.getIndices());
        else if (auto store = dyn_cast<memref::StoreOp>(access))
          emit.requireInside(store.getMemref(), store.getIndices());
      });
    rewriter.eraseOp(op);
  }
  for (auto op : opsIn<scf::ForallOp, WalkOrder::PostOrder>(module)) {
    rewriter.setInsertionPoint(op);
    if (failed(scf::forallToForLoop(rewriter, op)))
      return op.emitOpError("does not become loops");
  }
  return success();
}

LogicalResult lowerArithmetic(ModuleOp module) {
  auto isComplexMath = [](Operation *op) {
    return belongsTo<complex::ComplexDialect>(op) &&
           !isa<complex::ConstantOp, complex::CreateOp, complex::ReOp, complex::ImOp>(op);
  };
  if (failed(convert(module, isComplexMath, [](RewritePatternSet &patterns) {
        populateComplexToStandardConversionPatterns(patterns);
      })))
    return failure();
  if (failed(
          runPass(module, llvm::IsaPred<math::IPowIOp>, [] { return createConvertMathToFuncs(); })))
    return failure();
  return rewrite(module, [&](RewritePatternSet &patterns) {
    memref::populateExpandStridedMetadataPatterns(patterns);
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    if (!holdsAny(module, belongsTo<math::MathDialect>))
      return;
    math::populateExpansionPatterns(patterns, {"clampf"});
    // The folders call libm too, so a folded constant agrees to the last bit.
    populateMathToLibmConversionPatterns(patterns);
  });
}

LogicalResult lowerToLlvm(ModuleOp module) {
  auto isStructured = [](Operation *op) {
    return belongsTo<scf::SCFDialect>(op) && !op->hasTrait<OpTrait::IsTerminator>();
  };
  if (failed(convert(module, isStructured, populateSCFToControlFlowConversionPatterns)))
    return failure();
  LLVMTypeConverter types(module.getContext());
  auto remains = [](Operation *op) {
    return !belongsTo<LLVM::LLVMDialect>(op) && !isa<ModuleOp, UnrealizedConversionCastOp>(op);
  };
  if (failed(convert(module, remains, [&](RewritePatternSet &patterns) {
        arith::populateArithToLLVMConversionPatterns(types, patterns);
        cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
        index::populateIndexToLLVMConversionPatterns(types, patterns);
        populateComplexToLLVMConversionPatterns(types, patterns);
        populateFinalizeMemRefToLLVMConversionPatterns(types, patterns);
        populateFuncToLLVMConversionPatterns(types, patterns);
        populateMathToLLVMConversionPatterns(types, patterns);
        ub::populateUBToLLVMConversionPatterns(types, patterns);
      })))
    return failure();
  reconcileUnrealizedCasts(opsIn<UnrealizedConversionCastOp>(module));
  // The translation to LLVM IR knows only MLIR's own kinds of location.
  module.walk([&](Operation *op) { op->setLoc(module.getLoc()); });
  return success();
}

} // namespace

void loadLoweredDialects(MLIRContext &context) {
  context.loadDialect<affine::AffineDialect, arith::ArithDialect,
                      bufferization::BufferizationDialect, cf::ControlFlowDialect,
                      complex::ComplexDialect, index::IndexDialect, linalg::LinalgDialect,
                      LLVM::LLVMDialect, math::MathDialect, memref::MemRefDialect, scf::SCFDialect,
                      tensor::TensorDialect, vector::VectorDialect>();
}

OwningOpRef<ModuleOp> lower(func::FuncOp before, func::FuncOp after, Probes &probes) {
  OwningOpRef<ModuleOp> owner = buildHarness(before, after, probes);
  ModuleOp module = *owner;
  if (failed(lowerTosa(module)) || failed(decomposeSoftmax(module)) ||
      failed(expandRealloc(module)))
    return nullptr;
  checkAffineOps(module, probes);
  if (failed(lowerAffineWithoutFlags(module)))
    return nullptr;
  checkShapes(module, probes);
  expandVectorOps(module, probes);
  expandTensorOps(module, probes);
  simplifyTypes(module);
  checkScalars(module, probes);
  if (failed(bufferize(module)) || failed(lowerToLoops(module, probes)) ||
      failed(lowerArithmetic(module)) || failed(lowerAffine(module)) || failed(lowerToLlvm(module)))
    return nullptr;
  return owner;
}

} // namespace tlsp::evidence
