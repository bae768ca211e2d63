// Small programs for the tests of rules, written from their parts.
#pragma once

#include <random>
#include <string>
#include <vector>

namespace tlsp::test {

using Numbers = std::vector<int>;

/// "1, 2, 3"
std::string listed(const Numbers &numbers);
std::string listed(const std::vector<std::string> &items);

/// "tensor<2x3xf32>"; a negative size is dynamic.
std::string shaped(const std::string &kind, const Numbers &shape, const std::string &element);

/// `@f`, which runs `body` and returns its `%r` unless `resultType` is empty.
std::string function(const std::string &arguments, const std::string &body,
                     const std::string &resultType = "");

/// An operand of a linalg op: its type, and the results of its map.
struct Access {
  std::string type, indices;
};

/// `@f` with one marked `linalg.generic`. Each letter of `loops` is a loop, a capital a reduction.
/// The inputs are `%a`, `%b`, `%c` and the last operand is `%out`. The body sees them as `%x`,
/// `%y`,
/// `%z` and `%acc`, may capture `%s : f32`, and yields `%v` unless it has a yield of its own.
std::string generic(const std::string &loops, const std::vector<Access> &operands,
                    const std::string &body, const std::string &attributes = "");

/// `@f` with one marked op, which `head` starts, on operands that are named as those of `generic`.
std::string named(const std::string &head, const std::vector<std::string> &types);

/// `text` with every `from` replaced.
std::string replaced(std::string text, const std::string &from, const std::string &to);

/// The same choices for the same seed, with every standard library.
class Dice {
public:
  explicit Dice(unsigned seed) : engine(seed) {}
  int between(int least, int most) {
    return least + static_cast<int>(engine() % (most - least + 1));
  }
  bool oneIn(int count) { return between(1, count) == 1; }
  template <typename T>
  T among(const std::vector<T> &choices) {
    return choices[engine() % choices.size()];
  }
  Numbers permutation(int size);
  Numbers shape(int rank, int least, int most);

private:
  std::mt19937 engine;
};

/// The sizes in `all` at `positions`; 1 for a negative position.
Numbers picked(const Numbers &all, const Numbers &positions);

/// The loops at `positions`, as the results of a map; the constant 0 for a negative position.
std::string indices(const Numbers &positions, const std::string &loops = "ijkl");

} // namespace tlsp::test
