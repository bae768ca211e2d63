// Recognizes IR that has been seen before.
#pragma once

#include "analysis/Llvm.h"
#include "mlir/IR/Operation.h"

namespace tlsp {

/// Hashes ops by their structure: copies agree, whatever their locations and whichever values they
/// take from outside. Hashes can be compared within one context only.
class Fingerprint {
public:
  using Hash = std::pair<uint64_t, uint64_t>;

  void add(std::initializer_list<uint64_t> numbers) { words.append(numbers); }
  /// Takes in all that `op` holds too.
  void add(Operation *op);
  void define(Value value);
  Hash hash() const;

private:
  /// Values and blocks are numbered as they are met.
  uint64_t numberOf(const void *part) {
    return numbers.try_emplace(part, numbers.size()).first->second;
  }

  SmallVector<uint64_t, 256> words;
  llvm::SmallDenseMap<const void *, unsigned, 64> numbers;
};

} // namespace tlsp
