#include "tests/benchmark/Models.h"

#include "llvm/Support/FormatVariadic.h"

#include <random>

namespace tlsp::test {
namespace {

// {0} is the layer's number, {1} the next one's, {2} a size and {3} an arithmetic op.
constexpr const char *kLayer = R"(  // Layer {0}.
  %table{0} = arith.constant dense<{0}.5> : tensor<{2}x1xf32>
  %bias{0} = tensor.collapse_shape %table{0} [[0, 1]] : tensor<{2}x1xf32> into tensor<{2}xf32>
  %plane{0} = tensor.empty() : tensor<4x{2}xf32>
  %cube{0} = tensor.empty() : tensor<2x4x{2}xf32>
  %rows{0} = linalg.broadcast ins(%bias{0} : tensor<{2}xf32>) outs(%plane{0} : tensor<4x{2}xf32>) dimensions = [0]
  %all{0} = linalg.broadcast ins(%rows{0} : tensor<4x{2}xf32>) outs(%cube{0} : tensor<2x4x{2}xf32>) dimensions = [0]
  %mixed{0} = linalg.generic {{indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel", "parallel"]} ins(%all{0}, %all{0} : tensor<2x4x{2}xf32>, tensor<2x4x{2}xf32>) outs(%cube{0} : tensor<2x4x{2}xf32>) {{
  ^bb0(%a: f32, %b: f32, %out: f32):
    %s = arith.{3} %a, %b : f32
    linalg.yield %s : f32
  } -> tensor<2x4x{2}xf32>
  %spread{0} = linalg.generic {{indexing_maps = [#swap, #id], iterator_types = ["parallel", "parallel", "parallel"]} ins(%square : tensor<4x2xf32>) outs(%mixed{0} : tensor<2x4x{2}xf32>) {{
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<2x4x{2}xf32>
  %same{0} = tensor.cast %spread{0} : tensor<2x4x{2}xf32> to tensor<2x4x{2}xf32>
  %v{1} = scf.for %i = %c0 to %c4 step %c1 iter_args(%outer = %v{0}) -> (f32) {{
    %row = scf.for %j = %c0 to %c4 step %c1 iter_args(%inner = %outer) -> (f32) {{
      %item = tensor.extract %same{0}[%c0, %i, %j] : tensor<2x4x{2}xf32>
      %next = arith.addf %inner, %item : f32
      scf.yield %next : f32
    }
    scf.yield %row : f32
  }
)";

constexpr const char *kForeignLines =
    R"(  %wide{0} = stablehlo.broadcast_in_dim %square, dims = [0, 1] : (tensor<4x2xf32>) -> tensor<4x2x{2}xf32>
  %wider{0} = stablehlo.broadcast_in_dim %wide{0}, dims = [1, 2, 3] : (tensor<4x2x{2}xf32>) -> tensor<3x4x2x{2}xf32>
  %soft{0} = acme.softmax %wider{0} axis 3 : tensor<3x4x2x{2}xf32>
  acme.trace "layer {1}" = [%soft{0} : tensor<3x4x2x{2}xf32>] {{kind = "{3}"}
)";

} // namespace

std::string generateModel(size_t lines, Shape shape) {
  std::mt19937 chance(lines);
  bool foreign = shape == Shape::Foreign;
  size_t layers = std::max<size_t>(lines / (foreign ? 29 : 25), 1),
         perFunction = shape == Shape::ManyFunctions ? 2 : layers;
  std::string text = "#id = affine_map<(d0, d1, d2) -> (d0, d1, d2)>\n#swap = affine_map<(d0, d1, "
                     "d2) -> (d1, d0)>\n";
  for (size_t layer = 0; layer < layers; ++layer) {
    if (layer % perFunction == 0)
      text += llvm::formatv("{1}.func @model{0}(%v{0}: f32, %square: tensor<4x2xf32>) -> f32 {{\n  "
                            "%c0 = arith.constant 0 : index\n"
                            "  %c1 = arith.constant 1 : index\n  %c4 = arith.constant 4 : index\n",
                            layer, foreign ? "util" : "func");
    size_t size = 8 * (1 + chance() % 64);
    const char *op = std::array{"addf", "mulf", "subf"}[chance() % 3];
    text += llvm::formatv(kLayer, layer, layer + 1, size, op);
    if (foreign)
      text += llvm::formatv(kForeignLines, layer, layer + 1, size, op);
    if ((layer + 1) % perFunction == 0 || layer + 1 == layers)
      text += llvm::formatv("  {1}return %v{0} : f32\n}\n", layer + 1, foreign ? "util." : "");
  }
  return text;
}

} // namespace tlsp::test
