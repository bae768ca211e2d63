#include "rewrites/linalg/Candidate.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "rewrites/common/Attributes.h"

namespace tlsp {
namespace {

/// Groups each dropped dimension with the kept one before it, or else with the first.
SmallVector<ReassociationIndices> groupsOf(const Operand &operand) {
  SmallVector<ReassociationIndices> groups(operand.rank() - operand.dropped.size());
  if (groups.empty())
    return groups;
  int64_t group = -1;
  for (int64_t dim : llvm::seq<int64_t>(operand.rank())) {
    group += !llvm::is_contained(operand.dropped, dim);
    groups[std::max<int64_t>(group, 0)].push_back(dim);
  }
  return groups;
}

void buildImpliedBody(Operation *op, ArrayRef<NamedAttribute> attributes) {
  Block &body = op->getRegion(0).emplaceBlock();
  for (Type type : op->getOperandTypes())
    body.addArgument(isa<RankedTensorType, MemRefType>(type) ? getElementTypeOrSelf(type) : type,
                     op->getLoc());
  auto builder = ImplicitLocOpBuilder::atBlockEnd(op->getLoc(), &body);
  cast<linalg::LinalgDialect>(op->getDialect())
      ->getRegionBuilder(op->getName().getStringRef())(builder, body, attributes, {});
}

} // namespace

Type collapsedType(const Operand &operand) {
  Type type = operand.value.getType();
  if (operand.dropped.empty())
    return type;
  auto groups = groupsOf(operand);
  if (auto buffer = dyn_cast<MemRefType>(type))
    return buffer.isStrided() && memref::CollapseShapeOp::isGuaranteedCollapsible(buffer, groups)
               ? memref::CollapseShapeOp::computeCollapsedType(buffer, groups)
               : Type();
  // An encoding is written for one rank.
  auto tensor = cast<RankedTensorType>(type);
  return tensor.getEncoding() ? Type()
                              : tensor::CollapseShapeOp::inferCollapsedType(tensor, groups);
}

Value materialize(Draft &draft, const Operand &operand) {
  PatternRewriter &rewriter = draft.rewriter();
  Value value = draft.import(operand.value);
  if (Operation *constant = value.getDefiningOp(); constant && draft.op()->isAncestor(constant))
    rewriter.moveOpBefore(constant, draft.op());
  if (operand.dropped.empty())
    return value;
  Location location = draft.op()->getLoc();
  if (isa<MemRefType>(value.getType()))
    value = memref::CollapseShapeOp::create(rewriter, location, value, groupsOf(operand));
  else
    value = tensor::CollapseShapeOp::create(rewriter, location, value, groupsOf(operand));
  draft.suggestName(value, "collapsed");
  return value;
}

Operation *build(OpBuilder &builder, Location location, const Candidate &candidate,
                 ValueRange operands) {
  OperationState state(location, candidate.name, operands, {}, candidate.attributes);
  if (Type type = operands.back().getType(); isa<RankedTensorType>(type))
    state.addTypes(type);
  if (state.name.hasTrait<OpTrait::AttrSizedOperandSegments>())
    state.addAttribute("operandSegmentSizes", builder.getDenseI32ArrayAttr(
                                                  {static_cast<int32_t>(operands.size() - 1), 1}));
  state.addRegion();
  Operation *op = builder.create(state);
  if (!candidate.keepsBody())
    buildImpliedBody(op, state.attributes);
  return op;
}

void replaceWith(Draft &draft, const Candidate &candidate) {
  PatternRewriter &rewriter = draft.rewriter();
  Operation *old = draft.op();
  SmallVector<Value> operands;
  for (const Operand &input : candidate.inputs) {
    // An input that is read twice is collapsed once.
    const auto *first = llvm::find_if(candidate.inputs, [&](const Operand &other) {
      return other.value == input.value && other.dropped == input.dropped;
    });
    operands.push_back(first == &input ? materialize(draft, input)
                                       : operands[first - candidate.inputs.begin()]);
  }
  operands.push_back(materialize(draft, candidate.output));
  Operation *made = build(rewriter, old->getLoc(), candidate, operands);
  if (candidate.keepsBody())
    rewriter.inlineRegionBefore(old->getRegion(0), made->getRegion(0), made->getRegion(0).end());
  passAttributes(old, made);

  if (made->getNumResults() == 1 && !candidate.output.dropped.empty()) {
    draft.suggestName(made->getResult(0), "reduced");
    Value init = draft.import(candidate.output.value);
    made = tensor::ExpandShapeOp::create(rewriter, old->getLoc(), init.getType(),
                                         made->getResult(0), groupsOf(candidate.output),
                                         tensor::getMixedSizes(rewriter, old->getLoc(), init));
  }
  rewriter.replaceOp(old, made);
}

void passAttributes(Operation *op, Operation *heir) {
  for (NamedAttribute attribute : extraAttributes(op))
    heir->setAttr(attribute.getName(), attribute.getValue());
  if (auto generic = dyn_cast<linalg::GenericOp>(op); generic && generic.getDocAttr())
    heir->setAttr(generic.getDocAttrName(), generic.getDocAttr());
}

} // namespace tlsp
