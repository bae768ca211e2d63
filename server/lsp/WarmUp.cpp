#include "server/lsp/WarmUp.h"

namespace tlsp {
namespace {

constexpr llvm::StringLiteral kSample = R"mlir(#id = affine_map<(d0, d1) -> (d0, d1)>
!t = tensor<2x2xf32>
module {
func.func @f(%x: !t, %buffer: memref<2xf32>, %n: index) -> tensor<4xf32> {
  %zero = arith.constant 0.0 : f32
  %ones = arith.constant dense<1.0> : !t
  %empty = tensor.empty() : !t
  %fill = linalg.fill ins(%zero : f32) outs(%empty : !t) -> !t
  %product = linalg.matmul ins(%x, %ones : !t, !t) outs(%fill : !t) -> !t
  %exp = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%product : !t) outs(%empty : !t) {
  ^bb0(%in: f32, %out: f32):
    %value = math.exp %in : f32
    linalg.yield %value : f32
  } -> !t
  affine.for %i = 0 to 2 {
    scf.for %j = %i to %n step %n {
      memref.store %zero, %buffer[%j] : memref<2xf32>
    }
  }
  %flat = tensor.collapse_shape %exp [[0, 1]] : !t into tensor<4xf32>
  %wrong = arith.extf %zero : f32 to f16
  return %flat : tensor<4xf32>
}
})mlir";

} // namespace

void warmUp(Reader &reader, Engine &engine) {
  OpenFile file(reader, "", Encoding::Utf16);
  file.open(kSample, "");
  file.diagnostics();
  while (file.hasWork())
    file.work(engine);
  Json params{{"position", file.positions().json(Offset(kSample.find("fill ins")))}};
  completion({params, file, *file.document(), file.positions(), engine, Client()});
}

} // namespace tlsp
