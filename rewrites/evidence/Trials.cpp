#include "rewrites/evidence/Trials.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "rewrites/evidence/Admission.h"
#include "rewrites/evidence/Inputs.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp::evidence {
namespace {

using End = Run::End;
using llvm::formatv;

/// An element that keeps its value under this many kinds of garbage counts as defined.
constexpr unsigned kGarbageKinds = 40;
constexpr unsigned kNudges = 48;
constexpr int64_t kFewSteps = 1 << 12;

/// What the original leaves open.
struct Latitude {
  bool signOfZero = false;
  bool rounding = false;
  bool hasPoison = false;
};

Latitude latitudeOf(func::FuncOp function) {
  using arith::FastMathFlags;
  Latitude latitude;
  auto isReal = [](Type type) { return isa<FloatType>(getElementTypeOrSelf(type)); };
  auto inspect = [&](Operation *op) {
    latitude.hasPoison |= isa<ub::PoisonOp>(op);
    if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
        flagged && flagged.getFastMathFlagsAttr()) {
      FastMathFlags flags = flagged.getFastMathFlagsAttr().getValue();
      latitude.signOfZero |= bitEnumContainsAny(flags, FastMathFlags::nsz);
      latitude.rounding |=
          bitEnumContainsAny(flags, FastMathFlags::reassoc | FastMathFlags::arcp |
                                        FastMathFlags::contract | FastMathFlags::afn);
    }
    // These do not say in which order they add.
    if (isa<vector::ContractionOp, vector::MultiDimReductionOp, vector::OuterProductOp,
            scf::ParallelOp>(op))
      latitude.rounding |= llvm::any_of(op->getResultTypes(), isReal);
  };
  for (Operation *symbol : reachableSymbols(function))
    symbol->walk(inspect);
  return latitude;
}

bool haveSameShape(const Run &one, const Run &other) {
  return llvm::equal(one.observations, other.observations,
                     [](const Observation &left, const Observation &right) {
                       return left.label == right.label && left.sizes == right.sizes &&
                              left.encoding == right.encoding;
                     });
}

/// One word of one observation.
struct Spot {
  size_t observation, word;

  uint64_t in(const Run &run) const { return run.observations[observation].words[word]; }
};

struct Verdict {
  enum class Kind { Same, Skipped, Unfinished, Differs, DiffersLoosely };
  Kind kind;
  std::string why;
};

class Trials {
public:
  Trials(Machine &machine, func::FuncOp before, func::FuncOp after, const Budget &budget)
      : machine(machine), budget(budget), latitude(latitudeOf(before)),
        inputs(before, after, budget.elements, isLoose()), stepLimit(budget.steps()),
        usualSteps(std::max(kFewSteps, budget.elements / 32)) {}

  Evidence conclude(std::chrono::steady_clock::time_point start) {
    unsigned tried = 0, agreed = 0, doubts = 0;
    std::string skipped, unfinished, doubt;
    auto isSpent = [&] {
      bool hasEnough = agreed >= 8;
      return work > (hasEnough ? budget.steps() / 4 : budget.steps() * 2) ||
             std::chrono::steady_clock::now() - start > budget.time / (hasEnough ? 4 : 2);
    };
    do {
      // Where many sizes must fit, a search from scratch seldom gets there.
      Input input = isStuck && tried % 4 != 0 ? inputs.vary(furthest) : inputs.draw(tried);
      ++tried;
      Verdict verdict = judge(input, definedRun(input));
      switch (verdict.kind) {
      case Verdict::Kind::Same:
        ++agreed;
        break;
      case Verdict::Kind::Differs:
        return {Evidence::Outcome::Differs, counterexample(verdict.why, input)};
      case Verdict::Kind::DiffersLoosely:
        if (doubts++ == 0)
          doubt = counterexample(verdict.why, input);
        break;
      case Verdict::Kind::Unfinished:
        if (unfinished.empty())
          unfinished = counterexample(verdict.why, input);
        break;
      case Verdict::Kind::Skipped:
        if (skipped.empty())
          skipped = verdict.why;
      }
    } while (tried < budget.inputs && !inputs.isFixed() && !isSpent());

    // Allowed rounding can tip a comparison now and then, but not on input after input.
    if (doubts * 3 > agreed)
      return {Evidence::Outcome::Differs, doubt};
    if (!unfinished.empty())
      return {Evidence::Outcome::NotRun, unfinished};
    if (agreed == 0)
      return {Evidence::Outcome::NotRun, "no usable input was found: " + skipped};
    std::string detail = formatv("{0} input{1} agreed", agreed, agreed == 1 ? "" : "s");
    if (latitude.rounding)
      detail += " up to rounding";
    if (tried > agreed)
      detail += formatv("; {0} skipped", tried - agreed);
    if (!skipped.empty())
      detail += ", the first because " + skipped;
    return {Evidence::Outcome::Agrees, detail};
  }

private:
  bool isLoose() const { return latitude.rounding || latitude.signOfZero; }

  Run run(Side side, const Input &input, unsigned garbage) {
    // The rewritten code may well be slower.
    Run result =
        machine.run(side, input, garbage,
                    side == Side::Before ? stepLimit : 16 * std::max(lastSteps, usualSteps));
    work += result.steps;
    for (const Argument &argument : input)
      work += argument.words.size();
    if (side == Side::Before)
      lastSteps = result.steps;
    return result;
  }

  /// Runs the original, and nudges the input for as long as that gets it no less far.
  Run definedRun(Input &input) {
    Run best = run(Side::Before, input, 0);
    int64_t workLimit = work + budget.steps() / 8;
    for (unsigned attempt = 0; attempt < kNudges && work < workLimit; ++attempt) {
      if (best.end == End::Returned || best.end == End::OutOfSteps)
        break;
      Input nudged = input;
      if (!inputs.nudge(nudged))
        break;
      Run next = run(Side::Before, nudged, 0);
      if (next.end == End::Returned || next.progress >= best.progress) {
        best = std::move(next);
        input = std::move(nudged);
      }
    }
    isStuck = best.end == End::Undefined || best.end == End::Inconclusive;
    if (unsigned progress = best.end == End::Returned ? UINT_MAX : best.progress;
        progress >= furthestProgress) {
      furthest = input;
      furthestProgress = progress;
    }
    // The first inputs are small. Once they have shown what a run costs, one with a huge loop bound
    // is not waited for.
    if (best.end == End::Returned && ++returned <= 4)
      usualSteps = std::max(usualSteps, 4 * best.steps);
    if (best.end == End::OutOfSteps)
      stepLimit = std::max(usualSteps, stepLimit / 16);
    else if (returned >= 4)
      stepLimit = usualSteps;
    return best;
  }

  bool areEqual(const Encoding &encoding, uint64_t one, uint64_t other) const {
    if (one == other || !encoding.semantics)
      return one == other;
    double left = encoding.toReal(one), right = encoding.toReal(other);
    if (std::isnan(left) || std::isnan(right))
      return std::isnan(left) && std::isnan(right);
    if (left == right)
      return isLoose();
    // Half of the digits must agree.
    double tolerance = std::exp2(APFloat::semanticsPrecision(*encoding.semantics) / -2.0);
    return latitude.rounding && std::isfinite(left - right) &&
           std::abs(left - right) <= tolerance * std::max({std::abs(left), std::abs(right), 1.0});
  }

  std::vector<Spot> differences(const Run &one, const Run &other) const {
    std::vector<Spot> spots;
    for (auto [number, left, right] : llvm::enumerate(one.observations, other.observations))
      for (size_t word : llvm::seq(left.words.size()))
        if (!areEqual(left.encoding, left.words[word], right.words[word]))
          spots.push_back({number, word});
    return spots;
  }

  /// Drops the spots at which `first` depends on uninitialized memory or poison. Returns false if
  /// the course of the whole run does.
  bool keepDefined(Side side, const Input &input, const Run &first, std::vector<Spot> &spots) {
    bool hadSpots = !spots.empty();
    for (unsigned garbage = 1; garbage < kGarbageKinds && !(hadSpots && spots.empty()); ++garbage) {
      Run again = run(side, input, garbage);
      if (again.end != End::Returned || !haveSameShape(first, again))
        return false;
      llvm::erase_if(spots, [&](Spot spot) { return spot.in(first) != spot.in(again); });
    }
    return true;
  }

  Verdict judge(const Input &input, const Run &original) {
    using enum Verdict::Kind;
    if (original.end != End::Returned)
      return {Skipped, original.reason.str()};
    Run rewritten = run(Side::After, input, kGarbageKinds + returned);
    if (rewritten.end == End::Inconclusive)
      return {Skipped, rewritten.reason.str()};

    bool isComparable = rewritten.end == End::Returned && haveSameShape(original, rewritten);
    std::vector<Spot> spots = isComparable ? differences(original, rewritten) : std::vector<Spot>();
    if (isComparable && spots.empty())
      return {Same, {}};
    size_t words = 0, differing = spots.size();
    for (const Observation &observation : original.observations)
      words += observation.words.size();
    const char *uninitialized = "the original depends on uninitialized memory or poison";
    if (!keepDefined(Side::Before, input, original, spots))
      return {Skipped, uninitialized};
    if (rewritten.end == End::OutOfSteps)
      return {Unfinished, "the rewritten code does not finish in time, though the original does"};
    if (rewritten.end == End::Undefined)
      return {Differs, ("after the rewrite, " + rewritten.reason).str()};
    if (!isComparable)
      return {Differs, describeShapes(original, rewritten)};
    // Poison spreads where garbage does not, as through a product with 0.
    if (latitude.hasPoison && !spots.empty() && !keepDefined(Side::After, input, rewritten, spots))
      return {Skipped, uninitialized};
    if (spots.empty())
      return differing == words ? Verdict{Skipped, uninitialized} : Verdict{Same, {}};
    return {isLoose() ? DiffersLoosely : Differs, describe(spots.front(), original, rewritten)};
  }

  static std::string describeShapes(const Run &original, const Run &rewritten) {
    for (auto [left, right] : llvm::zip(original.observations, rewritten.observations))
      if (left.label == right.label && left.sizes != right.sizes)
        return formatv("{0} has the shape {1} before and {2} after", left.label,
                       formatSizes(left.sizes), formatSizes(right.sizes));
    return "different things are printed";
  }

  static std::string describe(Spot spot, const Run &original, const Run &rewritten) {
    const Observation &observation = original.observations[spot.observation];
    const Encoding &encoding = observation.encoding;
    size_t element = spot.word / encoding.parts;
    auto valueIn = [&](const Run &run) {
      return encoding.format(
          ArrayRef(run.observations[spot.observation].words).drop_front(element * encoding.parts));
    };
    std::string text = observation.label.str();
    if (!observation.sizes.empty()) {
      SmallVector<int64_t> position = delinearize(element, computeStrides(observation.sizes));
      text += formatv(" at [{0}]", llvm::make_range(position.begin(), position.end()));
    }
    if (!rewritten.reason.empty())
      return formatv("{0} is {1} before and poison after, where {2}", text, valueIn(original),
                     rewritten.reason);
    return formatv("{0} is {1} before and {2} after", text, valueIn(original), valueIn(rewritten));
  }

  static std::string counterexample(std::string text, const Input &input) {
    for (auto [number, argument] : llvm::enumerate(input))
      text += formatv("\n  argument {0} = {1}", number, format(argument));
    return text;
  }

  Machine &machine;
  const Budget &budget;
  const Latitude latitude;
  Inputs inputs;
  /// The steps of all runs so far, and of the original's latest.
  int64_t work = 0, lastSteps = 0;
  int64_t stepLimit, usualSteps;
  /// The input that got furthest, and whether the latest search fell short of a defined one.
  Input furthest;
  unsigned furthestProgress = 0;
  bool isStuck = false;
  unsigned returned = 0;
};

} // namespace

Evidence runTrials(Machine &machine, func::FuncOp before, func::FuncOp after, const Budget &budget,
                   std::chrono::steady_clock::time_point start) {
  return Trials(machine, before, after, budget).conclude(start);
}

} // namespace tlsp::evidence
