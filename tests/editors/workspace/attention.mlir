#lhs = affine_map<(m, n, k) -> (m, k)>
#rhs = affine_map<(m, n, k) -> (k, n)>
#out = affine_map<(m, n, k) -> (m, n)>
!tile = tensor<8x8xf32>

func.func @scores(%q: !tile, %k: !tile, %zero: !tile) -> !tile {
  // Attention scores, before scaling.
  %scores = linalg.generic {
      indexing_maps = [#lhs, #rhs, #out],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%q, %k : !tile, !tile) outs(%zero : !tile) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> !tile
  return %scores : !tile
}
