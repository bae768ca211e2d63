#include "tests/support/Programs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

namespace tlsp::test {
namespace {

using llvm::formatv;
using Strings = std::vector<std::string>;

std::string elementOf(const std::string &type) {
  if (!type.starts_with("tensor<") && !type.starts_with("memref<"))
    return type;
  size_t start = type.find_first_not_of("0123456789?x", type.find('<') + 1);
  return type.substr(start, std::min(type.find(',', start), type.size() - 1) - start);
}

/// `@f` around `head ins(...) outs(...) tail`.
std::string structured(const std::string &head, const Strings &types, const std::string &tail) {
  Strings arguments, inputs, inputTypes(types.begin(), types.end() - 1);
  for (const std::string &type : inputTypes) {
    inputs.push_back({'%', static_cast<char>('a' + inputs.size())});
    arguments.push_back(inputs.back() + ": " + type);
  }
  arguments.push_back("%out: " + types.back() + ", %s: f32");
  std::string op = "‸" + head;
  if (!inputs.empty())
    op += formatv(" ins({0} : {1})", listed(inputs), listed(inputTypes));
  op += " outs(%out : " + types.back() + ")" + tail;
  if (types.back().starts_with("memref"))
    return function(listed(arguments), op);
  return function(listed(arguments), "%r = " + op + " -> " + types.back(), types.back());
}

} // namespace

std::string listed(const Strings &items) { return llvm::join(items, ", "); }

std::string listed(const Numbers &numbers) {
  return formatv("{0}", llvm::make_range(numbers.begin(), numbers.end()));
}

std::string shaped(const std::string &kind, const Numbers &shape, const std::string &element) {
  std::string text = kind + "<";
  for (int size : shape)
    text += (size < 0 ? "?" : std::to_string(size)) + "x";
  return text + element + ">";
}

std::string function(const std::string &arguments, const std::string &body,
                     const std::string &resultType) {
  bool returns = !resultType.empty();
  return "func.func @f(" + arguments + ")" + (returns ? " -> " + resultType : "") + " {\n  " +
         replaced(body, "\n", "\n  ") + "\n  return" + (returns ? " %r : " + resultType : "") +
         "\n}\n";
}

std::string generic(const std::string &loops, const std::vector<Access> &operands,
                    const std::string &body, const std::string &attributes) {
  Strings dims, iterators, maps, types, elements;
  for (char loop : loops) {
    dims.push_back({loop});
    iterators.push_back(llvm::isUpper(loop) ? "\"reduction\"" : "\"parallel\"");
  }
  for (const Access &operand : operands) {
    maps.push_back(formatv("affine_map<({0}) -> ({1})>", listed(dims), operand.indices));
    std::string name = &operand == &operands.back() ? "acc" : std::string(1, "xyzw"[types.size()]);
    elements.push_back("%" + name + ": " + elementOf(operand.type));
    types.push_back(operand.type);
  }
  std::string yield = body.find("yield") == std::string::npos
                          ? "\nlinalg.yield %v : " + elementOf(types.back())
                          : "";
  return structured(
      "linalg.generic {indexing_maps = [" + listed(maps) + "], iterator_types = [" +
          listed(iterators) + "]" + (attributes.empty() ? "" : ", " + attributes) + "}",
      types,
      " {\n^bb0(" + listed(elements) + "):\n  " + replaced(body + yield, "\n", "\n  ") + "\n}");
}

std::string named(const std::string &head, const Strings &types) {
  return structured(head, types, "");
}

std::string replaced(std::string text, const std::string &from, const std::string &to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

Numbers Dice::permutation(int size) {
  Numbers order(size);
  std::iota(order.begin(), order.end(), 0);
  for (int last = size - 1; last > 0; --last)
    std::swap(order[last], order[between(0, last)]);
  return order;
}

Numbers Dice::shape(int rank, int least, int most) {
  Numbers sizes(rank);
  for (int &size : sizes)
    size = between(least, most);
  return sizes;
}

Numbers picked(const Numbers &all, const Numbers &positions) {
  Numbers some;
  for (int position : positions)
    some.push_back(position < 0 ? 1 : all[position]);
  return some;
}

std::string indices(const Numbers &positions, const std::string &loops) {
  Strings results;
  for (int position : positions)
    results.push_back({position < 0 ? '0' : loops[position]});
  return listed(results);
}

} // namespace tlsp::test
