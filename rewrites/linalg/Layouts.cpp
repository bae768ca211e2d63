#include "rewrites/linalg/Layouts.h"

namespace tlsp {
namespace {

using Kind = linalg::ElementwiseKind;

/// The dimensions of an op's operands, one letter each. Equal letters are one loop, except that a
/// capital is a window: it slides with that dimension of the output and spans that of the filter.
struct Layout {
  StringRef name, first, second, output;
  /// The op that also takes zero points.
  StringRef quantized = {};
};

constexpr Layout kProducts[] = {
    {"dot", "k", "k", ""},
    {"matvec", "mk", "k", "m"},
    {"vecmat", "k", "kn", "n"},
    {"matmul", "mk", "kn", "mn", "quantized_matmul"},
    {"batch_matvec", "bmk", "bk", "bm"},
    {"batch_vecmat", "bk", "bkn", "bn"},
    {"batch_matmul", "bmk", "bkn", "bmn", "quantized_batch_matmul"},
    {"batch_reduce_matmul", "bmk", "bkn", "mn"},
    {"mmt4d", "mkxz", "nkyz", "mnxy"},
    {"batch_mmt4d", "bmkxz", "bnkyz", "bmnxy"},
    {"conv_1d", "W", "w", "w"},
    {"conv_2d", "HW", "hw", "hw"},
    {"conv_3d", "DHW", "dhw", "dhw"},
    {"conv_1d_nwc_wcf", "nWc", "wcf", "nwf"},
    {"conv_1d_ncw_fcw", "ncW", "fcw", "nfw"},
    {"conv_2d_nhwc_hwcf", "nHWc", "hwcf", "nhwf", "conv_2d_nhwc_hwcf_q"},
    {"conv_2d_nhwc_fhwc", "nHWc", "fhwc", "nhwf", "conv_2d_nhwc_fhwc_q"},
    {"conv_2d_nchw_fchw", "ncHW", "fchw", "nfhw", "conv_2d_nchw_fchw_q"},
    {"conv_2d_ngchw_fgchw", "ngcHW", "fgchw", "ngfhw"},
    {"conv_2d_ngchw_gfchw", "ngcHW", "gfchw", "ngfhw", "conv_2d_ngchw_gfchw_q"},
    {"conv_2d_nhwgc_gfhwc", "nHWgc", "gfhwc", "nhwgf", "conv_2d_nhwgc_gfhwc_q"},
    {"conv_3d_ndhwc_dhwcf", "nDHWc", "dhwcf", "ndhwf", "conv_3d_ndhwc_dhwcf_q"},
    {"conv_3d_ncdhw_fcdhw", "ncDHW", "fcdhw", "nfdhw"},
    {"depthwise_conv_1d_nwc_wc", "nWc", "wc", "nwc"},
    {"depthwise_conv_1d_ncw_cw", "ncW", "cw", "ncw"},
    {"depthwise_conv_1d_nwc_wcm", "nWc", "wcm", "nwcm"},
    {"depthwise_conv_2d_nhwc_hwc", "nHWc", "hwc", "nhwc", "depthwise_conv_2d_nhwc_hwc_q"},
    {"depthwise_conv_2d_nchw_chw", "ncHW", "chw", "nchw"},
    {"depthwise_conv_2d_nhwc_hwcm", "nHWc", "hwcm", "nhwcm", "depthwise_conv_2d_nhwc_hwcm_q"},
    {"depthwise_conv_3d_ndhwc_dhwc", "nDHWc", "dhwc", "ndhwc"},
    {"depthwise_conv_3d_ncdhw_cdhw", "ncDHW", "cdhw", "ncdhw"},
    {"depthwise_conv_3d_ndhwc_dhwcm", "nDHWc", "dhwcm", "ndhwcm"},
};

/// Each name is followed by that of its combiner, though MLIR lacks some of the pairs.
constexpr Layout kPools[] = {
    {"pooling_nwc_", "nWc", "w", "nwc"},         {"pooling_ncw_", "ncW", "w", "ncw"},
    {"pooling_nhwc_", "nHWc", "hw", "nhwc"},     {"pooling_nchw_", "ncHW", "hw", "nchw"},
    {"pooling_ndhwc_", "nDHWc", "dhw", "ndhwc"},
};

/// The ops that take `indexing_maps`, each with its loops in order.
constexpr std::pair<StringRef, StringRef> kRemappable[] = {
    {"matmul", "mnk"}, {"batch_matmul", "bmnk"}, {"batch_reduce_matmul", "bmnk"}};

/// The index of the dimension called `letter`, or null if the operand has none.
AffineExpr indexOf(char letter, StringRef dims, const Operand &operand) {
  size_t position = dims.find(letter);
  return position == StringRef::npos ? AffineExpr() : operand.map.getResult(position);
}

/// A constant 0 may stand for any loop that runs once.
bool mayBeOneLoop(const Structured &form, AffineExpr a, AffineExpr b) {
  if (!a || !b)
    return true;
  if (isa<AffineDimExpr>(a) && isa<AffineDimExpr>(b))
    return a == b;
  return form.withoutUnitLoops(a) == 0 && form.withoutUnitLoops(b) == 0;
}

/// By how much `window` moves with `loop`, taken to be linear; 1 if it does not matter.
int64_t stepAlong(AffineExpr window, AffineExpr loop) {
  int64_t step = 1;
  window.walk([&](AffineExpr part) {
    auto product = dyn_cast<AffineBinaryOpExpr>(part);
    if (product && product.getKind() == AffineExprKind::Mul && product.getLHS() == loop)
      if (auto factor = dyn_cast<AffineConstantExpr>(product.getRHS()))
        step = std::max<int64_t>(factor.getValue(), 1);
  });
  return step;
}

/// Collects the candidates for one order of the inputs.
struct Search {
  const Structured &form;
  const Accumulation &sum;
  SmallVector<Operand, 3> inputs;
  SmallVectorImpl<Candidate> &found;

  bool fits(const Layout &layout) const {
    const Operand &first = inputs[0], &second = inputs[1], &output = form.output;
    if (first.rank() != layout.first.size() || second.rank() != layout.second.size() ||
        output.rank() != layout.output.size())
      return false;
    for (auto [letter, index] : llvm::zip(layout.first, first.map.getResults()))
      if (!mayBeOneLoop(form, index, indexOf(letter, layout.second, second)) ||
          !mayBeOneLoop(form, index, indexOf(letter, layout.output, output)))
        return false;
    for (auto [letter, index] : llvm::zip(layout.second, second.map.getResults())) {
      size_t window = layout.first.find(llvm::toUpper(letter));
      if (window == StringRef::npos
              ? !mayBeOneLoop(form, index, indexOf(letter, layout.output, output))
              : !spans(first.map.getResult(window), index))
        return false;
    }
    return true;
  }

  bool spans(AffineExpr window, AffineExpr filterIndex) const {
    auto loop = dyn_cast<AffineDimExpr>(filterIndex);
    return loop ? form.reductions[loop.getPosition()] && window.isFunctionOfDim(loop.getPosition())
                : filterIndex == 0;
  }

  /// Adds the op if MLIR has it, with those of `attributes` that it takes.
  void propose(const Twine &suffix, SmallVector<NamedAttribute> attributes) {
    std::string name = ("linalg." + suffix).str();
    auto known = RegisteredOperationName::lookup(name, form.op->getContext());
    if (!known)
      return;
    llvm::append_range(attributes, castAttribute(sum.factors));
    llvm::erase_if(attributes, [&](NamedAttribute attribute) {
      return !llvm::is_contained(known->getAttributeNames(), attribute.getName());
    });
    Candidate &candidate =
        found.emplace_back(Candidate{name, inputs, form.output, attributes, {sum.combiner}});
    if (!sum.zeroPoints.empty())
      candidate.functions.push_back(Kind::sub);
  }

  void tryLayout(const Layout &layout, const Twine &name) {
    if (!fits(layout))
      return;
    SmallVector<int64_t> strides, dilations;
    for (auto [letter, window] : llvm::zip(layout.first, inputs[0].map.getResults())) {
      if (!llvm::isUpper(letter))
        continue;
      char axis = llvm::toLower(letter);
      strides.push_back(stepAlong(window, indexOf(axis, layout.output, form.output)));
      dilations.push_back(stepAlong(window, indexOf(axis, layout.second, inputs[1])));
    }
    Builder builder(form.op->getContext());
    SmallVector<NamedAttribute> attributes;
    if (!strides.empty())
      attributes = {{"strides", builder.getI64TensorAttr(strides)},
                    {"dilations", builder.getI64TensorAttr(dilations)}};
    propose(name, attributes);
  }

  /// Proposes the op with the maps that the operands have, their loops renamed to its `loops`.
  void tryOwnMaps(const Layout &layout, StringRef loops) {
    if (form.output.rank() != layout.output.size() ||
        form.reductions.count() != loops.size() - layout.output.size())
      return;
    SmallVector<char> letters(form.loopCount(), '?');
    for (auto [letter, index] : llvm::zip(layout.output, form.output.map.getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(index))
        letters[loop.getPosition()] = letter;
    // Of two reductions the batch is the one that comes first in the operands.
    bool needsBatch = form.reductions.count() == 2;
    for (AffineExpr index : inputs[0].map.getResults())
      if (auto loop = dyn_cast<AffineDimExpr>(index); loop && form.reductions[loop.getPosition()])
        letters[loop.getPosition()] = std::exchange(needsBatch, false) ? 'b' : 'k';

    Builder builder(form.op->getContext());
    SmallVector<AffineMap> maps;
    for (auto [map, usual] :
         {std::pair(inputs[0].map, layout.first), std::pair(inputs[1].map, layout.second),
          std::pair(form.output.map, layout.output)}) {
      SmallVector<unsigned> dims;
      for (auto [position, index] : llvm::enumerate(map.getResults())) {
        char letter = '?';
        if (auto loop = dyn_cast<AffineDimExpr>(index))
          letter = letters[loop.getPosition()];
        else if (index == 0 && map.getNumResults() == usual.size())
          letter = usual[position];
        if (!usual.contains(letter) || llvm::is_contained(dims, loops.find(letter)))
          return;
        dims.push_back(loops.find(letter));
      }
      // MLIR's verifier reads past the end of an empty map.
      if (dims.empty())
        return;
      maps.push_back(
          AffineMap::getMultiDimMapWithTargets(loops.size(), dims, builder.getContext()));
    }
    propose(layout.name, {{"indexing_maps", builder.getAffineMapArrayAttr(maps)}});
  }

  void tryProducts() {
    for (const Layout &layout : kProducts) {
      const auto *remappable =
          llvm::find_if(kRemappable, [&](const auto &entry) { return entry.first == layout.name; });
      if (!sum.zeroPoints.empty())
        tryLayout(layout, layout.quantized);
      else if (remappable != std::end(kRemappable))
        tryOwnMaps(layout, remappable->second);
      else
        tryLayout(layout, layout.name);
    }
  }

  void tryPools() {
    StringRef combiner = linalg::stringifyElementwiseKind(sum.combiner);
    combiner.consume_back("_signed");
    // On floats the unsigned pools differ from the others only in how they convert.
    bool addsSuffix = sum.factors[0].isUnsigned() && (combiner == "max" || combiner == "min");
    for (const Layout &layout : kPools)
      tryLayout(layout, layout.name + (sum.combiner == Kind::add ? "sum" : combiner) +
                            (addsSuffix ? "_unsigned" : ""));
  }
};

} // namespace

SmallVector<Candidate, 1> accumulatingCandidates(const Structured &form, const Accumulation &sum) {
  SmallVector<Candidate, 1> found;
  if (sum.factors.size() == 1) {
    // The window of a pool is an input that only lends its shape.
    for (const Operand &window : form.inputs)
      if (window.element.use_empty())
        Search{form, sum, {sum.factors[0].operand, window}, found}.tryPools();
    return found;
  }
  for (size_t first : {0, 1}) {
    SmallVector<Operand, 3> inputs{sum.factors[first].operand, sum.factors[1 - first].operand};
    if (!sum.zeroPoints.empty())
      inputs.append({sum.zeroPoints[first], sum.zeroPoints[1 - first]});
    Search{form, sum, inputs, found}.tryProducts();
  }
  return found;
}

} // namespace tlsp
