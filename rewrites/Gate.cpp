#include "rewrites/Gate.h"

#include "llvm/Support/xxhash.h"

namespace tlsp {
namespace {

std::pair<uint64_t, uint64_t> shapeOf(ModuleOp before, ModuleOp after) {
  std::string printed;
  llvm::raw_string_ostream out(printed);
  for (ModuleOp module : {before, after})
    module->print(out, OpPrintingFlags().printGenericOpForm().useLocalScope().assumeVerified());
  llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(printed));
  return {hash.low64, hash.high64};
}

} // namespace

Gate::Trial Gate::start(const Draft &draft) const {
  auto [before, after] = draft.asFunctions();
  Shape shape = shapeOf(*before, *after);
  return {shape, results.contains(shape)
                     ? nullptr
                     : std::make_unique<Comparison>(*before, *after, "f", kGateBudget)};
}

const Evidence &Gate::finish(const Trial &trial) {
  Evidence &evidence = results[trial.shape];
  if (trial.run)
    evidence = trial.run->collect();
  foundDifference |= evidence.outcome == Evidence::Outcome::Differs;
  return evidence;
}

const Evidence *Gate::known(const Draft &draft) const {
  auto [before, after] = draft.asFunctions();
  auto entry = results.find(shapeOf(*before, *after));
  return entry == results.end() ? nullptr : &entry->second;
}

} // namespace tlsp
