// Three rewrites in one small file. Names, comments and layout survive each of them.
#lhs = affine_map<(m, n, k) -> (m, k)>
#rhs = affine_map<(m, n, k) -> (k, n)>
#acc = affine_map<(m, n, k) -> (m, n)>

func.func @bias(%bias: tensor<6xf32>, %batch: tensor<2x4x6xf32>) -> tensor<2x4x6xf32> {
  %plane = tensor.empty() : tensor<4x6xf32>
  %rows = linalg.broadcast ins(%bias : tensor<6xf32>) outs(%plane : tensor<4x6xf32>) dimensions = [0]
  // One copy for each image.
  %all = linalg.broadcast ins(%rows : tensor<4x6xf32>) outs(%batch : tensor<2x4x6xf32>) dimensions = [0]
  return %all : tensor<2x4x6xf32>
}

func.func @scores(%q: tensor<4x8xf32>, %k: tensor<8x6xf32>, %zero: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %scores = linalg.generic {indexing_maps = [#lhs, #rhs, #acc], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%q, %k : tensor<4x8xf32>, tensor<8x6xf32>) outs(%zero : tensor<4x6xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<4x6xf32>
  return %scores : tensor<4x6xf32>
}

func.func @fill(%image: memref<24xf32>, %value: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  scf.for %row = %c0 to %c4 step %c1 {
    // Where this row starts.
    %base = arith.muli %row, %c6 : index
    scf.for %col = %c0 to %c6 step %c1 {
      %at = arith.addi %base, %col : index
      memref.store %value, %image[%at] : memref<24xf32>
    }
  }
  return
}
