func.func @add_bias(%bias: tensor<8xf32>, %x: tensor<2x4x8xf32>) -> tensor<2x4x8xf32> {
  %plane = tensor.empty() : tensor<4x8xf32>
  %batch = tensor.empty() : tensor<2x4x8xf32>
  %rows = linalg.broadcast ins(%bias : tensor<8xf32>) outs(%plane : tensor<4x8xf32>) dimensions = [0]
  // One copy for each image.
  %all = linalg.broadcast ins(%rows : tensor<4x8xf32>) outs(%batch : tensor<2x4x8xf32>) dimensions = [0]
  %sum = arith.addf %x, %all : tensor<2x4x8xf32>
  return %sum : tensor<2x4x8xf32>
}
