// The ops that the engine expands itself give the results that their documentation describes.
#include "tests/support/Rewriting.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

constexpr const char *kOperands = R"(
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %nine = arith.constant 9 : i32
  %pair = arith.constant dense<[7, 8]> : vector<2xi32>
  %row = arith.constant dense<[10, 20, 30]> : vector<3xi32>
  %grid = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  %checks = arith.constant dense<[[true, false, true], [false, true, false]]> : vector<2x3xi1>
  %table = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %square = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %buffer = memref.alloc() : memref<2x3xi32>
  vector.store %grid, %buffer[%c0, %c0] : memref<2x3xi32>, vector<2x3xi32>
)";
const std::string kReadBuffer =
    "\n%r = vector.load %buffer[%c0, %c0] : memref<2x3xi32>, vector<2x3xi32>";

/// `code` defines `%r`, which must equal the constant `value` of `type`.
void expectValue(const std::string &code, const std::string &value, const std::string &type) {
  std::string head = "func.func @f() -> " + type + " {\n", tail = "\nreturn %r : " + type + "\n}";
  std::string constant = type.find('<') == std::string::npos ? value : "dense<" + value + ">";
  EXPECT_EQ(compared(head + "%r = arith.constant " + constant + " : " + type + tail,
                     head + kOperands + code + tail),
            "agrees")
      << code;
}

TEST(Meaning, RearrangesLanes) {
  expectValue("%s = vector.shape_cast %pair : vector<2xi32> to vector<2x1xi32>\n"
              "%r = vector.broadcast %s : vector<2x1xi32> to vector<1x2x2xi32>",
              "[[[7, 7], [8, 8]]]", "vector<1x2x2xi32>");
  expectValue("%r = vector.shape_cast %grid : vector<2x3xi32> to vector<3x2xi32>",
              "[[1, 2], [3, 4], [5, 6]]", "vector<3x2xi32>");
  expectValue("%s = vector.shape_cast %grid : vector<2x3xi32> to vector<1x2x3xi32>\n"
              "%r = vector.transpose %s, [2, 0, 1] : vector<1x2x3xi32> to vector<3x1x2xi32>",
              "[[[1, 4]], [[2, 5]], [[3, 6]]]", "vector<3x1x2xi32>");
  expectValue("%r = vector.extract %grid[%c1] : vector<3xi32> from vector<2x3xi32>", "[4, 5, 6]",
              "vector<3xi32>");
  expectValue("%r = vector.insert %row, %grid[1] : vector<3xi32> into vector<2x3xi32>",
              "[[1, 2, 3], [10, 20, 30]]", "vector<2x3xi32>");
  expectValue("%r = vector.extract_strided_slice %grid {offsets = [1], sizes = [1], strides = [1]} "
              ": vector<2x3xi32> to vector<1x3xi32>",
              "[[4, 5, 6]]", "vector<1x3xi32>");
  expectValue("%r = vector.insert_strided_slice %pair, %grid {offsets = [1, 1], strides = [1]} : "
              "vector<2xi32> into vector<2x3xi32>",
              "[[1, 2, 3], [4, 7, 8]]", "vector<2x3xi32>");
  expectValue("%r = vector.shuffle %pair, %row [4, 1, 2] : vector<2xi32>, vector<3xi32>",
              "[30, 8, 10]", "vector<3xi32>");
  expectValue("%s = vector.shape_cast %grid : vector<2x3xi32> to vector<6xi32>\n"
              "%even, %odd = vector.deinterleave %s : vector<6xi32> -> vector<3xi32>\n"
              "%r = vector.interleave %odd, %even : vector<3xi32> -> vector<6xi32>",
              "[2, 1, 4, 3, 6, 5]", "vector<6xi32>");
  expectValue("%e:6 = vector.to_elements %grid : vector<2x3xi32>\n"
              "%r = vector.from_elements %e#5, %e#3, %e#1, %nine : vector<2x2xi32>",
              "[[6, 4], [2, 9]]", "vector<2x2xi32>");
}

TEST(Meaning, RegroupsBits) {
  expectValue("%r = vector.bitcast %pair : vector<2xi32> to vector<4xi16>", "[7, 0, 8, 0]",
              "vector<4xi16>");
  expectValue("%r = vector.bitcast %pair : vector<2xi32> to vector<1xi64>", "0x800000007",
              "vector<1xi64>");
}

TEST(Meaning, MakesMasks) {
  expectValue("%r = vector.create_mask %c1, %c2 : vector<2x3xi1>",
              "[[true, true, false], [false, false, false]]", "vector<2x3xi1>");
  expectValue(
      "%m = vector.constant_mask [2] : vector<[2]xi1>\n%s = vector.step : vector<[2]xindex>\n"
      "%r = vector.mask %m { vector.reduction <add>, %s : vector<[2]xindex> into index } : "
      "vector<[2]xi1> -> index",
      "6", "index");
}

TEST(Meaning, CombinesLanes) {
  expectValue("%r = vector.mask %ends { vector.reduction <minsi>, %row : vector<3xi32> into i32 } "
              ": vector<3xi1> -> i32",
              "10", "i32");
  expectValue("%r = vector.mask %checks { vector.multi_reduction <add>, %grid, %pair [1] : "
              "vector<2x3xi32> to vector<2xi32> } : vector<2x3xi1> -> vector<2xi32>",
              "[11, 13]", "vector<2xi32>");
  expectValue(R"(%r = vector.contract {
      indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]} %grid, %row, %pair : vector<2x3xi32>, vector<3xi32> into vector<2xi32>)",
              "[147, 328]", "vector<2xi32>");
  expectValue("%r = vector.outerproduct %pair, %row, %grid : vector<2xi32>, vector<3xi32>",
              "[[71, 142, 213], [84, 165, 246]]", "vector<2x3xi32>");
  auto scan = [](const std::string &inclusive) {
    return "%r, %last = vector.scan <add>, %grid, %pair {inclusive = " + inclusive +
           ", reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>";
  };
  expectValue(scan("true"), "[[1, 3, 6], [4, 9, 15]]", "vector<2x3xi32>");
  expectValue(scan("false"), "[[7, 8, 10], [8, 12, 17]]", "vector<2x3xi32>");
}

TEST(Meaning, TransfersThroughMasksAndMaps) {
  expectValue("%r = vector.transfer_read %table[%c0, %c0], %nine, %checks {permutation_map = "
              "affine_map<(i, j) -> (j, i)>} : tensor<2x3xi32>, vector<3x2xi32>",
              "[[1, 9], [9, 5], [3, 9]]", "vector<3x2xi32>");
  expectValue("%r = vector.transfer_read %table[%c1, %c2], %nine {in_bounds = [false, true], "
              "permutation_map = affine_map<(i, j) -> (j, 0)>} : tensor<2x3xi32>, vector<2x2xi32>",
              "[[6, 6], [9, 9]]", "vector<2x2xi32>");
  expectValue("%r = vector.mask %ends { vector.transfer_write %row, %table[%c1, %c1] : "
              "vector<3xi32>, tensor<2x3xi32> } : vector<3xi1> -> tensor<2x3xi32>",
              "[[1, 2, 3], [4, 10, 6]]", "tensor<2x3xi32>");
}

TEST(Meaning, ReadsAndWritesSomeLanes) {
  std::string types = " : memref<2x3xi32>, vector<3xi1>, vector<3xi32>";
  expectValue("%r = vector.maskedload %buffer[%c1, %c0], %ends, %row" + types +
                  " into vector<3xi32>",
              "[4, 20, 6]", "vector<3xi32>");
  expectValue("%r = vector.expandload %buffer[%c1, %c0], %ends, %row" + types +
                  " into vector<3xi32>",
              "[4, 20, 5]", "vector<3xi32>");
  expectValue("vector.maskedstore %buffer[%c0, %c0], %ends, %row" + types + kReadBuffer,
              "[[10, 2, 30], [4, 5, 6]]", "vector<2x3xi32>");
  expectValue("vector.compressstore %buffer[%c0, %c0], %ends, %row" + types + kReadBuffer,
              "[[10, 30, 3], [4, 5, 6]]", "vector<2x3xi32>");
  std::string steps = "%steps = arith.constant dense<[2, 99, 0]> : vector<3xi32>\n";
  std::string operands = " %buffer[%c1, %c0] [%steps], %ends, %row : memref<2x3xi32>, "
                         "vector<3xi32>, vector<3xi1>, vector<3xi32>";
  expectValue(steps + "%r = vector.gather" + operands + " into vector<3xi32>", "[6, 20, 4]",
              "vector<3xi32>");
  expectValue(steps + "vector.scatter" + operands + kReadBuffer, "[[1, 2, 3], [30, 5, 10]]",
              "vector<2x3xi32>");
}

TEST(Meaning, PacksAndUnpacks) {
  std::string layout = " outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into ";
  std::string packed = "[[[1, 2], [4, 5]], [[3, 9], [6, 9]]]";
  expectValue("%e = tensor.empty() : tensor<2x2x2xi32>\n%r = linalg.pack %table "
              "padding_value(%nine : i32)" +
                  layout + "%e : tensor<2x3xi32> -> tensor<2x2x2xi32>",
              packed, "tensor<2x2x2xi32>");
  expectValue(
      "%p = arith.constant dense<" + packed +
          "> : tensor<2x2x2xi32>\n%e = tensor.empty() : tensor<2x3xi32>\n%r = linalg.unpack %p" +
          layout + "%e : tensor<2x2x2xi32> -> tensor<2x3xi32>",
      "[[1, 2, 3], [4, 5, 6]]", "tensor<2x3xi32>");
}

TEST(Meaning, SlicesAndReshapes) {
  expectValue(
      "%s = tensor.extract_slice %table[1, 0] [1, 2] [1, 2] : tensor<2x3xi32> to tensor<2xi32>\n"
      "%r = tensor.insert_slice %s into %table[0, 1] [2, 1] [1, 1] : tensor<2xi32> into "
      "tensor<2x3xi32>",
      "[[1, 4, 3], [4, 6, 6]]", "tensor<2x3xi32>");
  expectValue("%s = tensor.collapse_shape %table [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>\n"
              "%r = tensor.expand_shape %s [[0, 1]] output_shape [3, 2] : tensor<6xi32> into "
              "tensor<3x2xi32>",
              "[[1, 2], [3, 4], [5, 6]]", "tensor<3x2xi32>");
  expectValue(R"(%c3 = arith.constant 3 : index
      %flat = memref.collapse_shape %buffer [[0, 1]] : memref<2x3xi32> into memref<6xi32>
      %any = memref.cast %flat : memref<6xi32> to memref<?xi32>
      %view = memref.expand_shape %any [[0, 1]] output_shape [%c3, %c2] : memref<?xi32> into memref<?x?xi32>
      %r = memref.load %view[%c2, %c0] : memref<?x?xi32>)",
              "5", "i32");
}

TEST(Meaning, KeepsTheInitWhereALinalgOpDoesNotWrite) {
  expectValue(R"(%r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]} outs(%square : tensor<2x2xi32>) {
      ^bb0(%out: i32):
        linalg.yield %nine : i32
      } -> tensor<2x2xi32>)",
              "[[9, 2], [3, 9]]", "tensor<2x2xi32>");
}

} // namespace
} // namespace tlsp::test
